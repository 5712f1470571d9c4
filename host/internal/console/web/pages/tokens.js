import { query, request } from "../api.js";
import { button } from "../ui/action.js";
import { badge, card, content, empty, heading, moment, tabs } from "../ui/blocks.js";
import { ask, confirmed, show } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { paged } from "../ui/table.js";

/** @type {(path: string, roles: Api.Role[]) => void} */
const create = (path, roles) => ask({
  title: "New token",
  fields: [
    { name: "name", label: "Name", required: true, hint: "Who or what will have it." },
    { name: "role", label: "Role", options: roles, half: true },
    { name: "ttl", label: "Expires after", placeholder: "Never, or such as 720h", half: true },
  ],
  confirm: "Create",
  async submit({ name, role, ttl }) {
    /** @type {{ secret: string }} */
    const { secret } = await request("POST", path, { name, role, ttl: ttl || undefined });
    const copy = isSecureContext && button("Copy", async () => (await navigator.clipboard.writeText(secret), "Copied."));
    return () => show(`The token ${name}`, [h("p", "Copy it now. It is not stored, and cannot be shown again."), content(secret)], copy);
  },
});

/** @param {import("../page.js").Page} page */
export default function tokens(page) {
  const operators = page.can("operator") && page.params.of === "operators";
  const path = operators ? "tokens" : `${page.path}/tokens`;
  /** @type {(cursor?: string) => Promise<[Api.Token[], string | undefined]>} */
  const load = (cursor) => request("GET", path + query({ cursor })).then((found) => [found.tokens, found.cursor]);
  /** @param {Api.Token} token */
  const revoke = ({ id, name }) => confirmed("Revoke", name, "It stops working on every host within a second.",
    async () => (await request("DELETE", `${path}/${encodeURIComponent(id)}`), `Revoked ${name}.`));
  return [
    heading({
      title: "Tokens", about: "Credentials for the API, the CLI and this console.",
      actions: button("New token", () => create(path, operators ? ["operator"] : ["read", "data", "deploy", "admin"]), "primary"),
    }),
    page.can("operator") && tabs(page, "of", operators ? "operators" : "", [["", "This tenant's"], ["operators", "Operators'"]]),
    card("", paged(page, {
      load,
      key: (token) => token.id,
      columns: [
        ["Name", (token) => [h("strong", token.name), token.id === page.session.token.id && badge("info", "in use here")]],
        ["Role", (token) => badge("plain", token.role)],
        ["Id", (token) => h("code", token.id)],
        ["Created", (token) => moment(token.created_at)],
        ["Expires", (token) => (token.expires_at ? moment(token.expires_at) : "Never")],
        ["Actions", (token) => button("Revoke", () => revoke(token), "small.danger"), "tools"],
      ],
      empty: () => empty("No tokens", operators ? "The token that a host starts with is not stored, so it is not listed." : "Make one for each person or program."),
    })),
  ];
}

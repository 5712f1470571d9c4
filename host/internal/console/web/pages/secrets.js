import { button } from "../ui/action.js";
import { card, empty, filters, heading, moment } from "../ui/blocks.js";
import { ask, confirmed, valueFields, valueOf } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { limit, paged } from "../ui/table.js";

/** @import { Page } from "../page.js" */

/** @type {(page: Page, old?: string) => void} */
const edit = (page, old) => ask({
  title: old ? `Replace ${old}` : "Set a secret",
  text: "Only plugins can read it afterwards.",
  fields: [!old && { name: "name", label: "Name", required: true }, ...valueFields("Value")],
  confirm: "Save",
  async submit(values) {
    const name = old ?? values.name;
    await page.call("secret/set", { name, value: valueOf(values) });
    return `Saved ${name}.`;
  },
});

/** @param {Page} page */
export default function secrets(page) {
  const { prefix } = page.params;
  /** @type {(cursor?: string) => Promise<[Api.Results["secret/list"]["secrets"], string | undefined]>} */
  const load = (cursor) => page.call("secret/list", { prefix, cursor, limit }).then((found) => [found.secrets, found.cursor]);
  /** @param {{ name: string }} secret */
  const tools = ({ name }) => page.can("admin") && [
    button("Replace", () => edit(page, name), "small"),
    button("Delete", () => confirmed("Delete", name, "Plugins and webhooks that use it will fail.",
      async () => (await page.call("secret/delete", { name }), `Deleted ${name}.`)), "small.danger"),
  ];
  return [
    heading({ title: "Secrets", about: "Sealed in the store. No route shows a value.", actions: page.can("admin") && button("Set a secret", () => edit(page), "primary") }),
    filters(page, [{ name: "prefix", label: "Names that begin with…" }]),
    card("", paged(page, {
      load,
      key: (secret) => secret.name,
      columns: [
        ["Name", (secret) => h("strong", secret.name)],
        ["Sealed with", (secret) => h("code", secret.key_id)],
        ["Changed", (secret) => moment(secret.updated_at)],
        ["Actions", tools, "tools"],
      ],
      empty: () => empty(prefix ? "No name begins with that" : "No secrets yet"),
    })),
  ];
}

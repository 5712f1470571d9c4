import { query, request } from "../api.js";
import { address } from "../page.js";
import { button } from "../ui/action.js";
import { card, empty, heading, link, moment, state } from "../ui/blocks.js";
import { ask } from "../ui/dialog.js";
import { paged } from "../ui/table.js";
import { editSettings, quotaText } from "./tenant-settings.js";

const create = () => ask({
  title: "New tenant",
  fields: [{ name: "name", label: "Name", required: true, hint: "Lowercase letters, digits and inner hyphens." }],
  confirm: "Create",
  submit: async ({ name }) => (await request("POST", "tenants", { name }), `Created ${name}.`),
});

/** @param {string} name */
const suspend = (name) => ask({
  title: `Suspend ${name}?`, text: "Its code stops and its tokens are refused. Its data stays.", confirm: "Suspend", danger: true,
  submit: async () => (await request("POST", `tenants/${name}/suspend`), `Suspended ${name}.`),
});

/** @param {string} name */
const remove = (name) => ask({
  title: `Delete ${name}?`,
  text: "Its plugins, tokens and all of its data are removed. This cannot be undone.",
  fields: [{ name: "typed", label: `Type ${name} to confirm`, required: true }],
  confirm: "Delete",
  danger: true,
  async submit({ typed }) {
    if (typed !== name) throw new Error("That is not the tenant's name.");
    await request("DELETE", `tenants/${name}`);
    return `Deleting ${name}.`;
  },
});

/** @param {Api.Tenant} tenant */
const tools = (tenant) => tenant.state !== "deleting" && [
  button("Quotas", () => editSettings(tenant), "small"),
  tenant.state === "active"
    ? button("Suspend", () => suspend(tenant.name), "small")
    : button("Resume", async () => (await request("POST", `tenants/${tenant.name}/resume`), `Resumed ${tenant.name}.`), "small"),
  tenant.name !== "default" && button("Delete", () => remove(tenant.name), "small.danger"),
];

/** @param {import("../page.js").Page} page */
export default function tenants(page) {
  /** @type {(cursor?: string) => Promise<[Api.Tenant[], string | undefined]>} */
  const load = (cursor) => request("GET", `tenants${query({ cursor })}`).then((found) => [found.tenants, found.cursor]);
  return [
    heading({ title: "Tenants", about: "Each owns its plugins and data, and can reach no other's.", actions: button("New tenant", create, "primary") }),
    card("", paged(page, {
      load,
      seconds: 10,
      key: (tenant) => tenant.name,
      columns: [
        ["Tenant", ({ name }) => link(address(name, "overview"), name)],
        ["State", (tenant) => state(tenant.state)],
        ["Weight", (tenant) => tenant.weight, "number"],
        ["Requests a second", ({ quota }) => quotaText("requests", quota.requests_per_second), "number"],
        ["Storage", ({ quota }) => quotaText("bytes", quota.stored_bytes), "number"],
        ["Created", (tenant) => moment(tenant.created_at)],
        ["Actions", tools, "tools"],
      ],
      empty: () => empty("No tenants"),
    })),
  ];
}

import { parseJSON } from "../api.js";
import { button } from "../ui/action.js";
import { badge, card, empty, facts, filters, heading } from "../ui/blocks.js";
import { ask, confirmed, numberOf, show } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { plural } from "../ui/format.js";
import { limit, paged } from "../ui/table.js";

/** @import { Page } from "../page.js" */

/** @type {(page: Page, old?: Api.Flag) => void} */
const edit = (page, old) => ask({
  title: old ? `Edit ${old.name}` : "New flag",
  fields: [
    !old && { name: "name", label: "Name", required: true, hint: "It replaces a flag of the same name." },
    { name: "enabled", label: "Enabled", type: "checkbox", value: old?.enabled ?? true },
    { name: "percent", label: "Percent of subjects", type: "number", value: old?.percent, placeholder: "100, or 0 with a list", half: true },
    { name: "off", label: "Variant while off", value: old?.off_variant, placeholder: "The first", half: true },
    { name: "allow", label: "Always on for", type: "lines", value: old?.allow?.join("\n"), placeholder: "A subject on each line", half: true },
    { name: "variants", label: "Variants, as JSON", type: "lines", value: old?.variants && JSON.stringify(old.variants, null, 1), half: true,
      placeholder: '[{"name": "red", "value": "#f00", "weight": 3}, …]' },
  ],
  confirm: "Save",
  async submit({ name = old?.name, enabled, percent, off, allow, variants }) {
    await page.call("flag/set", {
      name, enabled: Boolean(enabled), percent: numberOf(percent), off_variant: off,
      allow: allow.split("\n").filter(Boolean), variants: variants.trim() ? parseJSON(variants) : undefined,
    });
    return `Saved ${name}.`;
  },
});

/** @type {(page: Page, name: string) => void} */
const evaluate = (page, name) => ask({
  title: `Test ${name}`,
  fields: [{ name: "subject", label: "Subject", hint: "Such as a user's id." }],
  confirm: "Evaluate",
  async submit({ subject }) {
    const { on, variant, reason } = await page.call("flag/evaluate", { name, subject });
    return () => show(name, facts([["Subject", subject], ["The flag is", on ? badge("good", "on") : badge("plain", "off")], ["Variant", variant], ["Reason", reason]]));
  },
});

/** @type {(page: Page, flag: Api.Flag) => Node} */
function toggle(page, { name, enabled }) {
  if (!page.can("admin")) return enabled ? badge("good", "enabled") : badge("plain", "disabled");
  const element = button("", async () => {
    await page.call("flag/set", { ...(await page.call("flag/get", { name })), enabled: !enabled });
    return `${enabled ? "Disabled" : "Enabled"} ${name}.`;
  }, "switch");
  return Object.assign(element, { role: "switch", ariaChecked: String(enabled), ariaLabel: name });
}

/** @param {Api.Flag} flag */
function audience({ allow = [], percent = allow.length ? 0 : 100 }) {
  if (percent === 100) return "Everyone";
  return [percent > 0 && `${percent}% of subjects`, allow.length > 0 && plural(allow.length, "listed subject")].filter(Boolean).join(", and ") || "Nobody";
}

/** @param {Page} page */
export default function flags(page) {
  const { prefix } = page.params;
  /** @type {(cursor?: string) => Promise<[Api.Flag[] | null, string | undefined]>} */
  const load = (cursor) => page.call("flag/list", { prefix, cursor, limit }).then((found) => [found.flags, found.cursor]);
  /** @param {Api.Flag} flag */
  const tools = ({ name }) => [
    button("Test", () => evaluate(page, name), "small"),
    page.can("admin") && button("Edit", async () => edit(page, await page.call("flag/get", { name })), "small"),
    page.can("admin") && button("Delete", () => confirmed("Delete", name, "It will be off for everyone.",
      async () => (await page.call("flag/delete", { name }), `Deleted ${name}.`)), "small.danger"),
  ];
  return [
    heading({ title: "Flags", about: "Features that are on for some subjects.", actions: page.can("admin") && button("New flag", () => edit(page), "primary") }),
    filters(page, [{ name: "prefix", label: "Names that begin with…" }]),
    card("", paged(page, {
      load,
      key: (flag) => flag.name,
      columns: [
        ["Flag", (flag) => flag.name],
        ["Enabled", (flag) => toggle(page, flag)],
        ["On for", (flag) => (flag.enabled ? audience(flag) : h("span.faint", `${audience(flag)}, once enabled`))],
        ["Variants", (flag) => (flag.variants?.map(({ name }) => name) ?? ["off", "on"]).map((name) => badge("plain", name))],
        ["Actions", tools, "tools"],
      ],
      empty: () => empty(prefix ? "No name begins with that" : "No flags yet"),
    })),
  ];
}

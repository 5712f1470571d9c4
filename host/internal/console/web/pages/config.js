import { button } from "../ui/action.js";
import { badge, card, clipped, content, empty, filters, heading, moment } from "../ui/blocks.js";
import { ask, confirmed, show, valueFields, valueOf } from "../ui/dialog.js";
import { excerpt } from "../ui/format.js";
import { limit, paged } from "../ui/table.js";

/** @import { Page } from "../page.js" */

/** @type {(page: Page, old?: Api.Setting) => void} */
const edit = (page, old) => ask({
  title: old ? `Edit ${old.key}` : "Set a key",
  text: old?.overridden && "This host's environment overrides the key, so what you store has no effect there.",
  fields: [!old && { name: "key", label: "Key", required: true }, ...valueFields("Value", old?.value)],
  confirm: "Save",
  async submit(values) {
    const key = old?.key ?? values.key;
    await page.call("config/set", { key, value: valueOf(values) });
    return `Saved ${key}.`;
  },
});

/** @param {Page} page */
export default function config(page) {
  const { prefix } = page.params;
  /** @type {(cursor?: string) => Promise<[Api.Setting[] | null, string | undefined]>} */
  const load = (cursor) => page.call("config/list", { prefix, cursor, limit }).then((found) => [found.entries, found.cursor]);
  /** @param {Api.Setting} entry */
  const tools = (entry) => page.can("data") && [
    button("Edit", () => edit(page, entry), "small"),
    button("Delete", () => confirmed("Delete", entry.key, "Plugins will find no value for it.",
      async () => (await page.call("config/delete", { key: entry.key }), `Deleted ${entry.key}.`)), "small.danger"),
  ];
  return [
    heading({ title: "Config", about: "Settings that plugins read. A change needs no deploy.", actions: page.can("data") && button("Set a key", () => edit(page), "primary") }),
    filters(page, [{ name: "prefix", label: "Keys that begin with…" }]),
    card("", paged(page, {
      load,
      key: (entry) => entry.key,
      columns: [
        ["Key", ({ key, value = "", overridden }) => [button(key, () => show(key, content(value)), "link"), overridden && badge("warn", "overridden")]],
        ["Value", (entry) => clipped(excerpt(entry.value)), "wide"],
        ["Changed", (entry) => moment(entry.updated_at)],
        ["Actions", tools, "tools"],
      ],
      empty: () => empty(prefix ? "No key begins with that" : "No config yet"),
    })),
  ];
}

import { button } from "../ui/action.js";
import { card, clipped, content, empty, filters, heading, moment } from "../ui/blocks.js";
import { ask, confirmed, show, valueFields, valueOf } from "../ui/dialog.js";
import { excerpt } from "../ui/format.js";
import { limit, paged } from "../ui/table.js";

/** @import { Page } from "../page.js" */

/**
 * Saves by compare-and-swap, so that it never overwrites what a plugin wrote meanwhile.
 * @param {Page} page
 * @param {Api.Key} [old]
 */
function edit(page, old) {
  const left = old?.expires_at && `${Math.max(Math.ceil((Date.parse(old.expires_at) - Date.now()) / 1000), 1)}s`;
  ask({
    title: old ? `Edit ${old.key}` : "New key",
    fields: [
      !old && { name: "key", label: "Key", required: true },
      ...valueFields("Value", old?.value),
      { name: "ttl", label: "Expires after", value: left, placeholder: "Never, or such as 1h", half: true },
    ],
    confirm: "Save",
    async submit(values) {
      const key = old?.key ?? values.key;
      const { swapped } = await page.call("kv/compare-and-swap", { key, version: old?.version ?? 0, value: valueOf(values), ttl: values.ttl || undefined });
      if (!swapped) throw new Error(old ? "The key has changed since this form opened. Copy your text, and open it again." : "That key exists already.");
      return `Saved ${key}.`;
    },
  });
}

/** @param {Page} page */
export default function kv(page) {
  const { prefix } = page.params;
  /** @type {(cursor?: string) => Promise<[Api.Key[] | null, string | undefined]>} */
  const load = (cursor) => page.call("kv/scan", { prefix, cursor, limit, values: true }).then((found) => [found.entries, found.cursor]);
  /** @param {string} key */
  const read = async (key) => {
    const entry = await page.call("kv/get", { key });
    if (!entry.found) throw new Error("The key no longer exists.");
    return entry;
  };
  /** @param {Api.Key} entry */
  const tools = ({ key }) => page.can("data") && [
    button("Edit", async () => edit(page, await read(key)), "small"),
    button("Delete", () => confirmed("Delete", key, "Its value cannot be brought back.", async () => (await page.call("kv/delete", { key }), `Deleted ${key}.`)), "small.danger"),
  ];
  return [
    heading({ title: "KV", about: "Keys and values, in byte order.", actions: page.can("data") && button("New key", () => edit(page), "primary") }),
    filters(page, [{ name: "prefix", label: "Keys that begin with…" }]),
    card("", paged(page, {
      load,
      key: (entry) => entry.key,
      columns: [
        ["Key", ({ key }) => button(key, async () => show(key, content((await read(key)).value ?? "")), "link")],
        ["Value", (entry) => clipped(excerpt(entry.value)), "wide"],
        ["Expires", (entry) => moment(entry.expires_at)],
        ["Actions", tools, "tools"],
      ],
      empty: () => empty(prefix ? "No key begins with that" : "No keys yet"),
    })),
  ];
}

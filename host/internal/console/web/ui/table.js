import { h } from "./dom.js";
import { live, refresh } from "./live.js";

/** @import { Child } from "./dom.js" */

/** How many items a page of a list asks for. */
export const limit = 50;

/**
 * A column's heading, its cell, and how that is laid out.
 * @template Item
 * @typedef {[heading: string, cell: (item: Item) => Child, layout?: "number" | "wide" | "widest" | "tools"]} Column
 */

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string | number} key
 * @param {Column<Item>[]} columns
 */
export const table = (items, key, columns) =>
  h("div.table", h("table",
    h("thead", h("tr", columns.map(([title, , layout = ""]) => h(`th.${layout}`, { scope: "col" }, layout === "tools" ? h("span.unseen", title) : title)))),
    h("tbody", items.map((item) => h("tr", { "data-key": `#${key(item)}` }, columns.map(([, cell, layout = ""]) => h(`td.${layout}`, cell(item))))))));

/**
 * Returns a table with a page of a list, and the way to the others.
 * @template Item
 * @param {import("../page.js").Page} page
 * @param {object} list
 * @param {(cursor?: string) => Promise<[items: Item[] | null, next: string | undefined]>} list.load
 * @param {(item: Item) => string | number} list.key
 * @param {Column<Item>[]} list.columns
 * @param {() => Child} list.empty
 * @param {number} [list.seconds] The pause between loads.
 */
export function paged(page, { load, key, columns, empty, seconds = 0 }) {
  /** @type {string[]} The cursor of each page after the first, up to the one that is wanted. */
  let wanted = [];
  /** @type {(text: string, to: string[] | false) => Child} */
  const turn = (text, to) => h("button.button.small", { "aria-disabled": !to && "true", onclick: () => to && ((wanted = to), refresh()) }, text);
  return live(page, seconds,
    async () => ({ trail: wanted, found: await load(wanted.at(-1)) }),
    ({ trail, found: [items, next] }) => [
      items?.length ? table(items, key, columns) : empty(),
      (next || trail.length > 0) && h("nav.pager", { "aria-label": "Pages of the list" },
        h("span", `Page ${trail.length + 1}`), turn("Previous", trail.length > 0 && trail.slice(0, -1)), turn("Next", next ? [...trail, next] : false)),
    ]);
}

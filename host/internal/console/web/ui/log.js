// Guests' logs, as they arrive.

import { empty, link } from "./blocks.js";
import { h } from "./dom.js";
import { clock, date } from "./format.js";
import { live, refresh } from "./live.js";

/** @import { Page } from "../page.js" */

const pageEntries = 200;

/**
 * @param {Page} page
 * @param {Api.LogEntry} entry
 */
export const logLine = (page, entry) =>
  h(`li.${entry.level}`, { "data-key": `${entry.time} ${entry.call}` },
    h("time", { datetime: entry.time, title: date(entry.time) }, clock(entry.time)),
    h("span.level", entry.level),
    h("span.source", { title: `${entry.plugin}, version ${entry.version}` }, entry.plugin),
    h("span.message", entry.message.trimEnd(), entry.attrs?.map(({ key, value }) => [" ", h("span.attr", h("span", `${key}=`), value)])),
    h("span.links",
      entry.job && page.name !== "job" && link(page.href("job", { queue: entry.queue, id: entry.job }), "job"),
      entry.request && link(page.href("logs", { request: entry.request }), "request"),
      link(page.href("logs", { call: entry.call }), "call")));

/**
 * Returns the newest entries that match, newest first, and follows them unless it is paused or has
 * been turned to an earlier page.
 * @param {Page} page
 * @param {Record<string, string | undefined>} filter
 * @param {(entry: Api.LogEntry) => boolean} [keep] Narrows each page further.
 */
export function log(page, filter, keep = () => true) {
  /** @type {string[]} Where each earlier page ends. */
  let trail = [];
  let paused = false;
  /** @type {Api.Results["logs/read"] | undefined} */
  let shown;

  async function load() {
    const [before, known] = [trail.at(-1), shown];
    // Following from the cursor costs the store next to nothing while no entry matches.
    if (known && (paused || before || !(await page.call("logs/read", { ...filter, after: known.cursor, limit: 1 }).then(advance)))) return known;
    const found = await page.call("logs/read", { ...filter, before, limit: pageEntries });
    if (before === trail.at(-1)) shown = found;
    return found;
  }

  /** @param {Api.Results["logs/read"]} news */
  function advance(news) {
    if (shown && news.entries.length === 0) shown.cursor = news.cursor;
    return news.entries.length > 0;
  }

  /** @type {(text: string, to: string[] | false) => HTMLElement} */
  const turn = (text, to) => h("button.button.small", { "aria-disabled": !to && "true", onclick: () => to && ((trail = to), (shown = undefined), refresh()) }, text);

  return live(page, 1, load, ({ entries, earlier }) => {
    const kept = entries.filter(keep).reverse();
    const following = !paused && trail.length === 0;
    return [
      h("div.pager.above",
        h(following ? "span.pulse" : "span", following ? "Live" : trail.length ? `Page ${trail.length + 1}` : "Paused"),
        trail.length === 0 && h("button.button.small", { "data-key": "pause", onclick: () => ((paused = !paused), refresh()) }, paused ? "Follow" : "Pause"),
        (earlier || trail.length > 0) && [turn("Newer", trail.length > 0 && trail.slice(0, -1)), turn("Older", earlier ? [...trail, earlier] : false)]),
      kept.length ? h("ol.log", kept.map((entry) => logLine(page, entry))) : empty("No log entries", "What plugins log, and why their calls fail, appears here."),
    ];
  });
}

import { gather, request } from "../api.js";
import { card, empty, heading, link, notice, tabs } from "../ui/blocks.js";
import { chart } from "../ui/chart.js";
import { h } from "../ui/dom.js";
import { brief, clock, count, millis, plural, span } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { live } from "../ui/live.js";
import { logLine } from "../ui/log.js";
import { advice, placeOf, toneOf } from "./findings.js";

/** @import { Page } from "../page.js" */
/** @import { Child } from "../ui/dom.js" */
/** @typedef {{ tone: string, title: string, detail: Child, href?: string }} Trouble */

const steps = new Map([["5m", "10s"], ["15m", "10s"], ["1h", "30s"]]);
/** How many queues are looked into for dead jobs, which takes a request for each. */
const mostQueues = 100;

/** @param {Api.Activity} activity */
function charts({ intervals: all, step, total }) {
  const seconds = millis(step) / 1000;
  // The last interval has not ended, and other hosts have yet to report it. It would read as a drop.
  const intervals = all.slice(0, -1);
  const labels = intervals.map(({ start }) => clock(start));
  /** @param {"p50" | "p95" | "p99"} name */
  const times = (name) => intervals.map((interval) => (interval[name] ? millis(interval[name]) : undefined));
  const backlogs = intervals.map((interval, i) => (i === intervals.length - 1 ? total.backlog : interval.backlog));
  const failed = total.calls ? `failed, ${Number(((100 * total.failures) / total.calls).toFixed(1))}% of the calls` : "failed";
  return h("div.halves",
    chart({ title: "Throughput", figure: count(total.calls), unit: total.calls === 1 ? "call" : "calls", labels, least: 0.2, format: (n) => `${brief(n)}/s`,
      series: [{ name: "Calls", colour: "accent", shape: "area", values: intervals.map(({ calls }) => calls / seconds) }] }),
    chart({ title: "Errors", figure: count(total.failures), unit: failed, labels, format: brief,
      series: [{ name: "Failed calls", colour: "bad", shape: "bars", values: intervals.map(({ failures }) => failures) }] }),
    chart({ title: "Latency", figure: total.p95 ? span(millis(total.p95)) : "—", unit: "at the 95th percentile", labels, format: span, series: [
      { name: "p50", colour: "good", shape: "line", values: times("p50") },
      { name: "p95", colour: "info", shape: "line", values: times("p95") },
      { name: "p99", colour: "violet", shape: "line", values: times("p99") },
    ] }),
    chart({ title: "Backlog", figure: count(total.backlog ?? 0), unit: total.backlog === 1 ? "unfinished job" : "unfinished jobs", labels, format: brief,
      series: [{ name: "Jobs", colour: "info", shape: "area", values: backlogs }] }));
}

/** @type {(page: Page, queue: string) => Promise<Trouble[]>} */
async function deadJobs(page, queue) {
  const { dead } = await page.call("queue/stats", { queue });
  if (dead === 0) return [];
  const { jobs } = await page.call("queue/list", { queue, state: "dead", limit: 1 });
  return [{ tone: "bad", title: `${plural(dead, "dead job")} in ${queue}`, detail: jobs?.[0]?.error, href: page.href("queue", { name: queue, state: "dead" }) }];
}

/** @param {Page} page */
async function troubles(page) {
  const [queues, { findings }] = await Promise.all([
    gather(mostQueues, (cursor) => page.call("queue/queues", { cursor }).then((found) => [found.queues, found.cursor])),
    /** @type {Promise<{ findings: Api.Finding[] | null }>} */ (request("GET", `${page.path}/doctor`)),
  ]);
  const dead = await Promise.all(queues.items.map(({ name }) => deadJobs(page, name)));
  const stuck = (findings ?? []).map((finding) => ({ tone: toneOf(finding), title: finding.message, detail: advice(finding.fix ?? ""), href: placeOf(finding) }));
  return { all: [...dead.flat(), ...stuck], more: queues.more };
}

/** @param {Trouble} trouble */
const troubleLine = ({ tone, title, detail, href }) =>
  h(`li.${tone}`, h(href ? "a" : "div", { href }, icon(tone), h("div", h("strong", { title }, title), h("small", detail)), href && icon("next")));

/** @param {Page} page */
export default function overview(page) {
  const window = steps.has(page.params.window ?? "") ? String(page.params.window) : "15m";
  return [
    heading({ title: "Overview", about: `What ${page.tenant} is doing, on all hosts.`, actions: tabs(page, "window", window, [["5m", "5 min"], ["15m", "15 min"], ["1h", "1 hour"]]) }),
    live(page, 30, () => troubles(page), ({ all, more }) => [
      all.length ? card("Needs attention", h("ul.findings", all.map(troubleLine))) : notice("good", h("strong", "Nothing is stuck."), " No job is dead or overdue, and no schedule or stream is held up."),
      more && notice("info", `Only the first ${mostQueues} queues were checked for dead jobs. `, link(page.href("queues"), "See all queues")),
    ]),
    live(page, 5, () => page.call("activity/read", { window, step: steps.get(window) }), charts),
    card("Latest errors",
      live(page, 15, () => page.call("logs/read", { level: "error", limit: 6 }),
        ({ entries }) => (entries.length ? h("ol.log.brief", entries.toReversed().map((entry) => logLine(page, entry))) : empty("No errors in the log"))),
      link(page.href("logs", { level: "error" }), "All errors")),
  ];
}

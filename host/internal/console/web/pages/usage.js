import { gather, query, request } from "../api.js";
import { button } from "../ui/action.js";
import { amount, card, empty, facts, heading, link, notice, tabs } from "../ui/blocks.js";
import { chart } from "../ui/chart.js";
import { h } from "../ui/dom.js";
import { brief, count, date, millis, size, span } from "../ui/format.js";
import { live } from "../ui/live.js";
import { table } from "../ui/table.js";
import { editSettings, quotas, quotaText } from "./tenant-settings.js";

/** @import { Page } from "../page.js" */

const hour = 3_600_000, mostRows = 50_000;
const windows = new Map([["1d", { hours: 24, step: 1 }], ["7d", { hours: 168, step: 4 }], ["30d", { hours: 720, step: 24 }]]);

/** @type {(rows: Api.Usage[], of: (row: Api.Usage) => number) => number} */
const sum = (rows, of) => rows.reduce((total, row) => total + of(row), 0);
/** @param {Api.Usage} row */
const cpu = (row) => millis(row.cpu);

/** @type {(label: string, used: number, quota: number | string, format: (n: number) => string) => Node} */
function meter(label, used, quota, format) {
  const most = typeof quota === "string" ? millis(quota) : quota;
  const percent = most ? Math.min((100 * used) / most, 100) : 0;
  return h("div",
    h("p", h("span", label), h("strong", format(used))),
    h(`div.meter.${percent >= 90 ? "bad" : percent >= 70 ? "warn" : "good"}`,
      most > 0 && { role: "meter", "aria-label": label, "aria-valuenow": Math.round(percent) }, most > 0 && h("i", { style: `width: ${percent}%` })),
    h("small.faint", most ? `${Math.round(percent)}% of ${format(most)}` : "No limit"));
}

/** @param {Page} page */
async function standing(page) {
  const thisHour = new Date(Math.floor(Date.now() / hour) * hour).toISOString();
  const [tenant, activity, plugins, usage] = await Promise.all([
    /** @type {Promise<Api.Tenant>} */ (request("GET", page.path)),
    page.call("activity/read", { window: "10s" }),
    gather(mostRows, (cursor) => request("GET", `${page.path}/plugins${query({ cursor })}`).then((found) => [found.plugins, found.cursor])),
    read(page, Date.now() - hour),
  ]);
  const now = usage.items.filter((row) => Date.parse(row.hour) >= Date.parse(thisHour));
  const stored = usage.items.findLast((row) => row.stored_bytes)?.stored_bytes ?? 0;
  return { tenant, now, stored, backlog: activity.total.backlog ?? 0, plugins: plugins.items.length };
}

/** @type {(page: Page, from: number) => Promise<{ items: Api.Usage[], more: boolean }>} */
const read = (page, from) => gather(mostRows, (cursor) => page.call("usage/read", { from: new Date(from), cursor }).then((found) => [found.rows, found.cursor]));

/** @type {(page: Page, window: { hours: number, step: number }) => Node} */
function history(page, { hours, step }) {
  const load = async () => {
    const from = (Math.floor(Date.now() / hour) - hours + 1) * hour;
    return { from, ...(await read(page, from)) };
  };
  return live(page, 60, load, ({ from, items, more }) => {
    const grouped = Map.groupBy(items, (row) => Math.floor((Date.parse(row.hour) - from) / (step * hour)));
    const steps = Array.from({ length: hours / step }, (_, i) => grouped.get(i) ?? []);
    const labels = steps.map((_, i) => date(from + i * step * hour).slice(0, -3));
    const plugins = [...Map.groupBy(items.filter((row) => row.plugin), (row) => row.plugin)].sort(([, a], [, b]) => sum(b, cpu) - sum(a, cpu));
    return [
      more && notice("warn", `These are the first ${count(mostRows)} rows. kiln usage has them all.`),
      h("div.halves",
        chart({ title: "Calls", figure: count(sum(items, (row) => row.calls)), unit: "in all", labels, format: brief,
          series: [{ name: "Calls", colour: "accent", shape: "bars", values: steps.map((rows) => sum(rows, (row) => row.calls)) }] }),
        chart({ title: "CPU time", figure: span(sum(items, cpu)), unit: "in all", labels, format: span,
          series: [{ name: "CPU", colour: "info", shape: "bars", values: steps.map((rows) => sum(rows, cpu)) }] })),
      card("By plugin", plugins.length === 0 ? empty("No calls in this time") : table(plugins, ([name]) => name, [
        ["Plugin", ([name]) => link(page.href("plugin", { name }), name)],
        ["Calls", ([, rows]) => amount(sum(rows, (row) => row.calls)), "number"],
        ["Failures", ([, rows]) => amount(sum(rows, (row) => row.failures), "bad"), "number"],
        ["CPU", ([, rows]) => span(sum(rows, cpu)), "number"],
        ["Compiling", ([, rows]) => span(sum(rows, (row) => millis(row.compile))), "number"],
        ["Egress", ([, rows]) => size(sum(rows, (row) => row.egress_bytes)), "number"],
      ])),
    ];
  });
}

/** @param {Page} page */
export default function usage(page) {
  const { window = "1d" } = page.params;
  return [
    heading({
      title: "Usage", about: "What the tenant uses, against its quotas.",
      actions: page.can("operator") && button("Change quotas", async () => editSettings(await request("GET", page.path))),
    }),
    live(page, 15, () => standing(page), ({ tenant: { quota }, now, stored, backlog, plugins }) => card("", h("div.meters",
      meter("CPU this hour", sum(now, cpu), quota.cpu_per_hour, span),
      meter("Compiling this hour", sum(now, (row) => millis(row.compile)), quota.compile_per_hour, span),
      meter("Stored", stored, quota.stored_bytes, size),
      meter("Unfinished jobs", backlog, quota.queue_depth, count),
      meter("Plugins", plugins, quota.plugins, count)))),
    tabs(page, "window", window, [["1d", "24 hours"], ["7d", "7 days"], ["30d", "30 days"]]),
    history(page, windows.get(window) ?? { hours: 24, step: 1 }),
    live(page, 0, () => /** @type {Promise<Api.Tenant>} */ (request("GET", page.path)), ({ quota, policy, weight, domains = {} }) => h("div.halves",
      card("Quotas", facts(Object.entries(quotas).map(([name, label]) => [label, quotaText(name, quota[name])]))),
      card("Policy", facts([
        ["Weight", weight], ["Primitives", policy.grants?.join(", ") || "none"], ["Outbound hosts", policy.allow_hosts?.join(", ") || "none"],
        ["Private networks", policy.allow_private?.join(", ") || "none"], ["Extensions", policy.extensions?.join(", ") || "none"],
        ["Domains", Object.keys(domains).join(", ") || "none"],
      ])))),
  ];
}

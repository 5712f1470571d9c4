import { query, request } from "../api.js";
import { button } from "../ui/action.js";
import { badge, card, empty, facts, heading, link, moment } from "../ui/blocks.js";
import { ask, confirmed } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { millis, size, span } from "../ui/format.js";
import { live } from "../ui/live.js";
import { log } from "../ui/log.js";
import { paged } from "../ui/table.js";
import { uploadButton } from "./plugin-upload.js";

/** @import { Page } from "../page.js" */

/**
 * @param {Page} page
 * @param {Api.Version} version
 */
function triggers(page, { plugin, manifest: m }) {
  const base = `${page.session.host.gateway_url}/${page.tenant}/${plugin}`;
  /** @type {<T>(items: T[] | undefined, show: (item: T) => Node) => Node[] | undefined} */
  const lines = (items, show) => items?.map((item) => h("div", show(item)));
  return facts([
    ["HTTP", lines(m.http, ({ path }) => h("a", { href: base + path, target: "_blank", rel: "noopener noreferrer" }, `/${page.tenant}/${plugin}${path}`))],
    ["Queues", lines(m.job, ({ queue }) => link(page.href("queue", { name: queue }), queue))],
    ["Streams", lines(m.stream, ({ name, group }) => link(page.href("stream", { name }), `${name}, as ${group}`))],
    ["Schedules", lines(m.schedule, ({ name, cron }) => link(page.href("schedules"), `${name}, ${cron}`))],
    ["Topics", m.subscribe?.map(({ topic }) => topic).join(", ")],
    ["Module", h("code", m.module)],
    ["Limits", `${m.limits.memory}, ${span(millis(m.limits.timeout))}`],
    ["Grants", m.grants ? m.grants.join(", ") || "none" : "all"],
    ["Outbound", m.allow_hosts?.join(", ") || "none"],
  ]);
}

/** @param {Page} page */
export default function plugin(page) {
  const { name = "" } = page.params;
  const path = `${page.path}/plugins/${encodeURIComponent(name)}`;
  /** @type {(cursor?: string) => Promise<[Api.Version[], string | undefined]>} */
  const load = (cursor) => request("GET", `${path}/versions${query({ cursor })}`).then((found) => [found.versions, found.cursor]);
  /** @type {(action: string, body?: object) => Promise<string>} */
  const change = async (action, body) => {
    /** @type {Api.Version} */
    const { number, canary_percent: percent } = await request("POST", `${path}/${action}`, body);
    return percent ? `Version ${number} gets ${percent}% of the calls.` : `Version ${number} serves.`;
  };

  /** @param {Api.Version} version */
  const tools = ({ number, active, canary_percent: percent }) => page.can("deploy") && !active && [
    button("Canary", () => ask({
      title: `Make version ${number} the canary`,
      text: "It gets a share of the calls of every trigger, at random, until the next switch.",
      fields: [{ name: "percent", label: "Percent of the calls", type: "number", value: percent ?? 10, required: true, hint: "From 1 to 99." }],
      confirm: "Start the canary",
      submit: (values) => change(`versions/${number}/canary`, { percent: Number(values.percent) }),
    }), "small"),
    button(percent ? "Promote" : "Activate", () => ask({
      title: `Switch to version ${number}?`, text: "It gets all new calls. Running ones finish on their own version.",
      confirm: "Switch", submit: () => change(`versions/${number}/activate`),
    }), "small"),
  ];

  return [
    heading({
      title: name,
      trail: [[page.href("plugins"), "Plugins"]],
      actions: page.can("deploy") && [
        button("Delete", () => confirmed("Delete", name, "All of its versions go. The tenant's data and queued jobs stay.", async () => {
          await request("DELETE", path);
          page.go("plugins");
          return `Deleted ${name}.`;
        }), "danger"),
        button("Roll back", () => ask({
          title: `Roll ${name} back?`, text: "This ends the canary or, without one, switches to the version that served before. Migrations are not undone.",
          confirm: "Roll back", submit: () => change("rollback"),
        })),
        uploadButton(page),
      ],
    }),
    h("div.columns",
      card("Versions", paged(page, {
        load,
        seconds: 5,
        key: (version) => version.number,
        columns: [
          ["Version", (version) => h("strong", `v${version.number}`)],
          ["Status", (version) => (version.active ? badge("good", "serving") : version.canary_percent ? badge("warn", `canary, ${version.canary_percent}%`) : badge("plain", "stored"))],
          ["Uploaded", (version) => moment(version.created_at)],
          ["Size", (version) => size(version.files.reduce((sum, file) => sum + file.size, 0)), "number"],
          ["Actions", tools, "tools"],
        ],
        empty: () => empty("No versions"),
      })),
      card("What serves", live(page, 5, load, ([versions]) => {
        const active = versions.find((version) => version.active);
        return active ? triggers(page, active) : empty("Nothing serves", "Activate a version.");
      }))),
    card("Logs", log(page, { plugin: name })),
  ];
}

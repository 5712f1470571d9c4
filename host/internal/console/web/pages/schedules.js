import { button } from "../ui/action.js";
import { badge, card, empty, facts, heading, link, moment, notice, state } from "../ui/blocks.js";
import { ask, confirmed, show, valueFields, valueOf } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { date, relative } from "../ui/format.js";
import { limit, paged } from "../ui/table.js";

/** @import { Page } from "../page.js" */

/**
 * @param {Page} page
 * @param {Partial<Api.Schedule>} old
 */
const edit = (page, old) => ask({
  title: old.name ? `Edit ${old.name}` : "New schedule",
  fields: [
    !old.name && { name: "name", label: "Name", required: true, hint: "It replaces a schedule of the same name." },
    { name: "cron", label: "Cron", value: old.cron, required: !old.at, placeholder: "0 2 * * * or @every 90s", half: true },
    { name: "zone", label: "Time zone", value: old.zone, placeholder: "UTC", suggestions: Intl.supportedValuesOf("timeZone"), half: true },
    { name: "queue", label: "Queue", value: old.queue, required: true, half: true },
    { name: "outage", label: "After an outage", options: ["run_once", "skip", "catch_up"], value: old.on_outage, half: true },
    ...valueFields("Payload", old.payload),
  ],
  confirm: "Save",
  async submit(values) {
    const { cron, zone, queue } = values;
    const { name = values.name, kind, metadata, priority, max_attempts } = old;
    await page.call("schedule/set", {
      name, cron, zone, queue, at: cron ? undefined : old.at, on_outage: values.outage, payload: valueOf(values), kind, metadata, priority, max_attempts,
    });
    return `Saved ${name}.`;
  },
});

/**
 * @param {Page} page
 * @param {string} name
 */
async function details(page, name) {
  const schedule = await page.call("schedule/status", { name });
  const { cron, zone, next_at: next } = schedule;
  const later = cron && next ? (await page.call("schedule/preview", { cron, zone, from: next, count: 7 })).occurrences : [];
  const runs = next ? [next, ...(later ?? [])] : [];
  const remove = () => confirmed("Delete", name, "The jobs that it has made stay.", async () => (await page.call("schedule/delete", { name }), `Deleted ${name}.`));
  show(name, [
    schedule.error && notice("bad", schedule.error),
    schedule.paused && notice("warn", "It is paused, and makes no jobs until it is resumed."),
    schedule.plugin && h("p", `The manifest of ${schedule.plugin} declares it, so a deploy changes it.`),
    runs.length ? facts(runs.map((run) => [relative(run), `${date(run)}, your time`])) : empty("No more runs"),
  ], page.can("data") && !schedule.plugin && [button("Delete", remove, "danger"), button("Edit", () => edit(page, schedule))]);
}

/** @param {Page} page */
export default function schedules(page) {
  /** @type {(cursor?: string) => Promise<[Api.Schedule[] | null, string | undefined]>} */
  const load = (cursor) => page.call("schedule/list", { cursor, limit }).then((found) => [found.schedules, found.cursor]);
  /** @param {Api.Schedule} schedule */
  const tools = ({ name, paused }) => [
    button("Next runs", () => details(page, name), "small"),
    page.can("data") && button(paused ? "Resume" : "Pause",
      async () => (await page.call(paused ? "schedule/resume" : "schedule/pause", { name }), `${paused ? "Resumed" : "Paused"} ${name}.`), "small"),
    page.can("data") && button("Run now", async () => page.go("job", await page.call("schedule/run", { name })), "small"),
  ];
  return [
    heading({ title: "Schedules", about: "Jobs at set times.", actions: page.can("data") && button("New schedule", () => edit(page, {}), "primary") }),
    card("", paged(page, {
      load,
      seconds: 5,
      key: (schedule) => schedule.name,
      columns: [
        ["Schedule", ({ name, plugin }) => [button(name, () => details(page, name), "link"), plugin && h("small", `from ${plugin}`)]],
        ["When", ({ cron, zone, at }) => (at ? `Once, ${date(at)}` : [h("code", cron), h("small", zone ?? "UTC")])],
        ["Queue", ({ queue }) => link(page.href("queue", { name: queue }), queue)],
        ["Next run", (schedule) => (schedule.paused ? state("paused") : schedule.error ? badge("bad", "failing") : moment(schedule.next_at))],
        ["Last run", ({ queue, last_job: id, last_at: at }) => (id ? link(page.href("job", { queue, id }), moment(at)) : moment(at))],
        ["Actions", tools, "tools"],
      ],
      empty: () => empty("No schedules", "Make one here, or add a [[schedule]] to a plugin's manifest."),
    })),
  ];
}

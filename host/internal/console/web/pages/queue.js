import { button } from "../ui/action.js";
import { amount, card, clipped, empty, filters, heading, link, moment, none, state, tabs, tiles } from "../ui/blocks.js";
import { ask, confirmed } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { millis, plural, span } from "../ui/format.js";
import { live } from "../ui/live.js";
import { limit, paged } from "../ui/table.js";
import { configure, enqueue } from "./queue-forms.js";

/** @import { Page } from "../page.js" */

/**
 * @param {Page} page
 * @param {Api.QueueStats} stats
 */
function actions(page, stats) {
  const { queue, dead, paused } = stats;
  const admin = page.can("admin");
  return [
    admin && button("Policy", () => configure(page, stats)),
    admin && button(paused ? "Resume" : "Pause", async () => {
      await page.call(paused ? "queue/resume" : "queue/pause", { queue });
      return paused ? "The queue starts jobs again." : "The queue takes jobs and starts none.";
    }),
    admin && dead > 0 && h("span.actions", { "data-key": "dead" },
      button("Purge dead", () => confirmed("Purge", plural(dead, "dead job"), "Their payloads and errors are deleted.",
        async () => `Purged ${plural((await page.call("queue/purge", { queue, all: true })).count, "job")}.`), "danger"),
      button("Redrive dead", () => ask({
        title: `Redrive ${plural(dead, "dead job")}?`, text: "Each becomes ready, with all of its attempts.", confirm: "Redrive",
        submit: async () => `Redrove ${plural((await page.call("queue/redrive", { queue, all: true })).count, "job")}.`,
      }))),
    page.can("data") && button("Enqueue a job", () => enqueue(page, { queue }), "primary"),
  ];
}

/** @param {Page} page */
export default function queue(page) {
  const { name: queue = "", state: wanted } = page.params;
  /** @type {(cursor?: string) => Promise<[Api.Job[] | null, string | undefined]>} */
  const load = (cursor) => page.call("queue/list", { queue, state: wanted, cursor, limit }).then((found) => [found.jobs, found.cursor]);
  const search = filters(page, [{ name: "id", label: "Job id" }], ({ id }) => page.go("job", { queue, id }));
  return [
    live(page, 3, () => page.call("queue/stats", { queue }), (stats) => [
      heading({ title: queue, trail: [[page.href("queues"), "Queues"]], status: stats.paused && state("paused"), actions: actions(page, stats) }),
      tiles([
        ["Ready", amount(stats.ready)], ["Delayed", amount(stats.delayed)], ["Leased", amount(stats.leased)], ["Succeeded", amount(stats.succeeded)],
        ["Dead", amount(stats.dead, "bad")], ["Longest wait", stats.ready ? span(millis(stats.oldest_age)) : none()],
      ]),
    ]),
    h("div.bar",
      tabs(page, "state", wanted ?? "", [["", "All"], ["ready", "Ready"], ["delayed", "Delayed"], ["leased", "Leased"], ["succeeded", "Succeeded"], ["dead", "Dead"], ["cancelled", "Cancelled"]]),
      search),
    card("", paged(page, {
      load,
      seconds: 5,
      key: (job) => job.id,
      columns: [
        ["Job", ({ id }) => link(page.href("job", { queue, id }), h("code", id))],
        ["State", (job) => state(job.state)],
        ["Kind", (job) => job.kind ?? none()],
        ["Attempts", (job) => `${job.attempts} of ${job.max_attempts}`],
        ["Enqueued", (job) => moment(job.enqueued_at)],
        ["Error", (job) => (job.error ? clipped(job.error) : none()), "wide"],
      ],
      empty: () => empty(`No ${wanted ?? ""} jobs`, "A finished job is listed until its retention ends."),
    })),
  ];
}

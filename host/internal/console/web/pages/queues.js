import { button } from "../ui/action.js";
import { amount, card, empty, heading, link, none, state } from "../ui/blocks.js";
import { millis, span } from "../ui/format.js";
import { limit, paged } from "../ui/table.js";
import { enqueue } from "./queue-forms.js";

/** @param {import("../page.js").Page} page */
export default function queues(page) {
  /** @type {(cursor?: string) => Promise<[Api.QueueStats[], string | undefined]>} */
  const load = async (cursor) => {
    const found = await page.call("queue/queues", { cursor, limit });
    return [await Promise.all((found.queues ?? []).map(({ name }) => page.call("queue/stats", { queue: name }))), found.cursor];
  };
  return [
    heading({ title: "Queues", about: "Jobs by state, across all hosts.", actions: page.can("data") && button("Enqueue a job", () => enqueue(page, {}), "primary") }),
    card("", paged(page, {
      load,
      seconds: 5,
      key: (stats) => stats.queue,
      columns: [
        ["Queue", (stats) => [link(page.href("queue", { name: stats.queue }), stats.queue), stats.paused && state("paused")]],
        ["Ready", (stats) => amount(stats.ready), "number"],
        ["Delayed", (stats) => amount(stats.delayed), "number"],
        ["Leased", (stats) => amount(stats.leased), "number"],
        ["Succeeded", (stats) => amount(stats.succeeded), "number"],
        ["Dead", ({ queue, dead }) => (dead ? link(page.href("queue", { name: queue, state: "dead" }), amount(dead, "bad")) : amount(0)), "number"],
        ["Longest wait", (stats) => (stats.ready ? span(millis(stats.oldest_age)) : none()), "number"],
      ],
      empty: () => empty("No queues yet", "A queue appears with its first job."),
    })),
  ];
}

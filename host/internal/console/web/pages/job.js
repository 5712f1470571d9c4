import { button } from "../ui/action.js";
import { card, content, empty, facts, heading, moment, notice, state } from "../ui/blocks.js";
import { ask } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { date, relative } from "../ui/format.js";
import { live } from "../ui/live.js";
import { log } from "../ui/log.js";
import { enqueue } from "./queue-forms.js";

/** @import { Page } from "../page.js" */

/**
 * Each state's buttons have a key, so that a change of state never turns one into another under the focus.
 * @param {Page} page
 * @param {Api.Job} job
 */
function actions(page, job) {
  const { queue, id } = job;
  const finished = Boolean(job.finished_at);
  return h("span.actions", { "data-key": job.state },
    page.can("data") && !finished && button("Cancel job", () => ask({
      title: "Cancel this job?", text: "If it is running, its call is stopped. It cannot be redriven.", confirm: "Cancel the job", danger: true,
      async submit() {
        const result = await page.call("queue/cancel", { queue, id });
        if (result.state !== "cancelled") throw new Error(`Too late: the job's state is ${result.state}.`);
        return "Cancelled.";
      },
    }), "danger"),
    page.can("data") && finished && job.payload !== undefined && button("Enqueue a copy", () => enqueue(page, job)),
    page.can("data") && job.state === "delayed" && button(job.attempts ? "Retry now" : "Run now", async () => {
      if (!(await page.call("queue/retry", { queue, id })).retried) throw new Error("The job is no longer delayed.");
      return "The job is ready.";
    }, "primary"),
    page.can("admin") && job.state === "dead" && button("Redrive", async () => {
      if (!(await page.call("queue/redrive", { queue, ids: [id] })).count) throw new Error("The job is no longer dead.");
      return "The job has its attempts again.";
    }, "primary"));
}

/** @param {Api.Job} job */
function attempts(job) {
  /** @type {(number: number, outcome: string, at?: Api.Time, error?: string) => Node} */
  const attempt = (number, outcome, at, error) =>
    h("li", h("div.title", h("span.actions", h("strong", `Attempt ${number}`), state(outcome)), at && date(at)), error && h("pre", error));
  const all = (job.errors ?? []).map((failure) => attempt(failure.attempt, "failed", failure.at, failure.error));
  if (job.state === "succeeded" || job.state === "leased") all.push(attempt(job.attempts, job.state, job.finished_at));
  return all.length ? h("ol.attempts", all.reverse()) : empty("No attempt has ended");
}

/** @param {Api.Job} job */
const details = (job) => facts([
  ["Kind", job.kind],
  ["Priority", job.priority],
  ["Attempts", `${job.attempts} of ${job.max_attempts}`],
  ["Progress", job.progress],
  ["Enqueued", date(job.enqueued_at)],
  ["Next attempt", job.state === "delayed" && moment(job.visible_at)],
  ["Lease ends", job.lease_until && moment(job.lease_until)],
  ["Finished", job.finished_at && date(job.finished_at)],
  ["Dedup id", job.dedup_id],
  ["Concurrency key", job.concurrency_key],
]);

/** @param {Page} page */
export default function job(page) {
  const { queue = "", id = "" } = page.params;
  return [
    live(page, 1.5, () => page.call("queue/status", { queue, id }), (job) => [
      heading({
        title: id, trail: [[page.href("queues"), "Queues"], [page.href("queue", { name: queue }), queue]],
        status: state(job.state), actions: actions(page, job),
      }),
      job.error && h("div", { "data-key": "error" }, notice(job.state === "dead" ? "bad" : "warn",
        h("strong", job.state === "dead" && job.finished_at ? `This job died ${relative(job.finished_at)}` : "The last attempt failed"),
        h("pre", job.error.split("\n", 1)[0]))),
      h("div.columns",
        h("div.stack",
          card("Payload", job.payload === undefined ? empty("No longer kept", "A finished job's payload goes before its status.") : content(job.payload)),
          job.state === "succeeded" && card("Result", content(job.result ?? "")),
          card("Attempts", attempts(job))),
        h("div.stack",
          card("Details", details(job)),
          job.metadata && card("Metadata", facts(Object.entries(job.metadata))),
          job.checkpoint && card("Checkpoint", content(job.checkpoint)))),
    ]),
    card("Logs", log(page, { job: id }, (entry) => entry.queue === queue)),
  ];
}

// The forms that several of the queues' pages share.

import { ask, numberOf, valueFields, valueOf } from "../ui/dialog.js";

/** @import { Page } from "../page.js" */

/**
 * @param {Page} page
 * @param {Partial<Api.Job>} like What the form begins with.
 */
export const enqueue = (page, like) => ask({
  title: "Enqueue a job",
  fields: [
    { name: "queue", label: "Queue", value: like.queue, required: true, half: true },
    { name: "kind", label: "Kind", value: like.kind, half: true },
    ...valueFields("Payload", like.payload),
    { name: "priority", label: "Priority", options: ["high", "normal", "low"], value: like.priority ?? "normal", half: true },
    { name: "delay", label: "Delay", placeholder: "Such as 90s", half: true },
    { name: "attempts", label: "Most attempts", type: "number", placeholder: "The queue's", half: true },
  ],
  confirm: "Enqueue",
  async submit(values) {
    const { queue, kind, priority } = values;
    const { id } = await page.call("queue/enqueue", {
      queue, kind, priority, payload: valueOf(values), delay: values.delay || undefined, max_attempts: numberOf(values.attempts),
      metadata: like.metadata, concurrency_key: like.concurrency_key,
    });
    page.go("job", { queue, id });
    return "Enqueued.";
  },
});

/**
 * @param {Page} page
 * @param {Api.QueueStats} stats
 */
export const configure = (page, { queue, policy }) => ask({
  title: `The policy of ${queue}`,
  text: "If a plugin consumes the queue, its next deploy sets these from its manifest.",
  fields: [
    { name: "attempts", label: "Most attempts", type: "number", value: policy.max_attempts, half: true },
    { name: "concurrency", label: "Concurrency", type: "number", value: policy.concurrency, placeholder: "No limit", half: true },
    { name: "initial", label: "First backoff", value: policy.backoff?.initial, half: true },
    { name: "max", label: "Longest backoff", value: policy.backoff?.max, half: true },
    { name: "onDead", label: "Queue for notices of dead jobs", value: policy.on_dead },
  ],
  confirm: "Save",
  async submit({ attempts, concurrency, initial, max, onDead }) {
    const backoff = { initial: initial || undefined, max: max || undefined };
    await page.call("queue/configure", { queue, policy: { max_attempts: numberOf(attempts), concurrency: numberOf(concurrency), backoff, on_dead: onDead } });
    return "Saved the policy.";
  },
});

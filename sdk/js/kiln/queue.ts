import type { Input } from "./native";
import * as raw from "./raw_gen";
import { known, orEmpty, promised, toBytes, withPayload, type Data, type PageOptions } from "./values";

export type EnqueueOptions = Omit<Input<raw.queue.NewJob>, "queue" | "payload">;

const JOB_OPTIONS = [
  "id", "kind", "metadata", "priority", "delay", "maxAttempts", "dedupId", "dedupWindow", "concurrencyKey", "concurrencyLimit",
] as const;

const optionalBytes = (data?: Data) => (data === undefined ? null : toBytes(data));

/** The tenant's job queues. */
export const queue = {
  ...promised(raw.queue, "snooze", "release", "cancel", "status", "stats"),

  async enqueue(queue: string, payload?: Data, options: EnqueueOptions = {}) {
    return raw.queue.enqueue({ ...known(options, ...JOB_OPTIONS), queue, payload: orEmpty(payload) });
  },
  /** Adds jobs in one commit. A malformed job fails alone, and has an error in its place. */
  async enqueueMany(jobs: Array<EnqueueOptions & { queue: string; payload?: Data }>) {
    return raw.queue.enqueueMany(jobs.map((job) => ({ ...known(job, "queue", "payload", ...JOB_OPTIONS), payload: orEmpty(job.payload) })))
      .map((one) => (one.tag === "ok" ? { ...one.value, error: null } : { id: "", duplicate: false, error: one.value }));
  },
  /** Leases jobs. Each must be settled by its receipt, with ack, nack, snooze or release. */
  async dequeue(queue: string, options: { max?: number; lease?: number; wait?: number } = {}) {
    const { max = 1, lease = 0, wait = 0 } = known(options, "max", "lease", "wait");
    return raw.queue.dequeue(queue, max, lease, wait).map(({ job, ...held }) => withPayload({ ...job, ...held }));
  },
  /** Extends a lease, and returns its new end. */
  async heartbeat(receipt: string, options: { lease?: number; checkpoint?: Data; progress?: string } = {}) {
    const { lease = 0, checkpoint, progress } = known(options, "lease", "checkpoint", "progress");
    return raw.queue.heartbeat(receipt, lease, optionalBytes(checkpoint), progress ?? null);
  },
  async ack(receipt: string, result?: Data) {
    raw.queue.ack(receipt, orEmpty(result));
  },
  async nack(receipt: string, reason: string, options: { delay?: number; permanent?: boolean } = {}) {
    const { delay, permanent = false } = known(options, "delay", "permanent");
    raw.queue.nack(receipt, reason, delay ?? null, permanent);
  },
  /** Is status, once the job has finished or the timeout has passed. */
  async wait(queue: string, id: string, options: { timeout?: number } = {}) {
    const { timeout = 0 } = known(options, "timeout");
    return raw.queue.wait(queue, id, timeout);
  },
  async list(queue: string, options: PageOptions & { state?: raw.queue.State } = {}) {
    const { state, cursor = "", limit = 0 } = known(options, "state", "cursor", "limit");
    return raw.queue.list(queue, state ?? null, cursor, limit);
  },
};

/** The job in hand, which can save its progress. */
export function attempt(job: raw.queue.Job) {
  return withPayload(Object.assign(job, {
    /** Stores a checkpoint for the next attempt, progress for the job's status, or both. */
    async save(state: { checkpoint?: Data; progress?: string }) {
      const { checkpoint, progress } = known(state, "checkpoint", "progress");
      raw.job.save(optionalBytes(checkpoint), progress ?? null);
    },
  }));
}

export const schedule = {
  ...promised(raw.schedule, "status", "pause", "resume", "run", "delete"),

  /** Makes or replaces a schedule, which has either `cron` or `at`. */
  async set(name: string, definition: Omit<Input<raw.schedule.Definition>, "name" | "payload"> & { queue: string; payload?: Data }) {
    const fields = known(definition, "cron", "zone", "at", "onOutage", "queue", "payload", "kind", "metadata", "priority", "maxAttempts");
    return raw.schedule.set({ ...fields, name, payload: orEmpty(fields.payload) });
  },
  async list(options: PageOptions = {}) {
    const { cursor = "", limit = 0 } = known(options, "cursor", "limit");
    return raw.schedule.list(cursor, limit);
  },
};

import type { Input } from "./native";
import * as raw from "./raw_gen";
import { orEmpty, promised, toBytes, withPayload, type Data, type PageOptions } from "./values";

export type EnqueueOptions = Omit<Input<raw.queue.NewJob>, "queue" | "payload">;

const optionalBytes = (data?: Data) => (data === undefined ? null : toBytes(data));

/** The tenant's job queues. */
export const queue = {
  ...promised(raw.queue, "snooze", "release", "cancel", "status", "stats"),

  async enqueue(queue: string, payload?: Data, options?: EnqueueOptions) {
    return raw.queue.enqueue({ ...options, queue, payload: orEmpty(payload) });
  },
  /** Adds jobs in one commit. A malformed job fails alone, and has an error in its place. */
  async enqueueMany(jobs: Array<EnqueueOptions & { queue: string; payload?: Data }>) {
    return raw.queue.enqueueMany(jobs.map((job) => ({ ...job, payload: orEmpty(job.payload) })))
      .map((one) => (one.tag === "ok" ? { ...one.value, error: null } : { id: "", duplicate: false, error: one.value }));
  },
  /** Leases jobs. Each must be settled by its receipt, with ack, nack, snooze or release. */
  async dequeue(queue: string, { max = 1, lease = 0, wait = 0 } = {}) {
    return raw.queue.dequeue(queue, max, lease, wait).map(({ job, ...held }) => withPayload({ ...job, ...held }));
  },
  /** Extends a lease, and returns its new end. */
  async heartbeat(receipt: string, { lease = 0, checkpoint, progress }: { lease?: number; checkpoint?: Data; progress?: string } = {}) {
    return raw.queue.heartbeat(receipt, lease, optionalBytes(checkpoint), progress ?? null);
  },
  async ack(receipt: string, result?: Data) {
    raw.queue.ack(receipt, orEmpty(result));
  },
  async nack(receipt: string, reason: string, { delay, permanent = false }: { delay?: number; permanent?: boolean } = {}) {
    raw.queue.nack(receipt, reason, delay ?? null, permanent);
  },
  /** Is status, once the job has finished or the timeout has passed. */
  async wait(queue: string, id: string, { timeout = 0 } = {}) {
    return raw.queue.wait(queue, id, timeout);
  },
  async list(queue: string, { state, cursor = "", limit = 0 }: PageOptions & { state?: raw.queue.State } = {}) {
    return raw.queue.list(queue, state ?? null, cursor, limit);
  },
};

/** The job in hand, which can save its progress. */
export function attempt(job: raw.queue.Job) {
  return withPayload(Object.assign(job, {
    /** Stores a checkpoint for the next attempt, progress for the job's status, or both. */
    async save({ checkpoint, progress }: { checkpoint?: Data; progress?: string }) {
      raw.job.save(optionalBytes(checkpoint), progress ?? null);
    },
  }));
}

export const schedule = {
  ...promised(raw.schedule, "status", "pause", "resume", "run", "delete"),

  /** Makes or replaces a schedule, which has either `cron` or `at`. */
  async set(name: string, definition: Omit<Input<raw.schedule.Definition>, "name" | "payload"> & { queue: string; payload?: Data }) {
    return raw.schedule.set({ ...definition, name, payload: orEmpty(definition.payload) });
  },
  async list({ cursor = "", limit = 0 }: PageOptions = {}) {
    return raw.schedule.list(cursor, limit);
  },
};

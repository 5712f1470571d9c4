// The module "kiln". The host provides it at run time, so a project's copy is only for its types.

import { auth } from "./auth";
import { blob } from "./blob";
import { config, flags, secrets } from "./config";
import { extensions } from "./extensions";
import { kv } from "./kv";
import { pubsub } from "./pubsub";
import { queue, schedule, type attempt } from "./queue";
import { ratelimit } from "./ratelimit";
import * as raw from "./raw_gen";
import { sql } from "./sql";
import { inbox, streams, type recordsOf } from "./streams";
import { telemetry } from "./telemetry";
import type { Data, Readable } from "./values";

export { KilnError, Permanent, RetryAfter, Snooze } from "./errors";
export type { Bytes } from "./native";
export type { PutOptions } from "./blob";
export type { EnqueueOptions } from "./queue";
export type { RatePolicy } from "./ratelimit";
export type { OutboxEvent, Row, SqlValue, Transaction } from "./sql";
export type { NewRecord } from "./streams";
export type { Attributes, Span } from "./telemetry";
export type { Data, Readable };
export { raw };

/** The primitives. Every handler is also given this object. Lengths of time are in milliseconds. */
export const env = { auth, blob, config, extensions, flags, inbox, kv, pubsub, queue, ratelimit, schedule, secrets, sql, streams, telemetry };

export type Env = typeof env;
export type Job = ReturnType<typeof attempt>;
export type StreamRecord = ReturnType<typeof recordsOf>[number];

export interface Message extends Readable {
  topic: string;
  /** "resync" means that messages may have been missed, so the real state must be read. */
  type: raw.messageHandler.Event["tag"];
  payload: Uint8Array;
  invalidation: raw.pubsub.Invalidation | null;
}

export interface Context {
  /** When the host stops the call, or null if it never does. */
  deadline: Date | null;
  /** Keeps the call running, after its handler has answered, until the promise settles. */
  waitUntil(promise: Promise<unknown>): void;
}

export interface RequestContext extends Context {
  /** The client's address and port. */
  remoteAddr: string;
  metadata: Record<string, string>;
}

type Later<T> = T | Promise<T>;

/** A plugin's default export. */
export interface Handlers {
  fetch?(request: Request, env: Env, context: RequestContext): Later<Response>;
  /** What it returns is the job's result. */
  job?(job: Job, env: Env, context: Context): Later<Data | void>;
  /** The records are in order, and all of one partition. */
  stream?(records: StreamRecord[], env: Env, context: Context): Later<unknown>;
  message?(message: Message, env: Env, context: Context): Later<unknown>;
}

// The engine's exports: each turns a call from the host into a call of the plugin's handler.

import { Permanent, RetryAfter, Snooze } from "../kiln/errors";
import { env, type Context, type Handlers } from "../kiln/index";
import { native, type Input } from "../kiln/native";
import { attempt } from "../kiln/queue";
import type * as raw from "../kiln/raw_gen";
import { recordsOf } from "../kiln/streams";
import { orEmpty, withPayload } from "../kiln/values";
import { console, headline } from "./console";
import { allowEntropy } from "./crypto";
import { runToEnd } from "./loop";
import { incomingRequest, respond } from "./serve";
import { setSourceMap, stackOf } from "./stack";

const BUNDLE = "kiln:bundle";
const SPILLED = "kiln-payload-blob";
const triggers = { fetch: "http", job: "job", stream: "stream", message: "message" } as const;

let plugin: Required<Handlers>;

function failureOf(error: unknown): raw.types.Failure {
  // With no room for an error, the engine throws null.
  if (error === null || (error instanceof Error && error.message === "out of memory")) {
    return { message: `${error ? "out of memory" : "null was thrown, as when memory runs out"}; raise limits.memory in kiln.toml if it needs more`, stack: "" };
  }
  return { message: headline(error), stack: error instanceof Error ? stackOf(error) : "" };
}

/** Runs a handler, and then what it gave to waitUntil. `lingers` says whether there is any of that. */
function call<T>(timeout: number, handle: (context: Context, lingers: () => boolean) => T): Awaited<T> {
  const awaited: Array<Promise<unknown>> = [];
  // One of them that fails stops neither the response nor the others.
  const failures: unknown[] = [];
  const context = {
    deadline: timeout > 0 ? new Date(Date.now() + timeout) : null,
    waitUntil: (promise: Promise<unknown>) => void awaited.push(Promise.resolve(promise).catch((error) => failures.push(error))),
  };
  return runToEnd(async (): Promise<Awaited<T>> => {
    const result = await handle(context, () => awaited.length > 0);
    for (const promise of awaited) await promise;
    if (failures.length > 0) throw failures[0];
    return result;
  }, reportDropped);
}

function reportDropped(what: string) {
  console.warn(`the call ended and dropped ${what}, so the code that follows never ran; await it, or give its promise to waitUntil`);
}

function result<T, E>(work: () => T, describe: (error: unknown) => E) {
  try {
    return { tag: "ok", value: work() } as const;
  } catch (error) {
    return { tag: "err", value: describe(error) } as const;
  }
}

async function load(): Promise<Input<raw.lifecycle.Handler[]>> {
  const exported = await import(BUNDLE);
  plugin = exported.default ?? exported;
  const names = Object.keys(triggers) as Array<keyof Handlers>;
  const found = names.filter((name) => typeof plugin[name] === "function");
  if (found.length === 0) throw `it has no handler; write "export default { fetch(request, env) { … } }", with any of ${names.join(", ")}`;
  return found.map((name) => ({ trigger: triggers[name] }));
}

/** Reads back a webhook's body that was too large for a queue, and that the host put in a blob. */
async function restorePayload(job: raw.queue.Job) {
  const key = job.metadata[SPILLED];
  if (!key || job.payload.length > 0) return;
  const object = await env.blob.get(key);
  if (!object) throw new Error(`the job's payload is too large for the queue, and its blob ${JSON.stringify(key)} is gone`);
  job.payload = await object.bytes();
  delete job.metadata[SPILLED];
}

export const served: raw.Exports = {
  lifecycle: {
    init: (sourceMap) => result(() => {
      setSourceMap(native.decode(sourceMap));
      const handlers = runToEnd(load);
      allowEntropy();
      return handlers;
    }, failureOf),
  },

  httpHandler: {
    handle: (request, timeout) => result(() => call(timeout, async (context, lingers) => {
      const { remoteAddr, metadata } = request;
      return respond(await plugin.fetch(incomingRequest(request), env, { ...context, remoteAddr, metadata }), request.method, lingers);
    }), failureOf),
  },

  jobHandler: {
    handle(job, timeout) {
      try {
        const value = call(timeout, async (context) => {
          await restorePayload(job);
          return plugin.job(attempt(job), env, context);
        });
        return { tag: "done", value: orEmpty(value) };
      } catch (error) {
        const delay = (error instanceof Snooze || error instanceof RetryAfter) ? Math.min(Math.max(Number(error.delay) || 0, 0), 1e12) : null;
        if (error instanceof Snooze) return { tag: "snooze", value: delay! };
        const failure = failureOf(error);
        return error instanceof Permanent ? { tag: "permanent", value: failure } : { tag: "retry", value: { failure, delay } };
      }
    },
  },

  messageHandler: {
    handle: (topic, event, timeout) => result(() => void call(timeout, (context) => plugin.message(withPayload({
      topic, type: event.tag,
      payload: event.tag === "message" ? event.value : new Uint8Array(),
      invalidation: event.tag === "invalidation" ? event.value : null,
    }), env, context)), failureOf),
  },

  streamHandler: {
    handle: (batch, timeout) => result(
      () => void call(timeout, (context) => plugin.stream(recordsOf(batch.name, batch), env, context)),
      (error) => ({ failure: failureOf(error), permanent: error instanceof Permanent })),
  },
};

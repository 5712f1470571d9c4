// The event loop. It runs only inside a call, and nothing that it holds outlives one.

import { native } from "../kiln/native";
import * as raw from "../kiln/raw_gen";

interface Timer {
  id: number;
  due: number;
  delay: number;
  period: number | null;
  /** Nothing is lost if the call ends first. */
  idle: boolean;
  run(): void;
}

/** The soonest is last. One that is not in `armed` has been cleared. */
const timers: Timer[] = [];
const armed = new Set<number>();
let lastTimer = 0;
/** Each asks after an outbound request, and returns true once it has its answer. */
const polls = new Set<() => boolean>();
const unhandled = new Map<unknown, unknown>();

function arm(timer: Timer) {
  let [low, high] = [0, timers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (timers[middle].due > timer.due) low = middle + 1;
    else high = middle;
  }
  timers.splice(low, 0, timer);
}

const starter = (repeats: boolean, idle = false) => (callback: (...args: any[]) => void, delay?: number, ...args: unknown[]) => {
  if (typeof callback !== "function") throw new TypeError("a timer needs a function");
  delay = Math.min(Math.max(Number(delay) || 0, 0), 2 ** 31);
  armed.add(++lastTimer);
  arm({ id: lastTimer, due: native.now() + delay, delay, period: repeats ? Math.max(delay, 1) : null, idle, run: () => callback(...args) });
  return lastTimer;
};

export const setTimeout = starter(false);
/** Is setTimeout for a timer that only bounds other work. */
export const setWatchdog = starter(false, true);
export const setInterval = starter(true);
export const clearTimer = (id: number) => void armed.delete(id);
export const queueMicrotask = (callback: () => void) => void Promise.resolve().then(() => void callback());

export const performance = {
  now: native.now,
  get timeOrigin() { return Date.now() - native.now(); },
};

export function noteRejection(promise: unknown, reason: unknown, handled: boolean) {
  if (handled) unhandled.delete(promise);
  else unhandled.set(promise, reason);
}

/** Keeps a promise that nobody need await from failing the call. */
export function quiet<T>(promise: Promise<T>) {
  promise.catch(() => {});
  return promise;
}

/** Repeats ask, whenever an outbound request has moved on, until it gives more than null or false. */
export function polled<T>(ask: () => T | null | false): Promise<T> {
  return new Promise((resolve, reject) => {
    const poll = () => {
      try {
        const answer = ask();
        if (!answer) return false;
        resolve(answer);
      } catch (error) {
        reject(error);
      }
      return true;
    };
    if (!poll()) polls.add(poll);
  });
}

/** Runs whatever is ready or, if nothing is, waits. */
function turn() {
  let moved = false;
  for (const poll of polls) if (poll()) moved = polls.delete(poll);
  while (timers.length > 0 && !armed.has(timers.at(-1)!.id)) timers.pop();
  const next = timers.at(-1), patience = next ? next.due - native.now() : 60_000;
  if (next && patience <= 0) {
    timers.pop();
    if (next.period === null) armed.delete(next.id);
    else arm({ ...next, due: native.now() + next.period });
    next.run();
  } else if (moved) {
    return;
  } else if (polls.size > 0) {
    raw.fetch.poll(patience);
  } else if (next) {
    native.sleep(patience);
  } else {
    throw new Error("the code awaits a promise that never settles: no timer or request is left that could settle it");
  }
}

/** Describes the timers and requests that are still under way, or returns "". */
function describePending(): string {
  const waiting = timers.filter((timer) => armed.has(timer.id) && !timer.idle), parts = [];
  if (waiting.length > 0) parts.push(`${waiting.length === 1 ? "a timer" : `${waiting.length} timers, the next`} of ${waiting.at(-1)!.delay} ms`);
  if (polls.size > 0) parts.push(polls.size === 1 ? "a fetch" : `${polls.size} fetches`);
  return parts.join(" and ");
}

/**
 * Returns what work resolves to. It throws what work or a timer throws, or a rejection that nothing handles.
 * `dropped` is told of what work leaves under way when it succeeds.
 */
export function runToEnd<T>(work: () => Promise<T>, dropped?: (what: string) => void): T {
  let finish: (() => T) | undefined;
  try {
    work().then((value) => (finish = () => value), (error) => {
      unhandled.clear();
      unhandled.set(work, error);
    });
    for (;; turn()) {
      native.runJobs();
      for (const reason of unhandled.values()) throw reason;
      if (!finish) continue;
      const pending = armed.size + polls.size > 0 && describePending();
      if (pending) dropped?.(pending);
      return finish();
    }
  } finally {
    timers.length = 0;
    armed.clear();
    polls.clear();
    unhandled.clear();
  }
}

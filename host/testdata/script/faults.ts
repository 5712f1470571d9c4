// The tests look for this file's line numbers.

import { env, Permanent } from "kiln";

export interface Erased {
  movesTheLinesBelow: true;
}

function explode(): never {
  throw new RangeError("boom");
}

const descend = (depth: number): number => descend(depth + 1) + 1;
const pause = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export const faults: Record<string, () => unknown> = {
  throw: explode,
  reject: () => pause(1).then(explode),
  unhandled: () => void Promise.reject(new Error("nobody waits")),
  timer: () => (setTimeout(explode), pause(60_000)),
  never: () => new Promise(() => {}),
  overflow: () => descend(0),
  nested: () => JSON.parse("[".repeat(1e6)),
  text() { throw "only text"; },
  cause() { throw new Permanent("outer", { cause: new Error("inner") }); },
  memory() { for (const hoard = [];;) hoard.push("x".repeat(1 << 16) + hoard.length, new Uint8Array(1 << 16)); },
  crumbs() { for (let chain = {};;) chain = { chain }; },
  argument: () => env.kv.set("k", "v", { ttl: "soon" as any }),
  option: () => env.queue.enqueue("q", "", { priority: "urgent" as any }),
  huge: () => env.kv.increment("n", 2n ** 64n as any),
  primitive: () => env.kv.set("k".repeat(600), "v"),
  undefined: () => env.kv.set("k", undefined as any),
  misspelt: () => env.kv.set("k", "v", { expirationTtl: 60 } as any),
  bare: () => env.kv.set("k", "v", 60_000 as any),
  unwrapped: () => env.streams.append("s", { id: 1 } as any),
  late: () => env.queue.enqueue("q", "", { dealy: 5 } as any),
};

// The Streams Standard's readable side, without readers that bring their own buffer.

import type { AbortSignal } from "./events";
import { quiet } from "./loop";
import type { WritableStream } from "./writable";

export interface Strategy {
  highWaterMark?: number;
  size?(chunk: any): number;
}

export interface Controller {
  readonly desiredSize: number | null;
  enqueue(chunk: unknown): void;
  close(): void;
  error(reason?: unknown): void;
}

interface Source {
  start?(controller: Controller): unknown;
  pull?(controller: Controller): unknown;
  cancel?(reason: unknown): unknown;
}

type Read = { done: boolean; value: any };

/** Whether a stream has been read or cancelled. */
export const disturbed = Symbol();

export class ReadableStream {
  [disturbed] = false;
  #source: Source;
  #controller: Controller;
  #state: "open" | "closing" | "closed" | "errored" = "open";
  #closed = Promise.withResolvers<void>();
  #queue: Array<{ chunk: unknown; size: number }> = [];
  #room: number;
  #reads: Array<PromiseWithResolvers<Read>> = [];
  /** Also set until start has finished. */
  #pulling = true;
  #pullAgain = true;
  #locked = false;

  constructor(source: Source = {}, { highWaterMark = 1, size = () => 1 }: Strategy = {}) {
    const stream = this;
    this.#source = source;
    this.#room = highWaterMark;
    quiet(this.#closed.promise);
    this.#controller = {
      get desiredSize() { return stream.#state === "errored" ? null : stream.#state === "closed" ? 0 : stream.#room; },
      enqueue: (chunk) => this.#enqueue(chunk, size(chunk)),
      close: () => {
        this.#requireOpen();
        this.#state = "closing";
        if (this.#queue.length === 0) this.#end();
      },
      error: (reason) => this.#fail(reason),
    };
    this.#pullAfter(source.start?.(this.#controller));
  }

  #requireOpen() {
    if (this.#state !== "open") throw new TypeError("the stream is closed");
  }

  #enqueue(chunk: unknown, size: number) {
    this.#requireOpen();
    const read = this.#reads.shift();
    if (read) {
      read.resolve({ done: false, value: chunk });
    } else {
      this.#queue.push({ chunk, size });
      this.#room -= size;
    }
    this.#pull();
  }

  #end() {
    this.#state = "closed";
    this.#queue = [];
    this.#closed.resolve();
    for (const read of this.#reads.splice(0)) read.resolve({ done: true, value: undefined });
  }

  #fail(reason: unknown) {
    if (this.#state === "closed" || this.#state === "errored") return;
    this.#state = "errored";
    this.#queue = [];
    this.#closed.reject(reason);
    for (const read of this.#reads.splice(0)) read.reject(reason);
  }

  #pull() {
    if (this.#state !== "open" || (this.#reads.length === 0 && this.#room <= 0)) return;
    this.#pullAgain = this.#pulling;
    if (this.#pulling) return;
    this.#pulling = true;
    try {
      this.#pullAfter(this.#source.pull?.(this.#controller));
    } catch (error) {
      this.#fail(error);
    }
  }

  #pullAfter(work: unknown) {
    Promise.resolve(work).then(() => {
      this.#pulling = false;
      if (this.#pullAgain) this.#pull();
    }, (error) => this.#fail(error));
  }

  #read(): Promise<Read> {
    this[disturbed] = true;
    const next = this.#queue.shift();
    if (next) {
      this.#room += next.size;
      if (this.#state === "closing" && this.#queue.length === 0) this.#end();
      this.#pull();
      return Promise.resolve({ done: false, value: next.chunk });
    }
    if (this.#state !== "open") return this.#closed.promise.then(() => ({ done: true, value: undefined }));
    const read = Promise.withResolvers<Read>();
    this.#reads.push(read);
    this.#pull();
    return read.promise;
  }

  async #cancel(reason: unknown) {
    this[disturbed] = true;
    if (this.#state === "closed" || this.#state === "errored") return this.#closed.promise;
    this.#end();
    await this.#source.cancel?.(reason);
  }

  get locked() { return this.#locked; }

  async cancel(reason?: unknown) {
    if (this.#locked) throw new TypeError("the stream is locked to a reader");
    await this.#cancel(reason);
  }

  getReader(options?: { mode?: string }) {
    if (options?.mode) throw new TypeError(`readers of mode ${options.mode} are not supported`);
    if (this.#locked) throw new TypeError("the stream is locked to a reader");
    let held = (this.#locked = true);
    const released = () => Promise.reject(new TypeError("the reader has been released"));
    return {
      closed: this.#closed.promise,
      read: () => (held ? this.#read() : released()),
      cancel: (reason?: unknown) => (held ? this.#cancel(reason) : released()),
      releaseLock: () => {
        if (!held) return;
        held = this.#locked = false;
        for (const read of this.#reads.splice(0)) read.resolve(released());
      },
    };
  }

  async *values({ preventCancel = false } = {}) {
    const reader = this.getReader();
    try {
      for (let read; !(read = await reader.read()).done;) yield read.value;
    } finally {
      if (!preventCancel) await reader.cancel();
      reader.releaseLock();
    }
  }

  [Symbol.asyncIterator]() { return this.values(); }

  tee(): [ReadableStream, ReadableStream] {
    const reader = this.getReader(), branches = new Set<Controller>();
    let reading: Promise<void> | null = null;
    const pull = () => (reading ??= reader.read().then(({ done, value }) => {
      reading = null;
      for (const branch of branches) done ? branch.close() : branch.enqueue(value);
    }, (error) => branches.forEach((branch) => branch.error(error))));
    const branch = () => {
      let own: Controller;
      const cancel = (reason: unknown) => branches.delete(own) && branches.size === 0 && reader.cancel(reason);
      return new ReadableStream({ start: (controller) => branches.add((own = controller)), pull, cancel }, { highWaterMark: 0 });
    };
    return [branch(), branch()];
  }

  async pipeTo(target: WritableStream, options: { preventClose?: boolean; preventAbort?: boolean; preventCancel?: boolean; signal?: AbortSignal } = {}) {
    const reader = this.getReader(), writer = target.getWriter();
    const aborted = quiet(new Promise<never>((_, reject) => options.signal?.addEventListener("abort", () => reject(options.signal!.reason))));
    try {
      options.signal?.throwIfAborted();
      for (let read; !(read = await (options.signal ? Promise.race([reader.read(), aborted]) : reader.read())).done;) await writer.write(read.value);
      if (!options.preventClose) await writer.close();
    } catch (error) {
      await Promise.allSettled([options.preventAbort || writer.abort(error), options.preventCancel || reader.cancel(error)]);
      throw error;
    } finally {
      reader.releaseLock();
      writer.releaseLock();
    }
  }

  pipeThrough({ readable, writable }: { readable: ReadableStream; writable: WritableStream }, options?: Parameters<ReadableStream["pipeTo"]>[1]) {
    if (this.#locked || writable.locked) throw new TypeError("a stream that is locked cannot be piped");
    quiet(this.pipeTo(writable, options));
    return readable;
  }

  static from(chunks: Iterable<unknown> | AsyncIterable<unknown>) {
    const iterator = (async function* () { yield* chunks; })();
    return new ReadableStream({
      async pull(controller) {
        const { done, value } = await iterator.next();
        done ? controller.close() : controller.enqueue(value);
      },
      cancel: () => iterator.return(),
    }, { highWaterMark: 0 });
  }
}

type Chunk = { data: Uint8Array; end: boolean };

/** Returns a body that the host hands over in pieces. It asks for one only when that is wanted. */
export function streamOfChunks(next: () => Chunk | Promise<Chunk>, cancel?: () => void) {
  return new ReadableStream({
    async pull(controller) {
      let chunk;
      do chunk = await next();
      while (chunk.data.length === 0 && !chunk.end);
      if (chunk.data.length > 0) controller.enqueue(chunk.data);
      if (chunk.end) controller.close();
    },
    cancel,
  }, { highWaterMark: 0 });
}

// The Streams Standard's writable side, and transforms.

import { quiet } from "./loop";
import { ReadableStream, type Controller, type Strategy } from "./readable";

interface Sink {
  start?(controller: Pick<Controller, "error">): unknown;
  write?(chunk: any, controller: Pick<Controller, "error">): unknown;
  close?(): unknown;
  abort?(reason: unknown): unknown;
}

export class WritableStream {
  #sink: Sink;
  #controller = { error: (reason?: unknown) => this.#fail(reason) };
  #closed = Promise.withResolvers<void>();
  #closing = false;
  #failure: { reason: unknown } | null = null;
  /** Resolves when the sink has done all that it has been given. */
  #idle: Promise<unknown>;
  #room: number;
  #size: (chunk: unknown) => number;
  #locked = false;

  constructor(sink: Sink = {}, { highWaterMark = 1, size = () => 1 }: Strategy = {}) {
    this.#sink = sink;
    this.#room = highWaterMark;
    this.#size = size;
    quiet(this.#closed.promise);
    this.#idle = Promise.resolve(sink.start?.(this.#controller)).catch(this.#controller.error);
  }

  #fail(reason: unknown) {
    this.#failure ??= { reason };
    this.#closed.reject(reason);
  }

  #requireSound() {
    if (this.#failure) throw this.#failure.reason;
  }

  #inTurn(work: () => unknown): Promise<void> {
    if (this.#closing) return Promise.reject(new TypeError("the stream is closed"));
    const done = this.#idle.then(async () => {
      this.#requireSound();
      await work();
    });
    this.#idle = done.catch(this.#controller.error);
    return done;
  }

  #write(chunk: unknown) {
    const size = this.#size(chunk);
    this.#room -= size;
    return this.#inTurn(async () => {
      await this.#sink.write?.(chunk, this.#controller);
      this.#room += size;
    });
  }

  get locked() { return this.#locked; }

  close() {
    const done = this.#inTurn(async () => {
      await this.#sink.close?.();
      this.#closed.resolve();
    });
    this.#closing = true;
    return done;
  }

  async abort(reason?: unknown) {
    if (this.#failure) return;
    this.#fail(reason);
    await this.#sink.abort?.(reason);
  }

  getWriter() {
    if (this.#locked) throw new TypeError("the stream is locked to a writer");
    this.#locked = true;
    const stream = this;
    return {
      closed: this.#closed.promise,
      get desiredSize() { return stream.#failure ? null : stream.#room; },
      get ready() { return quiet(Promise.resolve(stream.#room > 0 || stream.#idle).then(() => stream.#requireSound())); },
      write: (chunk: unknown) => this.#write(chunk),
      close: () => this.close(),
      abort: (reason?: unknown) => this.abort(reason),
      releaseLock: () => void (this.#locked = false),
    };
  }
}

type Output = Omit<Controller, "close"> & { terminate(): void };

interface Transformer {
  start?(output: Output): unknown;
  transform?(chunk: any, output: Output): unknown;
  flush?(output: Output): unknown;
}

export class TransformStream {
  readonly readable: ReadableStream;
  readonly writable: WritableStream;

  constructor(transformer: Transformer = {}, writing?: Strategy, reading?: Strategy) {
    let readable!: Controller, writable!: Pick<Controller, "error">;
    // A write waits for this, which the reader resolves and each chunk for the reader renews.
    let wanted = Promise.withResolvers<void>(), full = true;
    const stop = (reason: unknown) => {
      writable.error(reason);
      wanted.resolve();
    };
    const output: Output = {
      get desiredSize() { return readable.desiredSize; },
      enqueue(chunk) {
        if (!full) [wanted, full] = [Promise.withResolvers(), true];
        readable.enqueue(chunk);
      },
      error(reason) {
        readable.error(reason);
        stop(reason);
      },
      terminate() {
        readable.close();
        stop(new TypeError("the transform has been terminated"));
      },
    };
    const failing = (work: (chunk?: unknown) => Promise<void>) => (chunk?: unknown) => work(chunk).catch((error) => {
      readable.error(error);
      throw error;
    });
    this.readable = new ReadableStream({
      start: (controller) => (readable = controller),
      pull() {
        full = false;
        wanted.resolve();
      },
      cancel: stop,
    }, { highWaterMark: 0, ...reading });
    this.writable = new WritableStream({
      start(controller) {
        writable = controller;
        return transformer.start?.(output);
      },
      write: failing(async (chunk) => {
        await wanted.promise;
        await (transformer.transform ? transformer.transform(chunk, output) : output.enqueue(chunk));
      }),
      close: failing(async () => {
        await transformer.flush?.(output);
        readable.close();
      }),
      abort: output.error,
    }, writing);
  }
}

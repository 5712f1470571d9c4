// Outbound HTTP. The host makes single requests, and redirects are followed here.

import * as raw from "../kiln/raw_gen";
import { content, takeBody, type Content } from "./body";
import { chunkBytes } from "./bytes";
import type { AbortSignal } from "./events";
import { fieldsOf, Headers, headersOf } from "./headers";
import { polled } from "./loop";
import { ReadableStream, streamOfChunks } from "./readable";
import { Request, type RequestInit } from "./request";
import { isBodiless, isRedirect, Response } from "./response";
import { URL } from "./url";

const MAX_REDIRECTS = 20;
/** The most of a request's body that the host takes at once. */
const PIECE = 1 << 20;

/** One request under way. It frees its handle when it ends, however that happens. */
class Exchange {
  #failure: { reason: unknown } | null = null;
  #abort = () => this.close(this.signal.reason);

  constructor(readonly handle: number, readonly signal: AbortSignal) {
    signal.addEventListener("abort", this.#abort);
  }

  close(reason?: unknown) {
    if (this.#failure) return;
    this.#failure = { reason };
    this.signal.removeEventListener("abort", this.#abort);
    raw.fetch.close(this.handle);
  }

  wait<T>(ask: (handle: number) => T | null | false) {
    return polled(() => {
      if (this.#failure) throw this.#failure.reason;
      return ask(this.handle);
    });
  }

  /** Is wait for a part of the response, without which the exchange is over. */
  receive<T>(ask: (handle: number) => T | null) {
    return this.wait(ask).catch((error) => {
      this.close(error);
      throw error;
    });
  }

  async upload(chunks: AsyncIterable<unknown> | Iterable<unknown>) {
    // If the server stops listening, its response or the lack of one says why.
    const offer = (data: Uint8Array, end: boolean) => this.wait((handle) => raw.fetch.write(handle, { data, end })).catch(() => false);
    for await (const chunk of chunks) {
      const bytes = chunkBytes(chunk);
      for (let at = 0; at < bytes.length; at += PIECE) if (!await offer(bytes.subarray(at, at + PIECE), false)) return;
    }
    await offer(new Uint8Array(), true);
  }

  download() {
    return streamOfChunks(async () => {
      const chunk = await this.receive(raw.fetch.read);
      if (chunk.end) this.close();
      return chunk;
    }, () => this.close());
  }
}

async function send(method: string, url: string, headers: Headers, given: Content, signal: AbortSignal) {
  signal.throwIfAborted();
  const request = { method, url, headers: fieldsOf(headers) }, body = given instanceof ReadableStream ? given : chunkBytes(given ?? "");
  const length = body instanceof ReadableStream ? Number(headers.get("content-length") ?? -1) : body.length;
  const whole = body instanceof Uint8Array && length <= PIECE;
  const exchange = new Exchange(raw.fetch.start(whole ? { ...request, body } : { ...request, streamed: length }), signal);
  if (!whole) exchange.upload(body instanceof ReadableStream ? body : [body]).catch((error) => exchange.close(error));
  const head = await exchange.receive(raw.fetch.head), empty = method === "HEAD" || isBodiless(head.status);
  if (empty || head.contentLength === 0) exchange.close();
  return Object.assign(new Response(), {
    status: head.status, url, headers: headersOf(head.headers),
    [content]: empty ? null : head.contentLength === 0 ? "" : exchange.download(),
  });
}

export async function fetch(input: string | URL | Request, init?: RequestInit): Promise<Response> {
  const request = new Request(input, init), { headers } = request;
  let { method } = request, url = new URL(request.url), body = takeBody(request);
  for (let redirects = 0;; redirects++) {
    url.hash = "";
    const response = await send(method, url.href, headers, body, request.signal), location = response.headers.get("location");
    if (!isRedirect(response.status) || location === null || request.redirect === "manual") return Object.assign(response, { redirected: redirects > 0 });
    await response.body?.cancel();
    if (request.redirect === "error") throw new TypeError(`${url.host} answered with a redirect, and redirect is "error"`);
    if (redirects === MAX_REDIRECTS) throw new TypeError(`the request was redirected more than ${MAX_REDIRECTS} times`);
    if (response.status === 303 ? method !== "HEAD" : response.status < 303 && method === "POST") {
      [method, body] = ["GET", null];
      for (const name of ["content-encoding", "content-language", "content-length", "content-location", "content-type"]) headers.delete(name);
    }
    if (body instanceof ReadableStream) throw new TypeError(`${url.host} answered with a redirect, and a streamed body cannot be sent again; pass it whole, as with await request.arrayBuffer()`);
    const next = new URL(location, url);
    if (next.origin !== url.origin) for (const name of ["authorization", "cookie", "host", "proxy-authorization"]) headers.delete(name);
    url = next;
  }
}

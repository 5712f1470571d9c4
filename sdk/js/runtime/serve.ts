// The request and the response of an HTTP call.

import { native, type Input } from "../kiln/native";
import * as raw from "../kiln/raw_gen";
import { takeBody } from "./body";
import { chunkBytes } from "./bytes";
import { fieldsOf, headersOf } from "./headers";
import { ReadableStream, streamOfChunks } from "./readable";
import { adoptRequest } from "./request";
import { Response } from "./response";

export function incomingRequest({ method, scheme, host, target, headers, contentLength }: raw.httpHandler.Request) {
  const body = contentLength === 0 ? null : streamOfChunks(() => raw.http.read(32 << 10));
  return adoptRequest(method, `${scheme}://${host || "localhost"}${native.decode(target)}`, headersOf(headers), body) as unknown as Request;
}

/** Sends a response, but for the part that it returns. If the call lingers, the client does not wait for its end. */
export async function respond(response: unknown, method: string, lingers: () => boolean): Promise<Input<raw.http.Part>> {
  if (!(response instanceof Response)) throw new TypeError(`the fetch handler must return a Response, and it returned ${response === null ? "null" : typeof response}`);
  if (response.type === "error") throw new TypeError("the fetch handler returned Response.error()");
  const head = { status: response.status, headers: fieldsOf(response.headers) }, body = takeBody(response);
  let rest: Input<raw.http.Part> = {};
  if (!(body instanceof ReadableStream)) {
    const bytes = chunkBytes(body ?? "");
    if (lingers() && !response.headers.has("content-length")) head.headers.push({ name: "content-length", value: String(bytes.length) });
    rest = { head, body: bytes };
  } else if (method === "HEAD") {
    await body.cancel();
    rest = { head };
  } else {
    raw.http.send({ head }, true);
    for await (const chunk of body) raw.http.send({ body: chunkBytes(chunk) }, true);
  }
  if (!lingers()) return rest;
  raw.http.send(rest, false);
  raw.http.end();
  return {};
}

// What a Request and a Response share. A body that was given whole becomes a stream only if it is asked for one.

import { native } from "../kiln/native";
import { Blob, contents } from "./blob";
import { chunkBytes, concat, viewOf, type Octets } from "./bytes";
import { decodeForm, encodeForm, FormData } from "./form";
import type { Headers } from "./headers";
import { URLSearchParams } from "./query";
import { disturbed, ReadableStream } from "./readable";

export type Content = string | Octets | ReadableStream | null;

export const content = Symbol();
const taken = Symbol();

function extract(init: unknown): [content: Content, type?: string] {
  if (typeof init === "string") return [init, "text/plain;charset=UTF-8"];
  if (init === undefined || init === null) return [null];
  if (init instanceof ReadableStream) return [init];
  if (init instanceof URLSearchParams) return [init.toString(), "application/x-www-form-urlencoded;charset=UTF-8"];
  if (init instanceof FormData) return encodeForm(init);
  if (init instanceof Blob) return [init[contents].slice(), init.type];
  const view = viewOf(init);
  return view ? [view.slice()] : extract(`${init}`);
}

function requireUnused(body: Body) {
  if (body.bodyUsed || (body[content] instanceof ReadableStream && body[content].locked)) throw new TypeError("the body has already been used; clone it first to read it twice");
}

/** Returns the content, which is then used. */
export function takeBody(body: Body): Content {
  requireUnused(body);
  body[taken] = body[content] !== null;
  return body[content];
}

/** Returns a copy of the content, and leaves the body unused. */
export function copyBody(body: Body): Content {
  requireUnused(body);
  let copy = body[content];
  if (copy instanceof ReadableStream) [body[content], copy] = copy.tee();
  return copy instanceof Uint8Array ? copy.slice() : copy;
}

export class Body {
  [content]: Content;
  [taken] = false;

  constructor(init: unknown, readonly headers: Headers) {
    const [value, type] = extract(init);
    this[content] = value;
    if (type && !headers.has("content-type")) headers.set("content-type", type);
  }

  get body() {
    const value = this[content];
    return value === null || value instanceof ReadableStream ? value : (this[content] = ReadableStream.from(this[taken] ? [] : [chunkBytes(value)]));
  }

  get bodyUsed() { return this[taken] || (this[content] instanceof ReadableStream && this[content][disturbed]); }

  async bytes() {
    const value = takeBody(this), chunks = [];
    if (!(value instanceof ReadableStream)) return chunkBytes(value ?? "");
    for (let reader = value.getReader(), read; !(read = await reader.read()).done;) chunks.push(chunkBytes(read.value));
    return concat(chunks);
  }

  async text() {
    const text = native.decode(await this.bytes());
    return text[0] === "\uFEFF" ? text.slice(1) : text;
  }

  async json() { return JSON.parse(await this.text()); }
  async arrayBuffer() { return (await this.bytes()).buffer; }
  async blob() { return new Blob([await this.bytes()], { type: this.headers.get("content-type") ?? "" }); }
  async formData() { return decodeForm(await this.bytes(), this.headers.get("content-type") ?? ""); }
}

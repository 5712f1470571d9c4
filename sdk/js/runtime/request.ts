import { Body, content, copyBody, takeBody, type Content } from "./body";
import { AbortSignal } from "./events";
import { Headers, TOKEN } from "./headers";
import type { PairsInit } from "./pairs";
import { URL } from "./url";

export interface RequestInit {
  method?: string;
  headers?: PairsInit;
  body?: unknown;
  redirect?: "follow" | "manual" | "error";
  signal?: AbortSignal | null;
}

const signal = Symbol();

export class Request extends Body {
  readonly method: string;
  readonly url: string;
  readonly redirect: NonNullable<RequestInit["redirect"]>;
  [signal]?: AbortSignal;

  constructor(input: string | URL | Request, init: RequestInit = {}) {
    const from = input instanceof Request ? input : undefined;
    // Asking a Request for its body would make a stream of it, which a redirect could not send again.
    const lender = init instanceof Request && init[content] !== null ? init : undefined;
    const body = lender ? null : init.body;
    super(body, new Headers(init.headers ?? from?.headers));
    const method = init.method ?? from?.method ?? "GET";
    if (!TOKEN.test(method)) throw new TypeError(`${JSON.stringify(method)} is not an HTTP method`);
    this.method = /^(get|head|post|put|patch|delete|options)$/i.test(method) ? method.toUpperCase() : method;
    this.url = from?.url ?? new URL(input as string).href;
    this.redirect = init.redirect ?? from?.redirect ?? "follow";
    this[signal] = init.signal ?? from?.[signal];
    const source = lender ?? (body === undefined || body === null ? from : undefined);
    if (source) this[content] = takeBody(source);
    if (this[content] !== null && /^(GET|HEAD)$/.test(this.method)) throw new TypeError(`a ${this.method} request cannot have a body`);
  }

  get signal() { return (this[signal] ??= new AbortSignal()); }

  clone(): Request {
    return Object.assign(adoptRequest(this.method, this.url, new Headers(this.headers), copyBody(this)), { redirect: this.redirect, [signal]: this[signal] });
  }
}

/** Makes a Request of parts that need no checking. The URL stays exactly as it is. */
export function adoptRequest(method: string, url: string, headers: Headers, body: Content): Request {
  return Object.assign(Reflect.construct(Body, [null, headers], Request) as Request, { method, url, redirect: "follow", [content]: body });
}

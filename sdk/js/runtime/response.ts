import { Body, content, copyBody } from "./body";
import { Headers } from "./headers";
import type { PairsInit } from "./pairs";
import { URL } from "./url";

interface ResponseInit {
  status?: number;
  statusText?: string;
  headers?: PairsInit;
}

export const isRedirect = (status: number) => [301, 302, 303, 307, 308].includes(status);
export const isBodiless = (status: number) => status === 204 || status === 205 || status === 304;

export class Response extends Body {
  readonly status: number;
  readonly statusText: string;
  readonly type: string = "default";
  readonly url: string = "";
  readonly redirected: boolean = false;

  constructor(body?: unknown, init?: ResponseInit | null) {
    super(body, new Headers(init?.headers));
    this.status = Number(init?.status ?? 200);
    this.statusText = init?.statusText ?? "";
    if (!(Number.isInteger(this.status) && this.status >= 200 && this.status <= 599)) throw new RangeError(`a response's status must be from 200 to 599, not ${init?.status}`);
    if (this[content] && isBodiless(this.status)) throw new TypeError(`a response with status ${this.status} cannot have a body`);
  }

  get ok() { return this.status >= 200 && this.status < 300; }

  clone() {
    const { status, statusText, type, url, redirected } = this;
    return Object.assign(new Response(null, { headers: this.headers }), { status, statusText, type, url, redirected, [content]: copyBody(this) });
  }

  static json(value: unknown, init?: ResponseInit) {
    const text = JSON.stringify(value), headers = new Headers(init?.headers);
    if (text === undefined) throw new TypeError("the value has no JSON form");
    if (!headers.has("content-type")) headers.set("content-type", "application/json");
    return new Response(text, { status: init?.status, statusText: init?.statusText, headers });
  }

  static redirect(url: string | URL, status = 302) {
    if (!isRedirect(status)) throw new RangeError(`${status} is not the status of a redirect`);
    return new Response(null, { status, headers: { location: new URL(url).href } });
  }

  static error() { return Object.assign(new Response(), { status: 0, type: "error" }); }
}

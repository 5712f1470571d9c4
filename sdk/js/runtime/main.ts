// What the engine runs before a plugin's bundle. Its exports are the module "kiln".

import { KilnError } from "../kiln/errors";
import { native } from "../kiln/native";
import type { types } from "../kiln/raw_gen";
import { Blob, File } from "./blob";
import { viewOf } from "./bytes";
import { structuredClone } from "./clone";
import { console } from "./console";
import { crypto, CryptoKey } from "./crypto";
import { atob, btoa, TextDecoder, TextDecoderStream, TextEncoder, TextEncoderStream } from "./encoding";
import { AbortController, AbortSignal, DOMException, Event, EventTarget } from "./events";
import { fetch } from "./fetch";
import { FormData } from "./form";
import { served } from "./handlers";
import { Headers } from "./headers";
import { clearTimer, noteRejection, performance, queueMicrotask, setInterval, setTimeout } from "./loop";
import { URLSearchParams } from "./query";
import { ReadableStream } from "./readable";
import { Request } from "./request";
import { Response } from "./response";
import { URL } from "./url";
import { TransformStream, WritableStream } from "./writable";

export * from "../kiln/index";

const globals = {
  AbortController, AbortSignal, Blob, CryptoKey, DOMException, Event, EventTarget, File, FormData, Headers,
  ReadableStream, Request, Response, TextDecoder, TextDecoderStream, TextEncoder, TextEncoderStream,
  TransformStream, URL, URLSearchParams, WritableStream,
  atob, btoa, console, crypto, fetch, performance, queueMicrotask, setInterval, setTimeout, structuredClone,
  clearInterval: clearTimer, clearTimeout: clearTimer, navigator: { userAgent: "Kiln" }, self: globalThis,
};
for (const [name, value] of Object.entries(globals)) {
  Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
  if (/^[A-Z]/.test(name)) Object.defineProperty((value as Function).prototype, Symbol.toStringTag, { value: name, configurable: true });
}
Reflect.deleteProperty(globalThis, "__kiln");

// The engine's own generator would be frozen in the snapshot.
Math.random = native.random;

// The engine's C code calls these.
Object.assign(native, {
  serve: (owner: string, name: string, ...args: unknown[]) => (served as any)[owner][name](...args),
  error: (error: types.Error) => new KilnError(error),
  pairs: (metadata: object) => Object.entries(metadata).map(([key, value]) => ({ key, value })),
  rejection: noteRejection,
  view: viewOf,
});

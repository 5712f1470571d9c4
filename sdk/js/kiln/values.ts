// The conversions that every primitive shares.

import { native, type Bytes } from "./native";

/** Bytes or text, which are stored as they are, or any other value, which is stored as JSON. */
export type Data = Bytes | number | boolean | object | null;

/** Is toBytes for what may be left out, and is then empty. */
export const orEmpty = (data: Data | void) => (data === undefined ? "" : toBytes(data));

export function toBytes(data: Data): Bytes {
  if (typeof data === "string" || data instanceof ArrayBuffer || ArrayBuffer.isView(data)) return data;
  if (data instanceof Promise) throw new TypeError("a promise cannot be stored; await it first");
  const json = JSON.stringify(data);
  if (json === undefined) throw new TypeError(`a value of type ${typeof data} cannot be stored`);
  return json;
}

/**
 * Returns an object of options, or throws if it is something else or has another field. Types are stripped
 * unchecked, so a misspelt ttl or a misplaced payload would otherwise be dropped in silence. The result
 * is unknown, and so fails tsc, unless names has every field of T.
 */
export function known<T extends object, Name extends keyof T & string>(given: T, ...names: Name[]): keyof T extends Name ? T : unknown;
export function known(given: any, ...names: string[]) {
  if (given === undefined || given === null) return {};
  // An array, bytes, a Date or a promise is a value in the wrong place, though it may have no field.
  if (Object.prototype.toString.call(given) !== "[object Object]") {
    throw new TypeError(`expected an object with any of these fields: ${names.join(", ")}`);
  }
  for (const name of Object.keys(given)) {
    if (!names.includes(name)) throw new TypeError(`unknown field "${name}"; the fields there are ${names.join(", ")}`);
    // The host would take zero for the default, which for a ttl is for ever.
    if (given[name] === 0 && ["ttl", "lease", "idle"].includes(name)) throw new RangeError(`${name} must be more than zero, or left out`);
  }
  return given;
}

interface Formats<T> {
  text: string;
  json: T;
  bytes: Uint8Array<ArrayBuffer>;
}

export type Format = keyof Formats<unknown>;

export function parse(bytes: Uint8Array | null | undefined, format: Format = "text"): any {
  if (format !== "text" && format !== "json" && format !== "bytes") throw new TypeError('the format must be "text", "json" or "bytes"');
  if (!bytes || format === "bytes") return bytes ?? null;
  const text = native.decode(bytes);
  return format === "json" ? JSON.parse(text.replace(/^\uFEFF/, "")) : text;
}

/** Looks a value up, as text unless another format is named. A miss is null. */
export interface Getter {
  <F extends Format = "text">(key: string, format?: F): Promise<Formats<any>[F] | null>;
  <T>(key: string, format: "json"): Promise<T | null>;
}

export function getter(get: (key: string) => Uint8Array | null | undefined): Getter {
  return async (key: string, format?: Format) => parse(get(key), format);
}

/** Looks several values up, in order. */
export function manyGetter(get: (keys: string[]) => Array<Uint8Array | null | undefined>) {
  return async <F extends Format = "text">(keys: string[], format?: F): Promise<Array<Formats<any>[F] | null>> =>
    get(keys).map((value) => parse(value, format));
}

/** Reads the bytes that an object carries. */
export interface Readable {
  text(): string;
  json<T = any>(): T;
}

/** Returns a function that makes objects Readable, from one of their fields. */
export function readable<Field extends string>(field: Field) {
  type Carrier = Record<Field, Uint8Array>;
  const methods = {
    text(this: Carrier) { return parse(this[field]); },
    json(this: Carrier) { return parse(this[field], "json"); },
  };
  return <T extends Carrier>(carrier: T): T & Readable => Object.setPrototypeOf(carrier, methods);
}

export const withPayload = readable("payload");
export const withValue = readable("value");

type Promised<T> = { [K in keyof T]: T[K] extends (...args: infer A) => infer R ? (...args: A) => Promise<R> : never };

/** Returns raw functions as they are, but for answering with promises. */
export function promised<T extends object, K extends keyof T>(functions: T, ...names: K[]): Promised<Pick<T, K>> {
  const wrap = (call: any) => async (...args: unknown[]) => call(...args);
  return Object.fromEntries(names.map((name) => [name, wrap(functions[name])])) as Promised<Pick<T, K>>;
}

export interface PageOptions {
  /** From the page before. The last page's is empty. */
  cursor?: string;
  /** 100 unless given. */
  limit?: number;
}

export interface ListOptions extends PageOptions {
  prefix?: string;
}

export interface Expiry {
  /** In milliseconds. */
  ttl?: number;
}

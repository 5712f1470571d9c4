import { DOMException } from "./events";

export const structuredClone = <T>(value: T): T => clone(value, new Map());

function clone(value: any, copies: Map<unknown, unknown>): any {
  if (typeof value === "function" || typeof value === "symbol" || value instanceof Promise) throw new DOMException(`${String(value)} cannot be cloned`, "DataCloneError");
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value);
  const copy = shell(value, copies);
  copies.set(value, copy);
  if (value instanceof Map) for (const [key, item] of value) copy.set(clone(key, copies), clone(item, copies));
  else if (value instanceof Set) for (const item of value) copy.add(clone(item, copies));
  else if (!ArrayBuffer.isView(value)) {
    for (const key of Object.keys(value)) Object.defineProperty(copy, key, { value: clone(value[key], copies), writable: true, enumerable: true, configurable: true });
  }
  return copy;
}

/** Returns an object like value, without what that contains. */
function shell(value: any, copies: Map<unknown, unknown>): any {
  if (Array.isArray(value)) return new Array(value.length);
  if (value instanceof Date) return new Date(value);
  if (value instanceof RegExp) return new RegExp(value);
  if (value instanceof Map) return new Map();
  if (value instanceof Set) return new Set();
  if (value instanceof ArrayBuffer) return value.slice(0);
  if (value instanceof Error) return Object.setPrototypeOf(new Error(value.message), Object.getPrototypeOf(value));
  if (!ArrayBuffer.isView(value)) return {};
  return Reflect.construct(value.constructor, [clone(value.buffer, copies), value.byteOffset, (value as Uint8Array).length ?? value.byteLength]);
}

import { native } from "../kiln/native";

export type Octets = Uint8Array<ArrayBuffer>;

/** Returns the bytes of a buffer or a view, without copying them. */
export function viewOf(value: unknown): Octets | undefined {
  if (value instanceof Uint8Array) return value as Octets;
  if (value instanceof ArrayBuffer) return new Uint8Array(value);
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer as ArrayBuffer, value.byteOffset, value.byteLength);
}

export function requireBytes(value: unknown, what: string): Octets {
  const view = viewOf(value);
  if (!view) throw new TypeError(`${what} must be an ArrayBuffer or a view of one`);
  return view;
}

export const chunkBytes = (chunk: unknown) => (typeof chunk === "string" ? native.encode(chunk) : requireBytes(chunk, "a body's chunk"));

export function concat(parts: Uint8Array[]): Octets {
  const all = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) {
    all.set(part, at);
    at += part.length;
  }
  return all;
}

/** Returns a string with a character for each byte. */
export function toBinary(bytes: Uint8Array): string {
  const pieces = [];
  for (let at = 0; at < bytes.length; at += 4096) pieces.push(Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + 4096)));
  return pieces.join("");
}

export const hex = (byte: number) => byte.toString(16).padStart(2, "0");

// Web Crypto's random values, digests and HMAC.

import { native } from "../kiln/native";
import { concat, hex, requireBytes, toBinary, type Octets } from "./bytes";
import { atob, btoa } from "./encoding";
import { DOMException } from "./events";

type Algorithm = string | { name: string; hash?: Algorithm; length?: number };

const sizes: Record<string, number> = { "SHA-1": 20, "SHA-256": 32, "SHA-384": 48, "SHA-512": 64 };
const blockOf = (hash: string) => (sizes[hash] > 32 ? 128 : 64);

function supported(algorithm: Algorithm | undefined, names: string[]) {
  const name = String(typeof algorithm === "object" ? algorithm.name : algorithm).toUpperCase();
  if (!names.includes(name)) throw new DOMException(`${name} is not supported here; use ${names.join(", ")}`, "NotSupportedError");
  return name;
}

function hmacHash(algorithm: Algorithm) {
  supported(algorithm, ["HMAC"]);
  return supported((algorithm as { hash?: Algorithm }).hash, Object.keys(sizes));
}

const secrets = new WeakMap<CryptoKey, Octets>();

export class CryptoKey {
  readonly type = "secret";
  readonly algorithm;

  constructor(secret: Octets, hash: string, readonly extractable: boolean, readonly usages: string[]) {
    if (secret.length === 0) throw new DOMException("an HMAC key cannot be empty", "DataError");
    this.algorithm = { name: "HMAC", hash: { name: hash }, length: secret.length * 8 };
    secrets.set(this, secret);
  }
}

function hmac(algorithm: Algorithm, key: CryptoKey, usage: string, data: unknown) {
  supported(algorithm, ["HMAC"]);
  if (!key.usages.includes(usage)) throw new DOMException(`the key's usages do not include "${usage}"`, "InvalidAccessError");
  const hash = key.algorithm.hash.name, secret = secrets.get(key)!, padded = new Uint8Array(blockOf(hash));
  padded.set(secret.length > padded.length ? native.digest(sizes[hash], secret) : secret);
  const round = (mask: number, message: Uint8Array) => native.digest(sizes[hash], concat([padded.map((byte) => byte ^ mask), message]));
  return round(0x5c, round(0x36, requireBytes(data, "the data")));
}

function timingSafeEqual(left: unknown, right: unknown) {
  const a = requireBytes(left, "what is compared"), b = requireBytes(right, "what is compared");
  return a.length === b.length && a.reduce((difference, byte, i) => difference | byte ^ b[i], 0) === 0;
}

let snapshotted = false;

/** Ends the top level, whose results every call shares. */
export function allowEntropy() {
  snapshotted = true;
}

function entropy(length: number) {
  if (snapshotted) return native.entropy(length);
  throw new Error("secure random values cannot be drawn at the top level, which runs only once: every call would get the same ones. " +
    "Draw them inside a handler, and keep a key that must last in a secret");
}

function getRandomValues<T extends ArrayBufferView>(array: T): T {
  if (!ArrayBuffer.isView(array) || /^(Float|DataView)/.test(array.constructor.name)) throw new DOMException("random values need an array of integers", "TypeMismatchError");
  if (array.byteLength > 65536) throw new DOMException("at most 65536 random bytes can be had at once", "QuotaExceededError");
  const bytes = requireBytes(array, "the array");
  for (let at = 0; at < bytes.length; at += 256) bytes.set(entropy(Math.min(256, bytes.length - at)), at);
  return array;
}

function randomUUID() {
  const bytes = entropy(16);
  bytes[6] = bytes[6] & 0x0f | 0x40;
  bytes[8] = bytes[8] & 0x3f | 0x80;
  return Array.from(bytes, hex).join("").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

const subtle = {
  timingSafeEqual,
  async digest(algorithm: Algorithm, data: unknown) {
    return native.digest(sizes[supported(algorithm, Object.keys(sizes))], requireBytes(data, "the data")).buffer;
  },
  async generateKey(algorithm: Exclude<Algorithm, string>, extractable: boolean, usages: string[]) {
    const hash = hmacHash(algorithm);
    return new CryptoKey(getRandomValues(new Uint8Array(algorithm.length ? Math.ceil(algorithm.length / 8) : blockOf(hash))), hash, extractable, usages);
  },
  async importKey(format: string, data: any, algorithm: Algorithm, extractable: boolean, usages: string[]) {
    const hash = hmacHash(algorithm);
    const secret = supported(format, ["RAW", "JWK"]) === "RAW"
      ? requireBytes(data, "a raw key").slice()
      : Uint8Array.from(atob(data.k.replaceAll("-", "+").replaceAll("_", "/")), (char) => char.charCodeAt(0));
    return new CryptoKey(secret, hash, extractable, usages);
  },
  async exportKey(format: string, key: CryptoKey) {
    if (!key.extractable) throw new DOMException("the key is not extractable", "InvalidAccessError");
    const secret = secrets.get(key)!;
    if (supported(format, ["RAW", "JWK"]) === "RAW") return secret.slice().buffer;
    const k = btoa(toBinary(secret)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
    return { kty: "oct", k, alg: key.algorithm.hash.name.replace("SHA-", "HS"), key_ops: key.usages, ext: true };
  },
  async sign(algorithm: Algorithm, key: CryptoKey, data: unknown) {
    return hmac(algorithm, key, "sign", data).buffer;
  },
  async verify(algorithm: Algorithm, key: CryptoKey, signature: unknown, data: unknown) {
    return timingSafeEqual(hmac(algorithm, key, "verify", data), signature);
  },
};

export const crypto = { getRandomValues, randomUUID, subtle };

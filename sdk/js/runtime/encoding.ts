import { native } from "../kiln/native";
import { concat, requireBytes, toBinary } from "./bytes";
import { DOMException } from "./events";
import { TransformStream } from "./writable";

export class TextEncoder {
  get encoding() { return "utf-8"; }

  encode(text = "") { return native.encode(`${text}`); }

  encodeInto(text: string, target: Uint8Array) {
    const bytes = native.encode(text.slice(0, target.length + 1));
    let written = Math.min(bytes.length, target.length);
    while (isContinuation(bytes[written])) written--;
    target.set(bytes.subarray(0, written));
    return { read: native.decode(bytes.subarray(0, written)).length, written };
  }
}

const isContinuation = (byte: number) => (byte & 0xc0) === 0x80;

/** Returns where the last character starts if it is cut short, and otherwise the length. */
function wholeLength(bytes: Uint8Array) {
  for (let have = 1; have <= Math.min(3, bytes.length); have++) {
    const byte = bytes[bytes.length - have];
    if (!isContinuation(byte)) return Math.clz32(~byte << 24) > have ? bytes.length - have : bytes.length;
  }
  return bytes.length;
}

type DecoderOptions = { fatal?: boolean; ignoreBOM?: boolean };

export class TextDecoder {
  readonly encoding = "utf-8";
  readonly fatal: boolean;
  readonly ignoreBOM: boolean;
  #held = new Uint8Array();
  #begun = false;

  constructor(label = "utf-8", { fatal = false, ignoreBOM = false }: DecoderOptions = {}) {
    if (!/^\s*(utf-?8|unicode-1-1-utf-8)\s*$/i.test(label)) throw new RangeError(`the encoding ${label} is not supported; only utf-8 is`);
    this.fatal = fatal;
    this.ignoreBOM = ignoreBOM;
  }

  decode(input: unknown = new Uint8Array(), { stream = false } = {}) {
    let bytes = requireBytes(input, "what is decoded");
    if (this.#held.length > 0) bytes = concat([this.#held, bytes]);
    const end = stream ? wholeLength(bytes) : bytes.length, first = !this.#begun;
    this.#held = bytes.slice(end);
    this.#begun = stream && (this.#begun || end > 0);
    const text = native.decode(bytes.subarray(0, end), this.fatal);
    return first && !this.ignoreBOM && text[0] === "\uFEFF" ? text.slice(1) : text;
  }
}

/** A transform with a function that is told whether more follows. Empty results are dropped. */
const converting = (convert: (chunk: any, more: boolean) => { length: number }) => {
  const pass = (output: { enqueue(chunk: unknown): void }, result: { length: number }) => result.length > 0 && output.enqueue(result);
  return {
    transform: (chunk: unknown, output: Parameters<typeof pass>[0]) => pass(output, convert(chunk, true)),
    flush: (output: Parameters<typeof pass>[0]) => pass(output, convert(undefined, false)),
  };
};

export class TextDecoderStream extends TransformStream {
  constructor(label?: string, options?: DecoderOptions) {
    const decoder = new TextDecoder(label, options);
    super(converting((chunk, stream) => decoder.decode(chunk, { stream })));
  }
}

export class TextEncoderStream extends TransformStream {
  constructor() {
    let held = ""; // The first half of a surrogate pair.
    super(converting((chunk = "", more) => {
      const text = held + chunk;
      held = more && (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800 ? text.slice(-1) : "";
      return native.encode(text.slice(0, text.length - held.length));
    }));
  }
}

const alphabet = native.encode("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");
const sextets = new Uint8Array(128);
alphabet.forEach((letter, value) => (sextets[letter] = value));

export function btoa(binary: string) {
  binary = `${binary}`;
  if (/[^\0-\xff]/.test(binary)) throw new DOMException("btoa takes only characters up to U+00FF", "InvalidCharacterError");
  const out = new Uint8Array(Math.ceil(binary.length / 3) * 4);
  for (let i = 0, at = 0; i < binary.length; i += 3) {
    const bits = binary.charCodeAt(i) << 16 | binary.charCodeAt(i + 1) << 8 | binary.charCodeAt(i + 2);
    for (let shift = 18; shift >= 0; shift -= 6) out[at++] = alphabet[bits >> shift & 63];
  }
  return native.decode(out.fill(0x3d, Math.ceil(binary.length * 4 / 3)));
}

export function atob(encoded: string) {
  encoded = `${encoded}`.replace(/[\t\n\f\r ]/g, "");
  if (encoded.length % 4 === 0) encoded = encoded.slice(0, encoded.length - (encoded.endsWith("==") ? 2 : encoded.endsWith("=") ? 1 : 0));
  if (encoded.length % 4 === 1 || /[^A-Za-z0-9+/]/.test(encoded)) throw new DOMException("the text is not base64", "InvalidCharacterError");
  const out = new Uint8Array(Math.floor(encoded.length * 3 / 4));
  for (let i = 0, at = 0, bits = 0, have = 0; i < encoded.length; i++) {
    bits = bits << 6 | sextets[encoded.charCodeAt(i)];
    if ((have += 6) >= 8) out[at++] = bits >> (have -= 8);
  }
  return toBinary(out);
}

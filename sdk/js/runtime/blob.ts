import { native } from "../kiln/native";
import { concat, viewOf, type Octets } from "./bytes";
import { ReadableStream } from "./readable";

export const contents = Symbol();

export class Blob {
  [contents]: Octets;
  readonly type: string;

  constructor(parts: Iterable<unknown> = [], { type = "" } = {}) {
    this[contents] = concat(Array.from(parts, (part) => (part instanceof Blob ? part[contents] : viewOf(part) ?? native.encode(`${part}`))));
    this.type = /[^ -~]/.test(type) ? "" : type.toLowerCase();
  }

  get size() { return this[contents].length; }
  slice(start?: number, end?: number, type = "") { return new Blob([this[contents].subarray(start, end)], { type }); }
  stream() { return ReadableStream.from([this[contents].slice()]); }
  async bytes() { return this[contents].slice(); }
  async arrayBuffer() { return this[contents].slice().buffer; }
  async text() { return native.decode(this[contents]); }
}

export class File extends Blob {
  readonly lastModified: number;

  constructor(parts: Iterable<unknown>, readonly name: string, options: { type?: string; lastModified?: number } = {}) {
    super(parts, options);
    this.lastModified = options.lastModified ?? Date.now();
  }
}

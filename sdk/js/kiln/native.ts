// What the engine's C code provides. Values cross as raw_gen.ts declares them.

/** Bytes, or text that stands for its UTF-8. */
export type Bytes = string | ArrayBuffer | ArrayBufferView;

/** A value on its way to the host. A field that is left out is zero, empty or its first case. */
export type Input<T> = T extends Uint8Array ? Bytes
  : T extends Date | string | number | boolean | null | void ? T
  : T extends Array<infer Element> ? ReadonlyArray<Input<Element>>
  : string extends keyof T ? T
  : { [Field in keyof T]?: Input<T[Field]> };

export interface Native {
  imported(name: string): unknown;
  /** Runs promise callbacks until there are none. */
  runJobs(): void;
  /** Milliseconds on a clock that never goes back. */
  now(): number;
  sleep(milliseconds: number): void;
  /** At most 256 random bytes. */
  entropy(length: number): Uint8Array;
  random(): number;
  encode(text: string): Uint8Array<ArrayBuffer>;
  decode(bytes: Bytes, fatal?: boolean): string;
  /** The SHA function whose result has this size. */
  digest(size: number, data: Bytes): Uint8Array<ArrayBuffer>;
  locate(mappings: string, line: number, column: number): [source: number, line: number, column: number] | null;
  /** Writes a line to stderr. */
  print(text: string): void;
}

export const native: Native = (globalThis as unknown as { __kiln: Native }).__kiln;

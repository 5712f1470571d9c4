import { native } from "../kiln/native";
import { hex } from "./bytes";
import { changed, list, OrderedPairs, pairsOf, type PairsInit } from "./pairs";

/** Percent-encodes the runs of text that `unsafe` matches. */
export const escape = (text: string, unsafe: RegExp) =>
  text.replace(unsafe, (run) => Array.from(native.encode(run), (byte) => `%${hex(byte).toUpperCase()}`).join(""));

/** Is decodeURIComponent, but it lets stray percent signs stand and replaces what is not UTF-8. */
export function unescape(text: string) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text.replace(/(?:%[\da-f]{2})+/gi, (run) => native.decode(Uint8Array.from(run.slice(1).split("%"), (pair) => parseInt(pair, 16))));
  }
}

export function parseQuery(query: string) {
  return query.replaceAll("+", " ").split("&").filter(Boolean).map((pair): [string, string] => {
    const at = `${pair}=`.indexOf("=");
    return [unescape(pair.slice(0, at)), unescape(pair.slice(at + 1))];
  });
}

const encode = (text: string) => escape(text, /[^\w*. -]+/g).replaceAll(" ", "+");

export class URLSearchParams extends OrderedPairs<string> {
  constructor(init: string | PairsInit = "") {
    super();
    if (typeof init !== "object") this[list] = parseQuery(`${init}`.replace(/^\?/, ""));
    else for (const [name, value] of pairsOf(init ?? {})) this.append(name, value);
  }

  get size() { return this[list].length; }
  override append(name: string, value: string) { super.append(name, `${value}`); }
  override set(name: string, value: string) { super.set(name, `${value}`); }
  override toString() { return this[list].map(([name, value]) => `${encode(name)}=${encode(value)}`).join("&"); }

  sort() {
    this[list].sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0));
    this[changed]();
  }
}

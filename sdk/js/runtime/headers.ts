import { native } from "../kiln/native";
import type * as raw from "../kiln/raw_gen";
import { Pairs, pairsOf, type PairsInit } from "./pairs";

export const TOKEN = /^[!#$%&'*+.^`|~\w-]+$/;

const lines = Symbol();

function nameOf(name: string) {
  if (!TOKEN.test(name)) throw new TypeError(`${JSON.stringify(name)} is not a header's name`);
  return `${name}`.toLowerCase();
}

function valueOf(name: string, value: string) {
  value = `${value}`.trim();
  if (/[\0\r\n]/.test(value)) throw new TypeError(`the value of the header ${name} has a line break or a NUL`);
  return value;
}

/** Values travel as UTF-8. */
export class Headers extends Pairs<string> {
  [lines] = new Map<string, string[]>();

  constructor(init?: PairsInit) {
    super();
    if (init instanceof Headers) for (const [name, values] of init[lines]) this[lines].set(name, [...values]);
    else if (init !== undefined) for (const [name, value] of pairsOf(init)) this.append(name, value);
  }

  append(name: string, value: string) { add(this, nameOf(name), valueOf(name, value)); }
  set(name: string, value: string) { this[lines].set(nameOf(name), [valueOf(name, value)]); }
  delete(name: string) { this[lines].delete(nameOf(name)); }
  has(name: string) { return this[lines].has(nameOf(name)); }
  getSetCookie() { return [...this[lines].get("set-cookie") ?? []]; }

  get(name: string) {
    name = nameOf(name);
    return this[lines].get(name)?.join(name === "cookie" ? "; " : ", ") ?? null;
  }

  entries() {
    return [...this[lines].keys()].sort()
      .flatMap((name) => (name === "set-cookie" ? this.getSetCookie() : [this.get(name)!]).map((value): [string, string] => [name, value]))
      .values();
  }
}

function add(headers: Headers, name: string, value: string) {
  const values = headers[lines].get(name);
  if (values) values.push(value);
  else headers[lines].set(name, [value]);
}

export function headersOf(fields: raw.http.Field[]) {
  const headers = new Headers();
  for (const { name, value } of fields) add(headers, name.toLowerCase(), native.decode(value));
  return headers;
}

export function fieldsOf(headers: Headers) {
  const fields = [];
  for (const [name, values] of headers[lines]) for (const value of values) fields.push({ name, value });
  return fields;
}

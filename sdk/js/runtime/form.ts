// FormData, and its two encodings.

import { native } from "../kiln/native";
import { Blob, contents, File } from "./blob";
import { hex, toBinary, type Octets } from "./bytes";
import { list, OrderedPairs } from "./pairs";
import { escape, parseQuery } from "./query";

function entry(value: unknown, filename?: string) {
  if (!(value instanceof Blob)) return `${value}`;
  return value instanceof File && filename === undefined ? value : new File([value], filename ?? "blob", { type: value.type });
}

export class FormData extends OrderedPairs<string | File> {
  override append(name: string, value: unknown, filename?: string) { super.append(name, entry(value, filename)); }
  override set(name: string, value: unknown, filename?: string) { super.set(name, entry(value, filename)); }
}

export function encodeForm(form: FormData): [body: Octets, type: string] {
  const boundary = `kiln-${Array.from(native.entropy(16), hex).join("")}`, quote = (text: string) => `"${escape(text, /["\r\n]/g)}"`, parts = [];
  for (const [name, value] of form) {
    const file = value instanceof File ? `; filename=${quote(value.name)}\r\nContent-Type: ${value.type || "application/octet-stream"}` : "";
    parts.push(`--${boundary}\r\nContent-Disposition: form-data; name=${quote(name)}${file}\r\n\r\n`, value, "\r\n");
  }
  return [new Blob([...parts, `--${boundary}--\r\n`])[contents], `multipart/form-data; boundary=${boundary}`];
}

/** Browsers write a quote as %22 and leave backslashes alone. Other clients write \\", which is one unless it ends the value. */
const PARAMETER = /;\s*([^=;\s]+)\s*=\s*(?:"((?:\\"(?!\s*(?:;|$))|[^"])*)"|([^;\s]*))/g;

function parameter(header: string, name: string) {
  for (const [, key, quoted, bare] of header.matchAll(PARAMETER)) {
    if (key.toLowerCase() === name) return (quoted?.replaceAll('\\"', '"') ?? bare);
  }
  return null;
}

const unquote = (text: string | null) => text?.replace(/%(22|0D|0A)/gi, decodeURIComponent) ?? null;

function filenameIn(disposition: string) {
  const encoded = /^utf-8'[^']*'(.*)/i.exec(parameter(disposition, "filename*") ?? "");
  return encoded ? parseQuery(`=${encoded[1].replace(/[+&]/g, encodeURIComponent)}`)[0][1] : unquote(parameter(disposition, "filename"));
}

export function decodeForm(body: Uint8Array, type: string): FormData {
  const form = new FormData(), boundary = /^multipart\/form-data/i.test(type) && parameter(type, "boundary");
  if (/^application\/x-www-form-urlencoded/i.test(type)) return Object.assign(form, { [list]: parseQuery(native.decode(body)) });
  if (!boundary) throw new TypeError(`a body of type ${JSON.stringify(type)} is not a form`);
  const text = toBinary(body), delimiter = `\r\n--${boundary}`, broken = () => new TypeError("the multipart form is malformed or cut short");
  const first = text.indexOf(`--${boundary}`);
  if (first < 0) throw broken();
  for (let at = first + delimiter.length - 2; !text.startsWith("--", at);) {
    const blank = text.indexOf("\r\n\r\n", at), end = text.indexOf(delimiter, blank + 2);
    if (blank < 0 || end < 0) throw broken();
    const head = native.decode(body.subarray(at, blank)), content = body.subarray(blank + 4, end);
    const header = (name: string) => new RegExp(`^${name}:(.*)`, "im").exec(head)?.[1].trim() ?? "";
    const disposition = header("content-disposition"), name = unquote(parameter(disposition, "name")), filename = filenameIn(disposition);
    if (name === null) throw broken();
    form.append(name, filename === null ? native.decode(content) : new File([content], filename, { type: header("content-type") }));
    at = end + delimiter.length;
  }
  return form;
}

// FormData, and its two encodings.

import { native } from "../kiln/native";
import { Blob, contents, File } from "./blob";
import { toBinary, type Octets } from "./bytes";
import { crypto } from "./crypto";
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
  const boundary = `kiln-${crypto.randomUUID()}`, quote = (text: string) => `"${escape(text, /["\r\n]/g)}"`, parts = [];
  for (const [name, value] of form) {
    const file = value instanceof File ? `; filename=${quote(value.name)}\r\nContent-Type: ${value.type || "application/octet-stream"}` : "";
    parts.push(`--${boundary}\r\nContent-Disposition: form-data; name=${quote(name)}${file}\r\n\r\n`, value, "\r\n");
  }
  return [new Blob([...parts, `--${boundary}--\r\n`])[contents], `multipart/form-data; boundary=${boundary}`];
}

function parameter(header: string, name: string) {
  const found = new RegExp(`;\\s*${name}=(?:"([^"]*)"|([^;\\s]*))`, "i").exec(header);
  return found ? (found[1] ?? found[2]).replace(/%(22|0D|0A)/g, decodeURIComponent) : null;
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
    const disposition = header("content-disposition"), name = parameter(disposition, "name"), filename = parameter(disposition, "filename");
    if (name === null) throw broken();
    form.append(name, filename === null ? native.decode(content) : new File([content], filename, { type: header("content-type") }));
    at = end + delimiter.length;
  }
  return form;
}

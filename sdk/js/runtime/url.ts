// The URL Standard, less its rules for Windows drive letters.

import { parseHost } from "./hostname";
import { changed, list } from "./pairs";
import { escape, parseQuery, URLSearchParams } from "./query";

/** The special schemes, with their default ports. */
const ports = new Map([["http", "80"], ["https", "443"], ["ws", "80"], ["wss", "443"], ["ftp", "21"], ["file", ""]]);

const FRAGMENT = /(?:[^!-~]|["<>`])+/g;
const QUERY = /(?:[^!-~]|["#<>])+/g;
const SPECIAL_QUERY = /(?:[^!-~]|["#<>'])+/g;
const PATH = /(?:[^!-~]|["#<>?`{}])+/g;
const USER = /(?:[^!-~]|["#<>?`{}/:;=@[\\\]^|])+/g;

interface Parts {
  scheme: string;
  username: string;
  password: string;
  host: string | null;
  port: string;
  path: string;
  query: string | null;
  fragment: string | null;
}

/** Splits at the first separator. What follows is null if there is none. */
function cut(text: string, separator: string): [string, string | null] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, null] : [text.slice(0, at), text.slice(at + 1)];
}

const isOpaque = ({ host, path }: Parts) => host === null && path[0] !== "/";
const escapeQuery = (scheme: string, query: string) => escape(query, ports.has(scheme) ? SPECIAL_QUERY : QUERY);

function cleanPath(path: string, special: boolean) {
  if (!path && !special) return "";
  const segments = escape(special ? path.replaceAll("\\", "/") : path, PATH).replace(/^\//, "").split("/"), kept = [];
  for (const [i, segment] of segments.entries()) {
    const dots = segment.toLowerCase().replaceAll("%2e", ".");
    if (dots === "..") kept.pop();
    if (dots !== "." && dots !== "..") kept.push(segment);
    else if (i === segments.length - 1) kept.push("");
  }
  return `/${kept.join("/")}`;
}

function parsePort(scheme: string, port: string) {
  if (!/^\d*$/.test(port) || Number(port) > 65535) return null;
  port &&= String(Number(port));
  return port === ports.get(scheme) ? "" : port;
}

function parseAddress(scheme: string, address: string) {
  const colon = address.indexOf(":", address.lastIndexOf("]") + 1), name = colon < 0 ? address : address.slice(0, colon);
  const host = scheme === "file" && /^(localhost)?$/i.test(name) ? "" : parseHost(name, ports.has(scheme));
  const port = parsePort(scheme, address.slice(name.length + 1));
  return host === null || port === null || (colon >= 0 && (!host || scheme === "file")) ? null : { host, port };
}

/** Parses what follows the slashes of "scheme://". */
function parseAuthority(scheme: string, rest: string) {
  const [authority] = cut(rest, "/"), at = authority.lastIndexOf("@"), [username, password] = cut(authority.slice(0, Math.max(at, 0)), ":");
  const address = parseAddress(scheme, authority.slice(at + 1));
  return address && {
    ...address, username: escape(username, USER), password: escape(password ?? "", USER),
    path: cleanPath(rest.slice(authority.length), ports.has(scheme)),
  };
}

function parse(input: string, base: Parts | null): Parts | null {
  const [beforeHash, hash] = cut(input.trim().replace(/[\t\n\r]/g, ""), "#");
  let [rest, query] = cut(beforeHash, "?");
  const named = /^[a-z][a-z\d+.-]*(?=:)/i.exec(rest)?.[0].toLowerCase(), scheme = named ?? base?.scheme;
  if (!scheme) return null;
  const special = ports.has(scheme);
  if (named) rest = rest.slice(named.length + 1);
  if (named && !(special && named === base?.scheme)) base = null;
  if (special) rest = rest.replaceAll("\\", "/");
  const url: Parts = {
    scheme, username: "", password: "", host: scheme === "file" ? "" : null, port: "", path: "", ...base,
    query: query && escapeQuery(scheme, query), fragment: hash && escape(hash, FRAGMENT),
  };
  if (base && isOpaque(base) && (beforeHash || hash === null)) return null;
  const lenient = special && scheme !== "file"; // Any number of slashes leads to the host.
  if (rest.startsWith("//") || (lenient && !base)) {
    const authority = parseAuthority(scheme, lenient ? rest.replace(/^\/+/, "") : rest.slice(2));
    return authority && { ...url, ...authority };
  }
  if (base && !rest) return { ...url, query: url.query ?? base.query };
  if (base && rest[0] !== "/") rest = (base.path.slice(0, base.path.lastIndexOf("/") + 1) || "/") + rest;
  return { ...url, path: special || rest[0] === "/" ? cleanPath(rest, special) : escape(rest, /[^ -~]+/g) };
}

function parseOrThrow(input: unknown, base?: unknown): Parts {
  const parts = parse(`${input}`, base === undefined ? null : parseOrThrow(base));
  if (!parts) throw new TypeError(`Invalid URL: ${JSON.stringify(`${input}`.slice(0, 200))}`);
  return parts;
}

export class URL {
  #parts: Parts;
  #params?: URLSearchParams;

  constructor(url: string | URL, base?: string | URL) {
    this.#parts = parseOrThrow(url, base);
  }

  static canParse(url: string | URL, base?: string | URL) { return URL.parse(url, base) !== null; }

  static parse(url: string | URL, base?: string | URL) {
    try {
      return new URL(url, base);
    } catch {
      return null;
    }
  }

  #set(parts: Partial<Parts> | null | false) {
    Object.assign(this.#parts, parts);
    if (this.#params && parts && "query" in parts) this.#params[list] = parseQuery(parts.query ?? "");
  }

  get href() {
    const { scheme, username, password, host, path, query, fragment } = this.#parts;
    const user = username || password ? `${username}${password && `:${password}`}@` : "";
    const authority = host !== null ? `//${user}${this.host}` : path.startsWith("//") ? "/." : "";
    return `${scheme}:${authority}${path}${query === null ? "" : `?${query}`}${fragment === null ? "" : `#${fragment}`}`;
  }
  set href(href) { this.#set(parseOrThrow(href)); }

  get origin() { return ports.get(this.#parts.scheme) ? `${this.protocol}//${this.host}` : "null"; }

  get protocol() { return `${this.#parts.scheme}:`; }
  set protocol(protocol) {
    const scheme = cut(`${protocol}`, ":")[0].toLowerCase();
    this.#set(/^[a-z][a-z\d+.-]*$/.test(scheme) && ports.has(scheme) === ports.has(this.#parts.scheme) && { scheme, port: parsePort(scheme, this.port)! });
  }

  get username() { return this.#parts.username; }
  set username(username) { this.#set(!!this.#parts.host && { username: escape(`${username}`, USER) }); }

  get password() { return this.#parts.password; }
  set password(password) { this.#set(!!this.#parts.host && { password: escape(`${password}`, USER) }); }

  get host() { return this.hostname + (this.port && `:${this.port}`); }
  set host(host) {
    const [text] = `${host}`.split(/[/?#\\]/), address = !isOpaque(this.#parts) && parseAddress(this.#parts.scheme, text);
    this.#set(address && (/:\d+$/.test(text) ? address : { host: address.host }));
  }

  get hostname() { return this.#parts.host ?? ""; }
  set hostname(hostname) { if (!/:\d*$/.test(hostname)) this.host = hostname; }

  get port() { return this.#parts.port; }
  set port(text) {
    const digits = /^\d+|^$/.exec(text), port = digits && parsePort(this.#parts.scheme, digits[0]);
    this.#set(!!this.#parts.host && port !== null && { port });
  }

  get pathname() { return this.#parts.path; }
  set pathname(path) { this.#set(!isOpaque(this.#parts) && { path: cleanPath(`${path}`, ports.has(this.#parts.scheme)) }); }

  get search() { return this.#parts.query ? `?${this.#parts.query}` : ""; }
  set search(search) { this.#set({ query: search === "" ? null : escapeQuery(this.#parts.scheme, `${search}`.replace(/^\?/, "")) }); }

  get hash() { return this.#parts.fragment ? `#${this.#parts.fragment}` : ""; }
  set hash(hash) { this.#set({ fragment: hash === "" ? null : escape(`${hash}`.replace(/^#/, ""), FRAGMENT) }); }

  get searchParams() {
    if (!this.#params) {
      const params = (this.#params = new URLSearchParams(this.search));
      params[changed] = () => (this.#parts.query = params.toString() || null);
    }
    return this.#params;
  }

  toString() { return this.href; }
  toJSON() { return this.href; }
}

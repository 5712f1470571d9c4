// The URL Standard's hosts. Each function returns the usual spelling, or null for a host that is not valid.

import { escape, unescape } from "./query";

export function parseHost(host: string, special: boolean): string | null {
  if (host[0] === "[") return host.endsWith("]") ? parseIPv6(host.slice(1, -1)) : null;
  if (!special) return /[\0\t\n\r #/:<>?@[\\\]^|]/.test(host) ? null : escape(host, /[^ -~]+/g);
  host = unescape(host).normalize("NFKC").toLowerCase().replaceAll("。", ".");
  if (!host || /[\0- #%/:<>?@[\\\]^|\x7f\uFFFD]/.test(host)) return null;
  const labels = host.replace(/\.$/, "").split(".");
  if (/^(\d+|0x[\da-f]*)$/.test(labels.at(-1)!)) return parseIPv4(labels);
  if (!/[^\0-\x7f]/.test(host)) return host;
  return host.length > 253 ? null : host.split(".").map(punycode).join(".");
}

function parseIPv4(labels: string[]) {
  const parts = labels.map((part) => (/^0x[\da-f]*$/.test(part) ? Number(`0x0${part.slice(2)}`) : /^0[0-7]*$/.test(part) ? parseInt(part, 8) : /^[1-9]\d*$/.test(part) ? Number(part) : NaN));
  const last = parts.pop()!;
  if (parts.length > 3 || !parts.every((part) => part < 256) || !(last < 256 ** (4 - parts.length))) return null;
  const address = parts.reduce((sum, part, i) => sum + part * 256 ** (3 - i), last);
  return [24, 16, 8, 0].map((shift) => address >>> shift & 255).join(".");
}

function parseIPv6(text: string) {
  const dotted = /^(.*:)((?:(?:0|[1-9]\d{0,2})\.){3}(?:0|[1-9]\d{0,2}))$/.exec(text);
  if (dotted) {
    const [a, b, c, d] = dotted[2].split(".").map(Number);
    if (Math.max(a, b, c, d) > 255) return null;
    text = `${dotted[1]}${(a * 256 + b).toString(16)}:${(c * 256 + d).toString(16)}`;
  }
  const [before, after, extra] = text.split("::").map((half) => (half ? half.split(":") : []));
  const gap = 8 - before.length - (after?.length ?? 0);
  if (extra || (after ? gap < 1 : gap !== 0)) return null;
  const groups = [...before, ...Array(gap).fill("0"), ...after ?? []];
  if (!groups.every((group) => /^[\da-f]{1,4}$/i.test(group))) return null;
  const full = `:${groups.map((group) => parseInt(group, 16).toString(16)).join(":")}:`;
  const longest = full.match(/(?::0){2,}:/g)?.sort((a, b) => b.length - a.length)[0];
  return `[${(longest ? full.replace(longest, "::") : full).replace(/^:(?!:)|(?<!:):$/g, "")}]`;
}

/** RFC 3492. */
function punycode(label: string) {
  const points = Array.from(label, (char) => char.codePointAt(0)!), basic = label.replace(/[^\0-\x7f]/g, "");
  if (basic === label) return label;
  const digit = (value: number) => "abcdefghijklmnopqrstuvwxyz0123456789"[value];
  let out = `xn--${basic && `${basic}-`}`, done = basic.length, delta = 0, bias = 72, next = 128;
  for (const point of new Set(points.filter((point) => point > 127).sort((a, b) => a - b))) {
    delta += (point - next) * (done + 1);
    for (const other of points) {
      if (other < point) delta++;
      if (other !== point) continue;
      let rest = delta;
      for (let k = 36, threshold; rest >= (threshold = Math.min(Math.max(k - bias, 1), 26)); k += 36) {
        out += digit(threshold + (rest - threshold) % (36 - threshold));
        rest = Math.floor((rest - threshold) / (36 - threshold));
      }
      out += digit(rest);
      delta = Math.floor(delta / (done++ === basic.length ? 700 : 2));
      delta += Math.floor(delta / done);
      for (bias = 0; delta > 455; bias += 36) delta = Math.floor(delta / 35);
      bias += Math.floor(36 * delta / (delta + 38));
      delta = 0;
    }
    delta++;
    next = point + 1;
  }
  return out;
}

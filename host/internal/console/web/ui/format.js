// Numbers, times and bytes as people read them.

const whole = new Intl.NumberFormat("en");
const rounded = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const calendar = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" });

/** @param {number} n */
export const count = (n) => whole.format(n);
/** @param {number} n */
export const brief = (n) => rounded.format(n);
/** @type {(n: number, noun: string) => string} */
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number} bytes */
export function size(bytes) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 5);
  return `${count(Number((bytes / 1024 ** power).toFixed(1)))} ${["B", "KiB", "MiB", "GiB", "TiB", "PiB"][power]}`;
}

/** @type {Record<string, number>} */
const units = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1, µs: 1e-3, ns: 1e-6 };

/**
 * Returns a duration in milliseconds.
 * @param {Api.Duration} [duration]
 */
export function millis(duration = "") {
  const length = [...duration.matchAll(/([\d.]+)(h|ms|m|s|µs|ns)/g)].reduce((sum, [, n, unit]) => sum + Number(n) * units[unit], 0);
  return duration.startsWith("-") ? -length : length;
}

/**
 * Writes milliseconds in their largest unit.
 * @param {number} ms
 * @param {number} [decimals] Of a number below ten.
 */
export function span(ms, decimals = 1) {
  const [unit, length] = Object.entries(units).find(([, length]) => Math.abs(ms) >= length) ?? ["ms", 1];
  const n = ms / length;
  return `${Number(n.toFixed(Math.abs(n) < 10 ? decimals : 0))} ${unit === "m" ? "min" : unit}`;
}

/** @param {Api.Time} time */
export function relative(time) {
  const ms = Date.parse(time) - Date.now();
  const length = span(Math.abs(ms), 0);
  return Math.abs(ms) < 1000 ? "now" : ms < 0 ? `${length} ago` : `in ${length}`;
}

/** @param {Api.Time | number} time */
export const date = (time) => calendar.format(new Date(time));
/** @param {Api.Time | number} time */
export const clock = (time) => new Date(time).toTimeString().slice(0, 8);

/** @param {Api.Bytes} value */
export const bytesOf = (value) => (typeof value === "string" ? new TextEncoder().encode(value) : Uint8Array.from(atob(value.base64), (c) => c.charCodeAt(0)));

/**
 * Returns the beginning of a value, for a table.
 * @param {Api.Bytes} [value]
 */
export const excerpt = (value = "") => (typeof value === "string" ? value.slice(0, 200) : `${size(bytesOf(value).length)} of binary data`);

/**
 * Indents a JSON object or array, and returns other text as it is. It goes by the text and not the
 * parsed value, which would round numbers and drop repeated keys.
 * @param {string} text
 */
export function indented(text) {
  const deepest = 20;
  try {
    if (typeof JSON.parse(text) !== "object") return text;
  } catch {
    return text;
  }
  let depth = 0;
  const line = () => `\n${"  ".repeat(Math.min(depth, deepest))}`;
  return text.replace(/"(?:[^"\\]|\\.)*"|\{\}|\[\]|[{}[\],:]|\s+/g, (token) => {
    if (token === "{" || token === "[") return depth++, token + line();
    if (token === "}" || token === "]") return depth--, line() + token;
    return token === "," ? `,${line()}` : token === ":" ? ": " : token.trim();
  });
}

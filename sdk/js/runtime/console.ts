import { native } from "../kiln/native";
import * as raw from "../kiln/raw_gen";
import { mapPositions, stackOf } from "./stack";

const MAX_DEPTH = 4;
const MAX_ITEMS = 100;

/** Returns an error's name and message, and those of its causes. */
export function headline(error: unknown, depth = 0): string {
  if (!(error instanceof Error)) return typeof error === "string" ? error : inspect(error);
  const cause = error.cause === undefined || depth === MAX_DEPTH ? "" : `; caused by ${headline(error.cause, depth + 1)}`;
  return `${error.name}: ${error.message}${cause}`;
}

function inspect(value: any, parents: unknown[] = []): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return `[Function ${value.name}]`;
  if (typeof value !== "object" || value === null || value instanceof RegExp) return String(value);
  if (value instanceof Error) return `${headline(value)}\n${stackOf(value)}`.trimEnd();
  if (value instanceof Date) return value.toJSON() ?? "Invalid Date";
  if (parents.includes(value)) return "[Circular]";
  const kind = value.constructor?.name ?? "Object", label = kind === "Object" || kind === "Array" ? "" : `${kind} `;
  if (parents.length > MAX_DEPTH) return `[${kind}]`;
  // An iterator is iterable too, but looking would use it up.
  const listed = Symbol.iterator in value && !("next" in value), inner = [...parents, value], items = [];
  for (const item of listed ? value : Object.entries(value)) {
    if (items.length === MAX_ITEMS) {
      items.push("…");
      break;
    }
    items.push(listed ? inspect(item, inner) : `${item[0]}: ${inspect(item[1], inner)}`);
  }
  return listed ? `${label}[${items.join(", ")}]` : `${label}{${items.length > 0 ? ` ${items.join(", ")} ` : ""}}`;
}

const plain = (value: unknown) => (typeof value === "string" ? value : inspect(value));

function format(args: unknown[]): string {
  if (typeof args[0] === "string" && args.length > 1) {
    const first = (args.shift() as string).replace(/%[sdifoOjc%]/g, (verb) => {
      if (verb === "%%") return "%";
      if (args.length === 0) return verb;
      const value = args.shift();
      return verb === "%c" ? "" : verb === "%i" ? String(parseInt(String(value))) : plain(value);
    });
    args.unshift(first);
  }
  return mapPositions(args.map(plain).join(" "));
}

const writer = (level: raw.log.Level) => (...args: unknown[]) => {
  const message = format(args);
  try {
    raw.log.write(level, message, []);
  } catch {
    native.print(message); // There is no log before the snapshot, but a failed deploy quotes this.
  }
};

const info = writer("info"), error = writer("error");
const counts = new Map<string, number>(), starts = new Map<string, number>();
const timeLog = (label = "default") => info(`${label}: ${(native.now() - (starts.get(label) ?? NaN)).toFixed(3)} ms`);

export const console = {
  debug: writer("debug"), warn: writer("warn"), info, error, log: info, dir: info, table: info, group: info,
  groupEnd() {},
  trace: (...args: unknown[]) => info(`${format(args)}\n${stackOf(new Error())}`),
  assert: (holds: unknown, ...args: unknown[]) => void (holds || error("Assertion failed:", ...args)),
  count: (label = "default") => info(`${label}: ${counts.set(label, (counts.get(label) ?? 0) + 1).get(label)}`),
  time: (label = "default") => void starts.set(label, native.now()),
  timeLog, timeEnd: timeLog,
};

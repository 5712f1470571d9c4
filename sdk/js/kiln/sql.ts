import type { Input } from "./native";
import * as raw from "./raw_gen";
import { known, orEmpty, toBytes, type Data } from "./values";

/** Any other object is sent as JSON text. An integer past 2^53 comes back as a bigint. */
export type SqlValue = Data | bigint | Date;

export type Row = Record<string, any>;

export type OutboxEvent = Omit<Input<raw.sql.Event>, "payload" | "target" | "destination"> & { payload?: Data };

function argument(value: SqlValue, index: number): Input<raw.sql.Value> {
  if (value === undefined) throw new TypeError(`$${index + 1} is undefined; pass null for NULL`);
  if (value === null) return { tag: "null" };
  if (typeof value === "boolean") return { tag: "boolean", value };
  if (typeof value === "bigint" || Number.isSafeInteger(value)) return { tag: "integer", value: value as number };
  if (typeof value === "number") return { tag: "real", value };
  if (value instanceof Date) return { tag: "timestamp", value };
  const bytes = toBytes(value);
  return typeof bytes === "string" ? { tag: "text", value: bytes } : { tag: "bytes", value: bytes };
}

/** A row is an object, in which one of two such columns would hide the other. */
function requireDistinct(columns: Array<{ name: string }>) {
  const seen = new Set<string>();
  for (const { name } of columns) {
    if (seen.has(name)) throw new TypeError(`the result has two columns named ${JSON.stringify(name)}; rename one with AS`);
    seen.add(name);
  }
}

function* rowsOf<T>(statement: Input<raw.sql.Statement>) {
  let { columns, first: { values, cursor } } = raw.sql.query(statement);
  try {
    requireDistinct(columns);
    for (;;) {
      for (let at = 0; at < values.length; at += columns.length) {
        yield Object.fromEntries(columns.map(({ name }, i) => [name, (values[at + i] as { value?: unknown }).value ?? null])) as T;
      }
      if (cursor === null) return;
      const open = cursor;
      cursor = null; // A fetch that fails closes it.
      ({ values, cursor } = raw.sql.fetch(open));
    }
  } finally {
    if (cursor !== null) raw.sql.close(cursor);
  }
}

/** Each runs one statement, whose parameters are $1, $2 and so on. */
function statements(transaction: number | null) {
  const statement = (text: string, args: SqlValue[]) => ({ transaction, text, args: args.map(argument) });
  return {
    async execute(text: string, ...args: SqlValue[]) {
      return raw.sql.execute(statement(text, args));
    },
    async query<T = Row>(text: string, ...args: SqlValue[]) {
      return [...rowsOf<T>(statement(text, args))];
    },
    async first<T = Row>(text: string, ...args: SqlValue[]) {
      const [row] = rowsOf<T>(statement(text, args));
      return (row ?? null) as T | null;
    },
    /** Is query, with only some of the rows in memory at a time. */
    async *rows<T = Row>(text: string, ...args: SqlValue[]) {
      yield* rowsOf<T>(statement(text, args));
    },
  };
}

function transactionOf(handle: number) {
  const adding = (target: raw.sql.Target) => async (destination: string, event: OutboxEvent = {}) =>
    raw.sql.addEvent(handle, { ...known(event, "payload", "id", "key", "kind", "metadata"), target, destination, payload: orEmpty(event.payload) });
  return {
    ...statements(handle),
    /** Records a message in the inbox, and says whether this is the consumer's first time. */
    recordMessage: async (consumer: string, id: string) => raw.sql.recordMessage(handle, consumer, id),
    /** Puts a job in the outbox, and returns its id. */
    enqueue: adding("queue"),
    /** Puts a stream's record in the outbox, and returns its event id. */
    append: adding("stream"),
  };
}

export type Transaction = ReturnType<typeof transactionOf>;

/** The tenant's own database. */
export const sql = {
  ...statements(null),
  dialect: async () => raw.sql.getDialect(),

  /** Commits if work returns, and rolls back if it throws. */
  async transaction<T>(work: (tx: Transaction) => T | Promise<T>, options: { isolation?: raw.sql.Isolation; readOnly?: boolean } = {}) {
    const { isolation = "standard", readOnly = false } = known(options, "isolation", "readOnly");
    const handle = raw.sql.begin(isolation, readOnly);
    let result: T;
    try {
      result = await work(transactionOf(handle));
    } catch (error) {
      try {
        raw.sql.rollback(handle);
      } catch {
        // Nothing was stored either way, and the first error says why.
      }
      throw error;
    }
    raw.sql.commit(handle);
    return result;
  },
};

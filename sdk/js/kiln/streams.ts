import type { Input } from "./native";
import * as raw from "./raw_gen";
import { orEmpty, promised, withPayload, type Data, type PageOptions } from "./values";

export type NewRecord = Omit<Input<raw.streams.NewRecord>, "payload"> & { payload?: Data };

/** Flattens records. `inbox` is the consumer's name for an inbox, as `messageId` is the record's. */
export function recordsOf(stream: string, { records, inbox = "" }: { records: raw.streams.StoredRecord[]; inbox?: string }) {
  return records.map(({ content, place, ...rest }) => withPayload({ stream, inbox, ...content, ...place, ...rest }));
}

/** The tenant's streams. To consume one, a `[[stream]]` trigger is simpler. */
export const streams = {
  ...promised(raw.streams, "depth", "lag", "touch", "ack", "commit", "leave"),

  /** Returns false if the stream was there. */
  async create(name: string, { model = "commit", partitions = 0, maxAge = 0 }: { model?: raw.streams.Model; partitions?: number; maxAge?: number } = {}) {
    return raw.streams.create(name, model, partitions, maxAge);
  },
  /** Returns the records' places, or none in an atomic call. */
  async append(name: string, records: NewRecord | NewRecord[]) {
    return raw.streams.append(name, [records].flat().map((record) => ({ ...record, payload: orEmpty(record.payload) })));
  },
  /** Reads without a group, from a cursor or else from a position. */
  async read(name: string, { start = "", cursor = "", max = 0, wait = 0 } = {}) {
    const page = raw.streams.read(name, start, cursor, max, wait);
    return { ...page, records: recordsOf(name, page) };
  },
  async createGroup(name: string, group: string, { start = "" } = {}) {
    return raw.streams.createGroup(name, group, start);
  },
  async readGroup(name: string, group: string, consumer: string, { max = 0, wait = 0 } = {}) {
    return recordsOf(name, raw.streams.readGroup(name, group, consumer, max, wait));
  },
  async claim(name: string, group: string, consumer: string, { minIdle = 0, max = 0 } = {}) {
    return recordsOf(name, raw.streams.claim(name, group, consumer, minIdle, max));
  },
  async pending(name: string, group: string, { cursor = "", limit = 0 }: PageOptions = {}) {
    return raw.streams.pending(name, group, cursor, limit);
  },
  async trim(name: string, cut: "acked" | { keep: number } | { before: string }) {
    return raw.streams.trim(name, cut === "acked" ? { tag: cut } : "keep" in cut ? { tag: "keep", value: cut.keep } : { tag: "before", value: cut.before });
  },
  async poll(name: string, group: string, member: string, { lease = 0, max = 0, wait = 0 } = {}) {
    return recordsOf(name, raw.streams.poll(name, group, member, lease, max, wait));
  },
};

export const inbox = promised(raw.inbox, "first", "seen");

import type { Input } from "./native";
import * as raw from "./raw_gen";
import { known, orEmpty, promised, withPayload, type Data, type PageOptions } from "./values";

export type NewRecord = Omit<Input<raw.streams.NewRecord>, "payload"> & { payload?: Data };

/** Flattens records. `inbox` is the consumer's name for an inbox, as `messageId` is the record's. */
export function recordsOf(stream: string, { records, inbox = "" }: { records: raw.streams.StoredRecord[]; inbox?: string }) {
  return records.map(({ content, place, ...rest }) => withPayload({ stream, inbox, ...content, ...place, ...rest }));
}

/** The tenant's streams. To consume one, a `[[stream]]` trigger is simpler. */
export const streams = {
  ...promised(raw.streams, "depth", "lag", "touch", "ack", "commit", "leave"),

  /** Returns false if the stream was there. */
  async create(name: string, options: { model?: raw.streams.Model; partitions?: number; maxAge?: number } = {}) {
    const { model = "commit", partitions = 0, maxAge = 0 } = known(options, "model", "partitions", "maxAge");
    return raw.streams.create(name, model, partitions, maxAge);
  },
  /** Returns the records' places, or none in an atomic call. */
  async append(name: string, records: NewRecord | NewRecord[]) {
    const given = [records].flat().map((record) => known(record, "payload", "key", "metadata", "eventId"));
    return raw.streams.append(name, given.map((record) => ({ ...record, payload: orEmpty(record.payload) })));
  },
  /** Reads without a group, from a cursor or else from a position. */
  async read(name: string, options: { start?: string; cursor?: string; max?: number; wait?: number } = {}) {
    const { start = "", cursor = "", max = 0, wait = 0 } = known(options, "start", "cursor", "max", "wait");
    const page = raw.streams.read(name, start, cursor, max, wait);
    return { ...page, records: recordsOf(name, page) };
  },
  async createGroup(name: string, group: string, options: { start?: string } = {}) {
    const { start = "" } = known(options, "start");
    return raw.streams.createGroup(name, group, start);
  },
  async readGroup(name: string, group: string, consumer: string, options: { max?: number; wait?: number } = {}) {
    const { max = 0, wait = 0 } = known(options, "max", "wait");
    return recordsOf(name, raw.streams.readGroup(name, group, consumer, max, wait));
  },
  async claim(name: string, group: string, consumer: string, options: { minIdle?: number; max?: number } = {}) {
    const { minIdle = 0, max = 0 } = known(options, "minIdle", "max");
    return recordsOf(name, raw.streams.claim(name, group, consumer, minIdle, max));
  },
  async pending(name: string, group: string, options: PageOptions = {}) {
    const { cursor = "", limit = 0 } = known(options, "cursor", "limit");
    return raw.streams.pending(name, group, cursor, limit);
  },
  async trim(name: string, cut: "acked" | { keep: number } | { before: string }) {
    return raw.streams.trim(name, cut === "acked" ? { tag: cut } : "keep" in cut ? { tag: "keep", value: cut.keep } : { tag: "before", value: cut.before });
  },
  async poll(name: string, group: string, member: string, options: { lease?: number; max?: number; wait?: number } = {}) {
    const { lease = 0, max = 0, wait = 0 } = known(options, "lease", "max", "wait");
    return recordsOf(name, raw.streams.poll(name, group, member, lease, max, wait));
  },
};

export const inbox = promised(raw.inbox, "first", "seen");

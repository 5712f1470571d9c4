import * as raw from "./raw_gen";
import { getter, known, manyGetter, promised, toBytes, withValue, type Data, type Expiry, type ListOptions } from "./values";

/** The tenant's keys and values. A key lasts for good unless it is given a ttl. */
export const kv = {
  ...promised(raw.kv, "delete", "exists", "expire", "persist"),
  get: getter((key) => raw.kv.get(key)?.value),
  getMany: manyGetter((keys) => raw.kv.getMany(keys).map((entry) => entry?.value)),

  /** Returns a value with its version and expiry, or null. */
  async entry(key: string) {
    const entry = raw.kv.get(key);
    return entry && withValue(entry);
  },
  async set(key: string, value: Data, options: Expiry & { condition?: raw.kv.Condition } = {}) {
    const { ttl = 0, condition = "always" } = known(options, "ttl", "condition");
    return raw.kv.set(key, toBytes(value), ttl, condition);
  },
  /** Writes if the key still has the version. Version 0 means that it must be absent. */
  async compareAndSwap(key: string, version: number, value: Data, options: Expiry = {}) {
    const { ttl = 0 } = known(options, "ttl");
    return raw.kv.compareAndSwap(key, version, toBytes(value), ttl);
  },
  /** Adds to a counter, and returns the sum. Only a new counter gets the ttl. */
  async increment(key: string, delta = 1, options: Expiry = {}) {
    const { ttl = 0 } = known(options, "ttl");
    return raw.kv.increment(key, delta, ttl);
  },
  /** Is increment without the sum, so it never conflicts in an atomic call. */
  async add(key: string, delta = 1, options: Expiry = {}) {
    const { ttl = 0 } = known(options, "ttl");
    raw.kv.add(key, delta, ttl);
  },
  async scan(options: ListOptions & { values?: boolean } = {}) {
    const { prefix = "", values = true, cursor = "", limit = 0 } = known(options, "prefix", "values", "cursor", "limit");
    const page = raw.kv.scan(prefix, values, cursor, limit);
    return { ...page, entries: page.entries.map(withValue) };
  },
};

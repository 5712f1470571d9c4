import * as raw from "./raw_gen";
import { getter, known, manyGetter, promised, toBytes, withValue, type Data, type ListOptions } from "./values";

export const config = {
  ...promised(raw.config, "delete"),
  get: getter(raw.config.get),
  getMany: manyGetter(raw.config.getMany),

  async set(key: string, value: Data) {
    raw.config.set(key, toBytes(value));
  },
  async list(options: ListOptions = {}) {
    const { prefix = "", cursor = "", limit = 0 } = known(options, "prefix", "cursor", "limit");
    const page = raw.config.list(prefix, cursor, limit);
    return { ...page, entries: page.entries.map(withValue) };
  },
};

export const secrets = { get: getter(raw.secrets.get) };

export const flags = {
  /** A flag that does not exist is off. */
  async enabled(name: string, subject = "") {
    return raw.featureFlags.evaluate(name, subject).on;
  },
  /** The value is null if the flag has none. */
  async evaluate<T = unknown>(name: string, subject = "") {
    const answer = raw.featureFlags.evaluate(name, subject);
    return { ...answer, value: JSON.parse(answer.value || "null") as T | null };
  },
};

import * as raw from "./raw_gen";
import { known, promised, toBytes, type Data, type Expiry } from "./values";

export const pubsub = {
  ...promised(raw.pubsub, "invalidate"),

  async publish(topic: string, payload: Data) {
    raw.pubsub.publish(topic, toBytes(payload));
  },
  /** Returns a URL that serves the topics as server-sent events. */
  async presign(topics: string[], options: Expiry = {}) {
    const { ttl = 0 } = known(options, "ttl");
    return raw.pubsub.presign(topics, ttl);
  },
};

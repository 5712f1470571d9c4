import * as raw from "./raw_gen";
import { known, promised, toBytes, type Data, type Expiry } from "./values";

export const pubsub = {
  ...promised(raw.pubsub, "invalidate"),

  async publish(topic: string, payload: Data) {
    raw.pubsub.publish(topic, toBytes(payload));
  },
  /** Returns a URL that serves the topics as server-sent events. With a session's secret, it ends with that session. */
  async presign(topics: string[], options: Expiry & { session?: string } = {}) {
    const { ttl = 0, session } = known(options, "ttl", "session");
    return "session" in options ? raw.pubsub.presignForSession(topics, ttl, session ?? "") : raw.pubsub.presign(topics, ttl);
  },
};

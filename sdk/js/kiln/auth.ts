import * as raw from "./raw_gen";
import { known, orEmpty, parse, promised, readable, type Data, type Expiry, type Format, type PageOptions } from "./values";

const withData = readable("data");

/** Credentials for the tenant's own users. A secret that is wrong, revoked or expired gives null. */
export const auth = {
  ...promised(raw.auth, "hashPassword", "verifyPassword", "revokeSession", "revokeSessions", "verifyKey"),

  async createSession(subject: string, options: Expiry & { data?: Data; idle?: number } = {}) {
    const { data, idle = 0, ttl = 0 } = known(options, "data", "idle", "ttl");
    const { secret, session } = raw.auth.createSession(subject, orEmpty(data), idle, ttl);
    return { secret, session: withData(session) };
  },
  async validateSession(secret: string) {
    const session = raw.auth.validateSession(secret);
    return session && withData(session);
  },
  async createKey(subject: string, options: Expiry & { name?: string; scopes?: string[] } = {}) {
    const { name = "", scopes = [], ttl = 0 } = known(options, "name", "scopes", "ttl");
    return raw.auth.createKey(subject, name, scopes, ttl);
  },
  async listKeys(options: PageOptions & { subject?: string } = {}) {
    const { subject = "", cursor = "", limit = 0 } = known(options, "subject", "cursor", "limit");
    return raw.auth.listKeys(subject, cursor, limit);
  },
  /** Ends a key. With a subject, it does so only if the key is that subject's. */
  async revokeKey(id: string, subject = "") {
    return raw.auth.revokeKey(id, subject);
  },
  async createToken(purpose: string, payload?: Data, options: Expiry = {}) {
    const { ttl = 0 } = known(options, "ttl");
    return raw.auth.createToken(purpose, orEmpty(payload), ttl);
  },
  /** Returns a one-time token's payload, to one caller only. */
  async consumeToken(purpose: string, secret: string, format?: Format) {
    return parse(raw.auth.consumeToken(purpose, secret), format);
  },
};

// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

import { native, type Input } from "./native";

export declare namespace auth {
  interface Verdict {
    valid: boolean;
    /** The password is right, and its hash is weaker than a new one would be. */
    needsRehash: boolean;
  }
  interface Session {
    /** Names the session, and is no secret. */
    id: string;
    subject: string;
    data: Uint8Array<ArrayBuffer>;
    createdAt: Date;
    /** When it ends however much it is used. */
    expiresAt: Date;
    /** When it ends unless it is used. */
    idleExpiresAt: Date;
  }
  interface NewSession {
    secret: string;
    session: auth.Session;
  }
  interface Key {
    /** Names the key, and is no secret. */
    id: string;
    subject: string;
    name: string;
    scopes: Array<string>;
    createdAt: Date;
    expiresAt: Date | null;
    /** When it was last verified, to within a minute. */
    usedAt: Date | null;
  }
  interface NewKey {
    secret: string;
    key: auth.Key;
  }
  interface KeyPage {
    keys: Array<auth.Key>;
    /** Continues the list. Empty after the last page. */
    cursor: string;
  }
  interface NewToken {
    secret: string;
    expiresAt: Date;
  }
}

/** Credentials for the tenant's own users. It needs the grant "auth".
 *
 * Only hashes are stored, so a secret is seen once. One that is wrong, revoked or expired is none; an outage
 * is an error, and never none. An atomic call may hash, verify, validate and list, and nothing else. */
export const auth = /* @__PURE__ */ native.imported("auth") as {
  /** Returns a salted Argon2id hash, as a PHC string. It needs no store. */
  hashPassword(password: Input<Uint8Array<ArrayBuffer>>): string;
  /** Checks a password. The empty hash, for an unknown user, never matches and takes as long as a real one. */
  verifyPassword(password: Input<Uint8Array<ArrayBuffer>>, hash: Input<string>): auth.Verdict;
  /** Starts a session that ends after `idle` without use, or after `ttl`. Zeros are 30 minutes and 12 hours. */
  createSession(subject: Input<string>, data: Input<Uint8Array<ArrayBuffer>>, idle: Input<number>, ttl: Input<number>): auth.NewSession;
  /** Looks a session up, and restarts its idle time. */
  validateSession(secret: Input<string>): auth.Session | null;
  /** Ends a session, and returns whether it was valid. */
  revokeSession(secret: Input<string>): boolean;
  /** Ends all of a subject's sessions, and returns how many. */
  revokeSessions(subject: Input<string>): number;
  /** Makes an API key that expires after `ttl`, or never if that is 0. */
  createKey(subject: Input<string>, name: Input<string>, scopes: Input<Array<string>>, ttl: Input<number>): auth.NewKey;
  /** Looks a key up. Its scopes are the caller's to check. */
  verifyKey(secret: Input<string>): auth.Key | null;
  /** Lists a subject's keys, or all for the empty subject, in the order of their ids. A limit of 0 is 100. */
  listKeys(subject: Input<string>, cursor: Input<string>, limit: Input<number>): auth.KeyPage;
  /** Ends a key if it is the subject's, or anyone's for the empty subject, and returns whether it did. */
  revokeKey(id: Input<string>, subject: Input<string>): boolean;
  /** Makes a one-time token. A `ttl` of 0 is 15 minutes. */
  createToken(purpose: Input<string>, payload: Input<Uint8Array<ArrayBuffer>>, ttl: Input<number>): auth.NewToken;
  /** Returns a token's payload to one caller only. A wrong purpose consumes nothing. */
  consumeToken(purpose: Input<string>, secret: Input<string>): Uint8Array<ArrayBuffer> | null;
};

export declare namespace blob {
  /** A download has the first three as headers. Each may be empty. */
  interface Attributes {
    contentType: string;
    cacheControl: string;
    contentDisposition: string;
    metadata: Record<string, string>;
  }
  interface Summary {
    key: string;
    size: number;
    /** Opaque. It changes with every write. */
    etag: string;
    modifiedAt: Date;
  }
  interface Info {
    summary: blob.Summary;
    /** In hex. Empty only after a native upload that named none. */
    sha256: string;
    attributes: blob.Attributes;
  }
  /** Decided when a write commits. One that does not hold is `precondition`. */
  interface Conditions {
    ifAbsent: boolean;
    /** The ETag that the object must have, or empty. */
    ifMatch: string;
  }
  /** An object that is about to be written. */
  interface Target {
    key: string;
    attributes: blob.Attributes;
    conditions: blob.Conditions;
    /** In hex, or empty. A body with another digest is `invalid`. */
    sha256: string;
  }
  interface Object {
    info: blob.Info;
    body: Uint8Array<ArrayBuffer>;
  }
  interface Reader {
    handle: number;
    info: blob.Info;
  }
  interface Page {
    objects: Array<blob.Summary>;
    /** Continues the list. Empty after the last page. */
    cursor: string;
  }
  /** A bearer credential for one key and method. */
  interface Presigned {
    url: string;
    expiresAt: Date;
    /** Completes a native upload, and is otherwise empty. */
    upload: string;
  }
}

/** The tenant's objects. It needs the grant "blob".
 *
 * A write replaces an object whole or not at all. A key is UTF-8 without NUL, of up to 1,024 bytes. `put`
 * and `get` stop at 16 MiB; readers and writers take any size. An atomic call may read, and not write. */
export const blob = /* @__PURE__ */ native.imported("blob") as {
  put(target: Input<blob.Target>, body: Input<Uint8Array<ArrayBuffer>>): blob.Info;
  /** Returns at most `length` bytes from `offset`, or none for a miss. A length of 0 is all the rest. */
  get(key: Input<string>, offset: Input<number>, length: Input<number>): blob.Object | null;
  head(key: Input<string>): blob.Info | null;
  /** Lists the objects whose keys start with `prefix`, in the order of the keys' bytes. The first page
   * has an empty cursor, and a limit of 0 is 100. */
  listObjects(prefix: Input<string>, cursor: Input<string>, limit: Input<number>): blob.Page;
  /** Removes an object, and does not say whether there was one. */
  delete(key: Input<string>): void;
  /** Copies an object with its attributes, or with the given ones instead. An absent source is `not-found`. */
  copy(source: Input<string>, key: Input<string>, attributes: Input<blob.Attributes | null>, conditions: Input<blob.Conditions>): blob.Info;
  /** Opens the object as it is now. An absent one is `not-found`. */
  open(key: Input<string>): blob.Reader;
  /** Returns at most `max` bytes, and at most 64 KiB, from `offset` in a reader's object. Only past its
   * last byte does it return none. Reading in order is cheapest. */
  read(handle: Input<number>, offset: Input<number>, max: Input<number>): Uint8Array<ArrayBuffer>;
  /** Returns the handle of a writer. Nobody sees the object before `commit`. */
  create(target: Input<blob.Target>): number;
  write(handle: Input<number>, data: Input<Uint8Array<ArrayBuffer>>): void;
  /** Makes a writer's object visible, and frees the handle even if it fails. */
  commit(handle: Input<number>): blob.Info;
  /** Frees a reader, or abandons a writer. The end of the call does the same. */
  close(handle: Input<number>): void;
  /** Returns a URL for GET and HEAD. A `ttl` of 0 is 15 minutes. A native URL is S3's own. */
  presignDownload(key: Input<string>, ttl: Input<number>, native: Input<boolean>): blob.Presigned;
  /** Returns a URL for PUT. A `max-bytes` of 0 is the operator's limit. A native upload must be completed. */
  presignUpload(target: Input<blob.Target>, ttl: Input<number>, maxBytes: Input<number>, native: Input<boolean>): blob.Presigned;
  /** Checks what was sent to a native URL, and makes it visible. */
  completeUpload(upload: Input<string>): blob.Info;
};

export declare namespace config {
  interface Entry {
    key: string;
    value: Uint8Array<ArrayBuffer>;
  }
  interface Page {
    entries: Array<config.Entry>;
    /** Continues the list. Empty after the last page. */
    cursor: string;
  }
}

/** The tenant's config. It needs the grant "config".
 *
 * A key is UTF-8 without NUL, of up to 256 bytes, and a value is any bytes, up to 64 KiB. Reads come from
 * the host's cache, which writes refresh and which rides out a short outage. The operator's overrides
 * hide stored values. */
export const config = /* @__PURE__ */ native.imported("config") as {
  /** Returns the key's value, or none. */
  get(key: Input<string>): Uint8Array<ArrayBuffer> | null;
  /** Returns a value or none for each key, in order. */
  getMany(keys: Input<Array<string>>): Array<Uint8Array<ArrayBuffer> | null>;
  /** Stores a value. The last commit wins. */
  set(key: Input<string>, value: Input<Uint8Array<ArrayBuffer>>): void;
  /** Removes a key, and returns whether it was stored. */
  delete(key: Input<string>): boolean;
  /** Lists the entries whose keys start with `prefix`, from the store. A limit of 0 is 100. */
  list(prefix: Input<string>, cursor: Input<string>, limit: Input<number>): config.Page;
};

/** The operations of native programs that the operator has installed and granted to the tenant. It needs
 * the grant "extension", and is refused in an atomic call. */
export const extension = /* @__PURE__ */ native.imported("extension") as {
  /** Calls an operation. The payload and the answer are the operation's own business, and are 4 MiB at
   * most. A `timeout` above 0 shortens the operator's. If the program dies or the time runs out after
   * the operation has begun, the error is `uncertain`. */
  call(name: Input<string>, operation: Input<string>, payload: Input<Uint8Array<ArrayBuffer>>, timeout: Input<number>): Uint8Array<ArrayBuffer>;
};

export declare namespace fetch {
  interface Request {
    method: string;
    /** An absolute http or https URL. */
    url: string;
    /** At most 64 KiB, counting 32 bytes extra for each field. */
    headers: Array<http.Field>;
    /** The whole body, of 1 MiB at most, unless it is streamed. */
    body: Uint8Array<ArrayBuffer>;
    /** Set if the body follows through `write`: its length, or -1 if that is not known. */
    streamed: number | null;
  }
  interface Response {
    status: number;
    /** Such as "HTTP/2.0". */
    proto: string;
    headers: Array<http.Field>;
    /** The length of the body, or -1 if it is not known. */
    contentLength: number;
  }
}

/** Outbound HTTP, to the hosts in the manifest's `allow_hosts`. It needs no grant, and works in an atomic
 * call, where a rerun repeats it.
 *
 * Only `poll` waits, so a guest can have several requests under way. A forbidden host or address is
 * `denied`. A failure of the network or the server is `precondition`, and the server may have acted.
 * Redirects are the guest's to follow. */
export const fetch = /* @__PURE__ */ native.imported("fetch") as {
  /** Begins a request, and returns its handle. */
  start(request: Input<fetch.Request>): number;
  /** Offers the next piece of a streamed body, of 1 MiB at most. False means that it was not taken: poll,
   * and offer it again. Once the server has stopped listening, it fails. */
  write(handle: Input<number>, piece: Input<http.Chunk>): boolean;
  /** Returns the response, or none if it has not come yet. */
  head(handle: Input<number>): fetch.Response | null;
  /** Returns the next piece of the response's body, of 32 KiB at most, or none if it has not come yet. A
   * body that breaks off is an error, never an early end. */
  read(handle: Input<number>): http.Chunk | null;
  /** Waits until one of the call's requests has moved on since the last poll, or for `patience`. */
  poll(patience: Input<number>): void;
  /** Frees a handle, and abandons what is unfinished. The end of the call does the same. */
  close(handle: Input<number>): void;
};

export declare namespace featureFlags {
  /** Why a flag gave an answer. */
  type Reason = "missing" | "override" | "disabled" | "static" | "allowed" | "excluded" | "split" | "no-subject";
  interface Evaluation {
    /** Whether the flag is on for the subject. */
    on: boolean;
    variant: string;
    /** The variant's value as JSON: a boolean, a string, a number or an object. */
    value: string;
    reason: featureFlags.Reason;
    /** Whether the flag is from the cache because the store does not answer. */
    stale: boolean;
  }
}

/** The tenant's feature flags. It needs the grant "flags". */
export const featureFlags = /* @__PURE__ */ native.imported("featureFlags") as {
  /** Asks a flag about a subject, such as a user's id, which may be empty. Every host gives the same
   * answer. */
  evaluate(name: Input<string>, subject: Input<string>): featureFlags.Evaluation;
};

export declare namespace httpHandler {
  /** A request, without its body: `http.read` gives that. */
  interface Request {
    method: string;
    /** The path and query as they were sent, less the plugin's prefix. Need not be UTF-8. */
    target: Uint8Array<ArrayBuffer>;
    host: string;
    /** "http" or "https". */
    scheme: string;
    /** The client's address and port. */
    remoteAddr: string;
    /** Such as "HTTP/1.1". */
    proto: string;
    /** Fields of one name are adjacent, in the order in which they were sent. */
    headers: Array<http.Field>;
    /** The length of the body, or -1 if it is not known. */
    contentLength: number;
    metadata: Record<string, string>;
  }
}

export declare namespace http {
  /** One header line. A name may repeat. */
  interface Field {
    name: string;
    /** Need not be UTF-8. */
    value: Uint8Array<ArrayBuffer>;
  }
  /** The start of a response. */
  interface Head {
    /** From 200 to 999. */
    status: number;
    /** At most 64 KiB, counting 32 bytes extra for each field. */
    headers: Array<http.Field>;
  }
  /** The next piece of a response. The first part has the head, and no other part does. */
  interface Part {
    head: http.Head | null;
    body: Uint8Array<ArrayBuffer>;
  }
  /** The next piece of a request's body. */
  interface Chunk {
    data: Uint8Array<ArrayBuffer>;
    /** Set when nothing follows. */
    end: boolean;
  }
}

/** The request and the response of the HTTP call in progress. It needs no grant. In any other call its
 * functions fail with `precondition`. */
export const http = /* @__PURE__ */ native.imported("http") as {
  /** Waits for more of the request's body, and returns at most `max` bytes and at most 32 KiB. A body
   * that breaks off is an error, never an early end. */
  read(max: Input<number>): http.Chunk;
  /** Sends a part of the response ahead of the handler's return. With `flush` it goes to the client at
   * once. A small response needs no `send`: the handler returns it. */
  send(part: Input<http.Part>, flush: Input<boolean>): void;
  /** Says that the response is whole, for a handler that has more to do. A client that leaves after
   * this does not stop the call. The handler then returns an empty part. */
  end(): void;
};

/** Which messages each of the tenant's consumers has handled in the last 7 days. It needs the grant "inbox". */
export const inbox = /* @__PURE__ */ native.imported("inbox") as {
  /** Records a message as part of an atomic call's commit, and returns false if the consumer has had it
   * before. In any other call it is `precondition`. */
  first(consumer: Input<string>, id: Input<string>): boolean;
  seen(consumer: Input<string>, id: Input<string>): boolean;
};

export declare namespace jobHandler {
  interface Retry {
    failure: types.Failure;
    /** Replaces the queue's backoff. */
    delay: number | null;
  }
  /** How an attempt ended. A trap counts as `retry`. */
  type Outcome = { tag: "done"; value: Uint8Array<ArrayBuffer> } | { tag: "retry"; value: jobHandler.Retry } | { tag: "snooze"; value: number } | { tag: "permanent"; value: types.Failure };
}

/** The job that this call is handling. It needs no grant. In any other call its functions fail with
 * `precondition`. The host keeps the lease alive itself. */
export const job = /* @__PURE__ */ native.imported("job") as {
  /** Saves a checkpoint (up to 64 KiB) for the job's next attempt, progress (up to 1 KiB) for its status,
   * or both, and returns once they are stored. None leaves what was saved before. */
  save(checkpoint: Input<Uint8Array<ArrayBuffer> | null>, progress: Input<string | null>): void;
};

export declare namespace kv {
  interface Entry {
    key: string;
    value: Uint8Array<ArrayBuffer>;
    /** Changes with every write of the value and is never reused, even after a delete. Never 0. */
    version: number;
    expiresAt: Date | null;
  }
  /** When a `set` takes effect. */
  type Condition = "always" | "if-absent" | "if-present";
  interface Outcome {
    /** False if the write's condition did not hold. */
    written: boolean;
    /** The key's version now, written or not, or 0 if it is absent. */
    version: number;
  }
  interface Page {
    entries: Array<kv.Entry>;
    /** Continues the scan. Empty after the last page. */
    cursor: string;
  }
}

/** The tenant's keys and values. It needs the grant "kv".
 *
 * Each function is atomic for its key. A key is UTF-8 without NUL, of up to 512 bytes, and a value is any
 * bytes, up to 1 MiB. An expired key is absent at once. */
export const kv = /* @__PURE__ */ native.imported("kv") as {
  /** Returns the key's entry, or none. */
  get(key: Input<string>): kv.Entry | null;
  /** Returns an entry or none for each key, in order, from one snapshot. */
  getMany(keys: Input<Array<string>>): Array<kv.Entry | null>;
  /** Writes a value that expires after `ttl`, or never if that is 0. */
  set(key: Input<string>, value: Input<Uint8Array<ArrayBuffer>>, ttl: Input<number>, condition: Input<kv.Condition>): kv.Outcome;
  /** Writes a value if the key still has the given version. Version 0 means that it must be absent. */
  compareAndSwap(key: Input<string>, version: Input<number>, value: Input<Uint8Array<ArrayBuffer>>, ttl: Input<number>): kv.Outcome;
  /** Removes a key, and returns whether it was there. */
  delete(key: Input<string>): boolean;
  exists(key: Input<string>): boolean;
  /** Adds to a value that is decimal text, and returns the sum. An absent key starts from 0 and gets
   * `ttl`; a present one keeps its expiry. A value that is no number is `precondition`, and overflow
   * is `limit`. */
  increment(key: Input<string>, delta: Input<number>, ttl: Input<number>): number;
  /** Is `increment` without the sum. In an atomic call it does not read the key, so it never conflicts,
   * and a value that is no number fails the commit. */
  add(key: Input<string>, delta: Input<number>, ttl: Input<number>): void;
  /** Makes a key expire after `ttl`, and returns whether it was there. */
  expire(key: Input<string>, ttl: Input<number>): boolean;
  /** Removes a key's expiry, and returns whether the key was there. */
  persist(key: Input<string>): boolean;
  /** Lists the entries whose keys start with `prefix`, in the order of the keys' bytes. The first page
   * has an empty cursor, and a limit of 0 is 100. Without `values` every value is empty. A scan is not
   * a snapshot. */
  scan(prefix: Input<string>, values: Input<boolean>, cursor: Input<string>, limit: Input<number>): kv.Page;
};

export declare namespace lifecycle {
  /** A handler that the guest has. */
  interface Handler {
    /** "http", "job", "message" or "stream". */
    trigger: string;
    /** The queue, topic or stream that it handles. Empty for HTTP. */
    name: string;
  }
}

export declare namespace log {
  type Level = "debug" | "info" | "warn" | "error";
}

/** The call's log. It needs no grant. */
export const log = /* @__PURE__ */ native.imported("log") as {
  /** Adds a line. The host bounds how much of a call's log it keeps, and drops the rest without an error. */
  write(level: Input<log.Level>, message: Input<string>, attrs: Input<Array<types.Pair>>): void;
};

export declare namespace messageHandler {
  type Event = { tag: "message"; value: Uint8Array<ArrayBuffer> } | { tag: "invalidation"; value: pubsub.Invalidation } | { tag: "resync" };
}

export declare namespace pubsub {
  /** Names cached things that have changed. It has a tag or a key, and is up to 5 KiB as JSON. */
  interface Invalidation {
    tags: Array<string>;
    keys: Array<string>;
    /** The application's own, or empty. It is no cursor. */
    revision: string;
  }
  interface SignedUrl {
    url: string;
    expiresAt: Date;
  }
}

/** The tenant's topics. It needs the grant "pubsub".
 *
 * Delivery is at most once, to subscribers that are connected now. A topic is UTF-8 without NUL, of up
 * to 256 bytes. In an atomic call, messages go out after the commit. */
export const pubsub = /* @__PURE__ */ native.imported("pubsub") as {
  /** Sends up to 5 KiB. Success means that the provider accepted it, not that anyone heard it. */
  publish(topic: Input<string>, payload: Input<Uint8Array<ArrayBuffer>>): void;
  /** Publishes an invalidation. */
  invalidate(topic: Input<string>, event: Input<pubsub.Invalidation>): void;
  /** Returns a URL that serves up to 16 topics as server-sent events. It works for `ttl`: an hour if
   * that is 0, and 7 days at most. */
  presign(topics: Input<Array<string>>, ttl: Input<number>): pubsub.SignedUrl;
  /** Is `presign` for a URL that also stops working when a session ends. `session` is that session's secret. */
  presignForSession(topics: Input<Array<string>>, ttl: Input<number>, session: Input<string>): pubsub.SignedUrl;
};

export declare namespace queue {
  /** Visible jobs leave by priority, then first in, first out. */
  type Priority = "normal" | "high" | "low";
  type State = "ready" | "delayed" | "leased" | "succeeded" | "dead" | "cancelled";
  interface NewJob {
    queue: string;
    /** Up to 1 MiB. */
    payload: Uint8Array<ArrayBuffer>;
    /** Makes the enqueue idempotent for as long as the job's status is kept. Generated unless given. */
    id: string;
    /** A label on which a consumer can route. */
    kind: string;
    metadata: Record<string, string>;
    priority: queue.Priority;
    /** How long until the job is first visible; a year at most. */
    delay: number;
    /** Replaces the queue's setting for this job. */
    maxAttempts: number;
    /** Makes later jobs of this queue with the same dedup id duplicates, until the window ends or this
     * job dies or is cancelled. */
    dedupId: string;
    /** Five minutes unless given. */
    dedupWindow: number;
    /** Limits how many jobs of this queue with the same key run at once, across all hosts. */
    concurrencyKey: string;
    /** 1 unless given. */
    concurrencyLimit: number;
  }
  interface Enqueued {
    /** For a duplicate, the earlier job's id. */
    id: string;
    /** Whether an earlier job holds the id or the dedup id, so that nothing was added. */
    duplicate: boolean;
  }
  /** One attempt at a job. */
  interface Job {
    queue: string;
    id: string;
    kind: string;
    payload: Uint8Array<ArrayBuffer>;
    metadata: Record<string, string>;
    priority: queue.Priority;
    /** Counts from 1. */
    attempt: number;
    maxAttempts: number;
    /** What an earlier attempt saved, or empty. */
    checkpoint: Uint8Array<ArrayBuffer>;
    enqueuedAt: Date;
  }
  interface Lease {
    job: queue.Job;
    /** Extends or settles this lease. Once the lease has ended, using it is `precondition`. */
    receipt: string;
    until: Date;
  }
  interface FailedAttempt {
    attempt: number;
    at: Date;
    error: string;
  }
  /** What is known of a job. In a `list`, errors, result, payload and checkpoint are empty. */
  interface JobStatus {
    queue: string;
    id: string;
    state: queue.State;
    kind: string;
    priority: queue.Priority;
    /** Attempts started, the current one included. */
    attempts: number;
    maxAttempts: number;
    /** Why the latest failed attempt failed. Empty once the job has succeeded. */
    error: string;
    /** The latest failures, oldest first. */
    errors: Array<queue.FailedAttempt>;
    result: Uint8Array<ArrayBuffer>;
    /** None once it is past its retention. */
    payload: Uint8Array<ArrayBuffer> | null;
    checkpoint: Uint8Array<ArrayBuffer>;
    progress: string;
    metadata: Record<string, string>;
    dedupId: string;
    concurrencyKey: string;
    enqueuedAt: Date;
    visibleAt: Date | null;
    leaseUntil: Date | null;
    finishedAt: Date | null;
  }
  interface Page {
    jobs: Array<queue.JobStatus>;
    /** Continues the list. Empty after the last page. */
    cursor: string;
  }
  /** A queue's jobs by state. Finished jobs count while their status is kept. */
  interface Counts {
    ready: number;
    delayed: number;
    leased: number;
    succeeded: number;
    dead: number;
    cancelled: number;
    paused: boolean;
    /** How long the longest-waiting ready job has been visible. */
    oldestAge: number;
  }
}

/** The tenant's job queues, for producers and for consumers that lease jobs themselves. It needs the
 * grant "queue".
 *
 * A queue needs no declaring. Delivery is at least once. In requests, an empty string and a 0 stand for
 * "not given". */
export const queue = /* @__PURE__ */ native.imported("queue") as {
  /** Adds a job, and returns after the commit. */
  enqueue(job: Input<queue.NewJob>): queue.Enqueued;
  /** Adds jobs, of any queues, in order and in one commit. A malformed job fails alone. */
  enqueueMany(jobs: Input<Array<queue.NewJob>>): Array<{ tag: "ok"; value: queue.Enqueued } | { tag: "err"; value: types.Error }>;
  /** Leases up to `max` jobs (1 unless given) for `lease` (30 s unless given). If there are none, it
   * waits up to `wait` for one. */
  dequeue(queue: Input<string>, max: Input<number>, lease: Input<number>, wait: Input<number>): Array<queue.Lease>;
  /** Extends a lease from now, and returns its new end. It also saves a checkpoint and progress, if given. */
  heartbeat(receipt: Input<string>, lease: Input<number>, checkpoint: Input<Uint8Array<ArrayBuffer> | null>, progress: Input<string | null>): Date;
  /** Finishes a job. Like every settlement it is final, and succeeds again if it is repeated. */
  ack(receipt: Input<string>, result: Input<Uint8Array<ArrayBuffer>>): void;
  /** Spends an attempt. The job retries after `delay` or else a backoff, unless that was its last attempt
   * or `permanent` is set: then it is dead. */
  nack(receipt: Input<string>, reason: Input<string>, delay: Input<number | null>, permanent: Input<boolean>): void;
  /** Delays a job without spending an attempt. */
  snooze(receipt: Input<string>, delay: Input<number>): void;
  /** Gives a job back at once. It keeps its place, and no attempt is spent. */
  release(receipt: Input<string>): void;
  /** Finishes a job that is waiting or running, and returns false if it had finished already. An unknown
   * job is `not-found`. */
  cancel(queue: Input<string>, id: Input<string>): boolean;
  /** Describes a job. One that is unknown, or past its retention, is `not-found`. */
  status(queue: Input<string>, id: Input<string>): queue.JobStatus;
  /** Is `status`, once the job has finished or `timeout` (30 s unless given) has passed. */
  wait(queue: Input<string>, id: Input<string>, timeout: Input<number>): queue.JobStatus;
  /** Lists a queue's jobs by id. The first page has an empty cursor, and a limit of 0 is 100. */
  list(queue: Input<string>, state: Input<queue.State | null>, cursor: Input<string>, limit: Input<number>): queue.Page;
  stats(queue: Input<string>): queue.Counts;
};

export declare namespace ratelimit {
  type Algorithm = "token-bucket" | "sliding-window";
  /** Needs no declaring. Budgets belong to its name. */
  interface Policy {
    name: string;
    algorithm: ratelimit.Algorithm;
    /** How much a subject may spend in each period. */
    limit: number;
    period: number;
    /** How much a token bucket holds. 0 means the limit. */
    burst: number;
  }
  interface Request {
    policy: ratelimit.Policy;
    subject: string;
    /** 0 means 1. */
    cost: number;
    /** Allows the request if the store does not answer. */
    failOpen: boolean;
  }
  interface Decision {
    allowed: boolean;
    /** How much the request consumed. */
    granted: number;
    /** How much the budget holds when it is full. */
    limit: number;
    remaining: number;
    /** After a denial, how long until the request would be allowed. */
    retryAfter: number;
    /** How long until the budget is full. */
    reset: number;
    /** The store did not answer, and the request failed open. */
    degraded: boolean;
  }
}

/** A budget for each pair of policy and subject, shared by all hosts. It needs the grant "ratelimit".
 *
 * Each function is atomic for its pair. A denial is a result. In an atomic call these functions act at
 * once, so a rerun consumes again. */
export const ratelimit = /* @__PURE__ */ native.imported("ratelimit") as {
  /** Consumes the whole cost, or nothing. A cost that the budget can never hold is `limit`. */
  check(request: Input<ratelimit.Request>): ratelimit.Decision;
  /** Consumes as much of the cost as the budget has, and is allowed if that is anything. */
  take(request: Input<ratelimit.Request>): ratelimit.Decision;
  /** Says whether `check` would allow the request, and consumes nothing. */
  peek(request: Input<ratelimit.Request>): ratelimit.Decision;
  /** Gives back a cost that was consumed and not used. */
  refund(request: Input<ratelimit.Request>): ratelimit.Decision;
  /** Fills a subject's budget under the policy of that name. */
  reset(name: Input<string>, subject: Input<string>): void;
};

export declare namespace schedule {
  /** What becomes of occurrences that an outage has made over a minute late. */
  type OutagePolicy = "run-once" | "skip" | "catch-up";
  /** It has either `cron` or `at`. */
  interface Definition {
    /** Up to 128 bytes. */
    name: string;
    /** Five fields, or six with seconds first, or a shorthand such as "@daily" or "@every 90s". */
    cron: string;
    /** The IANA time zone of `cron`. UTC unless given. */
    zone: string;
    /** The instant of a one-off. */
    at: Date | null;
    onOutage: schedule.OutagePolicy;
    queue: string;
    /** Up to 64 KiB. */
    payload: Uint8Array<ArrayBuffer>;
    kind: string;
    metadata: Record<string, string>;
    priority: queue.Priority;
    maxAttempts: number;
  }
  interface Info {
    definition: schedule.Definition;
    /** The plugin whose manifest declares the schedule, or empty. */
    plugin: string;
    paused: boolean;
    /** None after the last occurrence. */
    nextAt: Date | null;
    /** The newest occurrence that became a job, and that job's id. */
    lastAt: Date | null;
    lastJob: string;
    /** How often in a row the next occurrence could not be enqueued, and why. */
    failures: number;
    error: string;
  }
  interface Page {
    /** Without their payloads. */
    schedules: Array<schedule.Info>;
    /** Continues the list. Empty after the last page. */
    cursor: string;
  }
}

/** The tenant's schedules, which enqueue jobs at set times. It needs the grant "schedule".
 *
 * Each occurrence becomes one job, however many hosts there are. Its metadata has the schedule's name
 * under "kiln.schedule" and the occurrence, in RFC 3339, under "kiln.scheduled_at". In requests, an empty
 * string and a 0 stand for "not given". */
export const schedule = /* @__PURE__ */ native.imported("schedule") as {
  /** Makes or replaces a schedule. Unless its times change it keeps its place. One that a manifest
   * declares is `precondition`. */
  set(definition: Input<schedule.Definition>): schedule.Info;
  /** Inspects a schedule. One that does not exist is `not-found`. */
  status(name: Input<string>): schedule.Info;
  /** Lists schedules in the order of their names' bytes. A limit of 0 is 100. */
  list(cursor: Input<string>, limit: Input<number>): schedule.Page;
  pause(name: Input<string>): schedule.Info;
  /** Goes on with the next occurrence after now. */
  resume(name: Input<string>): schedule.Info;
  /** Enqueues the schedule's job now, and returns its id. */
  run(name: Input<string>): string;
  /** Removes a schedule, and returns whether it was there. One that a manifest declares is
   * `precondition`. */
  delete(name: Input<string>): boolean;
};

/** The tenant's secrets, which nobody but its guests can read. It needs the grant "secrets". */
export const secrets = /* @__PURE__ */ native.imported("secrets") as {
  /** Returns the secret's value, or none. */
  get(name: Input<string>): Uint8Array<ArrayBuffer> | null;
};

export declare namespace sql {
  type Dialect = "postgres" | "sqlite";
  /** What has no case of its own, such as a numeric or JSON, is text. */
  type Value = { tag: "null" } | { tag: "boolean"; value: boolean } | { tag: "integer"; value: number } | { tag: "real"; value: number } | { tag: "text"; value: string } | { tag: "bytes"; value: Uint8Array<ArrayBuffer> } | { tag: "timestamp"; value: Date };
  interface Statement {
    /** Without one, the statement is a transaction of its own. */
    transaction: number | null;
    /** One statement, whose parameters are $1, $2 and so on. */
    text: string;
    args: Array<sql.Value>;
  }
  interface Executed {
    rowsAffected: number;
    /** On SQLite only. */
    lastInsertId: number | null;
  }
  interface Column {
    name: string;
    /** The database's name for its type, or empty. */
    typeName: string;
  }
  /** Some rows of a result. */
  interface Batch {
    /** The values of each row in turn. */
    values: Array<sql.Value>;
    /** Where the rest is. Without one the result has ended, and its cursor is closed. */
    cursor: number | null;
  }
  interface Answer {
    columns: Array<sql.Column>;
    first: sql.Batch;
  }
  /** SQLite is always serializable. */
  type Isolation = "standard" | "read-committed" | "repeatable-read" | "serializable";
  /** What an outbox event becomes. */
  type Target = "queue" | "stream";
  interface Event {
    /** Becomes the job's id, or the record's event id. It is generated if empty. */
    id: string;
    target: sql.Target;
    /** The queue or the stream. */
    destination: string;
    /** Unless it is empty, keeps the event behind the earlier ones that have it. Also a record's key. */
    key: string;
    /** A job's kind. */
    kind: string;
    payload: Uint8Array<ArrayBuffer>;
    metadata: Record<string, string>;
  }
}

/** The tenant's own database. It needs the grant "sql".
 *
 * A connection is lent for one statement or one transaction, and keeps nothing of it. Transactions and
 * cursors are handles, which end with the call: what was not committed is rolled back. An atomic call may
 * only read. Where the database gave a SQLSTATE, an error's message ends as in "(SQLSTATE 23505)". */
export const sql = /* @__PURE__ */ native.imported("sql") as {
  getDialect(): sql.Dialect;
  execute(statement: Input<sql.Statement>): sql.Executed;
  /** Runs a statement that has a result. One that is a transaction of its own commits when its cursor closes. */
  query(statement: Input<sql.Statement>): sql.Answer;
  /** Returns the next rows. An error closes the cursor. */
  fetch(cursor: Input<number>): sql.Batch;
  /** Drops the rest of a result. */
  close(cursor: Input<number>): void;
  /** Returns a transaction. */
  begin(isolation: Input<sql.Isolation>, readOnly: Input<boolean>): number;
  /** Ends a transaction. After any error but `uncertain`, nothing of it was stored. */
  commit(transaction: Input<number>): void;
  rollback(transaction: Input<number>): void;
  /** Records a message in the inbox, as part of a transaction, and says whether this is the first time for
   * that consumer. It is `denied` in a pub/sub handler, whose messages have no ids and never repeat. */
  recordMessage(transaction: Input<number>, consumer: Input<string>, id: Input<string>): boolean;
  /** Puts an event in the outbox, as part of a transaction, and returns its id. */
  addEvent(transaction: Input<number>, event: Input<sql.Event>): string;
};

export declare namespace streamHandler {
  /** Records in order, all of one partition. None has been handled by the group before. */
  interface Batch {
    name: string;
    group: string;
    /** The consumer's name for an inbox of the handler's own, such as the one in its SQL database. */
    inbox: string;
    records: Array<streams.StoredRecord>;
  }
  interface Setback {
    failure: types.Failure;
    /** The index of the record that failed, if all before it were handled. Without one, the host finds
     * the record by delivering them one at a time. */
    at: number | null;
    /** No later attempt can succeed, as when the record cannot be decoded. */
    permanent: boolean;
  }
}

export declare namespace streams {
  type Model = "commit" | "ack";
  interface NewRecord {
    /** Records with one key go to one partition, and so keep their order. */
    key: Uint8Array<ArrayBuffer>;
    payload: Uint8Array<ArrayBuffer>;
    metadata: Record<string, string>;
    /** A consumer's inbox lets only the first record with this id through. May be empty. */
    eventId: string;
  }
  interface Place {
    partition: number;
    offset: number;
    /** An ack-stream's entry has this in place of the two above. */
    id: string;
  }
  interface StoredRecord {
    content: streams.NewRecord;
    place: streams.Place;
    time: Date;
    /** What an inbox knows it by: its event id, or else its place in this incarnation of the stream. */
    messageId: string;
    /** In a group of an ack-stream, how often it has been delivered. */
    deliveries: number;
    /** From `poll`: commits this record and all before it on its partition. */
    receipt: string;
    /** Why another producer's record cannot be decoded, or empty. */
    damage: string;
  }
  interface Page {
    records: Array<streams.StoredRecord>;
    /** Continues the read. It is there at the end too. */
    cursor: string;
  }
  interface Delivery {
    records: Array<streams.StoredRecord>;
    /** The consumer's name under which to record them in an inbox. */
    inbox: string;
  }
  interface PendingEntry {
    id: string;
    consumer: string;
    idle: number;
    deliveries: number;
  }
  interface PendingPage {
    entries: Array<streams.PendingEntry>;
    /** Empty after the last page. */
    cursor: string;
  }
  /** Which of an ack-stream's oldest entries go. */
  type Cut = { tag: "acked" } | { tag: "keep"; value: number } | { tag: "before"; value: string };
}

/** The tenant's streams. It needs the grant "stream". To consume one, a `[[stream]]` trigger is simpler.
 *
 * A position is "earliest" (or empty), "latest", an RFC 3339 time, an offset of a commit-stream in decimal,
 * or an entry's id in an ack-stream. A `max` or `limit` of 0 is 100. */
export const streams = /* @__PURE__ */ native.imported("streams") as {
  /** Makes a stream, and returns false if it was there. Zeros stand for 4 partitions and 7 days. */
  create(name: Input<string>, model: Input<streams.Model>, partitions: Input<number>, maxAge: Input<number>): boolean;
  /** Adds records in order. In an atomic call they are staged, and no places are returned. */
  append(name: Input<string>, records: Input<Array<streams.NewRecord>>): Array<streams.Place>;
  /** Reads without a group, from a cursor or, if that is empty, from a position. */
  read(name: Input<string>, start: Input<string>, cursor: Input<string>, max: Input<number>, wait: Input<number>): streams.Page;
  /** Returns how many records a stream holds. */
  depth(name: Input<string>): number;
  /** Returns how many records a group has yet to acknowledge or commit. */
  lag(name: Input<string>, group: Input<string>): number;
  /** Makes a group at a position, and returns false if it was there. */
  createGroup(name: Input<string>, group: Input<string>, start: Input<string>): boolean;
  /** Makes entries of an ack-stream that the group has never had pending for a consumer. */
  readGroup(name: Input<string>, group: Input<string>, consumer: Input<string>, max: Input<number>, wait: Input<number>): streams.Delivery;
  /** Takes over pending entries that have been idle. */
  claim(name: Input<string>, group: Input<string>, consumer: Input<string>, minIdle: Input<number>, max: Input<number>): streams.Delivery;
  /** Restarts the idle time of those entries that the consumer still has, and counts them. */
  touch(name: Input<string>, group: Input<string>, consumer: Input<string>, ids: Input<Array<string>>): number;
  /** Acknowledges entries, and counts those that were pending. */
  ack(name: Input<string>, group: Input<string>, ids: Input<Array<string>>): number;
  pending(name: Input<string>, group: Input<string>, cursor: Input<string>, limit: Input<number>): streams.PendingPage;
  /** Removes entries of an ack-stream, and counts them. */
  trim(name: Input<string>, cut: Input<streams.Cut>): number;
  /** Joins a commit-stream's group for `lease` (30 s if 0), and returns the first uncommitted records of
   * the member's partitions. */
  poll(name: Input<string>, group: Input<string>, member: Input<string>, lease: Input<number>, max: Input<number>, wait: Input<number>): streams.Delivery;
  /** Moves the group past records. It is `precondition` if the member has lost one of their partitions. */
  commit(name: Input<string>, group: Input<string>, receipts: Input<Array<string>>): void;
  /** Gives a member's partitions up at once. */
  leave(name: Input<string>, group: Input<string>, member: Input<string>): void;
};

/** Spans in the call's trace, and the plugin's own metrics. It needs no grant. Nothing here is staged, so
 * an atomic call that runs again is counted again. */
export const telemetry = /* @__PURE__ */ native.imported("telemetry") as {
  /** Starts a span under `parent`, or under the call if that is 0. Host functions appear under the newest
   * span that is open. It returns 0 if the call is not traced or has had its 1,000 spans.
   *
   * A name and a key are cut at 128 bytes and a value at 1,024. A span keeps 32 attributes, of 4 KiB
   * together. */
  startSpan(name: Input<string>, parent: Input<number>, attrs: Input<Array<types.Pair>>): number;
  /** Adds attributes to a span and ends it, as failed if `failure` is not empty. It does nothing for 0, or
   * for a span that has ended. A span that is left open ends with its call. */
  endSpan(span: Input<number>, attrs: Input<Array<types.Pair>>, failure: Input<string>): void;
  /** Adds to a counter. The amount is not negative.
   *
   * A metric's name is up to 64 of a-z, 0-9, "_" and ".", and begins with a letter. It has up to 8
   * labels, whose keys are such names without ".", and whose values are up to 128 bytes. A new series
   * fails with `limit` if the tenant has all that it may have. */
  count(name: Input<string>, amount: Input<number>, labels: Input<Array<types.Pair>>): void;
  /** Sets a gauge. Each host has its own. */
  gauge(name: Input<string>, value: Input<number>, labels: Input<Array<types.Pair>>): void;
  /** Adds a value to a histogram, whose buckets run from 0.001 to 1,000,000. The value is not negative. */
  observe(name: Input<string>, value: Input<number>, labels: Input<Array<types.Pair>>): void;
};

export declare namespace types {
  /** A named piece of text. */
  interface Pair {
    key: string;
    value: string;
  }
  /** Why an operation failed. A miss, a lost compare-and-swap and a duplicate are results, and have no
   * code. */
  type Code = "invalid" | "not-found" | "precondition" | "limit" | "denied" | "not-configured" | "throttled" | "unavailable" | "uncertain" | "internal";
  /** A failed host function. */
  interface Error {
    code: types.Code;
    message: string;
    /** Whether the same request may be sent again. */
    retryable: boolean;
    /** How long to wait before that, or 0. */
    wait: number;
  }
  /** A failed handler: an error that it returned, a panic or an uncaught exception. */
  interface Failure {
    message: string;
    /** The guest's own stack trace, or empty. */
    stack: string;
  }
}

/** What the host calls. */
export interface Exports {
  httpHandler: {
    handle(request: httpHandler.Request, timeout: number): Input<{ tag: "ok"; value: http.Part } | { tag: "err"; value: types.Failure }>;
  };
  jobHandler: {
    handle(job: queue.Job, timeout: number): Input<jobHandler.Outcome>;
  };
  lifecycle: {
    init(input: Uint8Array<ArrayBuffer>): Input<{ tag: "ok"; value: Array<lifecycle.Handler> } | { tag: "err"; value: types.Failure }>;
  };
  messageHandler: {
    handle(topic: string, event: messageHandler.Event, timeout: number): Input<{ tag: "ok" } | { tag: "err"; value: types.Failure }>;
  };
  streamHandler: {
    handle(batch: streamHandler.Batch, timeout: number): Input<{ tag: "ok" } | { tag: "err"; value: streamHandler.Setback }>;
  };
}

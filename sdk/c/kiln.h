// Code generated from wit/ by `make generate`. DO NOT EDIT.

// The SDK for Kiln plugins. Define kiln_setup, and compile kiln.c with your code.
//
// A host function returns NULL, or the error. It writes its result to `out`, which may be NULL. Whatever
// the SDK gives you is valid until the handler returns, and is not yours to free. It keeps none of the
// pointers that you pass, except a handler's name.

#ifndef KILN_H
#define KILN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// UTF-8 text. It does not end with a zero.
typedef struct {
    const char *ptr;
    size_t len;
} kiln_string_t;

/// Any bytes.
typedef kiln_string_t kiln_bytes_t;

/// The two arguments that printf's "%.*s" takes.
#define KILN_FMT(string) (int)(string).len, (string).ptr
/// Returns from the function if the call fails.
#define KILN_TRY(call) do { const kiln_error_t *kiln_failed = (call); if (kiln_failed) return kiln_failed; } while (0)
/// A list of pairs, such as a metric's labels: KILN_PAIRS({kiln_str("plan"), plan}).
#define KILN_PAIRS(...) ((kiln_list_pair_t){(kiln_pair_t[]){__VA_ARGS__}, sizeof((kiln_pair_t[]){__VA_ARGS__}) / sizeof(kiln_pair_t)})
#define KILN_NO_PAIRS ((kiln_list_pair_t){NULL, 0})
#define KILN_PRINTF(n) __attribute__((format(printf, n, n + 1)))

#define KILN_MILLISECOND INT64_C(1000000)
#define KILN_SECOND (1000 * KILN_MILLISECOND)
#define KILN_MINUTE (60 * KILN_SECOND)
#define KILN_HOUR (60 * KILN_MINUTE)

// ---- kiln:host/log@1.0.0 ----

enum {
    KILN_LOG_LEVEL_DEBUG,
    KILN_LOG_LEVEL_INFO,
    KILN_LOG_LEVEL_WARN,
    KILN_LOG_LEVEL_ERROR,
};
typedef uint8_t kiln_log_level_t;

/// A named piece of text.
typedef struct {
    kiln_string_t key;
    kiln_string_t value;
} kiln_pair_t;

typedef struct {
    const kiln_pair_t *ptr;
    size_t len;
} kiln_list_pair_t;

enum {
    /// The request is malformed.
    KILN_CODE_INVALID,
    /// The thing to act on does not exist.
    KILN_CODE_NOT_FOUND,
    /// The state does not allow the request, such as a stale receipt.
    KILN_CODE_PRECONDITION,
    /// The request is past a stated bound.
    KILN_CODE_LIMIT,
    /// The plugin may not do this, or may not do it now.
    KILN_CODE_DENIED,
    /// The operator has not set up what the request needs.
    KILN_CODE_NOT_CONFIGURED,
    /// The request may be repeated after the error's wait.
    KILN_CODE_THROTTLED,
    /// Nothing was done, and the request may be repeated.
    KILN_CODE_UNAVAILABLE,
    /// A commit was sent and no answer came. Repeat only what is idempotent.
    KILN_CODE_UNCERTAIN,
    /// A fault in Kiln.
    KILN_CODE_INTERNAL,
};
/// Why an operation failed. A miss, a lost compare-and-swap and a duplicate are results, and have no
/// code.
typedef uint8_t kiln_code_t;

/// A length of time, in nanoseconds.
typedef int64_t kiln_duration_t;

/// A failed host function.
typedef struct {
    kiln_code_t code;
    kiln_string_t message;
    /// Whether the same request may be sent again.
    bool retryable;
    /// How long to wait before that, or 0.
    kiln_duration_t wait;
} kiln_error_t;

/// Adds a line. The host bounds how much of a call's log it keeps, and drops the rest without an error.
const kiln_error_t *kiln_log_write(kiln_log_level_t level, kiln_string_t message, kiln_list_pair_t attrs);

// ---- kiln:host/kv@1.0.0 ----

/// A moment, in microseconds since 1970-01-01T00:00:00Z.
typedef int64_t kiln_instant_t;

typedef struct {
    bool present;
    kiln_instant_t value;
} kiln_option_instant_t;

typedef struct {
    kiln_string_t key;
    kiln_bytes_t value;
    /// Changes with every write of the value and is never reused, even after a delete. Never 0.
    int64_t version;
    kiln_option_instant_t expires_at;
} kiln_kv_entry_t;

typedef struct {
    bool present;
    kiln_kv_entry_t value;
} kiln_option_kv_entry_t;

/// Returns the key's entry, or none.
const kiln_error_t *kiln_kv_get(kiln_string_t key, kiln_option_kv_entry_t *out);

typedef struct {
    const kiln_string_t *ptr;
    size_t len;
} kiln_list_string_t;

typedef struct {
    const kiln_option_kv_entry_t *ptr;
    size_t len;
} kiln_list_option_kv_entry_t;

/// Returns an entry or none for each key, in order, from one snapshot.
const kiln_error_t *kiln_kv_get_many(kiln_list_string_t keys, kiln_list_option_kv_entry_t *out);

enum {
    KILN_KV_CONDITION_ALWAYS,
    KILN_KV_CONDITION_IF_ABSENT,
    KILN_KV_CONDITION_IF_PRESENT,
};
/// When a `set` takes effect.
typedef uint8_t kiln_kv_condition_t;

typedef struct {
    /// False if the write's condition did not hold.
    bool written;
    /// The key's version now, written or not, or 0 if it is absent.
    int64_t version;
} kiln_kv_outcome_t;

/// Writes a value that expires after `ttl`, or never if that is 0.
const kiln_error_t *kiln_kv_set(kiln_string_t key, kiln_bytes_t value, kiln_duration_t ttl, kiln_kv_condition_t condition, kiln_kv_outcome_t *out);

/// Writes a value if the key still has the given version. Version 0 means that it must be absent.
const kiln_error_t *kiln_kv_compare_and_swap(kiln_string_t key, int64_t version, kiln_bytes_t value, kiln_duration_t ttl, kiln_kv_outcome_t *out);

/// Removes a key, and returns whether it was there.
const kiln_error_t *kiln_kv_delete(kiln_string_t key, bool *out);

const kiln_error_t *kiln_kv_exists(kiln_string_t key, bool *out);

/// Adds to a value that is decimal text, and returns the sum. An absent key starts from 0 and gets
/// `ttl`; a present one keeps its expiry. A value that is no number is `precondition`, and overflow
/// is `limit`.
const kiln_error_t *kiln_kv_increment(kiln_string_t key, int64_t delta, kiln_duration_t ttl, int64_t *out);

/// Is `increment` without the sum. In an atomic call it does not read the key, so it never conflicts,
/// and a value that is no number fails the commit.
const kiln_error_t *kiln_kv_add(kiln_string_t key, int64_t delta, kiln_duration_t ttl);

/// Makes a key expire after `ttl`, and returns whether it was there.
const kiln_error_t *kiln_kv_expire(kiln_string_t key, kiln_duration_t ttl, bool *out);

/// Removes a key's expiry, and returns whether the key was there.
const kiln_error_t *kiln_kv_persist(kiln_string_t key, bool *out);

typedef struct {
    const kiln_kv_entry_t *ptr;
    size_t len;
} kiln_list_kv_entry_t;

typedef struct {
    kiln_list_kv_entry_t entries;
    /// Continues the scan. Empty after the last page.
    kiln_string_t cursor;
} kiln_kv_page_t;

/// Lists the entries whose keys start with `prefix`, in the order of the keys' bytes. The first page
/// has an empty cursor, and a limit of 0 is 100. Without `values` every value is empty. A scan is not
/// a snapshot.
const kiln_error_t *kiln_kv_scan(kiln_string_t prefix, bool values, kiln_string_t cursor, int32_t limit, kiln_kv_page_t *out);

// ---- kiln:host/queue@1.0.0 ----

/// Text that travels beside a payload. Keys are unique.
typedef kiln_list_pair_t kiln_metadata_t;

enum {
    KILN_QUEUE_PRIORITY_NORMAL,
    KILN_QUEUE_PRIORITY_HIGH,
    KILN_QUEUE_PRIORITY_LOW,
};
/// Visible jobs leave by priority, then first in, first out.
typedef uint8_t kiln_queue_priority_t;

typedef struct {
    kiln_string_t queue;
    /// Up to 1 MiB.
    kiln_bytes_t payload;
    /// Makes the enqueue idempotent for as long as the job's status is kept. Generated unless given.
    kiln_string_t id;
    /// A label on which a consumer can route.
    kiln_string_t kind;
    kiln_metadata_t metadata;
    kiln_queue_priority_t priority;
    /// How long until the job is first visible; a year at most.
    kiln_duration_t delay;
    /// Replaces the queue's setting for this job.
    int32_t max_attempts;
    /// Makes later jobs of this queue with the same dedup id duplicates, until the window ends or this
    /// job dies or is cancelled.
    kiln_string_t dedup_id;
    /// Five minutes unless given.
    kiln_duration_t dedup_window;
    /// Limits how many jobs of this queue with the same key run at once, across all hosts.
    kiln_string_t concurrency_key;
    /// 1 unless given.
    int32_t concurrency_limit;
} kiln_queue_new_job_t;

typedef struct {
    /// For a duplicate, the earlier job's id.
    kiln_string_t id;
    /// Whether an earlier job holds the id or the dedup id, so that nothing was added.
    bool duplicate;
} kiln_queue_enqueued_t;

/// Adds a job, and returns after the commit.
const kiln_error_t *kiln_queue_enqueue(const kiln_queue_new_job_t *job, kiln_queue_enqueued_t *out);

typedef struct {
    const kiln_queue_new_job_t *ptr;
    size_t len;
} kiln_list_queue_new_job_t;

typedef struct {
    bool failed;
    union {
        kiln_queue_enqueued_t ok;
        kiln_error_t err;
    };
} kiln_result_queue_enqueued_error_t;

typedef struct {
    const kiln_result_queue_enqueued_error_t *ptr;
    size_t len;
} kiln_list_result_queue_enqueued_error_t;

/// Adds jobs, of any queues, in order and in one commit. A malformed job fails alone.
const kiln_error_t *kiln_queue_enqueue_many(kiln_list_queue_new_job_t jobs, kiln_list_result_queue_enqueued_error_t *out);

/// One attempt at a job.
typedef struct {
    kiln_string_t queue;
    kiln_string_t id;
    kiln_string_t kind;
    kiln_bytes_t payload;
    kiln_metadata_t metadata;
    kiln_queue_priority_t priority;
    /// Counts from 1.
    int32_t attempt;
    int32_t max_attempts;
    /// What an earlier attempt saved, or empty.
    kiln_bytes_t checkpoint;
    kiln_instant_t enqueued_at;
} kiln_queue_job_t;

typedef struct {
    kiln_queue_job_t job;
    /// Extends or settles this lease. Once the lease has ended, using it is `precondition`.
    kiln_string_t receipt;
    kiln_instant_t until;
} kiln_queue_lease_t;

typedef struct {
    const kiln_queue_lease_t *ptr;
    size_t len;
} kiln_list_queue_lease_t;

/// Leases up to `max` jobs (1 unless given) for `lease` (30 s unless given). If there are none, it
/// waits up to `wait` for one.
const kiln_error_t *kiln_queue_dequeue(kiln_string_t queue, int32_t max, kiln_duration_t lease, kiln_duration_t wait, kiln_list_queue_lease_t *out);

typedef struct {
    bool present;
    kiln_bytes_t value;
} kiln_option_bytes_t;

typedef struct {
    bool present;
    kiln_string_t value;
} kiln_option_string_t;

/// Extends a lease from now, and returns its new end. It also saves a checkpoint and progress, if given.
const kiln_error_t *kiln_queue_heartbeat(kiln_string_t receipt, kiln_duration_t lease, kiln_option_bytes_t checkpoint, kiln_option_string_t progress, kiln_instant_t *out);

/// Finishes a job. Like every settlement it is final, and succeeds again if it is repeated.
const kiln_error_t *kiln_queue_ack(kiln_string_t receipt, kiln_bytes_t result);

typedef struct {
    bool present;
    kiln_duration_t value;
} kiln_option_duration_t;

/// Spends an attempt. The job retries after `delay` or else a backoff, unless that was its last attempt
/// or `permanent` is set: then it is dead.
const kiln_error_t *kiln_queue_nack(kiln_string_t receipt, kiln_string_t reason, kiln_option_duration_t delay, bool permanent);

/// Delays a job without spending an attempt.
const kiln_error_t *kiln_queue_snooze(kiln_string_t receipt, kiln_duration_t delay);

/// Gives a job back at once. It keeps its place, and no attempt is spent.
const kiln_error_t *kiln_queue_release(kiln_string_t receipt);

/// Finishes a job that is waiting or running, and returns false if it had finished already. An unknown
/// job is `not-found`.
const kiln_error_t *kiln_queue_cancel(kiln_string_t queue, kiln_string_t id, bool *out);

enum {
    KILN_QUEUE_STATE_READY,
    /// Also a job that is snoozed or waits for a retry.
    KILN_QUEUE_STATE_DELAYED,
    KILN_QUEUE_STATE_LEASED,
    KILN_QUEUE_STATE_SUCCEEDED,
    KILN_QUEUE_STATE_DEAD,
    KILN_QUEUE_STATE_CANCELLED,
};
typedef uint8_t kiln_queue_state_t;

typedef struct {
    int32_t attempt;
    kiln_instant_t at;
    kiln_string_t error;
} kiln_queue_failed_attempt_t;

typedef struct {
    const kiln_queue_failed_attempt_t *ptr;
    size_t len;
} kiln_list_queue_failed_attempt_t;

/// What is known of a job. In a `list`, errors, result, payload and checkpoint are empty.
typedef struct {
    kiln_string_t queue;
    kiln_string_t id;
    kiln_queue_state_t state;
    kiln_string_t kind;
    kiln_queue_priority_t priority;
    /// Attempts started, the current one included.
    int32_t attempts;
    int32_t max_attempts;
    /// Why the latest failed attempt failed. Empty once the job has succeeded.
    kiln_string_t error;
    /// The latest failures, oldest first.
    kiln_list_queue_failed_attempt_t errors;
    kiln_bytes_t result;
    /// None once it is past its retention.
    kiln_option_bytes_t payload;
    kiln_bytes_t checkpoint;
    kiln_string_t progress;
    kiln_metadata_t metadata;
    kiln_string_t dedup_id;
    kiln_string_t concurrency_key;
    kiln_instant_t enqueued_at;
    kiln_option_instant_t visible_at;
    kiln_option_instant_t lease_until;
    kiln_option_instant_t finished_at;
} kiln_queue_job_status_t;

/// Describes a job. One that is unknown, or past its retention, is `not-found`.
const kiln_error_t *kiln_queue_status(kiln_string_t queue, kiln_string_t id, kiln_queue_job_status_t *out);

/// Is `status`, once the job has finished or `timeout` (30 s unless given) has passed.
const kiln_error_t *kiln_queue_wait(kiln_string_t queue, kiln_string_t id, kiln_duration_t timeout, kiln_queue_job_status_t *out);

typedef struct {
    bool present;
    kiln_queue_state_t value;
} kiln_option_queue_state_t;

typedef struct {
    const kiln_queue_job_status_t *ptr;
    size_t len;
} kiln_list_queue_job_status_t;

typedef struct {
    kiln_list_queue_job_status_t jobs;
    /// Continues the list. Empty after the last page.
    kiln_string_t cursor;
} kiln_queue_page_t;

/// Lists a queue's jobs by id. The first page has an empty cursor, and a limit of 0 is 100.
const kiln_error_t *kiln_queue_list(kiln_string_t queue, kiln_option_queue_state_t state, kiln_string_t cursor, int32_t limit, kiln_queue_page_t *out);

/// A queue's jobs by state. Finished jobs count while their status is kept.
typedef struct {
    int64_t ready;
    int64_t delayed;
    int64_t leased;
    int64_t succeeded;
    int64_t dead;
    int64_t cancelled;
    bool paused;
    /// How long the longest-waiting ready job has been visible.
    kiln_duration_t oldest_age;
} kiln_queue_counts_t;

const kiln_error_t *kiln_queue_stats(kiln_string_t queue, kiln_queue_counts_t *out);

// ---- kiln:host/blob@1.0.0 ----

/// A download has the first three as headers. Each may be empty.
typedef struct {
    kiln_string_t content_type;
    kiln_string_t cache_control;
    kiln_string_t content_disposition;
    kiln_metadata_t metadata;
} kiln_blob_attributes_t;

/// Decided when a write commits. One that does not hold is `precondition`.
typedef struct {
    bool if_absent;
    /// The ETag that the object must have, or empty.
    kiln_string_t if_match;
} kiln_blob_conditions_t;

/// An object that is about to be written.
typedef struct {
    kiln_string_t key;
    kiln_blob_attributes_t attributes;
    kiln_blob_conditions_t conditions;
    /// In hex, or empty. A body with another digest is `invalid`.
    kiln_string_t sha256;
} kiln_blob_target_t;

typedef struct {
    kiln_string_t key;
    int64_t size;
    /// Opaque. It changes with every write.
    kiln_string_t etag;
    kiln_instant_t modified_at;
} kiln_blob_summary_t;

typedef struct {
    kiln_blob_summary_t summary;
    /// In hex. Empty only after a native upload that named none.
    kiln_string_t sha256;
    kiln_blob_attributes_t attributes;
} kiln_blob_info_t;

const kiln_error_t *kiln_blob_put(const kiln_blob_target_t *target, kiln_bytes_t body, kiln_blob_info_t *out);

typedef struct {
    kiln_blob_info_t info;
    kiln_bytes_t body;
} kiln_blob_object_t;

typedef struct {
    bool present;
    kiln_blob_object_t value;
} kiln_option_blob_object_t;

/// Returns at most `length` bytes from `offset`, or none for a miss. A length of 0 is all the rest.
const kiln_error_t *kiln_blob_get(kiln_string_t key, int64_t offset, int64_t length, kiln_option_blob_object_t *out);

typedef struct {
    bool present;
    kiln_blob_info_t value;
} kiln_option_blob_info_t;

const kiln_error_t *kiln_blob_head(kiln_string_t key, kiln_option_blob_info_t *out);

typedef struct {
    const kiln_blob_summary_t *ptr;
    size_t len;
} kiln_list_blob_summary_t;

typedef struct {
    kiln_list_blob_summary_t objects;
    /// Continues the list. Empty after the last page.
    kiln_string_t cursor;
} kiln_blob_page_t;

/// Lists the objects whose keys start with `prefix`, in the order of the keys' bytes. The first page
/// has an empty cursor, and a limit of 0 is 100.
const kiln_error_t *kiln_blob_list_objects(kiln_string_t prefix, kiln_string_t cursor, int32_t limit, kiln_blob_page_t *out);

/// Removes an object, and does not say whether there was one.
const kiln_error_t *kiln_blob_delete(kiln_string_t key);

typedef struct {
    bool present;
    kiln_blob_attributes_t value;
} kiln_option_blob_attributes_t;

/// Copies an object with its attributes, or with the given ones instead. An absent source is `not-found`.
const kiln_error_t *kiln_blob_copy(kiln_string_t source, kiln_string_t key, kiln_option_blob_attributes_t attributes, const kiln_blob_conditions_t *conditions, kiln_blob_info_t *out);

typedef struct {
    uint32_t handle;
    kiln_blob_info_t info;
} kiln_blob_reader_t;

/// Opens the object as it is now. An absent one is `not-found`.
const kiln_error_t *kiln_blob_open(kiln_string_t key, kiln_blob_reader_t *out);

/// Returns at most `max` bytes, and at most 64 KiB, from `offset` in a reader's object. Only past its
/// last byte does it return none. Reading in order is cheapest.
const kiln_error_t *kiln_blob_read(uint32_t handle, int64_t offset, uint32_t max, kiln_bytes_t *out);

/// Returns the handle of a writer. Nobody sees the object before `commit`.
const kiln_error_t *kiln_blob_create(const kiln_blob_target_t *target, uint32_t *out);

const kiln_error_t *kiln_blob_write(uint32_t handle, kiln_bytes_t data);

/// Makes a writer's object visible, and frees the handle even if it fails.
const kiln_error_t *kiln_blob_commit(uint32_t handle, kiln_blob_info_t *out);

/// Frees a reader, or abandons a writer. The end of the call does the same.
const kiln_error_t *kiln_blob_close(uint32_t handle);

/// A bearer credential for one key and method.
typedef struct {
    kiln_string_t url;
    kiln_instant_t expires_at;
    /// Completes a native upload, and is otherwise empty.
    kiln_string_t upload;
} kiln_blob_presigned_t;

/// Returns a URL for GET and HEAD. A `ttl` of 0 is 15 minutes. A native URL is S3's own.
const kiln_error_t *kiln_blob_presign_download(kiln_string_t key, kiln_duration_t ttl, bool native, kiln_blob_presigned_t *out);

/// Returns a URL for PUT. A `max-bytes` of 0 is the operator's limit. A native upload must be completed.
const kiln_error_t *kiln_blob_presign_upload(const kiln_blob_target_t *target, kiln_duration_t ttl, int64_t max_bytes, bool native, kiln_blob_presigned_t *out);

/// Checks what was sent to a native URL, and makes it visible.
const kiln_error_t *kiln_blob_complete_upload(kiln_string_t upload, kiln_blob_info_t *out);

// ---- kiln:host/auth@1.0.0 ----

/// Returns a salted Argon2id hash, as a PHC string. It needs no store.
const kiln_error_t *kiln_auth_hash_password(kiln_bytes_t password, kiln_string_t *out);

typedef struct {
    bool valid;
    /// The password is right, and its hash is weaker than a new one would be.
    bool needs_rehash;
} kiln_auth_verdict_t;

/// Checks a password. The empty hash, for an unknown user, never matches and takes as long as a real one.
const kiln_error_t *kiln_auth_verify_password(kiln_bytes_t password, kiln_string_t hash, kiln_auth_verdict_t *out);

typedef struct {
    /// Names the session, and is no secret.
    kiln_string_t id;
    kiln_string_t subject;
    kiln_bytes_t data;
    kiln_instant_t created_at;
    /// When it ends however much it is used.
    kiln_instant_t expires_at;
    /// When it ends unless it is used.
    kiln_instant_t idle_expires_at;
} kiln_auth_session_t;

typedef struct {
    kiln_string_t secret;
    kiln_auth_session_t session;
} kiln_auth_new_session_t;

/// Starts a session that ends after `idle` without use, or after `ttl`. Zeros are 30 minutes and 12 hours.
const kiln_error_t *kiln_auth_create_session(kiln_string_t subject, kiln_bytes_t data, kiln_duration_t idle, kiln_duration_t ttl, kiln_auth_new_session_t *out);

typedef struct {
    bool present;
    kiln_auth_session_t value;
} kiln_option_auth_session_t;

/// Looks a session up, and restarts its idle time.
const kiln_error_t *kiln_auth_validate_session(kiln_string_t secret, kiln_option_auth_session_t *out);

/// Ends a session, and returns whether it was valid.
const kiln_error_t *kiln_auth_revoke_session(kiln_string_t secret, bool *out);

/// Ends all of a subject's sessions, and returns how many.
const kiln_error_t *kiln_auth_revoke_sessions(kiln_string_t subject, int64_t *out);

typedef struct {
    /// Names the key, and is no secret.
    kiln_string_t id;
    kiln_string_t subject;
    kiln_string_t name;
    kiln_list_string_t scopes;
    kiln_instant_t created_at;
    kiln_option_instant_t expires_at;
    /// When it was last verified, to within a minute.
    kiln_option_instant_t used_at;
} kiln_auth_key_t;

typedef struct {
    kiln_string_t secret;
    kiln_auth_key_t key;
} kiln_auth_new_key_t;

/// Makes an API key that expires after `ttl`, or never if that is 0.
const kiln_error_t *kiln_auth_create_key(kiln_string_t subject, kiln_string_t name, kiln_list_string_t scopes, kiln_duration_t ttl, kiln_auth_new_key_t *out);

typedef struct {
    bool present;
    kiln_auth_key_t value;
} kiln_option_auth_key_t;

/// Looks a key up. Its scopes are the caller's to check.
const kiln_error_t *kiln_auth_verify_key(kiln_string_t secret, kiln_option_auth_key_t *out);

typedef struct {
    const kiln_auth_key_t *ptr;
    size_t len;
} kiln_list_auth_key_t;

typedef struct {
    kiln_list_auth_key_t keys;
    /// Continues the list. Empty after the last page.
    kiln_string_t cursor;
} kiln_auth_key_page_t;

/// Lists a subject's keys, or all for the empty subject, in the order of their ids. A limit of 0 is 100.
const kiln_error_t *kiln_auth_list_keys(kiln_string_t subject, kiln_string_t cursor, int32_t limit, kiln_auth_key_page_t *out);

/// Ends a key if it is the subject's, or anyone's for the empty subject, and returns whether it did.
const kiln_error_t *kiln_auth_revoke_key(kiln_string_t id, kiln_string_t subject, bool *out);

typedef struct {
    kiln_string_t secret;
    kiln_instant_t expires_at;
} kiln_auth_new_token_t;

/// Makes a one-time token. A `ttl` of 0 is 15 minutes.
const kiln_error_t *kiln_auth_create_token(kiln_string_t purpose, kiln_bytes_t payload, kiln_duration_t ttl, kiln_auth_new_token_t *out);

/// Returns a token's payload to one caller only. A wrong purpose consumes nothing.
const kiln_error_t *kiln_auth_consume_token(kiln_string_t purpose, kiln_string_t secret, kiln_option_bytes_t *out);

// ---- kiln:host/ratelimit@1.0.0 ----

enum {
    /// Refills steadily, and holds up to the policy's burst.
    KILN_RATELIMIT_ALGORITHM_TOKEN_BUCKET,
    /// Grants no more than the limit within any stretch as long as the period.
    KILN_RATELIMIT_ALGORITHM_SLIDING_WINDOW,
};
typedef uint8_t kiln_ratelimit_algorithm_t;

/// Needs no declaring. Budgets belong to its name.
typedef struct {
    kiln_string_t name;
    kiln_ratelimit_algorithm_t algorithm;
    /// How much a subject may spend in each period.
    int64_t limit;
    kiln_duration_t period;
    /// How much a token bucket holds. 0 means the limit.
    int64_t burst;
} kiln_ratelimit_policy_t;

typedef struct {
    kiln_ratelimit_policy_t policy;
    kiln_string_t subject;
    /// 0 means 1.
    int64_t cost;
    /// Allows the request if the store does not answer.
    bool fail_open;
} kiln_ratelimit_request_t;

typedef struct {
    bool allowed;
    /// How much the request consumed.
    int64_t granted;
    /// How much the budget holds when it is full.
    int64_t limit;
    int64_t remaining;
    /// After a denial, how long until the request would be allowed.
    kiln_duration_t retry_after;
    /// How long until the budget is full.
    kiln_duration_t reset;
    /// The store did not answer, and the request failed open.
    bool degraded;
} kiln_ratelimit_decision_t;

/// Consumes the whole cost, or nothing. A cost that the budget can never hold is `limit`.
const kiln_error_t *kiln_ratelimit_check(const kiln_ratelimit_request_t *request, kiln_ratelimit_decision_t *out);

/// Consumes as much of the cost as the budget has, and is allowed if that is anything.
const kiln_error_t *kiln_ratelimit_take(const kiln_ratelimit_request_t *request, kiln_ratelimit_decision_t *out);

/// Says whether `check` would allow the request, and consumes nothing.
const kiln_error_t *kiln_ratelimit_peek(const kiln_ratelimit_request_t *request, kiln_ratelimit_decision_t *out);

/// Gives back a cost that was consumed and not used.
const kiln_error_t *kiln_ratelimit_refund(const kiln_ratelimit_request_t *request, kiln_ratelimit_decision_t *out);

/// Fills a subject's budget under the policy of that name.
const kiln_error_t *kiln_ratelimit_reset(kiln_string_t name, kiln_string_t subject);

// ---- kiln:host/schedule@1.0.0 ----

enum {
    /// The latest runs.
    KILN_SCHEDULE_OUTAGE_POLICY_RUN_ONCE,
    /// They are dropped.
    KILN_SCHEDULE_OUTAGE_POLICY_SKIP,
    /// The newest 100 at most run, oldest first.
    KILN_SCHEDULE_OUTAGE_POLICY_CATCH_UP,
};
/// What becomes of occurrences that an outage has made over a minute late.
typedef uint8_t kiln_schedule_outage_policy_t;

/// It has either `cron` or `at`.
typedef struct {
    /// Up to 128 bytes.
    kiln_string_t name;
    /// Five fields, or six with seconds first, or a shorthand such as "@daily" or "@every 90s".
    kiln_string_t cron;
    /// The IANA time zone of `cron`. UTC unless given.
    kiln_string_t zone;
    /// The instant of a one-off.
    kiln_option_instant_t at;
    kiln_schedule_outage_policy_t on_outage;
    kiln_string_t queue;
    /// Up to 64 KiB.
    kiln_bytes_t payload;
    kiln_string_t kind;
    kiln_metadata_t metadata;
    kiln_queue_priority_t priority;
    int32_t max_attempts;
} kiln_schedule_definition_t;

typedef struct {
    kiln_schedule_definition_t definition;
    /// The plugin whose manifest declares the schedule, or empty.
    kiln_string_t plugin;
    bool paused;
    /// None after the last occurrence.
    kiln_option_instant_t next_at;
    /// The newest occurrence that became a job, and that job's id.
    kiln_option_instant_t last_at;
    kiln_string_t last_job;
    /// How often in a row the next occurrence could not be enqueued, and why.
    int32_t failures;
    kiln_string_t error;
} kiln_schedule_info_t;

/// Makes or replaces a schedule. Unless its times change it keeps its place. One that a manifest
/// declares is `precondition`.
const kiln_error_t *kiln_schedule_set(const kiln_schedule_definition_t *definition, kiln_schedule_info_t *out);

/// Inspects a schedule. One that does not exist is `not-found`.
const kiln_error_t *kiln_schedule_status(kiln_string_t name, kiln_schedule_info_t *out);

typedef struct {
    const kiln_schedule_info_t *ptr;
    size_t len;
} kiln_list_schedule_info_t;

typedef struct {
    /// Without their payloads.
    kiln_list_schedule_info_t schedules;
    /// Continues the list. Empty after the last page.
    kiln_string_t cursor;
} kiln_schedule_page_t;

/// Lists schedules in the order of their names' bytes. A limit of 0 is 100.
const kiln_error_t *kiln_schedule_list(kiln_string_t cursor, int32_t limit, kiln_schedule_page_t *out);

const kiln_error_t *kiln_schedule_pause(kiln_string_t name, kiln_schedule_info_t *out);

/// Goes on with the next occurrence after now.
const kiln_error_t *kiln_schedule_resume(kiln_string_t name, kiln_schedule_info_t *out);

/// Enqueues the schedule's job now, and returns its id.
const kiln_error_t *kiln_schedule_run(kiln_string_t name, kiln_string_t *out);

/// Removes a schedule, and returns whether it was there. One that a manifest declares is
/// `precondition`.
const kiln_error_t *kiln_schedule_delete(kiln_string_t name, bool *out);

// ---- kiln:host/pubsub@1.0.0 ----

/// Sends up to 5 KiB. Success means that the provider accepted it, not that anyone heard it.
const kiln_error_t *kiln_pubsub_publish(kiln_string_t topic, kiln_bytes_t payload);

/// Names cached things that have changed. It has a tag or a key, and is up to 5 KiB as JSON.
typedef struct {
    kiln_list_string_t tags;
    kiln_list_string_t keys;
    /// The application's own, or empty. It is no cursor.
    kiln_string_t revision;
} kiln_pubsub_invalidation_t;

/// Publishes an invalidation.
const kiln_error_t *kiln_pubsub_invalidate(kiln_string_t topic, const kiln_pubsub_invalidation_t *event);

typedef struct {
    kiln_string_t url;
    kiln_instant_t expires_at;
} kiln_pubsub_signed_url_t;

/// Returns a URL that serves up to 16 topics as server-sent events. It works for `ttl`: an hour if
/// that is 0, and 7 days at most.
const kiln_error_t *kiln_pubsub_presign(kiln_list_string_t topics, kiln_duration_t ttl, kiln_pubsub_signed_url_t *out);

/// Is `presign` for a URL that also stops working when a session ends. `session` is that session's secret.
const kiln_error_t *kiln_pubsub_presign_for_session(kiln_list_string_t topics, kiln_duration_t ttl, kiln_string_t session, kiln_pubsub_signed_url_t *out);

// ---- kiln:host/config@1.0.0 ----

/// Returns the key's value, or none.
const kiln_error_t *kiln_config_get(kiln_string_t key, kiln_option_bytes_t *out);

typedef struct {
    const kiln_option_bytes_t *ptr;
    size_t len;
} kiln_list_option_bytes_t;

/// Returns a value or none for each key, in order.
const kiln_error_t *kiln_config_get_many(kiln_list_string_t keys, kiln_list_option_bytes_t *out);

/// Stores a value. The last commit wins.
const kiln_error_t *kiln_config_set(kiln_string_t key, kiln_bytes_t value);

/// Removes a key, and returns whether it was stored.
const kiln_error_t *kiln_config_delete(kiln_string_t key, bool *out);

typedef struct {
    kiln_string_t key;
    kiln_bytes_t value;
} kiln_config_entry_t;

typedef struct {
    const kiln_config_entry_t *ptr;
    size_t len;
} kiln_list_config_entry_t;

typedef struct {
    kiln_list_config_entry_t entries;
    /// Continues the list. Empty after the last page.
    kiln_string_t cursor;
} kiln_config_page_t;

/// Lists the entries whose keys start with `prefix`, from the store. A limit of 0 is 100.
const kiln_error_t *kiln_config_list(kiln_string_t prefix, kiln_string_t cursor, int32_t limit, kiln_config_page_t *out);

// ---- kiln:host/feature-flags@1.0.0 ----

enum {
    /// There is no such flag, so it is off and has no value.
    KILN_FEATURE_FLAGS_REASON_MISSING,
    /// The host's environment decided.
    KILN_FEATURE_FLAGS_REASON_OVERRIDE,
    /// The flag is off for everyone.
    KILN_FEATURE_FLAGS_REASON_DISABLED,
    /// The flag gives everyone the same.
    KILN_FEATURE_FLAGS_REASON_STATIC,
    /// The subject is on the allow list.
    KILN_FEATURE_FLAGS_REASON_ALLOWED,
    /// The subject is not on the allow list, and the percentage is 0.
    KILN_FEATURE_FLAGS_REASON_EXCLUDED,
    /// The subject's place among the percentage or the weights decided.
    KILN_FEATURE_FLAGS_REASON_SPLIT,
    /// The flag is off because it splits subjects and none was given.
    KILN_FEATURE_FLAGS_REASON_NO_SUBJECT,
};
/// Why a flag gave an answer.
typedef uint8_t kiln_feature_flags_reason_t;

typedef struct {
    /// Whether the flag is on for the subject.
    bool on;
    kiln_string_t variant;
    /// The variant's value as JSON: a boolean, a string, a number or an object.
    kiln_string_t value;
    kiln_feature_flags_reason_t reason;
    /// Whether the flag is from the cache because the store does not answer.
    bool stale;
} kiln_feature_flags_evaluation_t;

/// Asks a flag about a subject, such as a user's id, which may be empty. Every host gives the same
/// answer.
const kiln_error_t *kiln_feature_flags_evaluate(kiln_string_t name, kiln_string_t subject, kiln_feature_flags_evaluation_t *out);

// ---- kiln:host/secrets@1.0.0 ----

/// Returns the secret's value, or none.
const kiln_error_t *kiln_secrets_get(kiln_string_t name, kiln_option_bytes_t *out);

// ---- kiln:host/streams@1.0.0 ----

enum {
    /// A group's members share the partitions, and commit a position on each.
    KILN_STREAMS_MODEL_COMMIT,
    /// A group's consumers share the entries, and acknowledge each.
    KILN_STREAMS_MODEL_ACK,
};
typedef uint8_t kiln_streams_model_t;

/// Makes a stream, and returns false if it was there. Zeros stand for 4 partitions and 7 days.
const kiln_error_t *kiln_streams_create(kiln_string_t name, kiln_streams_model_t model, int32_t partitions, kiln_duration_t max_age, bool *out);

typedef struct {
    /// Records with one key go to one partition, and so keep their order.
    kiln_bytes_t key;
    kiln_bytes_t payload;
    kiln_metadata_t metadata;
    /// A consumer's inbox lets only the first record with this id through. May be empty.
    kiln_string_t event_id;
} kiln_streams_new_record_t;

typedef struct {
    const kiln_streams_new_record_t *ptr;
    size_t len;
} kiln_list_streams_new_record_t;

typedef struct {
    int32_t partition;
    int64_t offset;
    /// An ack-stream's entry has this in place of the two above.
    kiln_string_t id;
} kiln_streams_place_t;

typedef struct {
    const kiln_streams_place_t *ptr;
    size_t len;
} kiln_list_streams_place_t;

/// Adds records in order. In an atomic call they are staged, and no places are returned.
const kiln_error_t *kiln_streams_append(kiln_string_t name, kiln_list_streams_new_record_t records, kiln_list_streams_place_t *out);

typedef struct {
    kiln_streams_new_record_t content;
    kiln_streams_place_t place;
    kiln_instant_t time;
    /// What an inbox knows it by: its event id, or else its place in this incarnation of the stream.
    kiln_string_t message_id;
    /// In a group of an ack-stream, how often it has been delivered.
    int32_t deliveries;
    /// From `poll`: commits this record and all before it on its partition.
    kiln_string_t receipt;
    /// Why another producer's record cannot be decoded, or empty.
    kiln_string_t damage;
} kiln_streams_stored_record_t;

typedef struct {
    const kiln_streams_stored_record_t *ptr;
    size_t len;
} kiln_list_streams_stored_record_t;

typedef struct {
    kiln_list_streams_stored_record_t records;
    /// Continues the read. It is there at the end too.
    kiln_string_t cursor;
} kiln_streams_page_t;

/// Reads without a group, from a cursor or, if that is empty, from a position.
const kiln_error_t *kiln_streams_read(kiln_string_t name, kiln_string_t start, kiln_string_t cursor, int32_t max, kiln_duration_t wait, kiln_streams_page_t *out);

/// Returns how many records a stream holds.
const kiln_error_t *kiln_streams_depth(kiln_string_t name, int64_t *out);

/// Returns how many records a group has yet to acknowledge or commit.
const kiln_error_t *kiln_streams_lag(kiln_string_t name, kiln_string_t group, int64_t *out);

/// Makes a group at a position, and returns false if it was there.
const kiln_error_t *kiln_streams_create_group(kiln_string_t name, kiln_string_t group, kiln_string_t start, bool *out);

typedef struct {
    kiln_list_streams_stored_record_t records;
    /// The consumer's name under which to record them in an inbox.
    kiln_string_t inbox;
} kiln_streams_delivery_t;

/// Makes entries of an ack-stream that the group has never had pending for a consumer.
const kiln_error_t *kiln_streams_read_group(kiln_string_t name, kiln_string_t group, kiln_string_t consumer, int32_t max, kiln_duration_t wait, kiln_streams_delivery_t *out);

/// Takes over pending entries that have been idle.
const kiln_error_t *kiln_streams_claim(kiln_string_t name, kiln_string_t group, kiln_string_t consumer, kiln_duration_t min_idle, int32_t max, kiln_streams_delivery_t *out);

/// Restarts the idle time of those entries that the consumer still has, and counts them.
const kiln_error_t *kiln_streams_touch(kiln_string_t name, kiln_string_t group, kiln_string_t consumer, kiln_list_string_t ids, int64_t *out);

/// Acknowledges entries, and counts those that were pending.
const kiln_error_t *kiln_streams_ack(kiln_string_t name, kiln_string_t group, kiln_list_string_t ids, int64_t *out);

typedef struct {
    kiln_string_t id;
    kiln_string_t consumer;
    kiln_duration_t idle;
    int32_t deliveries;
} kiln_streams_pending_entry_t;

typedef struct {
    const kiln_streams_pending_entry_t *ptr;
    size_t len;
} kiln_list_streams_pending_entry_t;

typedef struct {
    kiln_list_streams_pending_entry_t entries;
    /// Empty after the last page.
    kiln_string_t cursor;
} kiln_streams_pending_page_t;

const kiln_error_t *kiln_streams_pending(kiln_string_t name, kiln_string_t group, kiln_string_t cursor, int32_t limit, kiln_streams_pending_page_t *out);

enum {
    /// Those that every group has acknowledged.
    KILN_STREAMS_CUT_ACKED,
    /// All but the newest so many.
    KILN_STREAMS_CUT_KEEP,
    /// All before a position.
    KILN_STREAMS_CUT_BEFORE,
};
/// Which of an ack-stream's oldest entries go.
typedef struct {
    uint8_t tag;
    union {
        int64_t keep;
        kiln_string_t before;
    };
} kiln_streams_cut_t;

/// Removes entries of an ack-stream, and counts them.
const kiln_error_t *kiln_streams_trim(kiln_string_t name, kiln_streams_cut_t cut, int64_t *out);

/// Joins a commit-stream's group for `lease` (30 s if 0), and returns the first uncommitted records of
/// the member's partitions.
const kiln_error_t *kiln_streams_poll(kiln_string_t name, kiln_string_t group, kiln_string_t member, kiln_duration_t lease, int32_t max, kiln_duration_t wait, kiln_streams_delivery_t *out);

/// Moves the group past records. It is `precondition` if the member has lost one of their partitions.
const kiln_error_t *kiln_streams_commit(kiln_string_t name, kiln_string_t group, kiln_list_string_t receipts);

/// Gives a member's partitions up at once.
const kiln_error_t *kiln_streams_leave(kiln_string_t name, kiln_string_t group, kiln_string_t member);

// ---- kiln:host/inbox@1.0.0 ----

/// Records a message as part of an atomic call's commit, and returns false if the consumer has had it
/// before. In any other call it is `precondition`.
const kiln_error_t *kiln_inbox_first(kiln_string_t consumer, kiln_string_t id, bool *out);

const kiln_error_t *kiln_inbox_seen(kiln_string_t consumer, kiln_string_t id, bool *out);

// ---- kiln:host/sql@1.0.0 ----

enum {
    KILN_SQL_DIALECT_POSTGRES,
    KILN_SQL_DIALECT_SQLITE,
};
typedef uint8_t kiln_sql_dialect_t;

const kiln_error_t *kiln_sql_get_dialect(kiln_sql_dialect_t *out);

typedef struct {
    bool present;
    uint32_t value;
} kiln_option_uint32_t;

enum {
    KILN_SQL_VALUE_NULL,
    KILN_SQL_VALUE_BOOLEAN,
    KILN_SQL_VALUE_INTEGER,
    KILN_SQL_VALUE_REAL,
    KILN_SQL_VALUE_TEXT,
    KILN_SQL_VALUE_BYTES,
    KILN_SQL_VALUE_TIMESTAMP,
};
/// What has no case of its own, such as a numeric or JSON, is text.
typedef struct {
    uint8_t tag;
    union {
        bool boolean;
        int64_t integer;
        double real;
        kiln_string_t text;
        kiln_bytes_t bytes;
        kiln_instant_t timestamp;
    };
} kiln_sql_value_t;

typedef struct {
    const kiln_sql_value_t *ptr;
    size_t len;
} kiln_list_sql_value_t;

typedef struct {
    /// Without one, the statement is a transaction of its own.
    kiln_option_uint32_t transaction;
    /// One statement, whose parameters are $1, $2 and so on.
    kiln_string_t text;
    kiln_list_sql_value_t args;
} kiln_sql_statement_t;

typedef struct {
    bool present;
    int64_t value;
} kiln_option_int64_t;

typedef struct {
    int64_t rows_affected;
    /// On SQLite only.
    kiln_option_int64_t last_insert_id;
} kiln_sql_executed_t;

const kiln_error_t *kiln_sql_execute(const kiln_sql_statement_t *statement, kiln_sql_executed_t *out);

typedef struct {
    kiln_string_t name;
    /// The database's name for its type, or empty.
    kiln_string_t type_name;
} kiln_sql_column_t;

typedef struct {
    const kiln_sql_column_t *ptr;
    size_t len;
} kiln_list_sql_column_t;

/// Some rows of a result.
typedef struct {
    /// The values of each row in turn.
    kiln_list_sql_value_t values;
    /// Where the rest is. Without one the result has ended, and its cursor is closed.
    kiln_option_uint32_t cursor;
} kiln_sql_batch_t;

typedef struct {
    kiln_list_sql_column_t columns;
    kiln_sql_batch_t first;
} kiln_sql_answer_t;

/// Runs a statement that has a result. One that is a transaction of its own commits when its cursor closes.
const kiln_error_t *kiln_sql_query(const kiln_sql_statement_t *statement, kiln_sql_answer_t *out);

/// Returns the next rows. An error closes the cursor.
const kiln_error_t *kiln_sql_fetch(uint32_t cursor, kiln_sql_batch_t *out);

/// Drops the rest of a result.
const kiln_error_t *kiln_sql_close(uint32_t cursor);

enum {
    /// The database's default.
    KILN_SQL_ISOLATION_STANDARD,
    KILN_SQL_ISOLATION_READ_COMMITTED,
    KILN_SQL_ISOLATION_REPEATABLE_READ,
    KILN_SQL_ISOLATION_SERIALIZABLE,
};
/// SQLite is always serializable.
typedef uint8_t kiln_sql_isolation_t;

/// Returns a transaction.
const kiln_error_t *kiln_sql_begin(kiln_sql_isolation_t isolation, bool read_only, uint32_t *out);

/// Ends a transaction. After any error but `uncertain`, nothing of it was stored.
const kiln_error_t *kiln_sql_commit(uint32_t transaction);

const kiln_error_t *kiln_sql_rollback(uint32_t transaction);

/// Records a message in the inbox, as part of a transaction, and says whether this is the first time for
/// that consumer. It is `denied` in a pub/sub handler, whose messages have no ids and never repeat.
const kiln_error_t *kiln_sql_record_message(uint32_t transaction, kiln_string_t consumer, kiln_string_t id, bool *out);

enum {
    KILN_SQL_TARGET_QUEUE,
    KILN_SQL_TARGET_STREAM,
};
/// What an outbox event becomes.
typedef uint8_t kiln_sql_target_t;

typedef struct {
    /// Becomes the job's id, or the record's event id. It is generated if empty.
    kiln_string_t id;
    kiln_sql_target_t target;
    /// The queue or the stream.
    kiln_string_t destination;
    /// Unless it is empty, keeps the event behind the earlier ones that have it. Also a record's key.
    kiln_string_t key;
    /// A job's kind.
    kiln_string_t kind;
    kiln_bytes_t payload;
    kiln_metadata_t metadata;
} kiln_sql_event_t;

/// Puts an event in the outbox, as part of a transaction, and returns its id.
const kiln_error_t *kiln_sql_add_event(uint32_t transaction, const kiln_sql_event_t *event, kiln_string_t *out);

// ---- kiln:host/fetch@1.0.0 ----

/// One header line. A name may repeat.
typedef struct {
    kiln_string_t name;
    /// Need not be UTF-8.
    kiln_bytes_t value;
} kiln_http_field_t;

typedef struct {
    const kiln_http_field_t *ptr;
    size_t len;
} kiln_list_http_field_t;

typedef struct {
    kiln_string_t method;
    /// An absolute http or https URL.
    kiln_string_t url;
    /// At most 64 KiB, counting 32 bytes extra for each field.
    kiln_list_http_field_t headers;
    /// The whole body, of 1 MiB at most, unless it is streamed.
    kiln_bytes_t body;
    /// Set if the body follows through `write`: its length, or -1 if that is not known.
    kiln_option_int64_t streamed;
} kiln_fetch_request_t;

/// Begins a request, and returns its handle.
const kiln_error_t *kiln_fetch_start(const kiln_fetch_request_t *request, uint32_t *out);

/// The next piece of a request's body.
typedef struct {
    kiln_bytes_t data;
    /// Set when nothing follows.
    bool end;
} kiln_http_chunk_t;

/// Offers the next piece of a streamed body, of 1 MiB at most. False means that it was not taken: poll,
/// and offer it again. Once the server has stopped listening, it fails.
const kiln_error_t *kiln_fetch_write(uint32_t handle, const kiln_http_chunk_t *piece, bool *out);

typedef struct {
    uint16_t status;
    /// Such as "HTTP/2.0".
    kiln_string_t proto;
    kiln_list_http_field_t headers;
    /// The length of the body, or -1 if it is not known.
    int64_t content_length;
} kiln_fetch_response_t;

typedef struct {
    bool present;
    kiln_fetch_response_t value;
} kiln_option_fetch_response_t;

/// Returns the response, or none if it has not come yet.
const kiln_error_t *kiln_fetch_head(uint32_t handle, kiln_option_fetch_response_t *out);

typedef struct {
    bool present;
    kiln_http_chunk_t value;
} kiln_option_http_chunk_t;

/// Returns the next piece of the response's body, of 32 KiB at most, or none if it has not come yet. A
/// body that breaks off is an error, never an early end.
const kiln_error_t *kiln_fetch_read(uint32_t handle, kiln_option_http_chunk_t *out);

/// Waits until one of the call's requests has moved on since the last poll, or for `patience`.
const kiln_error_t *kiln_fetch_poll(kiln_duration_t patience);

/// Frees a handle, and abandons what is unfinished. The end of the call does the same.
const kiln_error_t *kiln_fetch_close(uint32_t handle);

// ---- kiln:host/extension@1.0.0 ----

/// Calls an operation. The payload and the answer are the operation's own business, and are 4 MiB at
/// most. A `timeout` above 0 shortens the operator's. If the program dies or the time runs out after
/// the operation has begun, the error is `uncertain`.
const kiln_error_t *kiln_extension_call(kiln_string_t name, kiln_string_t operation, kiln_bytes_t payload, kiln_duration_t timeout, kiln_bytes_t *out);

// ---- kiln:host/telemetry@1.0.0 ----

/// Starts a span under `parent`, or under the call if that is 0. Host functions appear under the newest
/// span that is open. It returns 0 if the call is not traced or has had its 1,000 spans.
///
/// A name and a key are cut at 128 bytes and a value at 1,024. A span keeps 32 attributes, of 4 KiB
/// together.
const kiln_error_t *kiln_telemetry_start_span(kiln_string_t name, uint32_t parent, kiln_list_pair_t attrs, uint32_t *out);

/// Adds attributes to a span and ends it, as failed if `failure` is not empty. It does nothing for 0, or
/// for a span that has ended. A span that is left open ends with its call.
const kiln_error_t *kiln_telemetry_end_span(uint32_t span, kiln_list_pair_t attrs, kiln_string_t failure);

/// Adds to a counter. The amount is not negative.
///
/// A metric's name is up to 64 of a-z, 0-9, "_" and ".", and begins with a letter. It has up to 8
/// labels, whose keys are such names without ".", and whose values are up to 128 bytes. A new series
/// fails with `limit` if the tenant has all that it may have.
const kiln_error_t *kiln_telemetry_count(kiln_string_t name, double amount, kiln_list_pair_t labels);

/// Sets a gauge. Each host has its own.
const kiln_error_t *kiln_telemetry_gauge(kiln_string_t name, double value, kiln_list_pair_t labels);

/// Adds a value to a histogram, whose buckets run from 0.001 to 1,000,000. The value is not negative.
const kiln_error_t *kiln_telemetry_observe(kiln_string_t name, double value, kiln_list_pair_t labels);

// ---- kiln:host/job@1.0.0 ----

/// Saves a checkpoint (up to 64 KiB) for the job's next attempt, progress (up to 1 KiB) for its status,
/// or both, and returns once they are stored. None leaves what was saved before.
const kiln_error_t *kiln_job_save(kiln_option_bytes_t checkpoint, kiln_option_string_t progress);

// ---- kiln:host/http@1.0.0 ----

/// Waits for more of the request's body, and returns at most `max` bytes and at most 32 KiB. A body
/// that breaks off is an error, never an early end.
const kiln_error_t *kiln_http_read(uint32_t max, kiln_http_chunk_t *out);

/// The start of a response.
typedef struct {
    /// From 200 to 999.
    uint16_t status;
    /// At most 64 KiB, counting 32 bytes extra for each field.
    kiln_list_http_field_t headers;
} kiln_http_head_t;

typedef struct {
    bool present;
    kiln_http_head_t value;
} kiln_option_http_head_t;

/// The next piece of a response. The first part has the head, and no other part does.
typedef struct {
    kiln_option_http_head_t head;
    kiln_bytes_t body;
} kiln_http_part_t;

/// Sends a part of the response ahead of the handler's return. With `flush` it goes to the client at
/// once. A small response needs no `send`: the handler returns it.
const kiln_error_t *kiln_http_send(const kiln_http_part_t *part, bool flush);

/// Says that the response is whole, for a handler that has more to do. A client that leaves after
/// this does not stop the call. The handler then returns an empty part.
const kiln_error_t *kiln_http_end();

// ---- kiln:host/lifecycle@1.0.0 ----

/// A handler that the guest has.
typedef struct {
    /// "http", "job", "message" or "stream".
    kiln_string_t trigger;
    /// The queue, topic or stream that it handles. Empty for HTTP.
    kiln_string_t name;
} kiln_lifecycle_handler_t;

typedef struct {
    const kiln_lifecycle_handler_t *ptr;
    size_t len;
} kiln_list_lifecycle_handler_t;

/// A failed handler: an error that it returned, a panic or an uncaught exception.
typedef struct {
    kiln_string_t message;
    /// The guest's own stack trace, or empty.
    kiln_string_t stack;
} kiln_failure_t;

typedef struct {
    bool failed;
    union {
        kiln_list_lifecycle_handler_t ok;
        kiln_failure_t err;
    };
} kiln_result_list_lifecycle_handler_failure_t;

// ---- kiln:host/http-handler@1.0.0 ----

typedef struct {
    bool failed;
    union {
        kiln_http_part_t ok;
        kiln_failure_t err;
    };
} kiln_result_http_part_failure_t;

/// A request, without its body: `http.read` gives that.
typedef struct {
    kiln_string_t method;
    /// The path and query as they were sent, less the plugin's prefix. Need not be UTF-8.
    kiln_bytes_t target;
    kiln_string_t host;
    /// "http" or "https".
    kiln_string_t scheme;
    /// The client's address and port.
    kiln_string_t remote_addr;
    /// Such as "HTTP/1.1".
    kiln_string_t proto;
    /// Fields of one name are adjacent, in the order in which they were sent.
    kiln_list_http_field_t headers;
    /// The length of the body, or -1 if it is not known.
    int64_t content_length;
    kiln_metadata_t metadata;
} kiln_http_handler_request_t;

// ---- kiln:host/job-handler@1.0.0 ----

typedef struct {
    kiln_failure_t failure;
    /// Replaces the queue's backoff.
    kiln_option_duration_t delay;
} kiln_job_handler_retry_t;

enum {
    /// The job succeeded, with this result.
    KILN_JOB_HANDLER_OUTCOME_DONE,
    /// The attempt failed. The job runs again if it has attempts left.
    KILN_JOB_HANDLER_OUTCOME_RETRY,
    /// The job runs again after this long, and no attempt is spent.
    KILN_JOB_HANDLER_OUTCOME_SNOOZE,
    /// The job is dead, whatever attempts it has left.
    KILN_JOB_HANDLER_OUTCOME_PERMANENT,
};
/// How an attempt ended. A trap counts as `retry`.
typedef struct {
    uint8_t tag;
    union {
        kiln_bytes_t done;
        kiln_job_handler_retry_t retry;
        kiln_duration_t snooze;
        kiln_failure_t permanent;
    };
} kiln_job_handler_outcome_t;

// ---- kiln:host/message-handler@1.0.0 ----

typedef struct {
    bool failed;
    kiln_failure_t err;
} kiln_result_void_failure_t;

enum {
    /// A published payload.
    KILN_MESSAGE_HANDLER_EVENT_MESSAGE,
    KILN_MESSAGE_HANDLER_EVENT_INVALIDATION,
    /// Messages may have been missed, so the real state must be read. It comes on every connect,
    /// reconnect and overflow.
    KILN_MESSAGE_HANDLER_EVENT_RESYNC,
};
typedef struct {
    uint8_t tag;
    union {
        kiln_bytes_t message;
        kiln_pubsub_invalidation_t invalidation;
    };
} kiln_message_handler_event_t;

// ---- kiln:host/stream-handler@1.0.0 ----

typedef struct {
    kiln_failure_t failure;
    /// The index of the record that failed, if all before it were handled. Without one, the host finds
    /// the record by delivering them one at a time.
    kiln_option_uint32_t at;
    /// No later attempt can succeed, as when the record cannot be decoded.
    bool permanent;
} kiln_stream_handler_setback_t;

typedef struct {
    bool failed;
    kiln_stream_handler_setback_t err;
} kiln_result_void_stream_handler_setback_t;

/// Records in order, all of one partition. None has been handled by the group before.
typedef struct {
    kiln_string_t name;
    kiln_string_t group;
    /// The consumer's name for an inbox of the handler's own, such as the one in its SQL database.
    kiln_string_t inbox;
    kiln_list_streams_stored_record_t records;
} kiln_stream_handler_batch_t;

// ---- Handlers ----

/// You define this, and register handlers in it. Kiln runs it once and takes a snapshot, from which every
/// call starts. It may not call the host.
void kiln_setup(void);

typedef kiln_http_handler_request_t kiln_request_t;
typedef const kiln_error_t *kiln_http_fn(const kiln_request_t *request);
/// It may set the job's result, to memory that outlives it, such as kiln_format's.
typedef const kiln_error_t *kiln_job_fn(const kiln_queue_job_t *job, kiln_bytes_t *result);
typedef const kiln_error_t *kiln_message_fn(const kiln_message_handler_event_t *event);
typedef const kiln_error_t *kiln_record_fn(const kiln_streams_stored_record_t *record);
typedef const kiln_error_t *kiln_batch_fn(const kiln_stream_handler_batch_t *batch);

/// Serves every [[http]] route.
void kiln_on_http(kiln_http_fn *handler);
/// Works the queue of a [[job]] trigger.
void kiln_on_job(const char *queue, kiln_job_fn *handler);
/// Handles the topic of a [[subscribe]] trigger.
void kiln_on_message(const char *topic, kiln_message_fn *handler);
/// Handles the records of a [[stream]] trigger, one at a time.
void kiln_on_stream(const char *name, kiln_record_fn *handler);
/// Is kiln_on_stream for a handler that takes a partition's records together.
void kiln_on_batch(const char *name, kiln_batch_fn *handler);

/// An error for a handler to return. A job or a record is then tried again.
KILN_PRINTF(1) const kiln_error_t *kiln_fail(const char *format, ...);
/// No later attempt at the job or the record can succeed.
const kiln_error_t *kiln_permanent(const kiln_error_t *error);
/// The job's next attempt comes after `delay`, in place of the queue's backoff.
const kiln_error_t *kiln_retry_after(kiln_duration_t delay, const kiln_error_t *error);
/// The job runs again after `delay`, and no attempt is spent.
const kiln_error_t *kiln_snooze(kiln_duration_t delay);
/// Ends the call at once, with a message.
KILN_PRINTF(1) __attribute__((noreturn)) void kiln_panic(const char *format, ...);

// ---- The request and the response ----

/// The path as it was sent, less the plugin's prefix.
kiln_bytes_t kiln_request_path(const kiln_request_t *request);
/// What follows the question mark, still encoded.
kiln_bytes_t kiln_request_query(const kiln_request_t *request);
/// The first value of a header. Its ptr is NULL if there is none.
kiln_bytes_t kiln_request_header(const kiln_request_t *request, const char *name);
/// Reads what is left of the body. kiln_http_read gives it piece by piece.
const kiln_error_t *kiln_request_body(kiln_bytes_t *out);

/// Sets the status, which is 200 otherwise.
void kiln_response_status(uint16_t status);
/// Adds a header.
void kiln_response_header(const char *name, kiln_bytes_t value);
/// Adds to the body, which is held until the handler returns or flushes.
void kiln_response_write(kiln_bytes_t bytes);
KILN_PRINTF(1) void kiln_response_printf(const char *format, ...);
/// Sends the response so far. The status and the headers cannot change afterwards.
const kiln_error_t *kiln_response_flush(void);

// ---- Text, memory and chance ----

/// Points at a C string, without copying it.
kiln_string_t kiln_str(const char *text);
bool kiln_equals(kiln_string_t string, const char *text);
/// Formats text that lasts until the handler returns. It does end with a zero.
KILN_PRINTF(1) kiln_string_t kiln_format(const char *format, ...);
/// Adds a line to the call's log.
KILN_PRINTF(2) void kiln_log(kiln_log_level_t level, const char *format, ...);

/// Returns memory that lasts until the handler returns.
void *kiln_alloc(size_t size);
/// kiln_release frees what the SDK has given out since kiln_mark, so that a long loop stays small.
void *kiln_mark(void);
void kiln_release(void *mark);

/// Fills a buffer from the system's generator.
void kiln_random(void *buffer, size_t size);

#ifdef __cplusplus
}
#endif
#endif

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

// BINDINGS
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

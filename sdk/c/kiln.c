// Code generated from wit/ by `make generate`. DO NOT EDIT.

#define _GNU_SOURCE
#include "kiln.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <wasi/api.h>

#define IMPORT(module, name) __attribute__((import_module(module), import_name(name)))
#define EXPORT(name) __attribute__((export_name(name)))

// ---- Memory ----

typedef struct block {
    struct block *earlier;
    _Alignas(max_align_t) char bytes[];
} block_t;

static block_t *latest;

static void *resize(void *old, size_t header, size_t size) {
    void *memory = size > SIZE_MAX - header ? NULL : realloc(old, header + size);
    if (!memory) {
        fputs("out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *kiln_alloc(size_t size) {
    block_t *block = resize(NULL, sizeof *block, size);
    block->earlier = latest;
    latest = block;
    return block->bytes;
}

void *kiln_mark(void) { return latest; }

void kiln_release(void *mark) {
    while (latest && latest != mark) {
        block_t *block = latest;
        latest = block->earlier;
        free(block);
    }
}

static void *keep(const void *bytes, size_t size) { return memcpy(kiln_alloc(size), bytes, size); }

EXPORT("cabi_realloc") void *kiln_realloc(void *old, size_t old_size, size_t align, size_t size) {
    (void)align;
    return memcpy(kiln_alloc(size), old, old_size < size ? old_size : size);
}

// A buffer grows outside the blocks, so kiln_release leaves it alone.
typedef struct {
    char *ptr;
    size_t len, capacity;
} buffer_t;

static void append(buffer_t *buffer, const void *bytes, size_t size) {
    if (size > buffer->capacity - buffer->len) {
        buffer->ptr = resize(buffer->ptr, buffer->capacity + buffer->len, size);
        buffer->capacity += buffer->len + size;
    }
    if (size) memcpy(buffer->ptr + buffer->len, bytes, size);
    buffer->len += size;
}

// ---- Text ----

kiln_string_t kiln_str(const char *text) { return (kiln_string_t){text, strlen(text)}; }

bool kiln_equals(kiln_string_t string, const char *text) {
    return string.len == strlen(text) && (string.len == 0 || memcmp(string.ptr, text, string.len) == 0);
}

static kiln_string_t vformat(const char *format, va_list args) {
    va_list again;
    va_copy(again, args);
    int len = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (len < 0) return kiln_str(format);
    char *text = kiln_alloc((size_t)len + 1);
    vsnprintf(text, (size_t)len + 1, format, args);
    return (kiln_string_t){text, len};
}

// Declares `text`, from the arguments of a function like printf.
#define FORMAT(text) va_list args; va_start(args, format); kiln_string_t text = vformat(format, args); va_end(args)

kiln_string_t kiln_format(const char *format, ...) {
    FORMAT(text);
    return text;
}

void kiln_log(kiln_log_level_t level, const char *format, ...) {
    void *mark = kiln_mark();
    FORMAT(text);
    kiln_log_write(level, text, (kiln_list_pair_t){0});
    kiln_release(mark);
}

// ---- Chance ----

void kiln_random(void *buffer, size_t size) {
    if (__wasi_random_get(buffer, size) != 0) kiln_panic("random_get failed");
}

// These replace the C library's, whose state a snapshot would freeze.
void arc4random_buf(void *buffer, size_t size) { kiln_random(buffer, size); }

uint32_t arc4random(void) {
    uint32_t n;
    kiln_random(&n, sizeof n);
    return n;
}

uint32_t arc4random_uniform(uint32_t bound) {
    if (bound < 2) return 0;
    uint32_t n;
    do n = arc4random(); while (n < -bound % bound);
    return n % bound;
}

// Every call starts from one snapshot, so the C library's generators need new seeds.
static void enter(void) {
    uint32_t seeds[3];
    kiln_random(seeds, sizeof seeds);
    srand(seeds[0]);
    srandom(seeds[1]);
    srand48(seeds[2]);
}

static void *leave(const void *result, size_t size) {
    fflush(stdout);
    return keep(result, size);
}

// ---- Failures ----

// The verdict applies only if the handler returns this very error.
static struct {
    kiln_error_t error;
    uint8_t outcome;
    kiln_option_duration_t delay;
} verdict;

const kiln_error_t *kiln_fail(const char *format, ...) {
    FORMAT(text);
    return keep(&(kiln_error_t){.code = KILN_CODE_INTERNAL, .message = text}, sizeof(kiln_error_t));
}

static const kiln_error_t *judge(const kiln_error_t *error, uint8_t outcome, kiln_duration_t delay) {
    if (!error) return NULL;
    verdict.error = *error;
    verdict.outcome = outcome;
    verdict.delay = (kiln_option_duration_t){true, delay};
    return &verdict.error;
}

const kiln_error_t *kiln_permanent(const kiln_error_t *error) { return judge(error, KILN_JOB_HANDLER_OUTCOME_PERMANENT, 0); }

const kiln_error_t *kiln_retry_after(kiln_duration_t delay, const kiln_error_t *error) {
    return judge(error, KILN_JOB_HANDLER_OUTCOME_RETRY, delay);
}

const kiln_error_t *kiln_snooze(kiln_duration_t delay) {
    return judge(kiln_fail("only a job can snooze"), KILN_JOB_HANDLER_OUTCOME_SNOOZE, delay);
}

static bool judged(const kiln_error_t *error, uint8_t outcome) { return error == &verdict.error && verdict.outcome == outcome; }

// The host quotes the standard error of a call that trapped.
void kiln_panic(const char *format, ...) {
    FORMAT(text);
    fprintf(stderr, "%.*s\n", KILN_FMT(text));
    abort();
}

// ---- The request and the response ----

kiln_bytes_t kiln_request_path(const kiln_request_t *request) {
    const char *mark = memchr(request->target.ptr, '?', request->target.len);
    return mark ? (kiln_bytes_t){request->target.ptr, mark - request->target.ptr} : request->target;
}

kiln_bytes_t kiln_request_query(const kiln_request_t *request) {
    size_t start = kiln_request_path(request).len + 1;
    return start > request->target.len ? kiln_str("") : (kiln_bytes_t){request->target.ptr + start, request->target.len - start};
}

kiln_bytes_t kiln_request_header(const kiln_request_t *request, const char *name) {
    size_t len = strlen(name);
    for (size_t n = 0; n < request->headers.len; n++) {
        const kiln_http_field_t *field = &request->headers.ptr[n];
        if (field->name.len == len && strncasecmp(field->name.ptr, name, len) == 0) return field->value.len ? field->value : kiln_str("");
    }
    return (kiln_bytes_t){0};
}

const kiln_error_t *kiln_request_body(kiln_bytes_t *out) {
    buffer_t body = {0};
    const kiln_error_t *error = NULL;
    void *mark = kiln_mark();
    for (kiln_http_chunk_t chunk = {0}; !chunk.end && !(error = kiln_http_read(UINT32_MAX, &chunk)); kiln_release(mark)) {
        append(&body, chunk.data.ptr, chunk.data.len);
    }
    if (!error && out) *out = (kiln_bytes_t){keep(body.ptr, body.len), body.len};
    free(body.ptr);
    return error;
}

// `fields` has the lengths of the headers, and `text` their names and values in turn.
static struct {
    uint16_t status;
    bool started;
    buffer_t fields, text, body;
} response;

void kiln_response_status(uint16_t status) { response.status = status; }

void kiln_response_header(const char *name, kiln_bytes_t value) {
    kiln_http_field_t field = {kiln_str(name), value};
    append(&response.fields, &field, sizeof field);
    append(&response.text, name, field.name.len);
    append(&response.text, value.ptr, value.len);
}

void kiln_response_write(kiln_bytes_t bytes) { append(&response.body, bytes.ptr, bytes.len); }

void kiln_response_printf(const char *format, ...) {
    void *mark = kiln_mark();
    FORMAT(text);
    kiln_response_write(text);
    kiln_release(mark);
}

static kiln_http_part_t next_part(void) {
    kiln_http_part_t part = {.body = {response.body.ptr, response.body.len}};
    if (!response.started) {
        kiln_http_field_t *fields = (void *)response.fields.ptr;
        size_t count = response.fields.len / sizeof *fields;
        const char *text = response.text.ptr;
        for (size_t n = 0; n < count; n++) {
            fields[n].name.ptr = text;
            fields[n].value.ptr = text += fields[n].name.len;
            text += fields[n].value.len;
        }
        part.head = (kiln_option_http_head_t){true, {response.status, {fields, count}}};
    }
    response.started = true;
    response.body.len = 0;
    return part;
}

const kiln_error_t *kiln_response_flush(void) {
    kiln_http_part_t part = next_part();
    return kiln_http_send(&part, true);
}

// ---- Handlers ----

typedef struct {
    const char *trigger, *name;
    kiln_http_fn *http;
    kiln_job_fn *job;
    kiln_message_fn *message;
    kiln_record_fn *record;
    kiln_batch_fn *batch;
} handler_t;

static handler_t *handlers;
static size_t handler_count;

static const handler_t *find(const char *trigger, kiln_string_t name) {
    for (size_t n = 0; n < handler_count; n++) {
        if (strcmp(handlers[n].trigger, trigger) == 0 && kiln_equals(name, handlers[n].name)) return &handlers[n];
    }
    return NULL;
}

static const handler_t *need(const char *trigger, kiln_string_t name) {
    const handler_t *handler = find(trigger, name);
    if (!handler) kiln_panic("the plugin has no %s handler for \"%.*s\"", trigger, KILN_FMT(name));
    return handler;
}

static void add(handler_t handler) {
    if (find(handler.trigger, kiln_str(handler.name))) {
        kiln_panic("there are two %s handlers for \"%s\"; remove one", handler.trigger, handler.name);
    }
    handlers = resize(handlers, handler_count * sizeof handler, sizeof handler);
    handlers[handler_count++] = handler;
}

void kiln_on_http(kiln_http_fn *handler) { add((handler_t){"http", "", .http = handler}); }
void kiln_on_job(const char *queue, kiln_job_fn *handler) { add((handler_t){"job", queue, .job = handler}); }
void kiln_on_message(const char *topic, kiln_message_fn *handler) { add((handler_t){"message", topic, .message = handler}); }
void kiln_on_stream(const char *name, kiln_record_fn *handler) { add((handler_t){"stream", name, .record = handler}); }
void kiln_on_batch(const char *name, kiln_batch_fn *handler) { add((handler_t){"stream", name, .batch = handler}); }

static kiln_result_list_lifecycle_handler_failure_t lifecycle_init(const kiln_bytes_t *input) {
    (void)input;
    kiln_setup();
    latest = NULL; // What setup was given belongs to the snapshot, and is never freed.
    kiln_lifecycle_handler_t *list = kiln_alloc(handler_count * sizeof *list);
    for (size_t n = 0; n < handler_count; n++) {
        list[n] = (kiln_lifecycle_handler_t){kiln_str(handlers[n].trigger), kiln_str(handlers[n].name)};
    }
    return (kiln_result_list_lifecycle_handler_failure_t){.ok = {list, handler_count}};
}

static kiln_result_http_part_failure_t http_handler_handle(const kiln_request_t *request, const kiln_duration_t *timeout) {
    (void)timeout;
    response.status = 200;
    response.started = false;
    response.fields.len = response.text.len = response.body.len = 0;
    const kiln_error_t *error = need("http", kiln_str(""))->http(request);
    if (error) return (kiln_result_http_part_failure_t){true, .err = {.message = error->message}};
    return (kiln_result_http_part_failure_t){.ok = next_part()};
}

static kiln_job_handler_outcome_t job_handler_handle(const kiln_queue_job_t *job, const kiln_duration_t *timeout) {
    (void)timeout;
    kiln_bytes_t result = {0};
    const kiln_error_t *error = need("job", job->queue)->job(job, &result);
    if (!error) return (kiln_job_handler_outcome_t){KILN_JOB_HANDLER_OUTCOME_DONE, .done = result};
    kiln_failure_t failure = {.message = error->message};
    if (judged(error, KILN_JOB_HANDLER_OUTCOME_PERMANENT)) return (kiln_job_handler_outcome_t){verdict.outcome, .permanent = failure};
    if (judged(error, KILN_JOB_HANDLER_OUTCOME_SNOOZE)) return (kiln_job_handler_outcome_t){verdict.outcome, .snooze = verdict.delay.value};
    kiln_job_handler_outcome_t outcome = {KILN_JOB_HANDLER_OUTCOME_RETRY, .retry = {.failure = failure}};
    if (judged(error, KILN_JOB_HANDLER_OUTCOME_RETRY)) outcome.retry.delay = verdict.delay;
    return outcome;
}

static kiln_result_void_failure_t message_handler_handle(const kiln_string_t *topic, const kiln_message_handler_event_t *event, const kiln_duration_t *timeout) {
    (void)timeout;
    const kiln_error_t *error = need("message", *topic)->message(event);
    return error ? (kiln_result_void_failure_t){true, {.message = error->message}} : (kiln_result_void_failure_t){0};
}

static kiln_result_void_stream_handler_setback_t stream_handler_handle(const kiln_stream_handler_batch_t *batch, const kiln_duration_t *timeout) {
    (void)timeout;
    const handler_t *handler = need("stream", batch->name);
    const kiln_error_t *error = handler->batch ? handler->batch(batch) : NULL;
    kiln_option_uint32_t at = {0};
    void *mark = kiln_mark();
    for (size_t n = 0; handler->record && !error && n < batch->records.len; n++) {
        kiln_release(mark);
        at = (kiln_option_uint32_t){true, n};
        error = handler->record(&batch->records.ptr[n]);
    }
    if (!error) return (kiln_result_void_stream_handler_setback_t){0};
    return (kiln_result_void_stream_handler_setback_t){true, {{.message = error->message}, at, judged(error, KILN_JOB_HANDLER_OUTCOME_PERMANENT)}};
}

// ---- Bindings ----

// One core value. A narrow one is written into a slot of zeros, which widens it as the ABI does.
typedef union {
    uint64_t i64;
    uint32_t i32;
    float f32;
    double f64;
} slot_t;

_Static_assert(sizeof(kiln_pair_t) == 16, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_error_t) == 24, "the layout is not the ABI's");

IMPORT("kiln:host/log@1.0.0", "write") void kiln_import_log_write(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5);

const kiln_error_t *kiln_log_write(kiln_log_level_t level, kiln_string_t message, kiln_list_pair_t attrs) {
    slot_t flat[6] = {0};
    struct { kiln_log_level_t level; kiln_string_t message; kiln_list_pair_t attrs; } params = {level, message, attrs};
    flat[0].i32 = params.level;
    flat[1].i32 = (uintptr_t)params.message.ptr;
    flat[2].i32 = params.message.len;
    flat[3].i32 = (uintptr_t)params.attrs.ptr;
    flat[4].i32 = params.attrs.len;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_log_write(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

_Static_assert(sizeof(kiln_option_instant_t) == 16, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_kv_entry_t) == 40, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_option_kv_entry_t) == 48, "the layout is not the ABI's");

IMPORT("kiln:host/kv@1.0.0", "get") void kiln_import_kv_get(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_kv_get(kiln_string_t key, kiln_option_kv_entry_t *out) {
    slot_t flat[3] = {0};
    struct { kiln_string_t key; } params = {key};
    flat[0].i32 = (uintptr_t)params.key.ptr;
    flat[1].i32 = params.key.len;
    struct { bool failed; union { kiln_option_kv_entry_t ok; kiln_error_t err; }; } returned;
    kiln_import_kv_get(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/kv@1.0.0", "get-many") void kiln_import_kv_get_many(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_kv_get_many(kiln_list_string_t keys, kiln_list_option_kv_entry_t *out) {
    slot_t flat[3] = {0};
    struct { kiln_list_string_t keys; } params = {keys};
    flat[0].i32 = (uintptr_t)params.keys.ptr;
    flat[1].i32 = params.keys.len;
    struct { bool failed; union { kiln_list_option_kv_entry_t ok; kiln_error_t err; }; } returned;
    kiln_import_kv_get_many(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_kv_outcome_t) == 16, "the layout is not the ABI's");

IMPORT("kiln:host/kv@1.0.0", "set") void kiln_import_kv_set(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint64_t p4, uint32_t p5, uint32_t p6);

const kiln_error_t *kiln_kv_set(kiln_string_t key, kiln_bytes_t value, kiln_duration_t ttl, kiln_kv_condition_t condition, kiln_kv_outcome_t *out) {
    slot_t flat[7] = {0};
    struct { kiln_string_t key; kiln_bytes_t value; kiln_duration_t ttl; kiln_kv_condition_t condition; } params = {key, value, ttl, condition};
    flat[0].i32 = (uintptr_t)params.key.ptr;
    flat[1].i32 = params.key.len;
    flat[2].i32 = (uintptr_t)params.value.ptr;
    flat[3].i32 = params.value.len;
    flat[4].i64 = params.ttl;
    flat[5].i32 = params.condition;
    struct { bool failed; union { kiln_kv_outcome_t ok; kiln_error_t err; }; } returned;
    kiln_import_kv_set(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i64, flat[5].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/kv@1.0.0", "compare-and-swap") void kiln_import_kv_compare_and_swap(uint32_t p0, uint32_t p1, uint64_t p2, uint32_t p3, uint32_t p4, uint64_t p5, uint32_t p6);

const kiln_error_t *kiln_kv_compare_and_swap(kiln_string_t key, int64_t version, kiln_bytes_t value, kiln_duration_t ttl, kiln_kv_outcome_t *out) {
    slot_t flat[7] = {0};
    struct { kiln_string_t key; int64_t version; kiln_bytes_t value; kiln_duration_t ttl; } params = {key, version, value, ttl};
    flat[0].i32 = (uintptr_t)params.key.ptr;
    flat[1].i32 = params.key.len;
    flat[2].i64 = params.version;
    flat[3].i32 = (uintptr_t)params.value.ptr;
    flat[4].i32 = params.value.len;
    flat[5].i64 = params.ttl;
    struct { bool failed; union { kiln_kv_outcome_t ok; kiln_error_t err; }; } returned;
    kiln_import_kv_compare_and_swap(flat[0].i32, flat[1].i32, flat[2].i64, flat[3].i32, flat[4].i32, flat[5].i64, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/kv@1.0.0", "delete") void kiln_import_kv_delete(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_kv_delete(kiln_string_t key, bool *out) {
    slot_t flat[3] = {0};
    struct { kiln_string_t key; } params = {key};
    flat[0].i32 = (uintptr_t)params.key.ptr;
    flat[1].i32 = params.key.len;
    struct { bool failed; union { bool ok; kiln_error_t err; }; } returned;
    kiln_import_kv_delete(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/kv@1.0.0", "exists") void kiln_import_kv_exists(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_kv_exists(kiln_string_t key, bool *out) {
    slot_t flat[3] = {0};
    struct { kiln_string_t key; } params = {key};
    flat[0].i32 = (uintptr_t)params.key.ptr;
    flat[1].i32 = params.key.len;
    struct { bool failed; union { bool ok; kiln_error_t err; }; } returned;
    kiln_import_kv_exists(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/kv@1.0.0", "increment") void kiln_import_kv_increment(uint32_t p0, uint32_t p1, uint64_t p2, uint64_t p3, uint32_t p4);

const kiln_error_t *kiln_kv_increment(kiln_string_t key, int64_t delta, kiln_duration_t ttl, int64_t *out) {
    slot_t flat[5] = {0};
    struct { kiln_string_t key; int64_t delta; kiln_duration_t ttl; } params = {key, delta, ttl};
    flat[0].i32 = (uintptr_t)params.key.ptr;
    flat[1].i32 = params.key.len;
    flat[2].i64 = params.delta;
    flat[3].i64 = params.ttl;
    struct { bool failed; union { int64_t ok; kiln_error_t err; }; } returned;
    kiln_import_kv_increment(flat[0].i32, flat[1].i32, flat[2].i64, flat[3].i64, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/kv@1.0.0", "add") void kiln_import_kv_add(uint32_t p0, uint32_t p1, uint64_t p2, uint64_t p3, uint32_t p4);

const kiln_error_t *kiln_kv_add(kiln_string_t key, int64_t delta, kiln_duration_t ttl) {
    slot_t flat[5] = {0};
    struct { kiln_string_t key; int64_t delta; kiln_duration_t ttl; } params = {key, delta, ttl};
    flat[0].i32 = (uintptr_t)params.key.ptr;
    flat[1].i32 = params.key.len;
    flat[2].i64 = params.delta;
    flat[3].i64 = params.ttl;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_kv_add(flat[0].i32, flat[1].i32, flat[2].i64, flat[3].i64, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

IMPORT("kiln:host/kv@1.0.0", "expire") void kiln_import_kv_expire(uint32_t p0, uint32_t p1, uint64_t p2, uint32_t p3);

const kiln_error_t *kiln_kv_expire(kiln_string_t key, kiln_duration_t ttl, bool *out) {
    slot_t flat[4] = {0};
    struct { kiln_string_t key; kiln_duration_t ttl; } params = {key, ttl};
    flat[0].i32 = (uintptr_t)params.key.ptr;
    flat[1].i32 = params.key.len;
    flat[2].i64 = params.ttl;
    struct { bool failed; union { bool ok; kiln_error_t err; }; } returned;
    kiln_import_kv_expire(flat[0].i32, flat[1].i32, flat[2].i64, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/kv@1.0.0", "persist") void kiln_import_kv_persist(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_kv_persist(kiln_string_t key, bool *out) {
    slot_t flat[3] = {0};
    struct { kiln_string_t key; } params = {key};
    flat[0].i32 = (uintptr_t)params.key.ptr;
    flat[1].i32 = params.key.len;
    struct { bool failed; union { bool ok; kiln_error_t err; }; } returned;
    kiln_import_kv_persist(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_kv_page_t) == 16, "the layout is not the ABI's");

IMPORT("kiln:host/kv@1.0.0", "scan") void kiln_import_kv_scan(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint32_t p6);

const kiln_error_t *kiln_kv_scan(kiln_string_t prefix, bool values, kiln_string_t cursor, int32_t limit, kiln_kv_page_t *out) {
    slot_t flat[7] = {0};
    struct { kiln_string_t prefix; bool values; kiln_string_t cursor; int32_t limit; } params = {prefix, values, cursor, limit};
    flat[0].i32 = (uintptr_t)params.prefix.ptr;
    flat[1].i32 = params.prefix.len;
    flat[2].i32 = params.values;
    flat[3].i32 = (uintptr_t)params.cursor.ptr;
    flat[4].i32 = params.cursor.len;
    flat[5].i32 = params.limit;
    struct { bool failed; union { kiln_kv_page_t ok; kiln_error_t err; }; } returned;
    kiln_import_kv_scan(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_queue_new_job_t) == 96, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_queue_enqueued_t) == 12, "the layout is not the ABI's");

IMPORT("kiln:host/queue@1.0.0", "enqueue") void kiln_import_queue_enqueue(uint32_t p0, uint32_t p1);

const kiln_error_t *kiln_queue_enqueue(const kiln_queue_new_job_t *job, kiln_queue_enqueued_t *out) {
    slot_t flat[2] = {0};
    struct { kiln_queue_new_job_t job; } params = {*job};
    flat[0].i32 = (uintptr_t)&params;
    struct { bool failed; union { kiln_queue_enqueued_t ok; kiln_error_t err; }; } returned;
    kiln_import_queue_enqueue(flat[0].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_result_queue_enqueued_error_t) == 32, "the layout is not the ABI's");

IMPORT("kiln:host/queue@1.0.0", "enqueue-many") void kiln_import_queue_enqueue_many(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_queue_enqueue_many(kiln_list_queue_new_job_t jobs, kiln_list_result_queue_enqueued_error_t *out) {
    slot_t flat[3] = {0};
    struct { kiln_list_queue_new_job_t jobs; } params = {jobs};
    flat[0].i32 = (uintptr_t)params.jobs.ptr;
    flat[1].i32 = params.jobs.len;
    struct { bool failed; union { kiln_list_result_queue_enqueued_error_t ok; kiln_error_t err; }; } returned;
    kiln_import_queue_enqueue_many(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_queue_job_t) == 72, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_queue_lease_t) == 88, "the layout is not the ABI's");

IMPORT("kiln:host/queue@1.0.0", "dequeue") void kiln_import_queue_dequeue(uint32_t p0, uint32_t p1, uint32_t p2, uint64_t p3, uint64_t p4, uint32_t p5);

const kiln_error_t *kiln_queue_dequeue(kiln_string_t queue, int32_t max, kiln_duration_t lease, kiln_duration_t wait, kiln_list_queue_lease_t *out) {
    slot_t flat[6] = {0};
    struct { kiln_string_t queue; int32_t max; kiln_duration_t lease; kiln_duration_t wait; } params = {queue, max, lease, wait};
    flat[0].i32 = (uintptr_t)params.queue.ptr;
    flat[1].i32 = params.queue.len;
    flat[2].i32 = params.max;
    flat[3].i64 = params.lease;
    flat[4].i64 = params.wait;
    struct { bool failed; union { kiln_list_queue_lease_t ok; kiln_error_t err; }; } returned;
    kiln_import_queue_dequeue(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i64, flat[4].i64, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_option_bytes_t) == 12, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_option_string_t) == 12, "the layout is not the ABI's");

IMPORT("kiln:host/queue@1.0.0", "heartbeat") void kiln_import_queue_heartbeat(uint32_t p0, uint32_t p1, uint64_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint32_t p6, uint32_t p7, uint32_t p8, uint32_t p9);

const kiln_error_t *kiln_queue_heartbeat(kiln_string_t receipt, kiln_duration_t lease, kiln_option_bytes_t checkpoint, kiln_option_string_t progress, kiln_instant_t *out) {
    slot_t flat[10] = {0};
    struct { kiln_string_t receipt; kiln_duration_t lease; kiln_option_bytes_t checkpoint; kiln_option_string_t progress; } params = {receipt, lease, checkpoint, progress};
    flat[0].i32 = (uintptr_t)params.receipt.ptr;
    flat[1].i32 = params.receipt.len;
    flat[2].i64 = params.lease;
    flat[3].i32 = params.checkpoint.present;
    if (flat[3].i32 == 1) {
        flat[4].i32 = (uintptr_t)params.checkpoint.value.ptr;
        flat[5].i32 = params.checkpoint.value.len;
    }
    flat[6].i32 = params.progress.present;
    if (flat[6].i32 == 1) {
        flat[7].i32 = (uintptr_t)params.progress.value.ptr;
        flat[8].i32 = params.progress.value.len;
    }
    struct { bool failed; union { kiln_instant_t ok; kiln_error_t err; }; } returned;
    kiln_import_queue_heartbeat(flat[0].i32, flat[1].i32, flat[2].i64, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32, flat[7].i32, flat[8].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/queue@1.0.0", "ack") void kiln_import_queue_ack(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4);

const kiln_error_t *kiln_queue_ack(kiln_string_t receipt, kiln_bytes_t result) {
    slot_t flat[5] = {0};
    struct { kiln_string_t receipt; kiln_bytes_t result; } params = {receipt, result};
    flat[0].i32 = (uintptr_t)params.receipt.ptr;
    flat[1].i32 = params.receipt.len;
    flat[2].i32 = (uintptr_t)params.result.ptr;
    flat[3].i32 = params.result.len;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_queue_ack(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

_Static_assert(sizeof(kiln_option_duration_t) == 16, "the layout is not the ABI's");

IMPORT("kiln:host/queue@1.0.0", "nack") void kiln_import_queue_nack(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint64_t p5, uint32_t p6, uint32_t p7);

const kiln_error_t *kiln_queue_nack(kiln_string_t receipt, kiln_string_t reason, kiln_option_duration_t delay, bool permanent) {
    slot_t flat[8] = {0};
    struct { kiln_string_t receipt; kiln_string_t reason; kiln_option_duration_t delay; bool permanent; } params = {receipt, reason, delay, permanent};
    flat[0].i32 = (uintptr_t)params.receipt.ptr;
    flat[1].i32 = params.receipt.len;
    flat[2].i32 = (uintptr_t)params.reason.ptr;
    flat[3].i32 = params.reason.len;
    flat[4].i32 = params.delay.present;
    if (flat[4].i32 == 1) {
        flat[5].i64 = params.delay.value;
    }
    flat[6].i32 = params.permanent;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_queue_nack(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i64, flat[6].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

IMPORT("kiln:host/queue@1.0.0", "snooze") void kiln_import_queue_snooze(uint32_t p0, uint32_t p1, uint64_t p2, uint32_t p3);

const kiln_error_t *kiln_queue_snooze(kiln_string_t receipt, kiln_duration_t delay) {
    slot_t flat[4] = {0};
    struct { kiln_string_t receipt; kiln_duration_t delay; } params = {receipt, delay};
    flat[0].i32 = (uintptr_t)params.receipt.ptr;
    flat[1].i32 = params.receipt.len;
    flat[2].i64 = params.delay;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_queue_snooze(flat[0].i32, flat[1].i32, flat[2].i64, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

IMPORT("kiln:host/queue@1.0.0", "release") void kiln_import_queue_release(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_queue_release(kiln_string_t receipt) {
    slot_t flat[3] = {0};
    struct { kiln_string_t receipt; } params = {receipt};
    flat[0].i32 = (uintptr_t)params.receipt.ptr;
    flat[1].i32 = params.receipt.len;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_queue_release(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

IMPORT("kiln:host/queue@1.0.0", "cancel") void kiln_import_queue_cancel(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4);

const kiln_error_t *kiln_queue_cancel(kiln_string_t queue, kiln_string_t id, bool *out) {
    slot_t flat[5] = {0};
    struct { kiln_string_t queue; kiln_string_t id; } params = {queue, id};
    flat[0].i32 = (uintptr_t)params.queue.ptr;
    flat[1].i32 = params.queue.len;
    flat[2].i32 = (uintptr_t)params.id.ptr;
    flat[3].i32 = params.id.len;
    struct { bool failed; union { bool ok; kiln_error_t err; }; } returned;
    kiln_import_queue_cancel(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_queue_failed_attempt_t) == 24, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_queue_job_status_t) == 176, "the layout is not the ABI's");

IMPORT("kiln:host/queue@1.0.0", "status") void kiln_import_queue_status(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4);

const kiln_error_t *kiln_queue_status(kiln_string_t queue, kiln_string_t id, kiln_queue_job_status_t *out) {
    slot_t flat[5] = {0};
    struct { kiln_string_t queue; kiln_string_t id; } params = {queue, id};
    flat[0].i32 = (uintptr_t)params.queue.ptr;
    flat[1].i32 = params.queue.len;
    flat[2].i32 = (uintptr_t)params.id.ptr;
    flat[3].i32 = params.id.len;
    struct { bool failed; union { kiln_queue_job_status_t ok; kiln_error_t err; }; } returned;
    kiln_import_queue_status(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/queue@1.0.0", "wait") void kiln_import_queue_wait(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint64_t p4, uint32_t p5);

const kiln_error_t *kiln_queue_wait(kiln_string_t queue, kiln_string_t id, kiln_duration_t timeout, kiln_queue_job_status_t *out) {
    slot_t flat[6] = {0};
    struct { kiln_string_t queue; kiln_string_t id; kiln_duration_t timeout; } params = {queue, id, timeout};
    flat[0].i32 = (uintptr_t)params.queue.ptr;
    flat[1].i32 = params.queue.len;
    flat[2].i32 = (uintptr_t)params.id.ptr;
    flat[3].i32 = params.id.len;
    flat[4].i64 = params.timeout;
    struct { bool failed; union { kiln_queue_job_status_t ok; kiln_error_t err; }; } returned;
    kiln_import_queue_wait(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i64, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_option_queue_state_t) == 2, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_queue_page_t) == 16, "the layout is not the ABI's");

IMPORT("kiln:host/queue@1.0.0", "list") void kiln_import_queue_list(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint32_t p6, uint32_t p7);

const kiln_error_t *kiln_queue_list(kiln_string_t queue, kiln_option_queue_state_t state, kiln_string_t cursor, int32_t limit, kiln_queue_page_t *out) {
    slot_t flat[8] = {0};
    struct { kiln_string_t queue; kiln_option_queue_state_t state; kiln_string_t cursor; int32_t limit; } params = {queue, state, cursor, limit};
    flat[0].i32 = (uintptr_t)params.queue.ptr;
    flat[1].i32 = params.queue.len;
    flat[2].i32 = params.state.present;
    if (flat[2].i32 == 1) {
        flat[3].i32 = params.state.value;
    }
    flat[4].i32 = (uintptr_t)params.cursor.ptr;
    flat[5].i32 = params.cursor.len;
    flat[6].i32 = params.limit;
    struct { bool failed; union { kiln_queue_page_t ok; kiln_error_t err; }; } returned;
    kiln_import_queue_list(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_queue_counts_t) == 64, "the layout is not the ABI's");

IMPORT("kiln:host/queue@1.0.0", "stats") void kiln_import_queue_stats(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_queue_stats(kiln_string_t queue, kiln_queue_counts_t *out) {
    slot_t flat[3] = {0};
    struct { kiln_string_t queue; } params = {queue};
    flat[0].i32 = (uintptr_t)params.queue.ptr;
    flat[1].i32 = params.queue.len;
    struct { bool failed; union { kiln_queue_counts_t ok; kiln_error_t err; }; } returned;
    kiln_import_queue_stats(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_blob_attributes_t) == 32, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_blob_conditions_t) == 12, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_blob_target_t) == 60, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_blob_summary_t) == 32, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_blob_info_t) == 72, "the layout is not the ABI's");

IMPORT("kiln:host/blob@1.0.0", "put") void kiln_import_blob_put(uint32_t p0, uint32_t p1);

const kiln_error_t *kiln_blob_put(const kiln_blob_target_t *target, kiln_bytes_t body, kiln_blob_info_t *out) {
    slot_t flat[2] = {0};
    struct { kiln_blob_target_t target; kiln_bytes_t body; } params = {*target, body};
    flat[0].i32 = (uintptr_t)&params;
    struct { bool failed; union { kiln_blob_info_t ok; kiln_error_t err; }; } returned;
    kiln_import_blob_put(flat[0].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_blob_object_t) == 80, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_option_blob_object_t) == 88, "the layout is not the ABI's");

IMPORT("kiln:host/blob@1.0.0", "get") void kiln_import_blob_get(uint32_t p0, uint32_t p1, uint64_t p2, uint64_t p3, uint32_t p4);

const kiln_error_t *kiln_blob_get(kiln_string_t key, int64_t offset, int64_t length, kiln_option_blob_object_t *out) {
    slot_t flat[5] = {0};
    struct { kiln_string_t key; int64_t offset; int64_t length; } params = {key, offset, length};
    flat[0].i32 = (uintptr_t)params.key.ptr;
    flat[1].i32 = params.key.len;
    flat[2].i64 = params.offset;
    flat[3].i64 = params.length;
    struct { bool failed; union { kiln_option_blob_object_t ok; kiln_error_t err; }; } returned;
    kiln_import_blob_get(flat[0].i32, flat[1].i32, flat[2].i64, flat[3].i64, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_option_blob_info_t) == 80, "the layout is not the ABI's");

IMPORT("kiln:host/blob@1.0.0", "head") void kiln_import_blob_head(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_blob_head(kiln_string_t key, kiln_option_blob_info_t *out) {
    slot_t flat[3] = {0};
    struct { kiln_string_t key; } params = {key};
    flat[0].i32 = (uintptr_t)params.key.ptr;
    flat[1].i32 = params.key.len;
    struct { bool failed; union { kiln_option_blob_info_t ok; kiln_error_t err; }; } returned;
    kiln_import_blob_head(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_blob_page_t) == 16, "the layout is not the ABI's");

IMPORT("kiln:host/blob@1.0.0", "list-objects") void kiln_import_blob_list_objects(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5);

const kiln_error_t *kiln_blob_list_objects(kiln_string_t prefix, kiln_string_t cursor, int32_t limit, kiln_blob_page_t *out) {
    slot_t flat[6] = {0};
    struct { kiln_string_t prefix; kiln_string_t cursor; int32_t limit; } params = {prefix, cursor, limit};
    flat[0].i32 = (uintptr_t)params.prefix.ptr;
    flat[1].i32 = params.prefix.len;
    flat[2].i32 = (uintptr_t)params.cursor.ptr;
    flat[3].i32 = params.cursor.len;
    flat[4].i32 = params.limit;
    struct { bool failed; union { kiln_blob_page_t ok; kiln_error_t err; }; } returned;
    kiln_import_blob_list_objects(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/blob@1.0.0", "delete") void kiln_import_blob_delete(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_blob_delete(kiln_string_t key) {
    slot_t flat[3] = {0};
    struct { kiln_string_t key; } params = {key};
    flat[0].i32 = (uintptr_t)params.key.ptr;
    flat[1].i32 = params.key.len;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_blob_delete(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

_Static_assert(sizeof(kiln_option_blob_attributes_t) == 36, "the layout is not the ABI's");

IMPORT("kiln:host/blob@1.0.0", "copy") void kiln_import_blob_copy(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint32_t p6, uint32_t p7, uint32_t p8, uint32_t p9, uint32_t p10, uint32_t p11, uint32_t p12, uint32_t p13, uint32_t p14, uint32_t p15, uint32_t p16);

const kiln_error_t *kiln_blob_copy(kiln_string_t source, kiln_string_t key, kiln_option_blob_attributes_t attributes, const kiln_blob_conditions_t *conditions, kiln_blob_info_t *out) {
    slot_t flat[17] = {0};
    struct { kiln_string_t source; kiln_string_t key; kiln_option_blob_attributes_t attributes; kiln_blob_conditions_t conditions; } params = {source, key, attributes, *conditions};
    flat[0].i32 = (uintptr_t)params.source.ptr;
    flat[1].i32 = params.source.len;
    flat[2].i32 = (uintptr_t)params.key.ptr;
    flat[3].i32 = params.key.len;
    flat[4].i32 = params.attributes.present;
    if (flat[4].i32 == 1) {
        flat[5].i32 = (uintptr_t)params.attributes.value.content_type.ptr;
        flat[6].i32 = params.attributes.value.content_type.len;
        flat[7].i32 = (uintptr_t)params.attributes.value.cache_control.ptr;
        flat[8].i32 = params.attributes.value.cache_control.len;
        flat[9].i32 = (uintptr_t)params.attributes.value.content_disposition.ptr;
        flat[10].i32 = params.attributes.value.content_disposition.len;
        flat[11].i32 = (uintptr_t)params.attributes.value.metadata.ptr;
        flat[12].i32 = params.attributes.value.metadata.len;
    }
    flat[13].i32 = params.conditions.if_absent;
    flat[14].i32 = (uintptr_t)params.conditions.if_match.ptr;
    flat[15].i32 = params.conditions.if_match.len;
    struct { bool failed; union { kiln_blob_info_t ok; kiln_error_t err; }; } returned;
    kiln_import_blob_copy(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32, flat[7].i32, flat[8].i32, flat[9].i32, flat[10].i32, flat[11].i32, flat[12].i32, flat[13].i32, flat[14].i32, flat[15].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_blob_reader_t) == 80, "the layout is not the ABI's");

IMPORT("kiln:host/blob@1.0.0", "open") void kiln_import_blob_open(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_blob_open(kiln_string_t key, kiln_blob_reader_t *out) {
    slot_t flat[3] = {0};
    struct { kiln_string_t key; } params = {key};
    flat[0].i32 = (uintptr_t)params.key.ptr;
    flat[1].i32 = params.key.len;
    struct { bool failed; union { kiln_blob_reader_t ok; kiln_error_t err; }; } returned;
    kiln_import_blob_open(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/blob@1.0.0", "read") void kiln_import_blob_read(uint32_t p0, uint64_t p1, uint32_t p2, uint32_t p3);

const kiln_error_t *kiln_blob_read(uint32_t handle, int64_t offset, uint32_t max, kiln_bytes_t *out) {
    slot_t flat[4] = {0};
    struct { uint32_t handle; int64_t offset; uint32_t max; } params = {handle, offset, max};
    flat[0].i32 = params.handle;
    flat[1].i64 = params.offset;
    flat[2].i32 = params.max;
    struct { bool failed; union { kiln_bytes_t ok; kiln_error_t err; }; } returned;
    kiln_import_blob_read(flat[0].i32, flat[1].i64, flat[2].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/blob@1.0.0", "create") void kiln_import_blob_create(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint32_t p6, uint32_t p7, uint32_t p8, uint32_t p9, uint32_t p10, uint32_t p11, uint32_t p12, uint32_t p13, uint32_t p14, uint32_t p15);

const kiln_error_t *kiln_blob_create(const kiln_blob_target_t *target, uint32_t *out) {
    slot_t flat[16] = {0};
    struct { kiln_blob_target_t target; } params = {*target};
    flat[0].i32 = (uintptr_t)params.target.key.ptr;
    flat[1].i32 = params.target.key.len;
    flat[2].i32 = (uintptr_t)params.target.attributes.content_type.ptr;
    flat[3].i32 = params.target.attributes.content_type.len;
    flat[4].i32 = (uintptr_t)params.target.attributes.cache_control.ptr;
    flat[5].i32 = params.target.attributes.cache_control.len;
    flat[6].i32 = (uintptr_t)params.target.attributes.content_disposition.ptr;
    flat[7].i32 = params.target.attributes.content_disposition.len;
    flat[8].i32 = (uintptr_t)params.target.attributes.metadata.ptr;
    flat[9].i32 = params.target.attributes.metadata.len;
    flat[10].i32 = params.target.conditions.if_absent;
    flat[11].i32 = (uintptr_t)params.target.conditions.if_match.ptr;
    flat[12].i32 = params.target.conditions.if_match.len;
    flat[13].i32 = (uintptr_t)params.target.sha256.ptr;
    flat[14].i32 = params.target.sha256.len;
    struct { bool failed; union { uint32_t ok; kiln_error_t err; }; } returned;
    kiln_import_blob_create(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32, flat[7].i32, flat[8].i32, flat[9].i32, flat[10].i32, flat[11].i32, flat[12].i32, flat[13].i32, flat[14].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/blob@1.0.0", "write") void kiln_import_blob_write(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3);

const kiln_error_t *kiln_blob_write(uint32_t handle, kiln_bytes_t data) {
    slot_t flat[4] = {0};
    struct { uint32_t handle; kiln_bytes_t data; } params = {handle, data};
    flat[0].i32 = params.handle;
    flat[1].i32 = (uintptr_t)params.data.ptr;
    flat[2].i32 = params.data.len;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_blob_write(flat[0].i32, flat[1].i32, flat[2].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

IMPORT("kiln:host/blob@1.0.0", "commit") void kiln_import_blob_commit(uint32_t p0, uint32_t p1);

const kiln_error_t *kiln_blob_commit(uint32_t handle, kiln_blob_info_t *out) {
    slot_t flat[2] = {0};
    struct { uint32_t handle; } params = {handle};
    flat[0].i32 = params.handle;
    struct { bool failed; union { kiln_blob_info_t ok; kiln_error_t err; }; } returned;
    kiln_import_blob_commit(flat[0].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/blob@1.0.0", "close") void kiln_import_blob_close(uint32_t p0, uint32_t p1);

const kiln_error_t *kiln_blob_close(uint32_t handle) {
    slot_t flat[2] = {0};
    struct { uint32_t handle; } params = {handle};
    flat[0].i32 = params.handle;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_blob_close(flat[0].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

_Static_assert(sizeof(kiln_blob_presigned_t) == 24, "the layout is not the ABI's");

IMPORT("kiln:host/blob@1.0.0", "presign-download") void kiln_import_blob_presign_download(uint32_t p0, uint32_t p1, uint64_t p2, uint32_t p3, uint32_t p4);

const kiln_error_t *kiln_blob_presign_download(kiln_string_t key, kiln_duration_t ttl, bool native, kiln_blob_presigned_t *out) {
    slot_t flat[5] = {0};
    struct { kiln_string_t key; kiln_duration_t ttl; bool native; } params = {key, ttl, native};
    flat[0].i32 = (uintptr_t)params.key.ptr;
    flat[1].i32 = params.key.len;
    flat[2].i64 = params.ttl;
    flat[3].i32 = params.native;
    struct { bool failed; union { kiln_blob_presigned_t ok; kiln_error_t err; }; } returned;
    kiln_import_blob_presign_download(flat[0].i32, flat[1].i32, flat[2].i64, flat[3].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/blob@1.0.0", "presign-upload") void kiln_import_blob_presign_upload(uint32_t p0, uint32_t p1);

const kiln_error_t *kiln_blob_presign_upload(const kiln_blob_target_t *target, kiln_duration_t ttl, int64_t max_bytes, bool native, kiln_blob_presigned_t *out) {
    slot_t flat[2] = {0};
    struct { kiln_blob_target_t target; kiln_duration_t ttl; int64_t max_bytes; bool native; } params = {*target, ttl, max_bytes, native};
    flat[0].i32 = (uintptr_t)&params;
    struct { bool failed; union { kiln_blob_presigned_t ok; kiln_error_t err; }; } returned;
    kiln_import_blob_presign_upload(flat[0].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/blob@1.0.0", "complete-upload") void kiln_import_blob_complete_upload(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_blob_complete_upload(kiln_string_t upload, kiln_blob_info_t *out) {
    slot_t flat[3] = {0};
    struct { kiln_string_t upload; } params = {upload};
    flat[0].i32 = (uintptr_t)params.upload.ptr;
    flat[1].i32 = params.upload.len;
    struct { bool failed; union { kiln_blob_info_t ok; kiln_error_t err; }; } returned;
    kiln_import_blob_complete_upload(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/auth@1.0.0", "hash-password") void kiln_import_auth_hash_password(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_auth_hash_password(kiln_bytes_t password, kiln_string_t *out) {
    slot_t flat[3] = {0};
    struct { kiln_bytes_t password; } params = {password};
    flat[0].i32 = (uintptr_t)params.password.ptr;
    flat[1].i32 = params.password.len;
    struct { bool failed; union { kiln_string_t ok; kiln_error_t err; }; } returned;
    kiln_import_auth_hash_password(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_auth_verdict_t) == 2, "the layout is not the ABI's");

IMPORT("kiln:host/auth@1.0.0", "verify-password") void kiln_import_auth_verify_password(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4);

const kiln_error_t *kiln_auth_verify_password(kiln_bytes_t password, kiln_string_t hash, kiln_auth_verdict_t *out) {
    slot_t flat[5] = {0};
    struct { kiln_bytes_t password; kiln_string_t hash; } params = {password, hash};
    flat[0].i32 = (uintptr_t)params.password.ptr;
    flat[1].i32 = params.password.len;
    flat[2].i32 = (uintptr_t)params.hash.ptr;
    flat[3].i32 = params.hash.len;
    struct { bool failed; union { kiln_auth_verdict_t ok; kiln_error_t err; }; } returned;
    kiln_import_auth_verify_password(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_auth_session_t) == 48, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_auth_new_session_t) == 56, "the layout is not the ABI's");

IMPORT("kiln:host/auth@1.0.0", "create-session") void kiln_import_auth_create_session(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint64_t p4, uint64_t p5, uint32_t p6);

const kiln_error_t *kiln_auth_create_session(kiln_string_t subject, kiln_bytes_t data, kiln_duration_t idle, kiln_duration_t ttl, kiln_auth_new_session_t *out) {
    slot_t flat[7] = {0};
    struct { kiln_string_t subject; kiln_bytes_t data; kiln_duration_t idle; kiln_duration_t ttl; } params = {subject, data, idle, ttl};
    flat[0].i32 = (uintptr_t)params.subject.ptr;
    flat[1].i32 = params.subject.len;
    flat[2].i32 = (uintptr_t)params.data.ptr;
    flat[3].i32 = params.data.len;
    flat[4].i64 = params.idle;
    flat[5].i64 = params.ttl;
    struct { bool failed; union { kiln_auth_new_session_t ok; kiln_error_t err; }; } returned;
    kiln_import_auth_create_session(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i64, flat[5].i64, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_option_auth_session_t) == 56, "the layout is not the ABI's");

IMPORT("kiln:host/auth@1.0.0", "validate-session") void kiln_import_auth_validate_session(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_auth_validate_session(kiln_string_t secret, kiln_option_auth_session_t *out) {
    slot_t flat[3] = {0};
    struct { kiln_string_t secret; } params = {secret};
    flat[0].i32 = (uintptr_t)params.secret.ptr;
    flat[1].i32 = params.secret.len;
    struct { bool failed; union { kiln_option_auth_session_t ok; kiln_error_t err; }; } returned;
    kiln_import_auth_validate_session(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/auth@1.0.0", "revoke-session") void kiln_import_auth_revoke_session(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_auth_revoke_session(kiln_string_t secret, bool *out) {
    slot_t flat[3] = {0};
    struct { kiln_string_t secret; } params = {secret};
    flat[0].i32 = (uintptr_t)params.secret.ptr;
    flat[1].i32 = params.secret.len;
    struct { bool failed; union { bool ok; kiln_error_t err; }; } returned;
    kiln_import_auth_revoke_session(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/auth@1.0.0", "revoke-sessions") void kiln_import_auth_revoke_sessions(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_auth_revoke_sessions(kiln_string_t subject, int64_t *out) {
    slot_t flat[3] = {0};
    struct { kiln_string_t subject; } params = {subject};
    flat[0].i32 = (uintptr_t)params.subject.ptr;
    flat[1].i32 = params.subject.len;
    struct { bool failed; union { int64_t ok; kiln_error_t err; }; } returned;
    kiln_import_auth_revoke_sessions(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_auth_key_t) == 72, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_auth_new_key_t) == 80, "the layout is not the ABI's");

IMPORT("kiln:host/auth@1.0.0", "create-key") void kiln_import_auth_create_key(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint64_t p6, uint32_t p7);

const kiln_error_t *kiln_auth_create_key(kiln_string_t subject, kiln_string_t name, kiln_list_string_t scopes, kiln_duration_t ttl, kiln_auth_new_key_t *out) {
    slot_t flat[8] = {0};
    struct { kiln_string_t subject; kiln_string_t name; kiln_list_string_t scopes; kiln_duration_t ttl; } params = {subject, name, scopes, ttl};
    flat[0].i32 = (uintptr_t)params.subject.ptr;
    flat[1].i32 = params.subject.len;
    flat[2].i32 = (uintptr_t)params.name.ptr;
    flat[3].i32 = params.name.len;
    flat[4].i32 = (uintptr_t)params.scopes.ptr;
    flat[5].i32 = params.scopes.len;
    flat[6].i64 = params.ttl;
    struct { bool failed; union { kiln_auth_new_key_t ok; kiln_error_t err; }; } returned;
    kiln_import_auth_create_key(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i64, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_option_auth_key_t) == 80, "the layout is not the ABI's");

IMPORT("kiln:host/auth@1.0.0", "verify-key") void kiln_import_auth_verify_key(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_auth_verify_key(kiln_string_t secret, kiln_option_auth_key_t *out) {
    slot_t flat[3] = {0};
    struct { kiln_string_t secret; } params = {secret};
    flat[0].i32 = (uintptr_t)params.secret.ptr;
    flat[1].i32 = params.secret.len;
    struct { bool failed; union { kiln_option_auth_key_t ok; kiln_error_t err; }; } returned;
    kiln_import_auth_verify_key(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_auth_key_page_t) == 16, "the layout is not the ABI's");

IMPORT("kiln:host/auth@1.0.0", "list-keys") void kiln_import_auth_list_keys(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5);

const kiln_error_t *kiln_auth_list_keys(kiln_string_t subject, kiln_string_t cursor, int32_t limit, kiln_auth_key_page_t *out) {
    slot_t flat[6] = {0};
    struct { kiln_string_t subject; kiln_string_t cursor; int32_t limit; } params = {subject, cursor, limit};
    flat[0].i32 = (uintptr_t)params.subject.ptr;
    flat[1].i32 = params.subject.len;
    flat[2].i32 = (uintptr_t)params.cursor.ptr;
    flat[3].i32 = params.cursor.len;
    flat[4].i32 = params.limit;
    struct { bool failed; union { kiln_auth_key_page_t ok; kiln_error_t err; }; } returned;
    kiln_import_auth_list_keys(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/auth@1.0.0", "revoke-key") void kiln_import_auth_revoke_key(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4);

const kiln_error_t *kiln_auth_revoke_key(kiln_string_t id, kiln_string_t subject, bool *out) {
    slot_t flat[5] = {0};
    struct { kiln_string_t id; kiln_string_t subject; } params = {id, subject};
    flat[0].i32 = (uintptr_t)params.id.ptr;
    flat[1].i32 = params.id.len;
    flat[2].i32 = (uintptr_t)params.subject.ptr;
    flat[3].i32 = params.subject.len;
    struct { bool failed; union { bool ok; kiln_error_t err; }; } returned;
    kiln_import_auth_revoke_key(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_auth_new_token_t) == 16, "the layout is not the ABI's");

IMPORT("kiln:host/auth@1.0.0", "create-token") void kiln_import_auth_create_token(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint64_t p4, uint32_t p5);

const kiln_error_t *kiln_auth_create_token(kiln_string_t purpose, kiln_bytes_t payload, kiln_duration_t ttl, kiln_auth_new_token_t *out) {
    slot_t flat[6] = {0};
    struct { kiln_string_t purpose; kiln_bytes_t payload; kiln_duration_t ttl; } params = {purpose, payload, ttl};
    flat[0].i32 = (uintptr_t)params.purpose.ptr;
    flat[1].i32 = params.purpose.len;
    flat[2].i32 = (uintptr_t)params.payload.ptr;
    flat[3].i32 = params.payload.len;
    flat[4].i64 = params.ttl;
    struct { bool failed; union { kiln_auth_new_token_t ok; kiln_error_t err; }; } returned;
    kiln_import_auth_create_token(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i64, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/auth@1.0.0", "consume-token") void kiln_import_auth_consume_token(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4);

const kiln_error_t *kiln_auth_consume_token(kiln_string_t purpose, kiln_string_t secret, kiln_option_bytes_t *out) {
    slot_t flat[5] = {0};
    struct { kiln_string_t purpose; kiln_string_t secret; } params = {purpose, secret};
    flat[0].i32 = (uintptr_t)params.purpose.ptr;
    flat[1].i32 = params.purpose.len;
    flat[2].i32 = (uintptr_t)params.secret.ptr;
    flat[3].i32 = params.secret.len;
    struct { bool failed; union { kiln_option_bytes_t ok; kiln_error_t err; }; } returned;
    kiln_import_auth_consume_token(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_ratelimit_policy_t) == 40, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_ratelimit_request_t) == 64, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_ratelimit_decision_t) == 56, "the layout is not the ABI's");

IMPORT("kiln:host/ratelimit@1.0.0", "check") void kiln_import_ratelimit_check(uint32_t p0, uint32_t p1, uint32_t p2, uint64_t p3, uint64_t p4, uint64_t p5, uint32_t p6, uint32_t p7, uint64_t p8, uint32_t p9, uint32_t p10);

const kiln_error_t *kiln_ratelimit_check(const kiln_ratelimit_request_t *request, kiln_ratelimit_decision_t *out) {
    slot_t flat[11] = {0};
    struct { kiln_ratelimit_request_t request; } params = {*request};
    flat[0].i32 = (uintptr_t)params.request.policy.name.ptr;
    flat[1].i32 = params.request.policy.name.len;
    flat[2].i32 = params.request.policy.algorithm;
    flat[3].i64 = params.request.policy.limit;
    flat[4].i64 = params.request.policy.period;
    flat[5].i64 = params.request.policy.burst;
    flat[6].i32 = (uintptr_t)params.request.subject.ptr;
    flat[7].i32 = params.request.subject.len;
    flat[8].i64 = params.request.cost;
    flat[9].i32 = params.request.fail_open;
    struct { bool failed; union { kiln_ratelimit_decision_t ok; kiln_error_t err; }; } returned;
    kiln_import_ratelimit_check(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i64, flat[4].i64, flat[5].i64, flat[6].i32, flat[7].i32, flat[8].i64, flat[9].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/ratelimit@1.0.0", "take") void kiln_import_ratelimit_take(uint32_t p0, uint32_t p1, uint32_t p2, uint64_t p3, uint64_t p4, uint64_t p5, uint32_t p6, uint32_t p7, uint64_t p8, uint32_t p9, uint32_t p10);

const kiln_error_t *kiln_ratelimit_take(const kiln_ratelimit_request_t *request, kiln_ratelimit_decision_t *out) {
    slot_t flat[11] = {0};
    struct { kiln_ratelimit_request_t request; } params = {*request};
    flat[0].i32 = (uintptr_t)params.request.policy.name.ptr;
    flat[1].i32 = params.request.policy.name.len;
    flat[2].i32 = params.request.policy.algorithm;
    flat[3].i64 = params.request.policy.limit;
    flat[4].i64 = params.request.policy.period;
    flat[5].i64 = params.request.policy.burst;
    flat[6].i32 = (uintptr_t)params.request.subject.ptr;
    flat[7].i32 = params.request.subject.len;
    flat[8].i64 = params.request.cost;
    flat[9].i32 = params.request.fail_open;
    struct { bool failed; union { kiln_ratelimit_decision_t ok; kiln_error_t err; }; } returned;
    kiln_import_ratelimit_take(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i64, flat[4].i64, flat[5].i64, flat[6].i32, flat[7].i32, flat[8].i64, flat[9].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/ratelimit@1.0.0", "peek") void kiln_import_ratelimit_peek(uint32_t p0, uint32_t p1, uint32_t p2, uint64_t p3, uint64_t p4, uint64_t p5, uint32_t p6, uint32_t p7, uint64_t p8, uint32_t p9, uint32_t p10);

const kiln_error_t *kiln_ratelimit_peek(const kiln_ratelimit_request_t *request, kiln_ratelimit_decision_t *out) {
    slot_t flat[11] = {0};
    struct { kiln_ratelimit_request_t request; } params = {*request};
    flat[0].i32 = (uintptr_t)params.request.policy.name.ptr;
    flat[1].i32 = params.request.policy.name.len;
    flat[2].i32 = params.request.policy.algorithm;
    flat[3].i64 = params.request.policy.limit;
    flat[4].i64 = params.request.policy.period;
    flat[5].i64 = params.request.policy.burst;
    flat[6].i32 = (uintptr_t)params.request.subject.ptr;
    flat[7].i32 = params.request.subject.len;
    flat[8].i64 = params.request.cost;
    flat[9].i32 = params.request.fail_open;
    struct { bool failed; union { kiln_ratelimit_decision_t ok; kiln_error_t err; }; } returned;
    kiln_import_ratelimit_peek(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i64, flat[4].i64, flat[5].i64, flat[6].i32, flat[7].i32, flat[8].i64, flat[9].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/ratelimit@1.0.0", "refund") void kiln_import_ratelimit_refund(uint32_t p0, uint32_t p1, uint32_t p2, uint64_t p3, uint64_t p4, uint64_t p5, uint32_t p6, uint32_t p7, uint64_t p8, uint32_t p9, uint32_t p10);

const kiln_error_t *kiln_ratelimit_refund(const kiln_ratelimit_request_t *request, kiln_ratelimit_decision_t *out) {
    slot_t flat[11] = {0};
    struct { kiln_ratelimit_request_t request; } params = {*request};
    flat[0].i32 = (uintptr_t)params.request.policy.name.ptr;
    flat[1].i32 = params.request.policy.name.len;
    flat[2].i32 = params.request.policy.algorithm;
    flat[3].i64 = params.request.policy.limit;
    flat[4].i64 = params.request.policy.period;
    flat[5].i64 = params.request.policy.burst;
    flat[6].i32 = (uintptr_t)params.request.subject.ptr;
    flat[7].i32 = params.request.subject.len;
    flat[8].i64 = params.request.cost;
    flat[9].i32 = params.request.fail_open;
    struct { bool failed; union { kiln_ratelimit_decision_t ok; kiln_error_t err; }; } returned;
    kiln_import_ratelimit_refund(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i64, flat[4].i64, flat[5].i64, flat[6].i32, flat[7].i32, flat[8].i64, flat[9].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/ratelimit@1.0.0", "reset") void kiln_import_ratelimit_reset(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4);

const kiln_error_t *kiln_ratelimit_reset(kiln_string_t name, kiln_string_t subject) {
    slot_t flat[5] = {0};
    struct { kiln_string_t name; kiln_string_t subject; } params = {name, subject};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    flat[2].i32 = (uintptr_t)params.subject.ptr;
    flat[3].i32 = params.subject.len;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_ratelimit_reset(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

_Static_assert(sizeof(kiln_schedule_definition_t) == 88, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_schedule_info_t) == 160, "the layout is not the ABI's");

IMPORT("kiln:host/schedule@1.0.0", "set") void kiln_import_schedule_set(uint32_t p0, uint32_t p1);

const kiln_error_t *kiln_schedule_set(const kiln_schedule_definition_t *definition, kiln_schedule_info_t *out) {
    slot_t flat[2] = {0};
    struct { kiln_schedule_definition_t definition; } params = {*definition};
    flat[0].i32 = (uintptr_t)&params;
    struct { bool failed; union { kiln_schedule_info_t ok; kiln_error_t err; }; } returned;
    kiln_import_schedule_set(flat[0].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/schedule@1.0.0", "status") void kiln_import_schedule_status(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_schedule_status(kiln_string_t name, kiln_schedule_info_t *out) {
    slot_t flat[3] = {0};
    struct { kiln_string_t name; } params = {name};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    struct { bool failed; union { kiln_schedule_info_t ok; kiln_error_t err; }; } returned;
    kiln_import_schedule_status(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_schedule_page_t) == 16, "the layout is not the ABI's");

IMPORT("kiln:host/schedule@1.0.0", "list") void kiln_import_schedule_list(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3);

const kiln_error_t *kiln_schedule_list(kiln_string_t cursor, int32_t limit, kiln_schedule_page_t *out) {
    slot_t flat[4] = {0};
    struct { kiln_string_t cursor; int32_t limit; } params = {cursor, limit};
    flat[0].i32 = (uintptr_t)params.cursor.ptr;
    flat[1].i32 = params.cursor.len;
    flat[2].i32 = params.limit;
    struct { bool failed; union { kiln_schedule_page_t ok; kiln_error_t err; }; } returned;
    kiln_import_schedule_list(flat[0].i32, flat[1].i32, flat[2].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/schedule@1.0.0", "pause") void kiln_import_schedule_pause(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_schedule_pause(kiln_string_t name, kiln_schedule_info_t *out) {
    slot_t flat[3] = {0};
    struct { kiln_string_t name; } params = {name};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    struct { bool failed; union { kiln_schedule_info_t ok; kiln_error_t err; }; } returned;
    kiln_import_schedule_pause(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/schedule@1.0.0", "resume") void kiln_import_schedule_resume(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_schedule_resume(kiln_string_t name, kiln_schedule_info_t *out) {
    slot_t flat[3] = {0};
    struct { kiln_string_t name; } params = {name};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    struct { bool failed; union { kiln_schedule_info_t ok; kiln_error_t err; }; } returned;
    kiln_import_schedule_resume(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/schedule@1.0.0", "run") void kiln_import_schedule_run(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_schedule_run(kiln_string_t name, kiln_string_t *out) {
    slot_t flat[3] = {0};
    struct { kiln_string_t name; } params = {name};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    struct { bool failed; union { kiln_string_t ok; kiln_error_t err; }; } returned;
    kiln_import_schedule_run(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/schedule@1.0.0", "delete") void kiln_import_schedule_delete(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_schedule_delete(kiln_string_t name, bool *out) {
    slot_t flat[3] = {0};
    struct { kiln_string_t name; } params = {name};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    struct { bool failed; union { bool ok; kiln_error_t err; }; } returned;
    kiln_import_schedule_delete(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/pubsub@1.0.0", "publish") void kiln_import_pubsub_publish(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4);

const kiln_error_t *kiln_pubsub_publish(kiln_string_t topic, kiln_bytes_t payload) {
    slot_t flat[5] = {0};
    struct { kiln_string_t topic; kiln_bytes_t payload; } params = {topic, payload};
    flat[0].i32 = (uintptr_t)params.topic.ptr;
    flat[1].i32 = params.topic.len;
    flat[2].i32 = (uintptr_t)params.payload.ptr;
    flat[3].i32 = params.payload.len;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_pubsub_publish(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

_Static_assert(sizeof(kiln_pubsub_invalidation_t) == 24, "the layout is not the ABI's");

IMPORT("kiln:host/pubsub@1.0.0", "invalidate") void kiln_import_pubsub_invalidate(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint32_t p6, uint32_t p7, uint32_t p8);

const kiln_error_t *kiln_pubsub_invalidate(kiln_string_t topic, const kiln_pubsub_invalidation_t *event) {
    slot_t flat[9] = {0};
    struct { kiln_string_t topic; kiln_pubsub_invalidation_t event; } params = {topic, *event};
    flat[0].i32 = (uintptr_t)params.topic.ptr;
    flat[1].i32 = params.topic.len;
    flat[2].i32 = (uintptr_t)params.event.tags.ptr;
    flat[3].i32 = params.event.tags.len;
    flat[4].i32 = (uintptr_t)params.event.keys.ptr;
    flat[5].i32 = params.event.keys.len;
    flat[6].i32 = (uintptr_t)params.event.revision.ptr;
    flat[7].i32 = params.event.revision.len;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_pubsub_invalidate(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32, flat[7].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

_Static_assert(sizeof(kiln_pubsub_signed_url_t) == 16, "the layout is not the ABI's");

IMPORT("kiln:host/pubsub@1.0.0", "presign") void kiln_import_pubsub_presign(uint32_t p0, uint32_t p1, uint64_t p2, uint32_t p3);

const kiln_error_t *kiln_pubsub_presign(kiln_list_string_t topics, kiln_duration_t ttl, kiln_pubsub_signed_url_t *out) {
    slot_t flat[4] = {0};
    struct { kiln_list_string_t topics; kiln_duration_t ttl; } params = {topics, ttl};
    flat[0].i32 = (uintptr_t)params.topics.ptr;
    flat[1].i32 = params.topics.len;
    flat[2].i64 = params.ttl;
    struct { bool failed; union { kiln_pubsub_signed_url_t ok; kiln_error_t err; }; } returned;
    kiln_import_pubsub_presign(flat[0].i32, flat[1].i32, flat[2].i64, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/pubsub@1.0.0", "presign-for-session") void kiln_import_pubsub_presign_for_session(uint32_t p0, uint32_t p1, uint64_t p2, uint32_t p3, uint32_t p4, uint32_t p5);

const kiln_error_t *kiln_pubsub_presign_for_session(kiln_list_string_t topics, kiln_duration_t ttl, kiln_string_t session, kiln_pubsub_signed_url_t *out) {
    slot_t flat[6] = {0};
    struct { kiln_list_string_t topics; kiln_duration_t ttl; kiln_string_t session; } params = {topics, ttl, session};
    flat[0].i32 = (uintptr_t)params.topics.ptr;
    flat[1].i32 = params.topics.len;
    flat[2].i64 = params.ttl;
    flat[3].i32 = (uintptr_t)params.session.ptr;
    flat[4].i32 = params.session.len;
    struct { bool failed; union { kiln_pubsub_signed_url_t ok; kiln_error_t err; }; } returned;
    kiln_import_pubsub_presign_for_session(flat[0].i32, flat[1].i32, flat[2].i64, flat[3].i32, flat[4].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/config@1.0.0", "get") void kiln_import_config_get(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_config_get(kiln_string_t key, kiln_option_bytes_t *out) {
    slot_t flat[3] = {0};
    struct { kiln_string_t key; } params = {key};
    flat[0].i32 = (uintptr_t)params.key.ptr;
    flat[1].i32 = params.key.len;
    struct { bool failed; union { kiln_option_bytes_t ok; kiln_error_t err; }; } returned;
    kiln_import_config_get(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/config@1.0.0", "get-many") void kiln_import_config_get_many(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_config_get_many(kiln_list_string_t keys, kiln_list_option_bytes_t *out) {
    slot_t flat[3] = {0};
    struct { kiln_list_string_t keys; } params = {keys};
    flat[0].i32 = (uintptr_t)params.keys.ptr;
    flat[1].i32 = params.keys.len;
    struct { bool failed; union { kiln_list_option_bytes_t ok; kiln_error_t err; }; } returned;
    kiln_import_config_get_many(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/config@1.0.0", "set") void kiln_import_config_set(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4);

const kiln_error_t *kiln_config_set(kiln_string_t key, kiln_bytes_t value) {
    slot_t flat[5] = {0};
    struct { kiln_string_t key; kiln_bytes_t value; } params = {key, value};
    flat[0].i32 = (uintptr_t)params.key.ptr;
    flat[1].i32 = params.key.len;
    flat[2].i32 = (uintptr_t)params.value.ptr;
    flat[3].i32 = params.value.len;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_config_set(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

IMPORT("kiln:host/config@1.0.0", "delete") void kiln_import_config_delete(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_config_delete(kiln_string_t key, bool *out) {
    slot_t flat[3] = {0};
    struct { kiln_string_t key; } params = {key};
    flat[0].i32 = (uintptr_t)params.key.ptr;
    flat[1].i32 = params.key.len;
    struct { bool failed; union { bool ok; kiln_error_t err; }; } returned;
    kiln_import_config_delete(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_config_entry_t) == 16, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_config_page_t) == 16, "the layout is not the ABI's");

IMPORT("kiln:host/config@1.0.0", "list") void kiln_import_config_list(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5);

const kiln_error_t *kiln_config_list(kiln_string_t prefix, kiln_string_t cursor, int32_t limit, kiln_config_page_t *out) {
    slot_t flat[6] = {0};
    struct { kiln_string_t prefix; kiln_string_t cursor; int32_t limit; } params = {prefix, cursor, limit};
    flat[0].i32 = (uintptr_t)params.prefix.ptr;
    flat[1].i32 = params.prefix.len;
    flat[2].i32 = (uintptr_t)params.cursor.ptr;
    flat[3].i32 = params.cursor.len;
    flat[4].i32 = params.limit;
    struct { bool failed; union { kiln_config_page_t ok; kiln_error_t err; }; } returned;
    kiln_import_config_list(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_feature_flags_evaluation_t) == 24, "the layout is not the ABI's");

IMPORT("kiln:host/feature-flags@1.0.0", "evaluate") void kiln_import_feature_flags_evaluate(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4);

const kiln_error_t *kiln_feature_flags_evaluate(kiln_string_t name, kiln_string_t subject, kiln_feature_flags_evaluation_t *out) {
    slot_t flat[5] = {0};
    struct { kiln_string_t name; kiln_string_t subject; } params = {name, subject};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    flat[2].i32 = (uintptr_t)params.subject.ptr;
    flat[3].i32 = params.subject.len;
    struct { bool failed; union { kiln_feature_flags_evaluation_t ok; kiln_error_t err; }; } returned;
    kiln_import_feature_flags_evaluate(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/secrets@1.0.0", "get") void kiln_import_secrets_get(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_secrets_get(kiln_string_t name, kiln_option_bytes_t *out) {
    slot_t flat[3] = {0};
    struct { kiln_string_t name; } params = {name};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    struct { bool failed; union { kiln_option_bytes_t ok; kiln_error_t err; }; } returned;
    kiln_import_secrets_get(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/streams@1.0.0", "create") void kiln_import_streams_create(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint64_t p4, uint32_t p5);

const kiln_error_t *kiln_streams_create(kiln_string_t name, kiln_streams_model_t model, int32_t partitions, kiln_duration_t max_age, bool *out) {
    slot_t flat[6] = {0};
    struct { kiln_string_t name; kiln_streams_model_t model; int32_t partitions; kiln_duration_t max_age; } params = {name, model, partitions, max_age};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    flat[2].i32 = params.model;
    flat[3].i32 = params.partitions;
    flat[4].i64 = params.max_age;
    struct { bool failed; union { bool ok; kiln_error_t err; }; } returned;
    kiln_import_streams_create(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i64, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_streams_new_record_t) == 32, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_streams_place_t) == 24, "the layout is not the ABI's");

IMPORT("kiln:host/streams@1.0.0", "append") void kiln_import_streams_append(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4);

const kiln_error_t *kiln_streams_append(kiln_string_t name, kiln_list_streams_new_record_t records, kiln_list_streams_place_t *out) {
    slot_t flat[5] = {0};
    struct { kiln_string_t name; kiln_list_streams_new_record_t records; } params = {name, records};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    flat[2].i32 = (uintptr_t)params.records.ptr;
    flat[3].i32 = params.records.len;
    struct { bool failed; union { kiln_list_streams_place_t ok; kiln_error_t err; }; } returned;
    kiln_import_streams_append(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_streams_stored_record_t) == 96, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_streams_page_t) == 16, "the layout is not the ABI's");

IMPORT("kiln:host/streams@1.0.0", "read") void kiln_import_streams_read(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint32_t p6, uint64_t p7, uint32_t p8);

const kiln_error_t *kiln_streams_read(kiln_string_t name, kiln_string_t start, kiln_string_t cursor, int32_t max, kiln_duration_t wait, kiln_streams_page_t *out) {
    slot_t flat[9] = {0};
    struct { kiln_string_t name; kiln_string_t start; kiln_string_t cursor; int32_t max; kiln_duration_t wait; } params = {name, start, cursor, max, wait};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    flat[2].i32 = (uintptr_t)params.start.ptr;
    flat[3].i32 = params.start.len;
    flat[4].i32 = (uintptr_t)params.cursor.ptr;
    flat[5].i32 = params.cursor.len;
    flat[6].i32 = params.max;
    flat[7].i64 = params.wait;
    struct { bool failed; union { kiln_streams_page_t ok; kiln_error_t err; }; } returned;
    kiln_import_streams_read(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32, flat[7].i64, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/streams@1.0.0", "depth") void kiln_import_streams_depth(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_streams_depth(kiln_string_t name, int64_t *out) {
    slot_t flat[3] = {0};
    struct { kiln_string_t name; } params = {name};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    struct { bool failed; union { int64_t ok; kiln_error_t err; }; } returned;
    kiln_import_streams_depth(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/streams@1.0.0", "lag") void kiln_import_streams_lag(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4);

const kiln_error_t *kiln_streams_lag(kiln_string_t name, kiln_string_t group, int64_t *out) {
    slot_t flat[5] = {0};
    struct { kiln_string_t name; kiln_string_t group; } params = {name, group};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    flat[2].i32 = (uintptr_t)params.group.ptr;
    flat[3].i32 = params.group.len;
    struct { bool failed; union { int64_t ok; kiln_error_t err; }; } returned;
    kiln_import_streams_lag(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/streams@1.0.0", "create-group") void kiln_import_streams_create_group(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint32_t p6);

const kiln_error_t *kiln_streams_create_group(kiln_string_t name, kiln_string_t group, kiln_string_t start, bool *out) {
    slot_t flat[7] = {0};
    struct { kiln_string_t name; kiln_string_t group; kiln_string_t start; } params = {name, group, start};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    flat[2].i32 = (uintptr_t)params.group.ptr;
    flat[3].i32 = params.group.len;
    flat[4].i32 = (uintptr_t)params.start.ptr;
    flat[5].i32 = params.start.len;
    struct { bool failed; union { bool ok; kiln_error_t err; }; } returned;
    kiln_import_streams_create_group(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_streams_delivery_t) == 16, "the layout is not the ABI's");

IMPORT("kiln:host/streams@1.0.0", "read-group") void kiln_import_streams_read_group(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint32_t p6, uint64_t p7, uint32_t p8);

const kiln_error_t *kiln_streams_read_group(kiln_string_t name, kiln_string_t group, kiln_string_t consumer, int32_t max, kiln_duration_t wait, kiln_streams_delivery_t *out) {
    slot_t flat[9] = {0};
    struct { kiln_string_t name; kiln_string_t group; kiln_string_t consumer; int32_t max; kiln_duration_t wait; } params = {name, group, consumer, max, wait};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    flat[2].i32 = (uintptr_t)params.group.ptr;
    flat[3].i32 = params.group.len;
    flat[4].i32 = (uintptr_t)params.consumer.ptr;
    flat[5].i32 = params.consumer.len;
    flat[6].i32 = params.max;
    flat[7].i64 = params.wait;
    struct { bool failed; union { kiln_streams_delivery_t ok; kiln_error_t err; }; } returned;
    kiln_import_streams_read_group(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32, flat[7].i64, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/streams@1.0.0", "claim") void kiln_import_streams_claim(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint64_t p6, uint32_t p7, uint32_t p8);

const kiln_error_t *kiln_streams_claim(kiln_string_t name, kiln_string_t group, kiln_string_t consumer, kiln_duration_t min_idle, int32_t max, kiln_streams_delivery_t *out) {
    slot_t flat[9] = {0};
    struct { kiln_string_t name; kiln_string_t group; kiln_string_t consumer; kiln_duration_t min_idle; int32_t max; } params = {name, group, consumer, min_idle, max};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    flat[2].i32 = (uintptr_t)params.group.ptr;
    flat[3].i32 = params.group.len;
    flat[4].i32 = (uintptr_t)params.consumer.ptr;
    flat[5].i32 = params.consumer.len;
    flat[6].i64 = params.min_idle;
    flat[7].i32 = params.max;
    struct { bool failed; union { kiln_streams_delivery_t ok; kiln_error_t err; }; } returned;
    kiln_import_streams_claim(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i64, flat[7].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/streams@1.0.0", "touch") void kiln_import_streams_touch(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint32_t p6, uint32_t p7, uint32_t p8);

const kiln_error_t *kiln_streams_touch(kiln_string_t name, kiln_string_t group, kiln_string_t consumer, kiln_list_string_t ids, int64_t *out) {
    slot_t flat[9] = {0};
    struct { kiln_string_t name; kiln_string_t group; kiln_string_t consumer; kiln_list_string_t ids; } params = {name, group, consumer, ids};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    flat[2].i32 = (uintptr_t)params.group.ptr;
    flat[3].i32 = params.group.len;
    flat[4].i32 = (uintptr_t)params.consumer.ptr;
    flat[5].i32 = params.consumer.len;
    flat[6].i32 = (uintptr_t)params.ids.ptr;
    flat[7].i32 = params.ids.len;
    struct { bool failed; union { int64_t ok; kiln_error_t err; }; } returned;
    kiln_import_streams_touch(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32, flat[7].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/streams@1.0.0", "ack") void kiln_import_streams_ack(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint32_t p6);

const kiln_error_t *kiln_streams_ack(kiln_string_t name, kiln_string_t group, kiln_list_string_t ids, int64_t *out) {
    slot_t flat[7] = {0};
    struct { kiln_string_t name; kiln_string_t group; kiln_list_string_t ids; } params = {name, group, ids};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    flat[2].i32 = (uintptr_t)params.group.ptr;
    flat[3].i32 = params.group.len;
    flat[4].i32 = (uintptr_t)params.ids.ptr;
    flat[5].i32 = params.ids.len;
    struct { bool failed; union { int64_t ok; kiln_error_t err; }; } returned;
    kiln_import_streams_ack(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_streams_pending_entry_t) == 32, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_streams_pending_page_t) == 16, "the layout is not the ABI's");

IMPORT("kiln:host/streams@1.0.0", "pending") void kiln_import_streams_pending(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint32_t p6, uint32_t p7);

const kiln_error_t *kiln_streams_pending(kiln_string_t name, kiln_string_t group, kiln_string_t cursor, int32_t limit, kiln_streams_pending_page_t *out) {
    slot_t flat[8] = {0};
    struct { kiln_string_t name; kiln_string_t group; kiln_string_t cursor; int32_t limit; } params = {name, group, cursor, limit};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    flat[2].i32 = (uintptr_t)params.group.ptr;
    flat[3].i32 = params.group.len;
    flat[4].i32 = (uintptr_t)params.cursor.ptr;
    flat[5].i32 = params.cursor.len;
    flat[6].i32 = params.limit;
    struct { bool failed; union { kiln_streams_pending_page_t ok; kiln_error_t err; }; } returned;
    kiln_import_streams_pending(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_streams_cut_t) == 16, "the layout is not the ABI's");

IMPORT("kiln:host/streams@1.0.0", "trim") void kiln_import_streams_trim(uint32_t p0, uint32_t p1, uint32_t p2, uint64_t p3, uint32_t p4, uint32_t p5);

const kiln_error_t *kiln_streams_trim(kiln_string_t name, kiln_streams_cut_t cut, int64_t *out) {
    slot_t flat[6] = {0};
    struct { kiln_string_t name; kiln_streams_cut_t cut; } params = {name, cut};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    flat[2].i32 = params.cut.tag;
    if (flat[2].i32 == 1) {
        flat[3].i64 = params.cut.keep;
    }
    if (flat[2].i32 == 2) {
        flat[3].i32 = (uintptr_t)params.cut.before.ptr;
        flat[4].i32 = params.cut.before.len;
    }
    struct { bool failed; union { int64_t ok; kiln_error_t err; }; } returned;
    kiln_import_streams_trim(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i64, flat[4].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/streams@1.0.0", "poll") void kiln_import_streams_poll(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint64_t p6, uint32_t p7, uint64_t p8, uint32_t p9);

const kiln_error_t *kiln_streams_poll(kiln_string_t name, kiln_string_t group, kiln_string_t member, kiln_duration_t lease, int32_t max, kiln_duration_t wait, kiln_streams_delivery_t *out) {
    slot_t flat[10] = {0};
    struct { kiln_string_t name; kiln_string_t group; kiln_string_t member; kiln_duration_t lease; int32_t max; kiln_duration_t wait; } params = {name, group, member, lease, max, wait};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    flat[2].i32 = (uintptr_t)params.group.ptr;
    flat[3].i32 = params.group.len;
    flat[4].i32 = (uintptr_t)params.member.ptr;
    flat[5].i32 = params.member.len;
    flat[6].i64 = params.lease;
    flat[7].i32 = params.max;
    flat[8].i64 = params.wait;
    struct { bool failed; union { kiln_streams_delivery_t ok; kiln_error_t err; }; } returned;
    kiln_import_streams_poll(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i64, flat[7].i32, flat[8].i64, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/streams@1.0.0", "commit") void kiln_import_streams_commit(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint32_t p6);

const kiln_error_t *kiln_streams_commit(kiln_string_t name, kiln_string_t group, kiln_list_string_t receipts) {
    slot_t flat[7] = {0};
    struct { kiln_string_t name; kiln_string_t group; kiln_list_string_t receipts; } params = {name, group, receipts};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    flat[2].i32 = (uintptr_t)params.group.ptr;
    flat[3].i32 = params.group.len;
    flat[4].i32 = (uintptr_t)params.receipts.ptr;
    flat[5].i32 = params.receipts.len;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_streams_commit(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

IMPORT("kiln:host/streams@1.0.0", "leave") void kiln_import_streams_leave(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint32_t p6);

const kiln_error_t *kiln_streams_leave(kiln_string_t name, kiln_string_t group, kiln_string_t member) {
    slot_t flat[7] = {0};
    struct { kiln_string_t name; kiln_string_t group; kiln_string_t member; } params = {name, group, member};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    flat[2].i32 = (uintptr_t)params.group.ptr;
    flat[3].i32 = params.group.len;
    flat[4].i32 = (uintptr_t)params.member.ptr;
    flat[5].i32 = params.member.len;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_streams_leave(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

IMPORT("kiln:host/inbox@1.0.0", "first") void kiln_import_inbox_first(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4);

const kiln_error_t *kiln_inbox_first(kiln_string_t consumer, kiln_string_t id, bool *out) {
    slot_t flat[5] = {0};
    struct { kiln_string_t consumer; kiln_string_t id; } params = {consumer, id};
    flat[0].i32 = (uintptr_t)params.consumer.ptr;
    flat[1].i32 = params.consumer.len;
    flat[2].i32 = (uintptr_t)params.id.ptr;
    flat[3].i32 = params.id.len;
    struct { bool failed; union { bool ok; kiln_error_t err; }; } returned;
    kiln_import_inbox_first(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/inbox@1.0.0", "seen") void kiln_import_inbox_seen(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4);

const kiln_error_t *kiln_inbox_seen(kiln_string_t consumer, kiln_string_t id, bool *out) {
    slot_t flat[5] = {0};
    struct { kiln_string_t consumer; kiln_string_t id; } params = {consumer, id};
    flat[0].i32 = (uintptr_t)params.consumer.ptr;
    flat[1].i32 = params.consumer.len;
    flat[2].i32 = (uintptr_t)params.id.ptr;
    flat[3].i32 = params.id.len;
    struct { bool failed; union { bool ok; kiln_error_t err; }; } returned;
    kiln_import_inbox_seen(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/sql@1.0.0", "get-dialect") void kiln_import_sql_get_dialect(uint32_t p0);

const kiln_error_t *kiln_sql_get_dialect(kiln_sql_dialect_t *out) {
    slot_t flat[1] = {0};
    struct { bool failed; union { kiln_sql_dialect_t ok; kiln_error_t err; }; } returned;
    (void)flat;
    kiln_import_sql_get_dialect((uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_option_uint32_t) == 8, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_sql_value_t) == 16, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_sql_statement_t) == 24, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_option_int64_t) == 16, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_sql_executed_t) == 24, "the layout is not the ABI's");

IMPORT("kiln:host/sql@1.0.0", "execute") void kiln_import_sql_execute(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint32_t p6);

const kiln_error_t *kiln_sql_execute(const kiln_sql_statement_t *statement, kiln_sql_executed_t *out) {
    slot_t flat[7] = {0};
    struct { kiln_sql_statement_t statement; } params = {*statement};
    flat[0].i32 = params.statement.transaction.present;
    if (flat[0].i32 == 1) {
        flat[1].i32 = params.statement.transaction.value;
    }
    flat[2].i32 = (uintptr_t)params.statement.text.ptr;
    flat[3].i32 = params.statement.text.len;
    flat[4].i32 = (uintptr_t)params.statement.args.ptr;
    flat[5].i32 = params.statement.args.len;
    struct { bool failed; union { kiln_sql_executed_t ok; kiln_error_t err; }; } returned;
    kiln_import_sql_execute(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_sql_column_t) == 16, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_sql_batch_t) == 16, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_sql_answer_t) == 24, "the layout is not the ABI's");

IMPORT("kiln:host/sql@1.0.0", "query") void kiln_import_sql_query(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint32_t p6);

const kiln_error_t *kiln_sql_query(const kiln_sql_statement_t *statement, kiln_sql_answer_t *out) {
    slot_t flat[7] = {0};
    struct { kiln_sql_statement_t statement; } params = {*statement};
    flat[0].i32 = params.statement.transaction.present;
    if (flat[0].i32 == 1) {
        flat[1].i32 = params.statement.transaction.value;
    }
    flat[2].i32 = (uintptr_t)params.statement.text.ptr;
    flat[3].i32 = params.statement.text.len;
    flat[4].i32 = (uintptr_t)params.statement.args.ptr;
    flat[5].i32 = params.statement.args.len;
    struct { bool failed; union { kiln_sql_answer_t ok; kiln_error_t err; }; } returned;
    kiln_import_sql_query(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/sql@1.0.0", "fetch") void kiln_import_sql_fetch(uint32_t p0, uint32_t p1);

const kiln_error_t *kiln_sql_fetch(uint32_t cursor, kiln_sql_batch_t *out) {
    slot_t flat[2] = {0};
    struct { uint32_t cursor; } params = {cursor};
    flat[0].i32 = params.cursor;
    struct { bool failed; union { kiln_sql_batch_t ok; kiln_error_t err; }; } returned;
    kiln_import_sql_fetch(flat[0].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/sql@1.0.0", "close") void kiln_import_sql_close(uint32_t p0, uint32_t p1);

const kiln_error_t *kiln_sql_close(uint32_t cursor) {
    slot_t flat[2] = {0};
    struct { uint32_t cursor; } params = {cursor};
    flat[0].i32 = params.cursor;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_sql_close(flat[0].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

IMPORT("kiln:host/sql@1.0.0", "begin") void kiln_import_sql_begin(uint32_t p0, uint32_t p1, uint32_t p2);

const kiln_error_t *kiln_sql_begin(kiln_sql_isolation_t isolation, bool read_only, uint32_t *out) {
    slot_t flat[3] = {0};
    struct { kiln_sql_isolation_t isolation; bool read_only; } params = {isolation, read_only};
    flat[0].i32 = params.isolation;
    flat[1].i32 = params.read_only;
    struct { bool failed; union { uint32_t ok; kiln_error_t err; }; } returned;
    kiln_import_sql_begin(flat[0].i32, flat[1].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/sql@1.0.0", "commit") void kiln_import_sql_commit(uint32_t p0, uint32_t p1);

const kiln_error_t *kiln_sql_commit(uint32_t transaction) {
    slot_t flat[2] = {0};
    struct { uint32_t transaction; } params = {transaction};
    flat[0].i32 = params.transaction;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_sql_commit(flat[0].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

IMPORT("kiln:host/sql@1.0.0", "rollback") void kiln_import_sql_rollback(uint32_t p0, uint32_t p1);

const kiln_error_t *kiln_sql_rollback(uint32_t transaction) {
    slot_t flat[2] = {0};
    struct { uint32_t transaction; } params = {transaction};
    flat[0].i32 = params.transaction;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_sql_rollback(flat[0].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

IMPORT("kiln:host/sql@1.0.0", "record-message") void kiln_import_sql_record_message(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5);

const kiln_error_t *kiln_sql_record_message(uint32_t transaction, kiln_string_t consumer, kiln_string_t id, bool *out) {
    slot_t flat[6] = {0};
    struct { uint32_t transaction; kiln_string_t consumer; kiln_string_t id; } params = {transaction, consumer, id};
    flat[0].i32 = params.transaction;
    flat[1].i32 = (uintptr_t)params.consumer.ptr;
    flat[2].i32 = params.consumer.len;
    flat[3].i32 = (uintptr_t)params.id.ptr;
    flat[4].i32 = params.id.len;
    struct { bool failed; union { bool ok; kiln_error_t err; }; } returned;
    kiln_import_sql_record_message(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_sql_event_t) == 52, "the layout is not the ABI's");

IMPORT("kiln:host/sql@1.0.0", "add-event") void kiln_import_sql_add_event(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint32_t p6, uint32_t p7, uint32_t p8, uint32_t p9, uint32_t p10, uint32_t p11, uint32_t p12, uint32_t p13, uint32_t p14);

const kiln_error_t *kiln_sql_add_event(uint32_t transaction, const kiln_sql_event_t *event, kiln_string_t *out) {
    slot_t flat[15] = {0};
    struct { uint32_t transaction; kiln_sql_event_t event; } params = {transaction, *event};
    flat[0].i32 = params.transaction;
    flat[1].i32 = (uintptr_t)params.event.id.ptr;
    flat[2].i32 = params.event.id.len;
    flat[3].i32 = params.event.target;
    flat[4].i32 = (uintptr_t)params.event.destination.ptr;
    flat[5].i32 = params.event.destination.len;
    flat[6].i32 = (uintptr_t)params.event.key.ptr;
    flat[7].i32 = params.event.key.len;
    flat[8].i32 = (uintptr_t)params.event.kind.ptr;
    flat[9].i32 = params.event.kind.len;
    flat[10].i32 = (uintptr_t)params.event.payload.ptr;
    flat[11].i32 = params.event.payload.len;
    flat[12].i32 = (uintptr_t)params.event.metadata.ptr;
    flat[13].i32 = params.event.metadata.len;
    struct { bool failed; union { kiln_string_t ok; kiln_error_t err; }; } returned;
    kiln_import_sql_add_event(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32, flat[7].i32, flat[8].i32, flat[9].i32, flat[10].i32, flat[11].i32, flat[12].i32, flat[13].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_http_field_t) == 16, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_fetch_request_t) == 48, "the layout is not the ABI's");

IMPORT("kiln:host/fetch@1.0.0", "start") void kiln_import_fetch_start(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint32_t p6, uint32_t p7, uint32_t p8, uint64_t p9, uint32_t p10);

const kiln_error_t *kiln_fetch_start(const kiln_fetch_request_t *request, uint32_t *out) {
    slot_t flat[11] = {0};
    struct { kiln_fetch_request_t request; } params = {*request};
    flat[0].i32 = (uintptr_t)params.request.method.ptr;
    flat[1].i32 = params.request.method.len;
    flat[2].i32 = (uintptr_t)params.request.url.ptr;
    flat[3].i32 = params.request.url.len;
    flat[4].i32 = (uintptr_t)params.request.headers.ptr;
    flat[5].i32 = params.request.headers.len;
    flat[6].i32 = (uintptr_t)params.request.body.ptr;
    flat[7].i32 = params.request.body.len;
    flat[8].i32 = params.request.streamed.present;
    if (flat[8].i32 == 1) {
        flat[9].i64 = params.request.streamed.value;
    }
    struct { bool failed; union { uint32_t ok; kiln_error_t err; }; } returned;
    kiln_import_fetch_start(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32, flat[7].i32, flat[8].i32, flat[9].i64, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_http_chunk_t) == 12, "the layout is not the ABI's");

IMPORT("kiln:host/fetch@1.0.0", "write") void kiln_import_fetch_write(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4);

const kiln_error_t *kiln_fetch_write(uint32_t handle, const kiln_http_chunk_t *piece, bool *out) {
    slot_t flat[5] = {0};
    struct { uint32_t handle; kiln_http_chunk_t piece; } params = {handle, *piece};
    flat[0].i32 = params.handle;
    flat[1].i32 = (uintptr_t)params.piece.data.ptr;
    flat[2].i32 = params.piece.data.len;
    flat[3].i32 = params.piece.end;
    struct { bool failed; union { bool ok; kiln_error_t err; }; } returned;
    kiln_import_fetch_write(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_fetch_response_t) == 32, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_option_fetch_response_t) == 40, "the layout is not the ABI's");

IMPORT("kiln:host/fetch@1.0.0", "head") void kiln_import_fetch_head(uint32_t p0, uint32_t p1);

const kiln_error_t *kiln_fetch_head(uint32_t handle, kiln_option_fetch_response_t *out) {
    slot_t flat[2] = {0};
    struct { uint32_t handle; } params = {handle};
    flat[0].i32 = params.handle;
    struct { bool failed; union { kiln_option_fetch_response_t ok; kiln_error_t err; }; } returned;
    kiln_import_fetch_head(flat[0].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_option_http_chunk_t) == 16, "the layout is not the ABI's");

IMPORT("kiln:host/fetch@1.0.0", "read") void kiln_import_fetch_read(uint32_t p0, uint32_t p1);

const kiln_error_t *kiln_fetch_read(uint32_t handle, kiln_option_http_chunk_t *out) {
    slot_t flat[2] = {0};
    struct { uint32_t handle; } params = {handle};
    flat[0].i32 = params.handle;
    struct { bool failed; union { kiln_option_http_chunk_t ok; kiln_error_t err; }; } returned;
    kiln_import_fetch_read(flat[0].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/fetch@1.0.0", "poll") void kiln_import_fetch_poll(uint64_t p0, uint32_t p1);

const kiln_error_t *kiln_fetch_poll(kiln_duration_t patience) {
    slot_t flat[2] = {0};
    struct { kiln_duration_t patience; } params = {patience};
    flat[0].i64 = params.patience;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_fetch_poll(flat[0].i64, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

IMPORT("kiln:host/fetch@1.0.0", "close") void kiln_import_fetch_close(uint32_t p0, uint32_t p1);

const kiln_error_t *kiln_fetch_close(uint32_t handle) {
    slot_t flat[2] = {0};
    struct { uint32_t handle; } params = {handle};
    flat[0].i32 = params.handle;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_fetch_close(flat[0].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

IMPORT("kiln:host/extension@1.0.0", "call") void kiln_import_extension_call(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint64_t p6, uint32_t p7);

const kiln_error_t *kiln_extension_call(kiln_string_t name, kiln_string_t operation, kiln_bytes_t payload, kiln_duration_t timeout, kiln_bytes_t *out) {
    slot_t flat[8] = {0};
    struct { kiln_string_t name; kiln_string_t operation; kiln_bytes_t payload; kiln_duration_t timeout; } params = {name, operation, payload, timeout};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    flat[2].i32 = (uintptr_t)params.operation.ptr;
    flat[3].i32 = params.operation.len;
    flat[4].i32 = (uintptr_t)params.payload.ptr;
    flat[5].i32 = params.payload.len;
    flat[6].i64 = params.timeout;
    struct { bool failed; union { kiln_bytes_t ok; kiln_error_t err; }; } returned;
    kiln_import_extension_call(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i64, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/telemetry@1.0.0", "start-span") void kiln_import_telemetry_start_span(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5);

const kiln_error_t *kiln_telemetry_start_span(kiln_string_t name, uint32_t parent, kiln_list_pair_t attrs, uint32_t *out) {
    slot_t flat[6] = {0};
    struct { kiln_string_t name; uint32_t parent; kiln_list_pair_t attrs; } params = {name, parent, attrs};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    flat[2].i32 = params.parent;
    flat[3].i32 = (uintptr_t)params.attrs.ptr;
    flat[4].i32 = params.attrs.len;
    struct { bool failed; union { uint32_t ok; kiln_error_t err; }; } returned;
    kiln_import_telemetry_start_span(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

IMPORT("kiln:host/telemetry@1.0.0", "end-span") void kiln_import_telemetry_end_span(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5);

const kiln_error_t *kiln_telemetry_end_span(uint32_t span, kiln_list_pair_t attrs, kiln_string_t failure) {
    slot_t flat[6] = {0};
    struct { uint32_t span; kiln_list_pair_t attrs; kiln_string_t failure; } params = {span, attrs, failure};
    flat[0].i32 = params.span;
    flat[1].i32 = (uintptr_t)params.attrs.ptr;
    flat[2].i32 = params.attrs.len;
    flat[3].i32 = (uintptr_t)params.failure.ptr;
    flat[4].i32 = params.failure.len;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_telemetry_end_span(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

IMPORT("kiln:host/telemetry@1.0.0", "count") void kiln_import_telemetry_count(uint32_t p0, uint32_t p1, double p2, uint32_t p3, uint32_t p4, uint32_t p5);

const kiln_error_t *kiln_telemetry_count(kiln_string_t name, double amount, kiln_list_pair_t labels) {
    slot_t flat[6] = {0};
    struct { kiln_string_t name; double amount; kiln_list_pair_t labels; } params = {name, amount, labels};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    flat[2].f64 = params.amount;
    flat[3].i32 = (uintptr_t)params.labels.ptr;
    flat[4].i32 = params.labels.len;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_telemetry_count(flat[0].i32, flat[1].i32, flat[2].f64, flat[3].i32, flat[4].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

IMPORT("kiln:host/telemetry@1.0.0", "gauge") void kiln_import_telemetry_gauge(uint32_t p0, uint32_t p1, double p2, uint32_t p3, uint32_t p4, uint32_t p5);

const kiln_error_t *kiln_telemetry_gauge(kiln_string_t name, double value, kiln_list_pair_t labels) {
    slot_t flat[6] = {0};
    struct { kiln_string_t name; double value; kiln_list_pair_t labels; } params = {name, value, labels};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    flat[2].f64 = params.value;
    flat[3].i32 = (uintptr_t)params.labels.ptr;
    flat[4].i32 = params.labels.len;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_telemetry_gauge(flat[0].i32, flat[1].i32, flat[2].f64, flat[3].i32, flat[4].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

IMPORT("kiln:host/telemetry@1.0.0", "observe") void kiln_import_telemetry_observe(uint32_t p0, uint32_t p1, double p2, uint32_t p3, uint32_t p4, uint32_t p5);

const kiln_error_t *kiln_telemetry_observe(kiln_string_t name, double value, kiln_list_pair_t labels) {
    slot_t flat[6] = {0};
    struct { kiln_string_t name; double value; kiln_list_pair_t labels; } params = {name, value, labels};
    flat[0].i32 = (uintptr_t)params.name.ptr;
    flat[1].i32 = params.name.len;
    flat[2].f64 = params.value;
    flat[3].i32 = (uintptr_t)params.labels.ptr;
    flat[4].i32 = params.labels.len;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_telemetry_observe(flat[0].i32, flat[1].i32, flat[2].f64, flat[3].i32, flat[4].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

IMPORT("kiln:host/job@1.0.0", "save") void kiln_import_job_save(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint32_t p6);

const kiln_error_t *kiln_job_save(kiln_option_bytes_t checkpoint, kiln_option_string_t progress) {
    slot_t flat[7] = {0};
    struct { kiln_option_bytes_t checkpoint; kiln_option_string_t progress; } params = {checkpoint, progress};
    flat[0].i32 = params.checkpoint.present;
    if (flat[0].i32 == 1) {
        flat[1].i32 = (uintptr_t)params.checkpoint.value.ptr;
        flat[2].i32 = params.checkpoint.value.len;
    }
    flat[3].i32 = params.progress.present;
    if (flat[3].i32 == 1) {
        flat[4].i32 = (uintptr_t)params.progress.value.ptr;
        flat[5].i32 = params.progress.value.len;
    }
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_job_save(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

IMPORT("kiln:host/http@1.0.0", "read") void kiln_import_http_read(uint32_t p0, uint32_t p1);

const kiln_error_t *kiln_http_read(uint32_t max, kiln_http_chunk_t *out) {
    slot_t flat[2] = {0};
    struct { uint32_t max; } params = {max};
    flat[0].i32 = params.max;
    struct { bool failed; union { kiln_http_chunk_t ok; kiln_error_t err; }; } returned;
    kiln_import_http_read(flat[0].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    if (out) *out = returned.ok;
    return NULL;
}

_Static_assert(sizeof(kiln_http_head_t) == 12, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_option_http_head_t) == 16, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_http_part_t) == 24, "the layout is not the ABI's");

IMPORT("kiln:host/http@1.0.0", "send") void kiln_import_http_send(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint32_t p6, uint32_t p7);

const kiln_error_t *kiln_http_send(const kiln_http_part_t *part, bool flush) {
    slot_t flat[8] = {0};
    struct { kiln_http_part_t part; bool flush; } params = {*part, flush};
    flat[0].i32 = params.part.head.present;
    if (flat[0].i32 == 1) {
        flat[1].i32 = params.part.head.value.status;
        flat[2].i32 = (uintptr_t)params.part.head.value.headers.ptr;
        flat[3].i32 = params.part.head.value.headers.len;
    }
    flat[4].i32 = (uintptr_t)params.part.body.ptr;
    flat[5].i32 = params.part.body.len;
    flat[6].i32 = params.flush;
    struct { bool failed; union { kiln_error_t err; }; } returned;
    kiln_import_http_send(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32, (uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

IMPORT("kiln:host/http@1.0.0", "end") void kiln_import_http_end(uint32_t p0);

const kiln_error_t *kiln_http_end() {
    slot_t flat[1] = {0};
    struct { bool failed; union { kiln_error_t err; }; } returned;
    (void)flat;
    kiln_import_http_end((uintptr_t)&returned);
    if (returned.failed) return keep(&returned.err, sizeof returned.err);
    return NULL;
}

_Static_assert(sizeof(kiln_lifecycle_handler_t) == 16, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_failure_t) == 16, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_result_list_lifecycle_handler_failure_t) == 20, "the layout is not the ABI's");

EXPORT("kiln:host/lifecycle@1.0.0#init") void *kiln_export_lifecycle_init(uint32_t p0, uint32_t p1) {
    struct { kiln_bytes_t input; } params;
    slot_t flat[] = {{.i32 = p0}, {.i32 = p1}};
    params.input.ptr = (void *)(uintptr_t)flat[0].i32;
    params.input.len = flat[1].i32;
    enter();
    kiln_result_list_lifecycle_handler_failure_t result = lifecycle_init(&params.input);
    return leave(&result, sizeof result);
}

EXPORT("cabi_post_kiln:host/lifecycle@1.0.0#init") void kiln_after_lifecycle_init(void *result) {
    (void)result;
    kiln_release(NULL);
}

_Static_assert(sizeof(kiln_result_http_part_failure_t) == 28, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_http_handler_request_t) == 72, "the layout is not the ABI's");

EXPORT("kiln:host/http-handler@1.0.0#handle") void *kiln_export_http_handler_handle(uint32_t p0) {
    struct { kiln_http_handler_request_t request; kiln_duration_t timeout; } params;
    memcpy(&params, (void *)(uintptr_t)p0, sizeof params);
    enter();
    kiln_result_http_part_failure_t result = http_handler_handle(&params.request, &params.timeout);
    return leave(&result, sizeof result);
}

EXPORT("cabi_post_kiln:host/http-handler@1.0.0#handle") void kiln_after_http_handler_handle(void *result) {
    (void)result;
    kiln_release(NULL);
}

_Static_assert(sizeof(kiln_job_handler_retry_t) == 32, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_job_handler_outcome_t) == 40, "the layout is not the ABI's");

EXPORT("kiln:host/job-handler@1.0.0#handle") void *kiln_export_job_handler_handle(uint32_t p0) {
    struct { kiln_queue_job_t job; kiln_duration_t timeout; } params;
    memcpy(&params, (void *)(uintptr_t)p0, sizeof params);
    enter();
    kiln_job_handler_outcome_t result = job_handler_handle(&params.job, &params.timeout);
    return leave(&result, sizeof result);
}

EXPORT("cabi_post_kiln:host/job-handler@1.0.0#handle") void kiln_after_job_handler_handle(void *result) {
    (void)result;
    kiln_release(NULL);
}

_Static_assert(sizeof(kiln_result_void_failure_t) == 20, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_message_handler_event_t) == 28, "the layout is not the ABI's");

EXPORT("kiln:host/message-handler@1.0.0#handle") void *kiln_export_message_handler_handle(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint32_t p6, uint32_t p7, uint32_t p8, uint64_t p9) {
    struct { kiln_string_t topic; kiln_message_handler_event_t event; kiln_duration_t timeout; } params;
    slot_t flat[] = {{.i32 = p0}, {.i32 = p1}, {.i32 = p2}, {.i32 = p3}, {.i32 = p4}, {.i32 = p5}, {.i32 = p6}, {.i32 = p7}, {.i32 = p8}, {.i64 = p9}};
    params.topic.ptr = (void *)(uintptr_t)flat[0].i32;
    params.topic.len = flat[1].i32;
    params.event.tag = flat[2].i32;
    if (flat[2].i32 == 0) {
        params.event.message.ptr = (void *)(uintptr_t)flat[3].i32;
        params.event.message.len = flat[4].i32;
    }
    if (flat[2].i32 == 1) {
        params.event.invalidation.tags.ptr = (void *)(uintptr_t)flat[3].i32;
        params.event.invalidation.tags.len = flat[4].i32;
        params.event.invalidation.keys.ptr = (void *)(uintptr_t)flat[5].i32;
        params.event.invalidation.keys.len = flat[6].i32;
        params.event.invalidation.revision.ptr = (void *)(uintptr_t)flat[7].i32;
        params.event.invalidation.revision.len = flat[8].i32;
    }
    params.timeout = flat[9].i64;
    enter();
    kiln_result_void_failure_t result = message_handler_handle(&params.topic, &params.event, &params.timeout);
    return leave(&result, sizeof result);
}

EXPORT("cabi_post_kiln:host/message-handler@1.0.0#handle") void kiln_after_message_handler_handle(void *result) {
    (void)result;
    kiln_release(NULL);
}

_Static_assert(sizeof(kiln_stream_handler_setback_t) == 28, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_result_void_stream_handler_setback_t) == 32, "the layout is not the ABI's");

_Static_assert(sizeof(kiln_stream_handler_batch_t) == 32, "the layout is not the ABI's");

EXPORT("kiln:host/stream-handler@1.0.0#handle") void *kiln_export_stream_handler_handle(uint32_t p0, uint32_t p1, uint32_t p2, uint32_t p3, uint32_t p4, uint32_t p5, uint32_t p6, uint32_t p7, uint64_t p8) {
    struct { kiln_stream_handler_batch_t batch; kiln_duration_t timeout; } params;
    slot_t flat[] = {{.i32 = p0}, {.i32 = p1}, {.i32 = p2}, {.i32 = p3}, {.i32 = p4}, {.i32 = p5}, {.i32 = p6}, {.i32 = p7}, {.i64 = p8}};
    params.batch.name.ptr = (void *)(uintptr_t)flat[0].i32;
    params.batch.name.len = flat[1].i32;
    params.batch.group.ptr = (void *)(uintptr_t)flat[2].i32;
    params.batch.group.len = flat[3].i32;
    params.batch.inbox.ptr = (void *)(uintptr_t)flat[4].i32;
    params.batch.inbox.len = flat[5].i32;
    params.batch.records.ptr = (void *)(uintptr_t)flat[6].i32;
    params.batch.records.len = flat[7].i32;
    params.timeout = flat[8].i64;
    enter();
    kiln_result_void_stream_handler_setback_t result = stream_handler_handle(&params.batch, &params.timeout);
    return leave(&result, sizeof result);
}

EXPORT("cabi_post_kiln:host/stream-handler@1.0.0#handle") void kiln_after_stream_handler_handle(void *result) {
    (void)result;
    kiln_release(NULL);
}


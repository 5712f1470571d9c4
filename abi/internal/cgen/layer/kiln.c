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

// BINDINGS

// The scenario in C. host/languages_test.go says what it must do.
#include <stdlib.h>

#include "kiln.h"

#define S kiln_str
#define say kiln_response_printf

static const kiln_error_t *note(const char *key, kiln_bytes_t value) {
    return kiln_kv_set(S(key), value, 0, KILN_KV_CONDITION_ALWAYS, NULL);
}

static const kiln_error_t *all(void) {
    kiln_list_option_kv_entry_t entries;
    int64_t n;
    KILN_TRY(note("k", S("värde")));
    KILN_TRY(kiln_kv_get_many((kiln_list_string_t){(kiln_string_t[]){S("absent"), S("k")}, 2}, &entries));
    KILN_TRY(kiln_kv_increment(S("n"), 5, KILN_MINUTE, &n));
    say("kv %.*s %lld\n", KILN_FMT(entries.ptr[1].value.value), n);

    kiln_queue_enqueued_t job;
    KILN_TRY(kiln_queue_enqueue(&(kiln_queue_new_job_t){.queue = S("work"), .id = S("j1"), .payload = S("job")}, &job));
    say("queue %.*s\n", KILN_FMT(job.id));

    kiln_blob_info_t info;
    kiln_option_blob_object_t object;
    KILN_TRY(kiln_blob_put(&(kiln_blob_target_t){.key = S("b")}, S("bytes"), &info));
    KILN_TRY(kiln_blob_get(S("b"), 0, 5, &object));
    say("blob %lld %.*s\n", info.summary.size, KILN_FMT(object.value.body));

    kiln_auth_new_token_t token;
    kiln_option_bytes_t found;
    KILN_TRY(kiln_auth_create_token(S("reset"), S("ann"), KILN_MINUTE, &token));
    KILN_TRY(kiln_auth_consume_token(S("reset"), token.secret, &found));
    say("auth %.*s\n", KILN_FMT(found.value));

    kiln_ratelimit_request_t spend = {.policy = {.name = S("p"), .limit = 3, .period = KILN_HOUR}, .subject = S("ann"), .cost = 1};
    kiln_ratelimit_decision_t decision;
    KILN_TRY(kiln_ratelimit_check(&spend, &decision));
    say("ratelimit %lld\n", decision.remaining);

    kiln_schedule_info_t yearly;
    KILN_TRY(kiln_schedule_set(&(kiln_schedule_definition_t){.name = S("s"), .cron = S("0 0 1 1 *"), .queue = S("later")}, &yearly));
    say("schedule %.*s\n", KILN_FMT(yearly.definition.cron));

    KILN_TRY(kiln_pubsub_publish(S("news"), S("message")));
    say("pubsub sent\n");

    KILN_TRY(kiln_config_get(S("colour"), &found));
    say("config %.*s\n", KILN_FMT(found.value));

    kiln_feature_flags_evaluation_t flag;
    KILN_TRY(kiln_feature_flags_evaluate(S("beta"), S("ann"), &flag));
    say("flags %s\n", flag.on ? "true" : "false");

    KILN_TRY(kiln_secrets_get(S("token"), &found));
    say("secrets %.*s\n", KILN_FMT(found.value));

    kiln_list_streams_place_t places;
    KILN_TRY(kiln_streams_append(S("events"), (kiln_list_streams_new_record_t){&(kiln_streams_new_record_t){.payload = S("record")}, 1}, &places));
    say("streams %zu\n", places.len);

    kiln_sql_value_t args[] = {{KILN_SQL_VALUE_INTEGER, .integer = 41}, {KILN_SQL_VALUE_TEXT, .text = S("text")}};
    kiln_sql_answer_t answer;
    KILN_TRY(kiln_sql_query(&(kiln_sql_statement_t){.text = S("SELECT $1 + 1, $2"), .args = {args, 2}}, &answer));
    say("sql %lld %.*s\n", answer.first.values.ptr[0].integer, KILN_FMT(answer.first.values.ptr[1].text));

    const kiln_error_t *error = kiln_kv_get(S(""), NULL);
    if (error && error->code == KILN_CODE_INVALID) say("error invalid\n");
    return NULL;
}

// Passes options and variants as core values, and not through memory.
static const kiln_error_t *cases(void) {
    kiln_queue_page_t any, dead;
    int64_t trimmed;
    KILN_TRY(kiln_queue_list(S("work"), (kiln_option_queue_state_t){0}, S(""), 10, &any));
    KILN_TRY(kiln_queue_list(S("work"), (kiln_option_queue_state_t){true, KILN_QUEUE_STATE_DEAD}, S(""), 10, &dead));
    KILN_TRY(kiln_streams_create(S("acks"), KILN_STREAMS_MODEL_ACK, 0, 0, NULL));
    KILN_TRY(kiln_streams_append(S("acks"), (kiln_list_streams_new_record_t){(kiln_streams_new_record_t[5]){0}, 5}, NULL));
    KILN_TRY(kiln_streams_trim(S("acks"), (kiln_streams_cut_t){KILN_STREAMS_CUT_KEEP, .keep = 2}, &trimmed));
    say("%zu %zu %lld", any.jobs.len, dead.jobs.len, trimmed);
    return NULL;
}

static volatile int deeper = 1;

// Fills the native stack.
static int descend(void) { return deeper ? descend() / 3 + deeper : 0; }

// Fills the stack in linear memory.
static int hoard(void) {
    char frame[4096];
    kiln_random(frame, 1);
    return deeper ? hoard() / 3 + frame[0] : 0;
}

static const kiln_error_t *serve(const kiln_request_t *request) {
    kiln_bytes_t path = kiln_request_path(request);
    if (kiln_equals(path, "/all")) return all();
    if (kiln_equals(path, "/cases")) return cases();
    if (kiln_equals(path, "/error")) return kiln_fail("no %s", "luck");
    if (kiln_equals(path, "/panic")) kiln_panic("boom");
    if (kiln_equals(path, "/overflow")) say("%d", descend());
    if (kiln_equals(path, "/frames")) say("%d", hoard());
    if (kiln_equals(path, "/random")) say("%d", rand());
    if (kiln_equals(path, "/measure")) {
        uint32_t outer, inner;
        KILN_TRY(kiln_telemetry_start_span(S("outer"), 0, KILN_PAIRS({S("plan"), S("pro")}), &outer));
        KILN_TRY(kiln_telemetry_start_span(S("inner"), outer, KILN_NO_PAIRS, &inner));
        KILN_TRY(kiln_kv_exists(S("k"), NULL));
        KILN_TRY(kiln_telemetry_end_span(inner, KILN_NO_PAIRS, S("no luck")));
        KILN_TRY(kiln_telemetry_end_span(outer, KILN_NO_PAIRS, S("")));
        KILN_TRY(kiln_telemetry_count(S("orders"), 2, KILN_PAIRS({S("plan"), S("pro")})));
        KILN_TRY(kiln_telemetry_gauge(S("stock"), -1.5, KILN_NO_PAIRS));
        KILN_TRY(kiln_telemetry_observe(S("price"), 7, KILN_NO_PAIRS));
    }
    if (kiln_equals(path, "/inbox")) {
        bool first;
        KILN_TRY(kiln_inbox_first(S("scenario"), S("m1"), &first));
        say("inbox %s\n", first ? "true" : "false");
    }
    if (kiln_equals(path, "/echo")) {
        kiln_bytes_t body;
        KILN_TRY(kiln_request_body(&body));
        kiln_response_status(201);
        kiln_response_header("Content-Type", S("application/octet-stream"));
        kiln_response_header("X-Echo", kiln_request_header(request, "x-say"));
        kiln_response_write(body);
    }
    if (kiln_equals(path, "/pieces")) {
        kiln_response_header("X-Query", kiln_request_query(request));
        say("one ");
        KILN_TRY(kiln_response_flush());
        say("two");
    }
    return NULL;
}

static const kiln_error_t *work(const kiln_queue_job_t *job, kiln_bytes_t *result) {
    if (kiln_equals(job->payload, "snooze")) return kiln_snooze(90 * KILN_SECOND);
    *result = S("noted");
    return kiln_equals(job->payload, "bad") ? kiln_permanent(kiln_fail("bad job")) : note("job", job->payload);
}

static const kiln_error_t *consume(const kiln_streams_stored_record_t *record) { return note("record", record->content.payload); }

static const kiln_error_t *listen(const kiln_message_handler_event_t *event) {
    return event->tag == KILN_MESSAGE_HANDLER_EVENT_MESSAGE ? note("message", event->message) : NULL;
}

void kiln_setup(void) {
    kiln_on_http(serve);
    kiln_on_job("work", work);
    kiln_on_stream("events", consume);
    kiln_on_message("news", listen);
}

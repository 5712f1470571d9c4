-- Kiln's outbox, version 1, for PostgreSQL.
CREATE TABLE IF NOT EXISTS kiln_outbox (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    version      integer NOT NULL DEFAULT 1,
    event_id     text NOT NULL DEFAULT gen_random_uuid()::text,
    target       text NOT NULL DEFAULT 'queue', -- or 'stream'
    destination  text NOT NULL,
    ordering_key text,
    kind         text,
    payload      bytea,
    metadata     jsonb, -- an object of strings
    traceparent  text,
    tracestate   text,
    created_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- The rest is the relay's.
    state        text NOT NULL DEFAULT 'pending', -- then 'done' or 'failed'
    error        text,
    settled_at   timestamptz
);
CREATE INDEX IF NOT EXISTS kiln_outbox_pending ON kiln_outbox (id) WHERE state = 'pending';
CREATE INDEX IF NOT EXISTS kiln_outbox_failed ON kiln_outbox USING hash (ordering_key) WHERE state = 'failed';
CREATE INDEX IF NOT EXISTS kiln_outbox_settled ON kiln_outbox (state, settled_at) WHERE settled_at IS NOT NULL;

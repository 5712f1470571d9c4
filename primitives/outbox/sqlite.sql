-- Kiln's outbox, version 1, for SQLite.
CREATE TABLE IF NOT EXISTS kiln_outbox (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    version      INTEGER NOT NULL DEFAULT 1,
    event_id     TEXT NOT NULL DEFAULT (lower(hex(randomblob(16)))),
    target       TEXT NOT NULL DEFAULT 'queue', -- or 'stream'
    destination  TEXT NOT NULL,
    ordering_key TEXT,
    kind         TEXT,
    payload      BLOB,
    metadata     TEXT, -- a JSON object of strings
    traceparent  TEXT,
    tracestate   TEXT,
    created_at   TIMESTAMP NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f')),
    -- The rest is the relay's.
    state        TEXT NOT NULL DEFAULT 'pending', -- then 'done' or 'failed'
    error        TEXT,
    settled_at   TIMESTAMP
);
CREATE INDEX IF NOT EXISTS kiln_outbox_pending ON kiln_outbox (id) WHERE state = 'pending';
CREATE INDEX IF NOT EXISTS kiln_outbox_failed ON kiln_outbox (ordering_key, id) WHERE state = 'failed';
CREATE INDEX IF NOT EXISTS kiln_outbox_settled ON kiln_outbox (state, settled_at) WHERE settled_at IS NOT NULL;

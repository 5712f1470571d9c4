-- +goose Up

-- Instants are microseconds since 1970, and durations are nanoseconds.

CREATE TABLE kv (
    tenant     TEXT NOT NULL,
    key        TEXT NOT NULL,
    version    INTEGER NOT NULL,
    expires_at INTEGER,
    value      BLOB NOT NULL,
    PRIMARY KEY (tenant, key)
) STRICT;
CREATE INDEX kv_expiry ON kv (expires_at) WHERE expires_at IS NOT NULL;

-- The last version given out. It outlives every key, so no version is used twice.
CREATE TABLE kv_version (last INTEGER NOT NULL) STRICT;
INSERT INTO kv_version VALUES (0);

-- A zero in the policy stands for the default.
CREATE TABLE queues (
    tenant          TEXT NOT NULL,
    queue           TEXT NOT NULL,
    paused          INTEGER NOT NULL DEFAULT 0,
    max_attempts    INTEGER NOT NULL DEFAULT 0,
    backoff_initial INTEGER NOT NULL DEFAULT 0,
    backoff_max     INTEGER NOT NULL DEFAULT 0,
    concurrency     INTEGER NOT NULL DEFAULT 0,
    on_dead         TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (tenant, queue)
) STRICT, WITHOUT ROWID;

-- Each job also has one row in either live_jobs or finished_jobs.
CREATE TABLE jobs (
    job             INTEGER PRIMARY KEY AUTOINCREMENT,
    tenant          TEXT NOT NULL,
    queue           TEXT NOT NULL,
    id              TEXT NOT NULL,
    priority        INTEGER NOT NULL,
    max_attempts    INTEGER NOT NULL,
    concurrency_key TEXT NOT NULL,
    key_limit       INTEGER NOT NULL,
    dedup_id        TEXT NOT NULL,
    enqueued_at     INTEGER NOT NULL,
    kind            TEXT NOT NULL,
    progress        TEXT NOT NULL DEFAULT '',
    envelope        BLOB,
    history         BLOB,
    checkpoint      BLOB,
    payload         BLOB,
    UNIQUE (tenant, queue, id)
) STRICT;

CREATE TABLE live_jobs (
    job             INTEGER PRIMARY KEY,
    tenant          TEXT NOT NULL,
    queue           TEXT NOT NULL,
    priority        INTEGER NOT NULL,
    visible_at      INTEGER NOT NULL,
    attempts        INTEGER NOT NULL DEFAULT 0,
    size            INTEGER NOT NULL,
    max_attempts    INTEGER NOT NULL,
    concurrency_key TEXT NOT NULL,
    key_limit       INTEGER NOT NULL,
    token           INTEGER NOT NULL DEFAULT 0,
    lease_until     INTEGER
) STRICT;
CREATE INDEX live_jobs_waiting ON live_jobs (tenant, queue, priority, visible_at) WHERE lease_until IS NULL;
CREATE INDEX live_jobs_leased ON live_jobs (tenant, queue, lease_until) WHERE lease_until IS NOT NULL;

CREATE TABLE finished_jobs (
    job         INTEGER PRIMARY KEY,
    tenant      TEXT NOT NULL,
    queue       TEXT NOT NULL,
    state       TEXT NOT NULL,
    has_payload INTEGER NOT NULL DEFAULT 1,
    finished_at INTEGER NOT NULL,
    attempts    INTEGER NOT NULL,
    token       INTEGER NOT NULL,
    result      BLOB
) STRICT;
CREATE INDEX finished_jobs_age ON finished_jobs (tenant, queue, state, has_payload, finished_at);

-- How many rows finished_jobs has, so that stats need not count them.
CREATE TABLE job_tallies (
    tenant TEXT NOT NULL,
    queue  TEXT NOT NULL,
    state  TEXT NOT NULL,
    jobs   INTEGER NOT NULL,
    PRIMARY KEY (tenant, queue, state)
) STRICT, WITHOUT ROWID;

-- +goose StatementBegin
CREATE TRIGGER tally_finished AFTER INSERT ON finished_jobs BEGIN
    INSERT INTO job_tallies VALUES (new.tenant, new.queue, new.state, 1)
    ON CONFLICT DO UPDATE SET jobs = jobs + 1;
END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER tally_removed AFTER DELETE ON finished_jobs BEGIN
    UPDATE job_tallies SET jobs = jobs - 1 WHERE (tenant, queue, state) = (old.tenant, old.queue, old.state);
END;
-- +goose StatementEnd

CREATE TABLE job_dedups (
    tenant     TEXT NOT NULL,
    queue      TEXT NOT NULL,
    dedup_id   TEXT NOT NULL,
    id         TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    PRIMARY KEY (tenant, queue, dedup_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX job_dedups_expiry ON job_dedups (expires_at);

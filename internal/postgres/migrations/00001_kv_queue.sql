-- +goose Up

-- Names are in the "C" collation, which orders by bytes.

CREATE SEQUENCE kiln.kv_versions;

CREATE TABLE kiln.kv (
    tenant     text COLLATE "C" NOT NULL,
    key        text COLLATE "C" NOT NULL,
    version    bigint NOT NULL,
    expires_at timestamptz,
    value      bytea NOT NULL,
    PRIMARY KEY (tenant, key)
) WITH (fillfactor = 80);
CREATE INDEX kv_expiry ON kiln.kv (expires_at) WHERE expires_at IS NOT NULL;

-- A zero in the policy stands for the default. Backoffs are in nanoseconds.
CREATE TABLE kiln.queues (
    tenant          text COLLATE "C" NOT NULL,
    queue           text COLLATE "C" NOT NULL,
    paused          boolean NOT NULL DEFAULT false,
    max_attempts    integer NOT NULL DEFAULT 0,
    backoff_initial bigint NOT NULL DEFAULT 0,
    backoff_max     bigint NOT NULL DEFAULT 0,
    concurrency     integer NOT NULL DEFAULT 0,
    on_dead         text NOT NULL DEFAULT '',
    PRIMARY KEY (tenant, queue)
);

-- Written once for a job that succeeds at its first attempt. Each job also has one row in either
-- live_jobs or finished_jobs.
CREATE TABLE kiln.jobs (
    job             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    enqueued_at     timestamptz NOT NULL,
    priority        smallint NOT NULL,
    max_attempts    integer NOT NULL,
    key_limit       integer NOT NULL,
    tenant          text COLLATE "C" NOT NULL,
    queue           text COLLATE "C" NOT NULL,
    id              text COLLATE "C" NOT NULL,
    concurrency_key text NOT NULL,
    dedup_id        text COLLATE "C" NOT NULL,
    kind            text NOT NULL,
    progress        text NOT NULL DEFAULT '',
    envelope        bytea,
    history         bytea,
    checkpoint      bytea,
    payload         bytea,
    UNIQUE (tenant, queue, id)
);

-- A claim or a heartbeat changes no indexed column and finds room on the row's page, so it touches
-- no index. The exception is a lease that counts against a concurrency limit.
CREATE TABLE kiln.live_jobs (
    job             bigint PRIMARY KEY,
    visible_at      timestamptz NOT NULL,
    token           bigint NOT NULL DEFAULT 0,
    lease_until     timestamptz,
    attempts        integer NOT NULL DEFAULT 0,
    size            integer NOT NULL,
    max_attempts    integer NOT NULL,
    key_limit       integer NOT NULL,
    priority        smallint NOT NULL,
    counted         boolean NOT NULL DEFAULT false,
    tenant          text COLLATE "C" NOT NULL,
    queue           text COLLATE "C" NOT NULL,
    concurrency_key text NOT NULL
) WITH (fillfactor = 45, autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 1000, vacuum_truncate = false);
CREATE INDEX live_jobs_order ON kiln.live_jobs (tenant, queue, priority, visible_at, job);
-- On an expression, so that the planner can never prefer the index above to it.
CREATE INDEX live_jobs_counted ON kiln.live_jobs ((tenant || ' ' || queue)) WHERE counted;

CREATE TABLE kiln.finished_jobs (
    job         bigint PRIMARY KEY,
    finished_at timestamptz NOT NULL,
    token       bigint NOT NULL,
    attempts    integer NOT NULL,
    has_payload boolean NOT NULL DEFAULT true,
    tenant      text COLLATE "C" NOT NULL,
    queue       text COLLATE "C" NOT NULL,
    state       text COLLATE "C" NOT NULL,
    result      bytea
);
CREATE INDEX finished_jobs_age ON kiln.finished_jobs (tenant, queue, state, has_payload, finished_at);

-- How many rows finished_jobs has, so that stats need not count them. A count is the sum of its
-- shards, which keep connections from waiting for each other's commits.
CREATE TABLE kiln.job_tallies (
    tenant text COLLATE "C" NOT NULL,
    queue  text COLLATE "C" NOT NULL,
    state  text COLLATE "C" NOT NULL,
    shard  smallint NOT NULL,
    jobs   bigint NOT NULL,
    PRIMARY KEY (tenant, queue, state, shard)
) WITH (fillfactor = 50);

-- +goose StatementBegin
CREATE FUNCTION kiln.tally_jobs() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO kiln.job_tallies AS t
    SELECT tenant, queue, state, pg_backend_pid() % 16, count(*) * TG_ARGV[0]::integer
    FROM changed
    GROUP BY tenant, queue, state
    ORDER BY tenant, queue, state
    ON CONFLICT (tenant, queue, state, shard) DO UPDATE SET jobs = t.jobs + excluded.jobs;
    RETURN NULL;
END
$$;
-- +goose StatementEnd

CREATE TRIGGER tally_finished AFTER INSERT ON kiln.finished_jobs REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION kiln.tally_jobs('1');
CREATE TRIGGER tally_removed AFTER DELETE ON kiln.finished_jobs REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION kiln.tally_jobs('-1');

CREATE TABLE kiln.job_dedups (
    tenant     text COLLATE "C" NOT NULL,
    queue      text COLLATE "C" NOT NULL,
    dedup_id   text COLLATE "C" NOT NULL,
    id         text COLLATE "C" NOT NULL,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (tenant, queue, dedup_id)
);
CREATE INDEX job_dedups_expiry ON kiln.job_dedups (expires_at);

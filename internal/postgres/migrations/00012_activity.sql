-- +goose Up

-- What one run of a host saw of a tenant in ten seconds. Only that run writes the row.
CREATE TABLE kiln.activity (
    tenant   text COLLATE "C" NOT NULL,
    at       timestamptz NOT NULL,
    reporter bigint NOT NULL,
    calls    bigint NOT NULL,
    failures bigint NOT NULL,
    backlog  bigint,
    latency  bytea NOT NULL,
    PRIMARY KEY (tenant, at, reporter)
) WITH (fillfactor = 80);
CREATE INDEX activity_age ON kiln.activity (at);

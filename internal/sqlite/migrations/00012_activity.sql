-- +goose Up

-- What one run of a host saw of a tenant in ten seconds. Only that run writes the row.
CREATE TABLE activity (
    tenant   TEXT NOT NULL,
    at       INTEGER NOT NULL,
    reporter INTEGER NOT NULL,
    calls    INTEGER NOT NULL,
    failures INTEGER NOT NULL,
    backlog  INTEGER,
    latency  BLOB NOT NULL,
    PRIMARY KEY (tenant, at, reporter)
) STRICT, WITHOUT ROWID;
CREATE INDEX activity_age ON activity (at);

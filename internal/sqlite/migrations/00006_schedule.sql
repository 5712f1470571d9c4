-- +goose Up

-- wake_at is when a host should next work on the row: never while it is paused or finished.
CREATE TABLE schedules (
    tenant     TEXT NOT NULL,
    name       TEXT NOT NULL,
    plugin     TEXT NOT NULL,
    paused     INTEGER NOT NULL,
    wake_at    INTEGER,
    next_at    INTEGER,
    retry_at   INTEGER,
    last_at    INTEGER,
    expires_at INTEGER,
    failures   INTEGER NOT NULL,
    error      TEXT NOT NULL,
    spec       BLOB NOT NULL,
    payload    BLOB NOT NULL,
    PRIMARY KEY (tenant, name)
) STRICT;
CREATE INDEX schedules_wake ON schedules (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX schedules_next ON schedules (tenant, next_at) WHERE next_at IS NOT NULL;
CREATE INDEX schedules_plugin ON schedules (tenant, plugin) WHERE plugin <> '';
CREATE INDEX schedules_expiry ON schedules (expires_at) WHERE expires_at IS NOT NULL;

-- One row: when the host last looked for due schedules.
CREATE TABLE schedule_tick (ticked_at INTEGER) STRICT;
INSERT INTO schedule_tick VALUES (NULL);

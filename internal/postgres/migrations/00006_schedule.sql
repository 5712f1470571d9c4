-- +goose Up

-- wake_at is when a host should next work on the row: never while it is paused or finished.
CREATE TABLE kiln.schedules (
    tenant     text COLLATE "C" NOT NULL,
    name       text COLLATE "C" NOT NULL,
    plugin     text COLLATE "C" NOT NULL,
    paused     boolean NOT NULL,
    wake_at    timestamptz,
    next_at    timestamptz,
    retry_at   timestamptz,
    last_at    timestamptz,
    expires_at timestamptz,
    failures   integer NOT NULL,
    error      text NOT NULL,
    spec       bytea NOT NULL,
    payload    bytea NOT NULL,
    PRIMARY KEY (tenant, name)
);
CREATE INDEX schedules_wake ON kiln.schedules (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX schedules_next ON kiln.schedules (tenant, next_at) WHERE next_at IS NOT NULL;
CREATE INDEX schedules_plugin ON kiln.schedules (tenant, plugin) WHERE plugin <> '';
CREATE INDEX schedules_expiry ON kiln.schedules (expires_at) WHERE expires_at IS NOT NULL;

-- One row: when a host last looked for due schedules.
CREATE TABLE kiln.schedule_tick (
    one       boolean PRIMARY KEY CHECK (one),
    ticked_at timestamptz
);
INSERT INTO kiln.schedule_tick VALUES (true, NULL);

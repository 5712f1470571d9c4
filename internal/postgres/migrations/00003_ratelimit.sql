-- +goose Up

-- A budget that is full has no row. The host's own budgets about a tenant have host set.
CREATE TABLE kiln.budgets (
    tenant  text COLLATE "C" NOT NULL,
    host    boolean NOT NULL,
    policy  text COLLATE "C" NOT NULL,
    subject text COLLATE "C" NOT NULL,
    full_at timestamptz NOT NULL,
    -- The minute in which full_at falls. The index is on this, so that most updates change no indexed column.
    sweep_at timestamptz NOT NULL,
    state   bytea NOT NULL,
    PRIMARY KEY (tenant, host, policy, subject)
) WITH (fillfactor = 50);
CREATE INDEX budgets_sweep ON kiln.budgets (sweep_at);

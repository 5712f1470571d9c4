-- +goose Up

-- A budget that is full has no row. The host's own budgets about a tenant have host set.
CREATE TABLE budgets (
    tenant  TEXT NOT NULL,
    host    INTEGER NOT NULL,
    policy  TEXT NOT NULL,
    subject TEXT NOT NULL,
    full_at INTEGER NOT NULL,
    state   BLOB NOT NULL,
    PRIMARY KEY (tenant, host, policy, subject)
) STRICT;
CREATE INDEX budgets_full ON budgets (full_at);

-- +goose Up

-- Config entries, flags and secrets. A secret's value is sealed by the key that key_id names.
CREATE TABLE settings (
    tenant     TEXT NOT NULL,
    kind       TEXT NOT NULL,
    name       TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    key_id     TEXT NOT NULL,
    value      BLOB NOT NULL,
    PRIMARY KEY (tenant, kind, name)
) STRICT;
CREATE INDEX settings_secrets ON settings (tenant, name) WHERE kind = 'secret';

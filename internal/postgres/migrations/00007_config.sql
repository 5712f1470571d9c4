-- +goose Up

-- Config entries, flags and secrets. A secret's value is sealed by the key that key_id names.
CREATE TABLE kiln.settings (
    tenant     text COLLATE "C" NOT NULL,
    kind       text COLLATE "C" NOT NULL,
    name       text COLLATE "C" NOT NULL,
    updated_at timestamptz NOT NULL,
    key_id     text NOT NULL,
    value      bytea NOT NULL,
    PRIMARY KEY (tenant, kind, name)
);
CREATE INDEX settings_secrets ON kiln.settings (tenant, name) WHERE kind = 'secret';

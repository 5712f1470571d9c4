-- +goose Up

CREATE INDEX tenants_held ON tenants (name) WHERE state IN ('suspended', 'deleting');

-- Tokens for the API. An operator's has the empty tenant. Of a secret only its SHA-256 is here.
CREATE TABLE tokens (
    tenant     TEXT NOT NULL,
    id         TEXT NOT NULL,
    hash       BLOB NOT NULL UNIQUE,
    name       TEXT NOT NULL,
    role       TEXT NOT NULL,
    created_by TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    expires_at INTEGER,
    PRIMARY KEY (tenant, id)
) STRICT;
CREATE INDEX tokens_expiry ON tokens (expires_at) WHERE expires_at IS NOT NULL;

-- Entries outlast their tenant. The incarnation tells it from a later one of the same name.
CREATE TABLE audit (
    number      INTEGER PRIMARY KEY AUTOINCREMENT,
    at          INTEGER NOT NULL,
    incarnation INTEGER NOT NULL,
    tenant      TEXT NOT NULL,
    entry       BLOB NOT NULL
) STRICT;
CREATE INDEX audit_tenant ON audit (tenant, number);
CREATE INDEX audit_age ON audit (at);

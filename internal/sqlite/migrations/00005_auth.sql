-- +goose Up

-- Sessions, API keys and one-time tokens. Of a secret only its SHA-256 is here.
CREATE TABLE credentials (
    tenant     TEXT NOT NULL,
    kind       TEXT NOT NULL,
    hash       BLOB NOT NULL,
    id         TEXT NOT NULL,
    subject    TEXT NOT NULL,
    label      TEXT NOT NULL,
    idle       INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    used_at    INTEGER,
    expires_at INTEGER,
    ends_at    INTEGER,
    data       BLOB NOT NULL,
    PRIMARY KEY (tenant, kind, hash)
) STRICT;
CREATE UNIQUE INDEX credentials_id ON credentials (tenant, kind, id);
CREATE INDEX credentials_subject ON credentials (tenant, kind, subject, id);
CREATE INDEX credentials_end ON credentials (ends_at) WHERE ends_at IS NOT NULL;

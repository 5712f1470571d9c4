-- +goose Up

-- Sessions, API keys and one-time tokens. Of a secret only its SHA-256 is here. Idle is in nanoseconds.
CREATE TABLE kiln.credentials (
    tenant     text COLLATE "C" NOT NULL,
    kind       text COLLATE "C" NOT NULL,
    hash       bytea NOT NULL,
    id         text COLLATE "C" NOT NULL,
    subject    text COLLATE "C" NOT NULL,
    label      text COLLATE "C" NOT NULL,
    data       bytea NOT NULL,
    idle       bigint NOT NULL,
    created_at timestamptz NOT NULL,
    used_at    timestamptz,
    expires_at timestamptz,
    ends_at    timestamptz,
    PRIMARY KEY (tenant, kind, hash)
);
CREATE UNIQUE INDEX credentials_id ON kiln.credentials (tenant, kind, id);
CREATE INDEX credentials_subject ON kiln.credentials (tenant, kind, subject, id);
CREATE INDEX credentials_end ON kiln.credentials (ends_at) WHERE ends_at IS NOT NULL;

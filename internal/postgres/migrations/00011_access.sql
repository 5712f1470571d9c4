-- +goose Up

CREATE INDEX tenants_held ON kiln.tenants (name) WHERE state IN ('suspended', 'deleting');

-- Tokens for the API. An operator's has the empty tenant. Of a secret only its SHA-256 is here.
CREATE TABLE kiln.tokens (
    tenant     text COLLATE "C" NOT NULL,
    id         text COLLATE "C" NOT NULL,
    hash       bytea NOT NULL UNIQUE,
    name       text NOT NULL,
    role       text NOT NULL,
    created_by text NOT NULL,
    created_at timestamptz NOT NULL,
    expires_at timestamptz,
    PRIMARY KEY (tenant, id)
);
CREATE INDEX tokens_expiry ON kiln.tokens (expires_at) WHERE expires_at IS NOT NULL;

-- Entries outlast their tenant. The incarnation tells it from a later one of the same name.
CREATE TABLE kiln.audit (
    number      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at          timestamptz NOT NULL,
    incarnation bigint NOT NULL,
    tenant      text COLLATE "C" NOT NULL,
    entry       bytea NOT NULL
);
CREATE INDEX audit_tenant ON kiln.audit (tenant, number);
CREATE INDEX audit_age ON kiln.audit (at);

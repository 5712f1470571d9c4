-- +goose Up

-- The PostgreSQL databases that the operator has attached. The source of a tenant's own is empty.
CREATE TABLE kiln.attachments (
    tenant   text COLLATE "C" NOT NULL,
    source   text COLLATE "C" NOT NULL,
    url      text NOT NULL,
    identity text NOT NULL UNIQUE,
    role     text NOT NULL,
    PRIMARY KEY (tenant, source)
);
CREATE UNIQUE INDEX attachments_role ON kiln.attachments (role) WHERE role <> '';

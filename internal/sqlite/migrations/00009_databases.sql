-- +goose Up

-- The PostgreSQL databases that the operator has attached. The source of a tenant's own is empty.
CREATE TABLE attachments (
    tenant   TEXT NOT NULL,
    source   TEXT NOT NULL,
    url      TEXT NOT NULL,
    identity TEXT NOT NULL,
    role     TEXT NOT NULL,
    PRIMARY KEY (tenant, source)
) STRICT;

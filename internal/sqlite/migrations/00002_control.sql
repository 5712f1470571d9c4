-- +goose Up

CREATE TABLE tenants (
    name       TEXT PRIMARY KEY,
    created_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
INSERT INTO tenants VALUES ('default', unixepoch() * 1000000);

-- A deleted plugin keeps its row, so that its numbers are not used again.
CREATE TABLE plugins (
    tenant     TEXT NOT NULL REFERENCES tenants,
    name       TEXT NOT NULL,
    active     INTEGER NOT NULL DEFAULT 0,
    latest     INTEGER NOT NULL,
    revision   INTEGER NOT NULL DEFAULT 0,
    updated_at INTEGER NOT NULL,
    PRIMARY KEY (tenant, name)
) STRICT, WITHOUT ROWID;
CREATE INDEX plugins_revision ON plugins (revision);

-- The last revision given out.
CREATE TABLE plugin_revision (last INTEGER NOT NULL) STRICT;
INSERT INTO plugin_revision VALUES (0);

-- digests is a JSON array.
CREATE TABLE versions (
    tenant     TEXT NOT NULL,
    plugin     TEXT NOT NULL,
    number     INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    digests    TEXT NOT NULL,
    spec       BLOB NOT NULL,
    PRIMARY KEY (tenant, plugin, number)
) STRICT;

CREATE TABLE files (
    tenant  TEXT NOT NULL,
    digest  TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (tenant, digest)
) STRICT;

CREATE TABLE consumers (
    tenant TEXT NOT NULL,
    queue  TEXT NOT NULL,
    plugin TEXT NOT NULL,
    PRIMARY KEY (tenant, queue)
) STRICT, WITHOUT ROWID;

-- How many entries and bytes a tenant has ever logged.
CREATE TABLE log_heads (
    tenant  TEXT PRIMARY KEY,
    entries INTEGER NOT NULL,
    bytes   INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- position is how many bytes the tenant had logged before the entry.
CREATE TABLE logs (
    tenant    TEXT NOT NULL,
    number    INTEGER NOT NULL,
    position  INTEGER NOT NULL,
    stored_at INTEGER NOT NULL,
    level     INTEGER NOT NULL,
    plugin    TEXT NOT NULL,
    call      TEXT NOT NULL,
    job       TEXT NOT NULL,
    request   TEXT NOT NULL,
    entry     BLOB NOT NULL,
    PRIMARY KEY (tenant, number)
) STRICT;

-- One row: the key with which the host signs URLs.
CREATE TABLE signing_key (
    one INTEGER PRIMARY KEY CHECK (one = 1),
    key BLOB NOT NULL
) STRICT;

-- +goose Up

-- An object points at a content, whose bytes are in blob_chunks, a folder or a bucket, as place says.
CREATE TABLE blobs (
    tenant      TEXT NOT NULL,
    key         TEXT NOT NULL,
    place       TEXT NOT NULL,
    content     TEXT NOT NULL,
    size        INTEGER NOT NULL,
    sha256      TEXT NOT NULL,
    modified_at INTEGER NOT NULL,
    attributes  BLOB NOT NULL,
    PRIMARY KEY (tenant, key)
) STRICT;

-- Contents at which no object points: uploads, and replaced bytes. Only these are ever deleted.
CREATE TABLE blob_loose (
    tenant    TEXT NOT NULL,
    content   TEXT NOT NULL,
    place     TEXT NOT NULL,
    due_at    INTEGER NOT NULL,
    condemned INTEGER NOT NULL,
    PRIMARY KEY (tenant, content)
) STRICT;
CREATE INDEX blob_loose_due ON blob_loose (due_at);

CREATE TABLE blob_chunks (
    tenant  TEXT NOT NULL,
    content TEXT NOT NULL,
    start   INTEGER NOT NULL,
    data    BLOB NOT NULL,
    PRIMARY KEY (tenant, content, start)
) STRICT;

-- +goose Up

-- A turn that has ended keeps its row while someone is next in line.
CREATE TABLE turns (
    tenant     TEXT NOT NULL,
    key        TEXT NOT NULL,
    token      INTEGER NOT NULL,
    ends_at    INTEGER NOT NULL,
    next_token INTEGER NOT NULL DEFAULT 0,
    next_until INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (tenant, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE streams (
    tenant TEXT NOT NULL,
    name   TEXT NOT NULL,
    stream INTEGER NOT NULL UNIQUE,
    spec   BLOB NOT NULL,
    PRIMARY KEY (tenant, name)
) STRICT;

-- Records below first_offset are gone. The heads of a deleted stream stay until its records are.
CREATE TABLE stream_heads (
    stream       INTEGER NOT NULL,
    partition    INTEGER NOT NULL,
    first_offset INTEGER NOT NULL DEFAULT 0,
    next_offset  INTEGER NOT NULL DEFAULT 0,
    bytes        INTEGER NOT NULL DEFAULT 0,
    deleted      INTEGER NOT NULL DEFAULT 0,
    tenant       TEXT NOT NULL,
    PRIMARY KEY (stream, partition)
) STRICT, WITHOUT ROWID;

-- position is how many bytes the partition had taken before the record.
CREATE TABLE stream_records (
    stream      INTEGER NOT NULL,
    partition   INTEGER NOT NULL,
    at_offset   INTEGER NOT NULL,
    position    INTEGER NOT NULL,
    appended_at INTEGER NOT NULL,
    tenant      TEXT NOT NULL,
    event_id    TEXT NOT NULL,
    key         BLOB,
    envelope    BLOB,
    payload     BLOB,
    PRIMARY KEY (stream, partition, at_offset)
) STRICT;
CREATE INDEX stream_records_time ON stream_records (stream, partition, appended_at, at_offset);

CREATE TABLE stream_groups (
    stream INTEGER NOT NULL REFERENCES streams (stream) ON DELETE CASCADE,
    name   TEXT NOT NULL,
    tenant TEXT NOT NULL,
    state  BLOB NOT NULL,
    PRIMARY KEY (stream, name)
) STRICT;

CREATE TABLE stream_pending (
    stream       INTEGER NOT NULL,
    group_name   TEXT NOT NULL,
    number       INTEGER NOT NULL,
    delivered_at INTEGER NOT NULL,
    deliveries   INTEGER NOT NULL,
    tenant       TEXT NOT NULL,
    consumer     TEXT NOT NULL,
    PRIMARY KEY (stream, group_name, number),
    FOREIGN KEY (stream, group_name) REFERENCES stream_groups ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

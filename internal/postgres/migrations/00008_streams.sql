-- +goose Up

-- A turn that has ended keeps its row while someone is next in line.
CREATE TABLE kiln.turns (
    tenant     text COLLATE "C" NOT NULL,
    key        text COLLATE "C" NOT NULL,
    token      bigint NOT NULL,
    ends_at    timestamptz NOT NULL,
    next_token bigint NOT NULL DEFAULT 0,
    next_until timestamptz NOT NULL DEFAULT '-infinity',
    PRIMARY KEY (tenant, key)
) WITH (fillfactor = 50);

CREATE TABLE kiln.streams (
    tenant text COLLATE "C" NOT NULL,
    name   text COLLATE "C" NOT NULL,
    stream bigint NOT NULL UNIQUE,
    spec   bytea NOT NULL,
    PRIMARY KEY (tenant, name)
);

-- Records below first_offset are gone. The heads of a deleted stream stay until its records are.
CREATE TABLE kiln.stream_heads (
    stream       bigint NOT NULL,
    partition    integer NOT NULL,
    first_offset bigint NOT NULL DEFAULT 0,
    next_offset  bigint NOT NULL DEFAULT 0,
    bytes        bigint NOT NULL DEFAULT 0,
    deleted      boolean NOT NULL DEFAULT false,
    tenant       text COLLATE "C" NOT NULL,
    PRIMARY KEY (stream, partition)
) WITH (fillfactor = 30);
CREATE INDEX stream_heads_outbox ON kiln.stream_heads (partition) WHERE partition < 0;
CREATE INDEX stream_heads_deleted ON kiln.stream_heads (deleted) WHERE deleted;

-- position is how many bytes the partition had taken before the record.
CREATE TABLE kiln.stream_records (
    stream      bigint NOT NULL,
    at_offset   bigint NOT NULL,
    position    bigint NOT NULL,
    appended_at timestamptz NOT NULL,
    partition   integer NOT NULL,
    tenant      text COLLATE "C" NOT NULL,
    event_id    text NOT NULL,
    key         bytea,
    envelope    bytea,
    payload     bytea,
    PRIMARY KEY (stream, partition, at_offset)
);
-- On expressions, so that the planner can never prefer it to the key for a read by offset.
CREATE INDEX stream_records_time ON kiln.stream_records ((stream + 0), (partition + 0), appended_at, at_offset);

CREATE TABLE kiln.stream_groups (
    stream bigint NOT NULL REFERENCES kiln.streams (stream) ON DELETE CASCADE,
    name   text COLLATE "C" NOT NULL,
    tenant text COLLATE "C" NOT NULL,
    state  bytea NOT NULL,
    PRIMARY KEY (stream, name)
) WITH (fillfactor = 30);

CREATE TABLE kiln.stream_pending (
    stream       bigint NOT NULL,
    number       bigint NOT NULL,
    delivered_at timestamptz NOT NULL,
    deliveries   integer NOT NULL,
    group_name   text COLLATE "C" NOT NULL,
    tenant       text COLLATE "C" NOT NULL,
    consumer     text NOT NULL,
    PRIMARY KEY (stream, group_name, number),
    FOREIGN KEY (stream, group_name) REFERENCES kiln.stream_groups ON DELETE CASCADE
) WITH (fillfactor = 70);

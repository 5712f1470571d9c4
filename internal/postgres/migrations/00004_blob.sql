-- +goose Up

-- An object points at a content, whose bytes are in blob_chunks, a folder or a bucket, as place says.
CREATE TABLE kiln.blobs (
    tenant      text COLLATE "C" NOT NULL,
    key         text COLLATE "C" NOT NULL,
    place       text NOT NULL,
    content     text COLLATE "C" NOT NULL,
    size        bigint NOT NULL,
    sha256      text NOT NULL,
    attributes  bytea NOT NULL,
    modified_at timestamptz NOT NULL,
    PRIMARY KEY (tenant, key)
);

-- Contents at which no object points: uploads, and replaced bytes. Only these are ever deleted.
CREATE TABLE kiln.blob_loose (
    tenant    text COLLATE "C" NOT NULL,
    content   text COLLATE "C" NOT NULL,
    place     text NOT NULL,
    due_at    timestamptz NOT NULL,
    condemned boolean NOT NULL,
    PRIMARY KEY (tenant, content)
);
CREATE INDEX blob_loose_due ON kiln.blob_loose (due_at);

CREATE TABLE kiln.blob_chunks (
    tenant  text COLLATE "C" NOT NULL,
    content text COLLATE "C" NOT NULL,
    start   bigint NOT NULL,
    data    bytea NOT NULL,
    PRIMARY KEY (tenant, content, start)
);
-- Most blobs are compressed already, and a range of an uncompressed value reads only its own pages.
ALTER TABLE kiln.blob_chunks ALTER data SET STORAGE EXTERNAL;

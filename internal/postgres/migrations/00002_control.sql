-- +goose Up

CREATE TABLE kiln.tenants (
    name       text COLLATE "C" PRIMARY KEY,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
INSERT INTO kiln.tenants (name) VALUES ('default');

-- A deleted plugin keeps its row, so that every host hears of it and its numbers are not used again.
CREATE TABLE kiln.plugins (
    tenant     text COLLATE "C" NOT NULL REFERENCES kiln.tenants,
    name       text COLLATE "C" NOT NULL,
    active     integer NOT NULL DEFAULT 0,
    latest     integer NOT NULL,
    revision   bigint NOT NULL DEFAULT 0,
    updated_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (tenant, name)
);
CREATE INDEX plugins_revision ON kiln.plugins (revision);

-- The last revision given out. Its lock is held until commit, so revisions commit in order.
CREATE TABLE kiln.plugin_revision (last bigint PRIMARY KEY);
INSERT INTO kiln.plugin_revision VALUES (0);

CREATE TABLE kiln.versions (
    tenant     text COLLATE "C" NOT NULL,
    plugin     text COLLATE "C" NOT NULL,
    number     integer NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    digests    text[] NOT NULL,
    spec       bytea NOT NULL,
    PRIMARY KEY (tenant, plugin, number)
);

CREATE TABLE kiln.files (
    tenant  text COLLATE "C" NOT NULL,
    digest  text COLLATE "C" NOT NULL,
    content bytea NOT NULL,
    PRIMARY KEY (tenant, digest)
);
ALTER TABLE kiln.files ALTER content SET STORAGE EXTERNAL;

CREATE TABLE kiln.consumers (
    tenant text COLLATE "C" NOT NULL,
    queue  text COLLATE "C" NOT NULL,
    plugin text COLLATE "C" NOT NULL,
    PRIMARY KEY (tenant, queue)
);

-- How many entries and bytes a tenant has ever logged. Its lock is held until commit, so entries
-- commit in the order of their numbers.
CREATE TABLE kiln.log_heads (
    tenant  text COLLATE "C" PRIMARY KEY,
    entries bigint NOT NULL,
    bytes   bigint NOT NULL
) WITH (fillfactor = 50);

-- position is how many bytes the tenant had logged before the entry.
CREATE TABLE kiln.logs (
    number    bigint NOT NULL,
    position  bigint NOT NULL,
    stored_at timestamptz NOT NULL,
    level     smallint NOT NULL,
    tenant    text COLLATE "C" NOT NULL,
    plugin    text NOT NULL,
    call      text NOT NULL,
    job       text NOT NULL,
    request   text NOT NULL,
    entry     bytea NOT NULL,
    PRIMARY KEY (tenant, number)
);

-- One row: the key with which every host signs URLs.
CREATE TABLE kiln.signing_key (
    one boolean PRIMARY KEY CHECK (one),
    key bytea NOT NULL
);

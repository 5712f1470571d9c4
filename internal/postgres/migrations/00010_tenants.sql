-- +goose Up

-- A deleted tenant keeps its row, so that every host hears of it. Revisions come from plugin_revision.
ALTER TABLE kiln.tenants
    ADD state    text NOT NULL DEFAULT 'active',
    ADD revision bigint NOT NULL DEFAULT 0,
    ADD settings bytea NOT NULL DEFAULT '{"weight":1,"policy":{"grants":["*"],"allow_hosts":["*"],"allow_private":[],"extensions":[]}}';
CREATE INDEX tenants_revision ON kiln.tenants (revision);
UPDATE kiln.plugin_revision SET last = last + 1;
UPDATE kiln.tenants SET revision = (SELECT last FROM kiln.plugin_revision);

-- A canary is a version that gets a percentage of the calls beside the active one.
ALTER TABLE kiln.plugins
    ADD canary         integer NOT NULL DEFAULT 0,
    ADD canary_percent integer NOT NULL DEFAULT 0,
    ADD previous       integer NOT NULL DEFAULT 0;

-- The empty plugin has what belongs to the tenant as a whole. Times are in nanoseconds.
CREATE TABLE kiln.usage (
    tenant       text COLLATE "C" NOT NULL,
    hour         timestamptz NOT NULL,
    plugin       text COLLATE "C" NOT NULL,
    calls        bigint NOT NULL,
    failures     bigint NOT NULL,
    cpu          bigint NOT NULL,
    compile      bigint NOT NULL,
    egress_bytes bigint NOT NULL,
    stored_bytes bigint NOT NULL,
    PRIMARY KEY (tenant, hour, plugin)
) WITH (fillfactor = 70);

-- The last report of usage from each run of a host, so that one which is sent again counts once.
CREATE TABLE kiln.usage_reports (
    reporter    bigint PRIMARY KEY,
    serial      bigint NOT NULL,
    reported_at timestamptz NOT NULL
) WITH (fillfactor = 50);

-- +goose Up

-- A deleted tenant keeps its row.
ALTER TABLE tenants ADD state TEXT NOT NULL DEFAULT 'active';
ALTER TABLE tenants ADD revision INTEGER NOT NULL DEFAULT 1;
ALTER TABLE tenants ADD settings BLOB NOT NULL DEFAULT x'';
UPDATE tenants SET settings = CAST('{"weight":1,"policy":{"grants":["*"],"allow_hosts":["*"],"allow_private":[],"extensions":[]}}' AS BLOB);
CREATE INDEX tenants_revision ON tenants (revision);

-- A canary is a version that gets a percentage of the calls beside the active one.
ALTER TABLE plugins ADD canary INTEGER NOT NULL DEFAULT 0;
ALTER TABLE plugins ADD canary_percent INTEGER NOT NULL DEFAULT 0;
ALTER TABLE plugins ADD previous INTEGER NOT NULL DEFAULT 0;

-- The empty plugin has what belongs to the tenant as a whole.
CREATE TABLE usage (
    tenant       TEXT NOT NULL,
    hour         INTEGER NOT NULL,
    plugin       TEXT NOT NULL,
    calls        INTEGER NOT NULL,
    failures     INTEGER NOT NULL,
    cpu          INTEGER NOT NULL,
    compile      INTEGER NOT NULL,
    egress_bytes INTEGER NOT NULL,
    stored_bytes INTEGER NOT NULL,
    PRIMARY KEY (tenant, hour, plugin)
) STRICT, WITHOUT ROWID;

-- The last report of usage from each run of a host, so that one which is sent again counts once.
CREATE TABLE usage_reports (
    reporter    INTEGER PRIMARY KEY,
    serial      INTEGER NOT NULL,
    reported_at INTEGER NOT NULL
) STRICT;

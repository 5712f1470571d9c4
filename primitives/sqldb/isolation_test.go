package sqldb_test

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/outbox"
	"github.com/kilnhost/kiln/primitives/sqldb"
)

func TestSQLiteReachesNoOtherFile(t *testing.T) {
	store := testenv.SQLite(t)
	f, copied := open(t, store, sqldb.Limits{Connections: 1}), filepath.Join(t.TempDir(), "copy.db")
	f.exec(`CREATE TABLE t (n)`)
	for _, statement := range []string{
		fmt.Sprintf(`ATTACH '%s' AS store`, strings.TrimPrefix(store, "sqlite:")), fmt.Sprintf(`VACUUM INTO '%s'`, copied),
		`PRAGMA database_list`, `SELECT * FROM pragma_database_list`, `PRAGMA max_page_count = 1000000000`, `PRAGMA writable_schema = ON`,
		`PRAGMA locking_mode = EXCLUSIVE`, `pragma TEMP_STORE = FILE`, `EXPLAIN PRAGMA foreign_keys = OFF`, `SELECT load_extension('x')`,
		`CREATE TEMP TABLE x (n)`, `CREATE TABLE temp.x (n)`, `CREATE VIEW temp.x AS SELECT 1`, `CREATE TRIGGER temp.x AFTER INSERT ON t BEGIN SELECT 1; END`,
		`UPDATE sqlite_schema SET sql = ''`,
	} {
		if f.try(statement) == nil || f.ExecuteScript(f.Context(), sqldb.Script{SQL: "SELECT 1; " + statement}) == nil {
			t.Errorf("%s was allowed", statement)
		}
	}
	if _, err := os.Stat(copied); err == nil {
		t.Error("a file was written")
	}
	f.exec(`ALTER TABLE t RENAME COLUMN n TO m`)
	f.exec(`ALTER TABLE t RENAME TO u`)
	f.equal(f.value(`SELECT name FROM pragma_table_info('u')`), "m")
	f.refused(second(f.backend.Tenant("other").SQL().Query(f.Context(), sql(`SELECT * FROM u`))), fault.Invalid, "no such table")
	f.refused(second(f.backend.Tenant("../kiln").SQL().Query(f.Context(), sql(`SELECT 1`))), fault.Invalid, "tenant")
}

func TestSQLiteIsBoundedInSizeAndMemory(t *testing.T) {
	f := open(t, "memory:", sqldb.Limits{FileBytes: 1 << 20, MemoryBytes: 4 << 20, Connections: 1})
	f.exec(`CREATE TABLE t (x)`)
	f.refused(f.try(series+`INSERT INTO t SELECT randomblob(1000) FROM series`, 2000), fault.Limit, "limit of 1048576 bytes")
	const sort = series + `SELECT randomblob(10000) FROM series ORDER BY 1`
	f.refused(second(f.Query(f.Context(), sql(sort, 1000))), fault.Limit, "memory")
	tx := f.begin(`INSERT INTO t VALUES (1)`)
	f.refused(second(tx.Execute(f.Context(), sql(sort, 1000))), fault.Limit, "memory")
	f.refused(tx.Commit(f.Context()), fault.Precondition, "rolled back")
	f.exec(`INSERT INTO t VALUES (1)`)
	f.holds(1)
}

func TestSQLiteFilesAreMadeOnFirstUseAndLast(t *testing.T) {
	store := testenv.SQLite(t)
	f := open(t, store, sqldb.Limits{})
	must(f.Describe(f.Context()))
	must(f.tenant.Outbox().Status(f.Context(), outbox.StatusRequest{}))
	if _, err := os.Stat(strings.TrimPrefix(store, "sqlite:") + ".tenants"); err == nil {
		t.Error("looking made a file")
	}
	f.exec(`CREATE TABLE t AS SELECT 1`)
	f.ok(f.backend.Close())
	open(t, store, sqldb.Limits{}).holds(1)
}

// observer reads a PostgreSQL fixture's database from outside its pool.
func (f *fixture) observer() func(query string) int {
	conn := must(pgx.Connect(f.Context(), f.url))
	f.Cleanup(func() { f.ok(conn.Close(context.Background())) })
	return func(query string) (n int) {
		f.ok(conn.QueryRow(f.Context(), query).Scan(&n))
		return n
	}
}

const countBackends = `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'kiln tenant'`

func TestPostgresKeepsNothingOnAConnection(t *testing.T) {
	f := onPostgres(t, sqldb.Limits{Connections: 1})
	observe, pid := f.observer(), f.value(`SELECT pg_backend_pid()`)
	f.exec(`DO $$ BEGIN PERFORM pg_advisory_lock(1), set_config('search_path', 'x', false), set_config('statement_timeout', '0', false); LISTEN x; END $$`)
	f.ok(f.begin(`SET LOCAL work_mem = '1MB'`, `CREATE TEMP TABLE x ()`, `DECLARE c CURSOR WITH HOLD FOR SELECT 1`, `SELECT pg_advisory_lock(2)`).Commit(f.Context()))
	f.equal(observe(`SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objid IN (1, 2)`), 0)
	f.equal(must(f.Query(f.Context(), sql(`SELECT pg_backend_pid(), current_schema(), current_setting('statement_timeout'), to_regclass('x'),
		(SELECT count(*) FROM pg_listening_channels()), (SELECT count(*) FROM pg_cursors WHERE name = 'c')`))).Rows[0],
		sqldb.Values{pid, "public", "31s", nil, int64(0), int64(0)})
	f.refused(f.try(`SELECT pg_read_file('PG_VERSION')`), fault.Denied, "permission denied")
}

func TestPostgresCannotLeaveAReadOnlyTransaction(t *testing.T) {
	f := onPostgres(t, sqldb.Limits{})
	f.exec(`CREATE TABLE t (n integer)`)
	// Some versions of the server allow this, and some refuse it.
	_, _ = f.Query(f.Context(), sql(`DO $$ BEGIN RESET transaction_read_only; INSERT INTO t VALUES (1); END $$`))
	f.holds(0)
}

func TestPostgresIsStoppedWhenItIgnoresACancellation(t *testing.T) {
	f := onPostgres(t, sqldb.Limits{StatementTime: time.Second})
	observe := f.observer()
	f.refused(second(f.Query(f.Context(), sql(`DO $$ BEGIN LOOP BEGIN PERFORM pg_sleep(60); EXCEPTION WHEN query_canceled THEN END; END LOOP; END $$`))), fault.Limit, "1s")
	f.eventually("the backend to end", func() bool { return observe(countBackends) == 0 })
}

func TestIdleConnectionsClose(t *testing.T) {
	f := onPostgres(t, sqldb.Limits{IdleTime: 50 * time.Millisecond})
	observe, a, b := f.observer(), f.begin(), f.begin()
	f.equal(observe(countBackends), 2)
	a.Rollback()
	b.Rollback()
	f.eventually("the connections to close", func() bool { return observe(countBackends) == 0 })
}

func TestAHostsConnectionsAreBoundedAcrossTenants(t *testing.T) {
	f := onPostgres(t, sqldb.Limits{HostConnections: 1, IdleTime: time.Hour})
	observe := f.observer()
	f.exec(`SELECT 1`)
	must(f.backend.Tenant("other").SQL().Query(f.Context(), sql(`SELECT 1`)))
	f.eventually("the idle connection to make room", func() bool { return observe(countBackends) == 0 })
}

func TestAnOutageIsUnavailableAndKeepsTheURLHidden(t *testing.T) {
	f := onPostgres(t, sqldb.Limits{})
	parsed, tx := must(url.Parse(f.url)), f.begin(`CREATE TABLE t ()`)
	role := parsed.User.Username()
	testenv.AsSuperuser(t, f.url, `ALTER ROLE `+role+` NOLOGIN`)
	testenv.AsSuperuser(t, f.url, `SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE usename = '`+role+`'`)
	f.refused(tx.Commit(f.Context()), fault.Uncertain, "did not answer a commit")
	err := f.try(`SELECT 1`)
	if f.refused(err, fault.Unavailable, "cannot be reached"); strings.Contains(err.Error(), role) || strings.Contains(err.Error(), parsed.Port()) {
		t.Errorf("got %v", err)
	}
	testenv.AsSuperuser(t, f.url, `ALTER ROLE `+role+` LOGIN`)
	f.exec(`CREATE TABLE t ()`)
}

func TestADatabaseBelongsToOneTenant(t *testing.T) {
	testenv.Stores(t, func(t *testing.T, store string) {
		request := sqldb.AttachRequest{URL: testenv.TenantPostgres(t)}
		f := open(t, store, sqldb.Limits{})
		unattached := func() {
			if described, err := f.Describe(f.Context()); strings.HasPrefix(store, "postgres") {
				f.refused(f.try(`SELECT 1`), fault.NotConfigured, "kiln sql attach")
			} else {
				f.equal([]any{described.Dialect, err}, []any{sqldb.SQLite, nil})
			}
		}
		unattached()
		f.ok(f.Attach(f.Context(), request))
		f.ok(f.Attach(f.Context(), request))
		f.equal(must(f.Describe(f.Context())).Dialect, sqldb.Postgres)
		other := f.backend.Tenant("other").SQL()
		f.refused(other.Attach(f.Context(), sqldb.AttachRequest{URL: request.URL + "&connect_timeout=9"}), fault.Precondition, "already attached")
		f.equal([]bool{must(f.Detach(f.Context())).Detached, must(f.Detach(f.Context())).Detached}, []bool{true, false})
		unattached()
		f.ok(other.Attach(f.Context(), request))
	})
}

func TestAttachRefusesWhatReachesFurther(t *testing.T) {
	own, store := testenv.TenantPostgres(t), testenv.TenantPostgres(t)
	f := open(t, store, sqldb.Limits{})
	attach := func(url string) error { return f.Attach(f.Context(), sqldb.AttachRequest{URL: url}) }
	f.refused(attach(store), fault.Denied, "is a Kiln store")
	f.refused(attach(testenv.Postgres(t)), fault.Denied, "is a superuser")
	f.refused(attach("sqlite:kiln.db"), fault.Invalid, "postgres://")
	for _, c := range []struct{ grant, revoke, reason string }{
		{`ALTER ROLE %s CREATEROLE`, `ALTER ROLE %s NOCREATEROLE`, "CREATEROLE"},
		{`GRANT kiln TO %s`, `REVOKE kiln FROM %s`, "is a superuser"},
		{`GRANT pg_read_server_files TO %s`, `REVOKE pg_read_server_files FROM %s`, "pg_read_server_files"},
		{`GRANT EXECUTE ON FUNCTION pg_read_file(text) TO %s`, `REVOKE EXECUTE ON FUNCTION pg_read_file(text) FROM %s`, "pg_read_file"},
		{`GRANT ` + must(url.Parse(store)).User.Username() + ` TO %s`, `REVOKE ` + must(url.Parse(store)).User.Username() + ` FROM %s`, "has rights in"},
		{`CREATE FOREIGN DATA WRAPPER w; GRANT USAGE ON FOREIGN DATA WRAPPER w TO %s`, `DROP FOREIGN DATA WRAPPER w -- %s`, "foreign data wrapper"},
		{`CREATE EXTENSION dblink -- %s`, `DROP EXTENSION dblink -- %s`, "dblink"},
	} {
		role := must(url.Parse(own)).User.Username()
		testenv.AsSuperuser(t, own, fmt.Sprintf(c.grant, role))
		f.refused(attach(own), fault.Denied, c.reason)
		testenv.AsSuperuser(t, own, fmt.Sprintf(c.revoke, role))
	}
	f.ok(attach(own))
}

package host_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/sqldb"
)

// sqlTenant may store 4 MiB.
type sqlTenant struct {
	*hosttest.Tenant
	t *testing.T
}

func newSQLTenant(t *testing.T, h *hosttest.Host, dialect string) sqlTenant {
	tenant := sqlTenant{tenantWithQuota(t, h, "stored_bytes", 4<<20), t}
	if dialect == "postgres" {
		hosttest.Must(0, tenant.SQL().Attach(t.Context(), sqldb.AttachRequest{URL: testenv.TenantPostgres(t)}))
	}
	tenant.succeeds(`CREATE TABLE t (n integer PRIMARY KEY, data bytea)`)
	return tenant
}

func (s sqlTenant) execute(statement string, args ...any) error {
	return errorOf(s.SQL().Execute(s.t.Context(), sqldb.Statement{SQL: statement, Args: args}))
}

func (s sqlTenant) succeeds(statement string, args ...any) {
	s.t.Helper()
	if err := s.execute(statement, args...); err != nil {
		s.t.Fatalf("%s: %v", statement, err)
	}
}

func (s sqlTenant) isFull(what string, err error) {
	s.t.Helper()
	if !errors.Is(err, fault.Limit) || !strings.Contains(err.Error(), "quota") {
		s.t.Fatalf("%s: got %v; want a refusal by the quota", what, err)
	}
}

// eventually repeats a statement until a measurement has found room for it.
func (s sqlTenant) eventually(statement string, args ...any) {
	s.t.Helper()
	deadline := time.Now().Add(time.Minute)
	for s.execute(statement, args...) != nil {
		if time.Now().After(deadline) {
			s.succeeds(statement, args...)
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// count uses a transaction that could write, as a guest's query does.
func (s sqlTenant) count() any {
	return hosttest.Must(s.SQL().ExecuteReturning(s.t.Context(), sqldb.Statement{SQL: `SELECT count(*) FROM t`})).Rows[0][0]
}

func TestSQLWritesAreRefusedPastTheQuota(t *testing.T) {
	h := hosttest.Start(t, host.Config{})
	const insert = `INSERT INTO t VALUES ($1, $2)`
	for _, dialect := range []string{"sqlite", "postgres"} {
		t.Run(dialect, func(t *testing.T) {
			tenant := newSQLTenant(t, h, dialect)
			for n := range 10 {
				tenant.succeeds(insert, n, noise(256<<10))
			}
			tenant.isFull("a row that does not fit", tenant.execute(insert, 10, noise(2<<20)))

			setQuota(t, h, tenant.Tenant, "stored_bytes", 1<<20)
			const copyRows = `INSERT INTO t SELECT n + 100, data FROM t`
			tenant.isFull("a copy", tenant.execute(copyRows))
			tenant.isFull("a copy behind WITH", tenant.execute(`WITH one AS (SELECT 1) `+copyRows))
			tenant.isFull("a query", errorOf(tenant.SQL().ExecuteReturning(t.Context(), sqldb.Statement{SQL: copyRows + ` RETURNING n`})))
			tenant.isFull("a script", tenant.SQL().ExecuteScript(t.Context(), sqldb.Script{SQL: `SELECT 1; ` + copyRows}))
			tenant.isFull("a migration", deploySQL(t, tenant.Tenant, "p", sqlManifest, "1.sql", copyRows))
			if got := tenant.count(); got != int64(10) {
				t.Fatalf("there are %v rows", got)
			}

			tenant.succeeds(`DELETE FROM t WHERE n > 4`)
			hosttest.Must(0, tenant.SQL().ExecuteScript(t.Context(), sqldb.Script{SQL: `DELETE FROM t WHERE n > 0`}))
			if dialect == "postgres" {
				tenant.succeeds(`CLUSTER t USING t_pkey`)
			}
			tenant.eventually(insert, 1, noise(256<<10))

			setQuota(t, h, tenant.Tenant, "stored_bytes", 1)
			tenant.succeeds(`DROP TABLE t`)
		})
	}
}

func TestSQLiteIsAdmittedByWhatAStatementReallyAdds(t *testing.T) {
	h := hosttest.Start(t, host.Config{})
	tenant := newSQLTenant(t, h, "sqlite")
	const fill = `INSERT INTO t (data) SELECT randomblob(100000) FROM generate_series(1, $1)`
	tenant.isFull("a short statement that adds 900 MB", tenant.execute(fill, 9000))
	tenant.succeeds(fill, 30)

	// Rewriting rows adds nothing, however often.
	for range 5 {
		tenant.succeeds(`UPDATE t SET data = randomblob(100000)`)
	}

	// Pages that were freed stop counting, and count again when they are used again.
	tenant.succeeds(`DELETE FROM t`)
	tenant.eventually(fill, 30)
	tenant.succeeds(`DELETE FROM t`)
	setQuota(t, h, tenant.Tenant, "stored_bytes", 1<<20)
	tenant.isFull("rows that fit in the file's free pages", tenant.execute(fill, 20))
	if got := tenant.count(); got != int64(0) {
		t.Fatalf("there are %v rows", got)
	}
}

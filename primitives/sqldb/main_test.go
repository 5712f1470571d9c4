package sqldb_test

import (
	"errors"
	"log/slog"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/sqldb"
)

// fixture is a tenant with an empty database, on a backend of its own.
type fixture struct {
	*testing.T
	*sqldb.Handle
	backend  *primitives.Backend
	tenant   *primitives.Tenant
	postgres bool
	// url is the attached database's.
	url string
	// ahead is how far the clock has been moved.
	ahead atomic.Int64
}

func open(t *testing.T, store string, limits sqldb.Limits) *fixture {
	f := &fixture{T: t}
	f.backend = must(primitives.Open(t.Context(), primitives.Config{
		Store: store, Limits: primitives.Limits{SQL: limits}, Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
		Clock: func() time.Time { return time.Now().Add(time.Duration(f.ahead.Load())) },
	}))
	t.Cleanup(func() { f.ok(f.backend.Close()) })
	f.tenant = f.backend.Tenant("acme")
	f.Handle = f.tenant.SQL()
	return f
}

func onPostgres(t *testing.T, limits sqldb.Limits) *fixture {
	url := testenv.TenantPostgres(t)
	f := open(t, "memory:", limits)
	f.postgres, f.url = true, url
	f.ok(f.Attach(t.Context(), sqldb.AttachRequest{URL: url}))
	return f
}

// onBoth runs a test on each dialect, with a table t (n, s).
func onBoth(t *testing.T, limits sqldb.Limits, test func(*fixture)) {
	run := func(f *fixture) {
		f.exec(`CREATE TABLE t (n integer PRIMARY KEY, s text)`)
		test(f)
	}
	t.Run("sqlite", func(t *testing.T) { run(open(t, "memory:", limits)) })
	t.Run("postgres", func(t *testing.T) { run(onPostgres(t, limits)) })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func second[T any](_ T, err error) error { return err }

func sql(text string, args ...any) sqldb.Statement { return sqldb.Statement{SQL: text, Args: args} }

// series selects the numbers from 1 to $1 as i.
const series = `WITH RECURSIVE series (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM series WHERE i < $1) `

func (f *fixture) ok(err error) {
	if f.Helper(); err != nil {
		f.Fatal(err, errors.Unwrap(err))
	}
}

func (f *fixture) refused(err error, code fault.Code, text string) {
	if f.Helper(); !errors.Is(err, code) || !strings.Contains(err.Error(), text) {
		f.Errorf("got %v; want %s with %q", err, code, text)
	}
}

func (f *fixture) equal(got, want any) {
	if f.Helper(); !reflect.DeepEqual(got, want) {
		f.Errorf("got %#v; want %#v", got, want)
	}
}

func (f *fixture) try(text string, args ...any) error {
	return second(f.Execute(f.Context(), sql(text, args...)))
}

func (f *fixture) exec(text string, args ...any) {
	f.Helper()
	f.ok(f.try(text, args...))
}

func (f *fixture) value(text string, args ...any) any {
	f.Helper()
	result, err := f.Query(f.Context(), sql(text, args...))
	f.ok(err)
	return result.Rows[0][0]
}

func (f *fixture) holds(rows int64) {
	f.Helper()
	f.equal(f.value(`SELECT count(*) FROM t`), rows)
}

func (f *fixture) begin(statements ...string) *sqldb.Tx {
	f.Helper()
	tx := must(f.Begin(f.Context(), sqldb.TxOptions{}))
	f.Cleanup(tx.Rollback)
	for _, statement := range statements {
		f.ok(second(tx.Execute(f.Context(), sql(statement))))
	}
	return tx
}

// eventually waits for what only the database's catalog shows.
func (f *fixture) eventually(what string, holds func() bool) {
	f.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatal("gave up waiting for " + what)
		}
	}
}

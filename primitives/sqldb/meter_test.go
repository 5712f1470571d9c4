package sqldb_test

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/sqldb"
)

// recorder is a meter that counts what it is asked, and fails the test if it is misused.
type recorder struct {
	// Meter charges nothing, and stands for the methods that SQL does not use.
	meter.Meter
	t *testing.T
	// room, unless it is zero, is the most memory that may be held.
	room int64
	// stopAtTick, unless it is zero, is the first tick that fails.
	stopAtTick int

	mu sync.Mutex
	readings
	onCore bool
}

type readings struct {
	held, peak, results     int64
	computes, ticks, blocks int
}

var errShed = fault.New(fault.Unavailable, "the call was shed")

func (f *fixture) metered() (context.Context, *recorder) {
	r := &recorder{Meter: meter.From(f.Context()), t: f.T}
	return meter.With(f.Context(), r), r
}

func (r *recorder) read() readings {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.readings
}

// record checks whether a core is held, and then makes a change.
func (r *recorder) record(call string, onCore bool, change func() error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.onCore != onCore {
		r.t.Errorf("%s was called with a core held: %t", call, r.onCore)
	}
	return change()
}

func (r *recorder) Reserve(_ context.Context, bytes int64) error {
	return r.record("Reserve", false, func() error {
		if r.room > 0 && r.held+bytes > r.room {
			return errShed
		}
		r.held += bytes
		r.peak = max(r.peak, r.held)
		return nil
	})
}

func (r *recorder) Release(bytes int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.held -= bytes
}

func (r *recorder) ReserveResult(_ context.Context, bytes int64) error {
	return r.record("ReserveResult", false, func() error {
		r.results += bytes
		return nil
	})
}

func (r *recorder) Compute(_ context.Context, work func(meter.Core) error) error {
	_ = r.record("Compute", false, func() error {
		r.onCore = true
		r.computes++
		return nil
	})
	err := work(r)
	return r.record("the end of Compute", true, func() error {
		r.onCore = false
		return err
	})
}

func (r *recorder) Tick(context.Context) error {
	return r.record("Tick", true, func() error {
		r.ticks++
		if r.stopAtTick > 0 && r.ticks >= r.stopAtTick {
			return errShed
		}
		return nil
	})
}

func (r *recorder) Block() {
	_ = r.record("Block", true, func() error {
		r.onCore = false
		r.blocks++
		return nil
	})
}

func (r *recorder) Unblock(context.Context) error {
	return r.record("Unblock", false, func() error {
		r.onCore = true
		return nil
	})
}

func TestSQLiteSharesItsCoreAndStopsWhenTold(t *testing.T) {
	f := open(t, "memory:", sqldb.Limits{StatementTime: time.Hour})
	f.exec(`CREATE TABLE t (n)`)
	ctx, r := f.metered()
	r.stopAtTick = 50
	endless := sql(series+`INSERT INTO t SELECT i FROM series WHERE i < 9`, int64(1)<<60)
	f.refused(second(f.Execute(ctx, endless)), fault.Unavailable, "shed")
	f.equal(r.read().ticks, 50)
	f.equal(r.read().held, int64(0))
	f.holds(0)
}

func TestSQLiteGivesItsCoreUpForLocksAndTheDisk(t *testing.T) {
	f := open(t, "memory:", sqldb.Limits{StatementTime: time.Hour})
	f.exec(`CREATE TABLE t (n)`)

	ctx, r := f.metered()
	tx := must(f.Begin(ctx, sqldb.TxOptions{}))
	must(tx.Execute(ctx, sql(`INSERT INTO t VALUES (1)`)))

	waitingCtx, waiting := f.metered()
	done := make(chan error)
	go func() { done <- second(f.Execute(waitingCtx, sql(`INSERT INTO t VALUES (2)`))) }()
	f.eventually("the writer to wait without a core", func() bool { return waiting.read().blocks > 20 })

	before := r.read().blocks
	f.ok(tx.Commit(ctx))
	if r.read().blocks == before {
		t.Error("the commit kept its core while it waited for the disk")
	}
	f.ok(<-done)
	f.holds(2)
}

func TestSQLitesMemoryIsChargedAsItGrows(t *testing.T) {
	f := open(t, "memory:", sqldb.Limits{})
	const sort = series + `SELECT length(b) FROM (SELECT randomblob(10000) AS b FROM series ORDER BY 1 LIMIT 9000) LIMIT 1`
	small := func() {
		t.Helper()
		ctx, r := f.metered()
		must(f.Query(ctx, sql(`SELECT 1`)))
		if got := r.read(); got.peak < 256<<10 || got.peak > 1<<20 || got.held != 0 {
			t.Errorf("a small statement was charged %+v", got)
		}
	}
	small()

	ctx, r := f.metered()
	must(f.Query(ctx, sql(sort, 2000)))
	if got := r.read(); got.peak < 20e6 || got.peak > 40e6 || got.held != 0 {
		t.Errorf("a sort of 20 MB was charged %+v", got)
	}
	// The connection that grew was not kept.
	small()

	ctx, r = f.metered()
	r.room = 5 << 20
	f.refused(second(f.Query(ctx, sql(sort, 2000))), fault.Unavailable, "shed")
	f.equal(r.read().held, int64(0))
	small()
}

func TestRowsAreChargedAsGoValues(t *testing.T) {
	onBoth(t, sqldb.Limits{}, func(f *fixture) {
		ctx, r := f.metered()
		must(f.Query(ctx, sql(series+`SELECT i, i, i, i FROM series`, 10_000)))
		if got := r.read(); got.results < 40_000*40 || got.held != 0 {
			f.Errorf("40,000 numbers were charged %+v", got)
		}

		// Rows that have been fetched and not read are charged for as long as they are held.
		wide := sql(series+`SELECT CAST($2 AS text) FROM series`, 20, strings.Repeat("a", 1<<20))
		ctx, r = f.metered()
		rows := must(f.Stream(ctx, sqldb.StreamRequest{Statement: wide}))
		if got := r.read(); got.held < 20<<20 {
			f.Errorf("20 MiB of fetched rows were charged %+v", got)
		}
		rows.Abandon()
		f.equal(r.read().held, int64(0))

		ctx, r = f.metered()
		r.room = 10 << 20
		f.refused(second(f.Stream(ctx, sqldb.StreamRequest{Statement: wide})), fault.Unavailable, "shed")
		f.equal(r.read().held, int64(0))
	})
}

func TestIdleConnectionsAreBoundedInBytes(t *testing.T) {
	f := open(t, "memory:", sqldb.Limits{IdleTime: time.Hour})
	// Each connection grows to 3 MB. total_changes tells one that was kept from a new one.
	name := func(i int) string { return "t" + strconv.Itoa(i) }
	const tenants = 30
	for i := range tenants {
		f.ok(f.backend.Tenant(name(i)).SQL().ExecuteScript(f.Context(), sqldb.Script{
			SQL: `CREATE TABLE t (n); INSERT INTO t VALUES (length(randomblob(2500000)))`,
		}))
	}
	changes := func(i int) any {
		return must(f.backend.Tenant(name(i)).SQL().Query(f.Context(), sql(`SELECT total_changes()`))).Rows[0][0]
	}
	f.equal([]any{changes(tenants - 1), changes(0)}, []any{int64(1), int64(0)})
}

func TestErasingATenantClosesItsConnections(t *testing.T) {
	f := onPostgres(t, sqldb.Limits{IdleTime: time.Hour})
	observe := f.observer()
	f.exec(`SELECT 1`)
	must(f.backend.Services().SQL.Databases().Erase(f.Context(), "acme", 10))
	f.eventually("the connection to close", func() bool { return observe(countBackends) == 0 })
}

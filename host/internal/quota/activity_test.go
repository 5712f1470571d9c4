package quota

import (
	"context"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/tenants"
)

// watchedStore counts the writes of usage and activity.
type watchedStore struct {
	control.Store
	writes atomic.Int64
}

func (s *watchedStore) ReportUsage(ctx context.Context, report control.UsageReport, hour time.Time) ([]tenants.Usage, error) {
	s.writes.Add(1)
	return s.Store.ReportUsage(ctx, report, hour)
}

func (s *watchedStore) PruneActivity(ctx context.Context, before time.Time, limit int) (int, error) {
	s.writes.Add(1)
	return s.Store.PruneActivity(ctx, before, limit)
}

func TestHostsShareActivityAndAnIdleOneStoresNothing(t *testing.T) {
	ctx := t.Context()
	check := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	backend, err := primitives.Open(ctx, primitives.Config{Store: "memory:"})
	check(nil, err)
	defer backend.Close()
	store := &watchedStore{Store: backend.Store().(control.Store)}
	plane := control.New(store)
	check(nil, plane.Roster.Sync(ctx))
	here, there := NewBook(backend, plane, slog.Default()), NewBook(backend, plane, slog.Default())
	defer here.Close()
	defer there.Close()

	for range 3 {
		there.Of(tenants.Default).RecordCall(tenants.Usage{Calls: 1, Failures: 1}, time.Now().Add(-time.Minute))
		check(nil, there.Flush(ctx))
	}
	check(there.PruneActivity(ctx))
	before := store.writes.Load()
	for _, book := range []*Book{here, there} {
		check(nil, book.Flush(ctx))
		check(book.PruneActivity(ctx))
	}
	if idle := store.writes.Load() - before; idle > 0 {
		t.Errorf("idle hosts wrote %d times", idle)
	}

	here.Of(tenants.Default).RecordCall(tenants.Usage{Calls: 1}, time.Now())
	check(backend.Tenant(tenants.Default).Queue().Enqueue(ctx, queue.EnqueueRequest{Queue: "q"}))
	activity, err := here.Of(tenants.Default).Activity(ctx, tenants.ActivityQuery{})
	check(nil, err)
	if total := activity.Total; total.Calls != 4 || total.Failures != 3 || *total.Backlog != 1 || total.P50.Std() < 50*time.Second {
		t.Errorf("the total is %+v", total)
	}
}

func TestAnOutageHoldsNoMoreThanAnHourOfBuckets(t *testing.T) {
	var a activity
	for step, now := 0, time.Now(); step < 1000; step++ {
		a.at(now.Add(time.Duration(step) * control.ActivityStep))
	}
	if held := time.Duration(len(a.buckets)) * control.ActivityStep; held != control.ActivityRetention {
		t.Errorf("it holds %s", held)
	}
}

package quota

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/tenants"
)

// heldStore is a real store whose measurements of bytes wait until release is closed.
type heldStore struct {
	control.Store
	release chan struct{}
}

func (s heldStore) StoredBytes(ctx context.Context, tenant string) (int64, error) {
	select {
	case <-s.release:
	case <-ctx.Done():
	}
	return s.Store.StoredBytes(ctx, tenant)
}

// bookOn returns a backend under quotas, with a tenant "acme" that has the given ones. Wrap may be nil.
func bookOn(t *testing.T, url string, quota tenants.Quota, wrap func(control.Store) control.Store) (*Book, *primitives.Tenant) {
	backend, err := primitives.Open(t.Context(), primitives.Config{Store: url})
	succeed(t, err)
	t.Cleanup(func() { succeed(t, backend.Close()) })
	store := backend.Store().(control.Store)
	if wrap != nil {
		store = wrap(store)
	}
	plane := control.New(store)
	_, err = plane.CreateTenant(t.Context(), "acme")
	succeed(t, err)
	_, err = plane.PatchTenant(t.Context(), "acme", tenants.Patch{"quota": quota})
	succeed(t, err)
	book := NewBook(backend, plane, slog.Default())
	t.Cleanup(func() { succeed(t, book.Close()) })
	backend.EnforceQuotas(book.Reserve)
	return book, backend.Tenant("acme")
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fits reports whether there is room for a growth now, and takes none.
func fits(ctx context.Context, book *Book, growth admission.Growth) bool {
	probe := book.Reserve("acme")
	defer probe.End(false)
	return probe.Add(ctx, growth) == nil
}

func TestAnAtomicCallHoldsItsRoomThroughAMeasurementAndFreesItOnFailure(t *testing.T) {
	testenv.Stores(t, func(t *testing.T, url string) {
		ctx := t.Context()
		book, tenant := bookOn(t, url, tenants.Quota{QueueDepth: 1, Queues: 1}, nil)
		holdings := &book.Of("acme").holdings
		aJob, aQueue := admission.Growth{Jobs: 1}, admission.Growth{Queues: []string{"other"}}
		givenUp := errors.New("the call gives up")
		err := tenant.Atomic(ctx, func(tx *primitives.Tenant) error {
			_, err := tx.Queue().Enqueue(ctx, queue.EnqueueRequest{Queue: "q"})
			succeed(t, err)
			succeed(t, errors.Join(holdings.jobs.refresher.measure(ctx), holdings.queues.refresher.measure(ctx)))
			if fits(ctx, book, aJob) || fits(ctx, book, aQueue) {
				t.Error("a measurement forgot the staged job")
			}
			return givenUp
		})
		if !errors.Is(err, givenUp) || !fits(ctx, book, aJob) || !fits(ctx, book, aQueue) {
			t.Errorf("a call that ended with %q still holds room", err)
		}
	})
}

func TestConcurrentFirstJobsOfOneQueueCountItOnce(t *testing.T) {
	testenv.Stores(t, func(t *testing.T, url string) {
		_, tenant := bookOn(t, url, tenants.Quota{Queues: 1}, nil)
		writers := testenv.NewGroup(t)
		for range 32 {
			writers.Go(func() {
				if _, err := tenant.Queue().Enqueue(t.Context(), queue.EnqueueRequest{Queue: "q"}); err != nil {
					t.Error(err)
				}
			})
		}
		writers.Wait()
	})
}

func TestWhileTheFirstMeasurementIsSlowWritesGoByRecordedUsage(t *testing.T) {
	const limit = 1 << 20
	for name, test := range map[string]struct {
		recorded int64
		admitted bool
	}{"none": {0, false}, "little": {limit / 4, true}, "most of the quota": {limit * 3 / 4, false}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			held := heldStore{release: make(chan struct{})}
			book, tenant := bookOn(t, "memory:", tenants.Quota{StoredBytes: limit}, func(store control.Store) control.Store {
				held.Store = store
				return held
			})
			book.Of("acme").Record(tenants.Usage{StoredBytes: test.recorded})
			succeed(t, book.Flush(t.Context()))

			patience := 2 * measurePatience
			if test.admitted {
				patience = time.Minute
			}
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			_, err := tenant.KV().Set(ctx, kv.SetRequest{Key: "k"})
			if (err == nil) != test.admitted || errors.Is(err, fault.Unavailable) == test.admitted {
				t.Errorf("before the measurement, got %v", err)
			}
			close(held.release)
			_, err = tenant.KV().Set(t.Context(), kv.SetRequest{Key: "k"})
			succeed(t, err)
		})
	}
}

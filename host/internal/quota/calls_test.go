package quota

import (
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/tenants"
)

func openBook(t *testing.T) *Book {
	backend, err := primitives.Open(t.Context(), primitives.Config{Store: "memory:"})
	if err != nil {
		t.Fatal(err)
	}
	book := NewBook(backend, control.New(backend.Store().(control.Store)), slog.Default())
	t.Cleanup(func() {
		book.Close()
		backend.Close()
	})
	return book
}

func TestCallsThatArriveTogetherCannotPassTheQuota(t *testing.T) {
	account := openBook(t).Of("acme")
	if _, err := account.TakeCalls(int(account.Tenant().Quota.ConcurrentCalls) - 1); err != nil {
		t.Fatal(err)
	}
	var callers sync.WaitGroup
	var inside atomic.Int64
	for range 8 {
		callers.Go(func() {
			for range 20_000 {
				if _, err := account.TakeCalls(1); err != nil {
					continue
				}
				if inside.Add(1) > 1 {
					t.Error("two calls have the last place")
					return
				}
				inside.Add(-1)
				account.ReturnCalls(1)
			}
		})
	}
	callers.Wait()
}

func TestATenantThatGoesLeavesOnlyItsUsage(t *testing.T) {
	book := openBook(t)
	book.Of(tenants.Default).RecordCall(tenants.Usage{Calls: 1}, time.Now())
	book.Forget(tenants.Default)
	if err := book.Flush(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, kept := range []*sync.Map{&book.accounts, &book.forgotten} {
		for key := range kept.Range {
			t.Errorf("%v is kept", key)
		}
	}
	page, err := book.control.Usage(t.Context(), tenants.Default, tenants.UsageQuery{})
	if err != nil || len(page.Rows) != 1 || page.Rows[0].Calls != 1 {
		t.Errorf("got %+v, %v", page, err)
	}
}

func TestACallIsNotBilledForTimeInWhichItsThreadDidNotRun(t *testing.T) {
	const descheduled = 300 * time.Millisecond
	turn := NewCPU(1).Turn("acme", 1, descheduled/2)
	if err := turn.Unblock(t.Context()); err != nil {
		t.Fatal(err)
	}
	time.Sleep(descheduled)
	err := turn.Tick(t.Context())
	turn.Block()
	if err != nil || turn.Used() >= descheduled/2 {
		t.Errorf("it was billed %s: %v", turn.Used(), err)
	}
}

package worker

import (
	"container/list"
	"context"
	"errors"
	"time"

	"github.com/kilnhost/kiln/host/internal/quota"
	"github.com/kilnhost/kiln/host/internal/worker/dispatch"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/runtime"
)

// roomPause is how long a tenant with no room for another call waits before it asks again. The end of one of its
// jobs ends the wait at once; the end of a request does not.
const roomPause = 50 * time.Millisecond

// requestsPart keeps one in so many of a tenant's concurrent calls from its jobs, so that a backlog turns away no request.
const requestsPart = 4

var (
	errMemoryWait = errors.New("its calls wait for memory")
	errCallsKept  = errors.New("its jobs have their part of its quota of concurrent calls")
)

// tenantWork is one tenant's jobs on this host. It implements [dispatch.Effects], whose methods run under the
// worker's lock.
type tenantWork struct {
	w       *Worker
	name    string
	handle  *queue.Handle
	account *quota.Account
	// calls counts the concurrent calls that its jobs have.
	calls int
	// memory pays for claimed jobs and their results.
	memory *runtime.Account

	// leases has every job from its claim until it is settled or lost.
	leases list.List // of *lease
	// renewTimer looks after the leases at renewAt, unless that is zero.
	renewTimer *time.Timer
	renewAt    time.Time
	renewing   bool

	// unsettled has the outcomes that wait for the batch in flight.
	unsettled []*lease
	settling  bool
}

func (w *Worker) openTenant(name string) dispatch.Effects {
	account := w.Calls.Account(name)
	return &tenantWork{
		w: w, name: name, handle: w.Backend.Tenant(name).Queue(), account: account,
		memory: w.Meters.Engine.OpenAccount(name, account.Tenant().Weight, nil),
	}
}

// Close implements [dispatch.Effects].
func (t *tenantWork) Close() {
	if t.renewTimer != nil {
		t.renewTimer.Stop()
	}
	t.memory.Close()
}

// Weight implements [dispatch.Effects].
func (t *tenantWork) Weight() int { return t.account.Tenant().Weight }

// Admit implements [dispatch.Effects].
func (t *tenantWork) Admit(calls int) (granted int, retry time.Duration) {
	if t.memory.OwnerWaits() {
		t.noteObstacle(errMemoryWait)
		return 0, roomPause
	}
	if most := int(t.account.Tenant().Quota.ConcurrentCalls); most >= requestsPart {
		if calls = min(calls, most-most/requestsPart-t.calls); calls <= 0 {
			t.noteObstacle(errCallsKept)
			return 0, roomPause
		}
	}
	granted, err := t.account.TakeCalls(calls)
	switch {
	case err == nil:
		t.calls += granted
		return granted, 0
	case errors.Is(err, fault.Denied):
		return 0, dispatch.Never
	case errors.Is(err, quota.ErrConcurrentCalls):
		retry = roomPause
	default:
		retry = max(fault.From(err).RetryAfter, roomPause)
	}
	t.noteObstacle(err)
	return 0, retry
}

// Release implements [dispatch.Effects].
func (t *tenantWork) Release(calls int) {
	t.calls -= calls
	t.account.ReturnCalls(calls)
}

// Start implements [dispatch.Effects]. A goroutine that has just finished a job runs the next, since growing a new
// one's stack costs as much as a short job.
func (t *tenantWork) Start(job *dispatch.Job) {
	w, held := t.w, job.Data.(*lease)
	held.ctx, held.stop = context.WithCancelCause(w.calls)
	if held.lost || held.hasRunOut(time.Now()) {
		t.lose(held)
	}
	if w.handOver != nil {
		*w.handOver = held
		w.handOver = nil
		return
	}
	w.tasks.Go(func() {
		for held != nil {
			held = held.finish(held.run())
		}
	})
}

// GiveBack implements [dispatch.Effects].
func (t *tenantWork) GiveBack(job *dispatch.Job) {
	t.settle(job.Data.(*lease), queue.Settlement{Outcome: queue.Release})
}

// warn is called with the lock held.
func (t *tenantWork) warn(message string, err error) {
	t.noteObstacle(err)
	if now := time.Now(); now.After(t.w.quietUntil) {
		t.w.quietUntil = now.Add(warningPause)
		t.w.Logger.Warn(message, "tenant", t.name, "error", err)
	}
}

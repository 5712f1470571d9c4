// Package worker runs queued jobs in plugins. It uses the same queue calls as an outside consumer.
//
// One dispatcher serves every queue. A queue has a lane only while it has work on this host, so idle
// queues cost nothing. A lane claims, heartbeats and settles in batches, and those overlap.
package worker

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/kilnhost/kiln/host/internal/call"
	"github.com/kilnhost/kiln/host/internal/catalog"
	"github.com/kilnhost/kiln/host/internal/quota"
	"github.com/kilnhost/kiln/primitives"
)

// Why the worker stops a call.
var (
	errLeaseLost = errors.New("the job was cancelled or its lease was lost, so the call was stopped")
	errShutdown  = errors.New("the host shut down, so the call was stopped; the job returns to its queue with no attempt spent")
)

// settleGrace is how long a host that shuts down keeps trying to store settlements.
const settleGrace = 5 * time.Second

// Config is what a worker needs.
type Config struct {
	Backend *primitives.Backend
	Catalog *catalog.Catalog
	Calls   *call.Path
	// Slots is how many jobs run at once.
	Slots int
	// Drain is how long running jobs may take to finish at shutdown.
	Drain  time.Duration
	Logger *slog.Logger
}

type laneName struct{ tenant, queue string }

// worker is the dispatcher. Its lock guards it, its lanes and their leases.
type worker struct {
	Config
	// claims ends when the drain begins, calls when it is over, and store after the settlements.
	claims, calls, store context.Context
	tasks                sync.WaitGroup

	mu    sync.Mutex
	lanes map[laneName]*lane
	// free counts the slots that are neither running a job nor reserved for a claim, and taken has
	// each tenant's others.
	free  int
	taken map[string]int
	// next is where a job that starts is handed to a goroutine that has just finished one.
	next *started
	// turns numbers the occasions on which a lane got a slot, so that lanes take turns.
	turns    uint64
	draining bool
	// quietUntil holds back warnings, so that an outage makes a few lines.
	quietUntil time.Time
}

// Run works until ctx ends. It then gives back the jobs that have not started, lets the running ones
// finish for the drain time, and gives back the rest.
func Run(ctx context.Context, config Config) {
	w := &worker{Config: config, claims: ctx, lanes: map[laneName]*lane{}, free: config.Slots, taken: map[string]int{}}
	store, stopStore := context.WithCancel(context.WithoutCancel(ctx))
	defer stopStore()
	calls, stopCalls := context.WithCancelCause(store)
	defer stopCalls(nil)
	w.calls, w.store = calls, store

	w.Catalog.OnQueue(w.wake)
	w.Backend.WatchQueues(ctx, w.wake)

	w.mu.Lock()
	w.draining = true
	for _, l := range w.lanes {
		l.giveBack(len(l.waiting))
	}
	w.mu.Unlock()
	defer time.AfterFunc(w.Drain, func() { stopCalls(errShutdown) }).Stop()
	defer time.AfterFunc(w.Drain+settleGrace, stopStore).Stop()
	w.tasks.Wait()
}

// wake notes that a queue may have jobs.
func (w *worker) wake(tenant, queue string) {
	consumer := w.Catalog.Consumer(tenant, queue)
	if consumer == nil {
		return
	}
	consumer.Release()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.draining {
		return
	}
	name := laneName{tenant, queue}
	l := w.lanes[name]
	if l == nil {
		l = w.openLane(name)
		w.lanes[name] = l
	}
	l.mayHaveJobs = true
	w.dispatch()
}

// room is how many more slots the lane's tenant may take.
func (l *lane) room() int {
	return min(quota.Fits(l.w.taken[l.tenant], l.w.free), l.account.JobSlots())
}

func (l *lane) take(slots int) {
	w := l.w
	w.free -= slots
	l.account.Jobs.Add(int64(slots))
	if w.taken[l.tenant] += slots; w.taken[l.tenant] == 0 {
		delete(w.taken, l.tenant)
	}
}

// load is what the lane's tenant holds, for its weight.
func (l *lane) load() float64 {
	return float64(l.w.taken[l.tenant]) / float64(l.account.Tenant().Weight)
}

// dispatch puts free slots to use, each for a job or for a claim. It runs after every change.
func (w *worker) dispatch() {
	if w.draining {
		return
	}
	for l := w.nextLane(); l != nil; l = w.nextLane() {
		w.turns++
		l.turn = w.turns
		if l.canClaim() && len(l.waiting) <= l.ahead/2 {
			l.claim()
		} else {
			l.start(l.pop())
		}
	}
}

// nextLane returns the lane that is owed a free slot: that of the tenant with the least load, and of its
// lanes the one that has waited longest.
func (w *worker) nextLane() (next *lane) {
	if w.free == 0 {
		return nil
	}
	for _, l := range w.lanes {
		if (len(l.waiting) == 0 && !l.canClaim()) || l.room() == 0 {
			continue
		}
		if next == nil || l.load() < next.load() || (l.load() == next.load() && l.turn < next.turn) {
			next = l
		}
	}
	return next
}

// warn is called with the lock held.
func (l *lane) warn(message string, err error) {
	if now := time.Now(); now.After(l.w.quietUntil) {
		l.w.quietUntil = now.Add(10 * time.Second)
		l.w.Logger.Warn(message, "tenant", l.tenant, "queue", l.queue, "error", err)
	}
}

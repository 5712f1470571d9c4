// Package worker runs queued jobs in plugins. It uses the same queue calls as an outside consumer.
//
// Package dispatch makes the decisions. This one carries them out: it claims, runs, renews and settles, each in
// batches for one tenant, and reports back what came of that.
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
	"github.com/kilnhost/kiln/host/internal/worker/dispatch"
	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/tenants"
)

// Why the worker stops a call.
var (
	errLeaseLost = errors.New("the job was cancelled or its lease was lost, so the call was stopped")
	errShutdown  = errors.New("the host shut down, so the call was stopped; the job returns to its queue with no attempt spent")
)

const (
	// settleGrace is how long a host that shuts down keeps trying to store settlements.
	settleGrace = 5 * time.Second
	// warningPause is the least time between warnings, so that an outage makes a few lines.
	warningPause = 10 * time.Second
)

// Config is what a worker needs.
type Config struct {
	Backend *primitives.Backend
	Roster  *control.Roster
	Catalog *catalog.Catalog
	Calls   *call.Path
	Meters  quota.Meters
	// Cores is how many guests compute at once.
	Cores int
	// Workers bounds the jobs under way. With zero, only memory and quotas do.
	Workers int
	// Drain is how long running jobs may take to finish at shutdown.
	Drain  time.Duration
	Logger *slog.Logger
}

// Worker is safe for concurrent use.
type Worker struct {
	Config
	// claims ends when the drain begins, calls when it is over, and store after the settlements.
	claims, calls, store context.Context
	tasks                sync.WaitGroup

	// mu guards the fields below, every [tenantWork], and their leases. [Worker.unlock] releases it.
	mu         sync.Mutex
	dispatcher *dispatch.Dispatcher
	// ticker calls the dispatcher at tickAt, unless that is zero.
	ticker *time.Timer
	tickAt time.Time
	// handOver, while it is set, takes the next job that starts, for a goroutine that has just finished one.
	handOver **lease
	// drained is closed once the host is shutting down and has no job left.
	drained  chan struct{}
	draining bool
	progress progress
	// quietUntil holds back warnings.
	quietUntil time.Time
}

// New returns a worker, which does nothing before [Worker.Run].
func New(config Config) *Worker {
	w := &Worker{Config: config, drained: make(chan struct{})}
	limits := dispatch.Limits{Cores: config.Cores, Workers: config.Workers, Batch: config.Backend.Limits().Queue.BatchJobs}
	w.dispatcher = dispatch.New(limits, w.openTenant)
	w.ticker = time.AfterFunc(time.Hour, w.tick)
	w.ticker.Stop()
	return w
}

// Run works until ctx ends. It then gives back the jobs that have not started, lets the running ones
// finish for the drain time, and gives back the rest.
func (w *Worker) Run(ctx context.Context) {
	store, stopStore := context.WithCancel(context.WithoutCancel(ctx))
	defer stopStore()
	calls, stopCalls := context.WithCancelCause(store)
	defer stopCalls(nil)
	w.claims, w.calls, w.store = ctx, calls, store

	w.tasks.Go(func() { w.watchProgress(ctx) })
	w.Roster.OnChange(w.tenantChanged)
	w.Catalog.OnQueue(w.wake)
	w.Backend.WatchQueues(ctx, w.wake)

	w.mu.Lock()
	w.draining = true
	w.dispatcher.Drain(time.Now())
	w.unlock()
	defer time.AfterFunc(w.Drain, func() { stopCalls(errShutdown) }).Stop()
	defer time.AfterFunc(w.Drain+settleGrace, stopStore).Stop()
	<-w.drained
	w.tasks.Wait()
	w.ticker.Stop()
}

// unlock follows every event: it sets the ticker for what the dispatcher now has to do, and releases the lock.
func (w *Worker) unlock() {
	next := w.dispatcher.NextTick()
	if !next.IsZero() && (w.tickAt.IsZero() || next.Before(w.tickAt)) {
		w.tickAt = next
		w.ticker.Reset(time.Until(next))
	}
	if w.draining && w.dispatcher.Idle() {
		w.draining = false
		close(w.drained)
	}
	w.mu.Unlock()
}

func (w *Worker) tick() {
	w.mu.Lock()
	defer w.unlock()
	w.tickAt = time.Time{}
	w.dispatcher.Tick(time.Now())
}

// wake notes that a queue may have jobs.
func (w *Worker) wake(tenant, queue string) {
	consumer := w.Catalog.Consumer(tenant, queue)
	if consumer == nil {
		return
	}
	consumer.Release()
	w.mu.Lock()
	defer w.unlock()
	if !w.isGone(tenant) {
		w.dispatcher.Wake(time.Now(), tenant, queue)
	}
}

func (w *Worker) isGone(tenant string) bool {
	state := w.Roster.Get(tenant).State
	return state == tenants.Deleting || state == tenants.Deleted
}

func (w *Worker) tenantChanged(tenant string) {
	w.mu.Lock()
	defer w.unlock()
	if w.isGone(tenant) {
		w.dispatcher.Drop(time.Now(), tenant)
	} else {
		w.dispatcher.Retry(time.Now(), tenant)
	}
}

package worker

import (
	"container/list"
	"context"
	"errors"
	"time"

	"github.com/kilnhost/kiln/host/internal/call"
	"github.com/kilnhost/kiln/host/internal/worker/dispatch"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
)

// lease is a claimed job. It implements [call.Supervisor].
type lease struct {
	tenant     *tenantWork
	job        queue.Job
	dispatched dispatch.Job
	// place is in its tenant's leases, until it is settled or lost.
	place *list.Element

	length time.Duration
	// renewedAt is when the claim or heartbeat that holds was sent. The store's clock started the
	// lease later than that, so by this host's clock it is good until renewedAt + length.
	renewedAt time.Time
	lost      bool

	// ctx is the call's, and stop is set while the job runs.
	ctx  context.Context
	stop context.CancelCauseFunc

	settlement queue.Settlement
}

func (t *tenantWork) newLease(job queue.Job, length time.Duration, sent time.Time) *lease {
	held := &lease{tenant: t, job: job, length: length, renewedAt: sent}
	held.dispatched = dispatch.Job{Bytes: job.HeldBytes(), LastAttempt: job.Attempt >= job.MaxAttempts, Data: held}
	return held
}

func (l *lease) hasRunOut(now time.Time) bool { return now.Sub(l.renewedAt) >= l.length }

// run picks the version as late as it can. A deploy that comes after that lets the job finish on it.
func (l *lease) run() call.JobResult {
	w := l.tenant.w
	consumer := w.Catalog.Consumer(l.tenant.name, l.job.Queue)
	defer consumer.Release()
	if consumer == nil || l.ctx.Err() != nil {
		return call.JobResult{Settlement: queue.Settlement{Outcome: queue.Release}}
	}
	return w.Calls.Job(l.ctx, consumer, &l.job, l)
}

// finish reports a job's end, and returns a job that has started in its place, if one has.
func (l *lease) finish(result call.JobResult) (next *lease) {
	t, w := l.tenant, l.tenant.w
	l.stop(nil)
	t.memory.Charge(int64(len(result.Settlement.Result)))
	w.mu.Lock()
	defer w.unlock()
	l.ctx, l.stop = nil, nil
	w.handOver = &next
	w.dispatcher.Finished(time.Now(), &l.dispatched, result.Shed)
	if result.Settlement.Outcome == "" { // An atomic call has stored it.
		t.settled([]*lease{l})
	} else {
		t.settle(l, result.Settlement)
	}
	w.handOver = nil
	return next
}

// Computing implements [call.Supervisor].
func (l *lease) Computing() { l.setActivity(dispatch.Computing) }

// Waiting implements [call.Supervisor].
func (l *lease) Waiting() { l.setActivity(dispatch.Waiting) }

// Committing implements [call.Supervisor].
func (l *lease) Committing() { l.setActivity(dispatch.Committing) }

func (l *lease) setActivity(activity dispatch.Activity) {
	w := l.tenant.w
	w.mu.Lock()
	defer w.unlock()
	w.dispatcher.SetActivity(time.Now(), &l.dispatched, activity)
}

// Checkpoint implements [call.Supervisor].
func (l *lease) Checkpoint(ctx context.Context, checkpoint []byte, progress *string) error {
	t := l.tenant
	_, err := t.handle.Heartbeat(ctx, queue.HeartbeatRequest{
		Receipt: l.job.Receipt, Lease: wire.Duration(l.length), Checkpoint: checkpoint, Progress: progress,
	})
	if errors.Is(err, fault.Precondition) {
		t.w.mu.Lock()
		defer t.w.unlock()
		t.lose(l)
	}
	return err
}

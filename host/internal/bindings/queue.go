package bindings

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
)

type queueHost struct{ *Scope }

func (queueHost) policy() policy { return policy{grant: "queue", blocks: true} }

func (h queueHost) Enqueue(ctx context.Context, job queueNewJob) (queueEnqueued, error) {
	result, err := h.Tenant.Queue().Enqueue(ctx, enqueueRequestOf(job))
	return queueEnqueued{ID: result.ID, Duplicate: result.Duplicate}, err
}

func (h queueHost) EnqueueMany(ctx context.Context, jobs []queueNewJob) ([]abi.Result[queueEnqueued, typesError], error) {
	result, err := h.Tenant.Queue().EnqueueMany(ctx, each(jobs, enqueueRequestOf))
	return each(result.Results, func(r queue.EnqueueResult) abi.Result[queueEnqueued, typesError] {
		if r.Error != nil {
			return abi.Result[queueEnqueued, typesError]{Err: h.report(r.Error.Err()), Failed: true}
		}
		return abi.Result[queueEnqueued, typesError]{Value: queueEnqueued{ID: r.ID, Duplicate: r.Duplicate}}
	}), err
}

func (h queueHost) Dequeue(ctx context.Context, name string, most int32, lease, wait time.Duration) ([]queueLease, error) {
	if err := h.unstaged("queue dequeue"); err != nil {
		return nil, err
	}
	result, err := h.Tenant.Queue().Dequeue(ctx, queue.DequeueRequest{
		Queue: name, Max: int(most), Lease: wire.Duration(lease), Wait: wire.Duration(wait),
	})
	return each(result.Jobs, func(job queue.Job) queueLease {
		return queueLease{Job: queueJobOf(&job), Receipt: job.Receipt, Until: job.LeaseUntil}
	}), err
}

func (h queueHost) Heartbeat(ctx context.Context, receipt string, lease time.Duration, checkpoint abi.Option[[]byte], progress abi.Option[string]) (time.Time, error) {
	if err := h.unstaged("queue heartbeat"); err != nil {
		return time.Time{}, err
	}
	result, err := h.Tenant.Queue().Heartbeat(ctx, queue.HeartbeatRequest{
		Receipt: receipt, Lease: wire.Duration(lease), Checkpoint: checkpoint.Value, Progress: pointerTo(progress),
	})
	return result.LeaseUntil, err
}

func (h queueHost) Ack(ctx context.Context, receipt string, result []byte) error {
	if err := h.unstaged("queue ack"); err != nil {
		return err
	}
	return h.Tenant.Queue().Ack(ctx, queue.AckRequest{Receipt: receipt, Result: result})
}

func (h queueHost) Nack(ctx context.Context, receipt, reason string, delay abi.Option[time.Duration], permanent bool) error {
	if err := h.unstaged("queue nack"); err != nil {
		return err
	}
	return h.Tenant.Queue().Nack(ctx, queue.NackRequest{
		Receipt: receipt, Error: reason, Delay: (*wire.Duration)(pointerTo(delay)), Permanent: permanent,
	})
}

func (h queueHost) Snooze(ctx context.Context, receipt string, delay time.Duration) error {
	if err := h.unstaged("queue snooze"); err != nil {
		return err
	}
	return h.Tenant.Queue().Snooze(ctx, queue.SnoozeRequest{Receipt: receipt, Delay: wire.Duration(delay)})
}

func (h queueHost) Release(ctx context.Context, receipt string) error {
	if err := h.unstaged("queue release"); err != nil {
		return err
	}
	return h.Tenant.Queue().Release(ctx, receipt)
}

func (h queueHost) Cancel(ctx context.Context, name, id string) (bool, error) {
	if err := h.unstaged("queue cancel"); err != nil {
		return false, err
	}
	result, err := h.Tenant.Queue().Cancel(ctx, name, id)
	return result.Cancelled, err
}

func (h queueHost) Status(ctx context.Context, name, id string) (queueJobStatus, error) {
	status, err := h.Tenant.Queue().Status(ctx, name, id)
	return queueJobStatusOf(status), err
}

func (h queueHost) Wait(ctx context.Context, name, id string, timeout time.Duration) (queueJobStatus, error) {
	status, err := h.Tenant.Queue().Wait(ctx, queue.WaitRequest{Queue: name, ID: id, Timeout: wire.Duration(timeout)})
	return queueJobStatusOf(status), err
}

func (h queueHost) List(ctx context.Context, name string, state abi.Option[queueState], cursor string, limit int32) (queuePage, error) {
	request := queue.ListRequest{Queue: name, Cursor: cursor, Limit: int(limit)}
	if state.Some {
		request.State = queue.State(queueStateNames[state.Value])
	}
	result, err := h.Tenant.Queue().List(ctx, request)
	return queuePage{Jobs: each(result.Jobs, queueJobStatusOf), Cursor: result.Cursor}, err
}

func (h queueHost) Stats(ctx context.Context, name string) (queueCounts, error) {
	s, err := h.Tenant.Queue().Stats(ctx, name)
	return queueCounts{
		Ready: s.Ready, Delayed: s.Delayed, Leased: s.Leased, Succeeded: s.Succeeded, Dead: s.Dead, Cancelled: s.Cancelled,
		Paused: s.Paused, OldestAge: s.OldestAge.Std(),
	}, err
}

func enqueueRequestOf(j queueNewJob) queue.EnqueueRequest {
	return queue.EnqueueRequest{
		Queue: j.Queue, Payload: j.Payload, ID: j.ID, Kind: j.Kind, Metadata: metadataOf(j.Metadata),
		Priority: queue.Priority(queuePriorityNames[j.Priority]), Delay: wire.Duration(j.Delay), MaxAttempts: int(j.MaxAttempts),
		DedupID: j.DedupID, DedupWindow: wire.Duration(j.DedupWindow),
		ConcurrencyKey: j.ConcurrencyKey, ConcurrencyLimit: int(j.ConcurrencyLimit),
	}
}

func queueJobOf(j *queue.Job) queueJob {
	return queueJob{
		Queue: j.Queue, ID: j.ID, Kind: j.Kind, Payload: j.Payload, Metadata: pairsOf(j.Metadata),
		Priority: caseOf[queuePriority](queuePriorityNames, j.Priority),
		Attempt:  int32(j.Attempt), MaxAttempts: int32(j.MaxAttempts), Checkpoint: j.Checkpoint, EnqueuedAt: j.EnqueuedAt,
	}
}

func queueJobStatusOf(s queue.Status) queueJobStatus {
	return queueJobStatus{
		Queue: s.Queue, ID: s.ID, Kind: s.Kind, Attempts: int32(s.Attempts), MaxAttempts: int32(s.MaxAttempts),
		State:    caseOf[queueState](queueStateNames, s.State),
		Priority: caseOf[queuePriority](queuePriorityNames, s.Priority),
		Error:    s.Error,
		Errors: each(s.Errors, func(f queue.Failure) queueFailedAttempt {
			return queueFailedAttempt{Attempt: int32(f.Attempt), At: f.At, Error: f.Error}
		}),
		Payload: abi.Option[[]byte]{Value: s.Payload, Some: s.Payload != nil},
		Result:  s.Result, Checkpoint: s.Checkpoint, Progress: s.Progress, Metadata: pairsOf(s.Metadata),
		DedupID: s.DedupID, ConcurrencyKey: s.ConcurrencyKey, EnqueuedAt: s.EnqueuedAt,
		VisibleAt: optionalTime(s.VisibleAt), LeaseUntil: optionalTime(s.LeaseUntil), FinishedAt: optionalTime(s.FinishedAt),
	}
}

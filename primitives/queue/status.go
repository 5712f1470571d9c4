package queue

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// State is where a job is in its life.
type State string

// The states. A job that waits for a retry or is snoozed is Delayed.
const (
	Ready     State = "ready"
	Delayed   State = "delayed"
	Leased    State = "leased"
	Succeeded State = "succeeded"
	Dead      State = "dead"
	Cancelled State = "cancelled"
)

// Finished reports whether the job will not run again unless it is redriven.
func (s State) Finished() bool { return driver.State(s).Finished() }

// Status is what is known of a job.
type Status struct {
	Queue          string            `json:"queue"`
	ID             string            `json:"id"`
	State          State             `json:"state" enum:"ready,delayed,leased,succeeded,dead,cancelled"`
	Kind           string            `json:"kind,omitempty"`
	Priority       Priority          `json:"priority" enum:"high,normal,low"`
	Attempts       int               `json:"attempts" doc:"Attempts started, the current one included. Snoozes and releases do not count."`
	MaxAttempts    int               `json:"max_attempts"`
	Error          string            `json:"error,omitempty" doc:"Why the latest failed attempt failed. Absent once the job has succeeded."`
	Errors         []Failure         `json:"errors,omitempty" doc:"The latest 25 failures, oldest first. Absent in a list."`
	Result         wire.Bytes        `json:"result,omitempty" doc:"Absent in a list."`
	Payload        wire.Bytes        `json:"payload,omitzero" doc:"Absent in a list, and once it is past its retention."`
	Checkpoint     wire.Bytes        `json:"checkpoint,omitempty" doc:"Kept as long as the payload."`
	Progress       string            `json:"progress,omitempty"`
	Metadata       map[string]string `json:"metadata,omitempty"`
	DedupID        string            `json:"dedup_id,omitempty"`
	ConcurrencyKey string            `json:"concurrency_key,omitempty"`
	EnqueuedAt     time.Time         `json:"enqueued_at"`
	VisibleAt      time.Time         `json:"visible_at,omitzero" doc:"When a job that has not finished became or becomes visible."`
	LeaseUntil     time.Time         `json:"lease_until,omitzero"`
	FinishedAt     time.Time         `json:"finished_at,omitzero"`
}

// Failure is a failed attempt.
type Failure struct {
	Attempt int       `json:"attempt"`
	At      time.Time `json:"at"`
	Error   string    `json:"error"`
}

func statusOf(queue string, r *driver.Record) Status {
	status := Status{
		Queue: queue, ID: r.ID, State: State(r.State), Kind: r.Kind, Priority: priorities[r.Priority],
		Attempts: r.Attempts, MaxAttempts: r.MaxAttempts, Result: r.Result, Progress: r.Progress,
		Metadata: driver.Decode[driver.Envelope](r.Envelope).Metadata, DedupID: r.DedupID, ConcurrencyKey: r.ConcurrencyKey,
		EnqueuedAt: r.EnqueuedAt, VisibleAt: r.VisibleAt, LeaseUntil: r.LeaseUntil, FinishedAt: r.FinishedAt,
	}
	if r.State == driver.Lapsed { // It lapsed while this call was recording others.
		status.State = Leased
	}
	if r.HasPayload {
		if status.Payload, status.Checkpoint = r.Payload, r.Checkpoint; r.Payload == nil {
			status.Payload = wire.Bytes{}
		}
	}
	for _, failure := range driver.Decode[driver.History](r.History).Failures {
		status.Errors = append(status.Errors, Failure(failure))
		if r.State != driver.Succeeded {
			status.Error = failure.Error
		}
	}
	return status
}

// Status returns a job, or fault.NotFound if there is none or it is past its retention.
func (h *Handle) Status(ctx context.Context, queue, id string) (Status, error) {
	return scope.Call(ctx, h.scope, "queue.status", func(ctx context.Context) (Status, error) {
		return h.status(ctx, queue, id, anyState)
	})
}

// WaitRequest waits for a job to finish.
type WaitRequest struct {
	Queue   string        `json:"queue"`
	ID      string        `json:"id"`
	Timeout wire.Duration `json:"timeout,omitempty" doc:"How long to wait: 30s unless given, five minutes at most."`
}

// Wait returns a job's status once it has finished, or as it is when the timeout passes.
func (h *Handle) Wait(ctx context.Context, request WaitRequest) (Status, error) {
	const defaultTimeout, firstPause, longestPause = 30 * time.Second, 5 * time.Millisecond, 250 * time.Millisecond
	return scope.Call(ctx, h.scope, "queue.wait", func(ctx context.Context) (Status, error) {
		if err := scope.Duration("timeout", request.Timeout, MaxWait); err != nil {
			return Status{}, err
		}
		deadline := time.Now().Add(cmp.Or(request.Timeout.Std(), defaultTimeout))
		for pause := firstPause; ; pause = min(pause*3/2, longestPause) {
			left := time.Until(deadline)
			status, err := h.status(ctx, request.Queue, request.ID, func(state driver.State) bool { return state.Finished() || left <= 0 })
			if err != nil || status.State != "" {
				return status, err
			}
			select {
			case <-time.After(min(pause, left)):
			case <-ctx.Done():
				return status, ctx.Err()
			}
		}
	})
}

// maxHistoryBytes is about the largest history that a job keeps of its failures.
const maxHistoryBytes = 32 * MaxErrorBytes

func recordSize(r *driver.Record) int {
	return len(r.Payload) + len(r.Checkpoint) + len(r.Result) + len(r.Envelope) + len(r.History)
}

func anyState(driver.State) bool { return true }

// status returns a job, or the zero status if its state is not wanted.
func (h *Handle) status(ctx context.Context, queue, id string, wanted func(driver.State) bool) (Status, error) {
	name, err := h.name(queue)
	if err = cmp.Or(err, scope.Name("id", id, MaxNameBytes)); err != nil {
		return Status{}, err
	}
	l := h.limits
	most := l.PayloadBytes + l.CheckpointBytes + l.ResultBytes + l.MetadataBytes + maxHistoryBytes
	records, err := meter.Read(ctx, int64(most), recordSize, func() ([]driver.Record, error) {
		record, err := h.readJob(ctx, name, id)
		if err != nil || !wanted(record.State) {
			return nil, err
		}
		return []driver.Record{*record}, nil
	})
	if len(records) == 0 {
		return Status{}, err
	}
	return statusOf(queue, &records[0]), nil
}

func (h *Handle) readJob(ctx context.Context, name driver.QueueName, id string) (*driver.Record, error) {
	record, err := h.store.ReadJob(ctx, name, id)
	if record != nil && record.State == driver.Lapsed {
		if err = h.expireLeases(ctx, name); err == nil {
			record, err = h.store.ReadJob(ctx, name, id)
		}
	}
	if err != nil || record == nil {
		return nil, cmp.Or(err, noSuchJob(name.Queue, id))
	}
	return record, nil
}

func noSuchJob(queue, id string) error {
	return fault.New(fault.NotFound, "queue %q has no job %q; a finished job is kept only for its retention", queue, id)
}

// expireLeases records the queue's lapsed leases, so that a read shows what follows from them.
func (h *Handle) expireLeases(ctx context.Context, name driver.QueueName) error {
	for {
		if expired, err := h.store.ExpireLeases(ctx, name, stepJobs); err != nil || expired < stepJobs {
			return err
		}
	}
}

// ListRequest asks for a page of a queue's jobs.
type ListRequest struct {
	Queue  string `json:"queue"`
	State  State  `json:"state,omitempty" enum:"ready,delayed,leased,succeeded,dead,cancelled" doc:"Only jobs in this state."`
	Limit  int    `json:"limit,omitempty" doc:"The most jobs in the page: 100 unless given, 1,000 at most."`
	Cursor string `json:"cursor,omitempty" doc:"From the page before."`
}

// ListResult is a page of jobs.
type ListResult struct {
	Jobs   []Status `json:"jobs"`
	Cursor string   `json:"cursor,omitempty" doc:"Asks for the next page. Absent at the end."`
}

// List returns summaries of jobs, ordered by id. Generated ids sort by when they were made.
func (h *Handle) List(ctx context.Context, request ListRequest) (ListResult, error) {
	return scope.Call(ctx, h.scope, "queue.list", func(ctx context.Context) (result ListResult, err error) {
		name, nameErr := h.name(request.Queue)
		page, err := h.scope.Page(request.Cursor, request.Limit, "jobs", request.Queue, string(request.State))
		if !slices.Contains([]State{"", Ready, Delayed, Leased, Succeeded, Dead, Cancelled}, request.State) {
			err = fault.New(fault.Invalid, "state is %.32q; use ready, delayed, leased, succeeded, dead or cancelled", request.State)
		}
		if err = cmp.Or(nameErr, err); err != nil {
			return result, err
		}
		if err := h.expireLeases(ctx, name); err != nil {
			return result, err
		}
		most := int64(page.Limit+1) * int64(h.limits.MetadataBytes+maxHistoryBytes)
		records, err := meter.Read(ctx, most, recordSize, func() ([]driver.Record, error) {
			return h.store.ListJobs(ctx, name, driver.State(request.State), page.After, page.Limit+1)
		})
		records, result.Cursor = scope.Cut(page, records, func(r driver.Record) string { return r.ID })
		result.Jobs = make([]Status, len(records))
		for i := range records {
			result.Jobs[i] = statusOf(request.Queue, &records[i])
			result.Jobs[i].Errors = nil
		}
		return result, err
	})
}

// Stats describes a queue as a whole.
type Stats struct {
	Queue     string        `json:"queue"`
	Ready     int64         `json:"ready"`
	Delayed   int64         `json:"delayed" doc:"Includes jobs that are snoozed or wait for a retry."`
	Leased    int64         `json:"leased"`
	Succeeded int64         `json:"succeeded" doc:"Like dead and cancelled, it counts the jobs whose status is still kept."`
	Dead      int64         `json:"dead"`
	Cancelled int64         `json:"cancelled"`
	Paused    bool          `json:"paused"`
	OldestAge wire.Duration `json:"oldest_age" doc:"How long the longest-waiting ready job has been visible."`
	Policy    Policy        `json:"policy" doc:"The policy in effect."`
}

// Stats counts a queue's jobs, at a cost that does not grow with the finished ones. A queue that was
// never used has zeros.
func (h *Handle) Stats(ctx context.Context, queue string) (Stats, error) {
	return scope.Call(ctx, h.scope, "queue.stats", func(ctx context.Context) (Stats, error) {
		name, err := h.name(queue)
		if err != nil {
			return Stats{}, err
		}
		counts, err := h.store.CountJobs(ctx, name)
		if counts.Jobs[driver.Lapsed] > 0 {
			if err = h.expireLeases(ctx, name); err == nil {
				counts, err = h.store.CountJobs(ctx, name)
			}
		}
		jobs := counts.Jobs
		return Stats{
			Queue: queue, Ready: jobs[driver.Ready], Delayed: jobs[driver.Delayed], Leased: jobs[driver.Leased] + jobs[driver.Lapsed],
			Succeeded: jobs[driver.Succeeded], Dead: jobs[driver.Dead], Cancelled: jobs[driver.Cancelled],
			Paused: counts.Config.Paused, OldestAge: wire.Duration(counts.OldestAge), Policy: policyOf(counts.Config.Policy),
		}, err
	})
}

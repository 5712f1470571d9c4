package queue

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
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

// JobStatus is what is known of a job. Times that do not apply are zero.
type JobStatus struct {
	Queue, ID, Kind string
	State           State
	Priority        Priority
	// Attempts counts those started, the current one included.
	Attempts, MaxAttempts int
	// Error is why the latest failed attempt failed. It is empty once the job has succeeded.
	Error string
	// Errors holds the latest failures, oldest first. Like Result, Payload and Checkpoint, it is left out
	// of a list.
	Errors []Failure
	Result []byte
	// Payload is nil once it is past its retention.
	Payload                 []byte
	Checkpoint              []byte
	Progress                string
	Metadata                map[string]string
	DedupID, ConcurrencyKey string

	EnqueuedAt, VisibleAt, LeaseUntil, FinishedAt time.Time
}

// Failure is a failed attempt.
type Failure struct {
	Attempt int
	At      time.Time
	Error   string
}

func statusOf(s raw.QueueJobStatus) JobStatus {
	return JobStatus{
		Queue: s.Queue, ID: s.ID, Kind: s.Kind, State: State(raw.QueueStateNames[s.State]), Priority: priorities[s.Priority],
		Attempts: int(s.Attempts), MaxAttempts: int(s.MaxAttempts), Error: s.Error,
		Errors: raw.Map(s.Errors, func(f raw.QueueFailedAttempt) Failure {
			return Failure{Attempt: int(f.Attempt), At: f.At, Error: f.Error}
		}),
		Result: s.Result, Payload: s.Payload.Value, Checkpoint: s.Checkpoint, Progress: s.Progress,
		Metadata: raw.Metadata(s.Metadata), DedupID: s.DedupID, ConcurrencyKey: s.ConcurrencyKey,
		EnqueuedAt: s.EnqueuedAt, VisibleAt: s.VisibleAt.Value, LeaseUntil: s.LeaseUntil.Value, FinishedAt: s.FinishedAt.Value,
	}
}

func askStatus(ctx context.Context, request func() (raw.QueueJobStatus, error)) (JobStatus, error) {
	status, err := guest.Ask(ctx, request)
	if err != nil {
		return JobStatus{}, err
	}
	return statusOf(status), nil
}

// Status describes a job. One that is unknown, or past its retention, is kiln.ErrNotFound.
func Status(ctx context.Context, queue, id string) (JobStatus, error) {
	return askStatus(ctx, func() (raw.QueueJobStatus, error) { return raw.QueueStatus(queue, id) })
}

// Wait is [Status], once the job has finished or timeout has passed. A timeout of 0 is 30 seconds.
func Wait(ctx context.Context, queue, id string, timeout time.Duration) (JobStatus, error) {
	return askStatus(ctx, func() (raw.QueueJobStatus, error) { return raw.QueueWait(queue, id, timeout) })
}

// Cancel finishes a job that is waiting or running, and returns false if it had finished already. An
// unknown job is kiln.ErrNotFound.
func Cancel(ctx context.Context, queue, id string) (cancelled bool, err error) {
	return guest.Ask(ctx, func() (bool, error) { return raw.QueueCancel(queue, id) })
}

// ListPage returns up to limit jobs in a state, or in any if that is empty, ordered by id, and the cursor
// that continues them. The cursor is empty before the first page and after the last. A limit of 0 is 100.
func ListPage(ctx context.Context, queue string, state State, cursor string, limit int) (jobs []JobStatus, next string, err error) {
	index := slices.Index(raw.QueueStateNames, string(state))
	if index < 0 && state != "" {
		return nil, "", &raw.Error{Code: "invalid", Message: fmt.Sprintf("state is %q; use one of %q", state, raw.QueueStateNames)}
	}
	page, err := guest.Ask(ctx, func() (raw.QueuePage, error) {
		only := raw.Option[raw.QueueState]{Value: raw.QueueState(index), Some: index >= 0}
		return raw.QueueList(queue, only, cursor, guest.Count(limit))
	})
	return raw.Map(page.Jobs, statusOf), page.Cursor, err
}

// List yields every job that [ListPage] would, fetching a page at a time. An error is the last thing
// yielded.
func List(ctx context.Context, queue string, state State) iter.Seq2[JobStatus, error] {
	return guest.Pages(func(cursor string) ([]JobStatus, string, error) { return ListPage(ctx, queue, state, cursor, 0) })
}

// Counts has a queue's jobs by state. Finished jobs count while their status is kept.
type Counts struct {
	Ready, Delayed, Leased, Succeeded, Dead, Cancelled int64

	Paused bool
	// OldestAge is how long the longest-waiting ready job has been visible.
	OldestAge time.Duration
}

// Stats counts a queue's jobs.
func Stats(ctx context.Context, queue string) (Counts, error) {
	counts, err := guest.Ask(ctx, func() (raw.QueueCounts, error) { return raw.QueueStats(queue) })
	return Counts(counts), err
}

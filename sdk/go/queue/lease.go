package queue

import (
	"context"
	"fmt"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// DequeueOptions adjusts [Dequeue]. Its zero value takes one job, if there is one, for 30 seconds.
type DequeueOptions struct {
	// Max is the most jobs to return.
	Max int
	// Lease is how long the jobs are held without a heartbeat.
	Lease time.Duration
	// Wait is how long to wait for a job if there is none. The whole plugin waits.
	Wait time.Duration
}

// Receipt extends or settles one lease, in this call or a later one. Once the lease has ended, its methods
// fail with kiln.ErrPrecondition, except that repeating the settlement that ended it succeeds.
type Receipt string

// Lease is one attempt at a job. If it is neither settled nor extended in time, the attempt is spent.
type Lease struct {
	Receipt
	Until time.Time

	Queue, ID, Kind string
	Payload         []byte
	Metadata        map[string]string
	Priority        Priority
	// Attempt counts from 1.
	Attempt, MaxAttempts int
	// Checkpoint is what an earlier attempt saved.
	Checkpoint []byte
	EnqueuedAt time.Time
}

// Dequeue leases visible jobs.
func Dequeue(ctx context.Context, queue string, options DequeueOptions) ([]Lease, error) {
	leases, err := guest.Ask(ctx, func() ([]raw.QueueLease, error) {
		return raw.QueueDequeue(queue, guest.Count(options.Max), options.Lease, options.Wait)
	})
	return raw.Map(leases, func(l raw.QueueLease) Lease {
		j := l.Job
		return Lease{
			Receipt: Receipt(l.Receipt), Until: l.Until, Queue: j.Queue, ID: j.ID, Kind: j.Kind, Payload: j.Payload,
			Metadata: raw.Metadata(j.Metadata), Priority: priorities[j.Priority],
			Attempt: int(j.Attempt), MaxAttempts: int(j.MaxAttempts), Checkpoint: j.Checkpoint, EnqueuedAt: j.EnqueuedAt,
		}
	}), err
}

// HeartbeatOptions adjusts [Receipt.Heartbeat].
type HeartbeatOptions struct {
	// Lease is how long the job is held from now; 30 seconds by default.
	Lease time.Duration
	// Checkpoint, unless it is nil, is saved for the next attempt.
	Checkpoint []byte
	// Progress, unless it is empty, is shown in the job's status.
	Progress string
}

// Heartbeat extends the lease, and returns its new end.
func (r Receipt) Heartbeat(ctx context.Context, options HeartbeatOptions) (time.Time, error) {
	return guest.Ask(ctx, func() (time.Time, error) {
		return raw.QueueHeartbeat(string(r), options.Lease,
			raw.Option[[]byte]{Value: options.Checkpoint, Some: options.Checkpoint != nil},
			raw.Option[string]{Value: options.Progress, Some: options.Progress != ""})
	})
}

// Ack finishes the job. The result, which may be nil, is kept with its status.
func (r Receipt) Ack(ctx context.Context, result []byte) error {
	return guest.Do(ctx, func() error { return raw.QueueAck(string(r), result) })
}

// Nack spends the attempt. The job retries after a backoff, or is dead if that was its last.
func (r Receipt) Nack(ctx context.Context, cause error) error {
	return r.nack(ctx, cause, raw.Option[time.Duration]{}, false)
}

// NackAfter is [Receipt.Nack] with delay in place of the backoff.
func (r Receipt) NackAfter(ctx context.Context, delay time.Duration, cause error) error {
	return r.nack(ctx, cause, raw.Some(delay), false)
}

// NackPermanently makes the job dead, whatever attempts it has left.
func (r Receipt) NackPermanently(ctx context.Context, cause error) error {
	return r.nack(ctx, cause, raw.Option[time.Duration]{}, true)
}

func (r Receipt) nack(ctx context.Context, cause error, delay raw.Option[time.Duration], permanent bool) error {
	var reason string
	if cause != nil {
		reason = guest.Text(fmt.Sprint(cause))
	}
	return guest.Do(ctx, func() error { return raw.QueueNack(string(r), reason, delay, permanent) })
}

// Snooze delays the job without spending an attempt.
func (r Receipt) Snooze(ctx context.Context, delay time.Duration) error {
	return guest.Do(ctx, func() error { return raw.QueueSnooze(string(r), delay) })
}

// Release gives the job back at once. It keeps its place in the queue, and no attempt is spent.
func (r Receipt) Release(ctx context.Context) error {
	return guest.Do(ctx, func() error { return raw.QueueRelease(string(r)) })
}

package kiln

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// Job is one attempt at a job. Delivery is at least once, so a handler must be safe to repeat.
type Job struct {
	ID, Queue string
	// Kind is what the producer gave, or empty. See [Kind].
	Kind     string
	Payload  []byte
	Metadata map[string]string
	// Attempt counts from 1. A job that fails attempt MaxAttempts is dead.
	Attempt, MaxAttempts int
	EnqueuedAt           time.Time
	// Checkpoint is what was last saved with [Job.SaveCheckpoint], in this attempt or an earlier one.
	Checkpoint []byte

	// Result is for the handler to set. It is kept with the job's status if the job succeeds.
	Result []byte
}

// SaveCheckpoint stores up to 64 KiB of state for the job's next attempt.
func (j *Job) SaveCheckpoint(ctx context.Context, state []byte) error {
	err := guest.Do(ctx, func() error { return raw.JobSave(raw.Some(state), raw.Option[string]{}) })
	if err == nil {
		j.Checkpoint = append([]byte{}, state...)
	}
	return err
}

// SaveProgress stores up to 1 KiB of text for the job's status to show.
func (j *Job) SaveProgress(ctx context.Context, progress string) error {
	return guest.Do(ctx, func() error { return raw.JobSave(raw.Option[[]byte]{}, raw.Some(progress)) })
}

// JobOption adjusts which jobs a handler gets.
type JobOption func(*jobRoute)

// Kind gives a handler only the jobs of one kind. A handler without it gets those of every kind that has
// no handler of its own. A job that no handler takes is retried, since a later deploy may know it.
func Kind(kind string) JobOption { return func(r *jobRoute) { r.kind = kind } }

type jobRoute struct{ queue, kind string }

var jobHandlers = map[jobRoute]func(context.Context, *Job) error{}

// HandleJob makes handler work the jobs of a queue that a [[job]] trigger names. Call it in func init.
//
// If handler returns nil the job has succeeded. An error or a panic spends an attempt, and the job is
// retried after a backoff; [RetryAfter], [Snooze] and [Permanent] choose otherwise. The context has the
// call's deadline, at which the host stops the handler.
func HandleJob(queue string, handler func(context.Context, *Job) error, options ...JobOption) {
	route := jobRoute{queue: queue}
	for _, option := range options {
		option(&route)
	}
	if handler == nil {
		panic(fmt.Sprintf("kiln: the handler for queue %q is nil", queue))
	}
	if jobHandlers[route] != nil {
		panic(fmt.Sprintf("kiln: queue %q has two handlers for kind %q; remove one, or tell them apart with kiln.Kind", queue, route.kind))
	}
	guest.Register("job", queue, warmJSON)
	jobHandlers[route], raw.JobHandlerHandle = handler, work
}

// HandleJSON is [HandleJob] for a queue whose payloads and results are JSON. A payload that does not
// decode into In is a permanent failure, and so is a result that does not encode.
func HandleJSON[In, Out any](queue string, handler func(context.Context, *Job, In) (Out, error), options ...JobOption) {
	guest.Warm(func() {
		warmType(reflect.TypeFor[In]())
		warmType(reflect.TypeFor[Out]())
	})
	HandleJob(queue, func(ctx context.Context, job *Job) error {
		var in In
		if err := json.Unmarshal(job.Payload, &in); err != nil {
			return Permanent(fmt.Errorf("the payload is not the JSON of a %v: %w", reflect.TypeFor[In](), err))
		}
		out, err := handler(ctx, job, in)
		if err != nil {
			return err
		}
		if job.Result, err = json.Marshal(out); err != nil {
			return Permanent(fmt.Errorf("encoding the result: %w", err))
		}
		return nil
	}, options...)
}

func work(from raw.QueueJob, timeout time.Duration) raw.JobHandlerOutcome {
	job := &Job{
		ID: from.ID, Queue: from.Queue, Kind: from.Kind, Payload: from.Payload, Metadata: raw.Metadata(from.Metadata),
		Attempt: int(from.Attempt), MaxAttempts: int(from.MaxAttempts), EnqueuedAt: from.EnqueuedAt, Checkpoint: from.Checkpoint,
	}
	err := guest.Call(timeout, func(ctx context.Context) error {
		for _, kind := range []string{job.Kind, ""} {
			if handler := jobHandlers[jobRoute{job.Queue, kind}]; handler != nil {
				return handler(ctx, job)
			}
		}
		return fmt.Errorf("queue %q has no handler for kind %q; add one with kiln.Kind", job.Queue, job.Kind)
	})
	return outcomeOf(job.Result, err)
}

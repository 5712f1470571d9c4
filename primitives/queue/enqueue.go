package queue

import (
	"cmp"
	"context"
	"slices"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// Priority orders the visible jobs of a queue.
type Priority string

// The priorities. The empty one is Normal.
const (
	High   Priority = "high"
	Normal Priority = "normal"
	Low    Priority = "low"
)

var priorities = [...]Priority{driver.High: High, driver.Normal: Normal, driver.Low: Low}

// EnqueueRequest describes a new job.
type EnqueueRequest struct {
	Queue            string            `json:"queue"`
	Payload          wire.Bytes        `json:"payload,omitzero"`
	ID               string            `json:"id,omitempty" doc:"Makes the enqueue idempotent for as long as the job's status is kept. Generated unless given."`
	Kind             string            `json:"kind,omitempty" doc:"A label on which a consumer can route."`
	Metadata         map[string]string `json:"metadata,omitempty"`
	Priority         Priority          `json:"priority,omitempty" enum:"high,normal,low" doc:"Normal unless given."`
	Delay            wire.Duration     `json:"delay,omitempty" doc:"How long until the job is first visible; a year at most."`
	MaxAttempts      int               `json:"max_attempts,omitempty" doc:"Replaces the queue's setting for this job."`
	DedupID          string            `json:"dedup_id,omitempty" doc:"Makes later jobs of this queue with the same dedup id duplicates, until the window ends or this job dies or is cancelled."`
	DedupWindow      wire.Duration     `json:"dedup_window,omitempty" doc:"Five minutes unless given."`
	ConcurrencyKey   string            `json:"concurrency_key,omitempty" doc:"Limits how many jobs of this queue with the same key run at once, across all hosts."`
	ConcurrencyLimit int               `json:"concurrency_limit,omitempty" doc:"The job starts only while fewer than this many with its key are running; 1 unless given."`
}

// EnqueueResult is what came of one job.
type EnqueueResult struct {
	ID        string       `json:"id,omitempty" doc:"The job's id; for a duplicate, the earlier job's."`
	Duplicate bool         `json:"duplicate" doc:"Whether an earlier job holds the id or the dedup id, so that nothing was added."`
	Error     *fault.Error `json:"error,omitempty" doc:"In a batch, why this job alone was refused."`
}

// EnqueueManyResult is the answer of [Handle.EnqueueMany].
type EnqueueManyResult struct {
	Results []EnqueueResult `json:"results" doc:"One for each job, in the same order."`
}

// Enqueue adds a job, and returns after the commit. The context's trace travels with the job.
func (h *Handle) Enqueue(ctx context.Context, request EnqueueRequest) (EnqueueResult, error) {
	return scope.Send(ctx, h.scope, "queue.enqueue", request.Queue, 1, func(ctx context.Context) (EnqueueResult, error) {
		results, err := h.enqueue(ctx, []EnqueueRequest{request})
		if err != nil {
			return EnqueueResult{}, err
		}
		return results[0], results[0].Error.Err()
	})
}

// EnqueueMany adds jobs, of any queues, in order and in one commit. A malformed job fails alone.
func (h *Handle) EnqueueMany(ctx context.Context, requests []EnqueueRequest) (EnqueueManyResult, error) {
	return scope.Send(ctx, h.scope, "queue.enqueue_many", "", len(requests), func(ctx context.Context) (EnqueueManyResult, error) {
		if err := checkBatch(h, requests, func(r *EnqueueRequest) int { return len(r.Payload) }); err != nil {
			return EnqueueManyResult{}, err
		}
		results, err := h.enqueue(ctx, requests)
		return EnqueueManyResult{results}, err
	})
}

func (h *Handle) enqueue(ctx context.Context, requests []EnqueueRequest) ([]EnqueueResult, error) {
	carrier := scope.Trace(ctx)
	results := make([]EnqueueResult, len(requests))
	jobs, places := sift(requests,
		func(request EnqueueRequest) (driver.NewJob, error) { return h.newJob(request, carrier) },
		func(place int, err error) { results[place].Error = fault.From(err) })
	if err := scope.Admit(ctx, admission.OfJobs(jobs)); err != nil {
		return nil, err
	}
	if len(jobs) == 0 {
		return results, nil
	}
	enqueued, err := h.store.Enqueue(ctx, jobs)
	if err != nil {
		return nil, err
	}
	for i, place := range places {
		results[place] = EnqueueResult{ID: enqueued[i].ID, Duplicate: enqueued[i].Duplicate}
	}
	return results, nil
}

func (h *Handle) newJob(r EnqueueRequest, trace map[string]string) (driver.NewJob, error) {
	name, err := h.name(r.Queue)
	priority := slices.Index(priorities[:], cmp.Or(r.Priority, Normal))
	err = cmp.Or(err,
		scope.Size("payload", len(r.Payload), h.limits.PayloadBytes),
		scope.Text("id", r.ID, MaxNameBytes),
		scope.Text("kind", r.Kind, MaxNameBytes),
		scope.Text("dedup_id", r.DedupID, MaxNameBytes),
		scope.Text("concurrency_key", r.ConcurrencyKey, MaxNameBytes),
		scope.Duration("delay", r.Delay, MaxDelay),
		scope.Duration("dedup_window", r.DedupWindow, MaxDelay),
		scope.Count("max_attempts", r.MaxAttempts, maxCount),
		scope.Count("concurrency_limit", r.ConcurrencyLimit, maxCount),
		scope.Metadata(r.Metadata, h.limits.MetadataBytes))
	switch {
	case err != nil:
		return driver.NewJob{}, err
	case priority < 0:
		return driver.NewJob{}, fault.New(fault.Invalid, "priority is %.32q; use high, normal or low", r.Priority)
	case r.DedupWindow != 0 && r.DedupID == "":
		return driver.NewJob{}, fault.New(fault.Invalid, "dedup_window needs a dedup_id")
	case r.ConcurrencyLimit != 0 && r.ConcurrencyKey == "":
		return driver.NewJob{}, fault.New(fault.Invalid, "concurrency_limit needs a concurrency_key")
	}
	job := driver.NewJob{
		QueueName: name, ID: r.ID, ChosenID: r.ID != "", Kind: r.Kind, Payload: r.Payload,
		Envelope: driver.Envelope{Metadata: r.Metadata, Trace: trace}.Encode(),
		Priority: priority, Delay: r.Delay.Std(), MaxAttempts: r.MaxAttempts,
		ConcurrencyKey: r.ConcurrencyKey, KeyLimit: cmp.Or(r.ConcurrencyLimit, 1),
		DedupID: r.DedupID, DedupWindow: cmp.Or(r.DedupWindow.Std(), DefaultDedupWindow),
	}
	if !job.ChosenID {
		job.ID = h.ids.Next()
	}
	return job, nil
}

// Package queue adds jobs to the tenant's queues, inspects them and, for a plugin that wants to, leases
// them. It needs the grant "queue". To work a queue, kiln.HandleJob is simpler: the host leases,
// heartbeats and settles.
//
// A queue needs no declaring. Errors match the codes of package kiln. A context that has ended keeps a
// function from starting, but does not interrupt it.
package queue

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// Priority orders the visible jobs of a queue. Within one priority they leave first in, first out.
type Priority int

// The priorities. Anything above Normal is High, and anything below it Low.
const (
	Low Priority = iota - 1
	Normal
	High
)

func (p Priority) raw() raw.QueuePriority {
	switch {
	case p > Normal:
		return raw.QueuePriorityHigh
	case p < Normal:
		return raw.QueuePriorityLow
	default:
		return raw.QueuePriorityNormal
	}
}

var priorities = [...]Priority{raw.QueuePriorityNormal: Normal, raw.QueuePriorityHigh: High, raw.QueuePriorityLow: Low}

// Job describes a new job. Only Queue is required.
type Job struct {
	Queue string
	// Payload is up to 1 MiB.
	Payload []byte
	// ID makes the enqueue idempotent for as long as the job's status is kept. It is generated if empty.
	ID string
	// Kind is a label on which handlers can route.
	Kind     string
	Metadata map[string]string
	Priority Priority
	// Delay is how long until the job is first visible; a year at most.
	Delay time.Duration
	// MaxAttempts replaces the queue's setting for this job.
	MaxAttempts int
	// DedupID makes later jobs of this queue with the same one duplicates, until DedupWindow (five
	// minutes by default) ends or this job dies or is cancelled.
	DedupID     string
	DedupWindow time.Duration
	// ConcurrencyKey lets at most ConcurrencyLimit (1 by default) jobs of this queue with the same key run
	// at once, across all hosts.
	ConcurrencyKey   string
	ConcurrencyLimit int
}

func (j Job) raw() raw.QueueNewJob {
	return raw.QueueNewJob{
		Queue: j.Queue, Payload: j.Payload, ID: j.ID, Kind: j.Kind, Metadata: raw.Pairs(j.Metadata),
		Priority: j.Priority.raw(), Delay: j.Delay, MaxAttempts: guest.Count(j.MaxAttempts),
		DedupID: j.DedupID, DedupWindow: j.DedupWindow,
		ConcurrencyKey: j.ConcurrencyKey, ConcurrencyLimit: guest.Count(j.ConcurrencyLimit),
	}
}

// Enqueued is what came of one job.
type Enqueued struct {
	// ID is the job's or, for a duplicate, the earlier job's.
	ID string
	// Duplicate means that an earlier job holds the ID or the DedupID, so that nothing was added.
	Duplicate bool
	// Err is why [EnqueueMany] refused this job alone.
	Err error
}

// Enqueue adds a job, and returns after the commit.
func Enqueue(ctx context.Context, job Job) (Enqueued, error) {
	got, err := guest.Ask(ctx, func() (raw.QueueEnqueued, error) { return raw.QueueEnqueue(job.raw()) })
	return Enqueued{ID: got.ID, Duplicate: got.Duplicate}, err
}

// EnqueueJSON is [Enqueue] with the JSON of payload as the job's Payload.
func EnqueueJSON(ctx context.Context, job Job, payload any) (Enqueued, error) {
	var err error
	if job.Payload, err = json.Marshal(payload); err != nil {
		return Enqueued{}, &raw.Error{Code: "invalid", Message: fmt.Sprint("encoding the payload: ", err)}
	}
	return Enqueue(ctx, job)
}

// EnqueueMany adds up to 1,000 jobs, of any queues, in order and in one commit. It returns a result for
// each: a malformed job fails alone, with its own Err. Text that is not UTF-8 fails the whole batch.
func EnqueueMany(ctx context.Context, jobs ...Job) ([]Enqueued, error) {
	type result = raw.Result[raw.QueueEnqueued, raw.TypesError]
	results, err := guest.Ask(ctx, func() ([]result, error) { return raw.QueueEnqueueMany(raw.Map(jobs, Job.raw)) })
	return raw.Map(results, func(r result) Enqueued {
		return Enqueued{ID: r.Value.ID, Duplicate: r.Value.Duplicate, Err: raw.ErrorOf(r)}
	}), err
}

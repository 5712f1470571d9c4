// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

import (
	"time"
)

// JobHandlerRetry is job-handler.retry.
type JobHandlerRetry struct {
	Failure TypesFailure
	// Replaces the queue's backoff.
	Delay Option[time.Duration]
}

func (v *JobHandlerRetry) store(g *frame, at uint32) {
	v.Failure.store(g, at)
	g.Store(at+16, 1, Bit(v.Delay.Some))
	if v.Delay.Some {
		g.Store(at+24, 8, uint64(v.Delay.Value))
	}
}

// JobHandlerOutcome is job-handler.outcome.
//
// How an attempt ended. A trap counts as `retry`.
type JobHandlerOutcome struct {
	Case JobHandlerOutcomeCase
	// The job succeeded, with this result.
	Done []byte
	// The attempt failed. The job runs again if it has attempts left.
	Retry JobHandlerRetry
	// The job runs again after this long, and no attempt is spent.
	Snooze time.Duration
	// The job is dead, whatever attempts it has left.
	Permanent TypesFailure
}

// JobHandlerOutcomeCase says which field of a JobHandlerOutcome counts.
type JobHandlerOutcomeCase uint8

const (
	// The job succeeded, with this result.
	JobHandlerOutcomeDone JobHandlerOutcomeCase = 0
	// The attempt failed. The job runs again if it has attempts left.
	JobHandlerOutcomeRetry JobHandlerOutcomeCase = 1
	// The job runs again after this long, and no attempt is spent.
	JobHandlerOutcomeSnooze JobHandlerOutcomeCase = 2
	// The job is dead, whatever attempts it has left.
	JobHandlerOutcomePermanent JobHandlerOutcomeCase = 3
)

func (v *JobHandlerOutcome) store(g *frame, at uint32) {
	g.Store(at, 1, uint64(v.Case))
	switch v.Case {
	case JobHandlerOutcomeDone:
		g.Store(at+8, 8, Span(g.LowerBytes(v.Done)))
	case JobHandlerOutcomeRetry:
		v.Retry.store(g, at+8)
	case JobHandlerOutcomeSnooze:
		g.Store(at+8, 8, uint64(v.Snooze))
	case JobHandlerOutcomePermanent:
		v.Permanent.store(g, at+8)
	}
}

// JobHandlerHandle implements job-handler.handle.
//
// Makes one attempt at a job. `timeout` is how long the call may still run, or 0 if there is no limit.
var JobHandlerHandle func(job QueueJob, timeout time.Duration) JobHandlerOutcome

//go:wasmexport kiln:host/job-handler@1.0.0#handle
func exportJobHandlerHandle(p0 uint32) uint32 {
	g := enter()
	if JobHandlerHandle == nil {
		panic(NoHandler)
	}
	flat := [1]uint64{uint64(p0)}
	var at uint32
	var params struct {
		Job     QueueJob
		Timeout time.Duration
	}
	at = g.Address(flat[0], 80, 8)
	params.Job.load(g, at)
	params.Timeout = time.Duration(g.Load(at+72, 8))
	g.end()
	result := JobHandlerHandle(params.Job, params.Timeout)
	g = begin()
	at = g.Alloc(40, 8)
	flat[0] = uint64(at)
	result.store(g, at)
	g.end()
	return uint32(flat[0])
}

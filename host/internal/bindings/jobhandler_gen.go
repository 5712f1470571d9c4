// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"cmp"
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

// jobHandlerRetry is job-handler.retry.
type jobHandlerRetry struct {
	Failure typesFailure
	// Replaces the queue's backoff.
	Delay abi.Option[time.Duration]
}

func (v *jobHandlerRetry) load(g *abi.Guest, at uint32) {
	v.Failure.load(g, at)
	v.Delay.Some = g.Case(g.Load(at+16, 1), 2) == 1
	if v.Delay.Some {
		v.Delay.Value = time.Duration(g.Load(at+24, 8))
	}
}

// jobHandlerOutcome is job-handler.outcome.
//
// How an attempt ended. A trap counts as `retry`.
type jobHandlerOutcome struct {
	Case jobHandlerOutcomeCase
	// The job succeeded, with this result.
	Done []byte
	// The attempt failed. The job runs again if it has attempts left.
	Retry jobHandlerRetry
	// The job runs again after this long, and no attempt is spent.
	Snooze time.Duration
	// The job is dead, whatever attempts it has left.
	Permanent typesFailure
}

// jobHandlerOutcomeCase says which field of a jobHandlerOutcome counts.
type jobHandlerOutcomeCase uint8

const (
	// The job succeeded, with this result.
	jobHandlerOutcomeDone jobHandlerOutcomeCase = 0
	// The attempt failed. The job runs again if it has attempts left.
	jobHandlerOutcomeRetry jobHandlerOutcomeCase = 1
	// The job runs again after this long, and no attempt is spent.
	jobHandlerOutcomeSnooze jobHandlerOutcomeCase = 2
	// The job is dead, whatever attempts it has left.
	jobHandlerOutcomePermanent jobHandlerOutcomeCase = 3
)

func (v *jobHandlerOutcome) load(g *abi.Guest, at uint32) {
	v.Case = jobHandlerOutcomeCase(g.Case(g.Load(at, 1), 4))
	switch v.Case {
	case jobHandlerOutcomeDone:
		v.Done = g.LiftBytes(g.Load(at+8, 4), g.Load(at+12, 4))
	case jobHandlerOutcomeRetry:
		v.Retry.load(g, at+8)
	case jobHandlerOutcomeSnooze:
		v.Snooze = time.Duration(g.Load(at+8, 8))
	case jobHandlerOutcomePermanent:
		v.Permanent.load(g, at+8)
	}
}

const jobHandlerHandleExport = "kiln:host/job-handler@1.0.0#handle"

func jobHandlerExports() []abi.Export {
	return []abi.Export{
		{
			Name:    jobHandlerHandleExport,
			Params:  []api.ValueType{api.ValueTypeI32},
			Results: []api.ValueType{api.ValueTypeI32},
		},
		{Name: abi.PostReturnPrefix + jobHandlerHandleExport, Params: []api.ValueType{api.ValueTypeI32}},
	}
}

func callJobHandlerHandle(in *runtime.Instance, job queueJob, timeout time.Duration) (result jobHandlerOutcome, err error) {
	_, g := enter(in)
	var flat [1]uint64
	var at uint32
	at = g.Alloc(80, 8)
	flat[0] = uint64(at)
	job.store(g, at)
	g.Store(at+72, 8, uint64(timeout))
	if err := g.Call(jobHandlerHandleExport, flat[:]); err != nil {
		return result, err
	}
	at = g.Address(flat[0], 40, 8)
	result.load(g, at)
	return result, cmp.Or(g.Return(abi.PostReturnPrefix+jobHandlerHandleExport, flat[:1]), g.Refusal())
}

package bindings

import (
	"time"

	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
	"github.com/kilnhost/kiln/runtime"
)

// Verdict is how a handler ended an attempt.
type Verdict int

// The verdicts.
const (
	// Done means that the job succeeded.
	Done Verdict = iota + 1
	// Retry means that the attempt failed.
	Retry
	// Snooze means that the job is to run later, with no attempt spent.
	Snooze
	// Permanent means that the job is dead.
	Permanent
)

// Outcome is a handler's answer.
type Outcome struct {
	Verdict Verdict
	// Result is set for Done. Its size is unchecked, and the queue refuses one that is too large.
	Result []byte
	// Failure is set for Retry and Permanent.
	Failure *Failure
	// Delay is set for Snooze, and for a Retry that replaces the backoff. It is within the queue's bounds.
	Delay *time.Duration
}

// Settlement returns the outcome as the settlement of the lease that has the given receipt.
func (o Outcome) Settlement(receipt string) queue.Settlement {
	s := queue.Settlement{Receipt: receipt, Delay: (*wire.Duration)(o.Delay)}
	switch o.Verdict {
	case Done:
		s.Outcome, s.Result = queue.Ack, o.Result
	case Snooze:
		s.Outcome = queue.Snooze
	case Retry, Permanent:
		s.Outcome, s.Error, s.Permanent = queue.Nack, o.Failure.Error(), o.Verdict == Permanent
	}
	return s
}

// HandleJob has the guest make one attempt at a job. The guest never sees the receipt. A panic is a
// Retry with a stack; an error means that the guest trapped or was stopped.
func HandleJob(in *runtime.Instance, job *queue.Job) (Outcome, error) {
	outcome, err := callJobHandlerHandle(in, queueJobOf(job), timeLeft(in.Context()))
	if err != nil {
		return Outcome{}, err
	}
	bounded := func(delay time.Duration) *time.Duration { return new(min(max(delay, 0), queue.MaxDelay)) }
	switch outcome.Case {
	case jobHandlerOutcomeDone:
		return Outcome{Verdict: Done, Result: outcome.Done}, nil
	case jobHandlerOutcomeSnooze:
		return Outcome{Verdict: Snooze, Delay: bounded(outcome.Snooze)}, nil
	case jobHandlerOutcomePermanent:
		return Outcome{Verdict: Permanent, Failure: failureOf(outcome.Permanent)}, nil
	default:
		retry := Outcome{Verdict: Retry, Failure: failureOf(outcome.Retry.Failure)}
		if delay := outcome.Retry.Delay; delay.Some {
			retry.Delay = bounded(delay.Value)
		}
		return retry, nil
	}
}

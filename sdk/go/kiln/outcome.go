package kiln

import (
	"errors"
	"fmt"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// RetryAfter, returned by a job handler, fails the attempt with err and replaces the backoff with delay.
func RetryAfter(delay time.Duration, err error) error {
	return &verdict{outcome: raw.JobHandlerOutcomeRetry, delay: max(delay, 0), err: err}
}

// Snooze, returned by a job handler, runs the job again after delay and spends no attempt.
func Snooze(delay time.Duration) error {
	return &verdict{outcome: raw.JobHandlerOutcomeSnooze, delay: max(delay, 0)}
}

// Permanent, returned by a job handler, makes the job dead with err, whatever attempts it has left.
// Permanent(nil) is nil.
func Permanent(err error) error {
	if err == nil {
		return nil
	}
	return &verdict{outcome: raw.JobHandlerOutcomePermanent, err: err}
}

// verdict is an error that chooses the job's outcome. It may be wrapped.
type verdict struct {
	outcome raw.JobHandlerOutcomeCase
	delay   time.Duration
	err     error
}

func (v *verdict) Error() string {
	if v.err == nil {
		return fmt.Sprint("run again in ", v.delay)
	}
	return v.err.Error()
}

func (v *verdict) Unwrap() error { return v.err }

func outcomeOf(result []byte, err error) raw.JobHandlerOutcome {
	if err == nil {
		return raw.JobHandlerOutcome{Case: raw.JobHandlerOutcomeDone, Done: result}
	}
	failure := guest.FailureOf(err)
	outcome := raw.JobHandlerOutcome{Case: raw.JobHandlerOutcomeRetry, Retry: raw.JobHandlerRetry{Failure: failure}, Permanent: failure}
	if v := (*verdict)(nil); errors.As(err, &v) {
		outcome.Case, outcome.Retry.Delay, outcome.Snooze = v.outcome, raw.Some(v.delay), v.delay
	}
	return outcome
}

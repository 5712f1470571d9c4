package rules

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/queue"
)

// A job remembers this many of its latest failures and receipts.
const keptFailures, keptReceipts = 25, 16

// Job is a job that a transaction has locked.
type Job struct {
	driver.QueueName
	Policy         driver.Policy
	Job            int64
	ID, Kind       string
	ConcurrencyKey string
	DedupID        string
	MaxAttempts    int // the job's own
	Envelope       []byte

	// Finished is empty while the job is live.
	Finished driver.State
	Attempts int
	// Token is that of the lease, or of the ack that finished the job, and otherwise zero.
	Token                 int64
	VisibleAt, LeaseUntil time.Time
	History, Result       []byte

	changed bool
}

// Abandoned reports whether the job finished without succeeding.
func (j *Job) Abandoned() bool { return j.Finished == driver.Dead || j.Finished == driver.Cancelled }

func (j *Job) endLease() { j.Token, j.LeaseUntil, j.changed = 0, time.Time{}, true }

func (j *Job) settle(s driver.Settlement, now time.Time) {
	j.endLease()
	if s.Outcome == driver.Ack {
		j.Finished, j.Token, j.Result = driver.Succeeded, s.Token, s.Result
		return
	}
	history := driver.Decode[driver.History](j.History)
	history.Receipts = appendBounded(history.Receipts, driver.SpentReceipt{Token: s.Token, Outcome: s.Outcome}, keptReceipts)
	if s.Outcome == driver.Nack || s.Outcome == driver.Kill {
		j.fail(&history, s.Error, now)
	} else {
		j.Attempts--
	}
	if s.Outcome == driver.Kill {
		j.Finished = driver.Dead
	}
	if s.Delay != nil {
		j.VisibleAt = now.Add(*s.Delay)
	}
	j.History = history.Encode()
}

func (j *Job) wasSettled(s driver.Settlement) bool {
	if s.Outcome == driver.Ack {
		return j.Finished == driver.Succeeded && j.Token == s.Token
	}
	return slices.Contains(driver.Decode[driver.History](j.History).Receipts, driver.SpentReceipt{Token: s.Token, Outcome: s.Outcome})
}

// expire dates the failure from the lease's end, so the retry does not depend on when it is noticed.
func (j *Job) expire(now time.Time) {
	if j.Finished != "" || j.LeaseUntil.IsZero() || j.LeaseUntil.After(now) {
		return
	}
	history := driver.Decode[driver.History](j.History)
	j.fail(&history, "the lease expired before the job was settled", j.LeaseUntil)
	j.History = history.Encode()
	j.endLease()
}

func (j *Job) fail(history *driver.History, reason string, at time.Time) {
	history.Failures = appendBounded(history.Failures, driver.Failure{Attempt: j.Attempts, At: at, Error: reason}, keptFailures)
	j.VisibleAt = at.Add(Backoff(j.Policy, j.Attempts, rand.Float64()))
	if j.Attempts >= j.Policy.Attempts(j.MaxAttempts) {
		j.Finished = driver.Dead
	}
}

func appendBounded[T any](items []T, item T, most int) []T {
	return append(items[max(0, len(items)+1-most):], item)
}

// Backoff returns the wait after the given number of failed attempts. Jitter, from 0 to 1, takes up
// to a fifth off it, so the policy's figures are upper bounds.
func Backoff(policy driver.Policy, failures int, jitter float64) time.Duration {
	policy = policy.WithDefaults()
	wait := policy.BackoffInitial
	for ; failures > 1 && wait < policy.BackoffMax; failures-- {
		wait *= 2
	}
	wait = min(wait, policy.BackoffMax)
	return wait - time.Duration(jitter*float64(wait/5))
}

// maxNotices bounds a chain of notices about notices. No quota refuses a notice, so queues whose on_dead name each
// other would otherwise make jobs for ever.
const maxNotices = 8

// needsNotice reports whether a job that has just changed is owed a notice.
func (j *Job) needsNotice() bool {
	return j.Policy.OnDead != "" && j.Abandoned() && driver.Decode[driver.Envelope](j.Envelope).Notices < maxNotices
}

func (j *Job) notice(now time.Time) driver.NewJob {
	envelope := driver.Decode[driver.Envelope](j.Envelope)
	envelope.Notices++
	notice := queue.Notice{Queue: j.Queue, ID: j.ID, Kind: j.Kind, State: queue.State(j.Finished), Attempts: j.Attempts}
	if failures := driver.Decode[driver.History](j.History).Failures; len(failures) > 0 {
		notice.Error = failures[len(failures)-1].Error
	}
	payload, _ := json.Marshal(notice) // Strings and numbers always encode.
	return driver.NewJob{
		QueueName: driver.QueueName{Tenant: j.Tenant, Queue: j.Policy.OnDead},
		ID:        driver.NewJobID(now), Kind: queue.NoticeKind, Priority: driver.Normal,
		Payload: payload, Envelope: envelope.Encode(),
	}
}

package driver

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
)

// Claim asks for visible jobs of a queue. It ends at the first job that one of its bounds excludes.
type Claim struct {
	QueueName
	Lease time.Duration
	// Token fences these leases. It is random and not zero.
	Token int64
	// Max bounds the jobs, and LastAttempts those of them that would die if this attempt failed.
	Max, LastAttempts int
	// Bytes ends the claim with the job whose size reaches it.
	Bytes int
}

// Claimed is a job under a new lease.
type Claimed struct {
	Job                           int64
	ID, Kind                      string
	Priority                      int
	Attempt                       int
	MaxAttempts                   int // in effect
	Payload, Checkpoint, Envelope []byte
	EnqueuedAt, LeaseUntil        time.Time
}

// Remainder returns what is left of the claim once it has these jobs.
func (c Claim) Remainder(jobs []Claimed) Claim {
	for i := range jobs {
		c.Spend(len(jobs[i].Payload)+len(jobs[i].Envelope), jobs[i].Attempt >= jobs[i].MaxAttempts)
	}
	return c
}

// Spend counts one job against the claim's bounds.
func (c *Claim) Spend(size int, lastAttempt bool) {
	c.Max--
	c.Bytes -= size
	if lastAttempt {
		c.LastAttempts--
	}
}

// Full reports whether the claim can take no job at all.
func (c Claim) Full() bool { return c.Max <= 0 || c.Bytes <= 0 }

// Receipt names a lease. It holds while the job is the tenant's, has the token, and the lease has
// not ended by the store's clock, read after the job was locked.
type Receipt struct {
	Tenant string
	// Job is the store's own number for the job, which it never uses again.
	Job   int64
	Token int64
}

// Renewal extends a lease to Lease from now.
type Renewal struct {
	Receipt
	Lease time.Duration
	// Checkpoint and Progress replace the job's unless they are nil.
	Checkpoint []byte
	Progress   *string
}

// Outcome is a way to end a lease.
type Outcome string

// The outcomes.
const (
	// Ack finishes the job.
	Ack Outcome = "ack"
	// Nack spends the attempt, and retries if any are left.
	Nack Outcome = "nack"
	// Kill spends the attempt and makes the job dead.
	Kill Outcome = "kill"
	// Snooze gives the attempt back and delays the job.
	Snooze Outcome = "snooze"
	// Release gives the attempt back and leaves the job in its place.
	Release Outcome = "release"
)

// Settlement ends a lease.
type Settlement struct {
	Receipt
	Outcome Outcome
	Result  []byte
	Error   string
	// Delay is a snooze's length, or replaces a nack's backoff if it is not nil.
	Delay *time.Duration
}

// WakeChannel is the channel of [Signals] on which wakes travel.
const WakeChannel = "queue"

// Wake says that a queue may have a job to claim, which became visible no earlier than From.
type Wake struct {
	QueueName
	From time.Time
}

// Encode returns the signal's payload. A queue's payloads sort by From.
func (w Wake) Encode() string {
	return fmt.Sprintf("%s\x00%s\x00%016x", w.Tenant, w.Queue, max(w.From.UnixMicro(), 0))
}

// DecodeWake reads what [Wake.Encode] wrote.
func DecodeWake(payload string) (Wake, bool) {
	tenant, rest, _ := strings.Cut(payload, "\x00")
	queue, from, _ := strings.Cut(rest, "\x00")
	micros, err := strconv.ParseInt(from, 16, 64)
	return Wake{QueueName{tenant, queue}, time.UnixMicro(micros)}, err == nil
}

// Wakes gathers the earliest wake of each queue during a transaction.
type Wakes map[QueueName]time.Time

// Add notes a wake.
func (w Wakes) Add(queue QueueName, from time.Time) {
	if earlier, ok := w[queue]; !ok || from.Before(earlier) {
		w[queue] = from
	}
}

// LeaseLost is the error for a [Receipt] that does not hold.
func LeaseLost() error {
	return fault.New(fault.Precondition, "the receipt no longer holds the job: its lease expired, or the job was settled or cancelled")
}

package driver

import (
	"cmp"
	"context"
	"time"
)

// Queue stores jobs. A job whose status is past its [Retention] is absent to every method.
//
// After committing anything that may let a job be claimed, a driver sends a [Wake].
type Queue interface {
	// Enqueue commits jobs by rules.Enqueue, and returns a result for each. They are one tenant's.
	Enqueue(ctx context.Context, jobs []NewJob) ([]Enqueued, error)
	// Claim leases jobs by rules.Claim, and returns them in the order in which they left.
	Claim(ctx context.Context, claim Claim) ([]Claimed, error)
	// Renew extends leases, each named once, and returns the new end of each: the zero time for one
	// that is not held, whose checkpoint and progress are then not saved.
	Renew(ctx context.Context, renewals []Renewal) ([]time.Time, error)
	// Settle ends leases by rules.Settle, and returns an error or nil for each.
	Settle(ctx context.Context, settlements []Settlement) ([]error, error)
	// Cancel cancels a job by rules.Cancel.
	Cancel(ctx context.Context, queue QueueName, id string) (Cancellation, error)
	// Hasten makes a job visible now if it is delayed, and reports whether it was.
	Hasten(ctx context.Context, queue QueueName, id string) (bool, error)
	// ExpireLeases applies rules.Expire to at most limit lapsed leases, and returns how many.
	ExpireLeases(ctx context.Context, queue QueueName, limit int) (int, error)
	// Redrive makes dead jobs ready, with no attempts spent, and returns how many.
	Redrive(ctx context.Context, dead DeadJobs) (int, error)
	// Purge deletes dead jobs, and returns how many.
	Purge(ctx context.Context, dead DeadJobs) (int, error)

	// ReadJob returns a job with its payload, checkpoint and result, or nil.
	ReadJob(ctx context.Context, queue QueueName, id string) (*Record, error)
	// ListJobs returns the first jobs with ids past after, ordered by id, without payload, checkpoint
	// or result. An empty state means any.
	ListJobs(ctx context.Context, queue QueueName, state State, after string, limit int) ([]Record, error)
	// CountJobs must not take longer the more finished jobs are retained.
	CountJobs(ctx context.Context, queue QueueName) (Counts, error)

	// ListQueues returns the first queues with names past after, in order.
	ListQueues(ctx context.Context, tenant, after string, limit int) ([]QueueConfig, error)
	// HasQueue reports whether ListQueues would return the queue.
	HasQueue(ctx context.Context, queue QueueName) (bool, error)
	// SetPaused makes the queue if it is absent.
	SetPaused(ctx context.Context, queue QueueName, paused bool) error
	// SetPolicy makes the queue if it is absent.
	SetPolicy(ctx context.Context, queue QueueName, policy Policy) error
	// PollQueues finds unpaused queues, of any tenant, that have a visible job or a lapsed lease. The next claim
	// on such a queue must find it. Its cost must not grow with the queues that the poll does not cover.
	PollQueues(ctx context.Context, poll Poll) (Polled, error)
}

// QueueName names a queue of one tenant.
type QueueName struct{ Tenant, Queue string }

// Poll says where to look for queues that have work.
type Poll struct {
	// Since, unless it is zero, covers every job that became visible after it.
	Since time.Time
	// ScanFrom and ScanLimit cover a run of queues in order of name, whatever the age of their jobs. The limit is more
	// than [Priorities], since a store may count a queue once for each.
	ScanFrom  QueueName
	ScanLimit int
}

// Polled is what a [Poll] found.
type Polled struct {
	// Queues may name one twice.
	Queues []QueueName
	// Now is the store's clock before the poll.
	Now time.Time
	// ScanNext is where the scan goes on. It is zero after the last queue.
	ScanNext QueueName
}

// QueueConfig is what is stored about a queue itself.
type QueueConfig struct {
	QueueName
	Paused bool
	Policy Policy
}

// Policy is how a queue treats its jobs. It is stored as given, zeros included.
type Policy struct {
	MaxAttempts                int
	BackoffInitial, BackoffMax time.Duration
	Concurrency                int    // zero for no limit
	OnDead                     string // a queue of the same tenant, or empty
}

// DefaultMaxAttempts applies when neither a job nor its queue says otherwise.
const DefaultMaxAttempts = 20

// WithDefaults returns the policy that is in effect.
func (p Policy) WithDefaults() Policy {
	p.MaxAttempts = cmp.Or(p.MaxAttempts, DefaultMaxAttempts)
	p.BackoffMax = cmp.Or(p.BackoffMax, max(6*time.Hour, p.BackoffInitial))
	p.BackoffInitial = cmp.Or(p.BackoffInitial, min(time.Second, p.BackoffMax))
	return p
}

// Attempts returns how many attempts a job gets whose own setting, or zero, is given.
func (p Policy) Attempts(own int) int { return cmp.Or(own, p.MaxAttempts, DefaultMaxAttempts) }

// Retention is how long after a job finishes its parts are kept.
type Retention struct {
	// Payload covers the checkpoint too. A dead job keeps both for as long as its status.
	Payload time.Duration
	Status  time.Duration
}

// WithDefaults fills in a day for payloads and a week for statuses.
func (r Retention) WithDefaults() Retention {
	return Retention{Payload: cmp.Or(r.Payload, 24*time.Hour), Status: cmp.Or(r.Status, 7*24*time.Hour)}
}

// Counts is how many jobs of a queue are in each state.
type Counts struct {
	Config QueueConfig
	Jobs   map[State]int64
	// OldestAge is how long the longest-waiting ready job has been visible.
	OldestAge time.Duration
}

// DeadJobs selects at most Limit jobs that died no later than Until: those with the IDs, or any if
// there are none.
type DeadJobs struct {
	QueueName
	IDs   []string
	Until time.Time
	Limit int
}

// FewJobs is how many jobs a driver may sort to list a state. With more in the state, walking all
// ids in order soon fills a page.
const FewJobs = 10_000

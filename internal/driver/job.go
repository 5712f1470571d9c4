package driver

import (
	"crypto/rand"
	"encoding/base32"
	"encoding/binary"
	"encoding/json"
	"sync/atomic"
	"time"
)

// State is where a job is in its life.
type State string

// The states. The last three are stored; the others follow from the clock.
const (
	Ready   State = "ready"
	Delayed State = "delayed"
	Leased  State = "leased"
	// Lapsed means that the lease has ended and nobody has yet recorded the failed attempt.
	Lapsed    State = "lapsed"
	Succeeded State = "succeeded"
	Dead      State = "dead"
	Cancelled State = "cancelled"
)

// Finished reports whether the job will not run again unless it is redriven.
func (s State) Finished() bool { return s == Succeeded || s == Dead || s == Cancelled }

// The priorities, in the order in which they leave.
const (
	High = iota
	Normal
	Low
	// Priorities is how many there are.
	Priorities
)

// NewJob is a job to enqueue.
type NewJob struct {
	QueueName
	ID string
	// ChosenID says that ID is the caller's and may be taken. One from [NewJobID] cannot be.
	ChosenID       bool
	Kind           string
	Payload        []byte
	Envelope       []byte // an encoded [Envelope]
	Priority       int
	Delay          time.Duration
	MaxAttempts    int // zero for the queue's
	ConcurrencyKey string
	KeyLimit       int
	DedupID        string
	DedupWindow    time.Duration
}

// MayRepeat reports whether the job could be a duplicate.
func (j *NewJob) MayRepeat() bool { return j.ChosenID || j.DedupID != "" }

// Size is what the job counts against the bytes of a batch.
func (j *NewJob) Size() int { return len(j.Payload) + len(j.Envelope) }

var jobIDEncoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

// JobIDs makes job ids that sort in the order in which they were made, which keeps lists in that
// order and index inserts on one page. The zero value is ready for use.
type JobIDs struct{ last atomic.Int64 }

// Next returns a new id.
func (g *JobIDs) Next() string {
	for {
		last := g.last.Load()
		if next := max(last+1, time.Now().UnixNano()); g.last.CompareAndSwap(last, next) {
			return NewJobID(time.Unix(0, next))
		}
	}
}

// NewJobID returns a unique id that sorts by the instant.
func NewJobID(at time.Time) string {
	var id [15]byte
	binary.BigEndian.PutUint64(id[:], uint64(at.UnixNano()))
	_, _ = rand.Read(id[8:]) // It never fails.
	return jobIDEncoding.EncodeToString(id[:])
}

// Enqueued is what came of a [NewJob].
type Enqueued struct {
	// ID is the earlier job's if this one is a duplicate.
	ID        string
	Duplicate bool
}

// Record is a stored job.
type Record struct {
	ID, Kind       string
	State          State
	Priority       int
	Attempts       int // started so far
	MaxAttempts    int // in effect
	ConcurrencyKey string
	DedupID        string
	Progress       string
	Envelope       []byte
	History        []byte // an encoded [History]

	EnqueuedAt, VisibleAt, LeaseUntil, FinishedAt time.Time

	HasPayload                  bool
	Payload, Checkpoint, Result []byte
}

// Cancellation is what came of cancelling a job.
type Cancellation struct {
	// State is the job's afterwards, and empty if there is no such job.
	State State
	// Changed says that this call cancelled it.
	Changed bool
}

// Envelope travels with a job, and means nothing to a store.
type Envelope struct {
	Metadata map[string]string `json:"metadata,omitempty"`
	Trace    map[string]string `json:"trace,omitempty"`
	// Notices is 1 in the notice of a dead job, 2 in the notice of that notice, and so on.
	Notices int `json:"notices,omitempty"`
}

// Encode returns the stored form, which is nil for an empty envelope.
func (e Envelope) Encode() []byte {
	if len(e.Metadata)+len(e.Trace)+e.Notices == 0 {
		return nil
	}
	encoded, _ := json.Marshal(e) // Strings always encode.
	return encoded
}

// History is what happened at a job's latest attempts.
type History struct {
	Failures []Failure `json:"failures,omitempty"`
	// Receipts lets a settlement other than an ack be repeated after the job has moved on.
	Receipts []SpentReceipt `json:"receipts,omitempty"`
}

// Failure is a failed attempt.
type Failure struct {
	Attempt int       `json:"attempt"`
	At      time.Time `json:"at"`
	Error   string    `json:"error"`
}

// SpentReceipt is a lease and how it was settled.
type SpentReceipt struct {
	Token   int64   `json:"token"`
	Outcome Outcome `json:"outcome"`
}

// Encode returns the stored form.
func (h History) Encode() []byte {
	encoded, _ := json.Marshal(h) // Strings, numbers and a store's instants always encode.
	return encoded
}

// Decode reads an [Envelope] or a [History]. A damaged one reads as empty, so that it cannot hold
// up the batch that its job is in.
func Decode[T Envelope | History](stored []byte) T {
	if len(stored) > 0 {
		if decoded := new(T); json.Unmarshal(stored, decoded) == nil {
			return *decoded
		}
	}
	var empty T
	return empty
}

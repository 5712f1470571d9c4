// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

import (
	"time"
)

// QueuePriority is queue.priority.
//
// Visible jobs leave by priority, then first in, first out.
type QueuePriority uint8

const (
	QueuePriorityNormal QueuePriority = 0
	QueuePriorityHigh   QueuePriority = 1
	QueuePriorityLow    QueuePriority = 2
)

// QueuePriorityNames holds the WIT name of each case.
var QueuePriorityNames = []string{"normal", "high", "low"}

// QueueState is queue.state.
type QueueState uint8

const (
	QueueStateReady QueueState = 0
	// Also a job that is snoozed or waits for a retry.
	QueueStateDelayed   QueueState = 1
	QueueStateLeased    QueueState = 2
	QueueStateSucceeded QueueState = 3
	QueueStateDead      QueueState = 4
	QueueStateCancelled QueueState = 5
)

// QueueStateNames holds the WIT name of each case.
var QueueStateNames = []string{"ready", "delayed", "leased", "succeeded", "dead", "cancelled"}

// QueueNewJob is queue.new-job.
type QueueNewJob struct {
	Queue string
	// Up to 1 MiB.
	Payload []byte
	// Makes the enqueue idempotent for as long as the job's status is kept. Generated unless given.
	ID string
	// A label on which a consumer can route.
	Kind     string
	Metadata []TypesPair
	Priority QueuePriority
	// How long until the job is first visible; a year at most.
	Delay time.Duration
	// Replaces the queue's setting for this job.
	MaxAttempts int32
	// Makes later jobs of this queue with the same dedup id duplicates, until the window ends or this
	// job dies or is cancelled.
	DedupID string
	// Five minutes unless given.
	DedupWindow time.Duration
	// Limits how many jobs of this queue with the same key run at once, across all hosts.
	ConcurrencyKey string
	// 1 unless given.
	ConcurrencyLimit int32
}

func (v *QueueNewJob) store(g *frame, at uint32) {
	g.Store(at, 8, Span(g.LowerString(v.Queue)))
	g.Store(at+8, 8, Span(g.LowerBytes(v.Payload)))
	g.Store(at+16, 8, Span(g.LowerString(v.ID)))
	g.Store(at+24, 8, Span(g.LowerString(v.Kind)))
	g.Store(at+32, 8, Span(LowerList(g, v.Metadata, 16, 4, func(g *frame, at uint32, v *TypesPair) {
		v.store(g, at)
	})))
	g.Store(at+40, 1, uint64(v.Priority))
	g.Store(at+48, 8, uint64(v.Delay))
	g.Store(at+56, 4, uint64(uint32(v.MaxAttempts)))
	g.Store(at+60, 8, Span(g.LowerString(v.DedupID)))
	g.Store(at+72, 8, uint64(v.DedupWindow))
	g.Store(at+80, 8, Span(g.LowerString(v.ConcurrencyKey)))
	g.Store(at+88, 4, uint64(uint32(v.ConcurrencyLimit)))
}

// QueueEnqueued is queue.enqueued.
type QueueEnqueued struct {
	// For a duplicate, the earlier job's id.
	ID string
	// Whether an earlier job holds the id or the dedup id, so that nothing was added.
	Duplicate bool
}

func (v *QueueEnqueued) load(g *frame, at uint32) {
	v.ID = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.Duplicate = uint32(g.Load(at+8, 1)) != 0
}

// QueueJob is queue.job.
//
// One attempt at a job.
type QueueJob struct {
	Queue    string
	ID       string
	Kind     string
	Payload  []byte
	Metadata []TypesPair
	Priority QueuePriority
	// Counts from 1.
	Attempt     int32
	MaxAttempts int32
	// What an earlier attempt saved, or empty.
	Checkpoint []byte
	EnqueuedAt time.Time
}

func (v *QueueJob) load(g *frame, at uint32) {
	v.Queue = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.ID = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
	v.Kind = g.LiftString(g.Load(at+16, 4), g.Load(at+20, 4))
	v.Payload = g.LiftBytes(g.Load(at+24, 4), g.Load(at+28, 4))
	v.Metadata = LiftList(g, g.Load(at+32, 4), g.Load(at+36, 4), 16, 4, func(g *frame, at uint32, v *TypesPair) {
		v.load(g, at)
	})
	v.Priority = QueuePriority(g.Case(g.Load(at+40, 1), 3))
	v.Attempt = int32(g.Load(at+44, 4))
	v.MaxAttempts = int32(g.Load(at+48, 4))
	v.Checkpoint = g.LiftBytes(g.Load(at+52, 4), g.Load(at+56, 4))
	v.EnqueuedAt = time.UnixMicro(int64(g.Load(at+64, 8))).UTC()
}

// QueueLease is queue.lease.
type QueueLease struct {
	Job QueueJob
	// Extends or settles this lease. Once the lease has ended, using it is `precondition`.
	Receipt string
	Until   time.Time
}

func (v *QueueLease) load(g *frame, at uint32) {
	v.Job.load(g, at)
	v.Receipt = g.LiftString(g.Load(at+72, 4), g.Load(at+76, 4))
	v.Until = time.UnixMicro(int64(g.Load(at+80, 8))).UTC()
}

// QueueFailedAttempt is queue.failed-attempt.
type QueueFailedAttempt struct {
	Attempt int32
	At      time.Time
	Error   string
}

func (v *QueueFailedAttempt) load(g *frame, at uint32) {
	v.Attempt = int32(g.Load(at, 4))
	v.At = time.UnixMicro(int64(g.Load(at+8, 8))).UTC()
	v.Error = g.LiftString(g.Load(at+16, 4), g.Load(at+20, 4))
}

// QueueJobStatus is queue.job-status.
//
// What is known of a job. In a `list`, errors, result, payload and checkpoint are empty.
type QueueJobStatus struct {
	Queue    string
	ID       string
	State    QueueState
	Kind     string
	Priority QueuePriority
	// Attempts started, the current one included.
	Attempts    int32
	MaxAttempts int32
	// Why the latest failed attempt failed. Empty once the job has succeeded.
	Error string
	// The latest failures, oldest first.
	Errors []QueueFailedAttempt
	Result []byte
	// None once it is past its retention.
	Payload        Option[[]byte]
	Checkpoint     []byte
	Progress       string
	Metadata       []TypesPair
	DedupID        string
	ConcurrencyKey string
	EnqueuedAt     time.Time
	VisibleAt      Option[time.Time]
	LeaseUntil     Option[time.Time]
	FinishedAt     Option[time.Time]
}

func (v *QueueJobStatus) load(g *frame, at uint32) {
	v.Queue = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.ID = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
	v.State = QueueState(g.Case(g.Load(at+16, 1), 6))
	v.Kind = g.LiftString(g.Load(at+20, 4), g.Load(at+24, 4))
	v.Priority = QueuePriority(g.Case(g.Load(at+28, 1), 3))
	v.Attempts = int32(g.Load(at+32, 4))
	v.MaxAttempts = int32(g.Load(at+36, 4))
	v.Error = g.LiftString(g.Load(at+40, 4), g.Load(at+44, 4))
	v.Errors = LiftList(g, g.Load(at+48, 4), g.Load(at+52, 4), 24, 8, func(g *frame, at uint32, v *QueueFailedAttempt) {
		v.load(g, at)
	})
	v.Result = g.LiftBytes(g.Load(at+56, 4), g.Load(at+60, 4))
	v.Payload.Some = g.Case(g.Load(at+64, 1), 2) == 1
	if v.Payload.Some {
		v.Payload.Value = g.LiftBytes(g.Load(at+68, 4), g.Load(at+72, 4))
	}
	v.Checkpoint = g.LiftBytes(g.Load(at+76, 4), g.Load(at+80, 4))
	v.Progress = g.LiftString(g.Load(at+84, 4), g.Load(at+88, 4))
	v.Metadata = LiftList(g, g.Load(at+92, 4), g.Load(at+96, 4), 16, 4, func(g *frame, at uint32, v *TypesPair) {
		v.load(g, at)
	})
	v.DedupID = g.LiftString(g.Load(at+100, 4), g.Load(at+104, 4))
	v.ConcurrencyKey = g.LiftString(g.Load(at+108, 4), g.Load(at+112, 4))
	v.EnqueuedAt = time.UnixMicro(int64(g.Load(at+120, 8))).UTC()
	v.VisibleAt.Some = g.Case(g.Load(at+128, 1), 2) == 1
	if v.VisibleAt.Some {
		v.VisibleAt.Value = time.UnixMicro(int64(g.Load(at+136, 8))).UTC()
	}
	v.LeaseUntil.Some = g.Case(g.Load(at+144, 1), 2) == 1
	if v.LeaseUntil.Some {
		v.LeaseUntil.Value = time.UnixMicro(int64(g.Load(at+152, 8))).UTC()
	}
	v.FinishedAt.Some = g.Case(g.Load(at+160, 1), 2) == 1
	if v.FinishedAt.Some {
		v.FinishedAt.Value = time.UnixMicro(int64(g.Load(at+168, 8))).UTC()
	}
}

// QueuePage is queue.page.
type QueuePage struct {
	Jobs []QueueJobStatus
	// Continues the list. Empty after the last page.
	Cursor string
}

func (v *QueuePage) load(g *frame, at uint32) {
	v.Jobs = LiftList(g, g.Load(at, 4), g.Load(at+4, 4), 176, 8, func(g *frame, at uint32, v *QueueJobStatus) {
		v.load(g, at)
	})
	v.Cursor = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
}

// QueueCounts is queue.counts.
//
// A queue's jobs by state. Finished jobs count while their status is kept.
type QueueCounts struct {
	Ready     int64
	Delayed   int64
	Leased    int64
	Succeeded int64
	Dead      int64
	Cancelled int64
	Paused    bool
	// How long the longest-waiting ready job has been visible.
	OldestAge time.Duration
}

func (v *QueueCounts) load(g *frame, at uint32) {
	v.Ready = int64(g.Load(at, 8))
	v.Delayed = int64(g.Load(at+8, 8))
	v.Leased = int64(g.Load(at+16, 8))
	v.Succeeded = int64(g.Load(at+24, 8))
	v.Dead = int64(g.Load(at+32, 8))
	v.Cancelled = int64(g.Load(at+40, 8))
	v.Paused = uint32(g.Load(at+48, 1)) != 0
	v.OldestAge = time.Duration(g.Load(at+56, 8))
}

//go:wasmimport kiln:host/queue@1.0.0 enqueue
func importQueueEnqueue(p0 uint32, p1 uint32)

// QueueEnqueue calls queue.enqueue.
//
// Adds a job, and returns after the commit.
func QueueEnqueue(job QueueNewJob) (QueueEnqueued, error) {
	var result Result[QueueEnqueued, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [2]uint64
	var at uint32
	at = g.Alloc(96, 8)
	flat[0] = uint64(at)
	job.store(g, at)
	at = g.Alloc(32, 8)
	flat[1] = uint64(at)
	importQueueEnqueue(uint32(flat[0]), uint32(flat[1]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/queue@1.0.0 enqueue-many
func importQueueEnqueueMany(p0 uint32, p1 uint32, p2 uint32)

// QueueEnqueueMany calls queue.enqueue-many.
//
// Adds jobs, of any queues, in order and in one commit. A malformed job fails alone.
func QueueEnqueueMany(jobs []QueueNewJob) ([]Result[QueueEnqueued, TypesError], error) {
	var result Result[[]Result[QueueEnqueued, TypesError], TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = LowerList(g, jobs, 96, 8, func(g *frame, at uint32, v *QueueNewJob) {
		v.store(g, at)
	})
	at = g.Alloc(32, 8)
	flat[2] = uint64(at)
	importQueueEnqueueMany(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = LiftList(g, g.Load(at+8, 4), g.Load(at+12, 4), 32, 8, func(g *frame, at uint32, v *Result[QueueEnqueued, TypesError]) {
			v.Failed = g.Case(g.Load(at, 1), 2) == 1
			if v.Failed {
				v.Err.load(g, at+8)
			} else {
				v.Value.load(g, at+8)
			}
		})
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/queue@1.0.0 dequeue
func importQueueDequeue(p0 uint32, p1 uint32, p2 uint32, p3 uint64, p4 uint64, p5 uint32)

// QueueDequeue calls queue.dequeue.
//
// Leases up to `max` jobs (1 unless given) for `lease` (30 s unless given). If there are none, it
// waits up to `wait` for one.
func QueueDequeue(queue string, maxArg int32, lease time.Duration, wait time.Duration) ([]QueueLease, error) {
	var result Result[[]QueueLease, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [6]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(queue)
	flat[2] = uint64(uint32(maxArg))
	flat[3] = uint64(lease)
	flat[4] = uint64(wait)
	at = g.Alloc(32, 8)
	flat[5] = uint64(at)
	importQueueDequeue(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), flat[3], flat[4], uint32(flat[5]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = LiftList(g, g.Load(at+8, 4), g.Load(at+12, 4), 88, 8, func(g *frame, at uint32, v *QueueLease) {
			v.load(g, at)
		})
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/queue@1.0.0 heartbeat
func importQueueHeartbeat(p0 uint32, p1 uint32, p2 uint64, p3 uint32, p4 uint32, p5 uint32, p6 uint32, p7 uint32, p8 uint32, p9 uint32)

// QueueHeartbeat calls queue.heartbeat.
//
// Extends a lease from now, and returns its new end. It also saves a checkpoint and progress, if given.
func QueueHeartbeat(receipt string, lease time.Duration, checkpoint Option[[]byte], progress Option[string]) (time.Time, error) {
	var result Result[time.Time, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [10]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(receipt)
	flat[2] = uint64(lease)
	flat[3] = Bit(checkpoint.Some)
	if checkpoint.Some {
		flat[4], flat[5] = g.LowerBytes(checkpoint.Value)
	}
	flat[6] = Bit(progress.Some)
	if progress.Some {
		flat[7], flat[8] = g.LowerString(progress.Value)
	}
	at = g.Alloc(32, 8)
	flat[9] = uint64(at)
	importQueueHeartbeat(uint32(flat[0]), uint32(flat[1]), flat[2], uint32(flat[3]), uint32(flat[4]), uint32(flat[5]), uint32(flat[6]), uint32(flat[7]), uint32(flat[8]), uint32(flat[9]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = time.UnixMicro(int64(g.Load(at+8, 8))).UTC()
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/queue@1.0.0 ack
func importQueueAck(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32)

// QueueAck calls queue.ack.
//
// Finishes a job. Like every settlement it is final, and succeeds again if it is repeated.
func QueueAck(receipt string, resultArg []byte) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [5]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(receipt)
	flat[2], flat[3] = g.LowerBytes(resultArg)
	at = g.Alloc(32, 8)
	flat[4] = uint64(at)
	importQueueAck(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}

//go:wasmimport kiln:host/queue@1.0.0 nack
func importQueueNack(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint64, p6 uint32, p7 uint32)

// QueueNack calls queue.nack.
//
// Spends an attempt. The job retries after `delay` or else a backoff, unless that was its last attempt
// or `permanent` is set: then it is dead.
func QueueNack(receipt string, reason string, delay Option[time.Duration], permanent bool) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [8]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(receipt)
	flat[2], flat[3] = g.LowerString(reason)
	flat[4] = Bit(delay.Some)
	if delay.Some {
		flat[5] = uint64(delay.Value)
	}
	flat[6] = Bit(permanent)
	at = g.Alloc(32, 8)
	flat[7] = uint64(at)
	importQueueNack(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), flat[5], uint32(flat[6]), uint32(flat[7]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}

//go:wasmimport kiln:host/queue@1.0.0 snooze
func importQueueSnooze(p0 uint32, p1 uint32, p2 uint64, p3 uint32)

// QueueSnooze calls queue.snooze.
//
// Delays a job without spending an attempt.
func QueueSnooze(receipt string, delay time.Duration) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [4]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(receipt)
	flat[2] = uint64(delay)
	at = g.Alloc(32, 8)
	flat[3] = uint64(at)
	importQueueSnooze(uint32(flat[0]), uint32(flat[1]), flat[2], uint32(flat[3]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}

//go:wasmimport kiln:host/queue@1.0.0 release
func importQueueRelease(p0 uint32, p1 uint32, p2 uint32)

// QueueRelease calls queue.release.
//
// Gives a job back at once. It keeps its place, and no attempt is spent.
func QueueRelease(receipt string) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(receipt)
	at = g.Alloc(32, 8)
	flat[2] = uint64(at)
	importQueueRelease(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}

//go:wasmimport kiln:host/queue@1.0.0 cancel
func importQueueCancel(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32)

// QueueCancel calls queue.cancel.
//
// Finishes a job that is waiting or running, and returns false if it had finished already. An unknown
// job is `not-found`.
func QueueCancel(queue string, id string) (bool, error) {
	var result Result[bool, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [5]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(queue)
	flat[2], flat[3] = g.LowerString(id)
	at = g.Alloc(32, 8)
	flat[4] = uint64(at)
	importQueueCancel(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = uint32(g.Load(at+8, 1)) != 0
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/queue@1.0.0 status
func importQueueStatus(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32)

// QueueStatus calls queue.status.
//
// Describes a job. One that is unknown, or past its retention, is `not-found`.
func QueueStatus(queue string, id string) (QueueJobStatus, error) {
	var result Result[QueueJobStatus, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [5]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(queue)
	flat[2], flat[3] = g.LowerString(id)
	at = g.Alloc(184, 8)
	flat[4] = uint64(at)
	importQueueStatus(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/queue@1.0.0 wait
func importQueueWait(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint64, p5 uint32)

// QueueWait calls queue.wait.
//
// Is `status`, once the job has finished or `timeout` (30 s unless given) has passed.
func QueueWait(queue string, id string, timeout time.Duration) (QueueJobStatus, error) {
	var result Result[QueueJobStatus, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [6]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(queue)
	flat[2], flat[3] = g.LowerString(id)
	flat[4] = uint64(timeout)
	at = g.Alloc(184, 8)
	flat[5] = uint64(at)
	importQueueWait(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), flat[4], uint32(flat[5]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/queue@1.0.0 list
func importQueueList(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint32, p7 uint32)

// QueueList calls queue.list.
//
// Lists a queue's jobs by id. The first page has an empty cursor, and a limit of 0 is 100.
func QueueList(queue string, state Option[QueueState], cursor string, limit int32) (QueuePage, error) {
	var result Result[QueuePage, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [8]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(queue)
	flat[2] = Bit(state.Some)
	if state.Some {
		flat[3] = uint64(state.Value)
	}
	flat[4], flat[5] = g.LowerString(cursor)
	flat[6] = uint64(uint32(limit))
	at = g.Alloc(32, 8)
	flat[7] = uint64(at)
	importQueueList(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]), uint32(flat[6]), uint32(flat[7]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/queue@1.0.0 stats
func importQueueStats(p0 uint32, p1 uint32, p2 uint32)

// QueueStats calls queue.stats.
func QueueStats(queue string) (QueueCounts, error) {
	var result Result[QueueCounts, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(queue)
	at = g.Alloc(72, 8)
	flat[2] = uint64(at)
	importQueueStats(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

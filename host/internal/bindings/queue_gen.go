// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

// queuePriority is queue.priority.
//
// Visible jobs leave by priority, then first in, first out.
type queuePriority uint8

const (
	queuePriorityNormal queuePriority = 0
	queuePriorityHigh   queuePriority = 1
	queuePriorityLow    queuePriority = 2
)

// queuePriorityNames holds the WIT name of each case.
var queuePriorityNames = []string{"normal", "high", "low"}

// queueState is queue.state.
type queueState uint8

const (
	queueStateReady queueState = 0
	// Also a job that is snoozed or waits for a retry.
	queueStateDelayed   queueState = 1
	queueStateLeased    queueState = 2
	queueStateSucceeded queueState = 3
	queueStateDead      queueState = 4
	queueStateCancelled queueState = 5
)

// queueStateNames holds the WIT name of each case.
var queueStateNames = []string{"ready", "delayed", "leased", "succeeded", "dead", "cancelled"}

// queueNewJob is queue.new-job.
type queueNewJob struct {
	Queue string
	// Up to 1 MiB.
	Payload []byte
	// Makes the enqueue idempotent for as long as the job's status is kept. Generated unless given.
	ID string
	// A label on which a consumer can route.
	Kind     string
	Metadata []typesPair
	Priority queuePriority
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

func (v *queueNewJob) load(g *abi.Guest, at uint32) {
	v.Queue = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.Payload = g.LiftBytes(g.Load(at+8, 4), g.Load(at+12, 4))
	v.ID = g.LiftString(g.Load(at+16, 4), g.Load(at+20, 4))
	v.Kind = g.LiftString(g.Load(at+24, 4), g.Load(at+28, 4))
	v.Metadata = abi.LiftList(g, g.Load(at+32, 4), g.Load(at+36, 4), 16, 4, func(g *abi.Guest, at uint32, v *typesPair) {
		v.load(g, at)
	})
	v.Priority = queuePriority(g.Case(g.Load(at+40, 1), 3))
	v.Delay = time.Duration(g.Load(at+48, 8))
	v.MaxAttempts = int32(g.Load(at+56, 4))
	v.DedupID = g.LiftString(g.Load(at+60, 4), g.Load(at+64, 4))
	v.DedupWindow = time.Duration(g.Load(at+72, 8))
	v.ConcurrencyKey = g.LiftString(g.Load(at+80, 4), g.Load(at+84, 4))
	v.ConcurrencyLimit = int32(g.Load(at+88, 4))
}

// queueEnqueued is queue.enqueued.
type queueEnqueued struct {
	// For a duplicate, the earlier job's id.
	ID string
	// Whether an earlier job holds the id or the dedup id, so that nothing was added.
	Duplicate bool
}

func (v *queueEnqueued) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(g.LowerString(v.ID)))
	g.Store(at+8, 1, abi.Bit(v.Duplicate))
}

// queueJob is queue.job.
//
// One attempt at a job.
type queueJob struct {
	Queue    string
	ID       string
	Kind     string
	Payload  []byte
	Metadata []typesPair
	Priority queuePriority
	// Counts from 1.
	Attempt     int32
	MaxAttempts int32
	// What an earlier attempt saved, or empty.
	Checkpoint []byte
	EnqueuedAt time.Time
}

func (v *queueJob) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(g.LowerString(v.Queue)))
	g.Store(at+8, 8, abi.Span(g.LowerString(v.ID)))
	g.Store(at+16, 8, abi.Span(g.LowerString(v.Kind)))
	g.Store(at+24, 8, abi.Span(g.LowerBytes(v.Payload)))
	g.Store(at+32, 8, abi.Span(abi.LowerList(g, v.Metadata, 16, 4, func(g *abi.Guest, at uint32, v *typesPair) {
		v.store(g, at)
	})))
	g.Store(at+40, 1, uint64(v.Priority))
	g.Store(at+44, 4, uint64(uint32(v.Attempt)))
	g.Store(at+48, 4, uint64(uint32(v.MaxAttempts)))
	g.Store(at+52, 8, abi.Span(g.LowerBytes(v.Checkpoint)))
	g.Store(at+64, 8, uint64(v.EnqueuedAt.UnixMicro()))
}

// queueLease is queue.lease.
type queueLease struct {
	Job queueJob
	// Extends or settles this lease. Once the lease has ended, using it is `precondition`.
	Receipt string
	Until   time.Time
}

func (v *queueLease) store(g *abi.Guest, at uint32) {
	v.Job.store(g, at)
	g.Store(at+72, 8, abi.Span(g.LowerString(v.Receipt)))
	g.Store(at+80, 8, uint64(v.Until.UnixMicro()))
}

// queueFailedAttempt is queue.failed-attempt.
type queueFailedAttempt struct {
	Attempt int32
	At      time.Time
	Error   string
}

func (v *queueFailedAttempt) store(g *abi.Guest, at uint32) {
	g.Store(at, 4, uint64(uint32(v.Attempt)))
	g.Store(at+8, 8, uint64(v.At.UnixMicro()))
	g.Store(at+16, 8, abi.Span(g.LowerString(v.Error)))
}

// queueJobStatus is queue.job-status.
//
// What is known of a job. In a `list`, errors, result, payload and checkpoint are empty.
type queueJobStatus struct {
	Queue    string
	ID       string
	State    queueState
	Kind     string
	Priority queuePriority
	// Attempts started, the current one included.
	Attempts    int32
	MaxAttempts int32
	// Why the latest failed attempt failed. Empty once the job has succeeded.
	Error string
	// The latest failures, oldest first.
	Errors []queueFailedAttempt
	Result []byte
	// None once it is past its retention.
	Payload        abi.Option[[]byte]
	Checkpoint     []byte
	Progress       string
	Metadata       []typesPair
	DedupID        string
	ConcurrencyKey string
	EnqueuedAt     time.Time
	VisibleAt      abi.Option[time.Time]
	LeaseUntil     abi.Option[time.Time]
	FinishedAt     abi.Option[time.Time]
}

func (v *queueJobStatus) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(g.LowerString(v.Queue)))
	g.Store(at+8, 8, abi.Span(g.LowerString(v.ID)))
	g.Store(at+16, 1, uint64(v.State))
	g.Store(at+20, 8, abi.Span(g.LowerString(v.Kind)))
	g.Store(at+28, 1, uint64(v.Priority))
	g.Store(at+32, 4, uint64(uint32(v.Attempts)))
	g.Store(at+36, 4, uint64(uint32(v.MaxAttempts)))
	g.Store(at+40, 8, abi.Span(g.LowerString(v.Error)))
	g.Store(at+48, 8, abi.Span(abi.LowerList(g, v.Errors, 24, 8, func(g *abi.Guest, at uint32, v *queueFailedAttempt) {
		v.store(g, at)
	})))
	g.Store(at+56, 8, abi.Span(g.LowerBytes(v.Result)))
	g.Store(at+64, 1, abi.Bit(v.Payload.Some))
	if v.Payload.Some {
		g.Store(at+68, 8, abi.Span(g.LowerBytes(v.Payload.Value)))
	}
	g.Store(at+76, 8, abi.Span(g.LowerBytes(v.Checkpoint)))
	g.Store(at+84, 8, abi.Span(g.LowerString(v.Progress)))
	g.Store(at+92, 8, abi.Span(abi.LowerList(g, v.Metadata, 16, 4, func(g *abi.Guest, at uint32, v *typesPair) {
		v.store(g, at)
	})))
	g.Store(at+100, 8, abi.Span(g.LowerString(v.DedupID)))
	g.Store(at+108, 8, abi.Span(g.LowerString(v.ConcurrencyKey)))
	g.Store(at+120, 8, uint64(v.EnqueuedAt.UnixMicro()))
	g.Store(at+128, 1, abi.Bit(v.VisibleAt.Some))
	if v.VisibleAt.Some {
		g.Store(at+136, 8, uint64(v.VisibleAt.Value.UnixMicro()))
	}
	g.Store(at+144, 1, abi.Bit(v.LeaseUntil.Some))
	if v.LeaseUntil.Some {
		g.Store(at+152, 8, uint64(v.LeaseUntil.Value.UnixMicro()))
	}
	g.Store(at+160, 1, abi.Bit(v.FinishedAt.Some))
	if v.FinishedAt.Some {
		g.Store(at+168, 8, uint64(v.FinishedAt.Value.UnixMicro()))
	}
}

// queuePage is queue.page.
type queuePage struct {
	Jobs []queueJobStatus
	// Continues the list. Empty after the last page.
	Cursor string
}

func (v *queuePage) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(abi.LowerList(g, v.Jobs, 176, 8, func(g *abi.Guest, at uint32, v *queueJobStatus) {
		v.store(g, at)
	})))
	g.Store(at+8, 8, abi.Span(g.LowerString(v.Cursor)))
}

// queueCounts is queue.counts.
//
// A queue's jobs by state. Finished jobs count while their status is kept.
type queueCounts struct {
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

func (v *queueCounts) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, uint64(v.Ready))
	g.Store(at+8, 8, uint64(v.Delayed))
	g.Store(at+16, 8, uint64(v.Leased))
	g.Store(at+24, 8, uint64(v.Succeeded))
	g.Store(at+32, 8, uint64(v.Dead))
	g.Store(at+40, 8, uint64(v.Cancelled))
	g.Store(at+48, 1, abi.Bit(v.Paused))
	g.Store(at+56, 8, uint64(v.OldestAge))
}

func queueImports() []runtime.Import {
	blocks := queueHost{}.policy().blocks
	return []runtime.Import{
		{
			Module: "kiln:host/queue@1.0.0", Name: "enqueue", Blocks: blocks, Func: serveQueueEnqueue,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/queue@1.0.0", Name: "enqueue-many", Blocks: blocks, Func: serveQueueEnqueueMany,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/queue@1.0.0", Name: "dequeue", Blocks: blocks, Func: serveQueueDequeue,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI64, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/queue@1.0.0", Name: "heartbeat", Blocks: blocks, Func: serveQueueHeartbeat,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/queue@1.0.0", Name: "ack", Blocks: blocks, Func: serveQueueAck,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/queue@1.0.0", Name: "nack", Blocks: blocks, Func: serveQueueNack,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/queue@1.0.0", Name: "snooze", Blocks: blocks, Func: serveQueueSnooze,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/queue@1.0.0", Name: "release", Blocks: blocks, Func: serveQueueRelease,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/queue@1.0.0", Name: "cancel", Blocks: blocks, Func: serveQueueCancel,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/queue@1.0.0", Name: "status", Blocks: blocks, Func: serveQueueStatus,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/queue@1.0.0", Name: "wait", Blocks: blocks, Func: serveQueueWait,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/queue@1.0.0", Name: "list", Blocks: blocks, Func: serveQueueList,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/queue@1.0.0", Name: "stats", Blocks: blocks, Func: serveQueueStats,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
	}
}

func serveQueueEnqueue(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Job queueNewJob
	}
	at = g.Address(flat[0], 96, 8)
	params.Job.load(g, at)
	at = g.Address(flat[1], 32, 8)
	var result abi.Result[queueEnqueued, typesError]
	ctx, err := scope.admit(in, queueHost{}.policy())
	if err == nil {
		result.Value, err = queueHost{scope}.Enqueue(ctx, params.Job)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		result.Value.store(g, at+8)
	}
	return g.End()
}

func serveQueueEnqueueMany(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Jobs []queueNewJob
	}
	params.Jobs = abi.LiftList(g, flat[0], flat[1], 96, 8, func(g *abi.Guest, at uint32, v *queueNewJob) {
		v.load(g, at)
	})
	at = g.Address(flat[2], 32, 8)
	var result abi.Result[[]abi.Result[queueEnqueued, typesError], typesError]
	ctx, err := scope.admit(in, queueHost{}.policy())
	if err == nil {
		result.Value, err = queueHost{scope}.EnqueueMany(ctx, params.Jobs)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 8, abi.Span(abi.LowerList(g, result.Value, 32, 8, func(g *abi.Guest, at uint32, v *abi.Result[queueEnqueued, typesError]) {
			g.Store(at, 1, abi.Bit(v.Failed))
			if v.Failed {
				v.Err.store(g, at+8)
			} else {
				v.Value.store(g, at+8)
			}
		})))
	}
	return g.End()
}

func serveQueueDequeue(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Queue string
		Max   int32
		Lease time.Duration
		Wait  time.Duration
	}
	params.Queue = g.LiftString(flat[0], flat[1])
	params.Max = int32(flat[2])
	params.Lease = time.Duration(flat[3])
	params.Wait = time.Duration(flat[4])
	at = g.Address(flat[5], 32, 8)
	var result abi.Result[[]queueLease, typesError]
	ctx, err := scope.admit(in, queueHost{}.policy())
	if err == nil {
		result.Value, err = queueHost{scope}.Dequeue(ctx, params.Queue, params.Max, params.Lease, params.Wait)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 8, abi.Span(abi.LowerList(g, result.Value, 88, 8, func(g *abi.Guest, at uint32, v *queueLease) {
			v.store(g, at)
		})))
	}
	return g.End()
}

func serveQueueHeartbeat(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Receipt    string
		Lease      time.Duration
		Checkpoint abi.Option[[]byte]
		Progress   abi.Option[string]
	}
	params.Receipt = g.LiftString(flat[0], flat[1])
	params.Lease = time.Duration(flat[2])
	params.Checkpoint.Some = g.Case(flat[3], 2) == 1
	if params.Checkpoint.Some {
		params.Checkpoint.Value = g.LiftBytes(flat[4], flat[5])
	}
	params.Progress.Some = g.Case(flat[6], 2) == 1
	if params.Progress.Some {
		params.Progress.Value = g.LiftString(flat[7], flat[8])
	}
	at = g.Address(flat[9], 32, 8)
	var result abi.Result[time.Time, typesError]
	ctx, err := scope.admit(in, queueHost{}.policy())
	if err == nil {
		result.Value, err = queueHost{scope}.Heartbeat(ctx, params.Receipt, params.Lease, params.Checkpoint, params.Progress)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 8, uint64(result.Value.UnixMicro()))
	}
	return g.End()
}

func serveQueueAck(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Receipt string
		Result  []byte
	}
	params.Receipt = g.LiftString(flat[0], flat[1])
	params.Result = g.LiftBytes(flat[2], flat[3])
	at = g.Address(flat[4], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, queueHost{}.policy())
	if err == nil {
		err = queueHost{scope}.Ack(ctx, params.Receipt, params.Result)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	}
	return g.End()
}

func serveQueueNack(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Receipt   string
		Reason    string
		Delay     abi.Option[time.Duration]
		Permanent bool
	}
	params.Receipt = g.LiftString(flat[0], flat[1])
	params.Reason = g.LiftString(flat[2], flat[3])
	params.Delay.Some = g.Case(flat[4], 2) == 1
	if params.Delay.Some {
		params.Delay.Value = time.Duration(flat[5])
	}
	params.Permanent = uint32(flat[6]) != 0
	at = g.Address(flat[7], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, queueHost{}.policy())
	if err == nil {
		err = queueHost{scope}.Nack(ctx, params.Receipt, params.Reason, params.Delay, params.Permanent)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	}
	return g.End()
}

func serveQueueSnooze(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Receipt string
		Delay   time.Duration
	}
	params.Receipt = g.LiftString(flat[0], flat[1])
	params.Delay = time.Duration(flat[2])
	at = g.Address(flat[3], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, queueHost{}.policy())
	if err == nil {
		err = queueHost{scope}.Snooze(ctx, params.Receipt, params.Delay)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	}
	return g.End()
}

func serveQueueRelease(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Receipt string
	}
	params.Receipt = g.LiftString(flat[0], flat[1])
	at = g.Address(flat[2], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, queueHost{}.policy())
	if err == nil {
		err = queueHost{scope}.Release(ctx, params.Receipt)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	}
	return g.End()
}

func serveQueueCancel(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Queue string
		ID    string
	}
	params.Queue = g.LiftString(flat[0], flat[1])
	params.ID = g.LiftString(flat[2], flat[3])
	at = g.Address(flat[4], 32, 8)
	var result abi.Result[bool, typesError]
	ctx, err := scope.admit(in, queueHost{}.policy())
	if err == nil {
		result.Value, err = queueHost{scope}.Cancel(ctx, params.Queue, params.ID)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 1, abi.Bit(result.Value))
	}
	return g.End()
}

func serveQueueStatus(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Queue string
		ID    string
	}
	params.Queue = g.LiftString(flat[0], flat[1])
	params.ID = g.LiftString(flat[2], flat[3])
	at = g.Address(flat[4], 184, 8)
	var result abi.Result[queueJobStatus, typesError]
	ctx, err := scope.admit(in, queueHost{}.policy())
	if err == nil {
		result.Value, err = queueHost{scope}.Status(ctx, params.Queue, params.ID)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		result.Value.store(g, at+8)
	}
	return g.End()
}

func serveQueueWait(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Queue   string
		ID      string
		Timeout time.Duration
	}
	params.Queue = g.LiftString(flat[0], flat[1])
	params.ID = g.LiftString(flat[2], flat[3])
	params.Timeout = time.Duration(flat[4])
	at = g.Address(flat[5], 184, 8)
	var result abi.Result[queueJobStatus, typesError]
	ctx, err := scope.admit(in, queueHost{}.policy())
	if err == nil {
		result.Value, err = queueHost{scope}.Wait(ctx, params.Queue, params.ID, params.Timeout)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		result.Value.store(g, at+8)
	}
	return g.End()
}

func serveQueueList(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Queue  string
		State  abi.Option[queueState]
		Cursor string
		Limit  int32
	}
	params.Queue = g.LiftString(flat[0], flat[1])
	params.State.Some = g.Case(flat[2], 2) == 1
	if params.State.Some {
		params.State.Value = queueState(g.Case(flat[3], 6))
	}
	params.Cursor = g.LiftString(flat[4], flat[5])
	params.Limit = int32(flat[6])
	at = g.Address(flat[7], 32, 8)
	var result abi.Result[queuePage, typesError]
	ctx, err := scope.admit(in, queueHost{}.policy())
	if err == nil {
		result.Value, err = queueHost{scope}.List(ctx, params.Queue, params.State, params.Cursor, params.Limit)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		result.Value.store(g, at+8)
	}
	return g.End()
}

func serveQueueStats(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Queue string
	}
	params.Queue = g.LiftString(flat[0], flat[1])
	at = g.Address(flat[2], 72, 8)
	var result abi.Result[queueCounts, typesError]
	ctx, err := scope.admit(in, queueHost{}.policy())
	if err == nil {
		result.Value, err = queueHost{scope}.Stats(ctx, params.Queue)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		result.Value.store(g, at+8)
	}
	return g.End()
}

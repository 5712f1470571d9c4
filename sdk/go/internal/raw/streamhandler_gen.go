// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

import (
	"time"
)

// StreamHandlerBatch is stream-handler.batch.
//
// Records in order, all of one partition. None has been handled by the group before.
type StreamHandlerBatch struct {
	Name  string
	Group string
	// The consumer's name for an inbox of the handler's own, such as the one in its SQL database.
	Inbox   string
	Records []StreamsStoredRecord
}

func (v *StreamHandlerBatch) lift(g *frame, flat []uint64) {
	v.Name = g.LiftString(flat[0], flat[1])
	v.Group = g.LiftString(flat[2], flat[3])
	v.Inbox = g.LiftString(flat[4], flat[5])
	v.Records = LiftList(g, flat[6], flat[7], 96, 8, func(g *frame, at uint32, v *StreamsStoredRecord) {
		v.load(g, at)
	})
}

// StreamHandlerSetback is stream-handler.setback.
type StreamHandlerSetback struct {
	Failure TypesFailure
	// The index of the record that failed, if all before it were handled. Without one, the host finds
	// the record by delivering them one at a time.
	At Option[uint32]
	// No later attempt can succeed, as when the record cannot be decoded.
	Permanent bool
}

func (v *StreamHandlerSetback) store(g *frame, at uint32) {
	v.Failure.store(g, at)
	g.Store(at+16, 1, Bit(v.At.Some))
	if v.At.Some {
		g.Store(at+20, 4, uint64(v.At.Value))
	}
	g.Store(at+24, 1, Bit(v.Permanent))
}

// StreamHandlerHandle implements stream-handler.handle.
//
// `timeout` is how long the call may still run, or 0 if there is no limit.
var StreamHandlerHandle func(batch StreamHandlerBatch, timeout time.Duration) Result[struct{}, StreamHandlerSetback]

//go:wasmexport kiln:host/stream-handler@1.0.0#handle
func exportStreamHandlerHandle(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint32, p7 uint32, p8 uint64) uint32 {
	g := enter()
	if StreamHandlerHandle == nil {
		panic(NoHandler)
	}
	flat := [9]uint64{uint64(p0), uint64(p1), uint64(p2), uint64(p3), uint64(p4), uint64(p5), uint64(p6), uint64(p7), p8}
	var at uint32
	var params struct {
		Batch   StreamHandlerBatch
		Timeout time.Duration
	}
	params.Batch.lift(g, flat[0:])
	params.Timeout = time.Duration(flat[8])
	g.end()
	result := StreamHandlerHandle(params.Batch, params.Timeout)
	g = begin()
	at = g.Alloc(32, 4)
	flat[0] = uint64(at)
	g.Store(at, 1, Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+4)
	}
	g.end()
	return uint32(flat[0])
}

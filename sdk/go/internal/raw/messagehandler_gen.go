// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

import (
	"time"
)

// MessageHandlerEvent is message-handler.event.
type MessageHandlerEvent struct {
	Case MessageHandlerEventCase
	// A published payload.
	Message      []byte
	Invalidation PubsubInvalidation
}

// MessageHandlerEventCase says which field of a MessageHandlerEvent counts.
type MessageHandlerEventCase uint8

const (
	// A published payload.
	MessageHandlerEventMessage      MessageHandlerEventCase = 0
	MessageHandlerEventInvalidation MessageHandlerEventCase = 1
	// Messages may have been missed, so the real state must be read. It comes on every connect,
	// reconnect and overflow.
	MessageHandlerEventResync MessageHandlerEventCase = 2
)

func (v *MessageHandlerEvent) lift(g *frame, flat []uint64) {
	v.Case = MessageHandlerEventCase(g.Case(flat[0], 3))
	switch v.Case {
	case MessageHandlerEventMessage:
		v.Message = g.LiftBytes(flat[1], flat[2])
	case MessageHandlerEventInvalidation:
		v.Invalidation.lift(g, flat[1:])
	}
}

// MessageHandlerHandle implements message-handler.handle.
//
// Handles an event on one host. A failure is logged, and nothing is retried. `timeout` is how long
// the call may still run, or 0 if there is no limit.
var MessageHandlerHandle func(topic string, event MessageHandlerEvent, timeout time.Duration) Result[struct{}, TypesFailure]

//go:wasmexport kiln:host/message-handler@1.0.0#handle
func exportMessageHandlerHandle(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint32, p7 uint32, p8 uint32, p9 uint64) uint32 {
	g := enter()
	if MessageHandlerHandle == nil {
		panic(NoHandler)
	}
	flat := [10]uint64{uint64(p0), uint64(p1), uint64(p2), uint64(p3), uint64(p4), uint64(p5), uint64(p6), uint64(p7), uint64(p8), p9}
	var at uint32
	var params struct {
		Topic   string
		Event   MessageHandlerEvent
		Timeout time.Duration
	}
	params.Topic = g.LiftString(flat[0], flat[1])
	params.Event.lift(g, flat[2:])
	params.Timeout = time.Duration(flat[9])
	g.end()
	result := MessageHandlerHandle(params.Topic, params.Event, params.Timeout)
	g = begin()
	at = g.Alloc(20, 4)
	flat[0] = uint64(at)
	g.Store(at, 1, Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+4)
	}
	g.end()
	return uint32(flat[0])
}

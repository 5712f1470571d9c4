// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"cmp"
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

// messageHandlerEvent is message-handler.event.
type messageHandlerEvent struct {
	Case messageHandlerEventCase
	// A published payload.
	Message      []byte
	Invalidation pubsubInvalidation
}

// messageHandlerEventCase says which field of a messageHandlerEvent counts.
type messageHandlerEventCase uint8

const (
	// A published payload.
	messageHandlerEventMessage      messageHandlerEventCase = 0
	messageHandlerEventInvalidation messageHandlerEventCase = 1
	// Messages may have been missed, so the real state must be read. It comes on every connect,
	// reconnect and overflow.
	messageHandlerEventResync messageHandlerEventCase = 2
)

func (v *messageHandlerEvent) lower(g *abi.Guest, flat []uint64) {
	flat[0] = uint64(v.Case)
	switch v.Case {
	case messageHandlerEventMessage:
		flat[1], flat[2] = g.LowerBytes(v.Message)
	case messageHandlerEventInvalidation:
		v.Invalidation.lower(g, flat[1:])
	}
}

const messageHandlerHandleExport = "kiln:host/message-handler@1.0.0#handle"

func messageHandlerExports() []abi.Export {
	return []abi.Export{
		{
			Name:    messageHandlerHandleExport,
			Params:  []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64},
			Results: []api.ValueType{api.ValueTypeI32},
		},
		{Name: abi.PostReturnPrefix + messageHandlerHandleExport, Params: []api.ValueType{api.ValueTypeI32}},
	}
}

func callMessageHandlerHandle(in *runtime.Instance, topic string, event messageHandlerEvent, timeout time.Duration) (result abi.Result[struct{}, typesFailure], err error) {
	_, g := enter(in)
	var flat [10]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(topic)
	event.lower(g, flat[2:])
	flat[9] = uint64(timeout)
	if err := g.Call(messageHandlerHandleExport, flat[:]); err != nil {
		return result, err
	}
	at = g.Address(flat[0], 20, 4)
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+4)
	}
	return result, cmp.Or(g.Return(abi.PostReturnPrefix+messageHandlerHandleExport, flat[:1]), g.Refusal())
}

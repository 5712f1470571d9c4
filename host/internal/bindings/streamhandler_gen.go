// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"cmp"
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

// streamHandlerBatch is stream-handler.batch.
//
// Records in order, all of one partition. None has been handled by the group before.
type streamHandlerBatch struct {
	Name  string
	Group string
	// The consumer's name for an inbox of the handler's own, such as the one in its SQL database.
	Inbox   string
	Records []streamsStoredRecord
}

func (v *streamHandlerBatch) lower(g *abi.Guest, flat []uint64) {
	flat[0], flat[1] = g.LowerString(v.Name)
	flat[2], flat[3] = g.LowerString(v.Group)
	flat[4], flat[5] = g.LowerString(v.Inbox)
	flat[6], flat[7] = abi.LowerList(g, v.Records, 96, 8, func(g *abi.Guest, at uint32, v *streamsStoredRecord) {
		v.store(g, at)
	})
}

// streamHandlerSetback is stream-handler.setback.
type streamHandlerSetback struct {
	Failure typesFailure
	// The index of the record that failed, if all before it were handled. Without one, the host finds
	// the record by delivering them one at a time.
	At abi.Option[uint32]
	// No later attempt can succeed, as when the record cannot be decoded.
	Permanent bool
}

func (v *streamHandlerSetback) load(g *abi.Guest, at uint32) {
	v.Failure.load(g, at)
	v.At.Some = g.Case(g.Load(at+16, 1), 2) == 1
	if v.At.Some {
		v.At.Value = uint32(g.Load(at+20, 4))
	}
	v.Permanent = uint32(g.Load(at+24, 1)) != 0
}

const streamHandlerHandleExport = "kiln:host/stream-handler@1.0.0#handle"

func streamHandlerExports() []abi.Export {
	return []abi.Export{
		{
			Name:    streamHandlerHandleExport,
			Params:  []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64},
			Results: []api.ValueType{api.ValueTypeI32},
		},
		{Name: abi.PostReturnPrefix + streamHandlerHandleExport, Params: []api.ValueType{api.ValueTypeI32}},
	}
}

func callStreamHandlerHandle(in *runtime.Instance, batch streamHandlerBatch, timeout time.Duration) (result abi.Result[struct{}, streamHandlerSetback], err error) {
	_, g := enter(in)
	var flat [9]uint64
	var at uint32
	batch.lower(g, flat[0:])
	flat[8] = uint64(timeout)
	if err := g.Call(streamHandlerHandleExport, flat[:]); err != nil {
		return result, err
	}
	at = g.Address(flat[0], 32, 4)
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+4)
	}
	return result, cmp.Or(g.Return(abi.PostReturnPrefix+streamHandlerHandleExport, flat[:1]), g.Refusal())
}

// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"cmp"

	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

// lifecycleHandler is lifecycle.handler.
//
// A handler that the guest has.
type lifecycleHandler struct {
	// "http", "job", "message" or "stream".
	Trigger string
	// The queue, topic or stream that it handles. Empty for HTTP.
	Name string
}

func (v *lifecycleHandler) load(g *abi.Guest, at uint32) {
	v.Trigger = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.Name = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
}

const lifecycleInitExport = "kiln:host/lifecycle@1.0.0#init"

func lifecycleExports() []abi.Export {
	return []abi.Export{
		{
			Name:    lifecycleInitExport,
			Params:  []api.ValueType{api.ValueTypeI32, api.ValueTypeI32},
			Results: []api.ValueType{api.ValueTypeI32},
		},
		{Name: abi.PostReturnPrefix + lifecycleInitExport, Params: []api.ValueType{api.ValueTypeI32}},
	}
}

func callLifecycleInit(in *runtime.Instance, input []byte) (result abi.Result[[]lifecycleHandler, typesFailure], err error) {
	_, g := enter(in)
	var flat [2]uint64
	var at uint32
	flat[0], flat[1] = g.LowerBytes(input)
	if err := g.Call(lifecycleInitExport, flat[:]); err != nil {
		return result, err
	}
	at = g.Address(flat[0], 20, 4)
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+4)
	} else {
		result.Value = abi.LiftList(g, g.Load(at+4, 4), g.Load(at+8, 4), 16, 4, func(g *abi.Guest, at uint32, v *lifecycleHandler) {
			v.load(g, at)
		})
	}
	return result, cmp.Or(g.Return(abi.PostReturnPrefix+lifecycleInitExport, flat[:1]), g.Refusal())
}

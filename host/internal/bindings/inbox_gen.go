// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

func inboxImports() []runtime.Import {
	blocks := inboxHost{}.policy().blocks
	return []runtime.Import{
		{
			Module: "kiln:host/inbox@1.0.0", Name: "first", Blocks: blocks, Func: serveInboxFirst,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/inbox@1.0.0", Name: "seen", Blocks: blocks, Func: serveInboxSeen,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
	}
}

func serveInboxFirst(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Consumer string
		ID       string
	}
	params.Consumer = g.LiftString(flat[0], flat[1])
	params.ID = g.LiftString(flat[2], flat[3])
	at = g.Address(flat[4], 32, 8)
	var result abi.Result[bool, typesError]
	ctx, err := scope.admit(in, inboxHost{}.policy())
	if err == nil {
		result.Value, err = inboxHost{scope}.First(ctx, params.Consumer, params.ID)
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

func serveInboxSeen(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Consumer string
		ID       string
	}
	params.Consumer = g.LiftString(flat[0], flat[1])
	params.ID = g.LiftString(flat[2], flat[3])
	at = g.Address(flat[4], 32, 8)
	var result abi.Result[bool, typesError]
	ctx, err := scope.admit(in, inboxHost{}.policy())
	if err == nil {
		result.Value, err = inboxHost{scope}.Seen(ctx, params.Consumer, params.ID)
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

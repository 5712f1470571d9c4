// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

func jobImports() []runtime.Import {
	blocks := jobHost{}.policy().blocks
	return []runtime.Import{
		{
			Module: "kiln:host/job@1.0.0", Name: "save", Blocks: blocks, Func: serveJobSave,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
	}
}

func serveJobSave(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Checkpoint abi.Option[[]byte]
		Progress   abi.Option[string]
	}
	params.Checkpoint.Some = g.Case(flat[0], 2) == 1
	if params.Checkpoint.Some {
		params.Checkpoint.Value = g.LiftBytes(flat[1], flat[2])
	}
	params.Progress.Some = g.Case(flat[3], 2) == 1
	if params.Progress.Some {
		params.Progress.Value = g.LiftString(flat[4], flat[5])
	}
	at = g.Address(flat[6], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, jobHost{}.policy())
	if err == nil {
		err = jobHost{scope}.Save(ctx, params.Checkpoint, params.Progress)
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

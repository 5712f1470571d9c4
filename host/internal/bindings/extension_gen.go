// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

func extensionImports() []runtime.Import {
	blocks := extensionHost{}.policy().blocks
	return []runtime.Import{
		{
			Module: "kiln:host/extension@1.0.0", Name: "call", Blocks: blocks, Func: serveExtensionCall,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32},
		},
	}
}

func serveExtensionCall(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name      string
		Operation string
		Payload   []byte
		Timeout   time.Duration
	}
	params.Name = g.LiftString(flat[0], flat[1])
	params.Operation = g.LiftString(flat[2], flat[3])
	params.Payload = g.LiftBytes(flat[4], flat[5])
	params.Timeout = time.Duration(flat[6])
	at = g.Address(flat[7], 32, 8)
	var result abi.Result[[]byte, typesError]
	ctx, err := scope.admit(in, extensionHost{}.policy())
	if err == nil {
		result.Value, err = extensionHost{scope}.Call(ctx, params.Name, params.Operation, params.Payload, params.Timeout)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 8, abi.Span(g.LowerBytes(result.Value)))
	}
	return g.End()
}

// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

func secretsImports() []runtime.Import {
	blocks := secretsHost{}.policy().blocks
	return []runtime.Import{
		{
			Module: "kiln:host/secrets@1.0.0", Name: "get", Blocks: blocks, Func: serveSecretsGet,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
	}
}

func serveSecretsGet(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name string
	}
	params.Name = g.LiftString(flat[0], flat[1])
	at = g.Address(flat[2], 32, 8)
	var result abi.Result[abi.Option[[]byte], typesError]
	ctx, err := scope.admit(in, secretsHost{}.policy())
	if err == nil {
		result.Value, err = secretsHost{scope}.Get(ctx, params.Name)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 1, abi.Bit(result.Value.Some))
		if result.Value.Some {
			g.Store(at+12, 8, abi.Span(g.LowerBytes(result.Value.Value)))
		}
	}
	return g.End()
}

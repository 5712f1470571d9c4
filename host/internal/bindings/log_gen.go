// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

// logLevel is log.level.
type logLevel uint8

const (
	logLevelDebug logLevel = 0
	logLevelInfo  logLevel = 1
	logLevelWarn  logLevel = 2
	logLevelError logLevel = 3
)

// logLevelNames holds the WIT name of each case.
var logLevelNames = []string{"debug", "info", "warn", "error"}

func logImports() []runtime.Import {
	blocks := logHost{}.policy().blocks
	return []runtime.Import{
		{
			Module: "kiln:host/log@1.0.0", Name: "write", Blocks: blocks, Func: serveLogWrite,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
	}
}

func serveLogWrite(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Level   logLevel
		Message string
		Attrs   []typesPair
	}
	params.Level = logLevel(g.Case(flat[0], 4))
	params.Message = g.LiftString(flat[1], flat[2])
	params.Attrs = abi.LiftList(g, flat[3], flat[4], 16, 4, func(g *abi.Guest, at uint32, v *typesPair) {
		v.load(g, at)
	})
	at = g.Address(flat[5], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, logHost{}.policy())
	if err == nil {
		err = logHost{scope}.Write(ctx, params.Level, params.Message, params.Attrs)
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

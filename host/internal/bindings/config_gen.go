// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

// configEntry is config.entry.
type configEntry struct {
	Key   string
	Value []byte
}

func (v *configEntry) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(g.LowerString(v.Key)))
	g.Store(at+8, 8, abi.Span(g.LowerBytes(v.Value)))
}

// configPage is config.page.
type configPage struct {
	Entries []configEntry
	// Continues the list. Empty after the last page.
	Cursor string
}

func (v *configPage) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(abi.LowerList(g, v.Entries, 16, 4, func(g *abi.Guest, at uint32, v *configEntry) {
		v.store(g, at)
	})))
	g.Store(at+8, 8, abi.Span(g.LowerString(v.Cursor)))
}

func configImports() []runtime.Import {
	blocks := configHost{}.policy().blocks
	return []runtime.Import{
		{
			Module: "kiln:host/config@1.0.0", Name: "get", Blocks: blocks, Func: serveConfigGet,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/config@1.0.0", Name: "get-many", Blocks: blocks, Func: serveConfigGetMany,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/config@1.0.0", Name: "set", Blocks: blocks, Func: serveConfigSet,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/config@1.0.0", Name: "delete", Blocks: blocks, Func: serveConfigDelete,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/config@1.0.0", Name: "list", Blocks: blocks, Func: serveConfigList,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
	}
}

func serveConfigGet(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Key string
	}
	params.Key = g.LiftString(flat[0], flat[1])
	at = g.Address(flat[2], 32, 8)
	var result abi.Result[abi.Option[[]byte], typesError]
	ctx, err := scope.admit(in, configHost{}.policy())
	if err == nil {
		result.Value, err = configHost{scope}.Get(ctx, params.Key)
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

func serveConfigGetMany(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Keys []string
	}
	params.Keys = abi.LiftList(g, flat[0], flat[1], 8, 4, func(g *abi.Guest, at uint32, v *string) {
		*v = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	})
	at = g.Address(flat[2], 32, 8)
	var result abi.Result[[]abi.Option[[]byte], typesError]
	ctx, err := scope.admit(in, configHost{}.policy())
	if err == nil {
		result.Value, err = configHost{scope}.GetMany(ctx, params.Keys)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 8, abi.Span(abi.LowerList(g, result.Value, 12, 4, func(g *abi.Guest, at uint32, v *abi.Option[[]byte]) {
			g.Store(at, 1, abi.Bit(v.Some))
			if v.Some {
				g.Store(at+4, 8, abi.Span(g.LowerBytes(v.Value)))
			}
		})))
	}
	return g.End()
}

func serveConfigSet(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Key   string
		Value []byte
	}
	params.Key = g.LiftString(flat[0], flat[1])
	params.Value = g.LiftBytes(flat[2], flat[3])
	at = g.Address(flat[4], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, configHost{}.policy())
	if err == nil {
		err = configHost{scope}.Set(ctx, params.Key, params.Value)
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

func serveConfigDelete(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Key string
	}
	params.Key = g.LiftString(flat[0], flat[1])
	at = g.Address(flat[2], 32, 8)
	var result abi.Result[bool, typesError]
	ctx, err := scope.admit(in, configHost{}.policy())
	if err == nil {
		result.Value, err = configHost{scope}.Delete(ctx, params.Key)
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

func serveConfigList(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Prefix string
		Cursor string
		Limit  int32
	}
	params.Prefix = g.LiftString(flat[0], flat[1])
	params.Cursor = g.LiftString(flat[2], flat[3])
	params.Limit = int32(flat[4])
	at = g.Address(flat[5], 32, 8)
	var result abi.Result[configPage, typesError]
	ctx, err := scope.admit(in, configHost{}.policy())
	if err == nil {
		result.Value, err = configHost{scope}.List(ctx, params.Prefix, params.Cursor, params.Limit)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		result.Value.store(g, at+8)
	}
	return g.End()
}

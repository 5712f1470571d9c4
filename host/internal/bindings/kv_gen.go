// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

// kvEntry is kv.entry.
type kvEntry struct {
	Key   string
	Value []byte
	// Changes with every write of the value and is never reused, even after a delete. Never 0.
	Version   int64
	ExpiresAt abi.Option[time.Time]
}

func (v *kvEntry) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(g.LowerString(v.Key)))
	g.Store(at+8, 8, abi.Span(g.LowerBytes(v.Value)))
	g.Store(at+16, 8, uint64(v.Version))
	g.Store(at+24, 1, abi.Bit(v.ExpiresAt.Some))
	if v.ExpiresAt.Some {
		g.Store(at+32, 8, uint64(v.ExpiresAt.Value.UnixMicro()))
	}
}

// kvCondition is kv.condition.
//
// When a `set` takes effect.
type kvCondition uint8

const (
	kvConditionAlways    kvCondition = 0
	kvConditionIfAbsent  kvCondition = 1
	kvConditionIfPresent kvCondition = 2
)

// kvConditionNames holds the WIT name of each case.
var kvConditionNames = []string{"always", "if-absent", "if-present"}

// kvOutcome is kv.outcome.
type kvOutcome struct {
	// False if the write's condition did not hold.
	Written bool
	// The key's version now, written or not, or 0 if it is absent.
	Version int64
}

func (v *kvOutcome) store(g *abi.Guest, at uint32) {
	g.Store(at, 1, abi.Bit(v.Written))
	g.Store(at+8, 8, uint64(v.Version))
}

// kvPage is kv.page.
type kvPage struct {
	Entries []kvEntry
	// Continues the scan. Empty after the last page.
	Cursor string
}

func (v *kvPage) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(abi.LowerList(g, v.Entries, 40, 8, func(g *abi.Guest, at uint32, v *kvEntry) {
		v.store(g, at)
	})))
	g.Store(at+8, 8, abi.Span(g.LowerString(v.Cursor)))
}

func kvImports() []runtime.Import {
	blocks := kvHost{}.policy().blocks
	return []runtime.Import{
		{
			Module: "kiln:host/kv@1.0.0", Name: "get", Blocks: blocks, Func: serveKVGet,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/kv@1.0.0", Name: "get-many", Blocks: blocks, Func: serveKVGetMany,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/kv@1.0.0", Name: "set", Blocks: blocks, Func: serveKVSet,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/kv@1.0.0", Name: "compare-and-swap", Blocks: blocks, Func: serveKVCompareAndSwap,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/kv@1.0.0", Name: "delete", Blocks: blocks, Func: serveKVDelete,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/kv@1.0.0", Name: "exists", Blocks: blocks, Func: serveKVExists,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/kv@1.0.0", Name: "increment", Blocks: blocks, Func: serveKVIncrement,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI64, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/kv@1.0.0", Name: "add", Blocks: blocks, Func: serveKVAdd,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI64, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/kv@1.0.0", Name: "expire", Blocks: blocks, Func: serveKVExpire,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/kv@1.0.0", Name: "persist", Blocks: blocks, Func: serveKVPersist,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/kv@1.0.0", Name: "scan", Blocks: blocks, Func: serveKVScan,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
	}
}

func serveKVGet(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Key string
	}
	params.Key = g.LiftString(flat[0], flat[1])
	at = g.Address(flat[2], 56, 8)
	var result abi.Result[abi.Option[kvEntry], typesError]
	ctx, err := scope.admit(in, kvHost{}.policy())
	if err == nil {
		result.Value, err = kvHost{scope}.Get(ctx, params.Key)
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
			result.Value.Value.store(g, at+16)
		}
	}
	return g.End()
}

func serveKVGetMany(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Keys []string
	}
	params.Keys = abi.LiftList(g, flat[0], flat[1], 8, 4, func(g *abi.Guest, at uint32, v *string) {
		*v = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	})
	at = g.Address(flat[2], 32, 8)
	var result abi.Result[[]abi.Option[kvEntry], typesError]
	ctx, err := scope.admit(in, kvHost{}.policy())
	if err == nil {
		result.Value, err = kvHost{scope}.GetMany(ctx, params.Keys)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 8, abi.Span(abi.LowerList(g, result.Value, 48, 8, func(g *abi.Guest, at uint32, v *abi.Option[kvEntry]) {
			g.Store(at, 1, abi.Bit(v.Some))
			if v.Some {
				v.Value.store(g, at+8)
			}
		})))
	}
	return g.End()
}

func serveKVSet(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Key       string
		Value     []byte
		TTL       time.Duration
		Condition kvCondition
	}
	params.Key = g.LiftString(flat[0], flat[1])
	params.Value = g.LiftBytes(flat[2], flat[3])
	params.TTL = time.Duration(flat[4])
	params.Condition = kvCondition(g.Case(flat[5], 3))
	at = g.Address(flat[6], 32, 8)
	var result abi.Result[kvOutcome, typesError]
	ctx, err := scope.admit(in, kvHost{}.policy())
	if err == nil {
		result.Value, err = kvHost{scope}.Set(ctx, params.Key, params.Value, params.TTL, params.Condition)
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

func serveKVCompareAndSwap(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Key     string
		Version int64
		Value   []byte
		TTL     time.Duration
	}
	params.Key = g.LiftString(flat[0], flat[1])
	params.Version = int64(flat[2])
	params.Value = g.LiftBytes(flat[3], flat[4])
	params.TTL = time.Duration(flat[5])
	at = g.Address(flat[6], 32, 8)
	var result abi.Result[kvOutcome, typesError]
	ctx, err := scope.admit(in, kvHost{}.policy())
	if err == nil {
		result.Value, err = kvHost{scope}.CompareAndSwap(ctx, params.Key, params.Version, params.Value, params.TTL)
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

func serveKVDelete(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Key string
	}
	params.Key = g.LiftString(flat[0], flat[1])
	at = g.Address(flat[2], 32, 8)
	var result abi.Result[bool, typesError]
	ctx, err := scope.admit(in, kvHost{}.policy())
	if err == nil {
		result.Value, err = kvHost{scope}.Delete(ctx, params.Key)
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

func serveKVExists(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Key string
	}
	params.Key = g.LiftString(flat[0], flat[1])
	at = g.Address(flat[2], 32, 8)
	var result abi.Result[bool, typesError]
	ctx, err := scope.admit(in, kvHost{}.policy())
	if err == nil {
		result.Value, err = kvHost{scope}.Exists(ctx, params.Key)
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

func serveKVIncrement(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Key   string
		Delta int64
		TTL   time.Duration
	}
	params.Key = g.LiftString(flat[0], flat[1])
	params.Delta = int64(flat[2])
	params.TTL = time.Duration(flat[3])
	at = g.Address(flat[4], 32, 8)
	var result abi.Result[int64, typesError]
	ctx, err := scope.admit(in, kvHost{}.policy())
	if err == nil {
		result.Value, err = kvHost{scope}.Increment(ctx, params.Key, params.Delta, params.TTL)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 8, uint64(result.Value))
	}
	return g.End()
}

func serveKVAdd(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Key   string
		Delta int64
		TTL   time.Duration
	}
	params.Key = g.LiftString(flat[0], flat[1])
	params.Delta = int64(flat[2])
	params.TTL = time.Duration(flat[3])
	at = g.Address(flat[4], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, kvHost{}.policy())
	if err == nil {
		err = kvHost{scope}.Add(ctx, params.Key, params.Delta, params.TTL)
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

func serveKVExpire(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Key string
		TTL time.Duration
	}
	params.Key = g.LiftString(flat[0], flat[1])
	params.TTL = time.Duration(flat[2])
	at = g.Address(flat[3], 32, 8)
	var result abi.Result[bool, typesError]
	ctx, err := scope.admit(in, kvHost{}.policy())
	if err == nil {
		result.Value, err = kvHost{scope}.Expire(ctx, params.Key, params.TTL)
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

func serveKVPersist(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Key string
	}
	params.Key = g.LiftString(flat[0], flat[1])
	at = g.Address(flat[2], 32, 8)
	var result abi.Result[bool, typesError]
	ctx, err := scope.admit(in, kvHost{}.policy())
	if err == nil {
		result.Value, err = kvHost{scope}.Persist(ctx, params.Key)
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

func serveKVScan(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Prefix string
		Values bool
		Cursor string
		Limit  int32
	}
	params.Prefix = g.LiftString(flat[0], flat[1])
	params.Values = uint32(flat[2]) != 0
	params.Cursor = g.LiftString(flat[3], flat[4])
	params.Limit = int32(flat[5])
	at = g.Address(flat[6], 32, 8)
	var result abi.Result[kvPage, typesError]
	ctx, err := scope.admit(in, kvHost{}.policy())
	if err == nil {
		result.Value, err = kvHost{scope}.Scan(ctx, params.Prefix, params.Values, params.Cursor, params.Limit)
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

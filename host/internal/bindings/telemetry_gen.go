// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"math"

	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

func telemetryImports() []runtime.Import {
	blocks := telemetryHost{}.policy().blocks
	return []runtime.Import{
		{
			Module: "kiln:host/telemetry@1.0.0", Name: "start-span", Blocks: blocks, Func: serveTelemetryStartSpan,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/telemetry@1.0.0", Name: "end-span", Blocks: blocks, Func: serveTelemetryEndSpan,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/telemetry@1.0.0", Name: "count", Blocks: blocks, Func: serveTelemetryCount,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeF64, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/telemetry@1.0.0", Name: "gauge", Blocks: blocks, Func: serveTelemetryGauge,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeF64, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/telemetry@1.0.0", Name: "observe", Blocks: blocks, Func: serveTelemetryObserve,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeF64, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
	}
}

func serveTelemetryStartSpan(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name   string
		Parent uint32
		Attrs  []typesPair
	}
	params.Name = g.LiftString(flat[0], flat[1])
	params.Parent = uint32(flat[2])
	params.Attrs = abi.LiftList(g, flat[3], flat[4], 16, 4, func(g *abi.Guest, at uint32, v *typesPair) {
		v.load(g, at)
	})
	at = g.Address(flat[5], 32, 8)
	var result abi.Result[uint32, typesError]
	ctx, err := scope.admit(in, telemetryHost{}.policy())
	if err == nil {
		result.Value, err = telemetryHost{scope}.StartSpan(ctx, params.Name, params.Parent, params.Attrs)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 4, uint64(result.Value))
	}
	return g.End()
}

func serveTelemetryEndSpan(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Span    uint32
		Attrs   []typesPair
		Failure string
	}
	params.Span = uint32(flat[0])
	params.Attrs = abi.LiftList(g, flat[1], flat[2], 16, 4, func(g *abi.Guest, at uint32, v *typesPair) {
		v.load(g, at)
	})
	params.Failure = g.LiftString(flat[3], flat[4])
	at = g.Address(flat[5], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, telemetryHost{}.policy())
	if err == nil {
		err = telemetryHost{scope}.EndSpan(ctx, params.Span, params.Attrs, params.Failure)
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

func serveTelemetryCount(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name   string
		Amount float64
		Labels []typesPair
	}
	params.Name = g.LiftString(flat[0], flat[1])
	params.Amount = math.Float64frombits(flat[2])
	params.Labels = abi.LiftList(g, flat[3], flat[4], 16, 4, func(g *abi.Guest, at uint32, v *typesPair) {
		v.load(g, at)
	})
	at = g.Address(flat[5], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, telemetryHost{}.policy())
	if err == nil {
		err = telemetryHost{scope}.Count(ctx, params.Name, params.Amount, params.Labels)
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

func serveTelemetryGauge(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name   string
		Value  float64
		Labels []typesPair
	}
	params.Name = g.LiftString(flat[0], flat[1])
	params.Value = math.Float64frombits(flat[2])
	params.Labels = abi.LiftList(g, flat[3], flat[4], 16, 4, func(g *abi.Guest, at uint32, v *typesPair) {
		v.load(g, at)
	})
	at = g.Address(flat[5], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, telemetryHost{}.policy())
	if err == nil {
		err = telemetryHost{scope}.Gauge(ctx, params.Name, params.Value, params.Labels)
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

func serveTelemetryObserve(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name   string
		Value  float64
		Labels []typesPair
	}
	params.Name = g.LiftString(flat[0], flat[1])
	params.Value = math.Float64frombits(flat[2])
	params.Labels = abi.LiftList(g, flat[3], flat[4], 16, 4, func(g *abi.Guest, at uint32, v *typesPair) {
		v.load(g, at)
	})
	at = g.Address(flat[5], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, telemetryHost{}.policy())
	if err == nil {
		err = telemetryHost{scope}.Observe(ctx, params.Name, params.Value, params.Labels)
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

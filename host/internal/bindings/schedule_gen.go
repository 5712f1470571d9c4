// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

// scheduleOutagePolicy is schedule.outage-policy.
//
// What becomes of occurrences that an outage has made over a minute late.
type scheduleOutagePolicy uint8

const (
	// The latest runs.
	scheduleOutagePolicyRunOnce scheduleOutagePolicy = 0
	// They are dropped.
	scheduleOutagePolicySkip scheduleOutagePolicy = 1
	// The newest 100 at most run, oldest first.
	scheduleOutagePolicyCatchUp scheduleOutagePolicy = 2
)

// scheduleOutagePolicyNames holds the WIT name of each case.
var scheduleOutagePolicyNames = []string{"run-once", "skip", "catch-up"}

// scheduleDefinition is schedule.definition.
//
// It has either `cron` or `at`.
type scheduleDefinition struct {
	// Up to 128 bytes.
	Name string
	// Five fields, or six with seconds first, or a shorthand such as "@daily" or "@every 90s".
	Cron string
	// The IANA time zone of `cron`. UTC unless given.
	Zone string
	// The instant of a one-off.
	At       abi.Option[time.Time]
	OnOutage scheduleOutagePolicy
	Queue    string
	// Up to 64 KiB.
	Payload     []byte
	Kind        string
	Metadata    []typesPair
	Priority    queuePriority
	MaxAttempts int32
}

func (v *scheduleDefinition) load(g *abi.Guest, at uint32) {
	v.Name = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.Cron = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
	v.Zone = g.LiftString(g.Load(at+16, 4), g.Load(at+20, 4))
	v.At.Some = g.Case(g.Load(at+24, 1), 2) == 1
	if v.At.Some {
		v.At.Value = time.UnixMicro(int64(g.Load(at+32, 8))).UTC()
	}
	v.OnOutage = scheduleOutagePolicy(g.Case(g.Load(at+40, 1), 3))
	v.Queue = g.LiftString(g.Load(at+44, 4), g.Load(at+48, 4))
	v.Payload = g.LiftBytes(g.Load(at+52, 4), g.Load(at+56, 4))
	v.Kind = g.LiftString(g.Load(at+60, 4), g.Load(at+64, 4))
	v.Metadata = abi.LiftList(g, g.Load(at+68, 4), g.Load(at+72, 4), 16, 4, func(g *abi.Guest, at uint32, v *typesPair) {
		v.load(g, at)
	})
	v.Priority = queuePriority(g.Case(g.Load(at+76, 1), 3))
	v.MaxAttempts = int32(g.Load(at+80, 4))
}

func (v *scheduleDefinition) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(g.LowerString(v.Name)))
	g.Store(at+8, 8, abi.Span(g.LowerString(v.Cron)))
	g.Store(at+16, 8, abi.Span(g.LowerString(v.Zone)))
	g.Store(at+24, 1, abi.Bit(v.At.Some))
	if v.At.Some {
		g.Store(at+32, 8, uint64(v.At.Value.UnixMicro()))
	}
	g.Store(at+40, 1, uint64(v.OnOutage))
	g.Store(at+44, 8, abi.Span(g.LowerString(v.Queue)))
	g.Store(at+52, 8, abi.Span(g.LowerBytes(v.Payload)))
	g.Store(at+60, 8, abi.Span(g.LowerString(v.Kind)))
	g.Store(at+68, 8, abi.Span(abi.LowerList(g, v.Metadata, 16, 4, func(g *abi.Guest, at uint32, v *typesPair) {
		v.store(g, at)
	})))
	g.Store(at+76, 1, uint64(v.Priority))
	g.Store(at+80, 4, uint64(uint32(v.MaxAttempts)))
}

// scheduleInfo is schedule.info.
type scheduleInfo struct {
	Definition scheduleDefinition
	// The plugin whose manifest declares the schedule, or empty.
	Plugin string
	Paused bool
	// None after the last occurrence.
	NextAt abi.Option[time.Time]
	// The newest occurrence that became a job, and that job's id.
	LastAt  abi.Option[time.Time]
	LastJob string
	// How often in a row the next occurrence could not be enqueued, and why.
	Failures int32
	Error    string
}

func (v *scheduleInfo) store(g *abi.Guest, at uint32) {
	v.Definition.store(g, at)
	g.Store(at+88, 8, abi.Span(g.LowerString(v.Plugin)))
	g.Store(at+96, 1, abi.Bit(v.Paused))
	g.Store(at+104, 1, abi.Bit(v.NextAt.Some))
	if v.NextAt.Some {
		g.Store(at+112, 8, uint64(v.NextAt.Value.UnixMicro()))
	}
	g.Store(at+120, 1, abi.Bit(v.LastAt.Some))
	if v.LastAt.Some {
		g.Store(at+128, 8, uint64(v.LastAt.Value.UnixMicro()))
	}
	g.Store(at+136, 8, abi.Span(g.LowerString(v.LastJob)))
	g.Store(at+144, 4, uint64(uint32(v.Failures)))
	g.Store(at+148, 8, abi.Span(g.LowerString(v.Error)))
}

// schedulePage is schedule.page.
type schedulePage struct {
	// Without their payloads.
	Schedules []scheduleInfo
	// Continues the list. Empty after the last page.
	Cursor string
}

func (v *schedulePage) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(abi.LowerList(g, v.Schedules, 160, 8, func(g *abi.Guest, at uint32, v *scheduleInfo) {
		v.store(g, at)
	})))
	g.Store(at+8, 8, abi.Span(g.LowerString(v.Cursor)))
}

func scheduleImports() []runtime.Import {
	blocks := scheduleHost{}.policy().blocks
	return []runtime.Import{
		{
			Module: "kiln:host/schedule@1.0.0", Name: "set", Blocks: blocks, Func: serveScheduleSet,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/schedule@1.0.0", Name: "status", Blocks: blocks, Func: serveScheduleStatus,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/schedule@1.0.0", Name: "list", Blocks: blocks, Func: serveScheduleList,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/schedule@1.0.0", Name: "pause", Blocks: blocks, Func: serveSchedulePause,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/schedule@1.0.0", Name: "resume", Blocks: blocks, Func: serveScheduleResume,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/schedule@1.0.0", Name: "run", Blocks: blocks, Func: serveScheduleRun,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/schedule@1.0.0", Name: "delete", Blocks: blocks, Func: serveScheduleDelete,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
	}
}

func serveScheduleSet(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Definition scheduleDefinition
	}
	at = g.Address(flat[0], 88, 8)
	params.Definition.load(g, at)
	at = g.Address(flat[1], 168, 8)
	var result abi.Result[scheduleInfo, typesError]
	ctx, err := scope.admit(in, scheduleHost{}.policy())
	if err == nil {
		result.Value, err = scheduleHost{scope}.Set(ctx, params.Definition)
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

func serveScheduleStatus(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name string
	}
	params.Name = g.LiftString(flat[0], flat[1])
	at = g.Address(flat[2], 168, 8)
	var result abi.Result[scheduleInfo, typesError]
	ctx, err := scope.admit(in, scheduleHost{}.policy())
	if err == nil {
		result.Value, err = scheduleHost{scope}.Status(ctx, params.Name)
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

func serveScheduleList(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Cursor string
		Limit  int32
	}
	params.Cursor = g.LiftString(flat[0], flat[1])
	params.Limit = int32(flat[2])
	at = g.Address(flat[3], 32, 8)
	var result abi.Result[schedulePage, typesError]
	ctx, err := scope.admit(in, scheduleHost{}.policy())
	if err == nil {
		result.Value, err = scheduleHost{scope}.List(ctx, params.Cursor, params.Limit)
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

func serveSchedulePause(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name string
	}
	params.Name = g.LiftString(flat[0], flat[1])
	at = g.Address(flat[2], 168, 8)
	var result abi.Result[scheduleInfo, typesError]
	ctx, err := scope.admit(in, scheduleHost{}.policy())
	if err == nil {
		result.Value, err = scheduleHost{scope}.Pause(ctx, params.Name)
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

func serveScheduleResume(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name string
	}
	params.Name = g.LiftString(flat[0], flat[1])
	at = g.Address(flat[2], 168, 8)
	var result abi.Result[scheduleInfo, typesError]
	ctx, err := scope.admit(in, scheduleHost{}.policy())
	if err == nil {
		result.Value, err = scheduleHost{scope}.Resume(ctx, params.Name)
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

func serveScheduleRun(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name string
	}
	params.Name = g.LiftString(flat[0], flat[1])
	at = g.Address(flat[2], 32, 8)
	var result abi.Result[string, typesError]
	ctx, err := scope.admit(in, scheduleHost{}.policy())
	if err == nil {
		result.Value, err = scheduleHost{scope}.Run(ctx, params.Name)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 8, abi.Span(g.LowerString(result.Value)))
	}
	return g.End()
}

func serveScheduleDelete(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name string
	}
	params.Name = g.LiftString(flat[0], flat[1])
	at = g.Address(flat[2], 32, 8)
	var result abi.Result[bool, typesError]
	ctx, err := scope.admit(in, scheduleHost{}.policy())
	if err == nil {
		result.Value, err = scheduleHost{scope}.Delete(ctx, params.Name)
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

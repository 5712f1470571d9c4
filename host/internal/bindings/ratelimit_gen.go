// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

// ratelimitAlgorithm is ratelimit.algorithm.
type ratelimitAlgorithm uint8

const (
	// Refills steadily, and holds up to the policy's burst.
	ratelimitAlgorithmTokenBucket ratelimitAlgorithm = 0
	// Grants no more than the limit within any stretch as long as the period.
	ratelimitAlgorithmSlidingWindow ratelimitAlgorithm = 1
)

// ratelimitAlgorithmNames holds the WIT name of each case.
var ratelimitAlgorithmNames = []string{"token-bucket", "sliding-window"}

// ratelimitPolicy is ratelimit.policy.
//
// Needs no declaring. Budgets belong to its name.
type ratelimitPolicy struct {
	Name      string
	Algorithm ratelimitAlgorithm
	// How much a subject may spend in each period.
	Limit  int64
	Period time.Duration
	// How much a token bucket holds. 0 means the limit.
	Burst int64
}

func (v *ratelimitPolicy) lift(g *abi.Guest, flat []uint64) {
	v.Name = g.LiftString(flat[0], flat[1])
	v.Algorithm = ratelimitAlgorithm(g.Case(flat[2], 2))
	v.Limit = int64(flat[3])
	v.Period = time.Duration(flat[4])
	v.Burst = int64(flat[5])
}

// ratelimitRequest is ratelimit.request.
type ratelimitRequest struct {
	Policy  ratelimitPolicy
	Subject string
	// 0 means 1.
	Cost int64
	// Allows the request if the store does not answer.
	FailOpen bool
}

func (v *ratelimitRequest) lift(g *abi.Guest, flat []uint64) {
	v.Policy.lift(g, flat[0:])
	v.Subject = g.LiftString(flat[6], flat[7])
	v.Cost = int64(flat[8])
	v.FailOpen = uint32(flat[9]) != 0
}

// ratelimitDecision is ratelimit.decision.
type ratelimitDecision struct {
	Allowed bool
	// How much the request consumed.
	Granted int64
	// How much the budget holds when it is full.
	Limit     int64
	Remaining int64
	// After a denial, how long until the request would be allowed.
	RetryAfter time.Duration
	// How long until the budget is full.
	Reset time.Duration
	// The store did not answer, and the request failed open.
	Degraded bool
}

func (v *ratelimitDecision) store(g *abi.Guest, at uint32) {
	g.Store(at, 1, abi.Bit(v.Allowed))
	g.Store(at+8, 8, uint64(v.Granted))
	g.Store(at+16, 8, uint64(v.Limit))
	g.Store(at+24, 8, uint64(v.Remaining))
	g.Store(at+32, 8, uint64(v.RetryAfter))
	g.Store(at+40, 8, uint64(v.Reset))
	g.Store(at+48, 1, abi.Bit(v.Degraded))
}

func ratelimitImports() []runtime.Import {
	blocks := ratelimitHost{}.policy().blocks
	return []runtime.Import{
		{
			Module: "kiln:host/ratelimit@1.0.0", Name: "check", Blocks: blocks, Func: serveRatelimitCheck,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI64, api.ValueTypeI64, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/ratelimit@1.0.0", Name: "take", Blocks: blocks, Func: serveRatelimitTake,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI64, api.ValueTypeI64, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/ratelimit@1.0.0", Name: "peek", Blocks: blocks, Func: serveRatelimitPeek,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI64, api.ValueTypeI64, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/ratelimit@1.0.0", Name: "refund", Blocks: blocks, Func: serveRatelimitRefund,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI64, api.ValueTypeI64, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/ratelimit@1.0.0", Name: "reset", Blocks: blocks, Func: serveRatelimitReset,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
	}
}

func serveRatelimitCheck(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Request ratelimitRequest
	}
	params.Request.lift(g, flat[0:])
	at = g.Address(flat[10], 64, 8)
	var result abi.Result[ratelimitDecision, typesError]
	ctx, err := scope.admit(in, ratelimitHost{}.policy())
	if err == nil {
		result.Value, err = ratelimitHost{scope}.Check(ctx, params.Request)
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

func serveRatelimitTake(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Request ratelimitRequest
	}
	params.Request.lift(g, flat[0:])
	at = g.Address(flat[10], 64, 8)
	var result abi.Result[ratelimitDecision, typesError]
	ctx, err := scope.admit(in, ratelimitHost{}.policy())
	if err == nil {
		result.Value, err = ratelimitHost{scope}.Take(ctx, params.Request)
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

func serveRatelimitPeek(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Request ratelimitRequest
	}
	params.Request.lift(g, flat[0:])
	at = g.Address(flat[10], 64, 8)
	var result abi.Result[ratelimitDecision, typesError]
	ctx, err := scope.admit(in, ratelimitHost{}.policy())
	if err == nil {
		result.Value, err = ratelimitHost{scope}.Peek(ctx, params.Request)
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

func serveRatelimitRefund(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Request ratelimitRequest
	}
	params.Request.lift(g, flat[0:])
	at = g.Address(flat[10], 64, 8)
	var result abi.Result[ratelimitDecision, typesError]
	ctx, err := scope.admit(in, ratelimitHost{}.policy())
	if err == nil {
		result.Value, err = ratelimitHost{scope}.Refund(ctx, params.Request)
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

func serveRatelimitReset(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name    string
		Subject string
	}
	params.Name = g.LiftString(flat[0], flat[1])
	params.Subject = g.LiftString(flat[2], flat[3])
	at = g.Address(flat[4], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, ratelimitHost{}.policy())
	if err == nil {
		err = ratelimitHost{scope}.Reset(ctx, params.Name, params.Subject)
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

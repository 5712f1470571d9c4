// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

import (
	"time"
)

// RatelimitAlgorithm is ratelimit.algorithm.
type RatelimitAlgorithm uint8

const (
	// Refills steadily, and holds up to the policy's burst.
	RatelimitAlgorithmTokenBucket RatelimitAlgorithm = 0
	// Grants no more than the limit within any stretch as long as the period.
	RatelimitAlgorithmSlidingWindow RatelimitAlgorithm = 1
)

// RatelimitAlgorithmNames holds the WIT name of each case.
var RatelimitAlgorithmNames = []string{"token-bucket", "sliding-window"}

// RatelimitPolicy is ratelimit.policy.
//
// Needs no declaring. Budgets belong to its name.
type RatelimitPolicy struct {
	Name      string
	Algorithm RatelimitAlgorithm
	// How much a subject may spend in each period.
	Limit  int64
	Period time.Duration
	// How much a token bucket holds. 0 means the limit.
	Burst int64
}

func (v *RatelimitPolicy) lower(g *frame, flat []uint64) {
	flat[0], flat[1] = g.LowerString(v.Name)
	flat[2] = uint64(v.Algorithm)
	flat[3] = uint64(v.Limit)
	flat[4] = uint64(v.Period)
	flat[5] = uint64(v.Burst)
}

// RatelimitRequest is ratelimit.request.
type RatelimitRequest struct {
	Policy  RatelimitPolicy
	Subject string
	// 0 means 1.
	Cost int64
	// Allows the request if the store does not answer.
	FailOpen bool
}

func (v *RatelimitRequest) lower(g *frame, flat []uint64) {
	v.Policy.lower(g, flat[0:])
	flat[6], flat[7] = g.LowerString(v.Subject)
	flat[8] = uint64(v.Cost)
	flat[9] = Bit(v.FailOpen)
}

// RatelimitDecision is ratelimit.decision.
type RatelimitDecision struct {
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

func (v *RatelimitDecision) load(g *frame, at uint32) {
	v.Allowed = uint32(g.Load(at, 1)) != 0
	v.Granted = int64(g.Load(at+8, 8))
	v.Limit = int64(g.Load(at+16, 8))
	v.Remaining = int64(g.Load(at+24, 8))
	v.RetryAfter = time.Duration(g.Load(at+32, 8))
	v.Reset = time.Duration(g.Load(at+40, 8))
	v.Degraded = uint32(g.Load(at+48, 1)) != 0
}

//go:wasmimport kiln:host/ratelimit@1.0.0 check
func importRatelimitCheck(p0 uint32, p1 uint32, p2 uint32, p3 uint64, p4 uint64, p5 uint64, p6 uint32, p7 uint32, p8 uint64, p9 uint32, p10 uint32)

// RatelimitCheck calls ratelimit.check.
//
// Consumes the whole cost, or nothing. A cost that the budget can never hold is `limit`.
func RatelimitCheck(request RatelimitRequest) (RatelimitDecision, error) {
	var result Result[RatelimitDecision, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [11]uint64
	var at uint32
	request.lower(g, flat[0:])
	at = g.Alloc(64, 8)
	flat[10] = uint64(at)
	importRatelimitCheck(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), flat[3], flat[4], flat[5], uint32(flat[6]), uint32(flat[7]), flat[8], uint32(flat[9]), uint32(flat[10]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/ratelimit@1.0.0 take
func importRatelimitTake(p0 uint32, p1 uint32, p2 uint32, p3 uint64, p4 uint64, p5 uint64, p6 uint32, p7 uint32, p8 uint64, p9 uint32, p10 uint32)

// RatelimitTake calls ratelimit.take.
//
// Consumes as much of the cost as the budget has, and is allowed if that is anything.
func RatelimitTake(request RatelimitRequest) (RatelimitDecision, error) {
	var result Result[RatelimitDecision, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [11]uint64
	var at uint32
	request.lower(g, flat[0:])
	at = g.Alloc(64, 8)
	flat[10] = uint64(at)
	importRatelimitTake(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), flat[3], flat[4], flat[5], uint32(flat[6]), uint32(flat[7]), flat[8], uint32(flat[9]), uint32(flat[10]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/ratelimit@1.0.0 peek
func importRatelimitPeek(p0 uint32, p1 uint32, p2 uint32, p3 uint64, p4 uint64, p5 uint64, p6 uint32, p7 uint32, p8 uint64, p9 uint32, p10 uint32)

// RatelimitPeek calls ratelimit.peek.
//
// Says whether `check` would allow the request, and consumes nothing.
func RatelimitPeek(request RatelimitRequest) (RatelimitDecision, error) {
	var result Result[RatelimitDecision, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [11]uint64
	var at uint32
	request.lower(g, flat[0:])
	at = g.Alloc(64, 8)
	flat[10] = uint64(at)
	importRatelimitPeek(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), flat[3], flat[4], flat[5], uint32(flat[6]), uint32(flat[7]), flat[8], uint32(flat[9]), uint32(flat[10]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/ratelimit@1.0.0 refund
func importRatelimitRefund(p0 uint32, p1 uint32, p2 uint32, p3 uint64, p4 uint64, p5 uint64, p6 uint32, p7 uint32, p8 uint64, p9 uint32, p10 uint32)

// RatelimitRefund calls ratelimit.refund.
//
// Gives back a cost that was consumed and not used.
func RatelimitRefund(request RatelimitRequest) (RatelimitDecision, error) {
	var result Result[RatelimitDecision, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [11]uint64
	var at uint32
	request.lower(g, flat[0:])
	at = g.Alloc(64, 8)
	flat[10] = uint64(at)
	importRatelimitRefund(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), flat[3], flat[4], flat[5], uint32(flat[6]), uint32(flat[7]), flat[8], uint32(flat[9]), uint32(flat[10]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/ratelimit@1.0.0 reset
func importRatelimitReset(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32)

// RatelimitReset calls ratelimit.reset.
//
// Fills a subject's budget under the policy of that name.
func RatelimitReset(name string, subject string) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [5]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	flat[2], flat[3] = g.LowerString(subject)
	at = g.Alloc(32, 8)
	flat[4] = uint64(at)
	importRatelimitReset(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}

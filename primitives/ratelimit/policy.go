package ratelimit

import (
	"cmp"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// The bounds of a policy.
const (
	MaxNameBytes = 512
	// MaxAmount bounds a limit, a burst and a cost.
	MaxAmount = 1 << 40
	MinPeriod = time.Millisecond
	// MaxPeriod bounds a period, and the time that an empty bucket takes to fill.
	MaxPeriod = 366 * 24 * time.Hour
)

// Algorithm is the way in which a budget refills.
type Algorithm string

// The algorithms.
const (
	// TokenBucket refills steadily, and holds up to the policy's burst.
	TokenBucket Algorithm = "token-bucket"
	// SlidingWindow grants no more than the limit within any stretch as long as the period.
	SlidingWindow Algorithm = "sliding-window"
)

// Policy says how much each subject may spend. It needs no declaring. Budgets belong to its name, so
// what was spent still counts after its numbers change.
type Policy struct {
	Name      string        `json:"name"`
	Algorithm Algorithm     `json:"algorithm,omitempty" enum:"token-bucket,sliding-window" doc:"The default is token-bucket."`
	Limit     int64         `json:"limit" doc:"How much a subject may spend in each period."`
	Period    wire.Duration `json:"period"`
	Burst     int64         `json:"burst,omitempty" doc:"How much a token bucket holds. The default is the limit."`
}

// Capacity is the most that can be spent at once.
func (p Policy) Capacity() int64 { return cmp.Or(p.Burst, p.Limit) }

// Check refuses a policy that is malformed or past a bound.
func (p Policy) Check() error {
	if err := cmp.Or(
		scope.Name("policy.name", p.Name, MaxNameBytes),
		checkAmount("policy.limit", p.Limit, MaxAmount),
		checkAmount("policy.burst", p.Capacity(), MaxAmount),
		scope.Duration("policy.period", p.Period, MaxPeriod),
	); err != nil {
		return err
	}
	switch {
	case p.Algorithm != "" && p.Algorithm != TokenBucket && p.Algorithm != SlidingWindow:
		return fault.New(fault.Invalid, "policy.algorithm is %.40q; use %s or %s", p.Algorithm, TokenBucket, SlidingWindow)
	case p.Period.Std() < MinPeriod:
		return fault.New(fault.Invalid, "policy.period is %s; it must be at least %s", p.Period, MinPeriod)
	case p.Algorithm == SlidingWindow && p.Capacity() != p.Limit:
		return fault.New(fault.Invalid, "policy.burst is for a token bucket; a sliding window holds its limit")
	case float64(p.Capacity())/float64(p.Limit)*float64(p.Period) > float64(MaxPeriod):
		return fault.New(fault.Limit, "policy.burst is %d, which takes longer to refill than the limit of %s", p.Burst, MaxPeriod)
	}
	return nil
}

func checkAmount(field string, amount, most int64) error {
	switch {
	case amount < 1:
		return fault.New(fault.Invalid, "%s is %d; it must be at least 1", field, amount)
	case amount > most:
		return fault.New(fault.Limit, "%s is %d; the limit is %d", field, amount, most)
	}
	return nil
}

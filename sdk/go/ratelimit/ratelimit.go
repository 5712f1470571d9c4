// Package ratelimit keeps a budget for each subject of a policy, shared by all hosts. It needs the grant
// "ratelimit".
//
//	var logins = ratelimit.Policy{Name: "logins", Limit: 5, Period: time.Minute}
//
//	if decision, err := logins.Check(ctx, address, 1); err == nil && !decision.Allowed {
//		decision.Refuse(w)
//	}
//
// A denial is a result. An allowed decision has consumed, so do not repeat it.
package ratelimit

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// Algorithm is the way in which a budget refills.
type Algorithm uint8

// The algorithms.
const (
	// TokenBucket refills steadily, and holds up to the policy's Burst. It is the default.
	TokenBucket = Algorithm(raw.RatelimitAlgorithmTokenBucket)
	// SlidingWindow grants no more than Limit within any stretch as long as Period.
	SlidingWindow = Algorithm(raw.RatelimitAlgorithmSlidingWindow)
)

// Policy lets each subject spend Limit in each Period. It needs no declaring, and budgets belong to its
// Name.
type Policy struct {
	Name      string
	Algorithm Algorithm
	Limit     int64
	Period    time.Duration
	// Burst is how much a token bucket holds. The default is Limit.
	Burst int64
	// FailOpen allows requests while the store does not answer.
	FailOpen bool
}

// Decision is the state of a budget after a request.
type Decision struct {
	Allowed bool
	// Granted is how much the request consumed.
	Granted int64
	// Limit is how much the budget holds when it is full.
	Limit     int64
	Remaining int64
	// RetryAfter is, after a denial, how long until the request would be allowed.
	RetryAfter time.Duration
	// Reset is how long until the budget is full.
	Reset time.Duration
	// Degraded says that the store did not answer, and the request failed open.
	Degraded bool
}

// Refuse answers a request with 429 and Retry-After.
func (d Decision) Refuse(w http.ResponseWriter) {
	seconds := strconv.FormatInt(int64((d.RetryAfter+time.Second-1)/time.Second), 10)
	w.Header().Set("Retry-After", seconds)
	http.Error(w, "too many requests; try again in "+seconds+" s", http.StatusTooManyRequests)
}

// Check consumes the whole cost, or nothing. A cost of 0 is 1, and one that the budget can never hold is
// kiln.ErrLimit.
func (p Policy) Check(ctx context.Context, subject string, cost int64) (Decision, error) {
	return p.decide(ctx, raw.RatelimitCheck, subject, cost)
}

// Take consumes as much of the cost as the budget has, and is allowed if that is anything.
func (p Policy) Take(ctx context.Context, subject string, cost int64) (Decision, error) {
	return p.decide(ctx, raw.RatelimitTake, subject, cost)
}

// Peek says whether [Policy.Check] would allow the cost, and consumes nothing.
func (p Policy) Peek(ctx context.Context, subject string, cost int64) (Decision, error) {
	return p.decide(ctx, raw.RatelimitPeek, subject, cost)
}

// Refund gives back a cost that was consumed and not used.
func (p Policy) Refund(ctx context.Context, subject string, cost int64) (Decision, error) {
	return p.decide(ctx, raw.RatelimitRefund, subject, cost)
}

// Reset fills a subject's budget.
func (p Policy) Reset(ctx context.Context, subject string) error {
	return guest.Do(ctx, func() error { return raw.RatelimitReset(p.Name, subject) })
}

func (p Policy) decide(ctx context.Context, operation func(raw.RatelimitRequest) (raw.RatelimitDecision, error), subject string, cost int64) (Decision, error) {
	decision, err := guest.Ask(ctx, func() (raw.RatelimitDecision, error) {
		return operation(raw.RatelimitRequest{
			Policy:  raw.RatelimitPolicy{Name: p.Name, Algorithm: raw.RatelimitAlgorithm(p.Algorithm), Limit: p.Limit, Period: p.Period, Burst: p.Burst},
			Subject: subject, Cost: cost, FailOpen: p.FailOpen,
		})
	})
	return Decision(decision), err
}

package conformance

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/ratelimit"
	"github.com/kilnhost/kiln/primitives/wire"
)

// RateLimit runs the suite of package ratelimit.
func RateLimit(t *testing.T, store Store) {
	cases := map[string]func(*trial){
		"a bucket holds its burst":             aBucketHoldsItsBurst,
		"a changed policy keeps what is spent": aChangedPolicyKeepsSpending,
		"budgets are apart":                    budgetsAreApart,
		"only refilled budgets are swept":      refilledBudgetsAreSwept,
		"bad input never reaches the store":    badPoliciesAreRefused,
	}
	for _, algorithm := range []ratelimit.Algorithm{ratelimit.TokenBucket, ratelimit.SlidingWindow} {
		for name, test := range map[string]func(*trial, ratelimit.Request){
			"a cost is all or nothing":         aCostIsAllOrNothing,
			"take grants what there is":        takeGrantsWhatThereIs,
			"capacity returns with time":       capacityReturnsWithTime,
			"a budget of 100 admits 100":       aBudgetAdmitsExactlyItsLimit,
			"refund and reset give back spend": refundAndResetGiveBack,
		} {
			request := yearly(10)
			request.Policy.Algorithm = algorithm
			cases[string(algorithm)+"/"+name] = func(t *trial) { test(t, request) }
		}
	}
	store.run(t, cases)
}

// yearly is a request on a budget that regains nothing during a test.
func yearly(limit int64) ratelimit.Request {
	return ratelimit.Request{Policy: ratelimit.Policy{Name: "p", Limit: limit, Period: 365 * 24 * hour}, Subject: "s"}
}

func costing(request ratelimit.Request, cost int64) ratelimit.Request {
	request.Cost = cost
	return request
}

// decided checks a decision's amounts, and that it has a wait if and only if it is a denial.
func (t *trial) decided(d ratelimit.Decision, allowed bool, granted, remaining int64) {
	t.Helper()
	if d.Allowed != allowed || d.Granted != granted || d.Remaining != remaining || d.Degraded || (d.RetryAfter > 0) == allowed || d.RetryAfter > d.Reset {
		t.Errorf("got %+v, want allowed %v, granted %d, remaining %d", d, allowed, granted, remaining)
	}
}

func aCostIsAllOrNothing(t *trial, request ratelimit.Request) {
	a, b := t.on(0).RateLimit(), t.on(1).RateLimit()
	equal(t, "an unused budget", must(a.Peek(t.ctx, request)), ratelimit.Decision{Allowed: true, Limit: 10, Remaining: 10})
	t.decided(must(a.Check(t.ctx, request)), true, 1, 9)
	t.decided(must(b.Check(t.ctx, costing(request, 6))), true, 6, 3)
	t.decided(must(a.Check(t.ctx, costing(request, 4))), false, 0, 3)
	t.decided(must(a.Peek(t.ctx, costing(request, 3))), true, 0, 3)
	t.decided(must(b.Check(t.ctx, costing(request, 3))), true, 3, 0)
	request.FailOpen = true
	if d := must(a.Check(t.ctx, request)); !d.Degraded {
		t.decided(d, false, 0, 0)
	}
}

func takeGrantsWhatThereIs(t *trial, request ratelimit.Request) {
	limits := t.on(0).RateLimit()
	t.decided(must(limits.Take(t.ctx, costing(request, 7))), true, 7, 3)
	t.decided(must(limits.Take(t.ctx, costing(request, 500))), true, 3, 0)
	t.decided(must(limits.Take(t.ctx, costing(request, 500))), false, 0, 0)
}

func capacityReturnsWithTime(t *trial, request ratelimit.Request) {
	request.Policy.Period, request.Cost = 10*moment, 10
	for range 3 {
		d := must(t.on(0).RateLimit().Check(t.ctx, request))
		if !d.Allowed {
			t.outlast(d.RetryAfter)
			d = must(t.on(1).RateLimit().Check(t.ctx, request))
		}
		t.decided(d, true, 10, 0)
	}
}

func aBudgetAdmitsExactlyItsLimit(t *trial, request ratelimit.Request) {
	request.Policy.Limit = 100
	other := costing(request, 3)
	other.Subject = "taken"
	var allowed, taken atomic.Int64
	t.race(racers, func(racer int) bool {
		for range 4 {
			allowed.Add(must(t.on(racer).RateLimit().Check(t.ctx, request)).Granted)
		}
		taken.Add(must(t.on(racer).RateLimit().Take(t.ctx, other)).Granted)
		return true
	})
	equal(t, "allowed and taken", []int64{allowed.Load(), taken.Load()}, []int64{100, 100})
}

func refundAndResetGiveBack(t *trial, request ratelimit.Request) {
	limits := t.on(0).RateLimit()
	must(limits.Check(t.ctx, costing(request, 10)))
	t.decided(must(limits.Refund(t.ctx, costing(request, 4))), true, 0, 4)
	t.decided(must(limits.Refund(t.ctx, costing(request, 99))), true, 0, 10)
	t.decided(must(limits.Check(t.ctx, costing(request, 10))), true, 10, 0)
	check(t.on(1).RateLimit().Reset(t.ctx, ratelimit.ResetRequest{Policy: "p", Subject: "s"}))
	t.decided(must(limits.Check(t.ctx, request)), true, 1, 9)
}

func aBucketHoldsItsBurst(t *trial) {
	request := yearly(1000)
	request.Policy.Burst, request.Cost = 3, 50
	d := must(t.on(0).RateLimit().Take(t.ctx, request))
	t.decided(d, true, 3, 0)
	equal(t, "limit and reset", []any{d.Limit, d.Reset.Std().Round(time.Second)}, []any{int64(3), request.Policy.Period.Std() * 3 / 1000})
}

func aChangedPolicyKeepsSpending(t *trial) {
	limits := t.on(0).RateLimit()
	must(limits.Check(t.ctx, costing(yearly(10), 8)))
	t.decided(must(limits.Check(t.ctx, yearly(5))), false, 0, 0)
	window := yearly(20)
	window.Policy.Algorithm = ratelimit.SlidingWindow
	t.decided(must(limits.Check(t.ctx, window)), true, 1, 11)
}

func budgetsAreApart(t *trial) {
	own := t.on(0).RateLimit()
	for _, limits := range []*ratelimit.Handle{own, own.OfHost(), t.stranger().RateLimit(), t.stranger().RateLimit().OfHost()} {
		t.decided(must(limits.Check(t.ctx, yearly(1))), true, 1, 0)
	}
	check(own.Reset(t.ctx, ratelimit.ResetRequest{Policy: "p", Subject: "s"}))
	t.decided(must(own.OfHost().Check(t.ctx, yearly(1))), false, 0, 0)
	for _, name := range awkwardNames() {
		bySubject, byPolicy := yearly(1), yearly(1)
		bySubject.Subject, byPolicy.Policy.Name = name, name
		t.decided(must(own.Check(t.ctx, bySubject)), true, 1, 0)
		t.decided(must(own.Check(t.ctx, byPolicy)), true, 1, 0)
	}
}

func refilledBudgetsAreSwept(t *trial) {
	t.alone(primitives.Limits{})
	limits := t.on(0).RateLimit()
	must(limits.Check(t.ctx, yearly(1)))
	must(limits.Peek(t.ctx, ratelimit.Request{Policy: ratelimit.Policy{Name: "peeked", Limit: 1, Period: moment}}))
	t.outlast(must(limits.Check(t.ctx, ratelimit.Request{Policy: ratelimit.Policy{Name: "brief", Limit: 1, Period: moment}})).Reset)
	equal(t, "swept", t.sweep(), map[string]int{"ratelimit.budgets": 1})
	t.decided(must(limits.Check(t.ctx, yearly(1))), false, 0, 0)
}

func badPoliciesAreRefused(t *trial) {
	t.alone(primitives.Limits{})
	limits := t.on(0).RateLimit()
	check(t.hosts[0].Close())
	type request = ratelimit.Request
	for _, bad := range []struct {
		spoil func(*request)
		code  fault.Code
		words string
	}{
		{func(r *request) { r.Policy.Name = "" }, fault.Invalid, "policy.name is empty"},
		{func(r *request) { r.Policy.Limit = 0 }, fault.Invalid, "policy.limit is 0"},
		{func(r *request) { r.Policy.Limit = 1 << 62 }, fault.Limit, "policy.limit"},
		{func(r *request) { r.Policy.Burst = -1 }, fault.Invalid, "policy.burst is -1"},
		{func(r *request) { r.Policy.Burst = 1 << 40 }, fault.Limit, "longer to refill"},
		{func(r *request) { r.Policy.Period = wire.Duration(time.Microsecond) }, fault.Invalid, "at least 1ms"},
		{func(r *request) { r.Policy.Period *= 2 }, fault.Limit, "policy.period"},
		{func(r *request) { r.Policy.Algorithm = "leaky" }, fault.Invalid, "token-bucket or sliding-window"},
		{func(r *request) { r.Policy.Algorithm, r.Policy.Burst = ratelimit.SlidingWindow, 1 }, fault.Invalid, "for a token bucket"},
		{func(r *request) { r.Subject = strings.Repeat("s", 513) }, fault.Limit, "subject is 513 bytes; the limit is 512"},
		{func(r *request) { r.Subject = "\x00" }, fault.Invalid, "NUL"},
		{func(r *request) { r.Cost = -1 }, fault.Invalid, "cost is -1"},
		{func(r *request) { r.Cost = 11 }, fault.Limit, "cost is 11; the limit is 10"},
	} {
		r := yearly(10)
		r.FailOpen = true
		bad.spoil(&r)
		t.refused(failure(limits.Check(t.ctx, r)), bad.code, bad.words)
	}
}

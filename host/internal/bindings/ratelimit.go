package bindings

import (
	"context"

	"github.com/kilnhost/kiln/primitives/ratelimit"
	"github.com/kilnhost/kiln/primitives/wire"
)

type ratelimitHost struct{ *Scope }

func (ratelimitHost) policy() policy { return policy{grant: "ratelimit", blocks: true} }

func (r ratelimitRequest) decide(ctx context.Context, operation func(context.Context, ratelimit.Request) (ratelimit.Decision, error)) (ratelimitDecision, error) {
	d, err := operation(ctx, ratelimit.Request{
		Policy: ratelimit.Policy{
			Name: r.Policy.Name, Algorithm: ratelimit.Algorithm(ratelimitAlgorithmNames[r.Policy.Algorithm]),
			Limit: r.Policy.Limit, Period: wire.Duration(r.Policy.Period), Burst: r.Policy.Burst,
		},
		Subject: r.Subject, Cost: r.Cost, FailOpen: r.FailOpen,
	})
	return ratelimitDecision{
		Allowed: d.Allowed, Granted: d.Granted, Limit: d.Limit, Remaining: d.Remaining,
		RetryAfter: d.RetryAfter.Std(), Reset: d.Reset.Std(), Degraded: d.Degraded,
	}, err
}

func (h ratelimitHost) Check(ctx context.Context, request ratelimitRequest) (ratelimitDecision, error) {
	return request.decide(ctx, h.Tenant.RateLimit().Check)
}

func (h ratelimitHost) Take(ctx context.Context, request ratelimitRequest) (ratelimitDecision, error) {
	return request.decide(ctx, h.Tenant.RateLimit().Take)
}

func (h ratelimitHost) Peek(ctx context.Context, request ratelimitRequest) (ratelimitDecision, error) {
	return request.decide(ctx, h.Tenant.RateLimit().Peek)
}

func (h ratelimitHost) Refund(ctx context.Context, request ratelimitRequest) (ratelimitDecision, error) {
	return request.decide(ctx, h.Tenant.RateLimit().Refund)
}

func (h ratelimitHost) Reset(ctx context.Context, name, subject string) error {
	return h.Tenant.RateLimit().Reset(ctx, ratelimit.ResetRequest{Policy: name, Subject: subject})
}

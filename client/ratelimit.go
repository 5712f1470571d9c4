package client

import (
	"context"

	"github.com/kilnhost/kiln/primitives/ratelimit"
)

// RateLimit has the methods of [ratelimit.Handle], with the same promises.
type RateLimit struct{ tenant *Tenant }

// RateLimit returns the tenant's budgets.
func (t *Tenant) RateLimit() RateLimit { return RateLimit{t} }

// Check consumes the whole cost, or nothing.
func (c RateLimit) Check(ctx context.Context, request ratelimit.Request) (ratelimit.Decision, error) {
	return post[ratelimit.Decision](ctx, c.tenant, "ratelimit/check", request)
}

// Take consumes as much of the cost as the budget has.
func (c RateLimit) Take(ctx context.Context, request ratelimit.Request) (ratelimit.Decision, error) {
	return post[ratelimit.Decision](ctx, c.tenant, "ratelimit/take", request)
}

// Peek reads a budget without consuming.
func (c RateLimit) Peek(ctx context.Context, request ratelimit.Request) (ratelimit.Decision, error) {
	return post[ratelimit.Decision](ctx, c.tenant, "ratelimit/peek", request)
}

// Refund gives back a cost that was consumed and not used.
func (c RateLimit) Refund(ctx context.Context, request ratelimit.Request) (ratelimit.Decision, error) {
	return post[ratelimit.Decision](ctx, c.tenant, "ratelimit/refund", request)
}

// Reset fills a budget.
func (c RateLimit) Reset(ctx context.Context, request ratelimit.ResetRequest) error {
	return act(ctx, c.tenant, "ratelimit/reset", request)
}

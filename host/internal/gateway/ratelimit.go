package gateway

import (
	"crypto/sha256"
	"encoding/hex"
	"net/netip"

	"github.com/kilnhost/kiln/host/internal/telemetry"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/ratelimit"
)

// limit charges a request to its client's budget on the route. Budgets outlast deploys.
func (g *gateway) limit(v *visit) error {
	limit := v.route.RateLimit
	if limit == nil {
		return nil
	}
	decision, err := g.spend(v, limit)
	switch {
	case err != nil:
		return fault.Wrap(fault.Unavailable, err, "the route's rate limit could not be checked; try again")
	case !decision.Allowed:
		g.Telemetry.Refused(v.tenant, telemetry.RateLimit)
		return &fault.Error{Code: fault.Throttled, Message: "too many requests; try again after Retry-After", RetryAfter: decision.RetryAfter.Std()}
	}
	return nil
}

// spend charges the header's value if there is one, and otherwise the address. A value whose budget is full may be made
// up, so an address may bring only so many of those.
func (g *gateway) spend(v *visit, limit *plugins.RouteLimit) (ratelimit.Decision, error) {
	ctx, budgets := v.r.Context(), g.Backend.Tenant(v.tenant).RateLimit().OfHost()
	name := ratelimit.RoutePolicyPrefix + v.plugin + ":" + digest(v.route.Prefix())
	network := networkOf(v.client.address.Addr())
	request := ratelimit.Request{Policy: limit.Policy(name), Subject: network, FailOpen: v.route.FailOpen}
	value := v.r.Header.Get(limit.Header)
	if value == "" {
		return budgets.Check(ctx, request)
	}
	request.Subject = digest(value) // It may be a credential, and of any length.
	decision, err := budgets.Peek(ctx, request)
	if err != nil || decision.Degraded || !decision.Allowed {
		return decision, err
	}
	if decision.Remaining == decision.Limit {
		newValues := ratelimit.Request{Policy: limit.NewValuesPolicy(name + ":new"), Subject: network, FailOpen: request.FailOpen}
		if decision, err = budgets.Check(ctx, newValues); err != nil || !decision.Allowed {
			return decision, err
		}
	}
	return budgets.Check(ctx, request)
}

// networkOf names what one client controls: an IPv4 address, or a /64 of IPv6.
func networkOf(address netip.Addr) string {
	if address.Is4() {
		return address.String()
	}
	return netip.PrefixFrom(address, 64).Masked().String()
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

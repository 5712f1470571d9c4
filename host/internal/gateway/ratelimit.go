package gateway

import (
	"crypto/sha256"
	"encoding/hex"
	"net/netip"

	"github.com/kilnhost/kiln/host/internal/telemetry"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/ratelimit"
)

// limit charges a request to its client's budget on the route. Budgets outlast deploys.
func (g *gateway) limit(v *visit) error {
	limit := v.route.RateLimit
	if limit == nil {
		return nil
	}
	subject := networkOf(v.client.address.Addr())
	if value := v.r.Header.Get(limit.Header); value != "" {
		subject = digest(value) // It may be a credential, and of any length.
	}
	decision, err := g.Backend.Tenant(v.tenant).RateLimit().OfHost().Check(v.r.Context(), ratelimit.Request{
		Policy: limit.Policy(ratelimit.RoutePolicyPrefix + v.plugin + ":" + digest(v.route.Prefix())), Subject: subject, FailOpen: v.route.FailOpen,
	})
	switch {
	case err != nil:
		return fault.Wrap(fault.Unavailable, err, "the route's rate limit could not be checked; try again")
	case !decision.Allowed:
		g.Telemetry.Refused(v.tenant, telemetry.RateLimit)
		return &fault.Error{Code: fault.Throttled, Message: "too many requests; try again after Retry-After", RetryAfter: decision.RetryAfter.Std()}
	}
	return nil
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

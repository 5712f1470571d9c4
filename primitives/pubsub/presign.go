package pubsub

import (
	"cmp"
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

const (
	purpose, tiedPurpose = "events", "session-events"
	defaultTTL, maxTTL   = time.Hour, 7 * 24 * time.Hour
)

// PresignRequest asks for a URL at which a browser can subscribe.
type PresignRequest struct {
	Topics  []string      `json:"topics" doc:"From 1 to 16 names. The URL's bearer can read them."`
	TTL     wire.Duration `json:"ttl,omitempty" pattern:"[1-9]|^[a-z]" patternDescription:"more than zero, or left out" doc:"How long the URL works: an hour unless given, 7 days at most."`
	Session string        `json:"session,omitempty" doc:"A session's secret. The URL then also stops working when that session ends."`
}

// SignedURL is a bearer credential for some topics of one tenant.
type SignedURL struct {
	URL       string    `json:"url" doc:"Serves server-sent events."`
	ExpiresAt time.Time `json:"expires_at" doc:"When the URL stops working, and open streams end."`
}

// Presign returns a URL for an EventSource. It needs no store.
func (h *Handle) Presign(ctx context.Context, request PresignRequest) (SignedURL, error) {
	return scope.Call(ctx, h.scope, "pubsub.presign", func(context.Context) (SignedURL, error) {
		env := h.service.env
		if err := cmp.Or(checkTopics(request.Topics), scope.Lifetime("ttl", request.TTL, maxTTL)); err != nil {
			return SignedURL{}, err
		}
		if env.PublicURL == "" {
			return SignedURL{}, fault.New(fault.NotConfigured, "signed URLs need the gateway's address: set PublicURL in the backend's config")
		}
		expires := env.Clock().Add(cmp.Or(request.TTL.Std(), defaultTTL)).UTC().Truncate(time.Millisecond)
		use, claims := purpose, any(request.Topics)
		if request.Session != "" {
			use, claims = tiedPurpose, tiedClaims{Topics: request.Topics, Session: driver.HashSecret(request.Session)}
		}
		token, err := env.Signer.Sign(use, h.scope.Tenant, expires, claims)
		return SignedURL{URL: env.PublicURL + "/_kiln/events?token=" + token, ExpiresAt: expires}, err
	})
}

package auth

import (
	"cmp"
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// CreateTokenRequest makes a one-time token.
type CreateTokenRequest struct {
	Purpose string        `json:"purpose" doc:"What the token is for, such as password-reset."`
	Payload wire.Bytes    `json:"payload,omitempty" doc:"What its consumer gets."`
	TTL     wire.Duration `json:"ttl,omitempty" pattern:"[1-9]|^[a-z]" patternDescription:"more than zero, or left out" doc:"The default is 15 minutes."`
}

// CreateTokenResult is the answer of [Handle.CreateToken].
type CreateTokenResult struct {
	Secret    string    `json:"secret" doc:"It cannot be read again."`
	ExpiresAt time.Time `json:"expires_at"`
}

// CreateToken mints a new secret each time.
func (h *Handle) CreateToken(ctx context.Context, request CreateTokenRequest) (CreateTokenResult, error) {
	return scope.Call(ctx, h.scope, "auth.create_token", func(ctx context.Context) (CreateTokenResult, error) {
		if err := cmp.Or(
			scope.Name("purpose", request.Purpose, MaxNameBytes),
			scope.Size("payload", len(request.Payload), h.service.limits.DataBytes),
			scope.Lifetime("ttl", request.TTL, maxTTL),
		); err != nil {
			return CreateTokenResult{}, err
		}
		secret, created, err := h.create(ctx, tokenKind, driver.Credential{Label: request.Purpose, Data: request.Payload}, cmp.Or(request.TTL.Std(), 15*time.Minute))
		return CreateTokenResult{secret, created.ExpiresAt}, err
	})
}

// ConsumeTokenRequest presents a one-time token.
type ConsumeTokenRequest struct {
	Purpose string `json:"purpose"`
	Secret  string `json:"secret"`
}

// ConsumeTokenResult is the answer of [Handle.ConsumeToken].
type ConsumeTokenResult struct {
	Consumed bool       `json:"consumed"`
	Payload  wire.Bytes `json:"payload,omitempty"`
}

// ConsumeToken gives a token's payload to one caller only. A wrong purpose consumes nothing.
func (h *Handle) ConsumeToken(ctx context.Context, request ConsumeTokenRequest) (ConsumeTokenResult, error) {
	return scope.Call(ctx, h.scope, "auth.consume_token", func(ctx context.Context) (ConsumeTokenResult, error) {
		if err := scope.Name("purpose", request.Purpose, MaxNameBytes); err != nil {
			return ConsumeTokenResult{}, err
		}
		taken, err := h.store.TakeCredential(ctx, h.secretOf(tokenKind, request.Secret), request.Purpose)
		if taken == nil {
			return ConsumeTokenResult{}, err
		}
		return ConsumeTokenResult{true, taken.Data}, err
	})
}

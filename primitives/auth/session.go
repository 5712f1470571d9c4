package auth

import (
	"cmp"
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// Session is a subject's login.
type Session struct {
	ID            string     `json:"id" doc:"Names the session, and is no secret."`
	Subject       string     `json:"subject"`
	Data          wire.Bytes `json:"data,omitempty"`
	CreatedAt     time.Time  `json:"created_at"`
	ExpiresAt     time.Time  `json:"expires_at" doc:"When it ends however much it is used."`
	IdleExpiresAt time.Time  `json:"idle_expires_at" doc:"When it ends unless it is used."`
}

func sessionOf(c driver.Credential) Session {
	return Session{ID: c.ID, Subject: c.Subject, Data: append(wire.Bytes(nil), c.Data...), CreatedAt: c.CreatedAt, ExpiresAt: c.ExpiresAt, IdleExpiresAt: c.EndsAt}
}

// CreateSessionRequest starts a session.
type CreateSessionRequest struct {
	Subject string        `json:"subject"`
	Data    wire.Bytes    `json:"data,omitempty"`
	Idle    wire.Duration `json:"idle,omitempty" pattern:"[1-9]|^[a-z]" patternDescription:"more than zero, or left out" doc:"How long it lasts unused. The default is 30 minutes."`
	TTL     wire.Duration `json:"ttl,omitempty" pattern:"[1-9]|^[a-z]" patternDescription:"more than zero, or left out" doc:"How long it lasts at most. The default is 12 hours."`
}

// CreateSessionResult is the answer of [Handle.CreateSession].
type CreateSessionResult struct {
	Secret  string  `json:"secret" doc:"It cannot be read again."`
	Session Session `json:"session"`
}

// CreateSession mints a new secret each time.
func (h *Handle) CreateSession(ctx context.Context, request CreateSessionRequest) (CreateSessionResult, error) {
	return scope.Call(ctx, h.scope, "auth.create_session", func(ctx context.Context) (CreateSessionResult, error) {
		if err := cmp.Or(
			scope.Name("subject", request.Subject, MaxNameBytes),
			scope.Size("data", len(request.Data), h.service.limits.DataBytes),
			scope.Lifetime("idle", request.Idle, maxTTL),
			scope.Lifetime("ttl", request.TTL, maxTTL),
		); err != nil {
			return CreateSessionResult{}, err
		}
		secret, created, err := h.create(ctx, sessionKind,
			driver.Credential{Subject: request.Subject, Data: request.Data, Idle: cmp.Or(request.Idle.Std(), 30*time.Minute)}, cmp.Or(request.TTL.Std(), 12*time.Hour))
		return CreateSessionResult{secret, sessionOf(created)}, err
	})
}

// ValidateSessionResult is the answer of [Handle.ValidateSession].
type ValidateSessionResult struct {
	Valid   bool    `json:"valid"`
	Session Session `json:"session,omitzero"`
}

// ValidateSession looks a secret up, and restarts its session's idle time.
func (h *Handle) ValidateSession(ctx context.Context, secret string) (ValidateSessionResult, error) {
	return scope.Call(ctx, h.scope, "auth.validate_session", func(ctx context.Context) (ValidateSessionResult, error) {
		found, err := h.use(ctx, sessionKind, secret)
		if found == nil {
			return ValidateSessionResult{}, err
		}
		return ValidateSessionResult{true, sessionOf(*found)}, err
	})
}

// RevokeSession ends the session that has a secret, on every host at once.
func (h *Handle) RevokeSession(ctx context.Context, secret string) (RevokeResult, error) {
	return scope.Call(ctx, h.scope, "auth.revoke_session", func(ctx context.Context) (RevokeResult, error) {
		taken, err := h.store.TakeCredential(ctx, h.secretOf(sessionKind, secret), "")
		if taken == nil {
			return RevokeResult{}, err
		}
		return RevokeResult{1}, err
	})
}

// RevokeSessions ends all of a subject's sessions.
func (h *Handle) RevokeSessions(ctx context.Context, subject string) (RevokeResult, error) {
	return h.revoke(ctx, "auth.revoke_sessions", scope.Name("subject", subject, MaxNameBytes), driver.CredentialMatch{Kind: sessionKind, Subject: subject})
}

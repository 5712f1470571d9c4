package api

import (
	"context"

	"github.com/kilnhost/kiln/internal/bodies"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/auth"
)

// bySecret adapts a method that takes only a secret.
func bySecret[Result any](call func(*auth.Handle, context.Context, string) (Result, error)) func(*auth.Handle, context.Context, bodies.Credential) (Result, error) {
	return func(h *auth.Handle, ctx context.Context, body bodies.Credential) (Result, error) {
		return call(h, ctx, body.Secret)
	}
}

func (a *api) authRoutes() {
	type handle = *auth.Handle
	of := (*primitives.Tenant).Auth
	data(a, of, "auth/hash-password", roleData, "Hash a password",
		func(h handle, ctx context.Context, body bodies.Password) (auth.HashPasswordResult, error) {
			return h.HashPassword(ctx, body.Password)
		})
	data(a, of, "auth/verify-password", roleData, "Check a password against its hash", handle.VerifyPassword)

	data(a, of, "auth/create-session", roleData, "Start a session", handle.CreateSession)
	data(a, of, "auth/validate-session", roleData, "Look a session up, and restart its idle time", bySecret(handle.ValidateSession))
	data(a, of, "auth/revoke-session", roleData, "End a session", bySecret(handle.RevokeSession))
	data(a, of, "auth/revoke-sessions", roleData, "End all of a subject's sessions",
		func(h handle, ctx context.Context, body bodies.Subject) (auth.RevokeResult, error) {
			return h.RevokeSessions(ctx, body.Subject)
		})

	data(a, of, "auth/create-key", roleData, "Make an API key for one of the tenant's users", handle.CreateKey)
	data(a, of, "auth/verify-key", roleData, "Look an API key up, and record its use", bySecret(handle.VerifyKey))
	data(a, of, "auth/list-keys", roleRead, "List API keys", handle.ListKeys)
	data(a, of, "auth/revoke-key", roleData, "End an API key", handle.RevokeKey)

	data(a, of, "auth/create-token", roleData, "Make a one-time token", handle.CreateToken)
	data(a, of, "auth/consume-token", roleData, "Consume a one-time token", handle.ConsumeToken)
}

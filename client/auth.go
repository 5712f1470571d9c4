package client

import (
	"context"
	"unicode/utf8"

	"github.com/kilnhost/kiln/internal/bodies"
	"github.com/kilnhost/kiln/primitives/auth"
	"github.com/kilnhost/kiln/primitives/fault"
)

// Auth has the methods of [auth.Handle], with the same promises.
type Auth struct{ tenant *Tenant }

// Auth returns the credentials of the tenant's users.
func (t *Tenant) Auth() Auth { return Auth{t} }

// errPasswordNotText is used in place of the usual refusal, which would quote the password.
var errPasswordNotText = fault.New(fault.Invalid, "password is not UTF-8")

// HashPassword returns a salted hash.
func (c Auth) HashPassword(ctx context.Context, password string) (auth.HashPasswordResult, error) {
	if !utf8.ValidString(password) {
		return auth.HashPasswordResult{}, errPasswordNotText
	}
	return post[auth.HashPasswordResult](ctx, c.tenant, "auth/hash-password", bodies.Password{Password: password})
}

// VerifyPassword checks a password against its hash.
func (c Auth) VerifyPassword(ctx context.Context, request auth.VerifyPasswordRequest) (auth.VerifyPasswordResult, error) {
	if !utf8.ValidString(request.Password) {
		return auth.VerifyPasswordResult{}, errPasswordNotText
	}
	return post[auth.VerifyPasswordResult](ctx, c.tenant, "auth/verify-password", request)
}

// CreateSession starts a session.
func (c Auth) CreateSession(ctx context.Context, request auth.CreateSessionRequest) (auth.CreateSessionResult, error) {
	return post[auth.CreateSessionResult](ctx, c.tenant, "auth/create-session", request)
}

// ValidateSession looks a session up, and restarts its idle time.
func (c Auth) ValidateSession(ctx context.Context, secret string) (auth.ValidateSessionResult, error) {
	return post[auth.ValidateSessionResult](ctx, c.tenant, "auth/validate-session", bodies.Credential{Secret: secret})
}

// RevokeSession ends a session.
func (c Auth) RevokeSession(ctx context.Context, secret string) (auth.RevokeResult, error) {
	return post[auth.RevokeResult](ctx, c.tenant, "auth/revoke-session", bodies.Credential{Secret: secret})
}

// RevokeSessions ends all of a subject's sessions.
func (c Auth) RevokeSessions(ctx context.Context, subject string) (auth.RevokeResult, error) {
	return post[auth.RevokeResult](ctx, c.tenant, "auth/revoke-sessions", bodies.Subject{Subject: subject})
}

// CreateKey makes an API key.
func (c Auth) CreateKey(ctx context.Context, request auth.CreateKeyRequest) (auth.CreateKeyResult, error) {
	return post[auth.CreateKeyResult](ctx, c.tenant, "auth/create-key", request)
}

// VerifyKey looks an API key up.
func (c Auth) VerifyKey(ctx context.Context, secret string) (auth.VerifyKeyResult, error) {
	return post[auth.VerifyKeyResult](ctx, c.tenant, "auth/verify-key", bodies.Credential{Secret: secret})
}

// ListKeys returns a page of API keys.
func (c Auth) ListKeys(ctx context.Context, request auth.ListKeysRequest) (auth.ListKeysResult, error) {
	return post[auth.ListKeysResult](ctx, c.tenant, "auth/list-keys", request)
}

// RevokeKey ends an API key.
func (c Auth) RevokeKey(ctx context.Context, request auth.RevokeKeyRequest) (auth.RevokeResult, error) {
	return post[auth.RevokeResult](ctx, c.tenant, "auth/revoke-key", request)
}

// CreateToken makes a one-time token.
func (c Auth) CreateToken(ctx context.Context, request auth.CreateTokenRequest) (auth.CreateTokenResult, error) {
	return post[auth.CreateTokenResult](ctx, c.tenant, "auth/create-token", request)
}

// ConsumeToken gives a token's payload to one caller only.
func (c Auth) ConsumeToken(ctx context.Context, request auth.ConsumeTokenRequest) (auth.ConsumeTokenResult, error) {
	return post[auth.ConsumeTokenResult](ctx, c.tenant, "auth/consume-token", request)
}

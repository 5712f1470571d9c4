package bindings

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/primitives/auth"
	"github.com/kilnhost/kiln/primitives/wire"
)

type authHost struct{ *Scope }

func (authHost) policy() policy { return policy{grant: "auth", blocks: true} }

func authSessionOf(s auth.Session) authSession {
	return authSession{ID: s.ID, Subject: s.Subject, Data: s.Data, CreatedAt: s.CreatedAt, ExpiresAt: s.ExpiresAt, IdleExpiresAt: s.IdleExpiresAt}
}

func authKeyOf(k auth.Key) authKey {
	return authKey{
		ID: k.ID, Subject: k.Subject, Name: k.Name, Scopes: k.Scopes,
		CreatedAt: k.CreatedAt, ExpiresAt: optionalTime(k.ExpiresAt), UsedAt: optionalTime(k.UsedAt),
	}
}

func (h authHost) HashPassword(ctx context.Context, password []byte) (string, error) {
	result, err := h.Tenant.Auth().HashPassword(ctx, string(password))
	return result.Hash, err
}

func (h authHost) VerifyPassword(ctx context.Context, password []byte, hash string) (authVerdict, error) {
	result, err := h.Tenant.Auth().VerifyPassword(ctx, auth.VerifyPasswordRequest{Password: string(password), Hash: hash})
	return authVerdict(result), err
}

func (h authHost) CreateSession(ctx context.Context, subject string, data []byte, idle, ttl time.Duration) (authNewSession, error) {
	if err := h.unstaged("auth create-session"); err != nil {
		return authNewSession{}, err
	}
	result, err := h.Tenant.Auth().CreateSession(ctx, auth.CreateSessionRequest{Subject: subject, Data: data, Idle: wire.Duration(idle), TTL: wire.Duration(ttl)})
	return authNewSession{Secret: result.Secret, Session: authSessionOf(result.Session)}, err
}

func (h authHost) ValidateSession(ctx context.Context, secret string) (abi.Option[authSession], error) {
	result, err := h.Tenant.Auth().ValidateSession(ctx, secret)
	return abi.Option[authSession]{Value: authSessionOf(result.Session), Some: result.Valid}, err
}

func (h authHost) RevokeSession(ctx context.Context, secret string) (bool, error) {
	if err := h.unstaged("auth revoke-session"); err != nil {
		return false, err
	}
	result, err := h.Tenant.Auth().RevokeSession(ctx, secret)
	return result.Revoked > 0, err
}

func (h authHost) RevokeSessions(ctx context.Context, subject string) (int64, error) {
	if err := h.unstaged("auth revoke-sessions"); err != nil {
		return 0, err
	}
	result, err := h.Tenant.Auth().RevokeSessions(ctx, subject)
	return int64(result.Revoked), err
}

func (h authHost) CreateKey(ctx context.Context, subject, name string, scopes []string, ttl time.Duration) (authNewKey, error) {
	if err := h.unstaged("auth create-key"); err != nil {
		return authNewKey{}, err
	}
	result, err := h.Tenant.Auth().CreateKey(ctx, auth.CreateKeyRequest{Subject: subject, Name: name, Scopes: scopes, TTL: wire.Duration(ttl)})
	return authNewKey{Secret: result.Secret, Key: authKeyOf(result.Key)}, err
}

func (h authHost) VerifyKey(ctx context.Context, secret string) (abi.Option[authKey], error) {
	result, err := h.Tenant.Auth().VerifyKey(ctx, secret)
	return abi.Option[authKey]{Value: authKeyOf(result.Key), Some: result.Valid}, err
}

func (h authHost) ListKeys(ctx context.Context, subject, cursor string, limit int32) (authKeyPage, error) {
	page, err := h.Tenant.Auth().ListKeys(ctx, auth.ListKeysRequest{Subject: subject, Cursor: cursor, Limit: int(limit)})
	return authKeyPage{Keys: each(page.Keys, authKeyOf), Cursor: page.Cursor}, err
}

func (h authHost) RevokeKey(ctx context.Context, id, subject string) (bool, error) {
	if err := h.unstaged("auth revoke-key"); err != nil {
		return false, err
	}
	result, err := h.Tenant.Auth().RevokeKey(ctx, auth.RevokeKeyRequest{ID: id, Subject: subject})
	return result.Revoked > 0, err
}

func (h authHost) CreateToken(ctx context.Context, purpose string, payload []byte, ttl time.Duration) (authNewToken, error) {
	if err := h.unstaged("auth create-token"); err != nil {
		return authNewToken{}, err
	}
	result, err := h.Tenant.Auth().CreateToken(ctx, auth.CreateTokenRequest{Purpose: purpose, Payload: payload, TTL: wire.Duration(ttl)})
	return authNewToken(result), err
}

func (h authHost) ConsumeToken(ctx context.Context, purpose, secret string) (abi.Option[[]byte], error) {
	if err := h.unstaged("auth consume-token"); err != nil {
		return abi.Option[[]byte]{}, err
	}
	result, err := h.Tenant.Auth().ConsumeToken(ctx, auth.ConsumeTokenRequest{Purpose: purpose, Secret: secret})
	return abi.Option[[]byte]{Value: result.Payload, Some: result.Consumed}, err
}

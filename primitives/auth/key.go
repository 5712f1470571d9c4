package auth

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// Key is an API key of one of the tenant's users. It opens nothing of Kiln's.
type Key struct {
	ID        string    `json:"id" doc:"Names the key, and is no secret."`
	Subject   string    `json:"subject"`
	Name      string    `json:"name,omitempty"`
	Scopes    []string  `json:"scopes,omitempty" doc:"They mean what the application says."`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	UsedAt    time.Time `json:"used_at,omitzero" doc:"When it was last verified, to within a minute."`
}

// scopeSeparator is in no scope.
const scopeSeparator = "\x00"

func keyOf(c driver.Credential) Key {
	key := Key{ID: c.ID, Subject: c.Subject, Name: c.Label, CreatedAt: c.CreatedAt, ExpiresAt: c.ExpiresAt, UsedAt: c.UsedAt}
	if len(c.Data) > 0 {
		key.Scopes = strings.Split(string(c.Data), scopeSeparator)
	}
	return key
}

// CreateKeyRequest makes an API key.
type CreateKeyRequest struct {
	Subject string        `json:"subject"`
	Name    string        `json:"name,omitempty" doc:"Helps its owner to tell keys apart."`
	Scopes  []string      `json:"scopes,omitempty"`
	TTL     wire.Duration `json:"ttl,omitempty" pattern:"[1-9]|^[a-z]" patternDescription:"more than zero, or left out" doc:"Without it the key lasts until it is revoked."`
}

// CreateKeyResult is the answer of [Handle.CreateKey].
type CreateKeyResult struct {
	Secret string `json:"secret" doc:"It cannot be read again."`
	Key    Key    `json:"key"`
}

// CreateKey mints a new secret each time.
func (h *Handle) CreateKey(ctx context.Context, request CreateKeyRequest) (CreateKeyResult, error) {
	return scope.Call(ctx, h.scope, "auth.create_key", func(ctx context.Context) (CreateKeyResult, error) {
		err := cmp.Or(
			scope.Name("subject", request.Subject, MaxNameBytes),
			scope.Text("name", request.Name, MaxNameBytes),
			scope.Count("the number of scopes", len(request.Scopes), MaxScopes),
			scope.Lifetime("ttl", request.TTL, maxTTL),
		)
		for i := 0; i < len(request.Scopes) && err == nil; i++ {
			err = scope.Name("a scope", request.Scopes[i], MaxNameBytes)
		}
		if err != nil {
			return CreateKeyResult{}, err
		}
		secret, created, err := h.create(ctx, keyKind,
			driver.Credential{Subject: request.Subject, Label: request.Name, Data: []byte(strings.Join(request.Scopes, scopeSeparator))}, request.TTL.Std())
		return CreateKeyResult{secret, keyOf(created)}, err
	})
}

// VerifyKeyResult is the answer of [Handle.VerifyKey].
type VerifyKeyResult struct {
	Valid bool `json:"valid"`
	Key   Key  `json:"key,omitzero"`
}

// VerifyKey looks a secret up. Its scopes are the caller's to check.
func (h *Handle) VerifyKey(ctx context.Context, secret string) (VerifyKeyResult, error) {
	return scope.Call(ctx, h.scope, "auth.verify_key", func(ctx context.Context) (VerifyKeyResult, error) {
		found, err := h.use(ctx, keyKind, secret)
		if found == nil {
			return VerifyKeyResult{}, err
		}
		return VerifyKeyResult{true, keyOf(*found)}, err
	})
}

// ListKeysRequest asks for a page of keys.
type ListKeysRequest struct {
	Subject string `json:"subject,omitempty" doc:"Only this subject's keys."`
	Limit   int    `json:"limit,omitempty" doc:"The most keys in the page: 100 unless given, 1,000 at most."`
	Cursor  string `json:"cursor,omitempty" doc:"From the page before."`
}

// ListKeysResult is a page of keys.
type ListKeysResult struct {
	Keys   []Key  `json:"keys"`
	Cursor string `json:"cursor,omitempty" doc:"Asks for the next page. Absent at the end."`
}

// ListKeys returns valid keys in the order of their ids.
func (h *Handle) ListKeys(ctx context.Context, request ListKeysRequest) (ListKeysResult, error) {
	return scope.Call(ctx, h.scope, "auth.list_keys", func(ctx context.Context) (result ListKeysResult, err error) {
		page, err := h.scope.Page(request.Cursor, request.Limit, "auth keys", request.Subject)
		if err = cmp.Or(scope.Text("subject", request.Subject, MaxNameBytes), err); err != nil {
			return result, err
		}
		found, err := h.store.ListCredentials(ctx, driver.CredentialMatch{Tenant: h.scope.Tenant, Kind: keyKind, Subject: request.Subject, ID: page.After}, page.Limit+1)
		found, result.Cursor = scope.Cut(page, found, func(c driver.Credential) string { return c.ID })
		result.Keys = make([]Key, len(found))
		for i, credential := range found {
			result.Keys[i] = keyOf(credential)
		}
		return result, err
	})
}

// RevokeKeyRequest names a key.
type RevokeKeyRequest struct {
	ID      string `json:"id"`
	Subject string `json:"subject,omitempty" doc:"Revoke the key only if it is this subject's."`
}

// RevokeKey ends a key, on every host at once.
func (h *Handle) RevokeKey(ctx context.Context, request RevokeKeyRequest) (RevokeResult, error) {
	return h.revoke(ctx, "auth.revoke_key", cmp.Or(scope.Name("id", request.ID, MaxNameBytes), scope.Text("subject", request.Subject, MaxNameBytes)),
		driver.CredentialMatch{Kind: keyKind, ID: request.ID, Subject: request.Subject})
}

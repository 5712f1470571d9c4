package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// The kinds of credential. Rows in the store have these names, and secrets start with them.
const sessionKind, keyKind, tokenKind = driver.SessionKind, "key", "token"

const (
	maxTTL = 100 * 365 * 24 * time.Hour
	// touchInterval is how stale the record of a use may be, so that most checks only read.
	touchInterval = time.Minute
)

func (h *Handle) secretOf(kind, secret string) driver.Secret {
	return driver.Secret{Tenant: h.scope.Tenant, Kind: kind, Hash: driver.HashSecret(secret)}
}

// create mints a secret and stores its credential.
func (h *Handle) create(ctx context.Context, kind string, credential driver.Credential, ttl time.Duration) (string, driver.Credential, error) {
	secret := "kiln_" + kind + "_" + rand.Text() + rand.Text()
	credential.Secret, credential.ID = h.secretOf(kind, secret), strings.ToLower(rand.Text())
	size := len(credential.Hash) + len(credential.ID) + len(credential.Subject) + len(credential.Label) + len(credential.Data)
	err := scope.Admit(ctx, admission.Rows(1, size))
	if err != nil {
		return "", credential, err
	}
	credential, err = h.store.CreateCredential(ctx, credential, ttl)
	return secret, credential, err
}

// use returns a credential and records its use, or returns nil if there is none.
func (h *Handle) use(ctx context.Context, kind, secret string) (*driver.Credential, error) {
	credential, now, err := h.store.FindCredential(ctx, h.secretOf(kind, secret))
	if credential == nil || err != nil {
		return nil, err
	}
	interval := min(touchInterval, cmp.Or(credential.Idle, maxTTL)/30)
	if !credential.UsedAt.IsZero() && now.Sub(credential.UsedAt) < interval {
		return credential, nil
	}
	credential, err = h.store.TouchCredential(ctx, credential.Secret)
	return credential, driver.Definite(err)
}

// RevokeResult is the answer of the methods that revoke.
type RevokeResult struct {
	Revoked int `json:"revoked" doc:"How many were still valid."`
}

func (h *Handle) revoke(ctx context.Context, operation string, refusal error, match driver.CredentialMatch) (RevokeResult, error) {
	return scope.Call(ctx, h.scope, operation, func(ctx context.Context) (RevokeResult, error) {
		if refusal != nil {
			return RevokeResult{}, refusal
		}
		match.Tenant = h.scope.Tenant
		revoked, err := h.store.RemoveCredentials(ctx, match)
		return RevokeResult{revoked}, err
	})
}

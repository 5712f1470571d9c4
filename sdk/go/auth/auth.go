// Package auth has passwords, sessions, API keys and one-time tokens for the tenant's own users, and
// net/http middleware for them. It needs the grant "auth".
//
// Only hashes are stored, so a secret is seen once, when it is created. One that is wrong, revoked or
// expired is a result. An outage is an error, and never that result.
package auth

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// HashPassword returns a salted Argon2id hash for the plugin to keep.
func HashPassword(ctx context.Context, password string) (hash string, err error) {
	return guest.Ask(ctx, func() (string, error) { return raw.AuthHashPassword([]byte(password)) })
}

// Verdict is the answer of [VerifyPassword].
type Verdict struct {
	Valid bool
	// NeedsRehash says that the password is right, and that its hash is weaker than a new one would be.
	NeedsRehash bool
}

// VerifyPassword checks a password. For an unknown user pass the empty hash, which never matches and
// takes as long as a real one.
func VerifyPassword(ctx context.Context, password, hash string) (Verdict, error) {
	verdict, err := guest.Ask(ctx, func() (raw.AuthVerdict, error) { return raw.AuthVerifyPassword([]byte(password), hash) })
	return Verdict(verdict), err
}

// CreateToken makes a one-time token. A ttl of 0 is 15 minutes.
func CreateToken(ctx context.Context, purpose string, payload []byte, ttl time.Duration) (secret string, err error) {
	token, err := guest.Ask(ctx, func() (raw.AuthNewToken, error) { return raw.AuthCreateToken(purpose, payload, ttl) })
	return token.Secret, err
}

// ConsumeToken returns a token's payload to one caller only. A wrong purpose consumes nothing.
func ConsumeToken(ctx context.Context, purpose, secret string) (payload []byte, consumed bool, err error) {
	got, err := guest.Ask(ctx, func() (raw.Option[[]byte], error) { return raw.AuthConsumeToken(purpose, presented(secret)) })
	return got.Value, got.Some, err
}

// presented makes any bytes that a client sent a secret that can be looked up, and is then only wrong.
func presented(secret string) string { return guest.Text(secret) }

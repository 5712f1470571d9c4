package auth

import (
	"context"
	"iter"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// Key is an API key of one of the tenant's users.
type Key struct {
	// ID names the key, and is no secret.
	ID        string
	Subject   string
	Name      string
	Scopes    []string
	CreatedAt time.Time
	// ExpiresAt is zero for never.
	ExpiresAt time.Time
	// UsedAt is when it was last verified, to within a minute, or zero.
	UsedAt time.Time
}

func keyOf(k raw.AuthKey) Key {
	return Key{ID: k.ID, Subject: k.Subject, Name: k.Name, Scopes: k.Scopes, CreatedAt: k.CreatedAt, ExpiresAt: k.ExpiresAt.Value, UsedAt: k.UsedAt.Value}
}

// NewKey describes a key to make.
type NewKey struct {
	Subject string
	// Name helps its owner to tell keys apart.
	Name   string
	Scopes []string
	// TTL is zero for a key that lasts until it is revoked.
	TTL time.Duration
}

// CreateKey makes an API key.
func CreateKey(ctx context.Context, k NewKey) (secret string, key Key, err error) {
	made, err := guest.Ask(ctx, func() (raw.AuthNewKey, error) { return raw.AuthCreateKey(k.Subject, k.Name, k.Scopes, k.TTL) })
	return made.Secret, keyOf(made.Key), err
}

// VerifyKey looks a key up. Its scopes are the caller's to check, as [RequireKey] does.
func VerifyKey(ctx context.Context, secret string) (key Key, valid bool, err error) {
	got, err := guest.Ask(ctx, func() (raw.Option[raw.AuthKey], error) { return raw.AuthVerifyKey(presented(secret)) })
	return keyOf(got.Value), got.Some, err
}

// Keys yields a subject's keys, or everyone's for the empty subject. An error is the last thing yielded.
func Keys(ctx context.Context, subject string) iter.Seq2[Key, error] {
	return guest.Pages(func(cursor string) ([]Key, string, error) {
		page, err := guest.Ask(ctx, func() (raw.AuthKeyPage, error) { return raw.AuthListKeys(subject, cursor, 0) })
		return raw.Map(page.Keys, keyOf), page.Cursor, err
	})
}

// RevokeKey ends a key if it is the subject's, or whoever's it is for the empty subject.
func RevokeKey(ctx context.Context, id, subject string) (revoked bool, err error) {
	return guest.Ask(ctx, func() (bool, error) { return raw.AuthRevokeKey(id, subject) })
}

package auth

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// Session is a subject's login.
type Session struct {
	// ID names the session, and is no secret.
	ID        string
	Subject   string
	Data      []byte
	CreatedAt time.Time
	// ExpiresAt is when it ends however much it is used, and IdleExpiresAt when it ends unless it is.
	ExpiresAt     time.Time
	IdleExpiresAt time.Time
}

// NewSession describes a session to start.
type NewSession struct {
	Subject string
	Data    []byte
	// Idle is how long it lasts unused, 30 minutes by default. TTL is how long at most, 12 hours by default.
	Idle, TTL time.Duration
}

// CreateSession starts a session. [Sessions.Login] also sets its cookie.
func CreateSession(ctx context.Context, s NewSession) (secret string, session Session, err error) {
	made, err := guest.Ask(ctx, func() (raw.AuthNewSession, error) { return raw.AuthCreateSession(s.Subject, s.Data, s.Idle, s.TTL) })
	return made.Secret, Session(made.Session), err
}

// ValidateSession looks a session up, and restarts its idle time.
func ValidateSession(ctx context.Context, secret string) (session Session, valid bool, err error) {
	got, err := guest.Ask(ctx, func() (raw.Option[raw.AuthSession], error) { return raw.AuthValidateSession(presented(secret)) })
	return Session(got.Value), got.Some, err
}

// RevokeSession ends a session.
func RevokeSession(ctx context.Context, secret string) (revoked bool, err error) {
	return guest.Ask(ctx, func() (bool, error) { return raw.AuthRevokeSession(presented(secret)) })
}

// RevokeSessions ends all of a subject's sessions.
func RevokeSessions(ctx context.Context, subject string) (revoked int64, err error) {
	return guest.Ask(ctx, func() (int64, error) { return raw.AuthRevokeSessions(subject) })
}

package driver

import (
	"context"
	"crypto/sha256"
	"time"
)

// Auth stores credentials, by the hashes of their secrets. One that has ended is absent to every method.
type Auth interface {
	// CreateCredential stores a credential that lasts for ttl, or for good if that is zero, and returns
	// it with its times.
	CreateCredential(ctx context.Context, credential Credential, ttl time.Duration) (Credential, error)
	// FindCredential returns nil for a miss, and otherwise the store's time too.
	FindCredential(ctx context.Context, secret Secret) (*Credential, time.Time, error)
	// TouchCredential records a use, which restarts the idle time. It returns nil for a miss.
	TouchCredential(ctx context.Context, secret Secret) (*Credential, error)
	// TakeCredential removes the credential if it has the label, and returns it to one caller only.
	TakeCredential(ctx context.Context, secret Secret, label string) (*Credential, error)
	// RemoveCredentials removes those that match, and returns how many. A Subject or an ID must be given.
	RemoveCredentials(ctx context.Context, match CredentialMatch) (int, error)
	// ListCredentials returns the first whose ID comes after the match's, in that order.
	ListCredentials(ctx context.Context, match CredentialMatch, limit int) ([]Credential, error)
	// SweepCredentials removes at most limit credentials that have ended.
	SweepCredentials(ctx context.Context, limit int) (int, error)
}

// Secret names a credential by what its bearer knows.
type Secret struct {
	Tenant, Kind string
	Hash         []byte
}

// SessionKind is the Kind of a session.
const SessionKind = "session"

// HashSecret returns a [Secret]'s Hash. It needs no slow hash, because a secret has 256 random bits.
func HashSecret(secret string) []byte {
	const mostBytes = 256 // It is more than any secret has, and bounds the work for a wrong one.
	hash := sha256.Sum256([]byte(secret[:min(len(secret), mostBytes)]))
	return hash[:]
}

// Credential is a session, an API key or a one-time token.
type Credential struct {
	Secret
	ID, Subject string
	// Label is a key's name or a token's purpose.
	Label string
	// Data is the handle's to encode.
	Data []byte
	// Idle ends a credential that is unused for so long, unless it is zero. One that has it also expires.
	Idle time.Duration

	CreatedAt time.Time
	UsedAt    time.Time // zero for never
	ExpiresAt time.Time // zero for never
	// EndsAt is the earlier of ExpiresAt and the end of the idle time.
	EndsAt time.Time
}

// CredentialMatch chooses among a tenant's credentials of one kind. An empty Subject is any.
type CredentialMatch struct{ Tenant, Kind, Subject, ID string }

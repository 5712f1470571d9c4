package driver

import (
	"context"
	"time"
)

// KV stores keys. An expired key is absent to every method.
type KV interface {
	// ReadKeys returns those of the keys that exist, from one snapshot, ordered by key.
	ReadKeys(ctx context.Context, tenant string, keys []string, values Values) ([]Entry, error)
	// ScanKeys returns the first keys of a range, in order.
	ScanKeys(ctx context.Context, tenant string, scan KeyRange, values Values) ([]Entry, error)
	// WriteKey commits one write, by rules.WriteKeys.
	WriteKey(ctx context.Context, write KeyWrite) (KeyResult, error)
}

// Values is how many bytes of values a read may return. The read ends with the entry that takes it
// past them.
type Values int

// NoValues reads keys, versions and expiries alone.
const NoValues Values = 0

// KeyRange is at most Limit keys from From up to, but not including, To.
type KeyRange struct {
	From, To string
	// After excludes itself and every key before it.
	After string
	Limit int
}

// Entry is a key that exists.
type Entry struct {
	Key       string
	Value     []byte
	Version   int64
	ExpiresAt time.Time // zero for never
}

// Key names an entry of one tenant.
type Key struct{ Tenant, Name string }

// KeyOp is a way to change a key.
type KeyOp int

// The ways to change a key.
const (
	// SetKey stores Value, with TTL if that is not zero.
	SetKey KeyOp = iota
	// DeleteKey removes the key.
	DeleteKey
	// IncrementKey adds By. TTL applies only if the key is made.
	IncrementKey
	// RetimeKey replaces the expiry by TTL, or by none if that is zero.
	RetimeKey
)

// KeyWrite is a change to a key, which applies only if its conditions hold.
type KeyWrite struct {
	Key
	Op    KeyOp
	Value []byte
	By    int64
	TTL   time.Duration

	IfAbsent, IfPresent bool
	IfVersion           int64 // zero for any
	// Blind says that the caller of an increment does not want the sum.
	Blind bool
}

// KeyResult is what came of a [KeyWrite].
type KeyResult struct {
	Applied bool
	// Version is the key's version afterwards, applied or not, and zero if it is absent.
	Version int64
	// Number is the value after an increment.
	Number int64
	// Err refuses this write alone.
	Err error
}

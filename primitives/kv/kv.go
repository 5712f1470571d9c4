// Package kv is a tenant's key-value store. Get a [Handle] from primitives.Tenant.KV.
//
// Each operation is atomic for its key. A miss and a failed condition are results, not errors.
package kv

import (
	"cmp"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

const (
	// maxKeyBytes is what an index entry of every store can hold.
	maxKeyBytes = 2048
	// maxBytes keeps a value or a batch within what every store takes in one statement.
	maxBytes = 256 << 20
	maxTTL   = 100 * 365 * 24 * time.Hour
)

// Limits are the operator's bounds. A zero stands for the default.
type Limits struct {
	// KeyBytes defaults to 512, and may be 2,048 at most.
	KeyBytes int
	// ValueBytes defaults to 1 MiB.
	ValueBytes int
	// BatchKeys bounds the keys of one GetMany. It defaults to 1,000.
	BatchKeys int
	// BatchBytes bounds the values of one GetMany or one page of a scan. It defaults to 16 MiB, or
	// to ValueBytes if that is more.
	BatchBytes int
}

// WithDefaults returns the limits that are in effect.
func (l Limits) WithDefaults() Limits {
	l.KeyBytes = cmp.Or(l.KeyBytes, 512)
	l.ValueBytes = cmp.Or(l.ValueBytes, 1<<20)
	l.BatchKeys = cmp.Or(l.BatchKeys, 1000)
	l.BatchBytes = cmp.Or(l.BatchBytes, max(16<<20, l.ValueBytes))
	return l
}

// Check refuses limits that a store cannot honour.
func (l Limits) Check() error {
	return cmp.Or(
		scope.Count("Limits.KV.KeyBytes", l.KeyBytes, maxKeyBytes),
		scope.Count("Limits.KV.ValueBytes", l.ValueBytes, maxBytes),
		scope.Count("Limits.KV.BatchKeys", l.BatchKeys, 100_000),
		scope.Count("Limits.KV.BatchBytes", l.BatchBytes, maxBytes),
	)
}

// Handle is one tenant's keys. It is safe for concurrent use, and its errors are *fault.Error.
type Handle struct {
	scope  scope.Scope
	store  driver.KV
	limits Limits
}

// NewHandle is for package primitives.
func NewHandle(s scope.Scope, store driver.KV, limits Limits) *Handle {
	return &Handle{scope: s, store: store, limits: limits.WithDefaults()}
}

func (h *Handle) checkKey(key string) error { return scope.Name("key", key, h.limits.KeyBytes) }

// Package driver declares what a store must do for the primitives.
//
// A handle has validated every argument and applied every default before a driver sees it. A driver
// only stores: decisions that do not depend on the database are in package rules. Its errors are
// *fault.Error, with fault.Unavailable only when nothing was written and fault.Uncertain when a
// commit went unanswered. Time is the store's clock, to the microsecond.
package driver

import (
	"context"
	"time"
)

// Store is a database that holds every tenant's state. It is safe for concurrent use.
type Store interface {
	Signals
	KV
	Queue
	Blob
	Auth
	RateLimit
	Schedule
	PubSub
	Config
	Commits
	Streams
	Databases

	// Sweeps lists the ways in which the store reclaims expired state.
	Sweeps() []Sweep
	// SigningKey returns the key with which every host signs URLs. The first candidate becomes that key.
	SigningKey(ctx context.Context, candidate []byte) ([]byte, error)
	// Now reads the store's clock, which also proves that the store answers.
	Now(ctx context.Context) (time.Time, error)
	// CheckWritable fails unless the store answers and takes writes.
	CheckWritable(ctx context.Context) error
	// Close waits for commits in flight and releases the store. Later calls are unavailable.
	Close() error
}

// Sweep reclaims one kind of expired state. Any number of hosts may run it at once.
type Sweep struct {
	Name string
	// Run reclaims at most limit items in one transaction, and returns how many.
	Run func(ctx context.Context, limit int) (int, error)
}

// Signals carries hints between the hosts that share a store. A signal may be lost, so it can only
// shorten a wait that polling or an expiry would end anyway.
type Signals interface {
	// Notify sends a signal to the listeners of every host, this one included, without waiting for
	// the database. Call it after the commit that it announces. Channel and payload are any bytes,
	// at most [MaxSignal] together, and the channel has no NUL.
	Notify(channel, payload string)
	// Listen calls onMessage for each signal on the channel, and onResync, which may be nil,
	// whenever signals may have been missed. Both can run concurrently and must not block.
	Listen(channel string, onMessage func(payload string), onResync func()) (stop func())
}

// MaxSignal is the most bytes of channel and payload that reach other hosts.
const MaxSignal = 5800

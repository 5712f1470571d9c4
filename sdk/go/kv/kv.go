// Package kv reads and writes the tenant's keys and values. It needs the grant "kv".
//
// Each function is atomic for its key. A key is UTF-8 without NUL, of up to 512 bytes, and a value is any
// bytes, up to 1 MiB. A miss and a lost race are results; errors match the codes of package kiln.
//
// A context that has ended keeps a function from starting, but does not interrupt it.
package kv

import (
	"context"
	"iter"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// Entry is a key with all that is stored for it.
type Entry struct {
	Key   string
	Value []byte
	// Version changes with every write and is never reused, even after a delete.
	Version int64
	// ExpiresAt is zero for a key that does not expire.
	ExpiresAt time.Time
}

func entryOf(e raw.KVEntry) Entry {
	return Entry{Key: e.Key, Value: e.Value, Version: e.Version, ExpiresAt: e.ExpiresAt.Value}
}

// Option adjusts a write.
type Option func(*options)

type options struct{ ttl time.Duration }

// TTL makes the value expire after d. Setting a value without it removes the key's expiry. A TTL under a
// millisecond is refused.
func TTL(d time.Duration) Option {
	if d == 0 {
		d = time.Nanosecond // The host takes zero for no expiry, and refuses this.
	}
	return func(o *options) { o.ttl = d }
}

func apply(all []Option) (o options) {
	for _, option := range all {
		option(&o)
	}
	return o
}

// Get returns a key's value.
func Get(ctx context.Context, key string) (value []byte, found bool, err error) {
	entry, found, err := GetEntry(ctx, key)
	return entry.Value, found, err
}

// GetEntry returns a key's value with its version and expiry.
func GetEntry(ctx context.Context, key string) (entry Entry, found bool, err error) {
	got, err := guest.Ask(ctx, func() (raw.Option[raw.KVEntry], error) { return raw.KVGet(key) })
	return entryOf(got.Value), got.Some, err
}

// GetMany returns the entries of those keys that are present.
func GetMany(ctx context.Context, keys ...string) (map[string]Entry, error) {
	got, err := guest.Ask(ctx, func() ([]raw.Option[raw.KVEntry], error) { return raw.KVGetMany(keys) })
	if err != nil {
		return nil, err
	}
	entries := make(map[string]Entry, len(got))
	for _, entry := range got {
		if entry.Some {
			entries[entry.Value.Key] = entryOf(entry.Value)
		}
	}
	return entries, nil
}

// Set writes a value. Of several writers, the last to commit wins.
func Set(ctx context.Context, key string, value []byte, options ...Option) error {
	_, err := set(ctx, key, value, raw.KVConditionAlways, options)
	return err
}

// SetIfAbsent writes a value only if the key is absent. Of several racing callers, exactly one does.
func SetIfAbsent(ctx context.Context, key string, value []byte, options ...Option) (written bool, err error) {
	return set(ctx, key, value, raw.KVConditionIfAbsent, options)
}

// SetIfPresent writes a value only if the key is present.
func SetIfPresent(ctx context.Context, key string, value []byte, options ...Option) (written bool, err error) {
	return set(ctx, key, value, raw.KVConditionIfPresent, options)
}

func set(ctx context.Context, key string, value []byte, condition raw.KVCondition, options []Option) (bool, error) {
	outcome, err := guest.Ask(ctx, func() (raw.KVOutcome, error) {
		return raw.KVSet(key, value, apply(options).ttl, condition)
	})
	return outcome.Written, err
}

// CompareAndSwap writes a value only if the key still has the version that [GetEntry] gave; 0 means
// that it must be absent. It returns the key's version now, swapped or not.
func CompareAndSwap(ctx context.Context, key string, version int64, value []byte, options ...Option) (current int64, swapped bool, err error) {
	outcome, err := guest.Ask(ctx, func() (raw.KVOutcome, error) {
		return raw.KVCompareAndSwap(key, version, value, apply(options).ttl)
	})
	return outcome.Version, outcome.Written, err
}

// Delete removes a key.
func Delete(ctx context.Context, key string) (found bool, err error) {
	return guest.Ask(ctx, func() (bool, error) { return raw.KVDelete(key) })
}

// Exists reports whether a key is present.
func Exists(ctx context.Context, key string) (bool, error) {
	return guest.Ask(ctx, func() (bool, error) { return raw.KVExists(key) })
}

// Increment adds delta to a value that is decimal text, and returns the sum. An absent key starts from
// 0 and gets the [TTL], if one is given; a present one keeps its expiry. A value that is no number is
// kiln.ErrPrecondition, and overflow is kiln.ErrLimit.
func Increment(ctx context.Context, key string, delta int64, options ...Option) (int64, error) {
	return guest.Ask(ctx, func() (int64, error) { return raw.KVIncrement(key, delta, apply(options).ttl) })
}

// Add is [Increment] without the sum. In an atomic call it does not read the key, so calls that add to
// one counter never conflict.
func Add(ctx context.Context, key string, delta int64, options ...Option) error {
	return guest.Do(ctx, func() error { return raw.KVAdd(key, delta, apply(options).ttl) })
}

// Expire makes a key expire after ttl.
func Expire(ctx context.Context, key string, ttl time.Duration) (found bool, err error) {
	return guest.Ask(ctx, func() (bool, error) { return raw.KVExpire(key, ttl) })
}

// Persist removes a key's expiry.
func Persist(ctx context.Context, key string) (found bool, err error) {
	return guest.Ask(ctx, func() (bool, error) { return raw.KVPersist(key) })
}

// ScanPage returns up to limit entries whose keys start with prefix, in the order of the keys' bytes,
// and the cursor that continues them. The cursor is empty before the first page and after the last. A
// limit of 0 is 100.
func ScanPage(ctx context.Context, prefix, cursor string, limit int) (entries []Entry, next string, err error) {
	page, err := guest.Ask(ctx, func() (raw.KVPage, error) { return raw.KVScan(prefix, true, cursor, guest.Count(limit)) })
	return raw.Map(page.Entries, entryOf), page.Cursor, err
}

// Scan yields every entry whose key starts with prefix, fetching a page at a time. It is not a snapshot.
// An error is the last thing yielded.
func Scan(ctx context.Context, prefix string) iter.Seq2[Entry, error] {
	return guest.Pages(func(cursor string) ([]Entry, string, error) { return ScanPage(ctx, prefix, cursor, 0) })
}

// Keys is [Scan] without the cost of reading values.
func Keys(ctx context.Context, prefix string) iter.Seq2[string, error] {
	return guest.Pages(func(cursor string) ([]string, string, error) {
		page, err := guest.Ask(ctx, func() (raw.KVPage, error) { return raw.KVScan(prefix, false, cursor, 0) })
		return raw.Map(page.Entries, func(e raw.KVEntry) string { return e.Key }), page.Cursor, err
	})
}

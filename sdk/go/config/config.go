// Package config reads and writes the tenant's config. It needs the grant "config".
//
// Reads come from the host's cache, which writes refresh and which rides out a short outage, so read
// in the handler that needs the value. Errors match the codes of package kiln.
package config

import (
	"context"
	"iter"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// Get returns a key's value.
func Get(ctx context.Context, key string) (value string, found bool, err error) {
	got, err := guest.Ask(ctx, func() (raw.Option[[]byte], error) { return raw.ConfigGet(key) })
	return string(got.Value), got.Some, err
}

// GetOr returns a key's value, or fallback if there is none or the read fails.
func GetOr(ctx context.Context, key, fallback string) (string, error) {
	value, found, err := Get(ctx, key)
	if !found {
		return fallback, err
	}
	return value, nil
}

// GetMany returns the values of those keys that are present.
func GetMany(ctx context.Context, keys ...string) (map[string]string, error) {
	got, err := guest.Ask(ctx, func() ([]raw.Option[[]byte], error) { return raw.ConfigGetMany(keys) })
	values := make(map[string]string, len(got))
	for i, value := range got {
		if value.Some {
			values[keys[i]] = string(value.Value)
		}
	}
	return values, err
}

// Set stores a value of up to 64 KiB. Of several writers, the last to commit wins.
func Set(ctx context.Context, key, value string) error {
	return guest.Do(ctx, func() error { return raw.ConfigSet(key, []byte(value)) })
}

// Delete removes a key.
func Delete(ctx context.Context, key string) (found bool, err error) {
	return guest.Ask(ctx, func() (bool, error) { return raw.ConfigDelete(key) })
}

// Entry is a key with its value.
type Entry struct{ Key, Value string }

// List yields every entry whose key starts with prefix. It reads the store, not the cache. An error is
// the last thing yielded.
func List(ctx context.Context, prefix string) iter.Seq2[Entry, error] {
	return guest.Pages(func(cursor string) ([]Entry, string, error) {
		page, err := guest.Ask(ctx, func() (raw.ConfigPage, error) { return raw.ConfigList(prefix, cursor, 0) })
		return raw.Map(page.Entries, func(e raw.ConfigEntry) Entry { return Entry{e.Key, string(e.Value)} }), page.Cursor, err
	})
}

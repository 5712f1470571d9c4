package kv

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// Entry is a key as it was read.
type Entry struct {
	Key       string     `json:"key"`
	Found     bool       `json:"found" doc:"Whether the key exists."`
	Value     wire.Bytes `json:"value,omitzero"`
	Version   int64      `json:"version,omitempty" doc:"Changes with every write of the value, and is never used twice."`
	ExpiresAt time.Time  `json:"expires_at,omitzero" doc:"When the key expires, if it does."`
}

func entryOf(stored driver.Entry, withValue bool) Entry {
	entry := Entry{Key: stored.Key, Found: true, Version: stored.Version, ExpiresAt: stored.ExpiresAt}
	if withValue {
		if entry.Value = stored.Value; entry.Value == nil {
			entry.Value = wire.Bytes{}
		}
	}
	return entry
}

// Get reads a key.
func (h *Handle) Get(ctx context.Context, key string) (Entry, error) {
	return scope.Call(ctx, h.scope, "kv.get", func(ctx context.Context) (Entry, error) {
		return h.read(ctx, key, driver.Values(h.limits.BatchBytes))
	})
}

// ExistsResult is the answer of [Handle.Exists].
type ExistsResult struct {
	Exists bool `json:"exists"`
}

// Exists looks for a key without reading its value.
func (h *Handle) Exists(ctx context.Context, key string) (ExistsResult, error) {
	return scope.Call(ctx, h.scope, "kv.exists", func(ctx context.Context) (ExistsResult, error) {
		entry, err := h.read(ctx, key, driver.NoValues)
		return ExistsResult{entry.Found}, err
	})
}

func (h *Handle) read(ctx context.Context, key string, values driver.Values) (Entry, error) {
	if err := h.checkKey(key); err != nil {
		return Entry{}, err
	}
	found, err := h.readKeys(ctx, []string{key}, values)
	if len(found) == 0 {
		return Entry{Key: key}, err
	}
	return entryOf(found[0], values != driver.NoValues), err
}

func (h *Handle) readKeys(ctx context.Context, keys []string, values driver.Values) ([]driver.Entry, error) {
	return h.charged(ctx, len(keys), values, func() ([]driver.Entry, error) {
		return h.store.ReadKeys(ctx, h.scope.Tenant, keys, values)
	})
}

// charged runs a read of so many keys at its caller's expense.
func (h *Handle) charged(ctx context.Context, keys int, values driver.Values, read func() ([]driver.Entry, error)) ([]driver.Entry, error) {
	most := int64(keys) * int64(h.limits.KeyBytes)
	if values != driver.NoValues {
		most += min(int64(keys)*int64(h.limits.ValueBytes), int64(values)+int64(h.limits.ValueBytes))
	}
	return meter.Read(ctx, most, func(e *driver.Entry) int { return len(e.Key) + len(e.Value) }, read)
}

// GetManyResult is the answer of [Handle.GetMany].
type GetManyResult struct {
	Entries []Entry `json:"entries" doc:"One for each key asked for, in the same order."`
}

// GetMany reads keys from one snapshot.
func (h *Handle) GetMany(ctx context.Context, keys []string) (GetManyResult, error) {
	return scope.Call(ctx, h.scope, "kv.get_many", func(ctx context.Context) (result GetManyResult, err error) {
		if err := scope.Count("the number of keys", len(keys), h.limits.BatchKeys); err != nil {
			return result, err
		}
		for _, key := range keys {
			if err := h.checkKey(key); err != nil {
				return result, err
			}
		}
		found, err := h.readKeys(ctx, keys, driver.Values(h.limits.BatchBytes))
		if err != nil {
			return result, err
		}
		size := 0
		result.Entries = make([]Entry, len(keys))
		for i, key := range keys {
			result.Entries[i].Key = key
			if at, ok := slices.BinarySearchFunc(found, key, func(e driver.Entry, key string) int { return cmp.Compare(e.Key, key) }); ok {
				result.Entries[i] = entryOf(found[at], true)
				size += len(found[at].Value)
			}
		}
		if size > h.limits.BatchBytes {
			return result, fault.New(fault.Limit, "the values are more than %d bytes together; ask for fewer keys at once", h.limits.BatchBytes)
		}
		return result, nil
	})
}

// ScanRequest asks for a page of keys.
type ScanRequest struct {
	Prefix string `json:"prefix,omitempty" doc:"Only keys that begin with this. No character is special."`
	Values bool   `json:"values,omitempty" doc:"Return values too. Large ones shorten the page."`
	Limit  int    `json:"limit,omitempty" doc:"The most keys in the page: 100 unless given, 1,000 at most."`
	Cursor string `json:"cursor,omitempty" doc:"From the page before."`
}

// ScanResult is a page of keys.
type ScanResult struct {
	Entries []Entry `json:"entries"`
	Cursor  string  `json:"cursor,omitempty" doc:"Asks for the next page. Absent at the end."`
}

// Scan lists keys in the order of their bytes. The pages are not one snapshot.
func (h *Handle) Scan(ctx context.Context, request ScanRequest) (ScanResult, error) {
	return scope.Call(ctx, h.scope, "kv.scan", func(ctx context.Context) (result ScanResult, err error) {
		page, err := h.scope.Page(request.Cursor, request.Limit, "kv", request.Prefix)
		if err = cmp.Or(scope.Text("prefix", request.Prefix, h.limits.KeyBytes), err); err != nil {
			return result, err
		}
		values := driver.NoValues
		if request.Values {
			values = driver.Values(h.limits.BatchBytes)
		}
		found, err := h.charged(ctx, page.Limit+1, values, func() ([]driver.Entry, error) {
			return h.store.ScanKeys(ctx, h.scope.Tenant, page.Under(request.Prefix, maxKeyBytes), values)
		})
		if err != nil {
			return result, err
		}
		found, result.Cursor = scope.Cut(page, found, func(e driver.Entry) string { return e.Key })
		size := 0
		result.Entries = make([]Entry, len(found))
		for i, stored := range found {
			result.Entries[i] = entryOf(stored, request.Values)
			if size += len(stored.Value); size > int(values) {
				result.Cursor = page.Cursor(stored.Key)
			}
		}
		return result, nil
	})
}

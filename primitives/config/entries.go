package config

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// Entry is a config key as it was read.
type Entry struct {
	Key        string     `json:"key"`
	Found      bool       `json:"found"`
	Value      wire.Bytes `json:"value,omitzero"`
	UpdatedAt  time.Time  `json:"updated_at,omitzero"`
	Overridden bool       `json:"overridden,omitempty" doc:"Whether the value is from this host's environment, which hides the stored one."`
	Stale      bool       `json:"stale,omitempty" doc:"Whether it is from the cache because the store does not answer."`
}

func entryOf(s driver.Setting) Entry {
	return Entry{Key: s.Name, Found: true, Value: append(wire.Bytes{}, s.Value...), UpdatedAt: s.UpdatedAt}
}

func overriddenEntry(key, value string) Entry {
	return Entry{Key: key, Found: true, Value: wire.Bytes(value), Overridden: true}
}

// Get reads a config key. A miss is a result.
func (h *Handle) Get(ctx context.Context, key string) (Entry, error) {
	return scope.Call(ctx, h.scope, "config.get", func(ctx context.Context) (Entry, error) {
		entries, err := h.entries(ctx, []string{key})
		if err != nil {
			return Entry{}, err
		}
		return entries[0], nil
	})
}

// GetManyResult is the answer of [Handle.GetMany].
type GetManyResult struct {
	Entries []Entry `json:"entries" doc:"One for each key asked for, in the same order."`
}

// GetMany reads config keys. They are not one snapshot.
func (h *Handle) GetMany(ctx context.Context, keys []string) (GetManyResult, error) {
	return scope.Call(ctx, h.scope, "config.get_many", func(ctx context.Context) (GetManyResult, error) {
		most := min(int64(len(keys))*int64(h.service.limits.ValueBytes), maxBatchBytes)
		entries, err := meter.Read(ctx, most, func(e *Entry) int { return len(e.Value) }, func() ([]Entry, error) { return h.entries(ctx, keys) })
		return GetManyResult{entries}, err
	})
}

func (h *Handle) entries(ctx context.Context, keys []string) ([]Entry, error) {
	group := h.group(driver.ConfigSetting)
	overrides := h.service.overrides[group]
	err := scope.Count("the number of keys", len(keys), min(MaxBatch, maxBatchBytes/h.service.limits.ValueBytes))
	var stored []string
	for _, key := range keys {
		if err = cmp.Or(err, checkName(group.Kind, key)); err != nil {
			return nil, err
		}
		if _, ok := overrides[key]; !ok {
			stored = append(stored, key)
		}
	}
	read, stale, err := h.service.cache.read(ctx, group, stored...)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(keys))
	for i, key := range keys {
		entry := read[key]
		if entry == nil {
			entries[i] = overriddenEntry(key, overrides[key])
			continue
		}
		if entry.found {
			entries[i] = entryOf(entry.Setting)
		}
		entries[i].Key, entries[i].Stale = key, stale
	}
	return entries, nil
}

// SetRequest stores a config value.
type SetRequest struct {
	Key   string     `json:"key"`
	Value wire.Bytes `json:"value"`
}

// Set stores a config value.
func (h *Handle) Set(ctx context.Context, request SetRequest) error {
	return h.SetMany(ctx, []SetRequest{request})
}

// SetMany stores all of the values, or none.
func (h *Handle) SetMany(ctx context.Context, requests []SetRequest) error {
	return scope.Do(ctx, h.scope, "config.set", func(ctx context.Context) error {
		settings := make([]driver.Setting, len(requests))
		for i, request := range requests {
			settings[i] = driver.Setting{Name: request.Key, Value: request.Value}
		}
		if err := h.checkBatch(driver.ConfigSetting, settings); err != nil {
			return err
		}
		return h.put(ctx, driver.ConfigSetting, settings)
	})
}

// Delete removes a config key. An override stays.
func (h *Handle) Delete(ctx context.Context, key string) (DeleteResult, error) {
	return h.delete(ctx, driver.ConfigSetting, key)
}

// ListResult is a page of config entries.
type ListResult struct {
	Entries []Entry `json:"entries"`
	Cursor  string  `json:"cursor,omitempty" doc:"Asks for the next page. Absent at the end."`
}

// List returns config entries, overrides included, in the order of their keys' bytes.
func (h *Handle) List(ctx context.Context, request ListRequest) (ListResult, error) {
	return scope.Call(ctx, h.scope, "config.list", func(ctx context.Context) (result ListResult, err error) {
		page, found, err := h.scan(ctx, driver.ConfigSetting, request)
		if err != nil {
			return result, err
		}
		byKey := map[string]Entry{}
		for _, setting := range found {
			byKey[setting.Name] = entryOf(setting)
		}
		for key, value := range h.service.overrides[h.group(driver.ConfigSetting)] {
			if key > page.After && strings.HasPrefix(key, request.Prefix) {
				byKey[key] = overriddenEntry(key, value)
			}
		}
		entries := slices.AppendSeq([]Entry{}, maps.Values(byKey))
		slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Key, b.Key) })
		result.Entries, result.Cursor = scope.Cut(page, entries, func(e Entry) string { return e.Key })
		return result, nil
	})
}

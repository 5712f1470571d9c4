package bindings

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/wire"
)

type kvHost struct{ *Scope }

func (kvHost) policy() policy { return policy{grant: "kv", blocks: true} }

func kvEntryOf(e kv.Entry) kvEntry {
	return kvEntry{Key: e.Key, Value: e.Value, Version: e.Version, ExpiresAt: optionalTime(e.ExpiresAt)}
}

func kvEntryIfFound(e kv.Entry) abi.Option[kvEntry] {
	return abi.Option[kvEntry]{Value: kvEntryOf(e), Some: e.Found}
}

func (h kvHost) Get(ctx context.Context, key string) (abi.Option[kvEntry], error) {
	entry, err := h.Tenant.KV().Get(ctx, key)
	return kvEntryIfFound(entry), err
}

func (h kvHost) GetMany(ctx context.Context, keys []string) ([]abi.Option[kvEntry], error) {
	result, err := h.Tenant.KV().GetMany(ctx, keys)
	return each(result.Entries, kvEntryIfFound), err
}

func (h kvHost) Set(ctx context.Context, key string, value []byte, ttl time.Duration, condition kvCondition) (kvOutcome, error) {
	result, err := h.Tenant.KV().Set(ctx, kv.SetRequest{
		Key: key, Value: value, TTL: wire.Duration(ttl),
		IfAbsent: condition == kvConditionIfAbsent, IfPresent: condition == kvConditionIfPresent,
	})
	return kvOutcome{Written: result.Stored, Version: result.Version}, err
}

func (h kvHost) CompareAndSwap(ctx context.Context, key string, version int64, value []byte, ttl time.Duration) (kvOutcome, error) {
	result, err := h.Tenant.KV().CompareAndSwap(ctx, kv.CompareAndSwapRequest{Key: key, Version: version, Value: value, TTL: wire.Duration(ttl)})
	return kvOutcome{Written: result.Swapped, Version: result.Version}, err
}

func (h kvHost) Delete(ctx context.Context, key string) (bool, error) {
	result, err := h.Tenant.KV().Delete(ctx, key)
	return result.Deleted, err
}

func (h kvHost) Exists(ctx context.Context, key string) (bool, error) {
	result, err := h.Tenant.KV().Exists(ctx, key)
	return result.Exists, err
}

func (h kvHost) Increment(ctx context.Context, key string, delta int64, ttl time.Duration) (int64, error) {
	result, err := h.Tenant.KV().Increment(ctx, kv.IncrementRequest{Key: key, By: delta, TTL: wire.Duration(ttl)})
	return result.Value, err
}

func (h kvHost) Add(ctx context.Context, key string, delta int64, ttl time.Duration) error {
	return h.Tenant.KV().Add(ctx, kv.IncrementRequest{Key: key, By: delta, TTL: wire.Duration(ttl)})
}

func (h kvHost) Expire(ctx context.Context, key string, ttl time.Duration) (bool, error) {
	result, err := h.Tenant.KV().Expire(ctx, kv.ExpireRequest{Key: key, TTL: wire.Duration(ttl)})
	return result.Found, err
}

func (h kvHost) Persist(ctx context.Context, key string) (bool, error) {
	result, err := h.Tenant.KV().Persist(ctx, key)
	return result.Found, err
}

func (h kvHost) Scan(ctx context.Context, prefix string, values bool, cursor string, limit int32) (kvPage, error) {
	result, err := h.Tenant.KV().Scan(ctx, kv.ScanRequest{Prefix: prefix, Values: values, Cursor: cursor, Limit: int(limit)})
	return kvPage{Entries: each(result.Entries, kvEntryOf), Cursor: result.Cursor}, err
}

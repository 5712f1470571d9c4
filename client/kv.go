package client

import (
	"context"

	"github.com/kilnhost/kiln/internal/bodies"
	"github.com/kilnhost/kiln/primitives/kv"
)

// KV has the methods of [kv.Handle], with the same promises.
type KV struct{ tenant *Tenant }

// KV returns the tenant's keys.
func (t *Tenant) KV() KV { return KV{t} }

// Get reads a key.
func (c KV) Get(ctx context.Context, key string) (kv.Entry, error) {
	return post[kv.Entry](ctx, c.tenant, "kv/get", bodies.Key{Key: key})
}

// GetMany reads keys from one snapshot.
func (c KV) GetMany(ctx context.Context, keys []string) (kv.GetManyResult, error) {
	return post[kv.GetManyResult](ctx, c.tenant, "kv/get-many", bodies.Keys{Keys: keys})
}

// Exists looks for a key without reading its value.
func (c KV) Exists(ctx context.Context, key string) (kv.ExistsResult, error) {
	return post[kv.ExistsResult](ctx, c.tenant, "kv/exists", bodies.Key{Key: key})
}

// Scan lists keys in the order of their bytes.
func (c KV) Scan(ctx context.Context, request kv.ScanRequest) (kv.ScanResult, error) {
	return post[kv.ScanResult](ctx, c.tenant, "kv/scan", request)
}

// Set stores a value.
func (c KV) Set(ctx context.Context, request kv.SetRequest) (kv.SetResult, error) {
	return post[kv.SetResult](ctx, c.tenant, "kv/set", request)
}

// CompareAndSwap stores a value if the key has the version.
func (c KV) CompareAndSwap(ctx context.Context, request kv.CompareAndSwapRequest) (kv.CompareAndSwapResult, error) {
	return post[kv.CompareAndSwapResult](ctx, c.tenant, "kv/compare-and-swap", request)
}

// Increment adds to a counter.
func (c KV) Increment(ctx context.Context, request kv.IncrementRequest) (kv.IncrementResult, error) {
	return post[kv.IncrementResult](ctx, c.tenant, "kv/increment", request)
}

// Expire replaces a key's TTL.
func (c KV) Expire(ctx context.Context, request kv.ExpireRequest) (kv.ExpireResult, error) {
	return post[kv.ExpireResult](ctx, c.tenant, "kv/expire", request)
}

// Persist removes a key's TTL.
func (c KV) Persist(ctx context.Context, key string) (kv.ExpireResult, error) {
	return post[kv.ExpireResult](ctx, c.tenant, "kv/persist", bodies.Key{Key: key})
}

// Delete removes a key.
func (c KV) Delete(ctx context.Context, key string) (kv.DeleteResult, error) {
	return post[kv.DeleteResult](ctx, c.tenant, "kv/delete", bodies.Key{Key: key})
}

package api

import (
	"context"

	"github.com/kilnhost/kiln/internal/bodies"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/kv"
)

// byKey adapts a method that takes only a key.
func byKey[Handle, Result any](call func(Handle, context.Context, string) (Result, error)) func(Handle, context.Context, bodies.Key) (Result, error) {
	return func(h Handle, ctx context.Context, body bodies.Key) (Result, error) { return call(h, ctx, body.Key) }
}

func (a *api) kvRoutes() {
	type handle = *kv.Handle
	of := (*primitives.Tenant).KV
	data(a, of, "kv/get", roleRead, "Read a key", byKey(handle.Get))
	data(a, of, "kv/get-many", roleRead, "Read keys from one snapshot",
		func(h handle, ctx context.Context, body bodies.Keys) (kv.GetManyResult, error) {
			return h.GetMany(ctx, body.Keys)
		})
	data(a, of, "kv/exists", roleRead, "Look for a key without reading its value", byKey(handle.Exists))
	data(a, of, "kv/scan", roleRead, "List keys with a prefix", handle.Scan)
	data(a, of, "kv/set", roleData, "Store a value", handle.Set)
	data(a, of, "kv/compare-and-swap", roleData, "Store a value if the key has a version", handle.CompareAndSwap)
	data(a, of, "kv/increment", roleData, "Add to a counter", handle.Increment)
	data(a, of, "kv/expire", roleData, "Give a key a new TTL", handle.Expire)
	data(a, of, "kv/persist", roleData, "Remove a key's TTL", byKey(handle.Persist))
	data(a, of, "kv/delete", roleData, "Remove a key", byKey(handle.Delete))
}

package kv

import (
	"cmp"
	"context"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// SetRequest stores a value.
type SetRequest struct {
	Key       string        `json:"key"`
	Value     wire.Bytes    `json:"value"`
	TTL       wire.Duration `json:"ttl,omitempty" pattern:"[1-9]|^[a-z]" patternDescription:"more than zero, or left out" doc:"How long the key lasts. Without it the key lasts for good, whatever its TTL was."`
	IfAbsent  bool          `json:"if_absent,omitempty" doc:"Store only if the key does not exist."`
	IfPresent bool          `json:"if_present,omitempty" doc:"Store only if the key exists."`
}

// SetResult is the answer of [Handle.Set].
type SetResult struct {
	Stored  bool  `json:"stored" doc:"False if a condition did not hold."`
	Version int64 `json:"version" doc:"The key's version now, stored or not; 0 if it is absent."`
}

// Set stores a value. The last commit wins.
func (h *Handle) Set(ctx context.Context, request SetRequest) (SetResult, error) {
	var refusal error
	if request.IfAbsent && request.IfPresent {
		refusal = fault.New(fault.Invalid, "if_absent and if_present can never both hold; give one at most")
	}
	result, err := h.write(ctx, "kv.set", request.Key, refusal, driver.KeyWrite{
		Op: driver.SetKey, Value: request.Value, TTL: request.TTL.Std(), IfAbsent: request.IfAbsent, IfPresent: request.IfPresent,
	})
	return SetResult{Stored: result.Applied, Version: result.Version}, err
}

// CompareAndSwapRequest replaces a value that has not changed since it was read.
type CompareAndSwapRequest struct {
	Key     string        `json:"key"`
	Version int64         `json:"version" doc:"The version that the key must have; 0 if it must be absent."`
	Value   wire.Bytes    `json:"value"`
	TTL     wire.Duration `json:"ttl,omitempty" pattern:"[1-9]|^[a-z]" patternDescription:"more than zero, or left out" doc:"How long the key lasts. Without it the key lasts for good, whatever its TTL was."`
}

// CompareAndSwapResult is the answer of [Handle.CompareAndSwap].
type CompareAndSwapResult struct {
	Swapped bool  `json:"swapped"`
	Version int64 `json:"version" doc:"The key's version now, swapped or not; 0 if it is absent."`
}

// CompareAndSwap stores a value if the key has the version.
func (h *Handle) CompareAndSwap(ctx context.Context, request CompareAndSwapRequest) (CompareAndSwapResult, error) {
	var refusal error
	if request.Version < 0 {
		refusal = fault.New(fault.Invalid, "version is %d; give the one that a read returned, or 0 for an absent key", request.Version)
	}
	result, err := h.write(ctx, "kv.compare_and_swap", request.Key, refusal, driver.KeyWrite{
		Op: driver.SetKey, Value: request.Value, TTL: request.TTL.Std(), IfAbsent: request.Version == 0, IfVersion: request.Version,
	})
	return CompareAndSwapResult{Swapped: result.Applied, Version: result.Version}, err
}

// DeleteResult is the answer of [Handle.Delete].
type DeleteResult struct {
	Deleted bool `json:"deleted" doc:"Whether the key existed."`
}

// Delete removes a key.
func (h *Handle) Delete(ctx context.Context, key string) (DeleteResult, error) {
	result, err := h.write(ctx, "kv.delete", key, nil, driver.KeyWrite{Op: driver.DeleteKey, IfPresent: true})
	return DeleteResult{result.Applied}, err
}

// IncrementRequest adds to a counter.
type IncrementRequest struct {
	Key string        `json:"key"`
	By  int64         `json:"by" doc:"What to add; may be negative."`
	TTL wire.Duration `json:"ttl,omitempty" pattern:"[1-9]|^[a-z]" patternDescription:"more than zero, or left out" doc:"How long the key lasts if this call makes it. An existing key keeps its expiry."`
}

// IncrementResult is the answer of [Handle.Increment].
type IncrementResult struct {
	Value   int64 `json:"value" doc:"The sum."`
	Version int64 `json:"version"`
}

// Increment adds to a value that is decimal text; an absent key counts as 0. It fails with
// fault.Precondition on any other value, and with fault.Limit if the sum overflows 64 bits.
func (h *Handle) Increment(ctx context.Context, request IncrementRequest) (IncrementResult, error) {
	result, err := h.write(ctx, "kv.increment", request.Key, nil, driver.KeyWrite{Op: driver.IncrementKey, By: request.By, TTL: request.TTL.Std()})
	return IncrementResult{Value: result.Number, Version: result.Version}, err
}

// Add is [Handle.Increment] without the sum. In an atomic call it does not read the key, so calls that
// add to one counter never conflict, and a value that is no number fails the commit.
func (h *Handle) Add(ctx context.Context, request IncrementRequest) error {
	_, err := h.write(ctx, "kv.add", request.Key, nil, driver.KeyWrite{Op: driver.IncrementKey, By: request.By, TTL: request.TTL.Std(), Blind: true})
	return err
}

// ExpireRequest gives a key a new TTL.
type ExpireRequest struct {
	Key string        `json:"key"`
	TTL wire.Duration `json:"ttl" doc:"How long the key lasts from now."`
}

// ExpireResult is the answer of [Handle.Expire] and [Handle.Persist].
type ExpireResult struct {
	Found bool `json:"found" doc:"Whether the key exists."`
}

// Expire replaces a key's TTL. Its version stays.
func (h *Handle) Expire(ctx context.Context, request ExpireRequest) (ExpireResult, error) {
	var refusal error
	if request.TTL == 0 {
		refusal = fault.New(fault.Invalid, "ttl must be more than zero; use delete to remove the key now, or persist to keep it")
	}
	result, err := h.write(ctx, "kv.expire", request.Key, refusal, driver.KeyWrite{Op: driver.RetimeKey, TTL: request.TTL.Std(), IfPresent: true})
	return ExpireResult{result.Applied}, err
}

// Persist removes a key's TTL. Its version stays.
func (h *Handle) Persist(ctx context.Context, key string) (ExpireResult, error) {
	result, err := h.write(ctx, "kv.persist", key, nil, driver.KeyWrite{Op: driver.RetimeKey, IfPresent: true})
	return ExpireResult{result.Applied}, err
}

// write checks what all writes share, adds the operation's own refusal if it has one, and commits.
func (h *Handle) write(ctx context.Context, operation, key string, refusal error, write driver.KeyWrite) (driver.KeyResult, error) {
	return scope.Call(ctx, h.scope, operation, func(ctx context.Context) (driver.KeyResult, error) {
		if err := cmp.Or(
			h.checkKey(key),
			scope.Size("value", len(write.Value), h.limits.ValueBytes),
			scope.Lifetime("ttl", wire.Duration(write.TTL), maxTTL),
			refusal,
		); err != nil {
			return driver.KeyResult{}, err
		}
		if write.Op == driver.SetKey || write.Op == driver.IncrementKey {
			if err := scope.Admit(ctx, admission.Rows(1, len(key)+len(write.Value))); err != nil {
				return driver.KeyResult{}, err
			}
		}
		write.Key = driver.Key{Tenant: h.scope.Tenant, Name: key}
		result, err := h.store.WriteKey(ctx, write)
		return result, cmp.Or(err, result.Err)
	})
}

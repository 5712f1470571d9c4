// Package meter lets the primitives and their backends charge memory and CPU time to the call or API
// request that they are working for.
//
// A host puts a [Meter] in the context of each. Where there is none, as in a program that uses the
// primitives as a library, nothing is charged and nothing is refused.
package meter

import (
	"context"
	"time"
)

// Meter is the account of one call or request. All that it still holds is released when that ends.
type Meter interface {
	// Reserve charges memory that is about to be allocated. It waits while the host has no room for the
	// tenant, and fails if the work is shed meanwhile. It is safe for concurrent use.
	Reserve(ctx context.Context, bytes int64) error
	// Release returns memory that was reserved. It is safe for concurrent use.
	Release(bytes int64)
	// ReserveResult is Reserve for memory that is released by itself, once the result of the present
	// operation has been copied into the guest or sent to the client.
	ReserveResult(ctx context.Context, bytes int64) error
	// KeepAsResult hands memory that Reserve has charged over to be released as a result is.
	KeepAsResult(bytes int64)
	// ChargeCPU bills time that was computed off the shared cores. Only the goroutine that runs the call or request may use it.
	ChargeCPU(used time.Duration)
	// Compute runs work on the caller's goroutine, on one of the cores that tenants share, and bills its CPU
	// time. Only the goroutine that runs the call or request may use it.
	Compute(ctx context.Context, work func(Core) error) error
}

// Core is a hold on one of the cores that tenants share.
type Core interface {
	// Tick lets another tenant have the core if it is owed it. Work calls it about once a millisecond,
	// and stops if it fails.
	Tick(ctx context.Context) error
	// Block gives the core up before a wait, such as for a lock or the disk.
	Block()
	// Unblock takes a core again after [Core.Block].
	Unblock(ctx context.Context) error
}

type contextKey struct{}

// With returns a context whose work is charged to m.
func With(ctx context.Context, m Meter) context.Context {
	return context.WithValue(ctx, contextKey{}, m)
}

// From returns the context's meter, or one that charges nothing.
func From(ctx context.Context) Meter {
	if m, ok := ctx.Value(contextKey{}).(Meter); ok {
		return m
	}
	return unmetered{}
}

type unmetered struct{}

func (unmetered) Reserve(context.Context, int64) error       { return nil }
func (unmetered) Release(int64)                              {}
func (unmetered) ReserveResult(context.Context, int64) error { return nil }
func (unmetered) KeepAsResult(int64)                         {}
func (unmetered) ChargeCPU(time.Duration)                    {}
func (unmetered) Tick(ctx context.Context) error             { return context.Cause(ctx) }
func (unmetered) Block()                                     {}
func (unmetered) Unblock(ctx context.Context) error          { return context.Cause(ctx) }

func (u unmetered) Compute(_ context.Context, work func(Core) error) error { return work(u) }

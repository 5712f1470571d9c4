package primitives

import (
	"cmp"
	"context"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/commit"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// AtomicLimits bound one run of an atomic call. A zero stands for the default.
type AtomicLimits struct {
	// Writes counts key writes, jobs, records and publishes, and Bytes their sizes: 1,000 and 8 MiB.
	Writes, Bytes int
	// Reads counts the keys and inbox ids read, and ReadBytes their values: 10,000 and 32 MiB.
	Reads, ReadBytes int
}

// WithDefaults returns the limits that are in effect.
func (l AtomicLimits) WithDefaults() AtomicLimits {
	return AtomicLimits{cmp.Or(l.Writes, 1000), cmp.Or(l.Bytes, 8<<20), cmp.Or(l.Reads, 10_000), cmp.Or(l.ReadBytes, 32<<20)}
}

func (l AtomicLimits) check() error {
	return cmp.Or(
		scope.Count("Limits.Atomic.Writes", l.Writes, 100_000), scope.Count("Limits.Atomic.Bytes", l.Bytes, 256<<20),
		scope.Count("Limits.Atomic.Reads", l.Reads, 100_000), scope.Count("Limits.Atomic.ReadBytes", l.ReadBytes, 256<<20))
}

// Atomic calls work with a tenant whose writes commit together if work returns nil, and otherwise not
// at all. It is serializable over the keys that work reads: if one changes first, work runs again.
//
// Staged are all of KV but Scan, which is refused, the inbox, enqueues, appends, settlements and a
// commit-stream's commits. The last two are fences: if a lease has been lost, nothing is stored and
// the error is fault.Precondition. Every other operation takes effect at once, and so may repeat.
// After fault.Uncertain, either all was stored or nothing.
func (t *Tenant) Atomic(ctx context.Context, work func(*Tenant) error) error {
	if t.stage != nil {
		return fault.New(fault.Invalid, "atomic calls cannot be nested")
	}
	if t.scope.Refusal != nil {
		return t.scope.Refusal
	}
	staging := t.scope
	staging.Staged = new(scope.Staged)
	err := t.backend.atomic.Run(ctx, t.scope.Tenant, func(stage *commit.Stage) error {
		staging.Staged.End(false) // If there was an earlier run, it did not commit.
		return work(&Tenant{backend: t.backend, scope: staging, stage: stage})
	})
	staging.Staged.End(admission.MayBeStored(err))
	return err
}

// AfterCommit runs an effect, which counts as a write of so many bytes, if and when the tenant's
// atomic call has committed. Outside one it runs the effect at once.
func (t *Tenant) AfterCommit(ctx context.Context, bytes int, effect func(context.Context) error) error {
	if t.stage == nil {
		return effect(ctx)
	}
	return t.stage.AfterCommit(bytes, effect)
}

// IsAtomic reports whether the tenant came from [Tenant.Atomic].
func (t *Tenant) IsAtomic() bool { return t.stage != nil }

package primitives

import (
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/tenants"
)

// Tenant is one tenant's share of a backend. Nothing that it returns can reach another's.
type Tenant struct {
	backend *Backend
	scope   scope.Scope
}

// Tenant binds a tenant, without touching the store. If the name is not a lowercase DNS label,
// every call of its handles fails with fault.Invalid.
func (b *Backend) Tenant(name string) *Tenant {
	return &Tenant{b, scope.Scope{Tenant: name, Refusal: tenants.CheckName("tenant", name), Tracer: b.tracer, Logger: b.logger}}
}

// Name returns the tenant's name.
func (t *Tenant) Name() string { return t.scope.Tenant }

// KV returns the tenant's keys.
func (t *Tenant) KV() *kv.Handle { return kv.NewHandle(t.scope, t.backend.store, t.backend.limits.KV) }

// Queue returns the tenant's queues.
func (t *Tenant) Queue() *queue.Handle { return t.backend.queues.Handle(t.scope) }

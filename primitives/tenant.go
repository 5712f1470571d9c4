package primitives

import (
	"github.com/kilnhost/kiln/internal/commit"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/auth"
	"github.com/kilnhost/kiln/primitives/blob"
	"github.com/kilnhost/kiln/primitives/config"
	"github.com/kilnhost/kiln/primitives/inbox"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/pubsub"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/ratelimit"
	"github.com/kilnhost/kiln/primitives/schedule"
	"github.com/kilnhost/kiln/primitives/sqldb"
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/tenants"
)

// Tenant is one tenant's share of a backend. Nothing that it returns can reach another's.
type Tenant struct {
	backend *Backend
	scope   scope.Scope
	// stage is nil outside [Tenant.Atomic].
	stage *commit.Stage
}

func (t *Tenant) store() driver.Store {
	if t.stage != nil {
		return t.stage
	}
	return t.backend.store
}

// Tenant binds a tenant, without touching the store. If the name is not a lowercase DNS label,
// every call of its handles fails with fault.Invalid.
func (b *Backend) Tenant(name string) *Tenant {
	return &Tenant{backend: b, scope: scope.Scope{
		Tenant: name, Refusal: tenants.CheckName("tenant", name), Tracer: b.tracer, Logger: b.logger, Quotas: b.quotas, Failed: b.failed,
	}}
}

// Name returns the tenant's name.
func (t *Tenant) Name() string { return t.scope.Tenant }

// KV returns the tenant's keys.
func (t *Tenant) KV() *kv.Handle { return kv.NewHandle(t.scope, t.store(), t.backend.limits.KV) }

// Queue returns the tenant's queues.
func (t *Tenant) Queue() *queue.Handle { return t.backend.queues.Handle(t.scope).On(t.store()) }

// Stream returns the tenant's streams.
func (t *Tenant) Stream() *stream.Handle {
	return t.backend.streams.Handle(t.scope, t.store(), t.IsAtomic())
}

// Inbox returns what the tenant's consumers have handled.
func (t *Tenant) Inbox() *inbox.Handle {
	return inbox.NewHandle(t.scope, t.store(), t.backend.limits.Inbox)
}

// Blob returns the tenant's share of package blob.
func (t *Tenant) Blob() *blob.Handle { return t.backend.blob.Handle(t.scope) }

// Auth returns the tenant's share of package auth.
func (t *Tenant) Auth() *auth.Handle { return t.backend.auth.Handle(t.scope) }

// RateLimit returns the tenant's share of package ratelimit.
func (t *Tenant) RateLimit() *ratelimit.Handle { return t.backend.ratelimit.Handle(t.scope) }

// Schedule returns the tenant's share of package schedule.
func (t *Tenant) Schedule() *schedule.Handle { return t.backend.schedule.Handle(t.scope) }

// PubSub returns the tenant's share of package pubsub.
func (t *Tenant) PubSub() *pubsub.Handle { return t.backend.pubsub.Handle(t.scope) }

// Config returns the tenant's share of package config.
func (t *Tenant) Config() *config.Handle { return t.backend.config.Handle(t.scope) }

// SQL returns the tenant's own database.
func (t *Tenant) SQL() *sqldb.Handle { return t.backend.sql.Handle(t.scope) }

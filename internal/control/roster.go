package control

import (
	"context"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/kilnhost/kiln/tenants"
)

const (
	// tenantsChannel carries the hint that some tenant has changed.
	tenantsChannel = "tenants"
	// rosterPoll bounds how late a host hears of a change whose hint was lost.
	rosterPoll, rosterTimeout = time.Second, 10 * time.Second
	// tombstoneLife is how long a deleted tenant is remembered. That outlasts whatever was under way for it.
	tombstoneLife = time.Hour
)

// tombstone is a deleted tenant, and when this host heard of that.
type tombstone struct {
	tenant  *tenants.Tenant
	heardAt time.Time
}

// Roster is this host's copy of every tenant, so that calls ask the store nothing about them.
type Roster struct {
	store Store
	// syncing holds a token during a sync, which alone uses revision, lineage and tombstones.
	syncing           chan struct{}
	revision, lineage int64
	// tombstones has the oldest first.
	tombstones []tombstone

	// mu guards the fields below.
	mu       sync.RWMutex
	byName   map[string]*tenants.Tenant
	domains  map[string]string
	forget   func(tenant string)
	onChange []func(tenant string)
}

// unknown stands for a tenant that this host has yet to hear of.
var unknown = &tenants.Tenant{State: tenants.Active, Settings: tenants.DefaultSettings()}

// Get returns a tenant, which the caller must not change. One that is not known has no name, and the
// default settings.
func (r *Roster) Get(name string) *tenants.Tenant {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if tenant := r.byName[name]; tenant != nil {
		return tenant
	}
	return unknown
}

// Incarnation tells a tenant from others that have had its name. It is 0 if none has the name now.
func (r *Roster) Incarnation(name string) int64 {
	if tenant := r.Get(name); tenant.Name != "" && tenant.State != tenants.Deleted {
		return max(tenant.CreatedAt.UnixMicro(), 1)
	}
	return 0
}

// OnDeleted sets what is called when a tenant has been deleted, before a new one of its name is seen.
func (r *Roster) OnDeleted(forget func(tenant string)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.forget = forget
}

// OnChange adds a callback that runs after a tenant's state or settings have changed in the roster. It must
// not wait for the store.
func (r *Roster) OnChange(callback func(tenant string)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.onChange = append(r.onChange, callback)
}

// All returns every tenant that has not been deleted.
func (r *Roster) All() []*tenants.Tenant {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(r.byName)), func(t *tenants.Tenant) bool { return t.State == tenants.Deleted })
}

// Domain returns who answers at a custom host name, or nothing.
func (r *Roster) Domain(host string) (tenant, plugin string) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if owner := r.byName[r.domains[host]]; owner != nil {
		return owner.Name, owner.Domains[host]
	}
	return "", ""
}

// Sync applies what has changed in the store.
func (r *Roster) Sync(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, rosterTimeout)
	defer cancel()
	select {
	case r.syncing <- struct{}{}:
		defer func() { <-r.syncing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	r.dropTombstones(time.Now())
	lineage, err := r.store.Lineage(ctx)
	if err != nil {
		return err
	}
	if lineage == r.lineage {
		return r.readChanges(ctx, r.apply)
	}
	if err = r.reload(ctx); err == nil {
		r.lineage = lineage
	}
	return err
}

func (r *Roster) readChanges(ctx context.Context, apply func(*tenants.Tenant)) error {
	for {
		rows, err := r.store.TenantChanges(ctx, r.revision, 1000)
		if err != nil || len(rows) == 0 {
			return err
		}
		for _, row := range rows {
			apply(&row.Tenant)
			r.revision = row.Revision
		}
	}
}

// reload reads every tenant, and deletes those that the store no longer has.
func (r *Roster) reload(ctx context.Context) error {
	stored := map[string]bool{}
	r.revision = 0
	err := r.readChanges(ctx, func(tenant *tenants.Tenant) {
		if stored[tenant.Name] = true; !reflect.DeepEqual(tenant, r.Get(tenant.Name)) {
			r.apply(tenant)
		}
	})
	if err != nil {
		return err
	}
	for _, tenant := range r.All() {
		if !stored[tenant.Name] {
			r.apply(&tenants.Tenant{Name: tenant.Name, CreatedAt: tenant.CreatedAt, State: tenants.Deleted, Settings: tenants.DefaultSettings()})
		}
	}
	return nil
}

func (r *Roster) apply(tenant *tenants.Tenant) {
	r.mu.RLock()
	old, forget := r.byName[tenant.Name], r.forget
	r.mu.RUnlock()
	// A host that was away may never see the states in between.
	if old != nil && forget != nil && (tenant.State == tenants.Deleted || !tenant.CreatedAt.Equal(old.CreatedAt)) {
		forget(tenant.Name)
	}
	if tenant.State == tenants.Deleted {
		r.tombstones = append(r.tombstones, tombstone{tenant, time.Now()})
	}
	for _, callback := range r.replace(old, tenant) {
		callback(tenant.Name)
	}
}

// dropTombstones makes tenants that were deleted long ago as unknown as those that never were.
func (r *Roster) dropTombstones(now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(r.tombstones) > 0 && now.Sub(r.tombstones[0].heardAt) > tombstoneLife {
		deleted := r.tombstones[0].tenant
		if r.byName[deleted.Name] == deleted {
			delete(r.byName, deleted.Name)
		}
		r.tombstones[0] = tombstone{}
		r.tombstones = r.tombstones[1:]
	}
}

// replace puts a tenant in the place of its earlier self, and returns who wants to hear of that.
func (r *Roster) replace(old, tenant *tenants.Tenant) []func(tenant string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if old != nil {
		for domain := range old.Domains {
			if r.domains[domain] == old.Name {
				delete(r.domains, domain)
			}
		}
	}
	r.byName[tenant.Name] = tenant
	for domain := range tenant.Domains {
		r.domains[domain] = tenant.Name
	}
	return r.onChange
}

// Run follows other hosts' changes until ctx ends.
func (r *Roster) Run(ctx context.Context, logger *slog.Logger) {
	Follow(ctx, r.store, tenantsChannel, rosterPoll, r.Sync, func(err error) {
		logger.Warn("cannot check for changes to tenants; using the settings that this host knows", "error", err)
	})
}

package control

import (
	"context"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

// PurgeStore deletes a tenant's rows.
type PurgeStore interface {
	// PurgeSweeps delete, when each is run in turn until it finds nothing, the rows of a tenant and of its
	// driver.HostSpace. They do nothing unless the tenant is being deleted, so a host that comes late
	// cannot harm a new tenant of the same name.
	//
	// They leave usage, the audit log, the tombstones of the tenant and its plugins, and the rows that lead
	// to data outside the store: attachments, streams that have not been deleted, and blobs' contents, which become
	// due to be swept.
	PurgeSweeps(tenant string) []driver.Sweep
}

// PurgeSweeps is the store's.
func (p *Plane) PurgeSweeps(tenant string) []driver.Sweep {
	return p.store.(PurgeStore).PurgeSweeps(tenant)
}

// BeingDeleted is the error for a change to a tenant that is past saving.
func BeingDeleted(name string) error {
	return fault.New(fault.Precondition, "tenant %q is being deleted; the name is free once `kiln tenant list` no longer shows it", name)
}

// SetTenantState suspends or resumes a tenant.
func (p *Plane) SetTenantState(ctx context.Context, name string, state tenants.State) (tenants.Tenant, error) {
	return p.UpdateTenant(ctx, name, func(t *tenants.Tenant) error {
		t.State = state
		return nil
	})
}

// DeleteTenant begins a deletion, which the hosts carry out. Its domains are free at once.
func (p *Plane) DeleteTenant(ctx context.Context, name string) (tenants.Tenant, error) {
	if name == tenants.Default {
		return tenants.Tenant{}, fault.New(fault.Precondition, "tenant %q cannot be deleted; it can be suspended", name)
	}
	return p.changeTenant(ctx, name, func(t *tenants.Tenant) error {
		if t.State == tenants.Deleted {
			return noTenant(name)
		}
		t.State, t.Domains = tenants.Deleting, nil
		return nil
	})
}

// CheckDeleting asks the store whether a tenant is still being deleted, and fails with
// [fault.Precondition] if another host has finished that.
func (p *Plane) CheckDeleting(ctx context.Context, tenant *tenants.Tenant) error {
	if err := p.Roster.Sync(ctx); err != nil {
		return err
	}
	return stillDeleting(tenant, p.Roster.Get(tenant.Name))
}

// FinishDeleting frees the name of a tenant whose data has gone. It fails as [Plane.CheckDeleting] does.
func (p *Plane) FinishDeleting(ctx context.Context, tenant *tenants.Tenant) error {
	_, err := p.changeTenant(ctx, tenant.Name, func(t *tenants.Tenant) error {
		err := stillDeleting(tenant, t)
		if t.Name == tenants.Default { // Its import failed, and it is empty again.
			t.State = tenants.Active
		} else {
			t.State, t.Settings = tenants.Deleted, tenants.DefaultSettings()
		}
		return err
	})
	return err
}

func stillDeleting(was, is *tenants.Tenant) error {
	if is.State != tenants.Deleting || !is.CreatedAt.Equal(was.CreatedAt) {
		return fault.New(fault.Precondition, "tenant %q has been deleted already", was.Name)
	}
	return nil
}

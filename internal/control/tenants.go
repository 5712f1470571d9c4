package control

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

func noTenant(name string) error {
	return fault.New(fault.NotFound, "there is no tenant %q; create it with `kiln tenant create %s`", name, name)
}

// changeTenant returns once this host follows the change.
func (p *Plane) changeTenant(ctx context.Context, name string, change func(*tenants.Tenant) error) (changed tenants.Tenant, err error) {
	if err := tenants.CheckName("tenant", name); err != nil {
		return changed, err
	}
	defer p.store.Notify(tenantsChannel, "")
	err = p.store.ChangeTenant(ctx, name, func(t *tenants.Tenant) error {
		err := change(t)
		changed = *t
		return err
	})
	if err == nil {
		_ = p.Roster.Sync(ctx) // If this fails, the next poll has it.
	}
	return changed, err
}

// CreateTenant makes a tenant, and refuses a name that is taken.
func (p *Plane) CreateTenant(ctx context.Context, name string) (tenants.Tenant, error) {
	return p.changeTenant(ctx, name, func(t *tenants.Tenant) error {
		switch t.State {
		case tenants.Deleted:
			*t = tenants.Tenant{Name: name, CreatedAt: time.Now().UTC().Truncate(time.Microsecond), State: tenants.Active, Settings: tenants.DefaultSettings()}
			return nil
		case tenants.Deleting:
			return BeingDeleted(name)
		}
		return fault.New(fault.Precondition, "tenant %q exists already", name)
	})
}

// UpdateTenant changes the state or the settings of a tenant that exists. Change may run again.
func (p *Plane) UpdateTenant(ctx context.Context, name string, change func(*tenants.Tenant) error) (tenants.Tenant, error) {
	if err := p.Roster.Sync(ctx); err != nil {
		return tenants.Tenant{}, err
	}
	return p.changeTenant(ctx, name, func(t *tenants.Tenant) error {
		switch t.State {
		case tenants.Deleted:
			return noTenant(name)
		case tenants.Deleting:
			return BeingDeleted(name)
		case tenants.Importing:
			return BeingImported(name)
		}
		if err := change(t); err != nil {
			return err
		}
		for domain := range t.Domains {
			if owner, _ := p.Roster.Domain(domain); owner != "" && owner != name {
				return fault.New(fault.Precondition, "domain %q is tenant %q's; remove it there first", domain, owner)
			}
		}
		return t.Check()
	})
}

// PatchTenant changes the settings that a patch names.
func (p *Plane) PatchTenant(ctx context.Context, name string, patch tenants.Patch) (tenants.Tenant, error) {
	return p.UpdateTenant(ctx, name, func(t *tenants.Tenant) (err error) {
		if t.Settings, err = patch.Apply(t.Settings); err != nil {
			return err
		}
		for _, grant := range t.Policy.Grants {
			if grant != "*" && !slices.Contains(plugins.Primitives(), grant) {
				return fault.New(fault.Invalid, `policy.grants has %.80q, which is not "*" or one of %s`, grant, strings.Join(plugins.Primitives(), ", "))
			}
		}
		return nil
	})
}

// Tenant returns a tenant as the store has it now.
func (p *Plane) Tenant(ctx context.Context, name string) (tenants.Tenant, error) {
	if err := p.Roster.Sync(ctx); err != nil {
		return tenants.Tenant{}, err
	}
	if t := p.Roster.Get(name); t.Name != "" && t.State != tenants.Deleted {
		return *t, nil
	}
	return tenants.Tenant{}, noTenant(name)
}

// CheckTenant refuses a tenant that does not exist. It asks the store only about one that is not known.
func (p *Plane) CheckTenant(ctx context.Context, name string) error {
	exists := func() bool { t := p.Roster.Get(name); return t.Name != "" && t.State != tenants.Deleted }
	if err := tenants.CheckName("tenant", name); err != nil || exists() {
		return err
	}
	if err := p.Roster.Sync(ctx); err != nil || exists() {
		return err
	}
	return noTenant(name)
}

// Tenants returns a page of tenants.
func (p *Plane) Tenants(ctx context.Context, cursor string) (page tenants.Page, err error) {
	if err := checkNameCursor(cursor); err != nil {
		return page, err
	}
	rows, err := p.store.Tenants(ctx, cursor, pageSize+1)
	rows, page.Cursor = paginate(rows, func(t StoredTenant) string { return t.Name })
	page.Tenants = make([]tenants.Tenant, len(rows))
	for i, row := range rows {
		page.Tenants[i] = row.Tenant
	}
	return page, err
}

// Find reads one tenant from the store, and leaves the roster alone.
func (p *Plane) Find(ctx context.Context, name string) (tenants.Tenant, error) {
	if err := tenants.CheckName("tenant", name); err != nil {
		return tenants.Tenant{}, err
	}
	rows, err := p.store.Tenants(ctx, name, 1)
	if err != nil {
		return tenants.Tenant{}, err
	}
	if len(rows) == 0 || rows[0].Name != name {
		return tenants.Tenant{}, noTenant(name)
	}
	return rows[0].Tenant, nil
}

package control

import (
	"context"
	"sync"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

// pageSize is the length of a page of tenants, plugins or versions.
const pageSize = 100

// Plane validates requests and turns rows into the public types.
type Plane struct {
	store Store
	// known has the tenants that were seen to exist.
	known sync.Map
}

// New returns the control plane of a store.
func New(store Store) *Plane { return &Plane{store: store} }

// CreateTenant makes a tenant, and refuses a name that is taken.
func (p *Plane) CreateTenant(ctx context.Context, name string) (tenants.Tenant, error) {
	if err := tenants.CheckName("tenant", name); err != nil {
		return tenants.Tenant{}, err
	}
	created, err := p.store.CreateTenant(ctx, name)
	if err != nil {
		return tenants.Tenant{}, err
	}
	if len(created) == 0 {
		return tenants.Tenant{}, fault.New(fault.Precondition, "tenant %q exists already", name)
	}
	return created[0], nil
}

// CheckTenant refuses a tenant that does not exist. It asks the store once for each that does.
func (p *Plane) CheckTenant(ctx context.Context, name string) error {
	if _, ok := p.known.Load(name); ok {
		return nil
	}
	if err := tenants.CheckName("tenant", name); err != nil {
		return err
	}
	found, err := p.store.Tenants(ctx, name, 1)
	if err != nil {
		return err
	}
	if len(found) == 0 || found[0].Name != name {
		return fault.New(fault.NotFound, "there is no tenant %q; create it with `kiln tenant create %s`", name, name)
	}
	p.known.Store(name, true)
	return nil
}

// Tenants returns a page of tenants.
func (p *Plane) Tenants(ctx context.Context, cursor string) (tenants.Page, error) {
	if err := checkNameCursor(cursor); err != nil {
		return tenants.Page{}, err
	}
	all, err := p.store.Tenants(ctx, cursor, pageSize+1)
	var page tenants.Page
	page.Tenants, page.Cursor = paginate(all, func(t tenants.Tenant) string { return t.Name })
	return page, err
}

// paginate splits the answer to a query for pageSize+1 rows. The extra row starts the next page.
func paginate[T any](rows []T, key func(T) string) (page []T, cursor string) {
	if len(rows) > pageSize {
		return rows[:pageSize], key(rows[pageSize])
	}
	return append([]T{}, rows...), ""
}

func checkNameCursor(cursor string) error {
	if cursor != "" && tenants.CheckName("", cursor) != nil {
		return badCursor()
	}
	return nil
}

func badCursor() error {
	return fault.New(fault.Invalid, "the cursor is not one that this list returned; start again without it")
}

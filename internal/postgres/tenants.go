package postgres

import (
	"context"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/tenants"
)

var _ control.Store = (*Store)(nil)

func tenantColumns(t *tenants.Tenant) []any { return []any{&t.Name, &t.CreatedAt} }

// CreateTenant implements [control.TenantStore].
func (s *Store) CreateTenant(ctx context.Context, name string) (created []tenants.Tenant, err error) {
	err = s.write(ctx, func(tx querier) (err error) {
		created, err = collect(ctx, tx, `
			INSERT INTO kiln.tenants (name) VALUES ($1) ON CONFLICT DO NOTHING RETURNING name, created_at`,
			[]any{name}, tenantColumns)
		return err
	})
	return created, err
}

// Tenants implements [control.TenantStore].
func (s *Store) Tenants(ctx context.Context, from string, limit int) ([]tenants.Tenant, error) {
	return readRows(ctx, s, `SELECT name, created_at FROM kiln.tenants WHERE name >= $1 ORDER BY name LIMIT $2`,
		[]any{from, limit}, tenantColumns)
}

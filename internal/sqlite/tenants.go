package sqlite

import (
	"context"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/tenants"
)

var _ control.Store = (*Store)(nil)

func tenantColumns(t *tenants.Tenant) []any { return []any{&t.Name, instant{&t.CreatedAt}} }

// CreateTenant implements [control.TenantStore].
func (s *Store) CreateTenant(ctx context.Context, name string) (created []tenants.Tenant, err error) {
	err = s.write(ctx, "", func(tx *tx) (err error) {
		created, err = collect(tx, `INSERT INTO tenants VALUES (?, ?) ON CONFLICT DO NOTHING RETURNING name, created_at`,
			[]any{name, micros(tx.now)}, tenantColumns)
		return err
	})
	return created, err
}

// Tenants implements [control.TenantStore].
func (s *Store) Tenants(ctx context.Context, from string, limit int) ([]tenants.Tenant, error) {
	return readRows(ctx, s, `SELECT name, created_at FROM tenants WHERE name >= ? ORDER BY name LIMIT ?`,
		[]any{from, limit}, tenantColumns)
}

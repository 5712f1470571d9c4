package sqlite

import (
	"context"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/tenants"
)

var _ control.Store = (*Store)(nil)

const selectTenants = `SELECT name, created_at, state, settings, revision FROM tenants `

func tenantColumns(t *control.StoredTenant) []any {
	return []any{&t.Name, instant{&t.CreatedAt}, &t.State, control.SettingsColumn{Tenant: &t.Name, Settings: &t.Settings}, &t.Revision}
}

// ChangeTenant implements [control.TenantStore].
func (s *Store) ChangeTenant(ctx context.Context, name string, change func(*tenants.Tenant) error) error {
	return s.write(ctx, "", func(tx *tx) error {
		t := control.StoredTenant{Tenant: tenants.Tenant{Name: name, State: tenants.Deleted}}
		if _, err := tx.get(selectTenants+`WHERE name = ?`, []any{name}, tenantColumns(&t)...); err != nil {
			return err
		}
		if err := change(&t.Tenant); err != nil {
			return err
		}
		_, err := tx.exec(`
			INSERT INTO tenants (name, created_at, state, settings, revision) VALUES (?1, ?2, ?3, ?4, (SELECT max(revision) + 1 FROM tenants))
			ON CONFLICT DO UPDATE SET created_at = ?2, state = ?3, settings = ?4, revision = excluded.revision`,
			name, micros(t.CreatedAt), string(t.State), driver.Document{Value: t.Settings}.Bytes())
		return err
	})
}

// Tenants implements [control.TenantStore].
func (s *Store) Tenants(ctx context.Context, from string, limit int) ([]control.StoredTenant, error) {
	return readRows(ctx, s, selectTenants+`WHERE name >= ? AND state <> 'deleted' ORDER BY name LIMIT ?`, []any{from, limit}, tenantColumns)
}

// TenantChanges implements [control.TenantStore].
func (s *Store) TenantChanges(ctx context.Context, after int64, limit int) ([]control.StoredTenant, error) {
	return readRows(ctx, s, selectTenants+`WHERE revision > ? ORDER BY revision LIMIT ?`, []any{after, limit}, tenantColumns)
}

// HeldTenants returns those that are suspended or being deleted.
func (s *Store) HeldTenants(ctx context.Context) ([]string, error) {
	return readRows(ctx, s, `SELECT name FROM tenants WHERE state IN ('suspended', 'deleting')`, nil, func(name *string) []any { return []any{name} })
}

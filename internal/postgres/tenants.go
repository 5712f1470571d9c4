package postgres

import (
	"context"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/tenants"
)

var _ control.Store = (*Store)(nil)

const selectTenants = `SELECT name, created_at, state, settings, revision FROM kiln.tenants `

func tenantColumns(t *control.StoredTenant) []any {
	return []any{&t.Name, &t.CreatedAt, (*string)(&t.State), control.SettingsColumn{Tenant: &t.Name, Settings: &t.Settings}, &t.Revision}
}

// ChangeTenant implements [control.TenantStore]. It takes the tenant's lock before the revision's, as a
// deploy does.
func (s *Store) ChangeTenant(ctx context.Context, name string, change func(*tenants.Tenant) error) error {
	return s.write(ctx, func(tx *transaction) error {
		if _, err := tx.Exec(ctx, `INSERT INTO kiln.tenants (name, state) VALUES ($1, 'deleted') ON CONFLICT DO NOTHING`, name); err != nil {
			return err
		}
		var t control.StoredTenant
		if err := tx.QueryRow(ctx, selectTenants+`WHERE name = $1 FOR NO KEY UPDATE`, name).Scan(tenantColumns(&t)...); err != nil {
			return err
		}
		if err := change(&t.Tenant); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `
			WITH revision AS (`+nextRevision+`)
			UPDATE kiln.tenants SET created_at = $2, state = $3, settings = $4, revision = (SELECT last FROM revision) WHERE name = $1`,
			name, t.CreatedAt, string(t.State), driver.Document{Value: t.Settings}.Bytes())
		return err
	})
}

// Tenants implements [control.TenantStore].
func (s *Store) Tenants(ctx context.Context, from string, limit int) ([]control.StoredTenant, error) {
	return readRows(ctx, s, selectTenants+`WHERE name >= $1 AND state <> 'deleted' ORDER BY name LIMIT $2`, []any{from, limit}, tenantColumns)
}

// TenantChanges implements [control.TenantStore].
func (s *Store) TenantChanges(ctx context.Context, after int64, limit int) ([]control.StoredTenant, error) {
	return readRows(ctx, s, selectTenants+`WHERE revision > $1 ORDER BY revision LIMIT $2`, []any{after, limit}, tenantColumns)
}

// HeldTenants returns those that are suspended or being deleted.
func (s *Store) HeldTenants(ctx context.Context) ([]string, error) {
	return readRows(ctx, s, `SELECT name FROM kiln.tenants WHERE state IN ('suspended', 'deleting')`, nil, only[string])
}

package sqlite

import (
	"cmp"
	"context"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/tenantdb"
)

// PutAttachment implements [driver.Databases].
func (s *Store) PutAttachment(ctx context.Context, a driver.Attachment) error {
	return s.write(ctx, a.Tenant, func(tx *tx) error {
		changed, err := tx.exec(`
			REPLACE INTO attachments SELECT ?1, ?2, ?3, ?4, ?5 WHERE NOT EXISTS (
				SELECT 1 FROM attachments WHERE (identity = ?4 OR (role = ?5 AND role <> '')) AND (tenant, source) <> (?1, ?2))`,
			a.Tenant, a.Source, a.URL, a.Identity, a.Role)
		if changed == 0 {
			return cmp.Or(err, driver.AttachedElsewhere())
		}
		return err
	})
}

// DeleteAttachment implements [driver.Databases].
func (s *Store) DeleteAttachment(ctx context.Context, name driver.DatabaseName) (bool, error) {
	return s.changeSetting(ctx, name.Tenant, `DELETE FROM attachments WHERE tenant = ? AND source = ?`, name.Tenant, name.Source)
}

// Attachments implements [driver.Databases].
func (s *Store) Attachments(ctx context.Context, from driver.DatabaseName, limit int) ([]driver.Attachment, error) {
	return readRows(ctx, s, `SELECT tenant, source, url FROM attachments WHERE (tenant, source) >= (?, ?) ORDER BY tenant, source LIMIT ?`,
		[]any{from.Tenant, from.Source, limit}, func(a *driver.Attachment) []any { return []any{&a.Tenant, &a.Source, &a.URL} })
}

// DialDatabase implements [driver.Dialer].
func (*Store) DialDatabase(ctx context.Context, at driver.Location, bounds driver.DatabaseBounds) (driver.DatabaseConn, error) {
	return tenantdb.Dial(ctx, at, bounds)
}

// VetDatabase implements [driver.Dialer].
func (*Store) VetDatabase(ctx context.Context, a *driver.Attachment) error {
	return tenantdb.Vet(ctx, a)
}

package postgres

import (
	"context"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/tenantdb"
)

// PutAttachment implements [driver.Databases].
func (s *Store) PutAttachment(ctx context.Context, a driver.Attachment) error {
	return s.write(ctx, func(tx *transaction) error {
		_, err := tx.Exec(ctx, `
			INSERT INTO kiln.attachments VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (tenant, source) DO UPDATE SET url = $3, identity = $4, role = $5`, a.Tenant, a.Source, a.URL, a.Identity, a.Role)
		if sqlState(err) == "23505" {
			return driver.AttachedElsewhere()
		}
		return err
	})
}

// DeleteAttachment implements [driver.Databases].
func (s *Store) DeleteAttachment(ctx context.Context, name driver.DatabaseName) (bool, error) {
	deleted, err := s.change(ctx, `DELETE FROM kiln.attachments WHERE tenant = $1 AND source = $2`, name.Tenant, name.Source)
	return deleted > 0, err
}

// Attachments implements [driver.Databases].
func (s *Store) Attachments(ctx context.Context, from driver.DatabaseName, limit int) ([]driver.Attachment, error) {
	return readRows(ctx, s, `SELECT tenant, source, url FROM kiln.attachments WHERE (tenant, source) >= ($1, $2) ORDER BY tenant, source LIMIT $3`,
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

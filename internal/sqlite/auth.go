package sqlite

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
)

const (
	credentialFields = ` tenant, kind, hash, id, subject, label, data, idle, created_at, used_at, expires_at, ends_at `
	// ofKind and ofSecret choose credentials that have not ended. The first parameter is the time.
	ofKind   = ` WHERE (ends_at IS NULL OR ends_at > ?1) AND tenant = ?2 AND kind = ?3 `
	ofSecret = ofKind + ` AND hash = ?4 `
)

// credentials runs a statement that returns credentialFields, and whose first parameter is the time.
func (tx *tx) credentials(statement string, args ...any) ([]driver.Credential, error) {
	return collect(tx, statement, append([]any{micros(tx.now)}, args...), func(c *driver.Credential) []any {
		return []any{&c.Tenant, &c.Kind, &c.Hash, &c.ID, &c.Subject, &c.Label, &c.Data, &c.Idle,
			instant{&c.CreatedAt}, instant{&c.UsedAt}, instant{&c.ExpiresAt}, instant{&c.EndsAt}}
	})
}

// changeCredential commits a statement about one credential, and returns that.
func (s *Store) changeCredential(ctx context.Context, secret driver.Secret, statement string, more ...any) (changed *driver.Credential, err error) {
	err = s.write(ctx, secret.Tenant, func(tx *tx) (err error) {
		changed, err = driver.First(tx.credentials(statement+` RETURNING`+credentialFields, append([]any{secret.Tenant, secret.Kind, secret.Hash}, more...)...))
		return err
	})
	if err != nil {
		return nil, err
	}
	return changed, nil
}

// CreateCredential implements [driver.Auth].
func (s *Store) CreateCredential(ctx context.Context, c driver.Credential, ttl time.Duration) (driver.Credential, error) {
	created, err := s.changeCredential(ctx, c.Secret, `
		INSERT INTO credentials (created_at, tenant, kind, hash, id, subject, label, data, idle, expires_at, ends_at)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?1 + nullif(?10, 0) / 1000, ?1 + iif(?9 > 0 AND ?9 < ?10, ?9, nullif(?10, 0)) / 1000)`,
		c.ID, c.Subject, c.Label, blob(c.Data), int64(c.Idle), int64(ttl))
	if err != nil {
		return c, err
	}
	return *created, nil
}

// FindCredential implements [driver.Auth].
func (s *Store) FindCredential(ctx context.Context, secret driver.Secret) (found *driver.Credential, now time.Time, err error) {
	err = s.read(ctx, func(tx *tx) (err error) {
		now = tx.now
		found, err = driver.First(tx.credentials(`SELECT`+credentialFields+`FROM credentials`+ofSecret, secret.Tenant, secret.Kind, secret.Hash))
		return err
	})
	return found, now, err
}

// TouchCredential implements [driver.Auth].
func (s *Store) TouchCredential(ctx context.Context, secret driver.Secret) (*driver.Credential, error) {
	return s.changeCredential(ctx, secret, `UPDATE credentials SET used_at = ?1, ends_at = iif(idle > 0, min(expires_at, ?1 + idle / 1000), expires_at)`+ofSecret)
}

// TakeCredential implements [driver.Auth].
func (s *Store) TakeCredential(ctx context.Context, secret driver.Secret, label string) (*driver.Credential, error) {
	return s.changeCredential(ctx, secret, `DELETE FROM credentials`+ofSecret+`AND label = ?5`, label)
}

// RemoveCredentials implements [driver.Auth].
func (s *Store) RemoveCredentials(ctx context.Context, m driver.CredentialMatch) (removed int, err error) {
	filter := `AND subject = ?5`
	if m.ID != "" {
		filter = `AND id = ?4 AND ?5 IN ('', subject)`
	}
	err = s.write(ctx, m.Tenant, func(tx *tx) (err error) {
		removed, err = tx.exec(`DELETE FROM credentials`+ofKind+filter, micros(tx.now), m.Tenant, m.Kind, m.ID, m.Subject)
		return err
	})
	return removed, err
}

// ListCredentials implements [driver.Auth].
func (s *Store) ListCredentials(ctx context.Context, m driver.CredentialMatch, limit int) (found []driver.Credential, err error) {
	filter, args := "", []any{m.Tenant, m.Kind, m.ID, limit}
	if m.Subject != "" {
		filter, args = `AND subject = ?6`, append(args, m.Subject)
	}
	err = s.read(ctx, func(tx *tx) (err error) {
		found, err = tx.credentials(`SELECT`+credentialFields+`FROM credentials`+ofKind+filter+` AND id > ?4 ORDER BY id LIMIT ?5`, args...)
		return err
	})
	return found, err
}

// SweepCredentials implements [driver.Auth].
func (s *Store) SweepCredentials(ctx context.Context, limit int) (int, error) {
	return s.sweep(ctx, limit, `DELETE FROM credentials WHERE rowid IN (SELECT rowid FROM credentials WHERE ends_at <= ?1 LIMIT ?2)`)
}

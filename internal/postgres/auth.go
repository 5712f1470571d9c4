package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/driver"
)

const (
	credentialFields = ` tenant, kind, hash, id, subject, label, data, idle, created_at, used_at, expires_at, ends_at `
	// ofKind and ofSecret choose credentials that have not ended, by the first two or three parameters.
	ofKind   = ` WHERE tenant = $1 AND kind = $2 AND (ends_at IS NULL OR ends_at > clock_timestamp()) `
	ofSecret = ofKind + ` AND hash = $3 `
)

func credentialColumns(c *driver.Credential) []any {
	return []any{&c.Tenant, &c.Kind, &c.Hash, &c.ID, &c.Subject, &c.Label, &c.Data, (*int64)(&c.Idle),
		&c.CreatedAt, instant{&c.UsedAt}, instant{&c.ExpiresAt}, instant{&c.EndsAt}}
}

// changeCredential commits a statement about one credential, and returns that.
func (s *Store) changeCredential(ctx context.Context, statement string, args ...any) (*driver.Credential, error) {
	var changed []driver.Credential
	err := s.send(ctx, func(b *pgx.Batch) {
		b.Queue(statement+` RETURNING`+credentialFields, args...).Query(into(&changed, credentialColumns))
	})
	return driver.First(changed, err)
}

// CreateCredential implements [driver.Auth].
func (s *Store) CreateCredential(ctx context.Context, c driver.Credential, ttl time.Duration) (driver.Credential, error) {
	created, err := s.changeCredential(ctx, `
		INSERT INTO kiln.credentials (tenant, kind, hash, id, subject, label, data, idle, created_at, expires_at, ends_at)
		VALUES ($1, $2, $3, $4, $5, $6, coalesce($7::bytea, ''), $8, now(), now() + nullif($9::bigint, 0) / 1000 * interval '1 microsecond',
			now() + least(nullif($8::bigint, 0), nullif($9, 0)) / 1000 * interval '1 microsecond')`,
		c.Tenant, c.Kind, c.Hash, c.ID, c.Subject, c.Label, c.Data, int64(c.Idle), int64(ttl))
	if err != nil {
		return c, err
	}
	return *created, nil
}

// FindCredential implements [driver.Auth].
func (s *Store) FindCredential(ctx context.Context, secret driver.Secret) (_ *driver.Credential, now time.Time, err error) {
	var found []driver.Credential
	err = s.ask(ctx, func(b *pgx.Batch) {
		b.Queue(`SELECT`+credentialFields+`, clock_timestamp() FROM kiln.credentials`+ofSecret, secret.Tenant, secret.Kind, secret.Hash).
			Query(into(&found, func(c *driver.Credential) []any { return append(credentialColumns(c), &now) }))
	})
	credential, err := driver.First(found, err)
	return credential, now, err
}

// TouchCredential implements [driver.Auth].
func (s *Store) TouchCredential(ctx context.Context, secret driver.Secret) (*driver.Credential, error) {
	return s.changeCredential(ctx, `
		UPDATE kiln.credentials SET used_at = now(), ends_at = least(expires_at, now() + nullif(idle, 0) / 1000 * interval '1 microsecond')`+ofSecret,
		secret.Tenant, secret.Kind, secret.Hash)
}

// TakeCredential implements [driver.Auth].
func (s *Store) TakeCredential(ctx context.Context, secret driver.Secret, label string) (*driver.Credential, error) {
	return s.changeCredential(ctx, `DELETE FROM kiln.credentials`+ofSecret+`AND label = $4`, secret.Tenant, secret.Kind, secret.Hash, label)
}

// RemoveCredentials implements [driver.Auth].
func (s *Store) RemoveCredentials(ctx context.Context, m driver.CredentialMatch) (int, error) {
	if m.ID != "" {
		return s.change(ctx, `DELETE FROM kiln.credentials`+ofKind+`AND id = $3 AND $4 IN ('', subject)`, m.Tenant, m.Kind, m.ID, m.Subject)
	}
	return s.change(ctx, `DELETE FROM kiln.credentials`+ofKind+`AND subject = $3`, m.Tenant, m.Kind, m.Subject)
}

// ListCredentials implements [driver.Auth].
func (s *Store) ListCredentials(ctx context.Context, m driver.CredentialMatch, limit int) (found []driver.Credential, err error) {
	filter, args := "", []any{m.Tenant, m.Kind, m.ID, limit}
	if m.Subject != "" {
		filter, args = `AND subject = $5`, append(args, m.Subject)
	}
	err = s.ask(ctx, func(b *pgx.Batch) {
		b.Queue(`SELECT`+credentialFields+`FROM kiln.credentials`+ofKind+filter+` AND id > $3 ORDER BY id LIMIT $4`, args...).Query(into(&found, credentialColumns))
	})
	return found, err
}

// SweepCredentials implements [driver.Auth].
func (s *Store) SweepCredentials(ctx context.Context, limit int) (int, error) {
	return s.change(ctx, `
		DELETE FROM kiln.credentials WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM kiln.credentials WHERE ends_at <= statement_timestamp() LIMIT $1 FOR UPDATE SKIP LOCKED))`, limit)
}

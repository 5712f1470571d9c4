package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/tenants"
)

var _ control.TokenStore = (*Store)(nil)

const (
	tokenFields = ` tenant, id, name, role, created_by, created_at, expires_at `
	tokenIsLive = ` (expires_at IS NULL OR expires_at > statement_timestamp()) `
)

func tokenColumns(t *tenants.Token) []any {
	return []any{&t.Tenant, &t.ID, &t.Name, (*string)(&t.Role), &t.CreatedBy, &t.CreatedAt, instant{&t.ExpiresAt}}
}

// AddToken implements [control.TokenStore].
func (s *Store) AddToken(ctx context.Context, t *tenants.Token, hash []byte, ttl time.Duration, most int) (added bool, err error) {
	err = s.send(ctx, func(b *pgx.Batch) {
		b.Queue(`SELECT pg_advisory_xact_lock(hashtextextended('kiln tokens ' || $1::text, 0))`, t.Tenant)
		b.Queue(`
			INSERT INTO kiln.tokens (hash,`+tokenFields+`)
			SELECT $1::bytea, $2::text, $3::text, $4::text, $5::text, $6::text, statement_timestamp(), statement_timestamp() + nullif($7::interval, '0')
			WHERE (SELECT count(*) FROM kiln.tokens WHERE tenant = $2 AND`+tokenIsLive+`) < $8
			RETURNING true, created_at, expires_at`, hash, t.Tenant, t.ID, t.Name, string(t.Role), t.CreatedBy, ttl, most).
			Query(each(nil, &added, &t.CreatedAt, instant{&t.ExpiresAt}))
	})
	return added, err
}

// FindToken implements [control.TokenStore].
func (s *Store) FindToken(ctx context.Context, hash []byte) (*control.FoundToken, error) {
	return driver.First(readRows(ctx, s, `SELECT`+tokenFields+`, statement_timestamp() FROM kiln.tokens WHERE hash = $1 AND`+tokenIsLive,
		[]any{hash}, func(t *control.FoundToken) []any { return append(tokenColumns(&t.Token), &t.Now) }))
}

// Tokens implements [control.TokenStore].
func (s *Store) Tokens(ctx context.Context, tenant, from string, limit int) ([]tenants.Token, error) {
	return readRows(ctx, s, `SELECT`+tokenFields+`FROM kiln.tokens WHERE tenant = $1 AND id >= $2 AND`+tokenIsLive+`ORDER BY id LIMIT $3`,
		[]any{tenant, from, limit}, tokenColumns)
}

// RemoveToken implements [control.TokenStore].
func (s *Store) RemoveToken(ctx context.Context, tenant, id string) (*tenants.Token, error) {
	var removed []tenants.Token
	err := s.send(ctx, func(b *pgx.Batch) {
		b.Queue(`DELETE FROM kiln.tokens WHERE tenant = $1 AND id = $2 AND`+tokenIsLive+`RETURNING`+tokenFields, tenant, id).Query(into(&removed, tokenColumns))
	})
	return driver.First(removed, err)
}

// SweepTokens implements [control.TokenStore].
func (s *Store) SweepTokens(ctx context.Context, limit int) (int, error) {
	return s.change(ctx, `
		DELETE FROM kiln.tokens WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM kiln.tokens WHERE expires_at <= statement_timestamp() LIMIT $1 FOR UPDATE SKIP LOCKED))`, limit)
}

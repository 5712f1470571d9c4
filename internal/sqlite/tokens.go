package sqlite

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/tenants"
)

var _ control.TokenStore = (*Store)(nil)

const (
	tokenFields = ` tenant, id, name, role, created_by, created_at, expires_at `
	// tokenIsLive takes the time from the first parameter.
	tokenIsLive = ` (expires_at IS NULL OR expires_at > ?1) `
)

func tokenColumns(t *tenants.Token) []any {
	return []any{&t.Tenant, &t.ID, &t.Name, &t.Role, &t.CreatedBy, instant{&t.CreatedAt}, instant{&t.ExpiresAt}}
}

// AddToken implements [control.TokenStore].
func (s *Store) AddToken(ctx context.Context, t *tenants.Token, hash []byte, ttl time.Duration, most int) (added bool, err error) {
	err = s.write(ctx, t.Tenant, func(tx *tx) error {
		if t.CreatedAt = tx.now; ttl != 0 {
			t.ExpiresAt = tx.now.Add(ttl.Truncate(time.Microsecond))
		}
		rows, err := tx.exec(`
			INSERT INTO tokens (hash,`+tokenFields+`) SELECT ?2, ?3, ?4, ?5, ?6, ?7, ?1, ?8
			WHERE (SELECT count(*) FROM tokens WHERE tenant = ?3 AND`+tokenIsLive+`) < ?9`,
			micros(tx.now), hash, t.Tenant, t.ID, t.Name, string(t.Role), t.CreatedBy, micros(t.ExpiresAt), most)
		added = rows > 0
		return err
	})
	return added, err
}

// FindToken implements [control.TokenStore].
func (s *Store) FindToken(ctx context.Context, hash []byte) (*control.FoundToken, error) {
	return driver.First(readRows(ctx, s, `SELECT`+tokenFields+`, ?1 FROM tokens WHERE hash = ?2 AND`+tokenIsLive,
		[]any{micros(s.now()), hash}, func(t *control.FoundToken) []any { return append(tokenColumns(&t.Token), instant{&t.Now}) }))
}

// Tokens implements [control.TokenStore].
func (s *Store) Tokens(ctx context.Context, tenant, from string, limit int) ([]tenants.Token, error) {
	return readRows(ctx, s, `SELECT`+tokenFields+`FROM tokens WHERE tenant = ?2 AND id >= ?3 AND`+tokenIsLive+`ORDER BY id LIMIT ?4`,
		[]any{micros(s.now()), tenant, from, limit}, tokenColumns)
}

// RemoveToken implements [control.TokenStore].
func (s *Store) RemoveToken(ctx context.Context, tenant, id string) (*tenants.Token, error) {
	var removed []tenants.Token
	err := s.write(ctx, tenant, func(tx *tx) (err error) {
		removed, err = collect(tx, `DELETE FROM tokens WHERE tenant = ?2 AND id = ?3 AND`+tokenIsLive+`RETURNING`+tokenFields,
			[]any{micros(tx.now), tenant, id}, tokenColumns)
		return err
	})
	return driver.First(removed, err)
}

// SweepTokens implements [control.TokenStore].
func (s *Store) SweepTokens(ctx context.Context, limit int) (int, error) {
	return s.sweep(ctx, limit, `DELETE FROM tokens WHERE rowid IN (SELECT rowid FROM tokens WHERE expires_at <= ?1 LIMIT ?2)`)
}

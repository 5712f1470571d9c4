package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// SigningKey implements [driver.Store].
func (s *Store) SigningKey(ctx context.Context, candidate []byte) (key []byte, err error) {
	err = s.send(ctx, func(b *pgx.Batch) {
		b.Queue(`INSERT INTO kiln.signing_key VALUES (true, $1) ON CONFLICT DO NOTHING`, candidate)
		b.Queue(`SELECT key FROM kiln.signing_key`).Query(each(nil, &key))
	})
	return key, err
}

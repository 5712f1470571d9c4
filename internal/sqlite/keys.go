package sqlite

import "context"

// SigningKey implements [driver.Store].
func (s *Store) SigningKey(ctx context.Context, candidate []byte) (key []byte, err error) {
	err = s.write(ctx, "", func(tx *tx) error {
		_, err := tx.get(`INSERT INTO signing_key VALUES (1, ?) ON CONFLICT DO UPDATE SET key = key RETURNING key`, []any{candidate}, &key)
		return err
	})
	return key, err
}

package sqlite

import (
	"context"
	"encoding/json"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/group"
)

// loosen registers a content at which no object points. The size is 0 for an upload.
func (tx *tx) loosen(c driver.Content, size int64, wait time.Duration, condemned bool) error {
	_, err := tx.exec(`REPLACE INTO blob_loose (tenant, content, place, due_at, condemned, size) VALUES (?, ?, ?, ?, ?, ?)`,
		c.Tenant, c.ID, c.Place, micros(tx.now.Add(wait)), condemned, size)
	return err
}

// onLease runs a statement that must find an upload's lease.
func (tx *tx) onLease(statement string, args ...any) error {
	changed, err := tx.exec(statement, args...)
	if err == nil && changed == 0 {
		return driver.ErrLeaseLost
	}
	return err
}

// LeaseContent implements [driver.Blob].
func (s *Store) LeaseContent(ctx context.Context, c driver.Content, lease time.Duration) error {
	return s.write(ctx, c.Tenant, func(tx *tx) error { return tx.loosen(c, 0, lease, false) })
}

// RenewContent implements [driver.Blob].
func (s *Store) RenewContent(ctx context.Context, c driver.Content, lease time.Duration) error {
	return s.write(ctx, c.Tenant, func(tx *tx) error {
		return tx.onLease(`UPDATE blob_loose SET due_at = ? WHERE tenant = ? AND content = ? AND NOT condemned`, micros(tx.now.Add(lease)), c.Tenant, c.ID)
	})
}

// AbandonContent implements [driver.Blob].
func (s *Store) AbandonContent(ctx context.Context, c driver.Content) error {
	return s.write(ctx, c.Tenant, func(tx *tx) error { return tx.loosen(c, 0, 0, true) })
}

// CondemnContents implements [driver.Blob].
func (s *Store) CondemnContents(ctx context.Context, places []string, limit int, retry time.Duration) (contents []driver.Content, err error) {
	list, err := json.Marshal(places)
	if err != nil {
		return nil, err
	}
	err = s.writeWeighted(ctx, "", limit, func(tx *tx) (err error) {
		contents, err = collect(tx, `
			UPDATE blob_loose SET condemned = true, due_at = ? WHERE rowid IN (
				SELECT rowid FROM blob_loose WHERE due_at <= ? AND place IN (SELECT value FROM json_each(?)) ORDER BY due_at LIMIT ?)
			RETURNING tenant, place, content`, []any{micros(tx.now.Add(retry)), micros(tx.now), string(list), limit},
			func(c *driver.Content) []any { return []any{&c.Tenant, &c.Place, &c.ID} })
		return err
	})
	return contents, err
}

// ForgetContents implements [driver.Blob].
func (s *Store) ForgetContents(ctx context.Context, contents []driver.Content) error {
	return s.writeWeighted(ctx, "", len(contents), func(tx *tx) error {
		for _, c := range contents {
			if _, err := tx.exec(`DELETE FROM blob_loose WHERE tenant = ? AND content = ?`, c.Tenant, c.ID); err != nil {
				return err
			}
		}
		return nil
	})
}

// CutGrace implements [driver.Blob]. It clears the size of what it cuts, so that no later call counts that again.
func (s *Store) CutGrace(ctx context.Context, tenant string, keep int64) error {
	// There is seldom anything to cut, and finding that out needs no turn at the writer.
	replaced, err := s.number(ctx, `SELECT coalesce(sum(size), 0) FROM blob_loose WHERE tenant = ?`, tenant)
	if err != nil || replaced <= keep {
		return err
	}
	return s.write(ctx, tenant, func(tx *tx) error {
		_, err := tx.exec(`
			UPDATE blob_loose SET due_at = min(due_at, ?3), size = 0 WHERE tenant = ?1 AND content IN (
				SELECT content FROM (
					SELECT content, sum(size) OVER (ORDER BY due_at DESC, content) AS with_newer
					FROM blob_loose WHERE tenant = ?1 AND size > 0)
				WHERE with_newer > ?2)`, tenant, keep, micros(tx.now))
		return err
	})
}

// NativeUploads implements [driver.Blob].
func (s *Store) NativeUploads(ctx context.Context, tenant string) ([]string, error) {
	return readRows(ctx, s, `SELECT content FROM blob_loose WHERE tenant = ? AND content GLOB ? ORDER BY content`,
		[]any{tenant, driver.NativePrefix + "*"}, func(id *string) []any { return []any{id} })
}

// TenantsWithNativeUploads implements [driver.Blob].
func (s *Store) TenantsWithNativeUploads(ctx context.Context) ([]string, error) {
	return readRows(ctx, s, `SELECT DISTINCT tenant FROM blob_loose WHERE content GLOB ?`,
		[]any{driver.NativePrefix + "*"}, func(tenant *string) []any { return []any{tenant} })
}

const insertChunk = `INSERT INTO blob_chunks (tenant, content, start, data) VALUES (?, ?, ?, ?)`

// WriteChunk implements [driver.Blob].
func (s *Store) WriteChunk(ctx context.Context, c driver.Content, offset int64, data []byte) error {
	return s.writeWeighted(ctx, c.Tenant, group.Weight(1, len(data)), func(tx *tx) error {
		_, err := tx.exec(insertChunk, c.Tenant, c.ID, offset, data)
		return err
	})
}

// ReadChunk implements [driver.Blob].
func (s *Store) ReadChunk(ctx context.Context, c driver.Content, offset int64) (data []byte, err error) {
	var start int64
	err = s.read(ctx, func(tx *tx) error {
		_, err := tx.get(`SELECT start, data FROM blob_chunks WHERE tenant = ? AND content = ? AND start <= ? ORDER BY start DESC LIMIT 1`,
			[]any{c.Tenant, c.ID, offset}, &start, &data)
		return err
	})
	return data[min(offset-start, int64(len(data))):], err
}

// DeleteChunks implements [driver.Blob].
func (s *Store) DeleteChunks(ctx context.Context, c driver.Content, limit int) (deleted int, err error) {
	err = s.writeWeighted(ctx, "", limit, func(tx *tx) (err error) {
		deleted, err = tx.exec(`DELETE FROM blob_chunks WHERE rowid IN (SELECT rowid FROM blob_chunks WHERE tenant = ? AND content = ? LIMIT ?)`, c.Tenant, c.ID, limit)
		return err
	})
	return deleted, err
}

package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/driver"
)

// LeaseContent implements [driver.Blob].
func (s *Store) LeaseContent(ctx context.Context, c driver.Content, lease time.Duration) error {
	_, err := s.change(ctx, `
		INSERT INTO kiln.blob_loose (tenant, content, place, due_at, condemned) VALUES ($1, $2, $3, clock_timestamp() + $4::interval, false)`,
		c.Tenant, c.ID, c.Place, lease)
	return err
}

// RenewContent implements [driver.Blob].
func (s *Store) RenewContent(ctx context.Context, c driver.Content, lease time.Duration) error {
	renewed, err := s.change(ctx, `
		UPDATE kiln.blob_loose SET due_at = clock_timestamp() + $3::interval WHERE tenant = $1 AND content = $2 AND NOT condemned`,
		c.Tenant, c.ID, lease)
	if err == nil && renewed == 0 {
		return driver.ErrLeaseLost
	}
	return err
}

// AbandonContent implements [driver.Blob].
func (s *Store) AbandonContent(ctx context.Context, c driver.Content) error {
	_, err := s.change(ctx, `
		INSERT INTO kiln.blob_loose (tenant, content, place, due_at, condemned) VALUES ($1, $2, $3, clock_timestamp(), true)
		ON CONFLICT (tenant, content) DO UPDATE SET due_at = excluded.due_at, condemned = true`, c.Tenant, c.ID, c.Place)
	return err
}

// CondemnContents implements [driver.Blob].
func (s *Store) CondemnContents(ctx context.Context, places []string, limit int, retry time.Duration) (contents []driver.Content, err error) {
	err = s.send(ctx, func(b *pgx.Batch) {
		b.Queue(`
			UPDATE kiln.blob_loose SET condemned = true, due_at = statement_timestamp() + $3::interval
			WHERE ctid = ANY (ARRAY(
				SELECT ctid FROM kiln.blob_loose WHERE due_at <= statement_timestamp() AND place = ANY ($1::text[])
				ORDER BY due_at LIMIT $2 FOR UPDATE SKIP LOCKED))
			RETURNING tenant, place, content`, places, limit, retry).
			Query(into(&contents, func(c *driver.Content) []any { return []any{&c.Tenant, &c.Place, &c.ID} }))
	})
	return contents, err
}

// ForgetContents implements [driver.Blob].
func (s *Store) ForgetContents(ctx context.Context, contents []driver.Content) error {
	return s.send(ctx, func(b *pgx.Batch) {
		for _, c := range contents {
			b.Queue(`DELETE FROM kiln.blob_loose WHERE tenant = $1 AND content = $2`, c.Tenant, c.ID)
		}
	})
}

// CutGrace implements [driver.Blob]. It clears the size of what it cuts, so that no later call counts that again.
func (s *Store) CutGrace(ctx context.Context, tenant string, keep int64) error {
	_, err := s.change(ctx, `
		UPDATE kiln.blob_loose SET due_at = least(due_at, statement_timestamp()), size = 0 WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM kiln.blob_loose WHERE tenant = $1 AND content = ANY (ARRAY(
				SELECT content FROM (
					SELECT content, sum(size) OVER (ORDER BY due_at DESC, content) AS with_newer
					FROM kiln.blob_loose WHERE tenant = $1 AND size > 0) replaced
				WHERE with_newer > $2))
			FOR UPDATE SKIP LOCKED))`, tenant, keep)
	return err
}

// NativeUploads implements [driver.Blob].
func (s *Store) NativeUploads(ctx context.Context, tenant string) ([]string, error) {
	return readRows(ctx, s, `SELECT content FROM kiln.blob_loose WHERE tenant = $1 AND starts_with(content, $2) ORDER BY content`,
		[]any{tenant, driver.NativePrefix}, only[string])
}

// TenantsWithNativeUploads implements [driver.Blob].
func (s *Store) TenantsWithNativeUploads(ctx context.Context) ([]string, error) {
	return readRows(ctx, s, `SELECT DISTINCT tenant FROM kiln.blob_loose WHERE starts_with(content, $1)`,
		[]any{driver.NativePrefix}, only[string])
}

const insertChunk = `INSERT INTO kiln.blob_chunks (tenant, content, start, data) VALUES ($1, $2, $3, $4)`

// WriteChunk implements [driver.Blob].
func (s *Store) WriteChunk(ctx context.Context, c driver.Content, offset int64, data []byte) error {
	_, err := s.change(ctx, insertChunk, c.Tenant, c.ID, offset, data)
	return err
}

// ReadChunk implements [driver.Blob].
func (s *Store) ReadChunk(ctx context.Context, c driver.Content, offset int64) (data []byte, err error) {
	err = s.ask(ctx, func(b *pgx.Batch) {
		b.Queue(`
			SELECT substr(data, least($3 - start, length(data))::integer + 1) FROM kiln.blob_chunks
			WHERE tenant = $1 AND content = $2 AND start <= $3::bigint ORDER BY start DESC LIMIT 1`, c.Tenant, c.ID, offset).Query(each(nil, &data))
	})
	return data, err
}

// DeleteChunks implements [driver.Blob].
func (s *Store) DeleteChunks(ctx context.Context, c driver.Content, limit int) (int, error) {
	return s.change(ctx, `
		DELETE FROM kiln.blob_chunks WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM kiln.blob_chunks WHERE tenant = $1 AND content = $2 LIMIT $3))`, c.Tenant, c.ID, limit)
}

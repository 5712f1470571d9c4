package sqlite

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/group"
	"github.com/kilnhost/kiln/internal/driver/rules"
)

func objectColumns(o *driver.Object) []any {
	return []any{&o.Tenant, &o.Key, &o.Place, &o.ID, &o.Size, &o.SHA256, instant{&o.ModifiedAt}, &o.Attributes}
}

// ReadObject implements [driver.Blob].
func (s *Store) ReadObject(ctx context.Context, key driver.Key) (*driver.Object, error) {
	return driver.First(readRows(ctx, s, `SELECT tenant, key, place, content, size, sha256, modified_at, attributes FROM blobs WHERE tenant = ? AND key = ?`,
		[]any{key.Tenant, key.Name}, objectColumns))
}

// ListObjects implements [driver.Blob].
func (s *Store) ListObjects(ctx context.Context, tenant string, scan driver.KeyRange) ([]driver.Object, error) {
	return readRows(ctx, s, `
		SELECT tenant, key, place, content, size, sha256, modified_at, NULL FROM blobs
		WHERE tenant = ? AND key >= ? AND key < ? AND key <> ? ORDER BY key LIMIT ?`,
		[]any{tenant, max(scan.From, scan.After), scan.To, scan.After, scan.Limit}, objectColumns)
}

// CommitObject implements [driver.Blob].
func (s *Store) CommitObject(ctx context.Context, c driver.ObjectCommit) (modified time.Time, err error) {
	err = s.writeWeighted(ctx, c.Tenant, group.Weight(1, len(c.Body)), func(tx *tx) error {
		if !c.Inline {
			if err := tx.onLease(`DELETE FROM blob_loose WHERE tenant = ? AND content = ? AND NOT condemned`, c.Tenant, c.ID); err != nil {
				return err
			}
		}
		etag, err := tx.removeObject(driver.Key{Tenant: c.Tenant, Name: c.Key}, c.Grace)
		if err != nil {
			return err
		}
		if err := rules.CheckObject(c, etag); err != nil {
			return err
		}
		if len(c.Body) > 0 {
			if _, err := tx.exec(insertChunk, c.Tenant, c.ID, 0, c.Body); err != nil {
				return err
			}
		}
		modified = tx.now
		_, err = tx.exec(`INSERT INTO blobs (tenant, key, place, content, size, sha256, attributes, modified_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
			c.Tenant, c.Key, c.Place, c.ID, c.Size, c.SHA256, c.Attributes, micros(tx.now))
		return err
	})
	return modified, err
}

// DeleteObject implements [driver.Blob].
func (s *Store) DeleteObject(ctx context.Context, key driver.Key, grace time.Duration) error {
	return s.write(ctx, key.Tenant, func(tx *tx) error {
		_, err := tx.removeObject(key, grace)
		return err
	})
}

// removeObject starts the grace period of an object's content, and returns its ETag, or "" if there is none.
func (tx *tx) removeObject(key driver.Key, grace time.Duration) (string, error) {
	content := driver.Content{Tenant: key.Tenant}
	var size int64
	found, err := tx.get(`DELETE FROM blobs WHERE tenant = ? AND key = ? RETURNING place, content, size`,
		[]any{key.Tenant, key.Name}, &content.Place, &content.ID, &size)
	if found && err == nil {
		err = tx.loosen(content, size, grace, true)
	}
	return content.ID, err
}

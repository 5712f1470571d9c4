package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
)

func objectColumns(o *driver.Object) []any {
	return []any{&o.Tenant, &o.Key, &o.Place, &o.ID, &o.Size, &o.SHA256, &o.ModifiedAt, &o.Attributes}
}

// ReadObject implements [driver.Blob].
func (s *Store) ReadObject(ctx context.Context, key driver.Key) (*driver.Object, error) {
	var found []driver.Object
	err := s.ask(ctx, func(b *pgx.Batch) {
		b.Queue(`SELECT tenant, key, place, content, size, sha256, modified_at, attributes FROM kiln.blobs WHERE tenant = $1 AND key = $2`,
			key.Tenant, key.Name).Query(into(&found, objectColumns))
	})
	return driver.First(found, err)
}

// ListObjects implements [driver.Blob].
func (s *Store) ListObjects(ctx context.Context, tenant string, scan driver.KeyRange) (objects []driver.Object, err error) {
	err = s.ask(ctx, func(b *pgx.Batch) {
		b.Queue(`
			SELECT tenant, key, place, content, size, sha256, modified_at, NULL::bytea FROM kiln.blobs
			WHERE tenant = $1 AND key >= $2 AND key < $3 AND key > $4 ORDER BY key LIMIT $5`,
			tenant, scan.From, scan.To, scan.After, scan.Limit).Query(into(&objects, objectColumns))
	})
	return objects, err
}

// lockObject serialises the writers of a key, which may have no row to lock.
const lockObject = `SELECT pg_advisory_xact_lock(hashtextextended('kiln blob ' || $1::text || ' ' || $2::text, 0))`

// loosenObject starts the grace period of the content at which a key points.
const loosenObject = `
	INSERT INTO kiln.blob_loose (tenant, content, place, due_at, condemned, size)
	SELECT tenant, content, place, clock_timestamp() + $3::interval, true, size FROM kiln.blobs WHERE tenant = $1 AND key = $2`

// CommitObject implements [driver.Blob].
func (s *Store) CommitObject(ctx context.Context, c driver.ObjectCommit) (modified time.Time, err error) {
	err = s.write(ctx, func(tx *transaction) error {
		var check, store pgx.Batch
		etag, leased := "", c.Inline
		check.Queue(lockObject, c.Tenant, c.Key)
		check.Queue(`SELECT content FROM kiln.blobs WHERE tenant = $1 AND key = $2`, c.Tenant, c.Key).Query(each(nil, &etag))
		if !c.Inline {
			check.Queue(`DELETE FROM kiln.blob_loose WHERE tenant = $1 AND content = $2 AND NOT condemned RETURNING true`, c.Tenant, c.ID).Query(each(nil, &leased))
		}
		if err := tx.SendBatch(ctx, &check).Close(); err != nil {
			return err
		}
		if !leased {
			return driver.ErrLeaseLost
		}
		if err := rules.CheckObject(c, etag); err != nil {
			return err
		}
		if len(c.Body) > 0 {
			store.Queue(insertChunk, c.Tenant, c.ID, 0, c.Body)
		}
		store.Queue(loosenObject, c.Tenant, c.Key, c.Grace)
		store.Queue(`
			INSERT INTO kiln.blobs (tenant, key, place, content, size, sha256, attributes, modified_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, clock_timestamp())
			ON CONFLICT (tenant, key) DO UPDATE SET (place, content, size, sha256, attributes, modified_at) =
				(excluded.place, excluded.content, excluded.size, excluded.sha256, excluded.attributes, excluded.modified_at)
			RETURNING modified_at`, c.Tenant, c.Key, c.Place, c.ID, c.Size, c.SHA256, c.Attributes).Query(each(nil, &modified))
		return tx.SendBatch(ctx, &store).Close()
	})
	return modified, err
}

// DeleteObject implements [driver.Blob].
func (s *Store) DeleteObject(ctx context.Context, key driver.Key, grace time.Duration) error {
	return s.write(ctx, func(tx *transaction) error {
		var b pgx.Batch
		b.Queue(lockObject, key.Tenant, key.Name)
		b.Queue(loosenObject, key.Tenant, key.Name, grace)
		b.Queue(`DELETE FROM kiln.blobs WHERE tenant = $1 AND key = $2`, key.Tenant, key.Name)
		return tx.SendBatch(ctx, &b).Close()
	})
}

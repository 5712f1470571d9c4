package sqlite

import (
	"context"

	"github.com/kilnhost/kiln/internal/driver"
)

func streamColumns(s *driver.Stream) []any { return []any{driver.Document{Value: s}} }

// CreateStream implements [driver.Streams].
func (s *Store) CreateStream(ctx context.Context, stream *driver.Stream) (created bool, err error) {
	first, last := stream.StoredPartitions()
	err = s.writeWeighted(ctx, stream.Tenant, stream.Partitions, func(tx *tx) error {
		made, err := tx.exec(`INSERT INTO streams VALUES (?, ?, ?, ?) ON CONFLICT (tenant, name) DO NOTHING`,
			stream.Tenant, stream.Name, stream.ID, driver.Document{Value: stream}.Bytes())
		created = made > 0
		for partition := first; created && err == nil && partition <= last; partition++ {
			_, err = tx.exec(`INSERT INTO stream_heads (tenant, stream, partition) VALUES (?, ?, ?)`, stream.Tenant, stream.ID, partition)
		}
		return err
	})
	return created, err
}

// DeleteStream implements [driver.Streams].
func (s *Store) DeleteStream(ctx context.Context, stream *driver.Stream) error {
	return s.write(ctx, stream.Tenant, func(tx *tx) error {
		_, err := tx.exec(`DELETE FROM streams WHERE stream = ?`, stream.ID)
		if err == nil {
			_, err = tx.exec(`UPDATE stream_heads SET deleted = 1 WHERE stream = ?`, stream.ID)
		}
		return err
	})
}

// ListStreams implements [driver.Streams].
func (s *Store) ListStreams(ctx context.Context, from driver.Key, limit int) ([]driver.Stream, error) {
	return readRows(ctx, s, `SELECT spec FROM streams WHERE (tenant, name) >= (?, ?) ORDER BY tenant, name LIMIT ?`, []any{from.Tenant, from.Name, limit}, streamColumns)
}

// UnsentStreams implements [driver.Streams].
func (s *Store) UnsentStreams(ctx context.Context) ([]driver.Stream, error) {
	return readRows(ctx, s, `SELECT spec FROM streams JOIN stream_heads USING (stream) WHERE partition = -1 AND first_offset < next_offset`, nil, streamColumns)
}

func (s *Store) sweepDeletedStreams(ctx context.Context, limit int) (records int, err error) {
	err = s.writeWeighted(ctx, "", limit, func(tx *tx) (err error) {
		records, err = tx.exec(`
			DELETE FROM stream_records WHERE rowid IN (
				SELECT r.rowid FROM stream_heads h CROSS JOIN stream_records r USING (stream, partition) WHERE h.deleted LIMIT ?)`, limit)
		if err == nil && records < limit {
			_, err = tx.exec(`DELETE FROM stream_heads WHERE deleted`)
		}
		return err
	})
	return records, err
}

package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/driver"
)

func streamColumns(s *driver.Stream) []any { return []any{&driver.Document{Value: s}} }

// CreateStream implements [driver.Streams].
func (s *Store) CreateStream(ctx context.Context, stream *driver.Stream) (bool, error) {
	first, last := stream.StoredPartitions()
	heads, err := s.change(ctx, `
		WITH made AS (INSERT INTO kiln.streams VALUES ($1, $2, $3, $4) ON CONFLICT (tenant, name) DO NOTHING RETURNING tenant, stream)
		INSERT INTO kiln.stream_heads (tenant, stream, partition) SELECT tenant, stream, generate_series($5::integer, $6::integer) FROM made`,
		stream.Tenant, stream.Name, stream.ID, driver.Document{Value: stream}.Bytes(), first, last)
	return heads > 0, err
}

// DeleteStream implements [driver.Streams].
func (s *Store) DeleteStream(ctx context.Context, stream *driver.Stream) error {
	return s.send(ctx, func(b *pgx.Batch) {
		b.Queue(`DELETE FROM kiln.streams WHERE stream = $1`, stream.ID)
		b.Queue(`UPDATE kiln.stream_heads SET deleted = true WHERE stream = $1`, stream.ID)
	})
}

// ListStreams implements [driver.Streams].
func (s *Store) ListStreams(ctx context.Context, from driver.Key, limit int) ([]driver.Stream, error) {
	return readRows(ctx, s, `SELECT spec FROM kiln.streams WHERE (tenant, name) >= ($1, $2) ORDER BY tenant, name LIMIT $3`,
		[]any{from.Tenant, from.Name, limit}, streamColumns)
}

// UnsentStreams implements [driver.Streams].
func (s *Store) UnsentStreams(ctx context.Context) ([]driver.Stream, error) {
	return readRows(ctx, s, `
		SELECT spec FROM kiln.stream_heads JOIN kiln.streams USING (stream) WHERE partition < 0 AND first_offset < next_offset`, nil, streamColumns)
}

func (s *Store) sweepDeletedStreams(ctx context.Context, limit int) (int, error) {
	records, err := s.change(ctx, `
		DELETE FROM kiln.stream_records WHERE ctid = ANY (ARRAY(
			SELECT r.ctid FROM kiln.stream_heads h, LATERAL (
				SELECT ctid FROM kiln.stream_records WHERE stream = h.stream AND partition = h.partition LIMIT $1 FOR UPDATE SKIP LOCKED) r
			WHERE h.deleted LIMIT $1))`, limit)
	if err == nil {
		_, err = s.change(ctx, `
			DELETE FROM kiln.stream_heads h
			WHERE deleted AND NOT EXISTS (SELECT FROM kiln.stream_records WHERE stream = h.stream AND partition = h.partition)`)
	}
	return records, err
}

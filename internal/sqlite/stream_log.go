package sqlite

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
)

func (tx commitTx) LockHeads(_ context.Context, heads []rules.Head) (_ time.Time, err error) {
	for i := 0; i < len(heads) && err == nil; i++ {
		h := &heads[i]
		h.Exists, err = tx.get(`SELECT next_offset, bytes FROM stream_heads WHERE stream = ? AND partition = ? AND NOT deleted`, []any{h.Stream, h.Partition}, &h.Next, &h.Bytes)
	}
	return tx.now, err
}

func (tx commitTx) InsertRecords(_ context.Context, heads []rules.Head, records []rules.NewRecord) error {
	for _, h := range heads {
		if _, err := tx.exec(`UPDATE stream_heads SET next_offset = ?, bytes = ? WHERE stream = ? AND partition = ? AND NOT deleted`, h.Next, h.Bytes, h.Stream, h.Partition); err != nil {
			return err
		}
	}
	for _, r := range records {
		if _, err := tx.exec(`INSERT INTO stream_records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			r.Stream.ID, r.Partition, r.Offset, r.Position, micros(r.Time), r.Stream.Tenant, r.EventID, r.Key, r.Envelope, r.Payload); err != nil {
			return err
		}
	}
	return nil
}

// firstSince is the offset of the first record of head h that is no older than the instant ?2, or h's end.
const firstSince = `coalesce((
	SELECT at_offset FROM stream_records WHERE stream = h.stream AND partition = h.partition AND appended_at >= ?2
	ORDER BY appended_at, at_offset LIMIT 1), h.next_offset)`

func (tx *tx) oldestKept(stream *driver.Stream) time.Time {
	age, _ := stream.Retention()
	return tx.now.Add(-age)
}

// extentsSince returns the partitions' extents, leaving out the records that are older than an instant.
func (s *Store) extentsSince(ctx context.Context, stream *driver.Stream, since func(*tx) time.Time) (extents []driver.Extent, err error) {
	err = s.read(ctx, func(tx *tx) (err error) {
		extents, err = collect(tx, `SELECT `+firstSince+`, next_offset FROM stream_heads h WHERE stream = ?1 AND NOT deleted ORDER BY partition`,
			[]any{stream.ID, since(tx).UnixMicro()}, func(e *driver.Extent) []any { return []any{&e.First, &e.End} })
		if err == nil && len(extents) == 0 {
			err = driver.NoStream(stream.Name)
		}
		return err
	})
	return extents, err
}

// Extents implements [driver.Log].
func (s *Store) Extents(ctx context.Context, stream *driver.Stream) ([]driver.Extent, error) {
	return s.extentsSince(ctx, stream, func(tx *tx) time.Time { return tx.oldestKept(stream) })
}

// OffsetsAt implements [driver.Log].
func (s *Store) OffsetsAt(ctx context.Context, stream *driver.Stream, at time.Time) (offsets []int64, err error) {
	extents, err := s.extentsSince(ctx, stream, func(*tx) time.Time { return at })
	for _, extent := range extents {
		offsets = append(offsets, extent.First)
	}
	return offsets, err
}

// Fetch implements [driver.Log].
func (s *Store) Fetch(ctx context.Context, stream *driver.Stream, f driver.Fetch) (fetched driver.Fetched, err error) {
	err = s.read(ctx, func(tx *tx) (err error) {
		fetched, err = tx.fetch(stream, f)
		return err
	})
	return fetched, err
}

func (tx *tx) fetch(stream *driver.Stream, f driver.Fetch) (driver.Fetched, error) {
	var kept driver.Extent
	if _, err := tx.get(`SELECT `+firstSince+`, next_offset FROM stream_heads h WHERE stream = ?1 AND partition = ?3`,
		[]any{stream.ID, micros(tx.oldestKept(stream)), f.Partition}, &kept.First, &kept.End); err != nil {
		return driver.Fetched{}, err
	}
	records, err := collect(tx, `
		SELECT partition, at_offset, appended_at, event_id, key, envelope, payload FROM stream_records
		WHERE stream = ?1 AND partition = ?2 AND at_offset >= ?3 AND at_offset < ?3 + ?4
			AND position < ?5 + (SELECT position FROM stream_records WHERE stream = ?1 AND partition = ?2 AND at_offset = ?3)
		ORDER BY at_offset`, []any{stream.ID, f.Partition, max(f.From, kept.First), f.Max, f.Bytes},
		func(r *driver.StreamRecord) []any {
			return []any{&r.Partition, &r.Offset, instant{&r.Time}, &r.EventID, &r.Key, &r.Envelope, &r.Payload}
		})
	return f.Of(records, kept.End), err
}

// TrimLog implements [driver.Streams].
func (s *Store) TrimLog(ctx context.Context, stream *driver.Stream, partition int, below int64, limit int) (trimmed int, err error) {
	_, bytes := stream.Retention()
	err = s.writeWeighted(ctx, stream.Tenant, limit, func(tx *tx) (err error) {
		trimmed, err = tx.exec(`
			DELETE FROM stream_records WHERE stream = ?1 AND partition = ?2 AND at_offset <= (
				SELECT max(at_offset) FROM stream_heads h CROSS JOIN stream_records r USING (stream, partition)
				WHERE stream = ?1 AND partition = ?2 AND at_offset < h.first_offset + ?6 AND (at_offset < ?3 OR appended_at < ?4 OR h.bytes - position > ?5))`,
			stream.ID, partition, below, micros(tx.oldestKept(stream)), bytes, limit)
		if err == nil && trimmed > 0 {
			_, err = tx.exec(`UPDATE stream_heads SET first_offset = first_offset + ? WHERE stream = ? AND partition = ?`, trimmed, stream.ID, partition)
		}
		return err
	})
	return trimmed, err
}

package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
)

func (tx commitTx) LockHeads(ctx context.Context, heads []rules.Head) (now time.Time, err error) {
	var place int
	var next, bytes int64
	var b pgx.Batch
	b.Queue(`
		SELECT place::integer, h.next_offset, h.bytes FROM unnest($1::bigint[], $2::integer[]) WITH ORDINALITY AS n (stream, partition, place),
			LATERAL (SELECT * FROM kiln.stream_heads WHERE stream = n.stream AND partition = n.partition FOR UPDATE) h
		WHERE NOT h.deleted`,
		column(heads, func(h *rules.Head) int64 { return h.Stream }), column(heads, func(h *rules.Head) int32 { return int32(h.Partition) })).
		Query(each(func() { heads[place-1].Exists, heads[place-1].Next, heads[place-1].Bytes = true, next, bytes }, &place, &next, &bytes))
	b.Queue(`SELECT clock_timestamp()`).Query(each(nil, &now))
	err = tx.SendBatch(ctx, &b).Close()
	return now, err
}

func (tx commitTx) InsertRecords(_ context.Context, heads []rules.Head, records []rules.NewRecord) error {
	type record = rules.NewRecord
	var b pgx.Batch
	for _, head := range heads {
		if head.Exists {
			b.Queue(`UPDATE kiln.stream_heads SET next_offset = $3, bytes = $4 WHERE stream = $1 AND partition = $2`, head.Stream, head.Partition, head.Next, head.Bytes)
		}
	}
	b.Queue(`
		INSERT INTO kiln.stream_records (appended_at, stream, partition, at_offset, position, tenant, event_id, key, envelope, payload)
		SELECT $1, * FROM unnest($2::bigint[], $3::integer[], $4::bigint[], $5::bigint[], $6::text[], $7::text[], $8::bytea[], $9::bytea[], $10::bytea[])`,
		records[0].Time,
		column(records, func(r *record) int64 { return r.Stream.ID }),
		column(records, func(r *record) int32 { return int32(r.Partition) }),
		column(records, func(r *record) int64 { return r.Offset }),
		column(records, func(r *record) int64 { return r.Position }),
		column(records, func(r *record) string { return r.Stream.Tenant }),
		column(records, func(r *record) string { return r.EventID }),
		column(records, func(r *record) []byte { return r.Key }),
		column(records, func(r *record) []byte { return r.Envelope }),
		column(records, func(r *record) []byte { return r.Payload }))
	tx.later(&b)
	return nil
}

// firstSince is the offset of the first record of head h that is no older than an instant, or h's end.
func firstSince(instant string) string {
	return `coalesce((
		SELECT at_offset FROM kiln.stream_records WHERE stream + 0 = h.stream AND partition + 0 = h.partition AND appended_at >= ` + instant + `
		ORDER BY appended_at, at_offset LIMIT 1), h.next_offset)`
}

// firstKept is that offset for the age in $2.
var firstKept = firstSince(`statement_timestamp() - $2::interval`)

// Extents implements [driver.Log].
func (s *Store) Extents(ctx context.Context, stream *driver.Stream) (extents []driver.Extent, err error) {
	age, _ := stream.Retention()
	err = s.ask(ctx, func(b *pgx.Batch) {
		b.Queue(`SELECT `+firstKept+`, next_offset FROM kiln.stream_heads h WHERE stream = $1 AND NOT deleted ORDER BY partition`, stream.ID, age).
			Query(into(&extents, func(e *driver.Extent) []any { return []any{&e.First, &e.End} }))
	})
	if err == nil && len(extents) == 0 {
		err = driver.NoStream(stream.Name)
	}
	return extents, err
}

// OffsetsAt implements [driver.Log].
func (s *Store) OffsetsAt(ctx context.Context, stream *driver.Stream, at time.Time) (offsets []int64, err error) {
	err = s.ask(ctx, func(b *pgx.Batch) {
		b.Queue(`SELECT `+firstSince("$2")+` FROM kiln.stream_heads h WHERE stream = $1 AND NOT deleted ORDER BY partition`, stream.ID, at).Query(into(&offsets, only))
	})
	if err == nil && len(offsets) == 0 {
		err = driver.NoStream(stream.Name)
	}
	return offsets, err
}

// Fetch implements [driver.Log].
func (s *Store) Fetch(ctx context.Context, stream *driver.Stream, f driver.Fetch) (fetched driver.Fetched, err error) {
	err = s.read(ctx, func(db querier) (err error) {
		fetched, err = fetch(ctx, db, stream, f)
		return err
	})
	return fetched, err
}

// fetch reads the end first: whatever is below it is visible to the next statement.
func fetch(ctx context.Context, db querier, stream *driver.Stream, f driver.Fetch) (driver.Fetched, error) {
	var end int64
	var records []driver.StreamRecord
	age, _ := stream.Retention()
	err := pipeline(ctx, db, func(b *pgx.Batch) {
		b.Queue(`SELECT next_offset FROM kiln.stream_heads WHERE stream = $1 AND partition = $2`, stream.ID, f.Partition).Query(each(nil, &end))
		b.Queue(`
			SELECT partition, at_offset, appended_at, event_id, key, envelope, payload FROM (
				SELECT r.*, first_value(position) OVER (ORDER BY at_offset) AS first_position
				FROM (SELECT greatest($4, `+firstKept+`) AS start FROM kiln.stream_heads h WHERE stream = $1 AND partition = $3) h,
					LATERAL (SELECT * FROM kiln.stream_records WHERE stream = $1 AND partition = $3 AND at_offset >= h.start ORDER BY at_offset LIMIT $5) r
			) found WHERE position - first_position < $6 ORDER BY at_offset`, stream.ID, age, f.Partition, f.From, f.Max, f.Bytes).
			Query(into(&records, func(r *driver.StreamRecord) []any {
				return []any{&r.Partition, &r.Offset, &r.Time, &r.EventID, &r.Key, &r.Envelope, &r.Payload}
			}))
	})
	return f.Of(records, end), err
}

// TrimLog implements [driver.Streams]. Appends wait only for the last statement.
func (s *Store) TrimLog(ctx context.Context, stream *driver.Stream, partition int, below int64, limit int) (trimmed int, err error) {
	age, bytes := stream.Retention()
	err = s.send(ctx, func(b *pgx.Batch) {
		b.Queue(`
			DELETE FROM kiln.stream_records WHERE stream = $1 AND partition = $3 AND at_offset <= (
				SELECT max(at_offset) FROM kiln.stream_heads h, LATERAL (
					SELECT at_offset, position, appended_at FROM kiln.stream_records
					WHERE stream = $1 AND partition = $3 AND at_offset >= h.first_offset ORDER BY at_offset LIMIT $6) r
				WHERE h.stream = $1 AND h.partition = $3
					AND (at_offset < $4 OR appended_at < statement_timestamp() - $2::interval OR h.bytes - position > $5))`,
			stream.ID, age, partition, below, bytes, limit).Exec(func(tag pgconn.CommandTag) error {
			trimmed = int(tag.RowsAffected())
			return nil
		})
		b.Queue(`
			WITH kept AS (
				SELECT coalesce((
					SELECT at_offset FROM kiln.stream_records WHERE stream = $1 AND partition = $2 AND at_offset >= h.first_offset ORDER BY at_offset LIMIT 1
				), next_offset) AS start FROM kiln.stream_heads h WHERE stream = $1 AND partition = $2)
			UPDATE kiln.stream_heads SET first_offset = start FROM kept WHERE stream = $1 AND partition = $2 AND first_offset < start`, stream.ID, partition)
	})
	return trimmed, err
}

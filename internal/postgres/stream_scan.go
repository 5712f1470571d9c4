package postgres

import (
	"context"

	"github.com/kilnhost/kiln/internal/driver"
)

// GroupMarks implements [driver.StreamScans].
func (s *Store) GroupMarks(ctx context.Context, after driver.GroupKey, limit int) ([]driver.GroupMark, error) {
	// The page of streams has one more than the limit, since the first may have no group left.
	return readRows(ctx, s, `
		SELECT s.tenant, s.name, coalesce(g.name, ''), s.stream, g.state,
			(SELECT coalesce(sum(next_offset), 0)::bigint FROM kiln.stream_heads h WHERE h.stream = s.stream)
		FROM (SELECT * FROM kiln.streams WHERE (tenant, name) >= ($1, $2) ORDER BY tenant, name LIMIT $4::integer + 1) s
		LEFT JOIN LATERAL (SELECT name, state FROM kiln.stream_groups WHERE stream = s.stream ORDER BY name) g ON true
		WHERE (s.tenant, s.name, coalesce(g.name, '')) > ($1, $2, $3)
		ORDER BY s.tenant, s.name, g.name LIMIT $4`,
		[]any{after.Tenant, after.Stream, after.Group, limit},
		func(m *driver.GroupMark) []any {
			return []any{&m.Tenant, &m.Stream, &m.Group, &m.StreamID, &m.State, &m.Appended}
		})
}

// StreamTails implements [driver.StreamScans].
func (s *Store) StreamTails(ctx context.Context, from driver.Key, limit int) ([]driver.StreamTail, error) {
	return readRows(ctx, s, `
		SELECT s.spec, statement_timestamp(), tail.oldest, coalesce(tail.bytes, 0)
		FROM (SELECT * FROM kiln.streams WHERE (tenant, name) >= ($1, $2) ORDER BY tenant, name LIMIT $3) s,
			LATERAL (
				SELECT min(r.appended_at) AS oldest, max(h.bytes - r.position) AS bytes
				FROM kiln.stream_heads h, LATERAL (
					SELECT appended_at, position FROM kiln.stream_records
					WHERE stream = h.stream AND partition = h.partition AND at_offset >= h.first_offset
					ORDER BY at_offset LIMIT 1) r
				WHERE h.stream = s.stream AND h.first_offset < h.next_offset) tail
		ORDER BY s.tenant, s.name`,
		[]any{from.Tenant, from.Name, limit},
		func(t *driver.StreamTail) []any {
			return []any{&driver.Document{Value: &t.Stream}, &t.Now, instant{&t.Oldest}, &t.Bytes}
		})
}

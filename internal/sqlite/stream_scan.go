package sqlite

import (
	"context"

	"github.com/kilnhost/kiln/internal/driver"
)

// GroupMarks implements [driver.StreamScans].
func (s *Store) GroupMarks(ctx context.Context, after driver.GroupKey, limit int) ([]driver.GroupMark, error) {
	return readRows(ctx, s, `
		SELECT s.tenant, s.name, coalesce(g.name, ''), s.stream, g.state,
			(SELECT coalesce(sum(next_offset), 0) FROM stream_heads h WHERE h.stream = s.stream)
		FROM streams s LEFT JOIN stream_groups g ON g.stream = s.stream
		WHERE (s.tenant, s.name) >= (?1, ?2) AND (s.tenant, s.name, coalesce(g.name, '')) > (?1, ?2, ?3)
		ORDER BY s.tenant, s.name, g.name LIMIT ?4`,
		[]any{after.Tenant, after.Stream, after.Group, limit},
		func(m *driver.GroupMark) []any {
			return []any{&m.Tenant, &m.Stream, &m.Group, &m.StreamID, &m.State, &m.Appended}
		})
}

// StreamTails implements [driver.StreamScans].
func (s *Store) StreamTails(ctx context.Context, from driver.Key, limit int) (tails []driver.StreamTail, err error) {
	err = s.read(ctx, func(tx *tx) (err error) {
		tails, err = collect(tx, `
			SELECT s.spec, min(r.appended_at), coalesce(max(h.bytes - r.position), 0)
			FROM streams s
			LEFT JOIN stream_heads h ON h.stream = s.stream AND h.first_offset < h.next_offset
			LEFT JOIN stream_records r ON r.stream = h.stream AND r.partition = h.partition AND r.at_offset = h.first_offset
			WHERE (s.tenant, s.name) >= (?, ?)
			GROUP BY s.tenant, s.name ORDER BY s.tenant, s.name LIMIT ?`,
			[]any{from.Tenant, from.Name, limit},
			func(t *driver.StreamTail) []any {
				return []any{driver.Document{Value: &t.Stream}, instant{&t.Oldest}, &t.Bytes}
			})
		for i := range tails {
			tails[i].Now = tx.now
		}
		return err
	})
	return tails, err
}

package sqlite

import (
	"context"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver/group"
)

// AppendLogs implements [control.LogStore].
func (s *Store) AppendLogs(ctx context.Context, tenant string, entries []control.StoredLog) error {
	bytes := 0
	for _, entry := range entries {
		bytes += len(entry.Entry)
	}
	return s.writeWeighted(ctx, tenant, group.Weight(len(entries), bytes), func(tx *tx) error {
		var number, position int64
		_, err := tx.get(`
			INSERT INTO log_heads VALUES (?1, ?2, ?3)
			ON CONFLICT DO UPDATE SET entries = entries + ?2, bytes = bytes + ?3
			RETURNING entries - ?2, bytes - ?3`, []any{tenant, len(entries), bytes}, &number, &position)
		if err != nil {
			return err
		}
		for _, e := range entries {
			number++
			_, err := tx.exec(`INSERT INTO logs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
				tenant, number, position, micros(tx.now), e.Level, e.Plugin, e.Call, e.Job, e.Request, e.Entry)
			if err != nil {
				return err
			}
			position += int64(len(e.Entry))
		}
		return nil
	})
}

const selectLogs = `
	SELECT number, entry FROM logs
	WHERE tenant = ? AND number > ? AND number < ? AND level >= ? AND ? IN ('', plugin) AND ? IN ('', call) AND ? IN ('', job) AND ? IN ('', request)`

// Logs implements [control.LogStore].
func (s *Store) Logs(ctx context.Context, tenant string, f control.LogFilter) (entries []control.StoredLog, last int64, err error) {
	query := selectLogs + ` ORDER BY number LIMIT ?`
	if f.Newest {
		query = selectLogs + ` ORDER BY number DESC LIMIT ?`
	}
	err = s.read(ctx, func(tx *tx) (err error) {
		if _, err := tx.get(`SELECT entries FROM log_heads WHERE tenant = ?`, []any{tenant}, &last); err != nil {
			return err
		}
		entries, err = collect(tx, query, []any{tenant, f.After, f.Before, f.Level, f.Plugin, f.Call, f.Job, f.Request, f.Limit},
			func(e *control.StoredLog) []any { return []any{&e.Number, &e.Entry} })
		return err
	})
	return entries, last, err
}

// PruneLogs implements [control.LogStore]. Only a tenant whose oldest entry is due is looked into.
func (s *Store) PruneLogs(ctx context.Context, retention control.LogRetention, limit int) (pruned int, err error) {
	err = s.writeWeighted(ctx, "", group.Weight(limit, 0), func(tx *tx) error {
		var tenant string
		var number, position int64
		storedAt := micros(tx.now.Add(-retention.Age))
		due, err := tx.get(`
			SELECT h.tenant, l.number, h.bytes - ?2
			FROM log_heads h CROSS JOIN logs l
				ON l.tenant = h.tenant AND l.number = (SELECT min(number) FROM logs WHERE tenant = h.tenant)
			WHERE l.stored_at < ?1 OR l.position < h.bytes - ?2
			LIMIT 1`, []any{storedAt, retention.Bytes}, &tenant, &number, &position)
		if pruned = 0; !due {
			return err
		}
		pruned, err = tx.exec(`DELETE FROM logs WHERE tenant = ? AND number < ? AND (stored_at < ? OR position < ?)`,
			tenant, number+int64(limit), storedAt, position)
		return err
	})
	return pruned, err
}

package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/control"
)

// AppendLogs implements [control.LogStore].
func (s *Store) AppendLogs(ctx context.Context, tenant string, entries []control.StoredLog) error {
	bytes := 0
	for _, entry := range entries {
		bytes += len(entry.Entry)
	}
	return s.send(ctx, func(batch *pgx.Batch) {
		batch.Queue(`
			WITH head AS (
				INSERT INTO kiln.log_heads AS h VALUES ($1, $2, $3)
				ON CONFLICT (tenant) DO UPDATE SET entries = h.entries + $2, bytes = h.bytes + $3
				RETURNING entries - $2 AS entries, bytes - $3 AS bytes
			)
			INSERT INTO kiln.logs (number, position, stored_at, level, tenant, plugin, call, job, request, entry)
			SELECT head.entries + n, head.bytes + sum(length(entry)) OVER (ORDER BY n) - length(entry), now(),
				level, $1, plugin, call, job, request, entry
			FROM head, unnest($4::integer[], $5::text[], $6::text[], $7::text[], $8::text[], $9::bytea[])
				WITH ORDINALITY AS e (level, plugin, call, job, request, entry, n)`,
			tenant, len(entries), bytes,
			column(entries, func(e *control.StoredLog) int { return e.Level }),
			column(entries, func(e *control.StoredLog) string { return e.Plugin }),
			column(entries, func(e *control.StoredLog) string { return e.Call }),
			column(entries, func(e *control.StoredLog) string { return e.Job }),
			column(entries, func(e *control.StoredLog) string { return e.Request }),
			column(entries, func(e *control.StoredLog) []byte { return e.Entry }))
	})
}

const selectLogs = `
	SELECT number, entry FROM kiln.logs
	WHERE tenant = $1 AND number > $2 AND number <= $3
		AND level >= $4 AND $5 IN ('', plugin) AND $6 IN ('', call) AND $7 IN ('', job) AND $8 IN ('', request)`

// Logs implements [control.LogStore].
func (s *Store) Logs(ctx context.Context, tenant string, f control.LogFilter) (entries []control.StoredLog, last int64, err error) {
	query := selectLogs + ` ORDER BY number LIMIT $9`
	if f.Newest {
		query = selectLogs + ` ORDER BY number DESC LIMIT $9`
	}
	err = s.read(ctx, func(db querier) error {
		err := db.QueryRow(ctx, `SELECT coalesce((SELECT entries FROM kiln.log_heads WHERE tenant = $1), 0)`, tenant).Scan(&last)
		if err != nil {
			return err
		}
		entries, err = collect(ctx, db, query, []any{tenant, f.After, min(last, f.Before-1), f.Level, f.Plugin, f.Call, f.Job, f.Request, f.Limit},
			func(e *control.StoredLog) []any { return []any{&e.Number, &e.Entry} })
		return err
	})
	return entries, last, err
}

// PruneLogs implements [control.LogStore]. Only a tenant whose oldest entry is due is looked into.
func (s *Store) PruneLogs(ctx context.Context, retention control.LogRetention, limit int) (pruned int, err error) {
	err = s.write(ctx, func(tx *transaction) error {
		tag, err := tx.Exec(ctx, `
			WITH due AS (
				SELECT h.tenant, oldest.number, h.bytes - $2 AS position
				FROM kiln.log_heads h, LATERAL (
					SELECT number, position, stored_at FROM kiln.logs WHERE tenant = h.tenant ORDER BY number LIMIT 1
				) oldest
				WHERE oldest.stored_at < now() - $1::interval OR oldest.position < h.bytes - $2
				LIMIT 1
			)
			DELETE FROM kiln.logs l USING due
			WHERE l.tenant = due.tenant AND l.number < due.number + $3
				AND (l.stored_at < now() - $1::interval OR l.position < due.position)`,
			retention.Age, retention.Bytes, limit)
		pruned = int(tag.RowsAffected())
		return err
	})
	return pruned, err
}

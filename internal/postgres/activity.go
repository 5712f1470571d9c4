package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/control"
)

// reportActivity keeps a report that arrives late from replacing a fuller one.
func reportActivity(b *pgx.Batch, report control.UsageReport) {
	type row = control.Bucket
	rows := report.Activity
	if len(rows) == 0 {
		return
	}
	b.Queue(`
		INSERT INTO kiln.activity AS a (reporter, tenant, at, calls, failures, backlog, latency)
		SELECT $1, * FROM unnest($2::text[], $3::timestamptz[], $4::bigint[], $5::bigint[], $6::bigint[], $7::bytea[])
		ON CONFLICT (tenant, at, reporter) DO UPDATE
		SET calls = excluded.calls, failures = excluded.failures, backlog = excluded.backlog, latency = excluded.latency
		WHERE a.calls <= excluded.calls`,
		report.Reporter,
		column(rows, func(r *row) string { return r.Tenant }),
		column(rows, func(r *row) time.Time { return r.At }),
		column(rows, func(r *row) int64 { return r.Calls }),
		column(rows, func(r *row) int64 { return r.Failures }),
		column(rows, func(r *row) *int64 { return r.Backlog }),
		column(rows, func(r *row) []byte { return r.Latency }))
}

// Activity implements [control.ActivityStore].
func (s *Store) Activity(ctx context.Context, tenant string, from time.Time) ([]control.Bucket, error) {
	return readRows(ctx, s, `SELECT tenant, at, calls, failures, backlog, latency FROM kiln.activity WHERE tenant = $1 AND at >= $2`, []any{tenant, from},
		func(b *control.Bucket) []any {
			return []any{&b.Tenant, &b.At, &b.Calls, &b.Failures, &b.Backlog, &b.Latency}
		})
}

// PruneActivity implements [control.ActivityStore].
func (s *Store) PruneActivity(ctx context.Context, before time.Time, limit int) (pruned int, err error) {
	err = s.write(ctx, func(tx *transaction) error {
		tag, err := tx.Exec(ctx, `
			DELETE FROM kiln.activity WHERE ctid = ANY (ARRAY (SELECT ctid FROM kiln.activity WHERE at < $1 LIMIT $2 FOR UPDATE SKIP LOCKED))`, before, limit)
		pruned = int(tag.RowsAffected())
		return err
	})
	return pruned, err
}

package sqlite

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver/group"
)

// reportActivity keeps a report that arrives late from replacing a fuller one.
func reportActivity(tx *tx, report control.UsageReport) error {
	for _, b := range report.Activity {
		if _, err := tx.exec(`
			INSERT INTO activity VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
			ON CONFLICT DO UPDATE SET calls = ?4, failures = ?5, backlog = ?6, latency = ?7 WHERE calls <= ?4`,
			b.Tenant, micros(b.At), report.Reporter, b.Calls, b.Failures, b.Backlog, blob(b.Latency)); err != nil {
			return err
		}
	}
	return nil
}

// Activity implements [control.ActivityStore].
func (s *Store) Activity(ctx context.Context, tenant string, from time.Time) ([]control.Bucket, error) {
	return readRows(ctx, s, `SELECT tenant, at, calls, failures, backlog, latency FROM activity WHERE tenant = ? AND at >= ?`, []any{tenant, micros(from)},
		func(b *control.Bucket) []any {
			return []any{&b.Tenant, instant{&b.At}, &b.Calls, &b.Failures, &b.Backlog, &b.Latency}
		})
}

// PruneActivity implements [control.ActivityStore].
func (s *Store) PruneActivity(ctx context.Context, before time.Time, limit int) (pruned int, err error) {
	err = s.writeWeighted(ctx, "", group.Weight(limit, 0), func(tx *tx) error {
		pruned, err = tx.exec(`
			DELETE FROM activity WHERE (tenant, at, reporter) IN (SELECT tenant, at, reporter FROM activity WHERE at < ? LIMIT ?)`, micros(before), limit)
		return err
	})
	return pruned, err
}

package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/kilnhost/kiln/internal/driver"
)

// Sweeps implements [driver.Store]. Each skips locked rows, so hosts that sweep at once share the work.
func (s *Store) Sweeps() []driver.Sweep {
	return []driver.Sweep{
		{Name: "kv.keys", Run: s.sweepKeys},
		{Name: "queue.leases", Run: s.sweepLeases},
		{Name: "queue.statuses", Run: s.sweepStatuses},
		{Name: "queue.payloads", Run: s.sweepPayloads},
		{Name: "queue.dedups", Run: s.sweepDedups},
		{Name: "queue.idle", Run: s.sweepQueues},
		{Name: "turns", Run: s.sweepTurns},
		{Name: "stream.deleted", Run: s.sweepDeletedStreams},
	}
}

// change commits one statement, and returns how many rows it changed.
func (s *Store) change(ctx context.Context, statement string, args ...any) (changed int, err error) {
	err = s.send(ctx, func(b *pgx.Batch) {
		b.Queue(statement, args...).Exec(func(tag pgconn.CommandTag) error {
			changed = int(tag.RowsAffected())
			return nil
		})
	})
	return changed, err
}

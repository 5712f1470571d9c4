package sqlite

import (
	"context"

	"github.com/kilnhost/kiln/internal/driver"
)

// Sweeps implements [driver.Store].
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

// sweep runs a statement whose parameters are the time and the most rows to change.
func (s *Store) sweep(ctx context.Context, limit int, statement string) (changed int, err error) {
	err = s.writeWeighted(ctx, "", limit, func(tx *tx) (err error) {
		changed, err = tx.exec(statement, micros(tx.now), limit)
		return err
	})
	return changed, err
}

package sqlite

import (
	"context"

	"github.com/kilnhost/kiln/internal/driver"
)

// Hasten implements [driver.Queue].
func (s *Store) Hasten(ctx context.Context, queue driver.QueueName, id string) (bool, error) {
	return writeQueue(ctx, s, queue.Tenant, 1, func(tx *queueTx) (bool, error) {
		changed, err := tx.exec(`
			UPDATE live_jobs SET visible_at = ?4
			WHERE job = (SELECT job FROM jobs WHERE tenant = ?1 AND queue = ?2 AND id = ?3) AND lease_until IS NULL AND visible_at > ?4`,
			queue.Tenant, queue.Queue, id, micros(tx.now))
		if changed > 0 {
			tx.Wake(queue, tx.now)
		}
		return changed > 0, err
	})
}

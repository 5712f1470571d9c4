package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/driver"
)

// Hasten implements [driver.Queue].
func (s *Store) Hasten(ctx context.Context, queue driver.QueueName, id string) (bool, error) {
	var visible time.Time
	err := s.send(ctx, func(b *pgx.Batch) {
		b.Queue(`
			UPDATE kiln.live_jobs SET visible_at = statement_timestamp()
			WHERE job = (SELECT job FROM kiln.jobs WHERE tenant = $1 AND queue = $2 AND id = $3)
				AND lease_until IS NULL AND visible_at > statement_timestamp()
			RETURNING visible_at`, queue.Tenant, queue.Queue, id).Query(each(func() {}, instant{&visible}))
	})
	if err != nil || visible.IsZero() {
		return false, err
	}
	s.wake(driver.Wakes{queue: visible})
	return true, nil
}

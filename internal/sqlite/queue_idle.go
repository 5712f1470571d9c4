package sqlite

import (
	"context"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
)

// HasQueue implements [driver.Queue].
func (s *Store) HasQueue(ctx context.Context, queue driver.QueueName) (bool, error) {
	count, err := s.number(ctx, `SELECT count(*) FROM queues WHERE tenant = ? AND queue = ?`, queue.Tenant, queue.Queue)
	return count > 0, err
}

// hasSettings is the condition that the queue q is paused, or has a policy or a plugin.
const hasSettings = `(q.paused OR (q.max_attempts, q.backoff_initial, q.backoff_max, q.concurrency, q.on_dead) <> (0, 0, 0, 0, '')
	OR EXISTS (SELECT 1 FROM consumers WHERE tenant = q.tenant AND queue = q.queue))`

// QueuesInUse implements [control.UsageStore].
func (s *Store) QueuesInUse(ctx context.Context, tenant string) ([]control.QueueUse, error) {
	return readRows(ctx, s, `
		SELECT queue, `+hasSettings+`
			OR EXISTS (SELECT 1 FROM live_jobs WHERE tenant = q.tenant AND queue = q.queue AND lease_until IS NULL)
			OR EXISTS (SELECT 1 FROM live_jobs WHERE tenant = q.tenant AND queue = q.queue AND lease_until IS NOT NULL)
			OR EXISTS (SELECT 1 FROM finished_jobs WHERE tenant = q.tenant AND queue = q.queue AND state = 'dead')
		FROM queues q WHERE tenant = ?1
		UNION ALL
		SELECT on_dead, TRUE FROM queues WHERE tenant = ?1 AND on_dead <> ''`,
		[]any{tenant}, func(q *control.QueueUse) []any { return []any{&q.Name, &q.InUse} })
}

// isForgettable is the condition that nothing would be lost with the row of the queue q. An import stores a queue
// before its jobs.
const isForgettable = `NOT ` + hasSettings + `
	AND NOT EXISTS (SELECT 1 FROM jobs WHERE tenant = q.tenant AND queue = q.queue)
	AND NOT EXISTS (SELECT 1 FROM tenants WHERE name = q.tenant AND state = 'importing')`

// sweepQueues deletes the queues that have neither a setting nor a job, with their tallies. It finds them on a
// reader, so that the writer is not held for a scan of all queues.
func (s *Store) sweepQueues(ctx context.Context, limit int) (deleted int, err error) {
	found, err := readRows(ctx, s, `SELECT tenant, queue FROM queues q WHERE `+isForgettable+` LIMIT ?`,
		[]any{limit}, func(q *driver.QueueName) []any { return []any{&q.Tenant, &q.Queue} })
	if err != nil || len(found) == 0 {
		return 0, err
	}
	err = s.writeWeighted(ctx, "", len(found), func(tx *tx) error {
		deleted = 0
		for _, queue := range found {
			gone, err := tx.exec(`DELETE FROM queues AS q WHERE tenant = ? AND queue = ? AND `+isForgettable, queue.Tenant, queue.Queue)
			if gone > 0 && err == nil {
				_, err = tx.exec(`DELETE FROM job_tallies WHERE tenant = ? AND queue = ?`, queue.Tenant, queue.Queue)
			}
			if err != nil {
				return err
			}
			deleted += gone
		}
		return nil
	})
	return deleted, err
}

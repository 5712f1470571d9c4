package sqlite

import (
	"context"

	"github.com/kilnhost/kiln/internal/driver"
)

// selectDue finds the unpaused queues with an unleased job that became visible between ?1 and ?2, or a lease that
// had lapsed by ?2.
const selectDue = `
	SELECT tenant, queue FROM (
		SELECT tenant, queue FROM live_jobs INDEXED BY live_jobs_due
		WHERE visible_at + 0 > ?1 AND visible_at + 0 <= ?2 AND lease_until IS NULL
		UNION
		SELECT tenant, queue FROM live_jobs INDEXED BY live_jobs_leased WHERE lease_until <= ?2
	) due
	WHERE NOT (SELECT paused FROM queues WHERE tenant = due.tenant AND queue = due.queue)`

// selectScanned says of ?3 queues, beginning at (?1, ?2), whether each has a job to claim at ?4.
const selectScanned = `
	SELECT tenant, queue, NOT paused AND (
		EXISTS (
			SELECT 1 FROM live_jobs WHERE tenant = q.tenant AND queue = q.queue
				AND lease_until IS NULL AND priority IN (0, 1, 2) AND visible_at <= ?4)
		OR EXISTS (SELECT 1 FROM live_jobs WHERE tenant = q.tenant AND queue = q.queue AND lease_until <= ?4))
	FROM queues q WHERE (tenant, queue) >= (?1, ?2) ORDER BY tenant, queue LIMIT ?3`

// PollQueues implements [driver.Queue].
func (s *Store) PollQueues(ctx context.Context, poll driver.Poll) (polled driver.Polled, err error) {
	type scannedQueue struct {
		driver.QueueName
		hasWork bool
	}
	var scanned []scannedQueue
	err = s.read(ctx, func(tx *tx) (err error) {
		polled.Now = tx.now
		if !poll.Since.IsZero() {
			polled.Queues, err = collect(tx, selectDue, []any{micros(poll.Since), micros(tx.now)},
				func(n *driver.QueueName) []any { return []any{&n.Tenant, &n.Queue} })
			if err != nil {
				return err
			}
		}
		scanned, err = collect(tx, selectScanned, []any{poll.ScanFrom.Tenant, poll.ScanFrom.Queue, poll.ScanLimit, micros(tx.now)},
			func(q *scannedQueue) []any { return []any{&q.Tenant, &q.Queue, &q.hasWork} })
		return err
	})
	if err != nil {
		return driver.Polled{}, err
	}
	if len(scanned) == poll.ScanLimit {
		polled.ScanNext = scanned[len(scanned)-1].QueueName
	}
	for _, queue := range scanned {
		if queue.hasWork {
			polled.Queues = append(polled.Queues, queue.QueueName)
		}
	}
	return polled, nil
}

package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/driver"
)

// selectDue finds the unpaused queues with an unleased job that became visible after $1.
const selectDue = `
	SELECT due.tenant, due.queue, due.visible_at
	FROM (
		SELECT tenant, queue, min(visible_at) AS visible_at FROM kiln.live_jobs
		WHERE visible_at AT TIME ZONE 'UTC' > $1::timestamptz AT TIME ZONE 'UTC'
			AND visible_at AT TIME ZONE 'UTC' <= statement_timestamp() AT TIME ZONE 'UTC'
			AND lease_until IS NULL
		-- Grouping by the plain columns would invite a scan of the whole index that has their order.
		GROUP BY tenant || '', queue || '', tenant, queue
	) due,
	LATERAL (SELECT FROM kiln.queues WHERE tenant = due.tenant AND queue = due.queue AND NOT paused LIMIT 1) unpaused`

// selectScanned hops through the index from one queue and priority to the next, beginning at the queue ($1, $2) and
// for $3 hops at most. For each it gives when the first job that can be claimed became visible, or null.
const selectScanned = `
	WITH RECURSIVE lanes AS (
		(SELECT 1 AS hop, tenant, queue, priority, visible_at FROM kiln.live_jobs
			WHERE (tenant, queue) >= ($1, $2)
			ORDER BY tenant, queue, priority, visible_at LIMIT 1)
		UNION ALL
		SELECT lanes.hop + 1, next.* FROM lanes, LATERAL (
			SELECT tenant, queue, priority, visible_at FROM kiln.live_jobs
			WHERE (tenant, queue, priority) >= (lanes.tenant, lanes.queue, lanes.priority + 1::smallint)
			ORDER BY tenant, queue, priority, visible_at LIMIT 1) next
		WHERE lanes.hop < $3
	)
	SELECT tenant, queue, CASE
		WHEN visible_at > statement_timestamp() THEN NULL
		WHEN (SELECT paused FROM kiln.queues WHERE tenant = lanes.tenant AND queue = lanes.queue) THEN NULL
		ELSE (
			SELECT visible_at FROM kiln.live_jobs
			WHERE tenant = lanes.tenant AND queue = lanes.queue AND priority = lanes.priority
				AND visible_at BETWEEN lanes.visible_at AND statement_timestamp()
				AND (lease_until IS NULL OR lease_until <= statement_timestamp())
			ORDER BY visible_at LIMIT 1)
		END
	FROM lanes ORDER BY hop`

// PollQueues implements [driver.Queue]. What it finds behind a cursor rewinds the cursor.
func (s *Store) PollQueues(ctx context.Context, poll driver.Poll) (polled driver.Polled, err error) {
	var due, scanned []driver.Wake
	wakeColumns := func(w *driver.Wake) []any { return []any{&w.Tenant, &w.Queue, instant{&w.From}} }
	err = s.ask(ctx, func(b *pgx.Batch) {
		b.Queue(`SELECT statement_timestamp()`).Query(each(nil, &polled.Now))
		if !poll.Since.IsZero() {
			b.Queue(selectDue, poll.Since).Query(into(&due, wakeColumns))
		}
		b.Queue(selectScanned, poll.ScanFrom.Tenant, poll.ScanFrom.Queue, poll.ScanLimit).Query(into(&scanned, wakeColumns))
	})
	if err != nil {
		return driver.Polled{}, err
	}
	if len(scanned) == poll.ScanLimit {
		polled.ScanNext = scanned[len(scanned)-1].QueueName
	}
	for _, wake := range append(due, scanned...) {
		if !wake.From.IsZero() {
			s.cursors.rewind(wake)
			polled.Queues = append(polled.Queues, wake.QueueName)
		}
	}
	return polled, nil
}

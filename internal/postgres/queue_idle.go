package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
)

// HasQueue implements [driver.Queue].
func (s *Store) HasQueue(ctx context.Context, queue driver.QueueName) (bool, error) {
	count, err := s.number(ctx, `SELECT count(*) FROM kiln.queues WHERE tenant = $1 AND queue = $2`, queue.Tenant, queue.Queue)
	return count > 0, err
}

// hasSettings is the condition that the queue q is paused, or has a policy or a plugin.
const hasSettings = `(q.paused OR (q.max_attempts, q.backoff_initial, q.backoff_max, q.concurrency, q.on_dead) <> (0, 0, 0, 0, '')
	OR (SELECT true FROM kiln.consumers WHERE tenant = q.tenant AND queue = q.queue) IS NOT NULL)`

// QueuesInUse implements [control.UsageStore].
func (s *Store) QueuesInUse(ctx context.Context, tenant string) (queues []control.QueueUse, err error) {
	err = s.ask(ctx, func(b *pgx.Batch) {
		b.Queue(`
			SELECT queue, `+hasSettings+`
				OR (SELECT true FROM kiln.live_jobs WHERE tenant = q.tenant AND queue = q.queue LIMIT 1) IS NOT NULL
				OR (SELECT true FROM kiln.finished_jobs WHERE tenant = q.tenant AND queue = q.queue AND state = 'dead' LIMIT 1) IS NOT NULL
			FROM kiln.queues q WHERE tenant = $1
			UNION ALL
			SELECT on_dead, true FROM kiln.queues WHERE tenant = $1 AND on_dead <> ''`, tenant).
			Query(into(&queues, func(q *control.QueueUse) []any { return []any{&q.Name, &q.InUse} }))
	})
	return queues, err
}

// isForgettable is the condition that nothing would be lost with the row of the queue q. An import stores a queue
// before its jobs.
const isForgettable = `NOT ` + hasSettings + `
	AND (SELECT true FROM kiln.jobs WHERE tenant = q.tenant AND queue = q.queue LIMIT 1) IS NULL
	AND (SELECT true FROM kiln.tenants WHERE name = q.tenant AND state = 'importing') IS NULL`

// sweepQueues deletes the queues that have neither a setting nor a job, with their tallies.
//
// An enqueue takes no lock on the row of a queue that exists, and a job without that row would never run. So the
// sweep locks the table against enqueues while it looks again at the queues that it has found, and deletes them.
func (s *Store) sweepQueues(ctx context.Context, limit int) (deleted int, err error) {
	var found []driver.QueueName
	err = s.ask(ctx, func(b *pgx.Batch) {
		b.Queue(`SELECT tenant, queue FROM kiln.queues q WHERE `+isForgettable+` LIMIT $1`, limit).
			Query(into(&found, func(q *driver.QueueName) []any { return []any{&q.Tenant, &q.Queue} }))
	})
	if err != nil || len(found) == 0 {
		return 0, err
	}

	tenants := column(found, func(q *driver.QueueName) string { return q.Tenant })
	queues := column(found, func(q *driver.QueueName) string { return q.Queue })
	err = s.write(ctx, func(tx *transaction) error {
		var b pgx.Batch
		// Enqueues wait behind a request for this lock, so the sweep soon gives up. The next one tries again.
		b.Queue(`SET LOCAL lock_timeout = '50ms'`)
		b.Queue(`LOCK kiln.queues IN SHARE ROW EXCLUSIVE MODE`)
		b.Queue(`
			WITH idle AS (
				SELECT q.* FROM unnest($1::text[], $2::text[]) AS n (tenant, queue), LATERAL (
					SELECT ctid AS place, tenant, queue FROM kiln.queues q
					WHERE tenant = n.tenant AND queue = n.queue AND `+isForgettable+` LIMIT 1) q
			), tallies AS (
				DELETE FROM kiln.job_tallies WHERE ctid = ANY (ARRAY(
					SELECT t.ctid FROM idle, LATERAL (
						SELECT ctid FROM kiln.job_tallies WHERE tenant = idle.tenant AND queue = idle.queue OFFSET 0) t))
			)
			DELETE FROM kiln.queues WHERE ctid = ANY (ARRAY(SELECT place FROM idle))`, tenants, queues).
			Exec(func(tag pgconn.CommandTag) error {
				deleted = int(tag.RowsAffected())
				return nil
			})
		return tx.SendBatch(ctx, &b).Close()
	})
	if sqlState(err) == lockNotAvailable {
		return 0, nil
	}
	return deleted, err
}

const lockNotAvailable = "55P03"

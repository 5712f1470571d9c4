package postgres

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
)

// Enqueue implements [driver.Queue].
func (s *Store) Enqueue(ctx context.Context, jobs []driver.NewJob) ([]driver.Enqueued, error) {
	return s.enqueues.commit(ctx, jobs[0].Tenant, jobs, func(j *driver.NewJob) *[]byte { return &j.Payload })
}

// commitEnqueues takes one round trip unless a job could be a duplicate.
func (s *Store) commitEnqueues(ctx context.Context, jobs []driver.NewJob) ([]driver.Enqueued, error) {
	if slices.ContainsFunc(jobs, func(j driver.NewJob) bool { return j.MayRepeat() }) {
		return writeQueue(ctx, s, func(tx *queueTx) ([]driver.Enqueued, error) { return rules.Enqueue(ctx, tx, jobs) })
	}
	wakes := driver.Wakes{}
	if err := s.send(ctx, func(b *pgx.Batch) { insertJobs(b, jobs, wakes) }); err != nil {
		return nil, err
	}
	s.wake(wakes)
	return column(jobs, func(j *driver.NewJob) driver.Enqueued { return driver.Enqueued{ID: j.ID} }), nil
}

// LockIDs takes one lock for each queue, not for each id: a batch then needs few entries of the
// server's lock table, and an id and a dedup id are decided together.
func (tx *queueTx) LockIDs(ctx context.Context, jobs []driver.NewJob) (holders []rules.Holders, err error) {
	tenants := column(jobs, func(j *driver.NewJob) string { return j.Tenant })
	queues := column(jobs, func(j *driver.NewJob) string { return j.Queue })
	ids := column(jobs, func(j *driver.NewJob) string { return j.ID })
	var b pgx.Batch
	b.Queue(`
		SELECT pg_advisory_xact_lock(lock) FROM (
			SELECT DISTINCT hashtextextended('kiln ids ' || tenant || ' ' || queue, 0) AS lock
			FROM unnest($1::text[], $2::text[]) AS n (tenant, queue) ORDER BY lock) locks`, tenants, queues)
	b.Queue(deleteJobs(`
		SELECT f.job FROM unnest($1::text[], $2::text[], $3::text[]) AS n (tenant, queue, id),
			LATERAL (SELECT job FROM kiln.jobs WHERE tenant = n.tenant AND queue = n.queue AND id = n.id LIMIT 1) j,
			LATERAL (SELECT job, finished_at FROM kiln.finished_jobs WHERE job = j.job LIMIT 1) f
		WHERE f.finished_at <= statement_timestamp() - $4::interval`), tenants, queues, ids, tx.retention.Status)
	b.Queue(`
		SELECT (SELECT job FROM kiln.jobs WHERE tenant = n.tenant AND queue = n.queue AND id = n.id) IS NOT NULL,
			coalesce((
				SELECT CASE WHEN expires_at > clock_timestamp() THEN id END FROM kiln.job_dedups
				WHERE tenant = n.tenant AND queue = n.queue AND dedup_id = n.dedup_id), '')
		FROM unnest($1::text[], $2::text[], $3::text[], $4::text[]) WITH ORDINALITY AS n (tenant, queue, id, dedup_id, place)
		ORDER BY place`, tenants, queues, ids, column(jobs, func(j *driver.NewJob) string { return j.DedupID })).
		Query(into(&holders, func(h *rules.Holders) []any { return []any{&h.IDTaken, &h.Dedup} }))
	err = tx.SendBatch(ctx, &b).Close()
	return holders, err
}

func (tx *queueTx) InsertJobs(_ context.Context, jobs []driver.NewJob) error {
	var b pgx.Batch
	insertJobs(&b, jobs, tx.wakes)
	tx.later(&b)
	return nil
}

// insertJobs adds the statements that store jobs. Each row reads the clock for itself, so that a
// cursor can stop in the middle of a batch.
func insertJobs(b *pgx.Batch, jobs []driver.NewJob, wakes driver.Wakes) {
	type job = driver.NewJob
	var wake driver.Wake
	b.Queue(`
		WITH stored AS (
			INSERT INTO kiln.jobs (enqueued_at, tenant, queue, id, kind, priority, max_attempts, concurrency_key, key_limit, dedup_id, envelope, payload)
			SELECT clock_timestamp(), * FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::smallint[], $6::integer[],
				$7::text[], $8::integer[], $9::text[], $10::bytea[], $11::bytea[])
			RETURNING job, enqueued_at, tenant, queue, priority, max_attempts, concurrency_key, key_limit,
				length(payload) + coalesce(length(envelope), 0) AS size
		), live AS (
			INSERT INTO kiln.live_jobs (job, visible_at, tenant, queue, priority, max_attempts, concurrency_key, key_limit, size)
			SELECT job, enqueued_at + ($12::bigint[])[row_number() OVER (ORDER BY job)] * interval '1 microsecond',
				tenant, queue, priority, max_attempts, concurrency_key, key_limit, size
			FROM stored
			RETURNING tenant, queue, visible_at
		), touched AS (
			SELECT tenant, queue, min(visible_at) AS visible_at FROM live GROUP BY tenant, queue
		), made AS (
			INSERT INTO kiln.queues (tenant, queue) SELECT tenant, queue FROM touched ORDER BY tenant, queue
			ON CONFLICT DO NOTHING
		)
		SELECT tenant, queue, visible_at FROM touched WHERE visible_at <= clock_timestamp()`,
		column(jobs, func(j *job) string { return j.Tenant }),
		column(jobs, func(j *job) string { return j.Queue }),
		column(jobs, func(j *job) string { return j.ID }),
		column(jobs, func(j *job) string { return j.Kind }),
		column(jobs, func(j *job) int16 { return int16(j.Priority) }),
		column(jobs, func(j *job) int32 { return int32(j.MaxAttempts) }),
		column(jobs, func(j *job) string { return j.ConcurrencyKey }),
		column(jobs, func(j *job) int32 { return int32(j.KeyLimit) }),
		column(jobs, func(j *job) string { return j.DedupID }),
		column(jobs, func(j *job) []byte { return j.Envelope }),
		column(jobs, func(j *job) []byte { return j.Payload }),
		column(jobs, func(j *job) int64 { return j.Delay.Microseconds() }),
	).Query(each(func() { wakes.Add(wake.QueueName, wake.From) }, &wake.Tenant, &wake.Queue, &wake.From))

	var reserving []job
	for i := range jobs {
		if jobs[i].DedupID != "" {
			reserving = append(reserving, jobs[i])
		}
	}
	if len(reserving) == 0 {
		return
	}
	b.Queue(`
		INSERT INTO kiln.job_dedups (tenant, queue, dedup_id, id, expires_at)
		SELECT tenant, queue, dedup_id, id, clock_timestamp() + lasts
		FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::interval[]) AS n (tenant, queue, dedup_id, id, lasts)
		ON CONFLICT (tenant, queue, dedup_id) DO UPDATE SET id = excluded.id, expires_at = excluded.expires_at`,
		column(reserving, func(j *job) string { return j.Tenant }),
		column(reserving, func(j *job) string { return j.Queue }),
		column(reserving, func(j *job) string { return j.DedupID }),
		column(reserving, func(j *job) string { return j.ID }),
		column(reserving, func(j *job) time.Duration { return j.DedupWindow }))
}

func (s *Store) sweepDedups(ctx context.Context, limit int) (int, error) {
	return s.change(ctx, `
		DELETE FROM kiln.job_dedups WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM kiln.job_dedups WHERE expires_at <= statement_timestamp() LIMIT $1 FOR UPDATE SKIP LOCKED))`, limit)
}

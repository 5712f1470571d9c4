package sqlite

import (
	"context"
	"database/sql"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/group"
	"github.com/kilnhost/kiln/internal/driver/rules"
)

// Claim implements [driver.Queue].
func (s *Store) Claim(ctx context.Context, claim driver.Claim) ([]driver.Claimed, error) {
	return writeQueue(ctx, s, claim.Tenant, claim.Max, func(tx *queueTx) ([]driver.Claimed, error) {
		return rules.Claim(ctx, tx, claim)
	})
}

func (tx *queueTx) LockQueue(_ context.Context, queue driver.QueueName) (driver.QueueConfig, error) {
	return queueConfig(tx.tx, queue)
}

func (tx *queueTx) Leases(_ context.Context, queue driver.QueueName) ([]rules.Candidate, error) {
	return collect(tx.tx, `
		SELECT job, concurrency_key, lease_until <= ?3 FROM live_jobs
		WHERE tenant = ?1 AND queue = ?2 AND lease_until IS NOT NULL
			AND (lease_until <= ?3 OR concurrency_key <> '' OR (SELECT concurrency > 0 FROM queues WHERE tenant = ?1 AND queue = ?2))`,
		[]any{queue.Tenant, queue.Queue, micros(tx.now)},
		func(c *rules.Candidate) []any { return []any{&c.Job, &c.ConcurrencyKey, &c.Lapsed} })
}

func (tx *queueTx) Candidates(_ context.Context, queue driver.QueueName, running map[string]int, limit int) (candidates []rules.Candidate, err error) {
	err = tx.each(`
		SELECT job, attempts, max_attempts, size, concurrency_key, key_limit FROM live_jobs
		WHERE tenant = ? AND queue = ? AND lease_until IS NULL AND priority IN (0, 1, 2) AND visible_at <= ?
		ORDER BY priority, visible_at, job`,
		[]any{queue.Tenant, queue.Queue, micros(tx.now)},
		func(rows *sql.Rows) error {
			var c rules.Candidate
			if err := rows.Scan(&c.Job, &c.Attempts, &c.MaxAttempts, &c.Size, &c.ConcurrencyKey, &c.KeyLimit); err != nil {
				return err
			}
			if c.ConcurrencyKey == "" || running[c.ConcurrencyKey] < c.KeyLimit {
				candidates = append(candidates, c)
			}
			if len(candidates) == limit {
				return errEnough
			}
			return nil
		})
	return candidates, err
}

func (tx *queueTx) LeaseJobs(_ context.Context, claim driver.Claim, jobs []int64) ([]driver.Claimed, error) {
	config, err := queueConfig(tx.tx, claim.QueueName)
	if err != nil {
		return nil, err
	}
	claimed := make([]driver.Claimed, len(jobs))
	for i, job := range jobs {
		c := &claimed[i]
		c.Job, c.LeaseUntil = job, tx.now.Add(claim.Lease).Truncate(time.Microsecond)
		if _, err := tx.exec(`UPDATE live_jobs SET token = ?, lease_until = ?, attempts = attempts + 1 WHERE job = ?`, claim.Token, micros(c.LeaseUntil), job); err != nil {
			return nil, err
		}
		if _, err := tx.get(`
			SELECT j.id, j.kind, j.priority, l.attempts, j.max_attempts, j.payload, j.checkpoint, j.envelope, j.enqueued_at
			FROM jobs j JOIN live_jobs l USING (job) WHERE job = ?`,
			[]any{job}, &c.ID, &c.Kind, &c.Priority, &c.Attempt, &c.MaxAttempts, &c.Payload, &c.Checkpoint, &c.Envelope, instant{&c.EnqueuedAt}); err != nil {
			return nil, err
		}
		c.MaxAttempts = config.Policy.Attempts(c.MaxAttempts)
	}
	return claimed, nil
}

// Renew implements [driver.Queue].
func (s *Store) Renew(ctx context.Context, renewals []driver.Renewal) ([]time.Time, error) {
	size := 0
	for i := range renewals {
		size += len(renewals[i].Checkpoint)
	}
	return writeQueue(ctx, s, renewals[0].Tenant, group.Weight(len(renewals), size), func(tx *queueTx) (ends []time.Time, err error) {
		ends = make([]time.Time, len(renewals))
		for i, renewal := range renewals {
			if ends[i], err = tx.renew(renewal); err != nil {
				return nil, err
			}
		}
		return ends, nil
	})
}

func (tx *queueTx) renew(r driver.Renewal) (time.Time, error) {
	end := tx.now.Add(r.Lease).Truncate(time.Microsecond)
	held, err := tx.exec(`UPDATE live_jobs SET lease_until = ? WHERE job = ? AND tenant = ? AND token = ? AND lease_until > ?`,
		micros(end), r.Job, r.Tenant, r.Token, micros(tx.now))
	if err != nil || held == 0 {
		return time.Time{}, err
	}
	if r.Checkpoint != nil || r.Progress != nil {
		_, err = tx.exec(`UPDATE jobs SET checkpoint = iif(?, ?, checkpoint), progress = coalesce(?, progress) WHERE job = ?`,
			r.Checkpoint != nil, r.Checkpoint, r.Progress, r.Job)
	}
	return end, err
}

// ExpireLeases implements [driver.Queue].
func (s *Store) ExpireLeases(ctx context.Context, queue driver.QueueName, limit int) (int, error) {
	return s.expire(ctx, queue.Tenant,
		`SELECT job FROM live_jobs WHERE lease_until <= ? AND tenant = ? AND queue = ? LIMIT ?`, queue.Tenant, queue.Queue, limit)
}

func (s *Store) sweepLeases(ctx context.Context, limit int) (int, error) {
	return s.expire(ctx, "", `SELECT job FROM live_jobs INDEXED BY live_jobs_leased WHERE lease_until <= ? LIMIT ?`, limit)
}

// expire waits for the writer only if the query, whose first parameter is the time, finds jobs.
func (s *Store) expire(ctx context.Context, tenant, query string, args ...any) (int, error) {
	var jobs []int64
	err := s.read(ctx, func(tx *tx) (err error) {
		jobs, err = jobNumbers(tx, query, append([]any{micros(tx.now)}, args...)...)
		return err
	})
	if err != nil || len(jobs) == 0 {
		return 0, err
	}
	return writeQueue(ctx, s, tenant, len(jobs), func(tx *queueTx) (int, error) { return rules.Expire(ctx, tx, jobs) })
}

func jobNumbers(tx *tx, query string, args ...any) ([]int64, error) {
	return collect(tx, query, args, func(job *int64) []any { return []any{job} })
}

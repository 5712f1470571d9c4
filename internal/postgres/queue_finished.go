package postgres

import (
	"context"

	"github.com/kilnhost/kiln/internal/driver"
)

// deleteJobs returns a statement that deletes the finished jobs that a query selects.
func deleteJobs(query string) string {
	return `
		WITH gone AS (DELETE FROM kiln.finished_jobs WHERE job = ANY (ARRAY(` + query + `)) RETURNING job)
		DELETE FROM kiln.jobs WHERE job = ANY (ARRAY(SELECT job FROM gone))`
}

// selectDead returns a query of job numbers, with its parameters.
func (s *Store) selectDead(dead driver.DeadJobs) (string, []any) {
	args := []any{dead.Tenant, dead.Queue, s.retention.Status, dead.Until, dead.Limit}
	if len(dead.IDs) == 0 {
		return `
			SELECT job FROM kiln.finished_jobs
			WHERE tenant = $1 AND queue = $2 AND state = 'dead' AND has_payload
				AND finished_at > statement_timestamp() - $3::interval AND finished_at <= $4
			ORDER BY finished_at LIMIT $5 FOR UPDATE`, args
	}
	return `
		SELECT f.job FROM (SELECT DISTINCT unnest($6::text[]) AS id ORDER BY id) wanted,
			LATERAL (SELECT job FROM kiln.jobs WHERE tenant = $1 AND queue = $2 AND id = wanted.id LIMIT 1) j,
			LATERAL (SELECT * FROM kiln.finished_jobs WHERE job = j.job LIMIT 1 FOR UPDATE) f
		WHERE f.state = 'dead' AND f.finished_at > statement_timestamp() - $3::interval AND f.finished_at <= $4
		LIMIT $5`, append(args, dead.IDs)
}

// Redrive implements [driver.Queue].
func (s *Store) Redrive(ctx context.Context, dead driver.DeadJobs) (int, error) {
	query, args := s.selectDead(dead)
	redriven, err := s.change(ctx, `
		WITH gone AS (DELETE FROM kiln.finished_jobs WHERE job = ANY (ARRAY(`+query+`)) RETURNING job)
		INSERT INTO kiln.live_jobs (job, visible_at, tenant, queue, priority, max_attempts, concurrency_key, key_limit, size)
		SELECT job, statement_timestamp(), tenant, queue, priority, max_attempts, concurrency_key, key_limit,
			length(payload) + coalesce(length(envelope), 0)
		FROM kiln.jobs WHERE job = ANY (ARRAY(SELECT job FROM gone))`, args...)
	if err == nil && redriven > 0 {
		s.wake(driver.Wakes{dead.QueueName: dead.Until})
	}
	return redriven, err
}

// Purge implements [driver.Queue].
func (s *Store) Purge(ctx context.Context, dead driver.DeadJobs) (int, error) {
	query, args := s.selectDead(dead)
	return s.change(ctx, deleteJobs(query), args...)
}

// finishedKinds has a row for each range of the index finished_jobs_age that may have entries.
const finishedKinds = `(SELECT DISTINCT tenant, queue, state FROM kiln.job_tallies) t`

func (s *Store) sweepStatuses(ctx context.Context, limit int) (int, error) {
	return s.change(ctx, deleteJobs(`
		SELECT f.job FROM `+finishedKinds+`, (VALUES (false), (true)) AS p (has_payload), LATERAL (
			SELECT job FROM kiln.finished_jobs
			WHERE tenant = t.tenant AND queue = t.queue AND state = t.state AND has_payload = p.has_payload
				AND finished_at <= statement_timestamp() - $1::interval
			LIMIT $2 FOR UPDATE SKIP LOCKED) f
		LIMIT $2`), s.retention.Status, limit)
}

func (s *Store) sweepPayloads(ctx context.Context, limit int) (int, error) {
	return s.change(ctx, `
		WITH marked AS (
			UPDATE kiln.finished_jobs SET has_payload = false WHERE job = ANY (ARRAY(
				SELECT f.job FROM `+finishedKinds+`, LATERAL (
					SELECT job FROM kiln.finished_jobs
					WHERE tenant = t.tenant AND queue = t.queue AND state = t.state AND has_payload
						AND finished_at <= statement_timestamp() - $1::interval
					LIMIT $2 FOR UPDATE SKIP LOCKED) f
				WHERE t.state <> 'dead'
				LIMIT $2))
			RETURNING job
		)
		UPDATE kiln.jobs SET payload = NULL, checkpoint = NULL WHERE job = ANY (ARRAY(SELECT job FROM marked))`, s.retention.Payload, limit)
}

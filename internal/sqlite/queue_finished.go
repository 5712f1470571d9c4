package sqlite

import (
	"context"
	"encoding/json"

	"github.com/kilnhost/kiln/internal/driver"
)

// Redrive implements [driver.Queue].
func (s *Store) Redrive(ctx context.Context, dead driver.DeadJobs) (int, error) {
	return writeQueue(ctx, s, dead.Tenant, dead.Limit, func(tx *queueTx) (int, error) {
		jobs, err := s.deadJobs(tx.tx, dead)
		if err != nil || len(jobs) == 0 {
			return 0, err
		}
		tx.Wake(dead.QueueName, tx.now)
		if _, err := tx.exec(`
			INSERT INTO live_jobs (job, tenant, queue, priority, visible_at, size, max_attempts, concurrency_key, key_limit)
			SELECT job, tenant, queue, priority, ?, length(payload) + coalesce(length(envelope), 0), max_attempts, concurrency_key, key_limit
			FROM jobs WHERE job IN (SELECT value FROM json_each(?))`, micros(tx.now), list(jobs)); err != nil {
			return 0, err
		}
		return tx.exec(`DELETE FROM finished_jobs WHERE job IN (SELECT value FROM json_each(?))`, list(jobs))
	})
}

// Purge implements [driver.Queue].
func (s *Store) Purge(ctx context.Context, dead driver.DeadJobs) (int, error) {
	return writeQueue(ctx, s, dead.Tenant, dead.Limit, func(tx *queueTx) (int, error) {
		jobs, err := s.deadJobs(tx.tx, dead)
		if err != nil {
			return 0, err
		}
		return len(jobs), tx.deleteJobs(jobs)
	})
}

func (s *Store) deadJobs(tx *tx, dead driver.DeadJobs) ([]int64, error) {
	args := []any{dead.Tenant, dead.Queue, s.statusCutoff(tx), micros(dead.Until), dead.Limit}
	if len(dead.IDs) == 0 {
		return jobNumbers(tx, `
			SELECT job FROM finished_jobs
			WHERE tenant = ?1 AND queue = ?2 AND state = 'dead' AND has_payload = 1 AND finished_at > ?3 AND finished_at <= ?4
			ORDER BY finished_at LIMIT ?5`, args...)
	}
	return jobNumbers(tx, `
		SELECT job FROM jobs j CROSS JOIN finished_jobs f USING (job)
		WHERE j.tenant = ?1 AND j.queue = ?2 AND j.id IN (SELECT value FROM json_each(?6))
			AND f.state = 'dead' AND f.finished_at > ?3 AND f.finished_at <= ?4
		LIMIT ?5`, append(args, list(dead.IDs))...)
}

// deleteJobs deletes finished jobs.
func (tx *queueTx) deleteJobs(jobs []int64) error {
	if _, err := tx.exec(`DELETE FROM finished_jobs WHERE job IN (SELECT value FROM json_each(?))`, list(jobs)); err != nil {
		return err
	}
	_, err := tx.exec(`DELETE FROM jobs WHERE job IN (SELECT value FROM json_each(?))`, list(jobs))
	return err
}

func (s *Store) sweepStatuses(ctx context.Context, limit int) (int, error) {
	return writeQueue(ctx, s, "", limit, func(tx *queueTx) (int, error) {
		jobs, err := jobNumbers(tx.tx, `
			SELECT job FROM job_tallies t CROSS JOIN finished_jobs f USING (tenant, queue, state)
			WHERE f.has_payload IN (0, 1) AND f.finished_at <= ? LIMIT ?`, s.statusCutoff(tx.tx), limit)
		if err != nil {
			return 0, err
		}
		return len(jobs), tx.deleteJobs(jobs)
	})
}

func (s *Store) sweepPayloads(ctx context.Context, limit int) (int, error) {
	return writeQueue(ctx, s, "", limit, func(tx *queueTx) (int, error) {
		jobs, err := jobNumbers(tx.tx, `
			SELECT job FROM job_tallies t CROSS JOIN finished_jobs f USING (tenant, queue, state)
			WHERE t.state <> 'dead' AND f.has_payload = 1 AND f.finished_at <= ? LIMIT ?`, micros(tx.now.Add(-s.retention.Payload)), limit)
		if err != nil {
			return 0, err
		}
		if _, err := tx.exec(`UPDATE jobs SET payload = NULL, checkpoint = NULL WHERE job IN (SELECT value FROM json_each(?))`, list(jobs)); err != nil {
			return 0, err
		}
		return tx.exec(`UPDATE finished_jobs SET has_payload = 0 WHERE job IN (SELECT value FROM json_each(?))`, list(jobs))
	})
}

// list is a parameter for json_each.
func list[T int64 | string](items []T) string {
	encoded, _ := json.Marshal(append([]T{}, items...)) // Numbers and strings always encode.
	return string(encoded)
}

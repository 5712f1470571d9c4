package sqlite

import (
	"context"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/group"
	"github.com/kilnhost/kiln/internal/driver/rules"
)

// Enqueue implements [driver.Queue].
func (s *Store) Enqueue(ctx context.Context, jobs []driver.NewJob) ([]driver.Enqueued, error) {
	size := 0
	for i := range jobs {
		size += jobs[i].Size()
	}
	return writeQueue(ctx, s, jobs[0].Tenant, group.Weight(len(jobs), size), func(tx *queueTx) ([]driver.Enqueued, error) {
		return rules.Enqueue(ctx, tx, jobs)
	})
}

func (tx *queueTx) LockIDs(_ context.Context, jobs []driver.NewJob) ([]rules.Holders, error) {
	holders := make([]rules.Holders, len(jobs))
	for i, job := range jobs {
		number, expired, err := tx.findJob(job.QueueName, job.ID)
		if err == nil && expired {
			err = tx.deleteJobs([]int64{number})
		}
		if err == nil && job.DedupID != "" {
			_, err = tx.get(`SELECT id FROM job_dedups WHERE tenant = ? AND queue = ? AND dedup_id = ? AND expires_at > ?`,
				[]any{job.Tenant, job.Queue, job.DedupID, micros(tx.now)}, &holders[i].Dedup)
		}
		if err != nil {
			return nil, err
		}
		holders[i].IDTaken = number != 0 && !expired
	}
	return holders, nil
}

// findJob returns the number of the job with the id, or zero, and whether it is past its retention.
func (tx *queueTx) findJob(queue driver.QueueName, id string) (number int64, expired bool, err error) {
	_, err = tx.get(`
		SELECT job, coalesce(f.finished_at <= ?, FALSE) FROM jobs j LEFT JOIN finished_jobs f USING (job)
		WHERE j.tenant = ? AND j.queue = ? AND j.id = ?`,
		[]any{micros(tx.now.Add(-tx.retention.Status)), queue.Tenant, queue.Queue, id}, &number, &expired)
	return number, expired, err
}

func (tx *queueTx) InsertJobs(_ context.Context, jobs []driver.NewJob) error {
	for i := range jobs {
		if i == 0 || jobs[i].QueueName != jobs[i-1].QueueName {
			if _, err := tx.exec(`INSERT INTO queues (tenant, queue) VALUES (?, ?) ON CONFLICT DO NOTHING`, jobs[i].Tenant, jobs[i].Queue); err != nil {
				return err
			}
		}
		if err := tx.insertJob(&jobs[i]); err != nil {
			return err
		}
	}
	return nil
}

func (tx *queueTx) insertJob(j *driver.NewJob) error {
	var number int64
	if _, err := tx.get(`
		INSERT INTO jobs (tenant, queue, id, priority, max_attempts, concurrency_key, key_limit, dedup_id, enqueued_at, kind, envelope, payload)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING job`,
		[]any{j.Tenant, j.Queue, j.ID, j.Priority, j.MaxAttempts, j.ConcurrencyKey, j.KeyLimit, j.DedupID, micros(tx.now), j.Kind, j.Envelope, blob(j.Payload)},
		&number); err != nil {
		return err
	}
	if _, err := tx.exec(`
		INSERT INTO live_jobs (job, tenant, queue, priority, visible_at, size, max_attempts, concurrency_key, key_limit)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		number, j.Tenant, j.Queue, j.Priority, micros(tx.now.Add(j.Delay)), j.Size(), j.MaxAttempts, j.ConcurrencyKey, j.KeyLimit); err != nil {
		return err
	}
	if j.Delay == 0 {
		tx.Wake(j.QueueName, tx.now)
	}
	if j.DedupID == "" {
		return nil
	}
	_, err := tx.exec(`REPLACE INTO job_dedups (tenant, queue, dedup_id, id, expires_at) VALUES (?, ?, ?, ?, ?)`,
		j.Tenant, j.Queue, j.DedupID, j.ID, micros(tx.now.Add(j.DedupWindow)))
	return err
}

func (s *Store) sweepDedups(ctx context.Context, limit int) (int, error) {
	return s.sweep(ctx, limit, `
		DELETE FROM job_dedups
		WHERE (tenant, queue, dedup_id) IN (SELECT tenant, queue, dedup_id FROM job_dedups WHERE expires_at <= ?1 LIMIT ?2)`)
}

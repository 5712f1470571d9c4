package sqlite

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/group"
	"github.com/kilnhost/kiln/internal/driver/rules"
)

// Settle implements [driver.Queue].
func (s *Store) Settle(ctx context.Context, settlements []driver.Settlement) ([]error, error) {
	size := 0
	for i := range settlements {
		size += len(settlements[i].Result)
	}
	return writeQueue(ctx, s, settlements[0].Tenant, group.Weight(len(settlements), size), func(tx *queueTx) ([]error, error) {
		return rules.Settle(ctx, tx, settlements)
	})
}

// Cancel implements [driver.Queue].
func (s *Store) Cancel(ctx context.Context, queue driver.QueueName, id string) (driver.Cancellation, error) {
	return writeQueue(ctx, s, queue.Tenant, 1, func(tx *queueTx) (driver.Cancellation, error) {
		number, _, err := tx.findJob(queue, id)
		if err != nil {
			return driver.Cancellation{}, err
		}
		return rules.Cancel(ctx, tx, number)
	})
}

func (tx *queueTx) LockJobs(_ context.Context, numbers []int64) ([]rules.Job, time.Time, error) {
	jobs := make([]rules.Job, 0, len(numbers))
	var config driver.QueueConfig
	for _, number := range numbers {
		j := rules.Job{Job: number}
		found, err := tx.get(`
			SELECT j.tenant, j.queue, j.id, j.kind, j.concurrency_key, j.dedup_id, j.max_attempts, j.envelope, j.history,
				coalesce(f.state, ''), coalesce(l.attempts, f.attempts), coalesce(l.token, f.token), l.visible_at, l.lease_until
			FROM jobs j LEFT JOIN live_jobs l USING (job) LEFT JOIN finished_jobs f USING (job)
			WHERE job = ? AND (f.job IS NULL OR f.finished_at > ?)`,
			[]any{number, micros(tx.now.Add(-tx.retention.Status))},
			&j.Tenant, &j.Queue, &j.ID, &j.Kind, &j.ConcurrencyKey, &j.DedupID, &j.MaxAttempts, &j.Envelope, &j.History,
			&j.Finished, &j.Attempts, &j.Token, instant{&j.VisibleAt}, instant{&j.LeaseUntil})
		if err == nil && found && config.QueueName != j.QueueName {
			config, err = queueConfig(tx.tx, j.QueueName)
		}
		if err != nil {
			return nil, tx.now, err
		}
		if found {
			j.Policy = config.Policy
			jobs = append(jobs, j)
		}
	}
	return jobs, tx.now, nil
}

func (tx *queueTx) MoveJobs(_ context.Context, jobs []rules.Job) error {
	for i := range jobs {
		if err := tx.moveJob(&jobs[i]); err != nil {
			return err
		}
	}
	return nil
}

func (tx *queueTx) moveJob(j *rules.Job) error {
	if j.Finished != driver.Succeeded {
		if _, err := tx.exec(`UPDATE jobs SET history = ? WHERE job = ?`, j.History, j.Job); err != nil {
			return err
		}
	}
	if j.Finished == "" {
		_, err := tx.exec(`UPDATE live_jobs SET token = 0, lease_until = NULL, attempts = ?, visible_at = ? WHERE job = ?`, j.Attempts, micros(j.VisibleAt), j.Job)
		return err
	}
	if j.Abandoned() && j.DedupID != "" {
		if _, err := tx.exec(`DELETE FROM job_dedups WHERE tenant = ? AND queue = ? AND dedup_id = ? AND id = ?`, j.Tenant, j.Queue, j.DedupID, j.ID); err != nil {
			return err
		}
	}
	if _, err := tx.exec(`DELETE FROM live_jobs WHERE job = ?`, j.Job); err != nil {
		return err
	}
	_, err := tx.exec(`INSERT INTO finished_jobs (job, tenant, queue, state, finished_at, attempts, token, result) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		j.Job, j.Tenant, j.Queue, string(j.Finished), micros(tx.now), j.Attempts, j.Token, j.Result)
	return err
}

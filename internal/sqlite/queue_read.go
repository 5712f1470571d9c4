package sqlite

import (
	"context"
	"database/sql"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
)

// In these fragments ?1 is the tenant, ?2 the queue, ?3 the time and ?4 the status cutoff.
const (
	liveState = `CASE WHEN l.lease_until > ?3 THEN 'leased' WHEN l.lease_until <= ?3 THEN 'lapsed'
		WHEN l.visible_at > ?3 THEN 'delayed' ELSE 'ready' END`
	selectRecord = `
		SELECT j.id, j.kind, coalesce(f.state, ` + liveState + `) AS current, j.priority, coalesce(l.attempts, f.attempts), j.max_attempts,
			j.concurrency_key, j.dedup_id, j.progress, j.envelope, j.history, j.enqueued_at, l.visible_at, l.lease_until, f.finished_at`
	fromRecords = `
		FROM jobs j LEFT JOIN live_jobs l USING (job) LEFT JOIN finished_jobs f USING (job)
		WHERE (f.job IS NULL OR f.finished_at > ?4)`
)

func recordColumns(r *driver.Record) []any {
	return []any{
		&r.ID, &r.Kind, &r.State, &r.Priority, &r.Attempts, &r.MaxAttempts, &r.ConcurrencyKey, &r.DedupID, &r.Progress, &r.Envelope, &r.History,
		instant{&r.EnqueuedAt}, instant{&r.VisibleAt}, instant{&r.LeaseUntil}, instant{&r.FinishedAt},
	}
}

func (s *Store) queueArgs(tx *tx, queue driver.QueueName, more ...any) []any {
	return append([]any{queue.Tenant, queue.Queue, micros(tx.now), s.statusCutoff(tx)}, more...)
}

// ReadJob implements [driver.Queue].
func (s *Store) ReadJob(ctx context.Context, queue driver.QueueName, id string) (record *driver.Record, err error) {
	err = s.read(ctx, func(tx *tx) error {
		var r driver.Record
		found, err := tx.get(selectRecord+`,
				f.job IS NULL OR f.state = 'dead' OR f.has_payload AND f.finished_at > ?6, j.payload, j.checkpoint, f.result`+
			fromRecords+` AND j.tenant = ?1 AND j.queue = ?2 AND j.id = ?5`,
			s.queueArgs(tx, queue, id, micros(tx.now.Add(-s.retention.Payload))),
			append(recordColumns(&r), &r.HasPayload, &r.Payload, &r.Checkpoint, &r.Result)...)
		if err != nil || !found {
			return err
		}
		config, err := queueConfig(tx, queue)
		r.MaxAttempts, record = config.Policy.Attempts(r.MaxAttempts), &r
		return err
	})
	return record, err
}

// ListJobs implements [driver.Queue]. If few jobs are in the state it sorts them; otherwise it walks
// the ids in order until the page is full.
func (s *Store) ListJobs(ctx context.Context, queue driver.QueueName, state driver.State, after string, limit int) (records []driver.Record, err error) {
	err = s.read(ctx, func(tx *tx) error {
		config, err := queueConfig(tx, queue)
		if err != nil {
			return err
		}
		const page = ` AND j.id > ?6 AND ?5 IN ('', current) ORDER BY j.id LIMIT ?7`
		query, args := selectRecord+fromRecords+` AND j.tenant = ?1 AND j.queue = ?2`+page, s.queueArgs(tx, queue, string(state), after, limit)
		if state != "" {
			jobs, err := jobNumbers(tx, `
				SELECT job FROM live_jobs WHERE tenant = ?1 AND queue = ?2 AND lease_until IS NOT NULL AND ?5 = 'leased'
				UNION ALL
				SELECT job FROM live_jobs l WHERE tenant = ?1 AND queue = ?2 AND lease_until IS NULL AND ?5 IN ('ready', 'delayed') AND ?5 = `+liveState+`
				UNION ALL
				SELECT job FROM finished_jobs WHERE tenant = ?1 AND queue = ?2 AND state = ?5 AND finished_at > ?4
				LIMIT ?6`, s.queueArgs(tx, queue, string(state), driver.FewJobs)...)
			if err != nil {
				return err
			}
			if len(jobs) < driver.FewJobs {
				query, args = selectRecord+fromRecords+` AND j.job IN (SELECT value FROM json_each(?8))`+page, append(args, list(jobs))
			}
		}
		records, err = collect(tx, query, args, recordColumns)
		for i := range records {
			records[i].MaxAttempts = config.Policy.Attempts(records[i].MaxAttempts)
		}
		return err
	})
	return records, err
}

// CountJobs implements [driver.Queue].
func (s *Store) CountJobs(ctx context.Context, queue driver.QueueName) (counts driver.Counts, err error) {
	counts.Jobs = map[driver.State]int64{}
	err = s.read(ctx, func(tx *tx) (err error) {
		if counts.Config, err = queueConfig(tx, queue); err != nil {
			return err
		}
		return tx.each(`
			SELECT 'ready', count(*), min(visible_at) FROM live_jobs
			WHERE tenant = ?1 AND queue = ?2 AND lease_until IS NULL AND priority IN (0, 1, 2) AND visible_at <= ?3
			UNION ALL
			SELECT 'delayed', count(*), NULL FROM live_jobs
			WHERE tenant = ?1 AND queue = ?2 AND lease_until IS NULL AND priority IN (0, 1, 2) AND visible_at > ?3
			UNION ALL
			SELECT iif(lease_until > ?3, 'leased', 'lapsed'), count(*), NULL FROM live_jobs
			WHERE tenant = ?1 AND queue = ?2 AND lease_until IS NOT NULL GROUP BY 1
			UNION ALL
			SELECT state, jobs - (
				SELECT count(*) FROM finished_jobs
				WHERE tenant = ?1 AND queue = ?2 AND state = t.state AND has_payload IN (0, 1) AND finished_at <= ?4), NULL
			FROM job_tallies t WHERE tenant = ?1 AND queue = ?2`,
			s.queueArgs(tx, queue), func(rows *sql.Rows) error {
				var (
					state  driver.State
					jobs   int64
					oldest time.Time
				)
				err := rows.Scan(&state, &jobs, instant{&oldest})
				if counts.Jobs[state] = jobs; !oldest.IsZero() {
					counts.OldestAge = tx.now.Sub(oldest)
				}
				return err
			})
	})
	return counts, err
}

package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/driver"
)

const (
	// liveOrFinished joins to the job j its live row l or its finished row f.
	liveOrFinished = `
		LEFT JOIN LATERAL (SELECT * FROM kiln.live_jobs WHERE job = j.job LIMIT 1) l ON true
		LEFT JOIN LATERAL (SELECT * FROM kiln.finished_jobs WHERE job = j.job LIMIT 1) f ON true`
	liveState = `CASE WHEN l.lease_until > statement_timestamp() THEN 'leased' WHEN l.lease_until IS NOT NULL THEN 'lapsed'
		WHEN l.visible_at > statement_timestamp() THEN 'delayed' ELSE 'ready' END`
	jobState     = `coalesce(f.state, ` + liveState + `)`
	selectRecord = `
		SELECT j.id, j.kind, ` + jobState + `, j.priority, coalesce(l.attempts, f.attempts), j.max_attempts,
			j.concurrency_key, j.dedup_id, j.progress, j.envelope, j.history, j.enqueued_at, l.visible_at, l.lease_until, f.finished_at`
	// whereRetained takes the status retention as $1.
	whereRetained = ` WHERE (f.job IS NULL OR f.finished_at > statement_timestamp() - $1::interval)`
)

func recordColumns(r *driver.Record) []any {
	return []any{
		&r.ID, &r.Kind, (*string)(&r.State), &r.Priority, &r.Attempts, &r.MaxAttempts, &r.ConcurrencyKey, &r.DedupID, &r.Progress,
		&r.Envelope, &r.History, &r.EnqueuedAt, instant{&r.VisibleAt}, instant{&r.LeaseUntil}, instant{&r.FinishedAt},
	}
}

func (s *Store) readRecords(ctx context.Context, queue driver.QueueName, columns func(*driver.Record) []any, query string, args ...any) (records []driver.Record, err error) {
	var config driver.QueueConfig
	err = s.ask(ctx, func(b *pgx.Batch) {
		readConfig(b, queue, &config)
		b.Queue(query, append([]any{s.retention.Status}, args...)...).Query(into(&records, columns))
	})
	for i := range records {
		records[i].MaxAttempts = config.Policy.Attempts(records[i].MaxAttempts)
	}
	return records, err
}

// ReadJob implements [driver.Queue].
func (s *Store) ReadJob(ctx context.Context, queue driver.QueueName, id string) (*driver.Record, error) {
	records, err := s.readRecords(ctx, queue,
		func(r *driver.Record) []any {
			return append(recordColumns(r), &r.HasPayload, &r.Payload, &r.Checkpoint, &r.Result)
		},
		selectRecord+`,
			f.job IS NULL OR f.state = 'dead' OR f.has_payload AND f.finished_at > statement_timestamp() - $5::interval,
			j.payload, j.checkpoint, f.result
		FROM kiln.jobs j`+liveOrFinished+whereRetained+` AND j.tenant = $2 AND j.queue = $3 AND j.id = $4`,
		queue.Tenant, queue.Queue, id, s.retention.Payload)
	if err != nil || len(records) == 0 {
		return nil, err
	}
	return &records[0], nil
}

// ListJobs implements [driver.Queue]. If few jobs are in the state it sorts them; otherwise it walks
// the ids in order until the page is full.
func (s *Store) ListJobs(ctx context.Context, queue driver.QueueName, state driver.State, after string, limit int) ([]driver.Record, error) {
	const page = liveOrFinished + whereRetained + ` AND $2 IN ('', ` + jobState + `) AND j.id > $3`
	if state != "" {
		query := `SELECT job FROM kiln.live_jobs l WHERE tenant = $1 AND queue = $2 AND $3 = ` + liveState + ` LIMIT $4`
		if state.Finished() {
			query = `SELECT job FROM kiln.finished_jobs WHERE tenant = $1 AND queue = $2 AND state = $3 LIMIT $4`
		}
		var jobs []int64
		if err := s.ask(ctx, func(b *pgx.Batch) {
			b.Queue(query, queue.Tenant, queue.Queue, string(state), driver.FewJobs).Query(into(&jobs, only))
		}); err != nil {
			return nil, err
		}
		if len(jobs) < driver.FewJobs {
			return s.readRecords(ctx, queue, recordColumns, selectRecord+`
				FROM unnest($5::bigint[]) AS n CROSS JOIN LATERAL (SELECT * FROM kiln.jobs WHERE job = n LIMIT 1) j`+page+`
				ORDER BY j.id LIMIT $4`, string(state), after, limit, jobs)
		}
	}
	return s.readRecords(ctx, queue, recordColumns, selectRecord+`
		FROM kiln.jobs j`+page+` AND j.tenant = $5 AND j.queue = $6
		ORDER BY j.id LIMIT $4`, string(state), after, limit, queue.Tenant, queue.Queue)
}

// CountJobs implements [driver.Queue].
func (s *Store) CountJobs(ctx context.Context, queue driver.QueueName) (counts driver.Counts, err error) {
	counts.Jobs = map[driver.State]int64{}
	var (
		state       string
		jobs        int64
		oldest, now time.Time
	)
	err = s.ask(ctx, func(b *pgx.Batch) {
		readConfig(b, queue, &counts.Config)
		b.Queue(`
			SELECT `+liveState+`, count(*), min(visible_at), statement_timestamp() FROM kiln.live_jobs l
			WHERE tenant = $1 AND queue = $2 GROUP BY 1
			UNION ALL
			SELECT state, sum(jobs)::bigint - (
				SELECT count(*) FROM kiln.finished_jobs
				WHERE tenant = $1 AND queue = $2 AND state = t.state AND has_payload = ANY ('{false, true}'::boolean[])
					AND finished_at <= statement_timestamp() - $3::interval), NULL, NULL
			FROM kiln.job_tallies t WHERE tenant = $1 AND queue = $2 GROUP BY state`,
			queue.Tenant, queue.Queue, s.retention.Status).
			Query(each(func() {
				if counts.Jobs[driver.State(state)] = jobs; driver.State(state) == driver.Ready {
					counts.OldestAge = now.Sub(oldest)
				}
			}, &state, &jobs, instant{&oldest}, instant{&now}))
	})
	return counts, err
}

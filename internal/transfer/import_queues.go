package transfer

import (
	"cmp"
	"slices"

	"github.com/kilnhost/kiln/internal/archive"
	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/queue"
)

// kilnsShare is the room for what Kiln itself adds to a job's payload or metadata, as in a notice of a death.
const kilnsShare = 32 << 10

func (im *importer) queues() error {
	return each(im, func(q *archive.Queue) error {
		p, err := queue.StoredPolicy(queue.ConfigureRequest{Queue: q.Name, Policy: queue.Policy{
			MaxAttempts: q.MaxAttempts, Concurrency: q.Concurrency, OnDead: q.OnDead, Backoff: queue.Backoff{Initial: q.BackoffInitial, Max: q.BackoffMax},
		}})
		if err = cmp.Or(err, optionalPlugin(q.Consumer)); err == nil && q.Consumer != "" {
			err = im.add(`INSERT INTO kiln.consumers (tenant, queue, plugin) VALUES ($1, $2, $3)`, q.Name, q.Consumer)
		}
		if err != nil {
			return err
		}
		return im.add(`
			INSERT INTO kiln.queues (tenant, queue, paused, max_attempts, backoff_initial, backoff_max, concurrency, on_dead) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
			q.Name, q.Paused, p.MaxAttempts, int64(p.BackoffInitial), int64(p.BackoffMax), p.Concurrency, p.OnDead)
	})
}

func (im *importer) checkJob(j *archive.Job) error {
	limits, finished := im.limits.Queue, driver.State(j.Outcome).Finished()
	err := cmp.Or(
		name("queue", j.Queue, queue.MaxNameBytes), name("id", j.ID, queue.MaxNameBytes), text("kind", j.Kind, queue.MaxNameBytes),
		text("concurrency_key", j.ConcurrencyKey, queue.MaxNameBytes), text("dedup_id", j.DedupID, queue.MaxNameBytes), text("progress", j.Progress, queue.MaxProgressBytes),
		require(slices.Contains(priorities, j.Priority), "priority is not high, normal or low"),
		require(finished || j.Outcome == "", "outcome is not succeeded, dead or cancelled"),
		require(j.Payload != nil || finished && j.Outcome != string(driver.Dead), "a job that may still run has no payload"),
		within("max_attempts", j.MaxAttempts, 0, maxCount), within("attempts", j.Attempts, 0, 2*maxCount), within("concurrency_limit", j.ConcurrencyLimit, 0, maxCount),
		size("payload", len(j.Payload), limits.PayloadBytes+kilnsShare), size("checkpoint", len(j.Checkpoint), limits.CheckpointBytes), size("result", len(j.Result), limits.ResultBytes),
		pairs("metadata", j.Metadata, limits.MetadataBytes+kilnsShare), pairs("trace", j.Trace, maxTraceBytes), within("the length of failures", len(j.Failures), 0, 100))
	for _, f := range j.Failures {
		err = cmp.Or(err, text("an error", f.Error, maxReasonBytes))
	}
	return err
}

// jobNumber is that of the job $3 in the queue $2.
const jobNumber = `(SELECT job FROM kiln.jobs WHERE tenant = $1 AND queue = $2 AND id = $3)`

// jobs keeps a lease until its end, under a token that nobody has. It then lapses, as when a host is killed.
func (im *importer) jobs() error {
	var lastQueue string
	return each(im, func(j *archive.Job) error {
		err := im.checkJob(j)
		if err == nil && j.Queue != lastQueue {
			lastQueue, err = j.Queue, im.add(`INSERT INTO kiln.queues (tenant, queue) VALUES ($1, $2) ON CONFLICT DO NOTHING`, j.Queue)
		}
		if err != nil {
			return err
		}
		var history []byte
		if len(j.Failures) > 0 {
			var h driver.History
			for _, f := range j.Failures {
				h.Failures = append(h.Failures, driver.Failure{Attempt: f.Attempt, At: f.At, Error: f.Error})
			}
			history = h.Encode()
		}
		priority, limit, envelope := slices.Index(priorities, j.Priority), max(j.ConcurrencyLimit, 1), driver.Envelope{Metadata: j.Metadata, Trace: j.Trace}.Encode()
		if err := im.add(`
			INSERT INTO kiln.jobs (tenant, queue, id, priority, max_attempts, concurrency_key, key_limit, dedup_id, enqueued_at, kind, progress, envelope, history, checkpoint, payload)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)`,
			j.Queue, j.ID, priority, j.MaxAttempts, j.ConcurrencyKey, limit, j.DedupID, j.EnqueuedAt, j.Kind, j.Progress, envelope, history, j.Checkpoint, j.Payload); err != nil {
			return err
		}
		if j.Outcome != "" {
			return im.add(`INSERT INTO kiln.finished_jobs (job, tenant, queue, state, has_payload, finished_at, attempts, token, result) VALUES (`+jobNumber+`, $1, $2, $4, $5, $6, $7, 0, $8)`,
				j.Queue, j.ID, j.Outcome, j.Payload != nil, j.FinishedAt, j.Attempts, j.Result)
		}
		var token int64
		if !j.LeaseUntil.IsZero() {
			token = driver.NewToken()
		}
		const columns = `INSERT INTO kiln.live_jobs (job, tenant, queue, priority, visible_at, attempts, size, max_attempts, concurrency_key, key_limit, token, lease_until`
		const values = `) VALUES (` + jobNumber + `, $1, $2, $4, $5, $6, $7, $8, $9, $10, $11, $12`
		return im.queue(control.Statement{
			SQL: columns + `, counted` + values + `, $12::timestamptz IS NOT NULL
				AND ($9::text <> '' OR (SELECT concurrency > 0 FROM kiln.queues WHERE tenant = $1 AND queue = $2)))`,
			SQLite: columns + values + `)`,
			Args: []any{im.tenant.Name, j.Queue, j.ID, priority, j.VisibleAt, j.Attempts, len(j.Payload) + len(envelope), j.MaxAttempts,
				j.ConcurrencyKey, limit, token, j.LeaseUntil},
		})
	})
}

func (im *importer) dedups() error {
	return each(im, func(d *archive.Dedup) error {
		if err := cmp.Or(name("queue", d.Queue, queue.MaxNameBytes), name("dedup_id", d.DedupID, queue.MaxNameBytes), name("job", d.Job, queue.MaxNameBytes)); err != nil {
			return err
		}
		return im.add(`INSERT INTO kiln.job_dedups (tenant, queue, dedup_id, id, expires_at) VALUES ($1, $2, $3, $4, $5)`, d.Queue, d.DedupID, d.Job, d.ExpiresAt)
	})
}

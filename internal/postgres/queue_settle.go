package postgres

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
	"github.com/kilnhost/kiln/primitives/fault"
)

// Settle implements [driver.Queue].
func (s *Store) Settle(ctx context.Context, settlements []driver.Settlement) ([]error, error) {
	return s.settlements.commit(ctx, settlements[0].Tenant, settlements, func(s *driver.Settlement) *[]byte { return &s.Result })
}

// commitSettlements stores the acks that hold in one round trip, and leaves the rest to [rules.Settle].
func (s *Store) commitSettlements(ctx context.Context, settlements []driver.Settlement) ([]error, error) {
	acked, err := s.ack(ctx, settlements)
	if err != nil {
		return nil, err
	}
	refusals := make([]error, len(settlements))
	var rest []driver.Settlement
	var places []int
	for place, settlement := range settlements {
		if !acked[place] {
			rest, places = append(rest, settlement), append(places, place)
		}
	}
	if len(rest) == 0 {
		return refusals, nil
	}
	results, err := writeQueue(ctx, s, func(tx *queueTx) ([]error, error) { return rules.Settle(ctx, tx, rest) })
	if err != nil {
		// An outage now must not be reported for the acks, which are stored. Any other error has each
		// caller's part tried alone, and there an ack is a repeat, which succeeds.
		if len(rest) == len(settlements) || errors.Is(err, fault.Internal) {
			return nil, err
		}
		results = slices.Repeat([]error{err}, len(rest))
	}
	for i, place := range places {
		refusals[place] = results[i]
	}
	return refusals, nil
}

// ack finishes the jobs whose first settlement in the batch is an ack that holds, and reports which.
func (s *Store) ack(ctx context.Context, settlements []driver.Settlement) ([]bool, error) {
	acked := make([]bool, len(settlements))
	seen := make(map[driver.Receipt]bool, len(settlements))
	places := make([]int, 0, len(settlements))
	for place, settlement := range settlements {
		if settlement.Outcome == driver.Ack && !seen[settlement.Receipt] {
			places = append(places, place)
		}
		seen[settlement.Receipt] = true
	}
	if len(places) == 0 {
		return acked, nil
	}
	// PostgreSQL finds an element of this array by walking it, so it ends with the last result that there is.
	results := column(places, func(place *int) []byte { return settlements[*place].Result })
	for len(results) > 0 && len(results[len(results)-1]) == 0 {
		results = results[:len(results)-1]
	}
	var (
		held  []int32
		freed driver.Wake
		slot  bool
	)
	wakes := driver.Wakes{}
	err := s.send(ctx, func(b *pgx.Batch) {
		clear(acked)
		b.Queue(withHeld+`, gone AS (
				DELETE FROM kiln.live_jobs WHERE job = ANY (ARRAY(SELECT job FROM held))
			), finished AS (
				INSERT INTO kiln.finished_jobs (job, tenant, queue, state, finished_at, attempts, token, result)
				SELECT job, tenant, queue, 'succeeded', clock_timestamp(), attempts, token, nullif(($4::bytea[])[place], '') FROM held
			)
			SELECT tenant, queue, clock_timestamp(), bool_or(counted), array_agg(place::integer) FROM held GROUP BY tenant, queue`,
			heldArgs(places, func(place *int) *driver.Receipt { return &settlements[*place].Receipt }, results)...,
		).Query(each(func() {
			for _, number := range held {
				acked[places[number-1]] = true
			}
			if slot {
				wakes.Add(freed.QueueName, freed.From)
			}
		}, &freed.Tenant, &freed.Queue, &freed.From, &slot, &held))
	})
	if err == nil {
		s.wake(wakes)
	}
	return acked, err
}

// Cancel implements [driver.Queue].
func (s *Store) Cancel(ctx context.Context, queue driver.QueueName, id string) (driver.Cancellation, error) {
	return writeQueue(ctx, s, func(tx *queueTx) (driver.Cancellation, error) {
		jobs, err := collect[int64](ctx, tx, `SELECT job FROM kiln.jobs WHERE tenant = $1 AND queue = $2 AND id = $3`, []any{queue.Tenant, queue.Queue, id}, only)
		if err != nil || len(jobs) == 0 {
			return driver.Cancellation{}, err
		}
		return rules.Cancel(ctx, tx, jobs[0])
	})
}

// LockJobs reads in a statement of its own, whose snapshot has what the holders of the locks
// committed. It locks finished rows too, so that a redrive cannot make one live in between.
func (tx *queueTx) LockJobs(ctx context.Context, numbers []int64) (jobs []rules.Job, now time.Time, err error) {
	// A job that moves during one pass is in neither table for it.
	jobs, now, missed, err := tx.lockJobs(ctx, numbers)
	if err == nil && missed {
		jobs, now, _, err = tx.lockJobs(ctx, numbers)
	}
	return jobs, now, err
}

func (tx *queueTx) lockJobs(ctx context.Context, numbers []int64) (jobs []rules.Job, now time.Time, missed bool, err error) {
	var b pgx.Batch
	b.Queue(`
		SELECT count(coalesce((SELECT true FROM kiln.live_jobs WHERE job = n FOR UPDATE), (SELECT true FROM kiln.finished_jobs WHERE job = n FOR KEY SHARE))) < count(*)
		FROM unnest($1::bigint[]) AS n`, numbers).Query(each(nil, &missed))
	b.Queue(`
		SELECT j.job, j.tenant, j.queue, j.id, j.kind, j.concurrency_key, j.dedup_id, j.max_attempts, j.envelope, j.history,
			coalesce(f.state, ''), coalesce(l.attempts, f.attempts), coalesce(l.token, f.token), l.visible_at, l.lease_until,
			q.max_attempts, q.backoff_initial, q.backoff_max, q.concurrency, q.on_dead
		FROM unnest($1::bigint[]) AS n
			CROSS JOIN LATERAL (SELECT * FROM kiln.jobs WHERE job = n LIMIT 1) j
			CROSS JOIN LATERAL (SELECT * FROM kiln.queues WHERE tenant = j.tenant AND queue = j.queue LIMIT 1) q`+liveOrFinished+`
		WHERE f.job IS NULL OR f.finished_at > statement_timestamp() - $2::interval`, numbers, tx.retention.Status).
		Query(into(&jobs, func(j *rules.Job) []any {
			return append([]any{
				&j.Job, &j.Tenant, &j.Queue, &j.ID, &j.Kind, &j.ConcurrencyKey, &j.DedupID, &j.MaxAttempts, &j.Envelope, &j.History,
				(*string)(&j.Finished), &j.Attempts, &j.Token, instant{&j.VisibleAt}, instant{&j.LeaseUntil},
			}, policyColumns(&j.Policy)...)
		}))
	b.Queue(`SELECT clock_timestamp()`).Query(each(nil, &now))
	err = tx.SendBatch(ctx, &b).Close()
	return jobs, now, missed, err
}

func (tx *queueTx) MoveJobs(_ context.Context, jobs []rules.Job) error {
	type job = rules.Job
	var b pgx.Batch
	var waiting, finished, unsuccessful []job
	for _, j := range jobs {
		if j.Finished == "" {
			waiting = append(waiting, j)
		} else {
			finished = append(finished, j)
		}
		if j.Finished != driver.Succeeded {
			unsuccessful = append(unsuccessful, j)
		}
		if j.Abandoned() && j.DedupID != "" {
			b.Queue(`DELETE FROM kiln.job_dedups WHERE tenant = $1 AND queue = $2 AND dedup_id = $3 AND id = $4`, j.Tenant, j.Queue, j.DedupID, j.ID)
		}
	}
	number := func(j *job) int64 { return j.Job }
	attempts := func(j *job) int32 { return int32(j.Attempts) }
	if len(unsuccessful) > 0 {
		b.Queue(`UPDATE kiln.jobs SET history = ($2::bytea[])[array_position($1::bigint[], job)] WHERE job = ANY ($1)`,
			column(unsuccessful, number), column(unsuccessful, func(j *job) []byte { return j.History }))
	}
	if len(waiting) > 0 {
		b.Queue(`
			UPDATE kiln.live_jobs SET token = 0, lease_until = NULL, counted = false,
				attempts = ($2::integer[])[array_position($1::bigint[], job)], visible_at = ($3::timestamptz[])[array_position($1, job)]
			WHERE job = ANY ($1)`,
			column(waiting, number), column(waiting, attempts), column(waiting, func(j *job) time.Time { return j.VisibleAt }))
	}
	if len(finished) > 0 {
		b.Queue(`
			WITH gone AS (DELETE FROM kiln.live_jobs WHERE job = ANY ($1::bigint[]))
			INSERT INTO kiln.finished_jobs (finished_at, job, tenant, queue, state, attempts, token, result)
			SELECT clock_timestamp(), * FROM unnest($1, $2::text[], $3::text[], $4::text[], $5::integer[], $6::bigint[], $7::bytea[])`,
			column(finished, number),
			column(finished, func(j *job) string { return j.Tenant }),
			column(finished, func(j *job) string { return j.Queue }),
			column(finished, func(j *job) string { return string(j.Finished) }),
			column(finished, attempts),
			column(finished, func(j *job) int64 { return j.Token }),
			column(finished, func(j *job) []byte { return j.Result }))
	}
	tx.later(&b)
	return nil
}

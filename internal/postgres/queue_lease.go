package postgres

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
)

// withHeld begins a statement with the query held: the live rows whose receipts hold, each with the
// receipt's place in the arrays $1 (jobs), $2 (tenants) and $3 (tokens). Rows are locked in one
// order, and the clock is read afterwards: a lease can end during the wait for a lock.
const withHeld = `
	WITH locked AS MATERIALIZED (
		SELECT r.place, l.*
		FROM (SELECT * FROM unnest($1::bigint[], $2::text[], $3::bigint[]) WITH ORDINALITY AS r (job, tenant, token, place) ORDER BY job) r,
			LATERAL (
				SELECT job, tenant, queue, attempts, token, lease_until, counted FROM kiln.live_jobs
				WHERE job = r.job AND token = r.token AND tenant IS NOT DISTINCT FROM r.tenant FOR UPDATE) l
	), held AS MATERIALIZED (
		SELECT * FROM locked WHERE lease_until > clock_timestamp()
	)`

// heldArgs returns the parameters of [withHeld], followed by more.
func heldArgs[T any](items []T, receipt func(*T) *driver.Receipt, more ...any) []any {
	return append([]any{
		column(items, func(item *T) int64 { return receipt(item).Job }),
		column(items, func(item *T) string { return receipt(item).Tenant }),
		column(items, func(item *T) int64 { return receipt(item).Token }),
	}, more...)
}

// Renew implements [driver.Queue]. Renewals that save nothing share a commit, since a host sends some each second
// for every tenant that has a job running.
func (s *Store) Renew(ctx context.Context, renewals []driver.Renewal) ([]time.Time, error) {
	if slices.ContainsFunc(renewals, func(r driver.Renewal) bool { return r.Checkpoint != nil || r.Progress != nil }) {
		return s.renew(ctx, renewals)
	}
	return s.renewals.commitOwned(ctx, renewals[0].Tenant, renewals, len(renewals))
}

// commitRenewals renews a lease that several callers name once, for the longest time that they ask.
func (s *Store) commitRenewals(ctx context.Context, renewals []driver.Renewal) ([]time.Time, error) {
	places := make(map[driver.Receipt]int, len(renewals))
	var distinct []driver.Renewal
	for _, renewal := range renewals {
		if place, seen := places[renewal.Receipt]; seen {
			distinct[place].Lease = max(distinct[place].Lease, renewal.Lease)
		} else {
			places[renewal.Receipt] = len(distinct)
			distinct = append(distinct, renewal)
		}
	}
	ends, err := s.renew(ctx, distinct)
	return column(renewals, func(r *driver.Renewal) time.Time { return ends[places[r.Receipt]] }), err
}

func (s *Store) renew(ctx context.Context, renewals []driver.Renewal) ([]time.Time, error) {
	type renewal = driver.Renewal
	ends := make([]time.Time, len(renewals))
	var (
		place int
		end   time.Time
	)
	err := s.send(ctx, func(b *pgx.Batch) {
		clear(ends)
		b.Queue(withHeld+`, places AS MATERIALIZED (
				SELECT array_agg(job) AS jobs, array_agg(place) AS places FROM held
			), saving AS MATERIALIZED (
				SELECT array_agg(job) AS jobs, array_agg(place) AS places FROM held WHERE ($5::boolean[])[place]
			), saved AS (
				UPDATE kiln.jobs SET (checkpoint, progress) = (
					SELECT coalesce(($6::bytea[])[place], checkpoint), coalesce(($7::text[])[place], progress)
					FROM (SELECT places[array_position(jobs, job)] AS place FROM saving) mine)
				WHERE job = ANY ((SELECT jobs FROM saving)::bigint[])
			)
			UPDATE kiln.live_jobs
			SET lease_until = clock_timestamp() + ($4::interval[])[(SELECT places[array_position(jobs, job)] FROM places)]
			WHERE job = ANY ((SELECT jobs FROM places)::bigint[])
			RETURNING (SELECT places[array_position(jobs, job)] FROM places), lease_until`,
			heldArgs(renewals, func(r *renewal) *driver.Receipt { return &r.Receipt },
				column(renewals, func(r *renewal) time.Duration { return r.Lease }),
				column(renewals, func(r *renewal) bool { return r.Checkpoint != nil || r.Progress != nil }),
				column(renewals, func(r *renewal) []byte { return r.Checkpoint }),
				column(renewals, func(r *renewal) *string { return r.Progress }))...,
		).Query(each(func() { ends[place-1] = end }, &place, &end))
	})
	return ends, err
}

// lapsedIn selects the lapsed leases of the queue q. No index covers leases, so it reads the queue's
// visible jobs.
const lapsedIn = `LATERAL (
	SELECT job FROM kiln.live_jobs
	WHERE tenant = q.tenant AND queue = q.queue AND priority = ANY ('{0, 1, 2}'::smallint[])
		AND visible_at <= statement_timestamp() AND lease_until <= statement_timestamp()
	LIMIT $1) lapsed`

// ExpireLeases implements [driver.Queue].
func (s *Store) ExpireLeases(ctx context.Context, queue driver.QueueName, limit int) (int, error) {
	return s.expire(ctx, `SELECT job FROM (SELECT $2::text AS tenant, $3::text AS queue) q, `+lapsedIn, limit, queue.Tenant, queue.Queue)
}

func (s *Store) sweepLeases(ctx context.Context, limit int) (int, error) {
	return s.expire(ctx, `SELECT job FROM kiln.queues q, `+lapsedIn+` LIMIT $1`, limit)
}

func (s *Store) expire(ctx context.Context, query string, args ...any) (int, error) {
	var jobs []int64
	err := s.ask(ctx, func(b *pgx.Batch) { b.Queue(query, args...).Query(into(&jobs, only)) })
	if err != nil || len(jobs) == 0 {
		return 0, err
	}
	return writeQueue(ctx, s, func(tx *queueTx) (int, error) { return rules.Expire(ctx, tx, jobs) })
}

package postgres

import (
	"context"
	"encoding/json"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
)

// claimable selects the rows, from the cursor on, that have no lease or a lapsed one. It belongs in
// a subquery that is lateral to lanes. $1 is the tenant, $2 the queue and $3 the position.
const (
	lanes     = `unnest($3::timestamptz[]) WITH ORDINALITY AS lane (start, number)`
	claimable = `kiln.live_jobs
		WHERE tenant = $1 AND queue = $2 AND priority = (lane.number - 1)::smallint
			AND visible_at BETWEEN lane.start AND statement_timestamp()
			AND (lease_until IS NULL OR lease_until <= statement_timestamp())`
	// selectClaimed follows a query named leased, which returns rows of live_jobs.
	selectClaimed = `
		SELECT l.job, j.id, j.kind, l.priority, l.attempts, l.max_attempts, j.payload, j.checkpoint, j.envelope, j.enqueued_at, l.lease_until
		FROM (SELECT * FROM leased ORDER BY priority, visible_at, job) l,
			LATERAL (SELECT * FROM kiln.jobs WHERE job = l.job LIMIT 1) j
		ORDER BY l.priority, l.visible_at, l.job`
)

func claimedColumns(c *driver.Claimed) []any {
	return []any{&c.Job, &c.ID, &c.Kind, &c.Priority, &c.Attempt, &c.MaxAttempts, &c.Payload, &c.Checkpoint, &c.Envelope, &c.EnqueuedAt, &c.LeaseUntil}
}

// Claim implements [driver.Queue]. Most claims are one round trip that waits for no other claim: it
// takes jobs up to the first that has a concurrency key or a lapsed lease. From there on, and in a
// queue with a concurrency limit, [rules.Claim] takes over under the queue's lock.
func (s *Store) Claim(ctx context.Context, claim driver.Claim) ([]driver.Claimed, error) {
	from, advance := s.cursors.start(claim.QueueName)
	var (
		config     driver.QueueConfig
		claimed    []driver.Claimed
		next       position
		anyLeft    bool
		needsRules bool
	)
	err := s.send(ctx, func(b *pgx.Batch) {
		readConfig(b, claim.QueueName, &config)
		claimPlain(b, claim, from).Query(into(&claimed, claimedColumns))
		b.Queue(`
			SELECT array_agg(coalesce(first.visible_at, statement_timestamp()) ORDER BY lane.number),
				count(first.visible_at) > 0, coalesce(bool_or(first.concurrency_key <> '' OR first.lease_until IS NOT NULL), false)
			FROM `+lanes+` LEFT JOIN LATERAL (SELECT * FROM `+claimable+` ORDER BY visible_at, job LIMIT 1) first ON true`,
			claim.Tenant, claim.Queue, from[:]).Query(each(nil, &next, &anyLeft, &needsRules))
	})
	if err != nil {
		return nil, err
	}
	applyPolicy(claimed, config.Policy)
	if rest := claim.Remainder(claimed); !config.Paused && !rest.Full() && (needsRules || anyLeft && config.Policy.Concurrency > 0) {
		more, err := writeQueue(ctx, s, func(tx *queueTx) ([]driver.Claimed, error) {
			tx.from = next
			return rules.Claim(ctx, tx, rest)
		})
		if err != nil && len(claimed) == 0 { // Leases already granted must reach the caller.
			return nil, err
		}
		applyPolicy(more, config.Policy)
		claimed = append(claimed, more...)
	}
	advance(len(claimed), next)
	return claimed, nil
}

func applyPolicy(claimed []driver.Claimed, policy driver.Policy) {
	for i := range claimed {
		claimed[i].MaxAttempts = policy.Attempts(claimed[i].MaxAttempts)
	}
}

// claimPlain is [rules.Claim] as one statement, for the jobs that no concurrency limit concerns. It changes the rows
// that it has locked by their ctid, which spares the index. One that changed after its snapshot is left for the next claim.
func claimPlain(b *pgx.Batch, claim driver.Claim, from position) *pgx.QueuedQuery {
	return b.Queue(`
		WITH open AS (
			SELECT coalesce(nullif(max_attempts, 0), $9::integer) AS max_attempts FROM kiln.queues
			WHERE tenant = $1 AND queue = $2 AND NOT paused AND concurrency = 0
		), candidates AS MATERIALIZED (
			SELECT l.* FROM `+lanes+`, LATERAL (
				SELECT ctid AS place, job, priority, visible_at, size, concurrency_key <> '' OR lease_until IS NOT NULL AS special,
					attempts + 1 >= coalesce(nullif(max_attempts, 0), (SELECT max_attempts FROM open)) AS last
				FROM `+claimable+`
				ORDER BY visible_at, job LIMIT $4 FOR UPDATE SKIP LOCKED) l
			WHERE EXISTS (SELECT FROM open)
			ORDER BY lane.number LIMIT $4
		), running AS (
			SELECT place, count(*) FILTER (WHERE special) OVER so_far AS specials, count(*) FILTER (WHERE last) OVER so_far AS lasts,
				sum(size) OVER so_far - size AS bytes_before
			FROM candidates
			WINDOW so_far AS (ORDER BY priority, visible_at, job ROWS UNBOUNDED PRECEDING)
		), leased AS (
			UPDATE kiln.live_jobs SET token = $7, lease_until = clock_timestamp() + $8::interval, attempts = attempts + 1
			WHERE ctid = ANY (ARRAY(SELECT place FROM running WHERE specials = 0 AND lasts <= $5 AND bytes_before < $6))
			RETURNING job, priority, visible_at, attempts, max_attempts, lease_until
		)`+selectClaimed,
		claim.Tenant, claim.Queue, from[:], claim.Max, claim.LastAttempts, claim.Bytes, claim.Token, claim.Lease, driver.DefaultMaxAttempts)
}

func (tx *queueTx) LockQueue(ctx context.Context, queue driver.QueueName) (config driver.QueueConfig, err error) {
	var b pgx.Batch
	b.Queue(`SELECT pg_advisory_xact_lock(hashtextextended('kiln claims ' || $1::text || ' ' || $2::text, 0))`, queue.Tenant, queue.Queue)
	readConfig(&b, queue, &config)
	err = tx.SendBatch(ctx, &b).Close()
	return config, err
}

func (tx *queueTx) Leases(ctx context.Context, queue driver.QueueName) ([]rules.Candidate, error) {
	return collect(ctx, tx, `
		SELECT job, concurrency_key, lease_until <= statement_timestamp() FROM kiln.live_jobs
		WHERE counted AND tenant || ' ' || queue = $1::text || ' ' || $2::text`,
		[]any{queue.Tenant, queue.Queue}, func(c *rules.Candidate) []any { return []any{&c.Job, &c.ConcurrencyKey, &c.Lapsed} })
}

func (tx *queueTx) Candidates(ctx context.Context, queue driver.QueueName, running map[string]int, limit int) ([]rules.Candidate, error) {
	counts, err := json.Marshal(running)
	if err != nil {
		return nil, err
	}
	return collect(ctx, tx, `
		SELECT job, attempts, max_attempts, size, concurrency_key, key_limit, lease_until IS NOT NULL FROM (
			SELECT l.* FROM `+lanes+`, LATERAL (
				SELECT * FROM `+claimable+`
					AND (lease_until IS NOT NULL OR coalesce(($5::jsonb ->> concurrency_key)::integer < key_limit, true))
				ORDER BY visible_at, job LIMIT $4 FOR UPDATE SKIP LOCKED) l
			ORDER BY lane.number LIMIT $4) candidates
		ORDER BY priority, visible_at, job`,
		[]any{queue.Tenant, queue.Queue, tx.from[:], limit, string(counts)},
		func(c *rules.Candidate) []any {
			return []any{&c.Job, &c.Attempts, &c.MaxAttempts, &c.Size, &c.ConcurrencyKey, &c.KeyLimit, &c.Lapsed}
		})
}

func (tx *queueTx) LeaseJobs(ctx context.Context, claim driver.Claim, jobs []int64) ([]driver.Claimed, error) {
	return collect(ctx, tx, `
		WITH leased AS (
			UPDATE kiln.live_jobs SET token = $2, lease_until = clock_timestamp() + $3::interval, attempts = attempts + 1,
				counted = concurrency_key <> '' OR (SELECT concurrency > 0 FROM kiln.queues WHERE tenant = $4 AND queue = $5)
			WHERE job = ANY ($1::bigint[])
			RETURNING job, priority, visible_at, attempts, max_attempts, lease_until
		)`+selectClaimed, []any{jobs, claim.Token, claim.Lease, claim.Tenant, claim.Queue}, claimedColumns)
}

package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/driver"
)

// Two habits keep the queue's plans right whatever the statistics say. A row is looked up in a
// LATERAL subquery with LIMIT 1, which the planner cannot turn into a scan of the table. And a batch
// is changed by "job = ANY (array)", not by a join.

// queueTx implements the transactions of the queue's rules.
type queueTx struct {
	*transaction
	retention driver.Retention
	wakes     driver.Wakes
	// from is where [queueTx.Candidates] begins in each priority.
	from position
}

func (tx *queueTx) Wake(queue driver.QueueName, from time.Time) { tx.wakes.Add(queue, from) }

// writeQueue runs fn in a transaction, and sends its wakes after the commit.
func writeQueue[T any](ctx context.Context, s *Store, fn func(*queueTx) (T, error)) (result T, err error) {
	var wakes driver.Wakes
	err = s.write(ctx, func(tx *transaction) (err error) {
		wakes = driver.Wakes{}
		result, err = fn(&queueTx{transaction: tx, retention: s.retention, wakes: wakes})
		return err
	})
	if err != nil {
		var none T
		return none, err
	}
	s.wake(wakes)
	return result, nil
}

func (s *Store) wake(wakes driver.Wakes) {
	for queue, from := range wakes {
		s.notifyLeast(driver.WakeChannel, driver.Wake{QueueName: queue}.Encode(), driver.Wake{QueueName: queue, From: from}.Encode())
	}
}

const selectConfig = `SELECT tenant, queue, paused, max_attempts, backoff_initial, backoff_max, concurrency, on_dead FROM kiln.queues `

func configColumns(c *driver.QueueConfig) []any {
	return append([]any{&c.Tenant, &c.Queue, &c.Paused}, policyColumns(&c.Policy)...)
}

func policyColumns(p *driver.Policy) []any {
	return []any{&p.MaxAttempts, (*int64)(&p.BackoffInitial), (*int64)(&p.BackoffMax), &p.Concurrency, &p.OnDead}
}

// readConfig adds a statement that fills in config if the queue exists.
func readConfig(b *pgx.Batch, queue driver.QueueName, config *driver.QueueConfig) {
	b.Queue(selectConfig+`WHERE tenant = $1 AND queue = $2`, queue.Tenant, queue.Queue).Query(each(nil, configColumns(config)...))
}

// ListQueues implements [driver.Queue].
func (s *Store) ListQueues(ctx context.Context, tenant, after string, limit int) (configs []driver.QueueConfig, err error) {
	err = s.ask(ctx, func(b *pgx.Batch) {
		b.Queue(selectConfig+`WHERE tenant = $1 AND queue > $2 ORDER BY queue LIMIT $3`, tenant, after, limit).Query(into(&configs, configColumns))
	})
	return configs, err
}

// SetPaused implements [driver.Queue].
func (s *Store) SetPaused(ctx context.Context, queue driver.QueueName, paused bool) error {
	_, err := s.change(ctx, `
		INSERT INTO kiln.queues (tenant, queue, paused) VALUES ($1, $2, $3)
		ON CONFLICT (tenant, queue) DO UPDATE SET paused = $3`, queue.Tenant, queue.Queue, paused)
	if err == nil && !paused {
		s.wake(driver.Wakes{queue: {}})
	}
	return err
}

// SetPolicy implements [driver.Queue]. Under a concurrency limit, leases granted without one count too.
func (s *Store) SetPolicy(ctx context.Context, queue driver.QueueName, p driver.Policy) error {
	err := s.send(ctx, func(b *pgx.Batch) { setPolicy(b, queue, p) })
	if err == nil {
		s.wake(driver.Wakes{queue: {}})
	}
	return err
}

func setPolicy(b *pgx.Batch, queue driver.QueueName, p driver.Policy) {
	b.Queue(`
		INSERT INTO kiln.queues (tenant, queue, max_attempts, backoff_initial, backoff_max, concurrency, on_dead)
		VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (tenant, queue) DO UPDATE
		SET max_attempts = $3, backoff_initial = $4, backoff_max = $5, concurrency = $6, on_dead = $7`,
		queue.Tenant, queue.Queue, p.MaxAttempts, int64(p.BackoffInitial), int64(p.BackoffMax), p.Concurrency, p.OnDead)
	if p.Concurrency > 0 {
		b.Queue(`
			UPDATE kiln.live_jobs SET counted = true WHERE job = ANY (ARRAY(
				SELECT job FROM kiln.live_jobs
				WHERE tenant = $1 AND queue = $2 AND lease_until IS NOT NULL AND NOT counted
				ORDER BY job + 0 FOR UPDATE))`, queue.Tenant, queue.Queue)
	}
}

package sqlite

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
)

// queueTx implements the transactions of the queue's rules. The one writer needs no locks.
type queueTx struct {
	*tx
	retention driver.Retention
	wakes     driver.Wakes
}

func (tx *queueTx) Wake(queue driver.QueueName, from time.Time) { tx.wakes.Add(queue, from) }

// statusCutoff is the instant at or before which a job must have finished to be absent now.
func (s *Store) statusCutoff(tx *tx) any { return micros(tx.now.Add(-s.retention.Status)) }

// writeQueue runs fn as a write, and sends its wakes after the commit.
func writeQueue[T any](ctx context.Context, s *Store, tenant string, weight int, fn func(*queueTx) (T, error)) (result T, err error) {
	var wakes driver.Wakes
	err = s.writeWeighted(ctx, tenant, weight, func(tx *tx) (err error) {
		wakes = driver.Wakes{}
		result, err = fn(&queueTx{tx, s.retention, wakes})
		return err
	})
	if err != nil {
		var none T
		return none, err
	}
	for queue, from := range wakes {
		s.Notify(driver.WakeChannel, driver.Wake{QueueName: queue, From: from}.Encode())
	}
	return result, nil
}

const selectConfig = `SELECT tenant, queue, paused, max_attempts, backoff_initial, backoff_max, concurrency, on_dead FROM queues `

func configColumns(c *driver.QueueConfig) []any {
	p := &c.Policy
	return []any{&c.Tenant, &c.Queue, &c.Paused, &p.MaxAttempts, &p.BackoffInitial, &p.BackoffMax, &p.Concurrency, &p.OnDead}
}

func queueConfig(tx *tx, queue driver.QueueName) (config driver.QueueConfig, err error) {
	_, err = tx.get(selectConfig+`WHERE tenant = ? AND queue = ?`, []any{queue.Tenant, queue.Queue}, configColumns(&config)...)
	return config, err
}

// ListQueues implements [driver.Queue].
func (s *Store) ListQueues(ctx context.Context, tenant, after string, limit int) (configs []driver.QueueConfig, err error) {
	err = s.read(ctx, func(tx *tx) (err error) {
		configs, err = collect(tx, selectConfig+`WHERE tenant = ? AND queue > ? ORDER BY queue LIMIT ?`, []any{tenant, after, limit}, configColumns)
		return err
	})
	return configs, err
}

// SetPaused implements [driver.Queue].
func (s *Store) SetPaused(ctx context.Context, queue driver.QueueName, paused bool) error {
	_, err := writeQueue(ctx, s, queue.Tenant, 1, func(tx *queueTx) (int, error) {
		if !paused {
			tx.Wake(queue, time.Time{})
		}
		return tx.exec(`INSERT INTO queues (tenant, queue, paused) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET paused = ?3`,
			queue.Tenant, queue.Queue, paused)
	})
	return err
}

// SetPolicy implements [driver.Queue].
func (s *Store) SetPolicy(ctx context.Context, queue driver.QueueName, p driver.Policy) error {
	_, err := writeQueue(ctx, s, queue.Tenant, 1, func(tx *queueTx) (int, error) {
		tx.Wake(queue, time.Time{})
		return 0, tx.setPolicy(queue.Tenant, queue.Queue, p)
	})
	return err
}

func (tx *tx) setPolicy(tenant, queue string, p driver.Policy) error {
	_, err := tx.exec(`
		INSERT INTO queues (tenant, queue, max_attempts, backoff_initial, backoff_max, concurrency, on_dead)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
		ON CONFLICT DO UPDATE SET max_attempts = ?3, backoff_initial = ?4, backoff_max = ?5, concurrency = ?6, on_dead = ?7`,
		tenant, queue, p.MaxAttempts, int64(p.BackoffInitial), int64(p.BackoffMax), p.Concurrency, p.OnDead)
	return err
}

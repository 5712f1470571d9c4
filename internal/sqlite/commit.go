package sqlite

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/group"
	"github.com/kilnhost/kiln/internal/driver/rules"
)

// Commit implements [driver.Commits].
func (s *Store) Commit(ctx context.Context, commit *driver.Commit) (driver.Committed, error) {
	commits := []*driver.Commit{commit}
	results, err := writeQueue(ctx, s, commit.Tenant, group.Weight(commit.Weight()), func(tx *queueTx) ([]driver.Committed, error) {
		return rules.Commit(ctx, commitTx{tx, kvTx{tx.tx}}, commits)
	})
	if err != nil {
		return driver.Committed{}, err
	}
	for _, incarnation := range rules.Appended(commits) {
		s.Notify(driver.StreamChannel, incarnation)
	}
	return results[0], nil
}

// commitTx implements [rules.CommitTx]. The one writer needs no locks.
type commitTx struct {
	*queueTx
	rules.KVTx
}

func (tx commitTx) ReadTurns(_ context.Context, keys []driver.Key) (map[driver.Key]int64, error) {
	turns := map[driver.Key]int64{}
	for _, key := range keys {
		var token int64
		if found, err := tx.get(`SELECT token FROM turns WHERE tenant = ? AND key = ? AND ends_at > ?`, []any{key.Tenant, key.Name, micros(tx.now)}, &token); err != nil {
			return nil, err
		} else if found {
			turns[key] = token
		}
	}
	return turns, nil
}

func (tx commitTx) EndTurns(_ context.Context, keys []driver.Key, tokens []int64) error {
	return tx.endTurns(keys, tokens...)
}

func (tx *tx) endTurns(keys []driver.Key, tokens ...int64) error {
	for _, key := range keys {
		for _, token := range tokens {
			if _, err := tx.exec(`UPDATE turns SET ends_at = 0 WHERE tenant = ? AND key = ? AND token = ?`, key.Tenant, key.Name, token); err != nil {
				return err
			}
		}
	}
	return nil
}

// EndTurns implements [driver.Commits].
func (s *Store) EndTurns(ctx context.Context, keys []driver.Key, token int64) error {
	return s.writeWeighted(ctx, keys[0].Tenant, len(keys), func(tx *tx) error { return tx.endTurns(keys, token) })
}

// TakeTurn implements [driver.Commits].
func (s *Store) TakeTurn(ctx context.Context, key driver.Key, token int64, lease time.Duration) (taken bool, err error) {
	err = s.write(ctx, key.Tenant, func(tx *tx) error {
		changed, err := tx.exec(`
			INSERT INTO turns (tenant, key, token, ends_at) VALUES (?1, ?2, ?3, ?5)
			ON CONFLICT DO UPDATE SET token = ?3, ends_at = ?5, next_until = iif(next_token = ?3, 0, next_until)
			WHERE iif(ends_at > ?4, token = ?3, next_token = ?3 OR next_until <= ?4)`, key.Tenant, key.Name, token, micros(tx.now), micros(tx.now.Add(lease)))
		if taken = changed > 0; taken || err != nil {
			return err
		}
		_, err = tx.exec(`UPDATE turns SET next_token = ?3, next_until = ?5 WHERE tenant = ?1 AND key = ?2 AND (next_token = ?3 OR next_until <= ?4)`,
			key.Tenant, key.Name, token, micros(tx.now), micros(tx.now.Add(driver.TurnPatience)))
		return err
	})
	return taken, err
}

func (s *Store) sweepTurns(ctx context.Context, limit int) (int, error) {
	return s.sweep(ctx, limit, `DELETE FROM turns WHERE (tenant, key) IN (SELECT tenant, key FROM turns WHERE max(ends_at, next_until) <= ?1 LIMIT ?2)`)
}

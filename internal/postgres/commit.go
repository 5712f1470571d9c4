package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/group"
	"github.com/kilnhost/kiln/internal/driver/rules"
)

// Commit implements [driver.Commits].
func (s *Store) Commit(ctx context.Context, commit *driver.Commit) (driver.Committed, error) {
	results, err := s.commits.commitOwned(ctx, commit.Tenant, []*driver.Commit{commit}, group.Weight(commit.Weight()))
	if err != nil {
		return driver.Committed{}, err
	}
	return results[0], nil
}

func (s *Store) commitAll(ctx context.Context, commits []*driver.Commit) ([]driver.Committed, error) {
	results, err := writeQueue(ctx, s, func(tx *queueTx) ([]driver.Committed, error) {
		return rules.Commit(ctx, commitTx{tx, kvTx{tx.transaction}}, commits)
	})
	if err == nil {
		for _, incarnation := range rules.Appended(commits) {
			s.notifyLeast(driver.StreamChannel, incarnation, incarnation)
		}
	}
	return results, err
}

// commitTx implements [rules.CommitTx].
type commitTx struct {
	*queueTx
	rules.KVTx
}

func keyColumns(keys []driver.Key) (tenants, names []string) {
	return column(keys, func(k *driver.Key) string { return k.Tenant }), column(keys, func(k *driver.Key) string { return k.Name })
}

func (tx commitTx) ReadTurns(ctx context.Context, keys []driver.Key) (map[driver.Key]int64, error) {
	var key driver.Key
	var token int64
	turns := map[driver.Key]int64{}
	tenants, names := keyColumns(keys)
	rows, err := tx.Query(ctx, `
		SELECT k.tenant, k.key, t.token FROM unnest($1::text[], $2::text[]) AS k (tenant, key),
			LATERAL (SELECT * FROM kiln.turns WHERE tenant = k.tenant AND key = k.key LIMIT 1) t
		WHERE t.ends_at > clock_timestamp()`, tenants, names)
	if err != nil {
		return nil, err
	}
	return turns, each(func() { turns[key] = token }, &key.Tenant, &key.Name, &token)(rows)
}

const endTurns = `
	UPDATE kiln.turns t SET ends_at = '-infinity' FROM unnest($1::text[], $2::text[]) AS k (tenant, key)
	WHERE t.tenant = k.tenant AND t.key = k.key AND t.token = ANY ($3::bigint[])`

func (tx commitTx) EndTurns(ctx context.Context, keys []driver.Key, tokens []int64) error {
	tenants, names := keyColumns(keys)
	_, err := tx.Exec(ctx, endTurns, tenants, names, tokens)
	return err
}

// EndTurns implements [driver.Commits].
func (s *Store) EndTurns(ctx context.Context, keys []driver.Key, token int64) error {
	tenants, names := keyColumns(keys)
	_, err := s.change(ctx, endTurns, tenants, names, []int64{token})
	return err
}

// TakeTurn implements [driver.Commits]. No correctness rests on a turn, so it does not wait for the disk.
func (s *Store) TakeTurn(ctx context.Context, key driver.Key, token int64, lease time.Duration) (taken bool, err error) {
	err = s.send(ctx, func(b *pgx.Batch) {
		b.Queue(`SELECT set_config('synchronous_commit', 'off', true)`)
		b.Queue(`
			INSERT INTO kiln.turns AS t (tenant, key, token, ends_at) VALUES ($1, $2, $3, clock_timestamp() + $4::interval)
			ON CONFLICT (tenant, key) DO UPDATE SET token = $3, ends_at = excluded.ends_at,
				next_until = CASE WHEN t.next_token = $3 THEN '-infinity' ELSE t.next_until END
			WHERE CASE WHEN t.ends_at > clock_timestamp() THEN t.token = $3 ELSE t.next_token = $3 OR t.next_until <= clock_timestamp() END
			RETURNING true`, key.Tenant, key.Name, token, lease).Query(each(nil, &taken))
		b.Queue(`
			UPDATE kiln.turns SET next_token = $3, next_until = clock_timestamp() + $4::interval
			WHERE tenant = $1 AND key = $2 AND token <> $3 AND (next_token = $3 OR next_until <= clock_timestamp())`,
			key.Tenant, key.Name, token, driver.TurnPatience)
	})
	return taken, err
}

func (s *Store) sweepTurns(ctx context.Context, limit int) (int, error) {
	return s.change(ctx, `
		DELETE FROM kiln.turns WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM kiln.turns WHERE greatest(ends_at, next_until) <= statement_timestamp() LIMIT $1 FOR UPDATE SKIP LOCKED))`, limit)
}

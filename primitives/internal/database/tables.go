package database

import (
	"context"
	"hash/fnv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kilnhost/kiln/internal/driver"
)

// Either returns the text for the session's dialect.
func (s *Session) Either(postgres, sqlite string) string {
	if s.Dialect == driver.Postgres {
		return postgres
	}
	return sqlite
}

// Has reports whether a table exists.
func (s *Session) Has(ctx context.Context, table string) (bool, error) {
	count, err := Value[int64](ctx, s, s.Either(`SELECT count(to_regclass($1))`, `SELECT count(*) FROM sqlite_schema WHERE name = $1`), table)
	return count > 0, err
}

// LockID is the number of PostgreSQL's advisory lock of a name.
func LockID(name string) int64 {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return int64(hash.Sum64())
}

// Lock takes a lock until the transaction ends. On SQLite a transaction already has the only one.
func (s *Session) Lock(ctx context.Context, name string) (err error) {
	if s.Dialect == driver.Postgres {
		_, err = s.Execute(ctx, `SELECT pg_advisory_xact_lock($1)`, LockID(name))
	}
	return err
}

// Ensure makes one of Kiln's tables, as part of the transaction, if it is absent.
func (s *Session) Ensure(ctx context.Context, table, schema string) error {
	if has, err := s.Has(ctx, table); has || err != nil {
		return err
	}
	if err := s.Lock(ctx, "kiln tables"); err != nil {
		return err
	}
	return s.Script(ctx, schema)
}

// Tend runs fn in a transaction on one of Kiln's tables, and commits. It does nothing if the table is
// absent, and makes no file.
func (d *Databases) Tend(ctx context.Context, db Database, table string, options driver.TxOptions, fn func(*Session) error) error {
	if db.Unmade() {
		return nil
	}
	s, err := d.Begin(ctx, db, d.Limits.TransactionTime, options)
	if err != nil {
		return err
	}
	defer s.Close()
	s.Quiet = true
	if has, err := s.Has(ctx, table); !has {
		return err
	}
	if err := fn(s); err != nil {
		return err
	}
	return s.Commit(ctx)
}

// A sweep visits a database once in sweepEvery, and at most sweepVisits databases in one run.
const (
	sweepEvery   = time.Hour
	sweepVisits  = 64
	sweepTimeout = 5 * time.Second
)

// Sweep returns a sweep that deletes from a table in every database. The statement's parameters are the
// time before which rows have expired, and the most to delete. A database that fails is only logged, since
// that is often its tenant's doing.
func (d *Databases) Sweep(name, table, statement string, retention time.Duration) driver.Sweep {
	var running sync.Mutex
	visited := map[driver.DatabaseName]time.Time{}
	return driver.Sweep{Name: name, Run: func(ctx context.Context, limit int) (total int, err error) {
		running.Lock()
		defer running.Unlock()
		all, err := d.All(ctx)
		if err != nil {
			return 0, err
		}
		now, due := d.Env.Clock(), []Database{}
		for name, at := range visited {
			if now.Sub(at) >= sweepEvery {
				delete(visited, name)
			}
		}
		for name, db := range all {
			if _, recent := visited[name]; !recent && len(due) < sweepVisits {
				due = append(due, db)
			}
		}
		deleted := make([]int, len(due))
		var visits errgroup.Group
		visits.SetLimit(8)
		for i, db := range due {
			visits.Go(func() (err error) {
				ctx, cancel := context.WithTimeout(ctx, sweepTimeout)
				defer cancel()
				if deleted[i], err = d.Change(ctx, db, table, statement, now.Add(-retention), limit); err != nil {
					d.Env.Logger.Warn("cannot sweep a tenant's database", "sweep", name, "tenant", db.Tenant, "source", db.Source, "error", err)
				}
				return nil
			})
		}
		err = visits.Wait()
		for i, db := range due {
			if total += deleted[i]; deleted[i] < limit {
				visited[db.DatabaseName] = now
			}
		}
		return total, err
	}}
}

// Change is [Databases.Tend] for one statement, and returns how many rows that changed.
func (d *Databases) Change(ctx context.Context, db Database, table, statement string, args ...any) (int, error) {
	var executed driver.Executed
	err := d.Tend(ctx, db, table, driver.TxOptions{}, func(s *Session) (err error) {
		executed, err = s.Execute(ctx, statement, args...)
		return err
	})
	if err != nil {
		return 0, err
	}
	return int(executed.Rows), nil
}

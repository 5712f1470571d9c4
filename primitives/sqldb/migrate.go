package sqldb

import (
	"context"
	"fmt"
	"slices"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/database"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

const (
	migrationsTable  = "kiln_migrations"
	migrationsSchema = `
		CREATE TABLE IF NOT EXISTS kiln_migrations (
			plugin     text NOT NULL,
			name       text NOT NULL,
			digest     text NOT NULL,
			applied_at timestamptz NOT NULL,
			PRIMARY KEY (plugin, name)
		)`
)

// Migrate applies those of a plugin's migrations that its database has not had, each in a transaction of
// its own and under a lock, and returns their names. If one that was applied has changed, it applies none.
func (h *Handle) Migrate(ctx context.Context, plugin string, migrations []Migration) ([]string, error) {
	return scope.Call(ctx, h.scope, "sql.migrate", func(ctx context.Context) (applied []string, err error) {
		db, err := h.databases.Find(ctx, h.name())
		if err != nil {
			return nil, err
		}
		steps, err := plan(migrations, Dialect(db.Dialect), h.databases.Limits.StatementBytes)
		for err == nil && len(steps) > 0 {
			if steps, err = h.applyNext(ctx, db, plugin, steps); len(steps) > 0 {
				applied, steps = append(applied, steps[0].name), steps[1:]
			}
		}
		return applied, err
	})
}

// applyNext returns the steps that were pending, of which it has applied the first.
func (h *Handle) applyNext(ctx context.Context, db database.Database, plugin string, steps []step) ([]step, error) {
	limit := h.databases.Limits.MigrationTime
	s, err := h.databases.Begin(ctx, db, limit, driver.TxOptions{Isolation: "read committed"})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	s.Admit(h.scope.Reserve())
	s.StatementTime = limit
	if steps, err = lockPending(ctx, s, plugin, steps); err != nil || len(steps) == 0 {
		return nil, err
	}
	next := steps[0]
	// The record comes first, because the script may change the search path.
	_, err = s.Execute(ctx, `INSERT INTO kiln_migrations (plugin, name, digest, applied_at) VALUES ($1, $2, $3, $4)`,
		plugin, next.name, next.digest, h.databases.Env.Clock())
	if err == nil {
		err = s.Script(ctx, next.script)
	}
	if err == nil {
		err = s.Commit(ctx)
	}
	if err != nil {
		return nil, blame(next.name, err)
	}
	return steps, nil
}

func lockPending(ctx context.Context, s *database.Session, plugin string, steps []step) ([]step, error) {
	if s.Dialect == driver.Postgres {
		if _, err := s.Execute(ctx, fmt.Sprint(`SET LOCAL statement_timeout = `, s.StatementTime.Milliseconds())); err != nil {
			return nil, err
		}
	}
	if err := s.Lock(ctx, migrationsTable); err != nil {
		return nil, err
	}
	if err := s.Ensure(ctx, migrationsTable, migrationsSchema); err != nil {
		return nil, err
	}
	rows, err := s.Rows(ctx, MaxBufferedBytes, `SELECT CAST(name AS text), CAST(digest AS text) FROM kiln_migrations WHERE plugin = $1`, plugin)
	if err != nil {
		return nil, err
	}
	digests := map[string]string{}
	for _, row := range rows {
		digests[fmt.Sprint(row[0])] = fmt.Sprint(row[1])
	}
	for _, step := range steps {
		if digest, applied := digests[step.name]; applied && digest != step.digest {
			return nil, blame(step.name, fault.New(fault.Precondition, "it has changed since it was applied; restore it, and put the change in a new file"))
		}
	}
	return slices.DeleteFunc(steps, func(s step) bool { return digests[s.name] != "" }), nil
}

// Package outbox turns rows that an application commits in its own database into jobs and stream records.
// Get a [Handle] from primitives.Tenant.Outbox.
//
// A tenant's own database may have an outbox, and so may any number of sources: outside PostgreSQL
// applications that the operator attaches, and on which the tenant cannot run SQL.
package outbox

import (
	"context"
	_ "embed"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/database"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/tenants"
)

// Version is the version of the rows that this Kiln writes and relays.
const Version = 1

const table = "kiln_outbox"

var (
	//go:embed postgres.sql
	postgresSchema string
	//go:embed sqlite.sql
	sqliteSchema string
)

// Schema returns the SQL that makes the table, for "postgres" or "sqlite". Running it twice does no harm.
func Schema(dialect string) (string, error) {
	switch dialect {
	case driver.Postgres:
		return postgresSchema, nil
	case driver.SQLite:
		return sqliteSchema, nil
	}
	return "", fault.New(fault.Invalid, "the dialect is %.32q; use postgres or sqlite", dialect)
}

// Handle is one tenant's outboxes. It is safe for concurrent use, and its errors are *fault.Error.
type Handle struct {
	databases *database.Databases
	scope     scope.Scope
}

// NewHandle is for package primitives.
func NewHandle(tenant scope.Scope, databases *database.Databases) *Handle {
	return &Handle{databases, tenant}
}

func (h *Handle) name(source string) driver.DatabaseName {
	return driver.DatabaseName{Tenant: h.scope.Tenant, Source: source}
}

// on runs an operation on the database of a source.
func on[T any](ctx context.Context, h *Handle, operation, source string, fn func(context.Context, database.Database) (T, error)) (T, error) {
	return scope.Call(ctx, h.scope, operation, func(ctx context.Context) (none T, err error) {
		if source != "" {
			if err := tenants.CheckName("source", source); err != nil {
				return none, err
			}
		}
		db, err := h.databases.Find(ctx, h.name(source))
		if err != nil {
			return none, err
		}
		return fn(ctx, db)
	})
}

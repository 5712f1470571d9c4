package sqldb

import (
	"context"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// Dialect is the kind of a database.
type Dialect string

// The dialects.
const (
	Postgres Dialect = driver.Postgres
	SQLite   Dialect = driver.SQLite
)

// Description is all that a tenant may know of where its database is.
type Description struct {
	Dialect Dialect `json:"dialect" enum:"postgres,sqlite"`
}

// Describe says what kind of database the tenant has, without connecting to it.
func (h *Handle) Describe(ctx context.Context) (Description, error) {
	return scope.Call(ctx, h.scope, "sql.describe", func(ctx context.Context) (Description, error) {
		db, err := h.databases.Find(ctx, h.name())
		return Description{Dialect(db.Dialect)}, err
	})
}

// AttachRequest names a PostgreSQL database.
type AttachRequest struct {
	URL string `json:"url" doc:"postgres://USER:PASSWORD@HOST/DATABASE. No route returns it."`
}

// Attach makes a database the tenant's, in place of any that it had. It is for the operator. It refuses a
// Kiln store, a database or role that is attached elsewhere, and a role that could reach files, other
// databases or other roles.
func (h *Handle) Attach(ctx context.Context, request AttachRequest) error {
	return scope.Do(ctx, h.scope, "sql.attach", func(ctx context.Context) error { return h.databases.Attach(ctx, h.name(), request.URL) })
}

// DetachResult is the answer of [Handle.Detach].
type DetachResult struct {
	Detached bool `json:"detached" doc:"Whether a database was attached."`
}

// Detach forgets the attached database, and leaves its data. It is for the operator.
func (h *Handle) Detach(ctx context.Context) (DetachResult, error) {
	return scope.Call(ctx, h.scope, "sql.detach", func(ctx context.Context) (DetachResult, error) {
		detached, err := h.databases.Detach(ctx, h.name())
		return DetachResult{detached}, err
	})
}

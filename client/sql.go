package client

import (
	"context"

	"github.com/kilnhost/kiln/primitives/sqldb"
)

// SQL has the methods of [sqldb.Handle] that hold nothing open, with the same promises.
type SQL struct{ tenant *Tenant }

// SQL returns the tenant's own database.
func (t *Tenant) SQL() SQL { return SQL{t} }

// Describe says what kind of database the tenant has.
func (c SQL) Describe(ctx context.Context) (sqldb.Description, error) {
	return post[sqldb.Description](ctx, c.tenant, "sql/describe", struct{}{})
}

// Query returns the result of a statement, which cannot write.
func (c SQL) Query(ctx context.Context, request sqldb.Statement) (sqldb.Result, error) {
	return post[sqldb.Result](ctx, c.tenant, "sql/query", request)
}

// Execute runs a statement as a transaction of its own.
func (c SQL) Execute(ctx context.Context, request sqldb.Statement) (sqldb.ExecuteResult, error) {
	return post[sqldb.ExecuteResult](ctx, c.tenant, "sql/execute", request)
}

// ExecuteReturning runs a statement that writes and has a result.
func (c SQL) ExecuteReturning(ctx context.Context, request sqldb.Statement) (sqldb.Result, error) {
	return post[sqldb.Result](ctx, c.tenant, "sql/execute-returning", request)
}

// ExecuteScript runs statements as one transaction.
func (c SQL) ExecuteScript(ctx context.Context, request sqldb.Script) error {
	return act(ctx, c.tenant, "sql/execute-script", request)
}

// Attach makes a PostgreSQL database the tenant's. It is for the operator.
func (c SQL) Attach(ctx context.Context, request sqldb.AttachRequest) error {
	return act(ctx, c.tenant, "sql/attach", request)
}

// Detach forgets the attached database. It is for the operator.
func (c SQL) Detach(ctx context.Context) (sqldb.DetachResult, error) {
	return post[sqldb.DetachResult](ctx, c.tenant, "sql/detach", struct{}{})
}

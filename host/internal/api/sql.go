package api

import (
	"context"

	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/outbox"
	"github.com/kilnhost/kiln/primitives/sqldb"
)

// bare adapts a method that takes no request.
func bare[Handle, Result any](call func(Handle, context.Context) (Result, error)) func(Handle, context.Context, struct{}) (Result, error) {
	return func(h Handle, ctx context.Context, _ struct{}) (Result, error) { return call(h, ctx) }
}

func (a *api) sqlRoutes() {
	type handle = *sqldb.Handle
	of := (*primitives.Tenant).SQL
	data(a, of, "sql/describe", roleRead, "Say what kind of database the tenant has", bare(handle.Describe))
	data(a, of, "sql/query", roleRead, "Run a statement that only reads", handle.Query)
	data(a, of, "sql/execute", roleData, "Run a statement", handle.Execute)
	data(a, of, "sql/execute-returning", roleData, "Run a statement that writes and has a result", handle.ExecuteReturning)
	data(a, of, "sql/execute-script", roleData, "Run statements as one transaction", action(handle.ExecuteScript))
	data(a, of, "sql/attach", roleOperator, "Give the tenant a PostgreSQL database", action(handle.Attach))
	data(a, of, "sql/detach", roleOperator, "Take the attached database away", bare(handle.Detach))
	a.outboxRoutes()
}

func (a *api) outboxRoutes() {
	type handle = *outbox.Handle
	of := (*primitives.Tenant).Outbox
	data(a, of, "outbox/status", roleRead, "Show an outbox's depth, age and failed rows", handle.Status)
	data(a, of, "outbox/sources", roleRead, "List the outside applications", bare(handle.Sources))
	data(a, of, "outbox/requeue", roleData, "Make failed rows pending again", handle.Requeue)
	data(a, of, "outbox/discard", roleData, "Delete failed rows", handle.Discard)
	data(a, of, "outbox/prune", roleData, "Delete rows that were relayed", handle.Prune)
	data(a, of, "outbox/attach", roleOperator, "Relay an outside application's outbox", action(handle.Attach))
	data(a, of, "outbox/detach", roleOperator, "Stop relaying an outside application's outbox", handle.Detach)
}

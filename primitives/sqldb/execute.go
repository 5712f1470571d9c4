package sqldb

import (
	"context"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/internal/database"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// Statement is one statement with its arguments.
type Statement struct {
	SQL  string `json:"sql" doc:"One statement, whose parameters are $1, $2 and so on."`
	Args Values `json:"args,omitempty" doc:"Each is null, a boolean, a number, a string, {\"base64\": …} or {\"time\": …}."`
}

// ExecuteResult is what a statement changed.
type ExecuteResult struct {
	RowsAffected int64  `json:"rows_affected"`
	LastInsertID *int64 `json:"last_insert_id,omitempty" doc:"On SQLite only."`
}

// Execute runs a statement as a transaction of its own.
func (h *Handle) Execute(ctx context.Context, statement Statement) (ExecuteResult, error) {
	return scope.Call(ctx, h.scope, "sql.execute", func(ctx context.Context) (ExecuteResult, error) {
		db, err := h.databases.Find(ctx, h.name())
		if err != nil {
			return ExecuteResult{}, err
		}
		session, err := h.databases.Open(ctx, db, h.databases.Limits.TransactionTime)
		if err != nil {
			return ExecuteResult{}, err
		}
		defer session.Close()
		session.Admit(h.scope.Reserve())
		return execute(ctx, session, statement)
	})
}

func execute(ctx context.Context, session *database.Session, statement Statement) (ExecuteResult, error) {
	executed, err := session.Execute(ctx, statement.SQL, statement.Args...)
	return ExecuteResult{RowsAffected: executed.Rows, LastInsertID: executed.LastID}, err
}

// Script is any number of statements, without parameters.
type Script struct {
	SQL string `json:"sql" doc:"Statements, separated by semicolons."`
}

// ExecuteScript runs a script as one transaction.
func (h *Handle) ExecuteScript(ctx context.Context, script Script) error {
	return scope.Do(ctx, h.scope, "sql.execute_script", func(ctx context.Context) error {
		if err := scope.Name("sql", script.SQL, h.databases.Limits.StatementBytes); err != nil {
			return err
		}
		session, err := h.begin(ctx, driver.TxOptions{})
		if err != nil {
			return err
		}
		defer session.Close()
		if err := session.Script(ctx, lineEnds.Replace(script.SQL)); err != nil {
			return err
		}
		return session.Commit(ctx)
	})
}

package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// handle is a transaction or a cursor. Numbers start again with each call, and with `reuse = true`
// database/sql may tidy up after one call during the next, so only a number's latest holder may use it.
type handle struct{ number uint32 }

var holders = map[uint32]*handle{}

func hold(number uint32) *handle {
	holders[number] = &handle{number}
	return holders[number]
}

// current returns the number, or one that the host refuses.
func (h *handle) current() uint32 {
	if holders[h.number] != h {
		return 0
	}
	return h.number
}

func (h *handle) release() uint32 {
	number := h.current()
	delete(holders, number)
	return number
}

// conn holds nothing on the host but a transaction.
type conn struct{ tx *handle }

func (c *conn) Close() error { return nil }

func (c *conn) Begin() (driver.Tx, error) { return c.BeginTx(context.Background(), driver.TxOptions{}) }

func (c *conn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	var isolation raw.SQLIsolation
	switch level := sql.IsolationLevel(options.Isolation); level {
	case sql.LevelDefault:
	case sql.LevelReadUncommitted, sql.LevelReadCommitted:
		isolation = raw.SQLIsolationReadCommitted
	case sql.LevelRepeatableRead, sql.LevelSnapshot:
		isolation = raw.SQLIsolationRepeatableRead
	case sql.LevelSerializable:
		isolation = raw.SQLIsolationSerializable
	default:
		return nil, invalid("the isolation level " + level.String() + " is not available")
	}
	number, err := guest.Ask(ctx, func() (uint32, error) { return raw.SQLBegin(isolation, options.ReadOnly) })
	if err != nil {
		return nil, err
	}
	c.tx = hold(number)
	return c, nil
}

func (c *conn) Commit() error   { return c.end(raw.SQLCommit) }
func (c *conn) Rollback() error { return c.end(raw.SQLRollback) }

func (c *conn) end(how func(uint32) error) error {
	number := c.tx.release()
	c.tx = nil
	return how(number)
}

// inTransaction is passed as the only argument of a statement, to reach the transaction behind a [sql.Tx].
type inTransaction func(transaction uint32) error

func (c *conn) CheckNamedValue(arg *driver.NamedValue) error {
	if _, ok := arg.Value.(inTransaction); ok {
		return nil
	}
	if arg.Name != "" {
		return invalid("named arguments are not available; use $1, $2 and so on")
	}
	return driver.ErrSkip
}

func (c *conn) statement(text string, args []driver.NamedValue) raw.SQLStatement {
	statement := raw.SQLStatement{Text: text, Args: raw.Map(args, valueOf)}
	if c.tx != nil {
		statement.Transaction = raw.Some(c.tx.current())
	}
	return statement
}

func (c *conn) ExecContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Result, error) {
	if len(args) == 1 {
		if fn, ok := args[0].Value.(inTransaction); ok {
			return driver.ResultNoRows, guest.Do(ctx, func() error { return fn(c.tx.current()) })
		}
	}
	executed, err := guest.Ask(ctx, func() (raw.SQLExecuted, error) { return raw.SQLExecute(c.statement(text, args)) })
	return result{executed}, err
}

func (c *conn) QueryContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Rows, error) {
	answer, err := guest.Ask(ctx, func() (raw.SQLAnswer, error) { return raw.SQLQuery(c.statement(text, args)) })
	if err != nil {
		return nil, err
	}
	r := &rows{columns: answer.Columns, values: answer.First.Values}
	if answer.First.Cursor.Some {
		r.cursor = hold(answer.First.Cursor.Value)
	}
	return r, nil
}

// Prepare only keeps the text, because the host's connections keep nothing.
func (c *conn) Prepare(text string) (driver.Stmt, error) { return prepared{c, text}, nil }

type prepared struct {
	conn *conn
	text string
}

func (prepared) Close() error  { return nil }
func (prepared) NumInput() int { return -1 }

func (p prepared) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return p.conn.ExecContext(ctx, p.text, args)
}

func (p prepared) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return p.conn.QueryContext(ctx, p.text, args)
}

func unnamed(value driver.Value) driver.NamedValue { return driver.NamedValue{Value: value} }

func (p prepared) Exec(args []driver.Value) (driver.Result, error) {
	return p.ExecContext(context.Background(), raw.Map(args, unnamed))
}

func (p prepared) Query(args []driver.Value) (driver.Rows, error) {
	return p.QueryContext(context.Background(), raw.Map(args, unnamed))
}

type result struct{ executed raw.SQLExecuted }

func (r result) RowsAffected() (int64, error) { return r.executed.RowsAffected, nil }

func (r result) LastInsertId() (int64, error) {
	if !r.executed.LastInsertID.Some {
		return 0, invalid("PostgreSQL has no last insert id; use INSERT … RETURNING with QueryRow")
	}
	return r.executed.LastInsertID.Value, nil
}

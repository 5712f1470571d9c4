package sqldb

import (
	"context"
	"strings"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/database"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/outbox"
)

// Isolation is a level of isolation. The empty one is the database's default. SQLite is always serializable.
type Isolation string

// The levels.
const (
	ReadCommitted  Isolation = "read-committed"
	RepeatableRead Isolation = "repeatable-read"
	Serializable   Isolation = "serializable"
)

// TxOptions describe a transaction.
type TxOptions struct {
	Isolation Isolation
	ReadOnly  bool
}

// Tx is a transaction.
type Tx struct {
	handle  *Handle
	session *database.Session
}

// Begin starts a transaction, which is rolled back when ctx ends.
func (h *Handle) Begin(ctx context.Context, options TxOptions) (*Tx, error) {
	return scope.Call(ctx, h.scope, "sql.begin", func(ctx context.Context) (*Tx, error) {
		switch options.Isolation {
		case "", ReadCommitted, RepeatableRead, Serializable:
		default:
			return nil, fault.New(fault.Invalid, "isolation is %.32q; use read-committed, repeatable-read or serializable", options.Isolation)
		}
		session, err := h.begin(ctx, driver.TxOptions{Isolation: strings.ReplaceAll(string(options.Isolation), "-", " "), ReadOnly: options.ReadOnly})
		return &Tx{h, session}, err
	})
}

// Execute runs a statement.
func (tx *Tx) Execute(ctx context.Context, statement Statement) (ExecuteResult, error) {
	return scope.Call(ctx, tx.handle.scope, "sql.execute", func(ctx context.Context) (ExecuteResult, error) {
		return execute(ctx, tx.session, statement)
	})
}

// Stream runs a statement whose result is read in batches. Other statements may run meanwhile.
func (tx *Tx) Stream(ctx context.Context, statement Statement) (*Rows, error) {
	return scope.Call(ctx, tx.handle.scope, "sql.query", func(ctx context.Context) (*Rows, error) {
		cursor, err := tx.session.Query(ctx, statement.SQL, statement.Args...)
		return &Rows{cursor: cursor}, err
	})
}

// AddEvent puts an event in the outbox, whose table it makes if need be, and returns the event's id. The
// context's trace travels with it.
func (tx *Tx) AddEvent(ctx context.Context, event outbox.Event) (string, error) {
	return scope.Call(ctx, tx.handle.scope, "outbox.add", func(ctx context.Context) (string, error) {
		return outbox.Add(ctx, tx.session, event)
	})
}

// Commit ends the transaction. If it fails with anything but fault.Uncertain, nothing was stored.
func (tx *Tx) Commit(ctx context.Context) error {
	return scope.Do(ctx, tx.handle.scope, "sql.commit", tx.session.Commit)
}

// Rollback ends the transaction, unless it has ended.
func (tx *Tx) Rollback() { tx.session.Close() }

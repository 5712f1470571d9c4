package sqldb

import (
	"context"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/database"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// MaxBufferedBytes bounds a [Result].
const MaxBufferedBytes = 16 << 20

// Column describes a column of a result.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type,omitempty" doc:"The database's name for its type, if it is known."`
}

// Result is a whole result.
type Result struct {
	Columns []Column `json:"columns"`
	Rows    []Values `json:"rows"`
}

// Query returns the whole result of a statement, which cannot write.
func (h *Handle) Query(ctx context.Context, statement Statement) (Result, error) {
	return h.buffer(ctx, StreamRequest{Statement: statement, ReadOnly: true})
}

// ExecuteReturning is [Handle.Query] for a statement that writes, such as INSERT … RETURNING.
func (h *Handle) ExecuteReturning(ctx context.Context, statement Statement) (Result, error) {
	return h.buffer(ctx, StreamRequest{Statement: statement})
}

func (h *Handle) buffer(ctx context.Context, request StreamRequest) (Result, error) {
	rows, err := h.Stream(ctx, request)
	if err != nil {
		return Result{}, err
	}
	defer rows.Abandon()
	rows.room = MaxBufferedBytes
	result := Result{Columns: rows.Columns(), Rows: []Values{}}
	for more := true; more; {
		var batch []Values
		if batch, more, err = rows.Next(ctx); err != nil {
			return Result{}, err
		}
		result.Rows = append(result.Rows, batch...)
	}
	return result, nil
}

// StreamRequest is a statement whose result is read in batches.
type StreamRequest struct {
	Statement
	ReadOnly bool
}

// Stream runs a statement as a transaction of its own, which commits when the last batch is read or the
// rows are closed. It is rolled back if ctx ends first.
func (h *Handle) Stream(ctx context.Context, request StreamRequest) (*Rows, error) {
	return scope.Call(ctx, h.scope, "sql.query", func(ctx context.Context) (*Rows, error) {
		session, err := h.begin(ctx, driver.TxOptions{ReadOnly: request.ReadOnly, Lazy: true})
		if err != nil {
			return nil, err
		}
		cursor, err := session.Query(ctx, request.SQL, request.Args...)
		if err != nil {
			session.Close()
			return nil, err
		}
		return &Rows{cursor: cursor, own: session}, nil
	})
}

// Rows is a result that is being read, by one goroutine at a time.
type Rows struct {
	cursor *database.Cursor
	// own is the transaction that ends with the rows, if there is one and it has not ended.
	own *database.Session
	// room, unless it is zero, bounds read.
	room, read int
	err        error
}

// Columns describes the result.
func (r *Rows) Columns() []Column {
	columns := make([]Column, len(r.cursor.Columns))
	for i, column := range r.cursor.Columns {
		columns[i] = Column(column)
	}
	return columns
}

// Next returns a batch, which may be empty, and whether another follows. After the last, or an error, the
// rows are closed.
func (r *Rows) Next(ctx context.Context) (batch []Values, more bool, err error) {
	if r.err != nil {
		return nil, false, r.err
	}
	rows, more, err := r.cursor.Next(ctx)
	for _, row := range rows {
		batch, r.read = append(batch, row), r.read+database.Size(row)
	}
	if r.room > 0 && r.read > r.room {
		err = fault.New(fault.Limit, "the result is larger than the limit of %d bytes; read it in pages, with LIMIT", r.room)
	}
	if err == nil && !more {
		err = r.Close(ctx)
	}
	if r.err = fault.From(err).Err(); err != nil {
		r.Abandon()
		return nil, false, r.err
	}
	return batch, more, nil
}

// Close drops the rows that are left. What the statement wrote stands.
func (r *Rows) Close(ctx context.Context) error {
	defer r.Abandon()
	if r.cursor.Close(); r.own == nil {
		return nil
	}
	return fault.From(r.own.Commit(ctx)).Err()
}

// Abandon is [Rows.Close], but rolls back a statement that is a transaction of its own and has not committed.
func (r *Rows) Abandon() {
	if r.cursor.Close(); r.own != nil {
		r.own.Close()
		r.own = nil
	}
}

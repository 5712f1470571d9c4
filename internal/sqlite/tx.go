package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"syscall"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/kilnhost/kiln/primitives/fault"
)

// connection keeps its statements prepared. Queries are constants, which bounds their number.
type connection struct {
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	idle       chan *connection // where it waits between transactions
}

func (c *connection) close() (err error) {
	for _, statement := range c.statements {
		err = errors.Join(err, statement.Close())
	}
	return errors.Join(err, c.conn.Close())
}

// tx is a transaction. Its statements take no context: they are short, and interrupting one would
// roll back the writes of everyone who shares the commit.
type tx struct {
	*connection
	// now is the store's clock when the transaction began.
	now time.Time
}

func (tx *tx) prepare(query string) (*sql.Stmt, error) {
	if statement, ok := tx.statements[query]; ok {
		return statement, nil
	}
	statement, err := tx.conn.PrepareContext(context.Background(), query)
	if err == nil {
		tx.statements[query] = statement
	}
	return statement, err
}

// exec runs a statement and returns how many rows it changed.
func (tx *tx) exec(query string, args ...any) (int, error) {
	statement, err := tx.prepare(query)
	if err != nil {
		return 0, err
	}
	result, err := statement.ExecContext(context.Background(), args...)
	if err != nil {
		return 0, err
	}
	changed, err := result.RowsAffected()
	return int(changed), err
}

// errEnough is how a visitor ends [tx.each] early and without an error.
var errEnough = errors.New("enough rows")

// each calls visit for every row of a query.
func (tx *tx) each(query string, args []any, visit func(*sql.Rows) error) error {
	statement, err := tx.prepare(query)
	if err != nil {
		return err
	}
	rows, err := statement.QueryContext(context.Background(), args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := visit(rows); errors.Is(err, errEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return rows.Err()
}

// get scans the only row of a query into dest, and reports whether there was one.
func (tx *tx) get(query string, args []any, dest ...any) (found bool, err error) {
	err = tx.each(query, args, func(rows *sql.Rows) error {
		found = true
		return rows.Scan(dest...)
	})
	return found, err
}

// collect returns the rows of a query, each scanned into the fields that columns names.
func collect[T any](tx *tx, query string, args []any, columns func(*T) []any) (all []T, err error) {
	err = tx.each(query, args, func(rows *sql.Rows) error {
		all = append(all, *new(T))
		return rows.Scan(columns(&all[len(all)-1])...)
	})
	return all, err
}

// readRows is collect for a query that stands alone.
func readRows[T any](ctx context.Context, s *Store, query string, args []any, columns func(*T) []any) (all []T, err error) {
	err = s.read(ctx, func(tx *tx) (err error) {
		all, err = collect(tx, query, args, columns)
		return err
	})
	return all, err
}

// read runs fn on one snapshot of the committed state.
func (s *Store) read(ctx context.Context, fn func(*tx) error) error {
	return s.transact(ctx, s.readers, "BEGIN", fn)
}

type write struct {
	fn  func(*tx) error
	err error
}

// write runs fn when it is the tenant's turn at the one writer, and returns once the commit is
// synced. If fn fails, its changes alone are undone. It may run again, so it sets its results
// rather than adding to them. Work that belongs to no tenant passes "".
func (s *Store) write(ctx context.Context, tenant string, fn func(*tx) error) error {
	return s.writeWeighted(ctx, tenant, 1, fn)
}

// writeWeighted is write for more than a row or so of work: see group.Weight.
func (s *Store) writeWeighted(ctx context.Context, tenant string, weight int, fn func(*tx) error) error {
	w := &write{fn: fn}
	err := s.writes.Do(ctx, tenant, weight, w)
	if err == nil {
		err = classify(w.err)
	}
	// A disk that fills up during a sync, or as the log's index grows, gives an I/O error that has the system's.
	if errors.Is(err, sqlite3.FULL) || errors.Is(err, syscall.ENOSPC) {
		s.diskFull.Failed(fault.From(err).Cause)
	}
	return err
}

func (s *Store) commit(ctx context.Context, batch []*write) error {
	return s.transact(ctx, s.writer, "BEGIN IMMEDIATE", func(tx *tx) error {
		for _, w := range batch {
			if _, err := tx.exec("SAVEPOINT write"); err != nil {
				return err
			}
			tx.now = s.now()
			if w.err = w.fn(tx); w.err != nil {
				if _, err := tx.exec("ROLLBACK TO write"); err != nil {
					return w.err // SQLite gave up the whole transaction, as it may on a full disk.
				}
			}
			if _, err := tx.exec("RELEASE write"); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Store) now() time.Time { return time.UnixMicro(s.clock().UnixMicro()).UTC() }

func (s *Store) transact(ctx context.Context, idle chan *connection, begin string, fn func(*tx) error) error {
	if err := ctx.Err(); err != nil {
		return fault.From(err)
	}
	tx := &tx{}
	select {
	case tx.connection = <-idle:
		defer func() { idle <- tx.connection }()
	case <-s.closed:
		return fault.New(fault.Unavailable, "the store is closed")
	case <-ctx.Done():
		return fault.From(ctx.Err())
	}
	if _, err := tx.exec(begin); err != nil {
		return classify(err)
	}
	tx.now = s.now()
	err := fn(tx)
	if err == nil {
		if _, err = tx.exec("COMMIT"); errors.Is(err, sqlite3.IOERR) && idle == s.writer {
			err = fault.Wrap(fault.Uncertain, err, "the store's disk failed during the commit; repeat the request only if it is idempotent")
		}
	}
	if err != nil {
		_, _ = tx.exec("ROLLBACK") // It fails only when SQLite has already rolled back.
	}
	return classify(err)
}

// classify gives an error its code.
func classify(err error) error {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known
	}
	for _, outage := range []error{sqlite3.BUSY, sqlite3.LOCKED, sqlite3.FULL, sqlite3.IOERR, sqlite3.CANTOPEN, sqlite3.READONLY, sqlite3.NOMEM} {
		if errors.Is(err, outage) {
			return fault.Wrap(fault.Unavailable, err, "the store is busy, full or failing; try again later")
		}
	}
	return fault.From(err)
}

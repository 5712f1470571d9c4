package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// transaction holds back the statements whose answers nobody waits for, and sends them with the next. One
// that locks and then stores takes two round trips, BEGIN and COMMIT included.
type transaction struct {
	conn *pgxpool.Conn
	held pgx.Batch
}

// inTransaction runs fn at READ COMMITTED. If it cannot roll back, the pool drops the connection.
func inTransaction(ctx context.Context, conn *pgxpool.Conn, fn func(*transaction) error) error {
	defer func() {
		if conn.Conn().PgConn().TxStatus() != 'I' {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
			defer cancel()
			_, _ = conn.Exec(ctx, "ROLLBACK")
		}
	}()
	tx := &transaction{conn: conn}
	tx.held.Queue("BEGIN ISOLATION LEVEL READ COMMITTED")
	tx.held.Queue(settings)
	if err := fn(tx); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	tx.held.Queue("COMMIT").Exec(func(tag pgconn.CommandTag) error {
		if tag.String() == "ROLLBACK" {
			return errors.New("a statement failed, and its transaction went on")
		}
		return nil
	})
	return unanswered(tx.flush(ctx))
}

// later has statements run before the next one of their transaction, which reports their failure. They must not
// be changed, and their callbacks have not run, until then.
func (tx *transaction) later(b *pgx.Batch) {
	tx.held.QueuedQueries = append(tx.held.QueuedQueries, b.QueuedQueries...)
}

func (tx *transaction) flush(ctx context.Context) error {
	if tx.held.Len() == 0 {
		return nil
	}
	return tx.SendBatch(ctx, &pgx.Batch{}).Close()
}

// SendBatch returns results that are only good for closing.
func (tx *transaction) SendBatch(ctx context.Context, b *pgx.Batch) pgx.BatchResults {
	all := &pgx.Batch{QueuedQueries: append(tx.held.QueuedQueries, b.QueuedQueries...)}
	tx.held = pgx.Batch{}
	return tx.conn.SendBatch(ctx, all)
}

func (tx *transaction) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	if err := tx.flush(ctx); err != nil {
		return pgconn.CommandTag{}, err
	}
	return tx.conn.Exec(ctx, sql, args...)
}

func (tx *transaction) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	if err := tx.flush(ctx); err != nil {
		return nil, err
	}
	return tx.conn.Query(ctx, sql, args...)
}

func (tx *transaction) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	if err := tx.flush(ctx); err != nil {
		return failedRow{err}
	}
	return tx.conn.QueryRow(ctx, sql, args...)
}

type failedRow struct{ err error }

func (r failedRow) Scan(...any) error { return r.err }

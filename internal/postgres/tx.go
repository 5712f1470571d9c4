package postgres

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/kilnhost/kiln/primitives/fault"
)

// querier is a connection or a transaction.
type querier interface {
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
	SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults
}

// settings apply to one transaction. Queue tables go from empty to millions of rows between two
// runs of ANALYZE, and a cached plan that was right for an empty table would read all of a full
// one, so the planner is held to indexes. That plan is right for any batch, and making another for each
// would cost more than running it. A host that freezes in a transaction loses its locks. A commit is durable,
// whatever the server's default.
const settings = `SELECT set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
	set_config('jit', 'off', true), set_config('plan_cache_mode', 'force_generic_plan', true),
	set_config('idle_in_transaction_session_timeout', '10s', true),
	CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END`

// deadlockRetries is how often a transaction runs again after PostgreSQL chose it as the victim.
const deadlockRetries = 3

// read runs statements that change nothing, each on its own snapshot.
func (s *Store) read(ctx context.Context, fn func(db querier) error) error {
	return s.withConnection(ctx, func(conn *pgxpool.Conn) error { return fn(conn) })
}

// write runs fn in a transaction at READ COMMITTED. After a deadlock fn runs again, so it sets its
// results rather than adding to them.
func (s *Store) write(ctx context.Context, fn func(tx *transaction) error) error {
	return s.withConnection(ctx, func(conn *pgxpool.Conn) error { return inTransaction(ctx, conn, fn) })
}

// send runs the statements that queue adds as one transaction, in one round trip.
func (s *Store) send(ctx context.Context, queue func(*pgx.Batch)) error {
	return s.withConnection(ctx, func(conn *pgxpool.Conn) error { return unanswered(pipeline(ctx, conn, queue)) })
}

// ask is send for statements that change nothing.
func (s *Store) ask(ctx context.Context, queue func(*pgx.Batch)) error {
	return s.read(ctx, func(db querier) error { return pipeline(ctx, db, queue) })
}

func pipeline(ctx context.Context, db querier, queue func(*pgx.Batch)) error {
	var batch pgx.Batch
	batch.Queue(settings)
	queue(&batch)
	return db.SendBatch(ctx, &batch).Close()
}

// into returns a callback that scans each row into the fields that columns names.
func into[T any](all *[]T, columns func(*T) []any) func(pgx.Rows) error {
	return func(rows pgx.Rows) error {
		*all = nil
		for rows.Next() {
			*all = append(*all, *new(T))
			if err := rows.Scan(columns(&(*all)[len(*all)-1])...); err != nil {
				return err
			}
		}
		return rows.Err()
	}
}

// each returns a callback that scans each row into dest and then calls visit, which may be nil.
func each(visit func(), dest ...any) func(pgx.Rows) error {
	return func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, dest, func() error {
			if visit != nil {
				visit()
			}
			return nil
		})
		return err
	}
}

// collect returns the rows of a query, each scanned into the fields that columns names.
func collect[T any](ctx context.Context, db querier, query string, args []any, columns func(*T) []any) (all []T, err error) {
	rows, err := db.Query(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	err = into(&all, columns)(rows)
	return all, err
}

// readRows is collect for a query that stands alone.
func readRows[T any](ctx context.Context, s *Store, query string, args []any, columns func(*T) []any) (all []T, err error) {
	err = s.read(ctx, func(db querier) (err error) {
		all, err = collect(ctx, db, query, args, columns)
		return err
	})
	return all, err
}

// column returns one field of each item, as the array parameter of a statement that takes a batch.
func column[T, V any](items []T, field func(*T) V) []V {
	values := make([]V, len(items))
	for i := range items {
		values[i] = field(&items[i])
	}
	return values
}

func (s *Store) withConnection(ctx context.Context, fn func(*pgxpool.Conn) error) error {
	giveBack, err := s.shares.take(ctx)
	if err != nil {
		return unavailable(err)
	}
	defer giveBack()
	conn, err := s.pool.Acquire(ctx)
	if err != nil {
		return unavailable(err)
	}
	defer conn.Release()
	for retries := 0; ; retries++ {
		err := fn(conn)
		switch sqlState(err) {
		case diskFull:
			s.diskFull.Failed(err)
		case readOnlyTransaction:
			s.pool.Reset() // New connections look for the primary.
		}
		if sqlState(err) != "40P01" || retries == deadlockRetries {
			return classify(err)
		}
	}
}

// diskFull is the SQLSTATE of a write that the server's disk has no room for.
const diskFull = "53100"

func sqlState(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}

// unanswered marks the error of a commit as uncertain unless the server is known not to have made
// it: the request never left, or the server refused it. A fatal error can follow the commit.
func unanswered(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.SeverityUnlocalized == "ERROR" {
		return err
	}
	if err == nil || !isOutage(err) || neverSent(err) {
		return err
	}
	return fault.Wrap(fault.Uncertain, err, "the store did not answer a commit; repeat the request only if it is idempotent")
}

// neverSent distrusts "connection closed", which pgx also reports when it closed the connection
// while waiting for the answer.
func neverSent(err error) bool {
	return pgconn.SafeToRetry(err) && !errors.Is(err, pgconn.ErrConnClosed)
}

func isOutage(err error) bool {
	if state := sqlState(err); state != "" {
		// Connection, rollback, resources, operator and system; read-only standby, idle timeout, lock timeout.
		return strings.Contains("08 40 53 57 58", state[:2]) || state == readOnlyTransaction || state == "25P03" || state == "55P03"
	}
	_, network := errors.AsType[net.Error](err)
	return network || pgconn.SafeToRetry(err) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, pgconn.ErrConnClosed) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

func unavailable(err error) error {
	if errors.Is(err, context.Canceled) {
		return fault.From(err)
	}
	return fault.Wrap(fault.Unavailable, err, "the store did not answer in time or cannot be reached; try again later")
}

// classify gives an error its code.
func classify(err error) error {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known
	}
	switch state := sqlState(err); {
	case state == "42P05" || state == "26000":
		return fault.Wrap(fault.NotConfigured, err, "a pooler in front of the store loses prepared statements: the operator must add default_query_exec_mode=cache_describe to the store's URL")
	case isOutage(err):
		return unavailable(err)
	}
	return fault.From(err)
}

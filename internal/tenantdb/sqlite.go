package tenantdb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

const pageBytes = 4096

// sqlite is a connection with a memory of its own.
type sqlite struct {
	conn   *sqlite3.Conn
	bounds driver.DatabaseBounds
	// trusted is set while Kiln's own statements run.
	trusted bool
	// forbidden says why the authorizer last refused.
	forbidden                       string
	inTransaction, readOnly, broken bool
}

func openSQLite(ctx context.Context, path string, bounds driver.DatabaseBounds) (driver.DatabaseConn, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, unreachable(err)
	}
	conn, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(ctx, int64(bounds.MemoryBytes)), path)
	if err != nil {
		return nil, unreachable(err)
	}
	s := &sqlite{conn: conn, bounds: bounds}
	if err := s.run(ctx, s.configure); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *sqlite) configure() error {
	s.conn.Limit(sqlite3.LIMIT_ATTACHED, 0)
	s.conn.Limit(sqlite3.LIMIT_LENGTH, s.bounds.RowBytes)
	s.conn.Limit(sqlite3.LIMIT_LIKE_PATTERN_LENGTH, 1024)
	_, defensive := s.conn.Config(sqlite3.DBCONFIG_DEFENSIVE, true)
	// A lock is awaited for as long as the statement's context lasts.
	if err := cmp.Or(defensive, s.conn.BusyTimeout(24*time.Hour)); err != nil {
		return err
	}
	for {
		// Connections that race to set up a new file are refused without a wait.
		err := s.conn.Exec(fmt.Sprintf(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = %t;
			PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 16777216; PRAGMA max_page_count = %d`, !s.bounds.IgnoreForeignKeys, max(s.bounds.FileBytes/pageBytes, 1)))
		if !errors.Is(err, sqlite3.BUSY) {
			return cmp.Or(err, s.conn.SetAuthorizer(s.authorize))
		}
		time.Sleep(time.Millisecond)
	}
}

// run is around every use of the connection. The library panics when SQLite runs out of memory.
func (s *sqlite) run(ctx context.Context, use func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.broken = true
			err = fault.Wrap(fault.Limit, fmt.Errorf("%v", cause), "the statement needs more than the limit of %d bytes of memory; sort or group fewer rows, or add an index", s.bounds.MemoryBytes)
		}
	}()
	// Some errors end the transaction, and what came next would commit on its own.
	if s.broken || (s.inTransaction && s.conn.GetAutocommit()) {
		return rolledBack()
	}
	s.forbidden = ""
	defer s.conn.SetInterrupt(s.conn.SetInterrupt(ctx))
	return s.classify(use())
}

func (s *sqlite) control(ctx context.Context, statement string) error {
	s.trusted = true
	defer func() { s.trusted = false }()
	return s.run(ctx, func() error { return s.conn.Exec(statement) })
}

func (s *sqlite) Begin(ctx context.Context, options driver.TxOptions) error {
	begin := "BEGIN IMMEDIATE"
	if options.ReadOnly || options.Lazy {
		begin = "BEGIN"
	}
	err := s.control(ctx, begin)
	s.inTransaction, s.readOnly = err == nil, options.ReadOnly
	return err
}

// Commit is not interrupted once it has begun, so that its outcome is known.
func (s *sqlite) Commit(ctx context.Context) error {
	if ctx.Err() != nil {
		return unreachable(ctx.Err())
	}
	return s.control(context.WithoutCancel(ctx), "COMMIT")
}

func (s *sqlite) Script(ctx context.Context, script string) error {
	return s.run(ctx, func() error { return s.conn.Exec(script) })
}

func (s *sqlite) Reset(ctx context.Context) error {
	s.inTransaction, s.readOnly = false, false
	err := s.run(ctx, func() error {
		s.finalize()
		s.conn.SetLastInsertRowID(0)
		return nil
	})
	if err != nil || s.conn.GetAutocommit() {
		return err
	}
	return s.control(ctx, "ROLLBACK")
}

func (s *sqlite) finalize() {
	for _, statement := range slices.Collect(s.conn.Stmts()) {
		finalize(statement)
	}
}

// finalize passes over the statement's last error, which has been reported and may be a panic.
func finalize(statement *sqlite3.Stmt) {
	defer func() { _ = recover() }()
	_ = statement.Close()
}

func (s *sqlite) Close() {
	defer func() { _ = recover() }()
	if s.conn.Close() != nil {
		s.finalize()
		_ = s.conn.Close() // Only open statements keep it from closing.
	}
}

// classify gives a code to SQLite's answer, with the SQLSTATE that PostgreSQL would give.
func (s *sqlite) classify(err error) error {
	if _, known := errors.AsType[*fault.Error](err); known || err == nil {
		return err
	}
	message := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "sqlite3: "), "SQL logic error: ")
	var code sqlite3.ExtendedErrorCode
	if !errors.As(err, &code) {
		return unreachable(err)
	}
	if s.forbidden != "" {
		return refusal(fault.Denied, s.forbidden, "42501")
	}
	switch code.Code() {
	case sqlite3.CONSTRAINT:
		return refusal(fault.Precondition, strings.TrimPrefix(message, "constraint failed: "), cmp.Or(constraintStates[code], "23000"))
	case sqlite3.FULL:
		return fault.New(fault.Limit, "the database has reached its limit of %d bytes, or the disk is full; delete rows to make room", s.bounds.FileBytes)
	case sqlite3.TOOBIG:
		return fault.New(fault.Limit, "a row is larger than the limit of %d bytes", s.bounds.RowBytes)
	case sqlite3.BUSY:
		return refusal(fault.Unavailable, "another transaction holds the database's one write lock; try again, and do not write beside a transaction of your own", "55P03")
	case sqlite3.ERROR, sqlite3.MISMATCH, sqlite3.RANGE, sqlite3.LOCKED:
		return refusal(fault.Invalid, message, "")
	}
	return unreachable(err)
}

var constraintStates = map[sqlite3.ExtendedErrorCode]string{
	sqlite3.CONSTRAINT_UNIQUE: "23505", sqlite3.CONSTRAINT_PRIMARYKEY: "23505", sqlite3.CONSTRAINT_ROWID: "23505",
	sqlite3.CONSTRAINT_FOREIGNKEY: "23503", sqlite3.CONSTRAINT_NOTNULL: "23502", sqlite3.CONSTRAINT_CHECK: "23514",
}

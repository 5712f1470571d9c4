package tenantdb

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/primitives/fault"
)

const pageBytes = 4096

// sqlite is a connection with a memory of its own.
type sqlite struct {
	conn   *sqlite3.Conn
	engine *engine
	path   string
	bounds driver.DatabaseBounds
	// fileSystem is the name under which the library knows the connection's [fileSystem].
	fileSystem string

	borrower driver.Borrower
	pacer    pacer
	growth   growth
	// memory is the charge for the linear memory. It is nil while the connection is idle.
	memory *meter.Tab

	// trusted is set while Kiln's own statements run, and impatient while no lock is to be awaited.
	trusted, impatient bool
	// forbidden says why the authorizer last refused.
	forbidden string
	// refused says why an allocation or a write was made to fail. SQLite itself knows only that it did.
	refused                         error
	inTransaction, readOnly, closed bool
	writing                         atomic.Bool
}

func openSQLite(ctx context.Context, path string, bounds driver.DatabaseBounds) (driver.DatabaseConn, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, unreachable(err)
	}
	s := &sqlite{path: path, bounds: bounds, fileSystem: "kiln-" + rand.Text(), memory: meter.NewTab(ctx)}
	err := s.classify(s.open(ctx))
	if err == nil {
		err = s.run(ctx, s.configure)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// open makes the connection and hooks into it. It reads nothing that a tenant has written.
func (s *sqlite) open(ctx context.Context) (err error) {
	if err := s.memory.Add(ctx, openingBytes); err != nil {
		return err
	}
	vfs.Register(s.fileSystem, fileSystem{VFSFilename: vfs.Find("os").(vfs.VFSFilename), s: s})
	location := "file:" + (&url.URL{Path: filepath.ToSlash(s.path)}).EscapedPath() + "?vfs=" + s.fileSystem
	s.conn, err = sqlite3.OpenContext(sqlite3.WithMaxMemory(ctx, int64(s.bounds.MemoryBytes)), location)
	if err != nil {
		return err
	}
	s.engine, err = engineOf(s.conn)
	if err != nil {
		return err
	}
	s.pacer.watchdog = newWatchdog(s.engine.addressSpace(), s.bounds.RowBytes)
	return s.engine.install(engineHooks{
		progress:         s.pacer.mayGoOn,
		beforeFunction:   s.pacer.pause,
		beforeCallback:   s.pacer.pauseSometimes,
		beforeAllocation: s.beforeAllocation,
	})
}

func (s *sqlite) configure() error {
	s.conn.Limit(sqlite3.LIMIT_ATTACHED, 0)
	s.conn.Limit(sqlite3.LIMIT_LENGTH, s.bounds.RowBytes)
	s.conn.Limit(sqlite3.LIMIT_LIKE_PATTERN_LENGTH, 1024)
	_, defensive := s.conn.Config(sqlite3.DBCONFIG_DEFENSIVE, true)
	if err := cmp.Or(defensive, s.conn.BusyHandler(s.awaitLock)); err != nil {
		return err
	}
	pragmas := fmt.Sprintf(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = %t;
		PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = %d; PRAGMA max_page_count = %d`,
		!s.bounds.IgnoreForeignKeys, s.logKept(), max(s.bounds.FileBytes/pageBytes, 1))
	for {
		// Connections that race to set up a new file are refused without a wait.
		err := s.conn.Exec(pragmas)
		if !errors.Is(err, sqlite3.BUSY) || !s.pacer.sleep(time.Millisecond) {
			return cmp.Or(err, s.conn.SetAuthorizer(s.authorize))
		}
	}
}

func (s *sqlite) Lend(to driver.Borrower) { s.borrower = to }

func (s *sqlite) Writing() bool { return s.writing.Load() }

func (s *sqlite) MemoryBytes() int64 {
	if s.closed {
		return 0
	}
	return s.engine.memoryBytes()
}

// runTrusted is [sqlite.run] for Kiln's own statements, which the authorizer lets through.
func (s *sqlite) runTrusted(ctx context.Context, use func() error) error {
	s.trusted = true
	defer func() { s.trusted = false }()
	return s.run(ctx, use)
}

func (s *sqlite) Begin(ctx context.Context, options driver.TxOptions) error {
	err := s.runTrusted(ctx, func() error {
		if options.ReadOnly || options.Lazy {
			return s.conn.Exec("BEGIN")
		}
		if err := s.prepareToWrite(); err != nil {
			return err
		}
		return s.conn.Exec("BEGIN IMMEDIATE")
	})
	s.inTransaction, s.readOnly = err == nil, options.ReadOnly
	return err
}

// Commit is not interrupted once it has begun, so that its outcome is known.
func (s *sqlite) Commit(ctx context.Context) error {
	return s.runTrusted(ctx, func() error {
		s.pacer.beginCommit()
		return s.conn.Exec("COMMIT")
	})
}

func (s *sqlite) Script(ctx context.Context, script string) error {
	return s.run(ctx, func() error { return s.conn.Exec(script) })
}

func (s *sqlite) Reset(ctx context.Context) error {
	defer s.releaseMemory()
	s.inTransaction, s.readOnly = false, false
	s.borrower, s.growth.asked = driver.Borrower{}, 0
	wrote := s.writing.Swap(false)
	return s.runTrusted(ctx, func() error {
		s.finalize()
		s.conn.SetLastInsertRowID(0)
		if !s.conn.GetAutocommit() {
			if err := s.conn.Exec("ROLLBACK"); err != nil {
				return err
			}
		}
		if wrote {
			return s.trimLog()
		}
		return nil
	})
}

func (s *sqlite) finalize() {
	for _, statement := range slices.Collect(s.conn.Stmts()) {
		finalize(statement)
	}
}

// finalize passes over the statement's last error, which has been reported.
func finalize(statement *sqlite3.Stmt) { _ = statement.Close() }

func (s *sqlite) Close() {
	if s.closed {
		return
	}
	defer func() {
		if recover() != nil {
			s.abandon()
		}
	}()
	if s.conn != nil {
		s.finalize()
		_ = s.conn.Close() // Only open statements keep it from closing.
	}
	s.markClosed()
}

// abandon closes the connection's files and frees its memory without running SQLite again. That releases its locks,
// and other connections ignore what it had not committed.
func (s *sqlite) abandon() {
	s.engine.markCrashed()
	_ = s.conn.Close() // There is nothing more to do about a file that does not close.
	s.markClosed()
}

func (s *sqlite) markClosed() {
	s.closed = true
	vfs.Unregister(s.fileSystem)
	s.releaseMemory()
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

// Package sqlite is the store for one host: a SQLite file, or a database in memory.
//
// Each subject has a file of its own, whose methods run inside [Store.read] or [Store.write].
// Instants are stored as microseconds since 1970.
package sqlite

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/ncruces/go-sqlite3"
	sqlitedriver "github.com/ncruces/go-sqlite3/driver"
	"github.com/pressly/goose/v3"

	"github.com/kilnhost/kiln/internal/diskfull"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/group"
	"github.com/kilnhost/kiln/internal/driver/migrate"
	"github.com/kilnhost/kiln/primitives/fault"
)

//go:embed migrations/*.sql
var migrations embed.FS

// fileReaders is how many reads of a file can run beside its writer.
const fileReaders = 4

// Config describes a store.
type Config struct {
	// Path is the database file, made with its folder if absent. Empty means memory.
	Path string
	// Clock is the store's clock. The default is [time.Now].
	Clock func() time.Time
	// Logger hears of a full disk. The default is [slog.Default].
	Logger *slog.Logger
	// Retention is how long finished jobs are kept.
	Retention driver.Retention
}

// Store implements [driver.Store].
type Store struct {
	driver.Bus

	clock     func() time.Time
	retention driver.Retention
	db        *sql.DB
	lock      *flock.Flock // nil in memory
	// Idle connections. A database in memory has only one, so there both are the same channel.
	writer, readers chan *connection
	connections     []*connection
	writes          *group.Committer[*write]
	diskFull        *diskfull.Log
	closed          chan struct{}
	closeOnce       func() error
}

var _ driver.Store = (*Store)(nil)

// Open opens and migrates a store. It refuses a file that another store has open.
func Open(ctx context.Context, config Config) (*Store, error) {
	s := &Store{clock: config.Clock, retention: config.Retention.WithDefaults(), closed: make(chan struct{})}
	if s.clock == nil {
		s.clock = time.Now
	}
	s.diskFull = diskfull.NewLog(config.Logger, "the SQLite store")
	s.writes = group.New(group.Config[*write]{Commit: s.commit, Flights: 1})
	s.closeOnce = sync.OnceValue(s.release)
	if err := s.open(ctx, config.Path); err != nil {
		return nil, errors.Join(fmt.Errorf("open the SQLite store %s: %w", config.Path, err), s.Close())
	}
	return s, nil
}

func (s *Store) open(ctx context.Context, path string) (err error) {
	name, readers := ":memory:", 0
	if path != "" {
		if name, err = s.lockFile(path); err != nil {
			return err
		}
		readers = fileReaders
	}
	s.db, err = sqlitedriver.Open(name, func(c *sqlite3.Conn) error {
		return c.Exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;
			PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 67108864`)
	})
	if err != nil {
		return err
	}
	s.db.SetMaxOpenConns(1 + readers)
	if err := migrate.Up(ctx, s.db, goose.DialectSQLite3, "migrations", migrations); err != nil {
		return err
	}
	if s.writer, err = s.connect(ctx, 1); err != nil {
		return err
	}
	s.readers = s.writer
	if readers > 0 {
		s.readers, err = s.connect(ctx, readers)
	}
	return err
}

// lockFile makes the database file if it is absent, locks it, and returns its real path.
func (s *Store) lockFile(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	// Only a new file is opened here: closing any descriptor of a database drops the POSIX locks
	// that this process holds on it.
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
		if err != nil {
			return "", err
		}
		if err := file.Close(); err != nil {
			return "", err
		}
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return "", err
	}
	s.lock = flock.New(path + ".lock")
	switch locked, err := s.lock.TryLock(); {
	case err != nil:
		return "", err
	case !locked:
		return "", fault.New(fault.Precondition, "another Kiln has this file open: stop it, choose another file, or use PostgreSQL to run several hosts")
	}
	return path, nil
}

func (s *Store) connect(ctx context.Context, count int) (chan *connection, error) {
	idle := make(chan *connection, count)
	for range count {
		conn, err := s.db.Conn(ctx)
		if err != nil {
			return nil, err
		}
		c := &connection{conn: conn, statements: map[string]*sql.Stmt{}, idle: idle}
		s.connections = append(s.connections, c)
		idle <- c
	}
	return idle, nil
}

// Now implements [driver.Store].
func (s *Store) Now(ctx context.Context) (now time.Time, err error) {
	err = s.read(ctx, func(tx *tx) error {
		now = tx.now
		return nil
	})
	return now, err
}

// CheckWritable implements [driver.Store].
func (s *Store) CheckWritable(ctx context.Context) error {
	_, err := s.Now(ctx)
	return err
}

// Lineage implements control.TenantStore. A file loses no commit while its one host runs.
func (*Store) Lineage(context.Context) (int64, error) { return 1, nil }

// Close implements [driver.Store].
func (s *Store) Close() error { return s.closeOnce() }

func (s *Store) release() (err error) {
	s.writes.Close()
	close(s.closed)
	for _, c := range s.connections {
		err = errors.Join(err, (<-c.idle).close())
	}
	if s.db != nil {
		err = errors.Join(err, s.db.Close())
	}
	if s.lock != nil {
		err = errors.Join(err, s.lock.Close())
	}
	return err
}

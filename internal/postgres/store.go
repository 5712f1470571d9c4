// Package postgres is the store that any number of hosts share. Everything is in the schema "kiln".
//
// Each subject has a file of its own, whose methods run inside [Store.read], [Store.write] or
// [Store.send]. Nothing but LISTEN depends on session state, so a transaction pooler may sit in front.
package postgres

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/kilnhost/kiln/internal/diskfull"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/migrate"
	"github.com/kilnhost/kiln/primitives/fault"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Defaults for what the URL leaves out.
const (
	defaultPoolSize       = 16
	defaultConnectTimeout = 5 * time.Second
)

// grace is how long a statement may go on after its caller has given up. Cutting it off costs its connection, and a
// new one costs the server more than dozens of statements, so timeouts would keep a slow server slow.
const grace = time.Second

// Config describes a store.
type Config struct {
	// URL names the database, with any settings of pgx and pgxpool.
	URL string
	// ListenURL is for the connection that runs LISTEN. The default is URL; "off" means none.
	ListenURL string
	// Logger hears of outages. The default is [slog.Default].
	Logger *slog.Logger
	// Retention is how long finished jobs are kept.
	Retention driver.Retention
}

// Store implements [driver.Store].
type Store struct {
	*signals

	pool      *pgxpool.Pool
	retention driver.Retention
	cursors   cursors
	shares    shares
	diskFull  *diskfull.Log
	closeOnce sync.Once

	keyReads    *shared[driver.Key, sharedEntry]
	keyWrites   *shared[driver.KeyWrite, driver.KeyResult]
	enqueues    *shared[driver.NewJob, driver.Enqueued]
	settlements *shared[driver.Settlement, error]
	renewals    *shared[driver.Renewal, time.Time]
	commits     *shared[*driver.Commit, driver.Committed]
}

var _ driver.Store = (*Store)(nil)

// Open connects to the database and migrates it.
func Open(ctx context.Context, config Config) (*Store, error) {
	poolConfig, err := parseURL(config.URL)
	if err != nil {
		return nil, err
	}
	var listenConfig *pgx.ConnConfig
	if config.ListenURL != "off" {
		parsed, err := parseURL(cmp.Or(config.ListenURL, config.URL))
		if err != nil {
			return nil, err
		}
		listenConfig = parsed.ConnConfig
	}
	for _, conn := range []*pgx.ConnConfig{poolConfig.ConnConfig, listenConfig} {
		if conn != nil && conn.ValidateConnect == nil {
			conn.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
		}
	}
	// A pooler can hand us a session on which someone ran LISTEN, and pgx would keep what arrives.
	poolConfig.ConnConfig.OnNotification = func(*pgconn.PgConn, *pgconn.Notification) {}
	poolConfig.ConnConfig.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.DeadlineContextWatcherHandler{Conn: conn.Conn(), DeadlineDelay: grace}
	}
	poolConfig.AfterConnect = func(_ context.Context, conn *pgx.Conn) error {
		conn.TypeMap().RegisterType(&pgtype.Type{Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC}})
		return nil
	}
	if err := prepareSchema(ctx, poolConfig.ConnConfig); err != nil {
		return nil, fmt.Errorf("open the PostgreSQL store: %w", err)
	}
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), poolConfig)
	if err != nil {
		return nil, fmt.Errorf("open the PostgreSQL store: %w", err)
	}
	s := &Store{pool: pool, retention: config.Retention.WithDefaults()}
	s.shares.allow(int(poolConfig.MaxConns) / 2)
	s.diskFull = diskfull.NewLog(config.Logger, "the PostgreSQL store")
	s.signals = startSignals(pool, listenConfig, cmp.Or(config.Logger, slog.Default()))
	s.Listen(driver.WakeChannel, s.cursors.hear, s.cursors.forget)
	s.keyReads = share(s.readAll)
	s.keyWrites = share(s.commitKeyWrites)
	s.enqueues = share(s.commitEnqueues)
	s.settlements = share(s.commitSettlements)
	s.renewals = share(s.commitRenewals)
	s.commits = share(s.commitAll)
	return s, nil
}

func parseURL(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fault.Wrap(fault.Invalid, err, "the PostgreSQL URL is malformed: %v", err)
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultPoolSize
	}
	conn := config.ConnConfig
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, defaultConnectTimeout)
	conn.RuntimeParams["application_name"] = cmp.Or(conn.RuntimeParams["application_name"], "kiln")
	return config, nil
}

// prepareSchema holds its lock in a transaction beside the migrations' own, because a session lock would
// not survive a transaction pooler.
func prepareSchema(ctx context.Context, config *pgx.ConnConfig) (err error) {
	config = config.Copy()
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	db := stdlib.OpenDB(*config)
	defer func() { err = errors.Join(err, db.Close()) }()
	lock, err := db.BeginTx(ctx, nil)
	if err != nil {
		return fault.Wrap(fault.Unavailable, err, "check that the server is running and the URL is right: %v", err)
	}
	defer func() { _ = lock.Rollback() }()
	if _, err := lock.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('kiln migrations', 0))`); err != nil {
		return fmt.Errorf("wait for other hosts to migrate: %w", err)
	}
	var encoding string
	var hasSchema bool
	if err := db.QueryRowContext(ctx, `SELECT current_setting('server_encoding'), to_regnamespace('kiln') IS NOT NULL`).Scan(&encoding, &hasSchema); err != nil {
		return err
	}
	if encoding != "UTF8" {
		return fault.New(fault.Precondition, "the database has the encoding %s: make one with CREATE DATABASE … ENCODING 'UTF8' TEMPLATE template0", encoding)
	}
	// CREATE SCHEMA IF NOT EXISTS would need the right to create one even when it exists.
	if !hasSchema {
		if _, err := db.ExecContext(ctx, `CREATE SCHEMA kiln`); err != nil {
			return fmt.Errorf("create the schema kiln (grant CREATE on the database, or create it for this role): %w", err)
		}
	}
	return migrate.Up(ctx, db, goose.DialectPostgres, "kiln.migrations", migrations)
}

// Now implements [driver.Store].
func (s *Store) Now(ctx context.Context) (now time.Time, err error) {
	err = s.read(ctx, func(db querier) error {
		return db.QueryRow(ctx, `SELECT clock_timestamp()`).Scan(&now)
	})
	return now, err
}

// Close implements [driver.Store].
func (s *Store) Close() error {
	s.closeOnce.Do(func() {
		s.keyReads.Close()
		s.keyWrites.Close()
		s.enqueues.Close()
		s.settlements.Close()
		s.renewals.Close()
		s.commits.Close()
		s.stopSignals()
		s.pool.Close()
	})
	return nil
}

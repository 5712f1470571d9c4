// Package sqldb runs SQL on a tenant's own database, which is never Kiln's store: a PostgreSQL database
// that the operator attaches or, on the embedded stores, a SQLite file made on first use. Get a [Handle]
// from primitives.Tenant.SQL.
//
// Parameters are $1, $2 and so on in both dialects. A connection is lent for one statement or one
// transaction, and keeps nothing of it.
package sqldb

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/capability"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/database"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/outbox"
	"github.com/kilnhost/kiln/primitives/wire"
)

// Limits are the operator's bounds. A zero stands for the default.
type Limits struct {
	// StatementTime defaults to 30 s. TransactionTime, which also bounds an open result, and
	// MigrationTime, for each file, default to 5 minutes.
	StatementTime, TransactionTime, MigrationTime time.Duration
	// StatementBytes bounds the SQL, and defaults to 1 MiB. RowBytes also bounds each argument, and
	// defaults to 4 MiB.
	StatementBytes, RowBytes int
	// ResultRows defaults to a million, and ResultBytes to 64 MiB.
	ResultRows, ResultBytes int
	// Connections is for each database on each host, and defaults to 8. HostConnections is for all
	// together, and defaults to 256.
	Connections, HostConnections int
	// IdleTime is how long an unused connection stays open. It defaults to 20 s.
	IdleTime time.Duration
	// FileBytes bounds a SQLite database, and defaults to 1 GiB. MemoryBytes bounds each connection to
	// one, and PostgreSQL's work_mem, maintenance_work_mem and temp_buffers. It defaults to 64 MiB.
	FileBytes, MemoryBytes int
	// InboxRetention defaults to 7 days. OutboxRetention is for rows that were relayed, and defaults to a day.
	InboxRetention, OutboxRetention time.Duration
}

// WithDefaults returns the limits that are in effect.
func (l Limits) WithDefaults() Limits {
	return Limits{
		StatementTime: cmp.Or(l.StatementTime, 30*time.Second), TransactionTime: cmp.Or(l.TransactionTime, 5*time.Minute),
		MigrationTime:  cmp.Or(l.MigrationTime, 5*time.Minute),
		StatementBytes: cmp.Or(l.StatementBytes, 1<<20), RowBytes: cmp.Or(l.RowBytes, 4<<20),
		ResultRows: cmp.Or(l.ResultRows, 1_000_000), ResultBytes: cmp.Or(l.ResultBytes, 64<<20),
		Connections: cmp.Or(l.Connections, 8), HostConnections: cmp.Or(l.HostConnections, 256), IdleTime: cmp.Or(l.IdleTime, 20*time.Second),
		FileBytes: cmp.Or(l.FileBytes, 1<<30), MemoryBytes: cmp.Or(l.MemoryBytes, 64<<20),
		InboxRetention: cmp.Or(l.InboxRetention, 7*24*time.Hour), OutboxRetention: cmp.Or(l.OutboxRetention, 24*time.Hour),
	}
}

func (l Limits) check() error {
	const day = 24 * time.Hour
	duration := func(name string, d, most time.Duration) error {
		return scope.Duration("Limits.SQL."+name, wire.Duration(d), most)
	}
	count := func(name string, n, least, most int) error {
		if n < least {
			return fault.New(fault.Invalid, "Limits.SQL.%s is %d; the least is %d", name, n, least)
		}
		return scope.Count("Limits.SQL."+name, n, most)
	}
	return cmp.Or(
		duration("StatementTime", l.StatementTime, day), duration("TransactionTime", l.TransactionTime, day),
		duration("MigrationTime", l.MigrationTime, day), duration("IdleTime", l.IdleTime, day),
		duration("InboxRetention", l.InboxRetention, 3660*day), duration("OutboxRetention", l.OutboxRetention, 3660*day),
		count("StatementBytes", l.StatementBytes, 16<<10, 256<<20), count("RowBytes", l.RowBytes, 16<<10, 256<<20),
		count("ResultRows", l.ResultRows, 1000, math.MaxInt), count("ResultBytes", l.ResultBytes, l.RowBytes, math.MaxInt),
		count("Connections", l.Connections, 1, 10_000), count("HostConnections", l.HostConnections, 1, 100_000),
		count("FileBytes", l.FileBytes, 1, math.MaxInt), count("MemoryBytes", l.MemoryBytes, 4<<20, math.MaxInt32),
	)
}

// Options say where tenants' databases are.
type Options struct {
	// Folder has the SQLite files, on an embedded store. It defaults to the store's path with ".tenants"
	// added, and for "memory:" to a temporary folder that is removed at the end.
	Folder string
}

// Service is what the handles of one backend share. It is for package primitives.
type Service struct {
	databases *database.Databases
	sweeps    []driver.Sweep
}

// Open checks the limits, which have their defaults, and starts a service.
func Open(_ context.Context, env scope.Env, limits Limits, options Options) (*Service, error) {
	if err := limits.check(); err != nil {
		return nil, err
	}
	databases, err := database.New(env, database.Limits(limits), options.Folder)
	if err != nil {
		return nil, err
	}
	return &Service{databases: databases, sweeps: []driver.Sweep{
		databases.Sweep("sql.inbox", inboxTable, pruneInbox, limits.InboxRetention),
		outbox.Sweep(databases),
	}}, nil
}

// Databases is for package primitives.
func (s *Service) Databases() *database.Databases { return s.databases }

// Sweeps lists the ways in which expired state is reclaimed.
func (s *Service) Sweeps() []driver.Sweep { return s.sweeps }

// Capability describes the primitive as it is configured.
func (s *Service) Capability() []capability.Report {
	report := capability.Report{Backend: driver.SQLite, Durable: s.databases.Durable()}
	whose := "Each tenant has a SQLite file with one writer at a time, whose statements use its share of the host's CPU, unless the operator attaches a PostgreSQL database."
	if s.databases.Env.Profile.Shared {
		report = capability.Report{Backend: driver.Postgres, Durable: true, Shared: true}
		whose = "A tenant has no database until the operator attaches one."
	}
	sql := report.Of("sql", whose, "Nothing on a connection outlasts a transaction.")
	sql.Streaming = true
	return []capability.Report{sql, report.Of("outbox", "Rows from outside Kiln are found by polling.")}
}

// Close stops the service. The store is still open.
func (s *Service) Close() error { return s.databases.Close() }

// Handle returns one tenant's share.
func (s *Service) Handle(tenant scope.Scope) *Handle {
	return &Handle{databases: s.databases, scope: tenant}
}

// Handle is one tenant's database. It is safe for concurrent use, and its errors are *fault.Error.
type Handle struct {
	databases *database.Databases
	scope     scope.Scope
}

func (h *Handle) name() driver.DatabaseName { return driver.DatabaseName{Tenant: h.scope.Tenant} }

func (h *Handle) begin(ctx context.Context, options driver.TxOptions) (*database.Session, error) {
	db, err := h.databases.Find(ctx, h.name())
	if err != nil {
		return nil, err
	}
	session, err := h.databases.Begin(ctx, db, h.databases.Limits.TransactionTime, options)
	if err != nil {
		return nil, err
	}
	session.Admit(h.scope.Reserve())
	return session, nil
}

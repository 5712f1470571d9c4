package driver

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/primitives/fault"
)

// Databases keeps which databases are attached to each tenant, and connects to them.
type Databases interface {
	Dialer
	// PutAttachment adds or replaces an attachment. It fails with [AttachedElsewhere] if another has the
	// same identity or role.
	PutAttachment(ctx context.Context, attachment Attachment) error
	// DeleteAttachment reports whether there was one.
	DeleteAttachment(ctx context.Context, name DatabaseName) (bool, error)
	// Attachments returns at most limit, ordered by tenant and source, starting at from.
	Attachments(ctx context.Context, from DatabaseName, limit int) ([]Attachment, error)
}

// DatabaseName names a database that is not the store.
type DatabaseName struct {
	Tenant string
	// Source names an outside application, of which only the outbox is read. It is empty for the tenant's
	// own database.
	Source string
}

// Attachment is a PostgreSQL database that the operator has given to a tenant.
type Attachment struct {
	DatabaseName
	// URL may hold a password.
	URL string
	// Identity and Role are the same for every URL that leads to one database and one role. Role is empty
	// where no tenant's SQL runs.
	Identity, Role string
}

// AttachedElsewhere is the refusal of [Databases.PutAttachment].
func AttachedElsewhere() error {
	return fault.New(fault.Precondition, "this database or its role is already attached, to another tenant or under another name; each needs a database and a role of its own")
}

// The dialects of tenants' databases.
const (
	Postgres = "postgres"
	SQLite   = "sqlite"
)

// Location is where a database is.
type Location struct {
	Dialect string
	// Address is a URL or a file's path, and is never shown to a tenant.
	Address string
}

// DatabaseBounds are the limits that a connection enforces by itself.
type DatabaseBounds struct {
	// StatementTime and TransactionTime are for a server whose host has frozen.
	StatementTime, TransactionTime time.Duration
	RowBytes                       int
	// FileBytes is for SQLite.
	FileBytes int
	// MemoryBytes bounds a connection to SQLite, and each of PostgreSQL's settings that is an amount of memory.
	MemoryBytes int
	// IgnoreForeignKeys lets SQLite take tables' rows in any order.
	IgnoreForeignKeys bool
}

// Dialer reaches tenants' databases.
type Dialer interface {
	// DialDatabase connects. It makes a SQLite file that is absent.
	DialDatabase(ctx context.Context, at Location, bounds DatabaseBounds) (DatabaseConn, error)
	// VetDatabase fills in the identity and the role, and refuses a tenant's own database from which SQL
	// could reach anything else. Its errors are for the operator.
	VetDatabase(ctx context.Context, attachment *Attachment) error
}

// DatabaseConn is a connection to a tenant's database, for one goroutine at a time. A statement stops when
// its context ends. Values are nil, bool, int64, float64, string, []byte or time.Time, and parameters are
// $1, $2 and so on. The caller has refused statements that begin or end a transaction.
//
// A connection charges what it computes and holds in this process to the context's meter, until it is reset or closed.
type DatabaseConn interface {
	// Lend says whom the connection works for, until it is reset.
	Lend(to Borrower)
	// Writing reports whether the connection has or awaits SQLite's write lock. It is safe for concurrent use.
	Writing() bool
	// MemoryBytes returns about how much of this process's memory the connection holds.
	MemoryBytes() int64
	Begin(ctx context.Context, options TxOptions) error
	// Commit fails unless the whole transaction was stored.
	Commit(ctx context.Context) error
	// Execute runs one statement, in a transaction or on its own.
	Execute(ctx context.Context, statement string, args []any) (Executed, error)
	// Query prepares one statement in a transaction. Fetch from it before anything else is run.
	Query(ctx context.Context, statement string, args []any) (DatabaseCursor, error)
	// Script runs any number of statements in a transaction, which none of them can end.
	Script(ctx context.Context, script string) error
	// Size returns the bytes that the tenant's data takes up. It needs no transaction, and waits for no writer.
	Size(ctx context.Context) (int64, error)
	// Reset rolls back, and drops every lock, cursor and setting. After an error, only Close is left.
	Reset(ctx context.Context) error
	// Close also ends whatever the database is still doing for the connection.
	Close()
}

// Borrower is what a connection needs from whoever uses it. Any field may be nil.
type Borrower struct {
	// Rows is charged [RowMemory] for each row, before the row is made.
	Rows *meter.Tab
	// Grow is asked before a transaction on SQLite adds bytes to the database. Its error rolls the transaction back.
	Grow func(ctx context.Context, bytes int64) error
	// EndReaders ends the other transactions on a SQLite database that only read, and are older than a given age.
	// It does not wait for them.
	EndReaders func(olderThan time.Duration, why error)
	// Probation is that of a SQLite database.
	Probation Probation
}

// Probation shortens the time that one SQL function may compute, on a database where one has lately had to be stopped.
// Other tenants may wait for a core meanwhile, so a tenant that repeats the statement gets less. It is safe for
// concurrent use.
type Probation interface {
	// Begin starts the probation, or starts it again.
	Begin()
	Active() bool
}

// RowMemory returns what a row takes as Go values, given the bytes of its texts and blobs. Each value is an interface
// and what that points to, and the row is a slice in a slice that grows by doubling.
func RowMemory(values, contentBytes int) int64 { return int64(48 + 40*values + contentBytes) }

// TxOptions describe a transaction.
type TxOptions struct {
	// Isolation is as SQL spells it, or empty for the database's default.
	Isolation string
	ReadOnly  bool
	// Lazy lets SQLite take its write lock at the first write, and not at once.
	Lazy bool
}

// Executed is what a statement changed.
type Executed struct {
	Rows int64
	// LastID is nil on PostgreSQL.
	LastID *int64
}

// Column describes a column of a result.
type Column struct{ Name, Type string }

// DatabaseCursor is a result that is being read.
type DatabaseCursor interface {
	Columns() []Column
	// Fetch passes at most count rows to take, and stops at its first error.
	Fetch(ctx context.Context, count int, take func(row []any) error) (more bool, err error)
	Close()
}

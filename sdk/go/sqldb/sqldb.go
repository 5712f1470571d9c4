// Package sqldb is a [database/sql] driver for the tenant's own database. It needs the grant "sql".
//
//	var db = sqldb.Open()
//
//	err := db.QueryRowContext(ctx, `SELECT total FROM orders WHERE id = $1`, id).Scan(&total)
//
// Parameters are $1, $2 and so on, on PostgreSQL and on SQLite. Transactions and results end with the
// call, and what was not committed is rolled back. Errors match the codes of package kiln.
package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"strings"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// DriverName is for libraries that call [sql.Open] themselves. The data source's name is not used.
const DriverName = "kiln"

func init() { sql.Register(DriverName, connector{}) }

// Open returns the database. It asks nothing of the host, so it may be called during initialisation.
func Open() *sql.DB { return sql.OpenDB(connector{}) }

type connector struct{}

func (c connector) Driver() driver.Driver                      { return c }
func (connector) Open(string) (driver.Conn, error)             { return &conn{}, nil }
func (connector) Connect(context.Context) (driver.Conn, error) { return &conn{}, nil }

// Dialect is the kind of a database.
type Dialect string

// The dialects.
const (
	Postgres Dialect = "postgres"
	SQLite   Dialect = "sqlite"
)

// GetDialect says what kind of database the tenant has.
func GetDialect(ctx context.Context) (Dialect, error) {
	dialect, err := guest.Ask(ctx, raw.SQLGetDialect)
	if err != nil {
		return "", err
	}
	return Dialect(raw.SQLDialectNames[dialect]), nil
}

// Transact runs fn in a transaction, which it commits if fn returns nil and otherwise rolls back.
func Transact(ctx context.Context, db *sql.DB, fn func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // After a commit it does nothing.
	if err := fn(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// The SQLSTATEs that both dialects give.
const (
	NotNullViolation    = "23502"
	ForeignKeyViolation = "23503"
	UniqueViolation     = "23505"
	CheckViolation      = "23514"
)

// State returns the SQLSTATE of an error, or "" if it has none.
func State(err error) string {
	var failure *raw.Error
	if !errors.As(err, &failure) {
		return ""
	}
	end := failure.Message[max(len(failure.Message)-len("(SQLSTATE 00000)"), 0):]
	if state, ok := strings.CutPrefix(end, "(SQLSTATE "); ok {
		return strings.TrimSuffix(state, ")")
	}
	return ""
}

func invalid(message string) error { return &raw.Error{Code: "invalid", Message: message} }

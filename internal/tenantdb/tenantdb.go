// Package tenantdb connects to tenants' own databases, and runs SQL there that nobody has checked. The
// database itself is the guard: a vetted role on PostgreSQL, and an authorizer on SQLite.
//
// SQLite runs in this process, so its connection also shares the CPU ([pacer]), stops what cannot share it
// ([watchdog]), charges its memory, bounds its log, and asks before the database grows ([growth]).
package tenantdb

import (
	"context"
	"strings"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// Dial is [driver.Dialer.DialDatabase].
func Dial(ctx context.Context, at driver.Location, bounds driver.DatabaseBounds) (driver.DatabaseConn, error) {
	if at.Dialect == driver.SQLite {
		return openSQLite(ctx, at.Address, bounds)
	}
	return dialPostgres(ctx, at.Address, bounds)
}

// maxMessageBytes bounds a database's message, which can quote any amount of a tenant's data.
const maxMessageBytes = 2048

// refusal is a database's answer to a statement. SDKs read the SQLSTATE from the end of the message.
func refusal(code fault.Code, message, state string) error {
	message = strings.ToValidUTF8(message[:min(len(message), maxMessageBytes)], "\uFFFD")
	if state == "" {
		return fault.New(code, "%s", message)
	}
	return fault.New(code, "%s (SQLSTATE %s)", message, state)
}

func unreachable(cause error) error {
	return fault.Wrap(fault.Unavailable, cause, "the tenant's database did not answer in time or cannot be reached; try again later")
}

func rolledBack() error {
	return refusal(fault.Precondition, "the transaction was rolled back after an earlier error; begin a new one", "25P02")
}

func severalStatements() error {
	return refusal(fault.Invalid, "the SQL has more than one statement; send them one at a time, or put them in a migration", "42601")
}

func wrongArgumentCount(wanted, given int) error {
	return fault.New(fault.Invalid, "the statement has %d parameters, and %d arguments were given; parameters are $1, $2 and so on", wanted, given)
}

const scriptIsTransaction = "a script runs in a transaction of its own; remove its BEGIN and COMMIT"

package database

import (
	"cmp"
	"context"
	sqldriver "database/sql/driver"
	"strings"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

const (
	// maxArgs is SQLite's limit, and half of PostgreSQL's.
	maxArgs      = 32766
	maxArgsBytes = 16 << 20
	// smallStatementBytes is what a connection's own buffers hold.
	smallStatementBytes = 16 << 10
)

// check returns the arguments as the values that a connection takes.
func (s *Session) check(statement string, args []any) (values []any, err error) {
	if err := cmp.Or(scope.Name("sql", statement, s.d.Limits.StatementBytes), scope.Count("the number of arguments", len(args), maxArgs)); err != nil {
		return nil, err
	}
	// The transaction around a lone query is not the tenant's.
	if err := admit(leadingWords(statement, s.Dialect), s.transaction != nil && !s.transaction.Lazy); err != nil {
		return nil, err
	}
	values = make([]any, len(args))
	for i, arg := range args {
		if values[i], err = sqldriver.DefaultParameterConverter.ConvertValue(arg); err != nil {
			return nil, fault.New(fault.Invalid, "argument %d: %v", i+1, err)
		}
		if err := scope.Size("an argument", Size(values[i:i+1]), s.d.Limits.RowBytes); err != nil {
			return nil, err
		}
	}
	return values, scope.Size("the size of the arguments", Size(values), max(maxArgsBytes, s.d.Limits.RowBytes))
}

// reserveCopies charges the memory in which a large statement is sent to PostgreSQL: once encoded, and once in the
// connection's buffer. SQLite copies a statement into its own memory, which its connection charges.
func (s *Session) reserveCopies(ctx context.Context, statement string, args []any) (release func(), err error) {
	bytes := 2 * int64(len(statement)+Size(args))
	if s.Dialect != driver.Postgres || bytes < smallStatementBytes {
		return func() {}, nil
	}
	account := meter.From(ctx)
	if err := account.Reserve(ctx, bytes); err != nil {
		return nil, err
	}
	return func() { account.Release(bytes) }, nil
}

// admit refuses the statements that would end a transaction or outlast one. The first kind can only be
// written at the top level, where its first words give it away. The second is refused for the sake of a
// clear message: a connection is reset before anyone else gets it.
func admit(words [3]string, inTransaction bool) error {
	refuse := func(advice string) error { return fault.New(fault.Denied, "%s is not allowed: %s", words[0], advice) }
	switch words[0] {
	case "ROLLBACK":
		if inTransaction && (words[1] == "TO" || ((words[1] == "WORK" || words[1] == "TRANSACTION") && words[2] == "TO")) {
			return nil
		}
		fallthrough
	case "BEGIN", "START", "COMMIT", "END", "ABORT":
		return refuse("a guest begins and ends transactions through its SDK, in Go with BeginTx")
	case "SAVEPOINT", "RELEASE":
		if !inTransaction {
			return refuse("it needs a transaction")
		}
	case "SET":
		if !inTransaction || (words[1] != "LOCAL" && words[1] != "CONSTRAINTS") {
			return refuse("connections are shared; use SET LOCAL in a transaction")
		}
	case "PREPARE", "LISTEN", "UNLISTEN", "RESET", "DISCARD":
		return refuse("connections are shared, and nothing outlasts a transaction")
	case "COPY", "LOAD", "ATTACH", "DETACH", "VACUUM":
		return refuse("it deals in files")
	}
	return nil
}

// leadingWords returns a statement's first keywords in upper case, as far as they are words.
func leadingWords(statement, dialect string) (words [3]string) {
	for i := range words {
		statement = skipBlank(statement, dialect == driver.Postgres)
		rest := strings.TrimLeftFunc(statement, func(r rune) bool { return r == '_' || ('a' <= r|0x20 && r|0x20 <= 'z') })
		words[i], statement = strings.ToUpper(statement[:len(statement)-len(rest)]), rest
	}
	return words
}

// skipBlank passes over spaces, comments and empty statements. In PostgreSQL a carriage return ends a
// line, and comments nest.
func skipBlank(text string, postgres bool) string {
	for depth := 0; text != ""; {
		switch {
		case strings.HasPrefix(text, "/*") && (depth == 0 || postgres):
			depth, text = depth+1, text[2:]
		case strings.HasPrefix(text, "*/") && depth > 0:
			depth, text = depth-1, text[2:]
		case depth > 0 || text[0] <= ' ' || text[0] == ';':
			text = text[1:]
		case strings.HasPrefix(text, "--"):
			text = strings.TrimLeftFunc(text, func(r rune) bool { return r != '\n' && (r != '\r' || !postgres) })
		default:
			return text
		}
	}
	return text
}

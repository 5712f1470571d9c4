package tenantdb

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// storedTime is SQLite's own form, in UTC. It compares times as text, so an argument must be spelt as
// CURRENT_TIMESTAMP and datetime() spell the same instant: with a space, no zone and no empty fraction.
const storedTime = "2006-01-02 15:04:05.999999"

// prepare returns a statement that the caller must finalize, unless it fails.
func (s *sqlite) prepare(text string, args []any) (*sqlite3.Stmt, error) {
	statement, tail, err := s.conn.Prepare(text)
	if err != nil {
		return nil, err
	} else if statement == nil {
		return nil, fault.New(fault.Invalid, "the SQL has no statement")
	}
	switch {
	case s.hasStatement(tail):
		err = severalStatements()
	case s.readOnly && !statement.ReadOnly():
		err = refusal(fault.Denied, "cannot write in a read-only transaction", "25006")
	default:
		err = bindAll(statement, args)
	}
	if err == nil && !statement.ReadOnly() {
		err = s.prepareToWrite()
	}
	if err != nil {
		finalize(statement)
		return nil, err
	}
	return statement, nil
}

func (s *sqlite) hasStatement(text string) bool {
	statement, _, err := s.conn.Prepare(text)
	finalize(statement)
	return statement != nil || err != nil
}

// bindAll reads $2 as the second argument. To SQLite it is only a name.
func bindAll(statement *sqlite3.Stmt, args []any) error {
	wanted := 0
	for i := 1; i <= statement.BindCount(); i++ {
		place := i
		if n, err := strconv.Atoi(strings.TrimPrefix(statement.BindName(i), "$")); err == nil && n > 0 {
			place = n
		}
		if wanted = max(wanted, place); place <= len(args) {
			if err := bind(statement, i, args[place-1]); err != nil {
				return err
			}
		}
	}
	if wanted != len(args) {
		return wrongArgumentCount(wanted, len(args))
	}
	return nil
}

func bind(statement *sqlite3.Stmt, i int, value any) error {
	switch value := value.(type) {
	case bool:
		return statement.BindBool(i, value)
	case int64:
		return statement.BindInt64(i, value)
	case float64:
		return statement.BindFloat(i, value)
	case string:
		return statement.BindText(i, value)
	case []byte:
		if len(value) == 0 {
			return statement.BindZeroBlob(i, 0)
		}
		return statement.BindBlob(i, value)
	case time.Time:
		return statement.BindText(i, value.UTC().Format(storedTime))
	}
	return statement.BindNull(i)
}

func (s *sqlite) Execute(ctx context.Context, text string, args []any) (executed driver.Executed, err error) {
	err = s.run(ctx, func() error {
		statement, err := s.prepare(text, args)
		if err != nil {
			return err
		}
		before := s.conn.TotalChanges()
		err = statement.Exec()
		finalize(statement)
		if err != nil {
			return err
		}
		executed.LastID = new(s.conn.LastInsertRowID())
		if s.conn.TotalChanges() != before {
			executed.Rows = s.conn.Changes()
		}
		return nil
	})
	return executed, err
}

type sqliteCursor struct {
	s         *sqlite
	statement *sqlite3.Stmt
	columns   []driver.Column
}

func (s *sqlite) Query(ctx context.Context, text string, args []any) (driver.DatabaseCursor, error) {
	c := &sqliteCursor{s: s}
	err := s.run(ctx, func() (err error) {
		c.statement, err = s.prepare(text, args)
		return err
	})
	return c, err
}

// Columns are known after the first step, at which SQLite notices that the schema has changed.
func (c *sqliteCursor) Columns() []driver.Column { return c.columns }

func (c *sqliteCursor) Fetch(ctx context.Context, count int, take func([]any) error) (more bool, err error) {
	err = c.s.run(ctx, func() error {
		for range count {
			more = c.statement.Step()
			for i := len(c.columns); i < c.statement.ColumnCount(); i++ {
				c.columns = append(c.columns, driver.Column{Name: c.statement.ColumnName(i), Type: strings.ToUpper(c.statement.ColumnDeclType(i))})
			}
			if !more {
				return c.statement.Err()
			}
			if err := c.chargeRow(); err != nil {
				return err
			}
			row := make([]any, len(c.columns))
			for i := range row {
				row[i] = c.value(i)
			}
			if err := take(row); err != nil {
				return err
			}
		}
		return nil
	})
	return more, err
}

// chargeRow comes before the current row is copied out of SQLite.
func (c *sqliteCursor) chargeRow() error {
	if !c.s.pacer.mayGoOn() {
		return sqlite3.INTERRUPT
	}
	if c.s.borrower.Rows == nil {
		return nil
	}
	content := 0
	for i := range c.columns {
		switch c.statement.ColumnType(i) {
		case sqlite3.BLOB:
			content += len(c.statement.ColumnRawBlob(i))
		case sqlite3.TEXT:
			content += len(c.statement.ColumnRawText(i))
		}
	}
	return c.s.charge(c.s.borrower.Rows, driver.RowMemory(len(c.columns), content))
}

// value goes by the column's declared type for booleans and times, which SQLite does not have.
func (c *sqliteCursor) value(i int) any {
	switch declared := c.columns[i].Type; c.statement.ColumnType(i) {
	case sqlite3.INTEGER:
		if strings.HasPrefix(declared, "BOOL") {
			return c.statement.ColumnBool(i)
		}
		return c.statement.ColumnInt64(i)
	case sqlite3.FLOAT:
		return c.statement.ColumnFloat(i)
	case sqlite3.BLOB:
		return append([]byte{}, c.statement.ColumnRawBlob(i)...)
	case sqlite3.TEXT:
		if strings.HasPrefix(declared, "DATE") || strings.HasPrefix(declared, "TIMESTAMP") {
			return timeOrText(c.statement.ColumnText(i))
		}
		return c.statement.ColumnText(i)
	}
	return nil
}

func (c *sqliteCursor) Close() {
	if c.s.closed {
		return
	}
	// The library panics if SQLite runs out of memory.
	defer func() {
		if recover() != nil {
			c.s.abandon()
		}
	}()
	finalize(c.statement)
}

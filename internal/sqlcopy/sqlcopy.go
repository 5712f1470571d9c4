// Package sqlcopy copies a tenant's own database into an archive, and out of one into either dialect. All
// of its SQL runs as the tenant, so an archive can do nothing that a guest could not.
package sqlcopy

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/kilnhost/kiln/internal/archive"
	"github.com/kilnhost/kiln/internal/driver"
)

// The types of an archive's columns.
const (
	integer, float, numeric, boolean = "integer", "float", "numeric", "boolean"
	text, binary, instant, mixed     = "text", "bytes", "time", "mixed"
)

const fetchRows = 256

// session is a connection in a transaction.
type session struct {
	ctx     context.Context
	conn    driver.DatabaseConn
	dialect string
}

func (s session) either(postgres, sqlite string) string {
	if s.dialect == driver.Postgres {
		return postgres
	}
	return sqlite
}

// each visits a query's rows as they come. Visit must make no query.
func (s session) each(query string, args []any, visit func(row []any) error) error {
	cursor, err := s.conn.Query(s.ctx, query, args)
	if err != nil {
		return err
	}
	defer cursor.Close()
	for more := true; more && err == nil; {
		more, err = cursor.Fetch(s.ctx, fetchRows, visit)
	}
	return err
}

// objects decodes the JSON that each of a query's rows is.
func objects[T any](s session, query string, args ...any) (all []T, err error) {
	err = s.each(query, args, func(row []any) error {
		encoded, _ := row[0].(string)
		all = append(all, *new(T))
		return json.Unmarshal([]byte(encoded), &all[len(all)-1])
	})
	return all, err
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func quoteAll(names []string, spell func(string) string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = quote(spell(name))
	}
	return strings.Join(quoted, ", ")
}

// Source is one state of a database.
type Source struct {
	session
	database archive.Database
	tables   []archive.Table
}

// Describe begins a transaction that only reads, and reads the schema.
func Describe(ctx context.Context, conn driver.DatabaseConn, dialect string) (*Source, error) {
	if err := conn.Begin(ctx, driver.TxOptions{Isolation: "repeatable read", ReadOnly: true}); err != nil {
		return nil, err
	}
	s, err := describe(session{ctx, conn, dialect})
	if err != nil || s.table("kiln_migrations") == nil {
		return s, err
	}
	s.database.Applied, err = objects[archive.Applied](s.session,
		`SELECT `+s.either("json_build_object", "json_object")+`('plugin', plugin, 'name', name) FROM kiln_migrations ORDER BY applied_at, name`)
	return s, err
}

func describe(in session) (*Source, error) {
	s := &Source{session: in, database: archive.Database{Dialect: in.dialect}}
	if in.dialect == driver.Postgres {
		return s, s.describePostgres()
	}
	return s, s.describeSQLite()
}

// Empty reports whether there is nothing to copy.
func (s *Source) Empty() bool { return len(s.tables)+len(s.database.Objects) == 0 }

// table finds one whatever its case, as SQLite does, unless one has exactly the name.
func (s *Source) table(name string) *archive.Table {
	return find(s.tables, name, func(t *archive.Table) string { return t.Name })
}

func find[T any](all []T, name string, nameOf func(*T) string) (found *T) {
	for i := range all {
		if other := nameOf(&all[i]); other == name || found == nil && strings.EqualFold(other, name) {
			found = &all[i]
		}
	}
	return found
}

// Dump writes the schema and every row.
func (s *Source) Dump(out *archive.Writer) error {
	if err := out.Write(&s.database); err != nil {
		return err
	}
	for _, table := range s.tables {
		if err := out.Write(&table); err != nil {
			return err
		}
		columns, row := make([]string, len(table.Columns)), make(archive.Row, len(table.Columns))
		for i, column := range table.Columns {
			// An expression has no declared type, so SQLite's value comes as it is stored.
			columns[i] = s.either("", "+") + quote(column.Name)
		}
		// SQLite might otherwise read an index, in another order than the rows'.
		err := s.each(`SELECT `+strings.Join(columns, ", ")+` FROM `+quote(table.Name)+s.either("", " NOT INDEXED"), nil, func(values []any) error {
			for i, value := range values {
				row[i].Of = value
			}
			return out.Write(&row)
		})
		if err != nil {
			return blame(table.Name, err)
		}
	}
	return nil
}

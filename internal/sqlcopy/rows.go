package sqlcopy

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/kilnhost/kiln/internal/archive"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// An INSERT has about so many values and bytes.
const insertValues, insertBytes = 2000, 1 << 20

// rows copies the rows of table that come next in the archive, and then sets its counters.
func (l *loader) rows(table, into *archive.Table) error {
	var names []string
	var places []int
	for place, column := range table.Columns {
		if target := columnOf(into, column.Name); !target.Generated {
			names, places = append(names, quote(target.Name)), append(places, place)
		}
	}
	var values []any
	var tuples []string
	bytes := 0
	flush := func() error {
		if len(tuples) == 0 {
			return nil
		}
		ctx, cancel := context.WithTimeout(l.ctx, l.ScriptTime)
		defer cancel()
		_, err := l.conn.Execute(ctx, "INSERT INTO "+quote(into.Name)+" ("+strings.Join(names, ", ")+")"+
			l.either(" OVERRIDING SYSTEM VALUE", "")+" VALUES "+strings.Join(tuples, ", "), values)
		values, tuples, bytes = values[:0], tuples[:0], 0
		return err
	}
	err := archive.Each(l.in, func(row *archive.Row) error {
		if len(*row) != len(table.Columns) {
			return fault.New(fault.Invalid, "the row in line %d of the archive has %d values for %d columns", l.in.Line(), len(*row), len(table.Columns))
		}
		marks := make([]string, len(places))
		for i, place := range places {
			value := (*row)[place].Of
			switch value := value.(type) {
			case string:
				bytes += len(value)
			case []byte:
				bytes += len(value)
			case float64:
				if math.IsNaN(value) && l.dialect == driver.SQLite {
					return fault.New(fault.Precondition, "column %.200q has a NaN, which SQLite would store as NULL", table.Columns[place].Name)
				}
			}
			values = append(values, value)
			marks[i] = l.either(fmt.Sprint("$", len(values)), "?")
		}
		if tuples = append(tuples, "("+strings.Join(marks, ", ")+")"); len(values) < insertValues && len(tuples) < insertValues && bytes < insertBytes {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	if err != nil {
		return err
	}
	return l.count(table, into)
}

// count makes the database go on numbering after every number that the source had given out.
func (l *loader) count(table, into *archive.Table) (err error) {
	for _, column := range table.Columns {
		target := columnOf(into, column.Name)
		switch {
		case err != nil || !column.Serial && !target.Serial:
		case l.dialect == driver.Postgres:
			_, err = l.conn.Execute(l.ctx, `
				SELECT setval(pg_get_serial_sequence($1, $2), last) FROM (SELECT greatest($3::bigint, max(`+quote(target.Name)+`)) AS last FROM `+quote(into.Name)+`) given
				WHERE last > 0`, []any{quote(into.Name), target.Name, column.Last})
		case column.Last > 0:
			// Without AUTOINCREMENT there may be no such table, and SQLite goes by the rows.
			name := "'" + strings.ReplaceAll(into.Name, "'", "''") + "'"
			_, err = l.attempt(fmt.Sprintf(`DELETE FROM sqlite_sequence WHERE name = %s; INSERT INTO sqlite_sequence VALUES (%[1]s, %d)`, name, column.Last))
		}
	}
	return err
}

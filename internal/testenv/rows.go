package testenv

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"
	_ "github.com/ncruces/go-sqlite3/driver"
)

// Inspector looks into a store's tables from outside, whichever tables those are.
type Inspector struct {
	t      testing.TB
	db     *sql.DB
	schema string
	// Owned has the tables with a tenant column, and Shared the others.
	Owned, Shared []string
}

// Inspect opens a SQLite or PostgreSQL store that has been migrated.
func Inspect(t testing.TB, store string) *Inspector {
	t.Helper()
	i, driver := &Inspector{t: t, schema: "kiln."}, "pgx"
	tables := `SELECT table_name::text, bool_or(column_name = 'tenant')::integer FROM information_schema.columns WHERE table_schema = 'kiln' GROUP BY 1`
	if path, ok := strings.CutPrefix(store, "sqlite:"); ok {
		i.schema, driver, store = "", "sqlite3", "file:"+path
		tables = `SELECT t.name, max(c.name = 'tenant') FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' GROUP BY 1`
	}
	var err error
	if i.db, err = sql.Open(driver, store); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { i.db.Close() })
	for _, row := range i.Query(tables) {
		if table, owned, _ := strings.Cut(row, " "); owned == "1" {
			i.Owned = append(i.Owned, table)
		} else {
			i.Shared = append(i.Shared, table)
		}
	}
	return i
}

// Query returns each row as its values apart by spaces, sorted. Tables are named "kiln.TABLE".
func (i *Inspector) Query(query string, args ...any) (all []string) {
	i.t.Helper()
	rows, err := i.db.QueryContext(i.t.Context(), strings.ReplaceAll(query, "kiln.", i.schema), args...)
	if err != nil {
		i.t.Fatal(err)
	}
	defer rows.Close()
	columns, _ := rows.Columns()
	for rows.Next() && err == nil {
		values, into := make([]sql.NullString, len(columns)), make([]any, len(columns))
		for n := range values {
			into[n] = &values[n]
		}
		err = rows.Scan(into...)
		var row strings.Builder
		for _, value := range values {
			fmt.Fprint(&row, " ", value.String)
		}
		all = append(all, row.String()[1:])
	}
	if err != nil || rows.Err() != nil {
		i.t.Fatal(err, rows.Err())
	}
	slices.Sort(all)
	return all
}

// Rows returns a tenant's rows, and those that Kiln keeps about it, for each table that has some.
func (i *Inspector) Rows(tenant string) map[string][]string {
	i.t.Helper()
	found := map[string][]string{}
	for _, table := range i.Owned {
		if rows := i.Query(`SELECT * FROM kiln.`+table+` WHERE tenant = $1 OR tenant LIKE $1 || '/%'`, tenant); len(rows) > 0 {
			found[table] = rows
		}
	}
	return found
}

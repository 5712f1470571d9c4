package sqlcopy

import (
	_ "embed"

	"github.com/kilnhost/kiln/internal/archive"
	"github.com/kilnhost/kiln/primitives/fault"
)

//go:embed postgres_tables.sql
var postgresTables string

//go:embed postgres_objects.sql
var postgresObjects string

// uncopiable finds data that rows of plain tables in the first schema cannot stand for.
const uncopiable = `
	SELECT to_json(format('%s.%s', relnamespace::regnamespace, quote_ident(relname))) FROM pg_class c
	WHERE relkind IN ('r', 'p', 'f') AND relnamespace::regnamespace::text !~ '^(pg_|information_schema$)'
		AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'e')
		AND (relkind <> 'r' OR relnamespace::regnamespace::text IS DISTINCT FROM quote_ident(current_schema())
			OR EXISTS (SELECT FROM pg_inherits WHERE inhrelid = c.oid) OR NOT has_table_privilege(c.oid, 'SELECT'))
	UNION ALL SELECT '"a large object"' FROM pg_largeobject_metadata
	LIMIT 1`

func (s *Source) describePostgres() error {
	// A policy must make a read fail, and not hide rows from it.
	if _, err := s.conn.Execute(s.ctx, `SET LOCAL row_security = off`, nil); err != nil {
		return err
	}
	found, err := objects[string](s.session, uncopiable)
	if err != nil {
		return err
	} else if len(found) > 0 {
		return fault.New(fault.Precondition, "%s cannot be copied: only plain tables of the role's first schema can, without partitions or inheritance. Use pg_dump for this database", found[0])
	}
	if s.tables, err = objects[archive.Table](s.session, postgresTables); err != nil {
		return err
	}
	s.database.Objects, err = objects[archive.Object](s.session, postgresObjects)
	return err
}

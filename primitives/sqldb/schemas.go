package sqldb

import "github.com/kilnhost/kiln/primitives/outbox"

// Schemas returns the SQL of Kiln's own tables in a tenant's database, by name. It is for Kiln's own host,
// and no part of the compatible API.
func (*Service) Schemas(dialect string) map[string]string {
	events, _ := outbox.Schema(dialect) // The dialect is a database's.
	return map[string]string{"kiln_outbox": events, inboxTable: inboxSchema, migrationsTable: migrationsSchema}
}

// Plan visits the migrations that a dialect runs, in order. It is for Kiln's own host, and no part of the
// compatible API.
func (s *Service) Plan(migrations []Migration, dialect string, visit func(name, script, digest string)) error {
	steps, err := plan(migrations, Dialect(dialect), s.databases.Limits.StatementBytes)
	for _, step := range steps {
		visit(step.name, step.script, step.digest)
	}
	return err
}

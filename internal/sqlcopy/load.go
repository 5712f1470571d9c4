package sqlcopy

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/kilnhost/kiln/internal/archive"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// Target is an empty database. On SQLite its connection must ignore foreign keys.
type Target struct {
	Conn    driver.DatabaseConn
	Dialect string
	// Schemas has the SQL of Kiln's own tables in the dialect, by name.
	Schemas map[string]string
	// Migrations returns those in the dialect that match what a plugin has applied to the source.
	Migrations func(plugin string, applied []string) ([]Migration, error)
	// ScriptTime bounds each statement that comes from the archive.
	ScriptTime time.Duration
}

// Migration is one that is ready to run.
type Migration struct{ Name, Script, Digest string }

const (
	// maxTables bounds what a load holds in memory.
	maxTables = 10_000
	// constraint and foreignKey are the kinds of objects that SQLite keeps in a table's own SQL.
	constraint, foreignKey = "constraint", "foreign key"
)

// early has the kinds of objects that a table may need.
var early = []string{"extension", "type", "sequence", "function"}

type loader struct {
	session
	Target
	in     *archive.Reader
	source *archive.Database
	// made is what the migrations made.
	made *Source
	// ran has the migrations to record, by plugin.
	ran map[string][]Migration
	// aside has what would fire on a row or refuse it, until all are in.
	aside []archive.Object
	// references are the foreign keys of tables that were made from their description.
	references []archive.Object
}

// Load fills a database with the tables that come next in the archive, in a transaction that it leaves open.
//
// SQLite's own SQL makes it again exactly. Otherwise the plugins' migrations make what they can, since they are
// written for the dialect, and the rest is made from its description. Rows that do not fit are a failure, and
// any other loss is a note.
func Load(ctx context.Context, in *archive.Reader, source *archive.Database, target Target) error {
	if source.Dialect != driver.Postgres && source.Dialect != driver.SQLite {
		return fault.New(fault.Invalid, "the archive's dialect is %.32q", source.Dialect)
	}
	l := &loader{session: session{ctx, target.Conn, target.Dialect}, Target: target, in: in, source: source, ran: map[string][]Migration{}}
	if err := target.Conn.Begin(ctx, driver.TxOptions{}); err != nil {
		return err
	}
	for _, step := range []func() error{l.begin, l.migrate, l.clear, func() error { return l.makeObjects(true) }, l.tables, l.reopenOutbox, l.restore, l.checkKeys, l.record} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) sameDialect() bool { return l.source.Dialect == l.dialect }

func blame(table string, err error) error {
	if f := fault.From(err); f != nil {
		return fault.Wrap(f.Code, f.Cause, "table %.200q: %s", table, f.Message)
	}
	return nil
}

func (l *loader) script(sql string) error {
	ctx, cancel := context.WithTimeout(l.ctx, l.ScriptTime)
	defer cancel()
	return l.conn.Script(ctx, sql)
}

// attempt runs scripts, all or none. It returns the database's refusal apart from a failure of the load.
func (l *loader) attempt(scripts ...string) (refusal, err error) {
	if _, err := l.conn.Execute(l.ctx, `SAVEPOINT kiln_attempt`, nil); err != nil {
		return nil, err
	}
	for i := 0; i < len(scripts) && refusal == nil; i++ {
		refusal = l.script(scripts[i])
	}
	if errors.Is(refusal, fault.Unavailable) {
		return nil, refusal
	} else if refusal != nil {
		_, err = l.conn.Execute(l.ctx, `ROLLBACK TO kiln_attempt`, nil)
	}
	if err == nil {
		_, err = l.conn.Execute(l.ctx, `RELEASE kiln_attempt`, nil)
	}
	return refusal, err
}

// reopenOutbox makes the outbox's rows pending again that were relayed after the store's snapshot, since the archive lacks
// their jobs. Relaying a row twice is safe. A database with no outbox refuses the statement.
func (l *loader) reopenOutbox() error {
	since := "'" + l.in.Tenant.ExportedAt.UTC().Format(time.RFC3339Nano) + "'"
	late := "settled_at >= " + since
	if l.dialect == driver.SQLite {
		late = "julianday(settled_at) >= julianday(" + since + ")"
	}
	_, err := l.attempt(`UPDATE kiln_outbox SET state = 'pending', settled_at = NULL WHERE state = 'done' AND ` + late)
	return err
}

func (l *loader) begin() error {
	if l.dialect == driver.SQLite {
		return nil
	}
	return l.script(`SET LOCAL check_function_bodies = off`)
}

// checkKeys does for SQLite what PostgreSQL did as each foreign key was made.
func (l *loader) checkKeys() error {
	if l.dialect == driver.Postgres {
		return nil
	}
	broken, err := objects[string](l.session, `SELECT json_quote("table") FROM pragma_foreign_key_check LIMIT 1`)
	if len(broken) > 0 {
		return blame(broken[0], fault.New(fault.Precondition, "a row refers to one that does not exist"))
	} else if errors.Is(err, fault.Invalid) {
		l.in.Note("The SQL foreign keys could not be checked: %s.", fault.From(err).Message)
		return nil
	}
	return err
}

func (l *loader) migrate() (err error) {
	var order []string
	applied := map[string][]string{}
	for _, a := range l.source.Applied {
		if applied[a.Plugin] == nil {
			order = append(order, a.Plugin)
		}
		applied[a.Plugin] = append(applied[a.Plugin], a.Name)
	}
	if l.sameDialect() && l.dialect == driver.SQLite {
		order = nil
	}
	for _, plugin := range order {
		migrations, err := l.Migrations(plugin, applied[plugin])
		if err != nil {
			return err
		}
		var scripts []string
		for _, m := range migrations {
			for _, table := range slices.Sorted(maps.Keys(l.Schemas)) {
				if strings.Contains(m.Script, table) && !strings.Contains(m.Script, "TABLE "+table) {
					scripts = append(scripts, l.Schemas[table])
				}
			}
			scripts = append(scripts, m.Script, l.either(`RESET search_path`, `SELECT 1`))
		}
		refusal, err := l.attempt(scripts...)
		if err != nil {
			return err
		} else if refusal != nil {
			l.in.Note("The migrations of plugin %q do not run on %s (%s), so its tables are made from their description. The migrations count as applied.",
				plugin, l.dialect, fault.From(refusal).Message)
		}
		l.ran[plugin] = migrations
	}
	l.made, err = describe(l.session)
	return err
}

// clear sets aside the triggers, rules and foreign keys that the migrations made, and drops their rows.
func (l *loader) clear() error {
	for _, o := range l.made.database.Objects {
		drop := map[string]string{
			"trigger":  `DROP TRIGGER ` + quote(o.Name) + l.either(` ON `+quote(o.Table), ""),
			"rule":     `DROP RULE ` + quote(o.Name) + ` ON ` + quote(o.Table),
			foreignKey: `ALTER TABLE ` + quote(o.Table) + ` DROP CONSTRAINT ` + quote(o.Name),
		}[o.Kind]
		if drop == "" {
			continue
		}
		if err := l.script(drop); err != nil {
			return err
		}
		l.aside = append(l.aside, o)
	}
	for _, table := range l.made.tables {
		if err := l.script(`DELETE FROM ` + quote(table.Name)); err != nil {
			return blame(table.Name, err)
		}
	}
	return nil
}

func (l *loader) tables() error {
	count := 0
	return archive.Each(l.in, func(table *archive.Table) error {
		if count++; count > maxTables || len(table.Columns) == 0 {
			return fault.New(fault.Limit, "the archive has a table without columns, or more than %d tables", maxTables)
		}
		into, err := l.makeTable(table)
		if err == nil {
			err = l.rows(table, into)
		}
		return blame(table.Name, err)
	})
}

// restore makes what comes after the rows.
func (l *loader) restore() error {
	for _, o := range l.aside {
		if err := l.script(o.SQL); err != nil {
			return blame(o.Table, err)
		}
	}
	if err := l.makeObjects(false); err != nil {
		return err
	}
	for _, o := range l.references {
		if err := l.makeObject(o, o.SQL); err != nil {
			return err
		}
	}
	return nil
}

// makeObjects makes those, before the tables or after, that the migrations have not.
func (l *loader) makeObjects(before bool) error {
	now, err := describe(l.session)
	if err != nil {
		return err
	}
	key := func(o archive.Object) [3]string {
		return [3]string{o.Kind, strings.ToLower(o.Name), strings.ToLower(o.Table)}
	}
	exists := map[[3]string]bool{}
	for _, o := range now.database.Objects {
		exists[key(o)] = o.Kind != "sequence" // Its SQL also sets its value.
	}
	for _, o := range l.source.Objects {
		// Across dialects constraints go with their table, and Kiln's tables have their own indexes.
		theirs := !l.sameDialect() && (o.Kind == constraint || o.Kind == foreignKey || o.Kind == "index" && l.Schemas[o.Table] != "" && strings.HasPrefix(o.Name, o.Table))
		if slices.Contains(early, o.Kind) != before || exists[key(o)] || theirs {
			continue
		}
		sql := o.SQL
		if !l.sameDialect() {
			sql = l.translateIndex(o)
		}
		if err := l.makeObject(o, sql); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) makeObject(o archive.Object, sql string) error {
	why := "only its own SQL can say what it is"
	if sql != "" {
		refusal, err := l.attempt(sql)
		if refusal == nil {
			return err
		}
		why = fault.From(refusal).Message
	}
	l.in.Note("The SQL %.20s %.200q is left out: %s. Make it again if the tenant needs it.", o.Kind, o.Name, why)
	return nil
}

// record marks the migrations of this dialect as applied, beside the source's.
func (l *loader) record() error {
	for plugin, migrations := range l.ran {
		for _, m := range migrations {
			if _, err := l.conn.Execute(l.ctx, `INSERT INTO kiln_migrations (plugin, name, digest, applied_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
				[]any{plugin, m.Name, m.Digest, time.Now()}); err != nil {
				return err
			}
		}
	}
	return nil
}

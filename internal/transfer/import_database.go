package transfer

import (
	"path"
	"slices"

	"github.com/kilnhost/kiln/internal/archive"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/sqlcopy"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/sqldb"
	"github.com/kilnhost/kiln/tenants"
)

func (im *importer) wantsTables() bool {
	return im.in.Tenant.HasDatabase && !im.goesWithout(tenants.PartSQL)
}

func (im *importer) checkDatabase() error {
	if im.wantsTables() && im.Shared && im.options.DatabaseURL == "" {
		return fault.New(fault.NotConfigured, "the archive has SQL tables, and on PostgreSQL a tenant has no database until it is given one: "+
			"name an empty one with --database, or import --without sql")
	}
	return nil
}

// attach comes first, so that a database that will not do costs no long wait.
func (im *importer) attach() error {
	if im.options.DatabaseURL == "" {
		return nil
	}
	if err := im.Backend.Tenant(im.tenant.Name).SQL().Attach(im.ctx, sqldb.AttachRequest{URL: im.options.DatabaseURL}); err != nil || !im.wantsTables() {
		return err
	}
	found, err := im.ownTables(im.tenant.Name)
	if len(found) > 0 {
		return fault.New(fault.Precondition, "the database in --database is not empty, and an import overwrites nothing; to use it as it is, import --without sql")
	}
	return err
}

// tables leaves its transaction for [importer.finish] to commit.
func (im *importer) tables() error {
	return archive.Each(im.in, func(source *archive.Database) error {
		if !im.wantsTables() {
			return archive.Each(im.in, func(*archive.Table) error { return archive.Each(im.in, func(*archive.Row) error { return nil }) })
		}
		if err := require(im.database == nil, "the archive has two databases"); err != nil {
			return err
		}
		sql := im.Backend.Services().SQL
		db, err := sql.Databases().Find(im.ctx, driver.DatabaseName{Tenant: im.tenant.Name})
		if err != nil {
			return err
		}
		conn, err := im.dial(im.ctx, db.Location)
		if err != nil {
			return inDatabase(err)
		}
		im.database = conn
		return inDatabase(sqlcopy.Load(im.ctx, im.in, source, sqlcopy.Target{
			Conn: conn, Dialect: db.Dialect, Schemas: sql.Schemas(db.Dialect), ScriptTime: im.limits.SQL.MigrationTime,
			Migrations: func(plugin string, applied []string) ([]sqlcopy.Migration, error) {
				return im.migrations(plugin, applied, source.Dialect, db.Dialect)
			},
		}))
	})
}

// migrations returns those in the dialect to of the version that got furthest, among the plugin's whose own
// in the dialect from have all been applied.
func (im *importer) migrations(plugin string, applied []string, from, to string) (chosen []sqlcopy.Migration, err error) {
	if !slices.ContainsFunc(im.rollouts, func(p archive.Plugin) bool { return p.Name == plugin }) {
		return nil, nil
	}
	sql, furthest := im.Backend.Services().SQL, 0
	for cursor, more := "", true; more; more = cursor != "" {
		page, err := im.Control.Versions(im.ctx, im.tenant.Name, plugin, cursor)
		if err != nil {
			return nil, err
		}
		for _, version := range page.Versions {
			files, err := im.migrationFiles(version)
			if err != nil {
				return nil, err
			}
			ran, whole, steps := 0, true, []sqlcopy.Migration{}
			err = inTurn(func() error {
				return sql.Plan(files, from, func(name, _, _ string) { ran, whole = ran+1, whole && slices.Contains(applied, name) })
			}, func() error {
				return sql.Plan(files, to, func(name, script, digest string) {
					steps = append(steps, sqlcopy.Migration{Name: name, Script: script, Digest: digest})
				})
			})
			if err == nil && whole && ran > furthest {
				chosen, furthest = steps, ran
			}
		}
		cursor = page.Cursor
	}
	return chosen, nil
}

func (im *importer) migrationFiles(version plugins.Version) (files []sqldb.Migration, err error) {
	room := int64(plugins.MaxUploadBytes)
	for _, file := range version.Files {
		if !plugins.IsMigration(file.Name) {
			continue
		}
		if room -= file.Size; room < 0 {
			return nil, fault.New(fault.Limit, "the migrations of plugin %q are larger than an upload may be", version.Plugin)
		}
		content, err := im.Control.File(im.ctx, im.tenant.Name, file)
		if err != nil {
			return nil, err
		}
		files = append(files, sqldb.Migration{Name: path.Base(file.Name), Content: content})
	}
	return files, nil
}

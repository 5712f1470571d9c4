package transfer

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/sqlcopy"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

const (
	// purgeWait is how long an import waits for a deletion, such as that of the import before it.
	purgeWait = time.Minute
	// hearing outlasts the time in which every host hears that a tenant no longer serves.
	hearing = 1500 * time.Millisecond
)

// claim makes the tenant, which does not serve yet. A failure from here on purges it, so the default tenant
// must be empty: before, and again once nothing can be added to it.
func (im *importer) claim(name string) error {
	existing, err := im.Control.Tenant(im.ctx, name)
	for began := time.Now(); err == nil && existing.State == tenants.Deleting && time.Since(began) < purgeWait; {
		time.Sleep(100 * time.Millisecond)
		existing, err = im.Control.Tenant(im.ctx, name)
	}
	if err == nil {
		err = inTurn(func() error { return control.CheckImportable(&existing) }, func() error { return im.checkEmpty(name) })
	}
	if err != nil && !errors.Is(err, fault.NotFound) {
		return err
	}
	var before tenants.Tenant
	if im.tenant, before, err = im.Control.BeginImport(im.ctx, name); err != nil {
		return err
	}
	if im.settings = tenants.DefaultSettings(); before.State == tenants.Deleted {
		return nil
	}
	im.settings = before.Settings
	if im.Shared {
		time.Sleep(hearing)
	}
	if err := im.checkEmpty(name); err != nil {
		return errors.Join(err, im.restore(before))
	}
	return nil
}

func (im *importer) restore(before tenants.Tenant) error {
	ctx, cancel := lateContext(im.ctx)
	defer cancel()
	return im.Control.EndImport(ctx, &im.tenant, func(t *tenants.Tenant) { *t = before })
}

// bookkeeping are the tables that a purge empties, and in which a tenant with no data can have rows.
var bookkeeping = []string{"job_tallies", "turns", "budgets", "blob_chunks", "stream_records", "stream_heads", "log_heads", "usage", "audit", "activity"}

func (im *importer) checkEmpty(name string) error {
	tables := []string{"versions", "streams", "attachments"}
	for _, rows := range control.PurgedRows() {
		if !slices.Contains(bookkeeping, rows.Table) && !slices.Contains(tables, rows.Table) {
			tables = append(tables, rows.Table)
		}
	}
	var found []string
	err := im.store().Snapshot(im.ctx, func(rows control.Snapshot) error {
		look := func(what, from string, args ...any) error {
			return rows(`SELECT 1 FROM kiln.`+from+` LIMIT 1`, args, []any{new(int)}, func() error {
				found = append(found, what)
				return nil
			})
		}
		err := errors.Join(look("budgets", `budgets WHERE tenant = $1 AND NOT host`, name),
			look("inbox", `kv WHERE tenant = $1 AND key LIKE '`+inboxPrefix+`%'`, driver.HostSpace(name)))
		for _, table := range tables {
			err = errors.Join(err, look(table, table+` WHERE tenant = $1`, name))
		}
		return err
	})
	if err == nil && len(found) == 0 {
		found, err = im.ownTables(name)
	}
	if err == nil && len(found) > 0 {
		return fault.New(fault.Precondition, "tenant %q has data (%.200s), and an import overwrites nothing; choose another name with --tenant", name, strings.Join(found, ", "))
	}
	return err
}

func (im *importer) ownTables(name string) ([]string, error) {
	db, err := im.Backend.Services().SQL.Databases().Find(im.ctx, driver.DatabaseName{Tenant: name})
	if errors.Is(err, fault.NotConfigured) || err == nil && db.Unmade() {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	conn, err := im.dial(im.ctx, db.Location)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	if source, err := sqlcopy.Describe(im.ctx, conn, db.Dialect); err != nil || source.Empty() {
		return nil, err
	}
	return []string{"SQL tables"}, nil
}

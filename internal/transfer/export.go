package transfer

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/kilnhost/kiln/internal/archive"
	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/sqlcopy"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

type exporter struct {
	*Host
	// began is before either snapshot.
	began   time.Time
	ctx     context.Context
	tenant  string
	without []tenants.Part
	rows    control.Snapshot
	out     *archive.Writer
	// database is nil if the tenant has none.
	database *sqlcopy.Source
}

// Export writes a tenant's archive. If it fails, the archive ends by saying why.
func (h *Host) Export(ctx context.Context, tenant string, options tenants.ExportOptions, to io.Writer) error {
	e := &exporter{Host: h, ctx: ctx, tenant: tenant, without: options.Without, out: archive.NewWriter(to)}
	err := e.run()
	return errors.Join(err, e.out.Close(err))
}

func (e *exporter) run() error {
	conn, dialect, err := e.openDatabase()
	if err != nil {
		return err
	}
	if conn != nil {
		defer conn.Close()
	}
	e.began = time.Now().UTC()
	err = e.store().Snapshot(e.ctx, func(rows control.Snapshot) (err error) {
		if e.rows = rows; conn != nil { // The two snapshots begin as close together as they can.
			if e.database, err = sqlcopy.Describe(e.ctx, conn, dialect); err != nil {
				return inDatabase(err)
			}
		}
		return inTurn(e.header, e.tokens, e.settings, e.files, e.plugins, e.keys, e.inbox, e.queues, e.jobs, e.dedups,
			e.credentials, e.budgets, e.schedules, e.blobs, e.streams, e.logs, e.usage, e.audit, e.attachments)
	})
	if err != nil || !e.hasDatabase() {
		return err
	}
	return inDatabase(e.database.Dump(e.out))
}

func (e *exporter) hasDatabase() bool { return e.database != nil && !e.database.Empty() }

func inDatabase(err error) error {
	f := fault.From(err)
	if f == nil || strings.Contains(f.Message, "the archive") {
		return f.Err()
	}
	return fault.Wrap(f.Code, f.Cause, "the tenant's database: %s; --without sql leaves it out", f.Message)
}

// openDatabase returns no connection if there is nothing to copy.
func (e *exporter) openDatabase() (conn driver.DatabaseConn, dialect string, err error) {
	if slices.Contains(e.without, tenants.PartSQL) {
		return nil, "", nil
	}
	db, err := e.Backend.Services().SQL.Databases().Find(e.ctx, driver.DatabaseName{Tenant: e.tenant})
	if errors.Is(err, fault.NotConfigured) || err == nil && db.Unmade() {
		return nil, "", nil
	} else if err != nil {
		return nil, "", err
	}
	conn, err = e.dial(e.ctx, db.Location)
	return conn, db.Dialect, inDatabase(err)
}

// each writes a record for each row of a query whose $1 is the tenant. Finish, which may be nil, completes it.
func (e *exporter) each(query string, record any, dest []any, finish func() error) error {
	return e.rows(query, []any{e.tenant}, dest, func() error {
		if finish != nil {
			if err := finish(); err != nil {
				return err
			}
		}
		return e.out.Write(record)
	})
}

func (e *exporter) header() error {
	found, err := gather(e.rows, `SELECT settings FROM kiln.tenants WHERE name = $1 AND state IN ('active', 'suspended')`, []any{e.tenant},
		func(s *archive.Settings) []any {
			return []any{control.SettingsColumn{Tenant: &e.tenant, Settings: &s.Settings}}
		})
	if err != nil {
		return err
	} else if len(found) == 0 {
		return fault.New(fault.NotFound, "there is no tenant %q", e.tenant)
	}
	if err := e.out.Write(&archive.Tenant{Name: e.tenant, ExportedAt: e.began, Kiln: e.Version, HasDatabase: e.hasDatabase()}); err != nil {
		return err
	}
	for _, part := range e.without {
		if err := e.out.Note("The export was made without %s.", part); err != nil {
			return err
		}
	}
	if slices.Contains(e.without, tenants.PartSettings) {
		return nil
	}
	return e.out.Write(&found[0])
}

func (e *exporter) attachments() error {
	var source string
	return e.rows(`SELECT source FROM kiln.attachments WHERE tenant = $1 AND source <> '' ORDER BY source`, []any{e.tenant}, []any{&source}, func() error {
		return e.out.Note("Outbox source %q is left out, because its URL holds a password. Attach it again with `kiln outbox attach`.", source)
	})
}

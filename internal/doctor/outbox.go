package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// databases returns those of the tenant's that exist, by source.
func (p *patient) databases(ctx context.Context) (map[string]driver.Location, error) {
	all, folder := map[string]driver.Location{}, ""
	if path, isFile := strings.CutPrefix(p.Config.Store, "sqlite:"); p.Host != nil {
		folder = p.Host.SQLFolder
	} else if isFile {
		folder = cmp.Or(p.Config.SQL.Folder, path+".tenants")
	}
	file := filepath.Join(folder, p.tenant+".db")
	if _, err := os.Stat(file); folder != "" && err == nil {
		all[""] = driver.Location{Dialect: driver.SQLite, Address: file}
	}
	attached, err := p.store.Attachments(ctx, driver.DatabaseName{Tenant: p.tenant}, listPage)
	for _, a := range attached {
		if a.Tenant == p.tenant {
			all[a.Source] = driver.Location{Dialect: driver.Postgres, Address: a.URL}
		}
	}
	return all, err
}

func (p *patient) outboxes(ctx context.Context) error {
	databases, err := p.databases(ctx)
	for source, at := range databases {
		what, flag, names := "The tenant's database", "", []string{}
		if source != "" {
			what, flag, names = fmt.Sprintf("Outbox source %q", source), " --source", []string{source}
		}
		switch failed, err := p.failedRows(ctx, at); {
		case err != nil:
			p.fail(source, "The operator must check its server, and attach it again if its address or password has changed.",
				"%s cannot be read: %s", what, fault.From(err).Message)
		case failed > 0:
			p.warn(source, p.command("outbox status"+flag, names...)+" shows why. Correct the rows and requeue them, or discard them.",
				"%s has outbox rows that could not be relayed, and that hold back the later rows of their keys: %d.", what, failed)
		}
	}
	return err
}

func (p *patient) failedRows(ctx context.Context, at driver.Location) (count int64, err error) {
	limits := p.Config.Limits.SQL.WithDefaults()
	conn, err := p.store.DialDatabase(ctx, at, driver.DatabaseBounds{
		StatementTime: checkTimeout, TransactionTime: checkTimeout, RowBytes: limits.RowBytes, FileBytes: limits.FileBytes, MemoryBytes: limits.MemoryBytes,
	})
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	has := `SELECT count(to_regclass('kiln_outbox'))`
	if at.Dialect == driver.SQLite {
		has = `SELECT count(*) FROM sqlite_schema WHERE name = 'kiln_outbox'`
	}
	if err := conn.Begin(ctx, driver.TxOptions{ReadOnly: true}); err != nil {
		return 0, err
	}
	for _, query := range []string{has, `SELECT count(*) FROM kiln_outbox WHERE state = 'failed'`} {
		cursor, err := conn.Query(ctx, query, nil)
		if err != nil {
			return 0, err
		}
		_, err = cursor.Fetch(ctx, 1, func(row []any) error {
			count, _ = row[0].(int64)
			return nil
		})
		if cursor.Close(); err != nil || count == 0 {
			return 0, err
		}
	}
	return count, nil
}

package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/tenants"
)

var _ control.TransferStore = (*Store)(nil)

// adapt gives values their stored form, as parameters or as what is scanned into.
func adapt(values []any) []any {
	adapted := make([]any, len(values))
	for i, value := range values {
		switch value := value.(type) {
		case time.Time:
			adapted[i] = micros(value)
		case *time.Time:
			adapted[i] = instant{value}
		case []string:
			encoded, _ := json.Marshal(value) // Strings always encode.
			adapted[i] = string(encoded)
		case []byte:
			if value != nil {
				adapted[i] = value
			}
		default:
			adapted[i] = value
		}
	}
	return adapted
}

// Snapshot implements [control.TransferStore]. A file is read on a connection of its own. A store in memory
// has only one, so everything else waits.
func (s *Store) Snapshot(ctx context.Context, read func(control.Snapshot) error) error {
	idle := s.readers
	if s.lock != nil {
		reader, release, err := OpenReader(ctx, strings.TrimSuffix(s.lock.Path(), ".lock"))
		if err != nil {
			return classify(err)
		}
		defer release()
		idle = reader.readers
	}
	return s.transact(ctx, idle, "BEGIN", func(tx *tx) error {
		if _, err := tx.get(`SELECT 1 FROM tenants LIMIT 1`, nil, new(int)); err != nil {
			return err
		}
		return read(func(query string, args, dest []any, visit func() error) error {
			dest = adapt(dest)
			return classify(tx.each(fromPostgres.Replace(query), adapt(args), func(rows *sql.Rows) error {
				if err := cmp.Or(ctx.Err(), rows.Scan(dest...)); err != nil {
					return err
				}
				return visit()
			}))
		})
	})
}

// Load implements [control.TransferStore].
func (s *Store) Load(ctx context.Context, tenant *tenants.Tenant, statements []control.Statement) error {
	return s.writeWeighted(ctx, tenant.Name, len(statements), func(tx *tx) error {
		held, err := tx.get(`SELECT 1 FROM tenants WHERE name = ? AND state = 'importing' AND created_at = ?`, []any{tenant.Name, micros(tenant.CreatedAt)}, new(int))
		if !held {
			return cmp.Or(err, control.ImportEnded(tenant.Name))
		}
		for _, statement := range statements {
			_, err := tx.exec(fromPostgres.Replace(cmp.Or(statement.SQLite, statement.SQL)), adapt(statement.Args)...)
			if errors.Is(err, sqlite3.CONSTRAINT) {
				return control.Contradiction(err)
			} else if err != nil {
				return err
			}
		}
		return nil
	})
}

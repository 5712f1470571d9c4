package postgres

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/tenants"
)

var _ control.TransferStore = (*Store)(nil)

// adapt gives instants the form of parameters, or of what is scanned into.
func adapt(values []any) []any {
	adapted := make([]any, len(values))
	for i, value := range values {
		switch value := value.(type) {
		case time.Time:
			adapted[i] = nullable(value)
		case *time.Time:
			adapted[i] = instant{value}
		default:
			adapted[i] = value
		}
	}
	return adapted
}

// Snapshot implements [control.TransferStore]. Its reader sets its pace, so the server's timeouts are off.
func (s *Store) Snapshot(ctx context.Context, read func(control.Snapshot) error) error {
	var failure error
	err := s.withConnection(ctx, func(conn *pgxpool.Conn) error {
		tx, err := conn.BeginTx(ctx, pgx.TxOptions{BeginQuery: `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
			SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = '1h'; SELECT FROM kiln.tenants LIMIT 1`})
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback(ctx) }() // If it fails, the pool drops the connection.
		failure = read(func(query string, args, dest []any, visit func() error) error {
			rows, err := tx.Query(ctx, query, adapt(args)...)
			if err == nil {
				_, err = pgx.ForEachRow(rows, adapt(dest), visit)
			}
			return classify(err)
		})
		return nil
	})
	return errors.Join(err, failure)
}

// Load implements [control.TransferStore].
func (s *Store) Load(ctx context.Context, tenant *tenants.Tenant, statements []control.Statement) error {
	return s.write(ctx, func(tx *transaction) error {
		held, err := tx.Exec(ctx, `SELECT FROM kiln.tenants WHERE name = $1 AND state = 'importing' AND created_at = $2 FOR NO KEY UPDATE`, tenant.Name, tenant.CreatedAt)
		if err != nil {
			return err
		} else if held.RowsAffected() == 0 {
			return control.ImportEnded(tenant.Name)
		}
		var b pgx.Batch
		for _, statement := range statements {
			b.Queue(statement.SQL, adapt(statement.Args)...)
		}
		err = tx.SendBatch(ctx, &b).Close()
		if state := sqlState(err); strings.HasPrefix(state, "22") || strings.HasPrefix(state, "23") {
			return control.Contradiction(err)
		}
		return err
	})
}

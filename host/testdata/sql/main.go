// Command sql is a guest that tries package sqldb. A request's path names what to do.
package main

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"net/http"
	"path"
	"time"

	"github.com/kilnhost/kiln/sdk/go/kiln"
	"github.com/kilnhost/kiln/sdk/go/sqldb"
)

var db = sqldb.Open()

const series = `WITH RECURSIVE series (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM series WHERE i < $1) `

var tries = map[string]func(ctx context.Context) (any, error){
	"dialect": func(ctx context.Context) (any, error) { return sqldb.GetDialect(ctx) },
	"values":  values,
	"stream":  stream,
	"count": func(ctx context.Context) (any, error) {
		var n int
		err := db.QueryRowContext(ctx, `SELECT count(*) FROM t`).Scan(&n)
		return n, err
	},
	"execute": func(ctx context.Context) (any, error) {
		_, err := db.ExecContext(ctx, `INSERT INTO t VALUES (0)`)
		return sqldb.State(err), err
	},
	"returning": func(ctx context.Context) (any, error) {
		var n int
		err := db.QueryRowContext(ctx, series+`INSERT INTO t SELECT i FROM series RETURNING 7`, 1000).Scan(&n)
		return n, err
	},
	"read-only": func(ctx context.Context) (any, error) {
		tx, err := db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
		if err != nil {
			return "not begun", err
		}
		_, err = tx.ExecContext(ctx, `DELETE FROM t`)
		return "begun", err
	},
	"leak": leak,
	"spin": func(ctx context.Context) (any, error) {
		for _, _ = leak(ctx); ; {
		}
	},
	"record": record,
	"append": func(ctx context.Context) (any, error) {
		return nil, sqldb.Transact(ctx, db, func(tx *sql.Tx) error {
			_, err := sqldb.AddEvent(ctx, tx, sqldb.Event{Stream: "events", ID: "e1", Key: "k", Payload: []byte("p")})
			return err
		})
	},
}

func values(ctx context.Context) (any, error) {
	insert, err := db.PrepareContext(ctx, `INSERT INTO v VALUES ($1, $2, $3, $4, $5, $6, $7)`)
	if err != nil {
		return nil, err
	}
	defer insert.Close()
	if _, err := insert.ExecContext(ctx, true, uint8(7), 1.5, "✓", []byte{}, time.Unix(1, 2000), sql.NullString{}); err != nil {
		return nil, err
	}
	row := make([]any, 7)
	err = db.QueryRowContext(ctx, `SELECT * FROM v`).Scan(&row[0], &row[1], &row[2], &row[3], &row[4], &row[5], &row[6])
	return fmt.Sprintf("%#v", row), err
}

// stream reads more than the guest's memory holds.
func stream(ctx context.Context) (any, error) {
	rows, err := db.QueryContext(ctx, series+`SELECT $2 || '' FROM series`, 5000, fmt.Sprintf("%10000s", ""))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	total := 0
	for rows.Next() {
		var text string
		if err := rows.Scan(&text); err != nil {
			return nil, err
		}
		total += len(text)
	}
	return total, rows.Err()
}

// leak leaves a transaction open, with a write and a cursor.
func leak(context.Context) (any, error) {
	tx, err := db.Begin()
	if err != nil {
		return nil, err
	}
	if _, err := tx.Exec(`DELETE FROM t`); err != nil {
		return nil, err
	}
	_, err = tx.Query(series+`SELECT i FROM series`, 100_000)
	return nil, err
}

func record(ctx context.Context) (first any, err error) {
	err = sqldb.Transact(ctx, db, func(tx *sql.Tx) (err error) {
		first, err = sqldb.RecordMessage(ctx, tx, "test", "m1")
		return err
	})
	return first, err
}

func init() {
	kiln.HandleHTTP(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		result, err := tries[path.Base(r.URL.Path)](r.Context())
		fmt.Fprintf(w, "%v %v", result, err)
	}))
	kiln.HandleMessage("news", func(ctx context.Context, _ *kiln.Message) error {
		_, err := record(ctx)
		slog.Info(fmt.Sprint("heard: ", err))
		return nil
	})
}

func main() {}

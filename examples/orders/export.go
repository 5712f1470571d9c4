package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"net/http"
	"slices"

	"github.com/kilnhost/kiln/sdk/go/kiln"
	"github.com/kilnhost/kiln/sdk/go/sqldb"
)

const maxParts = 100

// part is one customer's line of an export.
type part struct {
	Customer string `json:"customer"`
	Orders   int64  `json:"orders"`
	Cents    int64  `json:"cents"`
	Error    string `json:"error,omitempty"`
}

// startExport fans out: the count of parts and a job for each commit together.
func startExport(w http.ResponseWriter, r *http.Request) {
	var request struct{ Customers []string }
	err := decode(w, r, &request)
	customers := slices.Compact(slices.Sorted(slices.Values(request.Customers)))
	if err != nil || len(customers) == 0 || len(customers) > maxParts || slices.ContainsFunc(customers, func(c string) bool { return !validName(c) }) {
		http.Error(w, `send 1 to 100 customers, as in {"customers": ["c1", "c2"]}`, http.StatusBadRequest)
		return
	}
	ctx, id := r.Context(), rand.Text()
	err = sqldb.Transact(ctx, db, func(tx *sql.Tx) error {
		for _, customer := range customers {
			// The notice of a dead job has its metadata, and not its payload.
			event := sqldb.Event{Queue: "export-parts", Metadata: map[string]string{"export": id, "customer": customer}}
			if _, err := sqldb.AddEvent(ctx, tx, event); err != nil {
				return err
			}
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO exports (id, remaining) VALUES ($1, $2)`, id, len(customers))
		return err
	})
	if err != nil {
		fail(w, err)
		return
	}
	answerID(w, http.StatusAccepted, id)
}

func exportPart(ctx context.Context, job *kiln.Job) error {
	p := part{Customer: job.Metadata["customer"]}
	if err := db.QueryRowContext(ctx, `SELECT count(*), coalesce(sum(cents), 0) FROM orders WHERE customer = $1`, p.Customer).Scan(&p.Orders, &p.Cents); err != nil {
		return err
	}
	if p.Orders == 0 {
		return kiln.Permanent(errors.New("there is no such customer"))
	}
	return finishPart(ctx, job.Metadata["export"], p)
}

// recordDeadPart stands in for a part that died or was cancelled, so that the export still ends.
func recordDeadPart(ctx context.Context, job *kiln.Job) error {
	var notice struct{ State, Error string }
	if err := json.Unmarshal(job.Payload, &notice); err != nil {
		return kiln.Permanent(err)
	}
	return finishPart(ctx, job.Metadata["export"], part{Customer: job.Metadata["customer"], Error: cmp.Or(notice.Error, notice.State)})
}

// finishPart counts a part once, however often it ends. The last one enqueues the join.
func finishPart(ctx context.Context, export string, p part) error {
	return sqldb.Transact(ctx, db, func(tx *sql.Tx) error {
		if first, err := sqldb.RecordMessage(ctx, tx, "export "+export, p.Customer); !first {
			return err
		}
		if _, err := tx.ExecContext(ctx, `INSERT INTO export_parts VALUES ($1, $2, $3, $4, $5)`, export, p.Customer, p.Orders, p.Cents, p.Error); err != nil {
			return err
		}
		var remaining int
		err := tx.QueryRowContext(ctx, `UPDATE exports SET remaining = remaining - 1 WHERE id = $1 RETURNING remaining`, export).Scan(&remaining)
		if err == nil && remaining == 0 {
			_, err = sqldb.AddEvent(ctx, tx, sqldb.Event{Queue: "exports", ID: export})
		}
		return err
	})
}

func joinParts(ctx context.Context, job *kiln.Job) error {
	rows, err := db.QueryContext(ctx, `SELECT customer, orders, cents, error FROM export_parts WHERE export_id = $1 ORDER BY customer`, job.ID)
	if err != nil {
		return err
	}
	defer rows.Close()
	var parts []part
	for rows.Next() {
		var p part
		if err := rows.Scan(&p.Customer, &p.Orders, &p.Cents, &p.Error); err != nil {
			return err
		}
		parts = append(parts, p)
	}
	if err := rows.Err(); err != nil {
		return err
	}
	report, _ := json.Marshal(parts) // Strings and numbers always encode.
	_, err = db.ExecContext(ctx, `UPDATE exports SET report = $2 WHERE id = $1`, job.ID, string(report))
	return err
}

func showExport(w http.ResponseWriter, r *http.Request) {
	showWhenReady(w, r, "application/json", `SELECT report FROM exports WHERE id = $1`)
}

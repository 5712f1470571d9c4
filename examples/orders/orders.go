package main

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/http"

	"github.com/kilnhost/kiln/sdk/go/kiln"
	"github.com/kilnhost/kiln/sdk/go/sqldb"
)

type order struct {
	Customer, Product string
	Quantity          int32
}

// placeOrder commits the order, the stock and the receipt's job together.
func placeOrder(w http.ResponseWriter, r *http.Request) {
	var o order
	if decode(w, r, &o) != nil || !validName(o.Customer) || !validName(o.Product) || o.Quantity < 1 {
		http.Error(w, `send JSON such as {"customer": "c1", "product": "mug", "quantity": 2}`, http.StatusBadRequest)
		return
	}
	ctx, id := r.Context(), rand.Text()
	err := sqldb.Transact(ctx, db, func(tx *sql.Tx) error {
		var cents int64
		if err := tx.QueryRowContext(ctx, `UPDATE products SET stock = stock - $2 WHERE name = $1 RETURNING cents`, o.Product, o.Quantity).Scan(&cents); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `INSERT INTO orders VALUES ($1, $2, $3, $4, $5)`, id, o.Customer, o.Product, o.Quantity, cents*int64(o.Quantity)); err != nil {
			return err
		}
		_, err := sqldb.AddEvent(ctx, tx, sqldb.Event{Queue: "receipts", ID: id, Key: o.Customer, Payload: []byte(id)})
		return err
	})
	switch {
	case errors.Is(err, sql.ErrNoRows):
		http.Error(w, "there is no such product", http.StatusNotFound)
	case sqldb.State(err) == sqldb.CheckViolation:
		http.Error(w, "there are not that many in stock", http.StatusConflict)
	case err != nil:
		fail(w, err)
	default:
		answerID(w, http.StatusCreated, id)
	}
}

// writeReceipt may run twice for one order. The inbox lets only one run write.
func writeReceipt(ctx context.Context, job *kiln.Job) error {
	id := string(job.Payload)
	return sqldb.Transact(ctx, db, func(tx *sql.Tx) error {
		if first, err := sqldb.RecordMessage(ctx, tx, "receipts", id); !first {
			return err
		}
		var o order
		var cents int64
		if err := tx.QueryRowContext(ctx, `SELECT customer, product, quantity, cents FROM orders WHERE id = $1`, id).Scan(&o.Customer, &o.Product, &o.Quantity, &cents); err != nil {
			return err
		}
		body := fmt.Sprintf("%s bought %d × %s for %d.%02d", o.Customer, o.Quantity, o.Product, cents/100, cents%100)
		_, err := tx.ExecContext(ctx, `INSERT INTO receipts VALUES ($1, $2)`, id, body)
		return err
	})
}

func showReceipt(w http.ResponseWriter, r *http.Request) {
	showWhenReady(w, r, "text/plain; charset=utf-8", `SELECT body FROM orders LEFT JOIN receipts ON order_id = id WHERE id = $1`)
}

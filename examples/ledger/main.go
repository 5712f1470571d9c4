// Ledger keeps account balances from a stream of transfers. Each transfer is booked exactly once,
// whatever crashes and however often it is sent.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/kilnhost/kiln/sdk/go/kiln"
	"github.com/kilnhost/kiln/sdk/go/kv"
	"github.com/kilnhost/kiln/sdk/go/stream"
)

const transfers = "transfers"

type transfer struct {
	ID    string `json:"id"`
	From  string `json:"from"`
	To    string `json:"to"`
	Cents int64  `json:"cents"`
}

func (t transfer) check() error {
	if t.ID == "" || t.From == "" || t.To == "" || t.Cents <= 0 {
		return errors.New("a transfer needs id, from, to, and cents above 0")
	}
	return nil
}

func init() {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /transfers", accept)
	mux.HandleFunc("GET /balances/{account}", balance)
	kiln.HandleHTTP(mux)
	kiln.HandleStreamJSON(transfers, func(ctx context.Context, _ *kiln.Record, t transfer) error { return book(ctx, t) })
	// The same code is as exact behind an atomic [[job]].
	kiln.HandleJSON(transfers, func(ctx context.Context, _ *kiln.Job, t transfer) (any, error) { return nil, book(ctx, t) })
}

func main() {}

// book needs no idempotence of its own: both writes commit with the record's position, or neither does.
func book(ctx context.Context, t transfer) error {
	if err := t.check(); err != nil {
		return kiln.Permanent(err)
	}
	left, err := kv.Increment(ctx, "balance/"+t.From, -t.Cents)
	if err != nil {
		return err
	}
	if left < 0 && left+t.Cents >= 0 {
		slog.Warn("an account is overdrawn", "account", t.From, "transfer", t.ID)
	}
	// The sum is not needed, and Add never conflicts.
	return kv.Add(ctx, "balance/"+t.To, t.Cents)
}

func accept(w http.ResponseWriter, r *http.Request) {
	var t transfer
	if err := errors.Join(json.NewDecoder(http.MaxBytesReader(w, r.Body, 512)).Decode(&t), t.check()); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	payload, _ := json.Marshal(t) // Strings and a number always encode.
	// The key keeps a payer's transfers in order, and the event id makes a client's retry harmless.
	if _, err := stream.Append(r.Context(), transfers, stream.Record{Key: []byte(t.From), EventID: t.ID, Payload: payload}); err != nil {
		fail(w, err)
		return
	}
	w.WriteHeader(http.StatusAccepted)
}

func balance(w http.ResponseWriter, r *http.Request) {
	cents, found, err := kv.Get(r.Context(), "balance/"+r.PathValue("account"))
	switch {
	case err != nil:
		fail(w, err)
	case !found:
		http.NotFound(w, r)
	default:
		fmt.Fprintf(w, "%s\n", cents)
	}
}

func fail(w http.ResponseWriter, err error) {
	status := http.StatusServiceUnavailable
	if errors.Is(err, kiln.ErrInvalid) || errors.Is(err, kiln.ErrLimit) {
		status = http.StatusBadRequest
	}
	http.Error(w, err.Error(), status)
}

// Command orders is a shop whose jobs follow from its SQL transactions, through the outbox.
package main

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"

	"github.com/kilnhost/kiln/sdk/go/kiln"
	"github.com/kilnhost/kiln/sdk/go/sqldb"
)

var db = sqldb.Open()

func init() {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /orders", placeOrder)
	mux.HandleFunc("GET /orders/{id}/receipt", showReceipt)
	mux.HandleFunc("POST /exports", startExport)
	mux.HandleFunc("GET /exports/{id}", showExport)
	kiln.HandleHTTP(mux)

	kiln.HandleJob("receipts", writeReceipt)
	kiln.HandleJob("export-parts", exportPart)
	kiln.HandleJob("export-failures", recordDeadPart)
	kiln.HandleJob("exports", joinParts)
}

func main() {}

func decode(w http.ResponseWriter, r *http.Request, into any) error {
	return json.NewDecoder(http.MaxBytesReader(w, r.Body, 64<<10)).Decode(into)
}

func answerID(w http.ResponseWriter, status int, id string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]string{"id": id}) // It fails only if the client has left.
}

func fail(w http.ResponseWriter, err error) {
	slog.Error("the database failed", "error", err)
	http.Error(w, "try again later", http.StatusServiceUnavailable)
}

// showWhenReady answers with the text that a query finds, which is NULL until a job has made it.
func showWhenReady(w http.ResponseWriter, r *http.Request, contentType, query string) {
	var text sql.NullString
	switch err := db.QueryRowContext(r.Context(), query, r.PathValue("id")).Scan(&text); {
	case errors.Is(err, sql.ErrNoRows), errors.Is(err, kiln.ErrInvalid):
		http.NotFound(w, r)
	case err != nil:
		fail(w, err)
	case !text.Valid:
		http.Error(w, "not ready yet", http.StatusAccepted)
	default:
		w.Header().Set("Content-Type", contentType)
		fmt.Fprintln(w, text.String)
	}
}

func validName(name string) bool {
	return name != "" && len(name) <= 100 && !strings.Contains(name, "\x00")
}

// Reports counts sales, writes a report of them each night, and tells open browsers that it is there.
package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/kilnhost/kiln/sdk/go/blob"
	"github.com/kilnhost/kiln/sdk/go/kiln"
	"github.com/kilnhost/kiln/sdk/go/kv"
	"github.com/kilnhost/kiln/sdk/go/pubsub"
)

const (
	queueName = "reports"
	topic     = "reports"
	// folder starts the key of every report.
	folder = "reports/"
	// keepSales outlasts the 100 nights that a schedule catches up on.
	keepSales = 120 * 24 * time.Hour
)

//go:embed page.html
var page string

func init() {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, page)
	})
	mux.Handle("POST /sales", handler(recordSale))
	mux.Handle("GET /events", handler(events))
	mux.Handle("GET /reports", handler(listReports))
	mux.Handle("GET /reports/{name}", handler(download))
	kiln.HandleHTTP(mux)
	kiln.HandleJob(queueName, writeReport)
}

func main() {}

// handler turns an error into a response.
type handler func(http.ResponseWriter, *http.Request) error

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch err := h(w, r); {
	case errors.Is(err, kiln.ErrInvalid), errors.Is(err, kiln.ErrLimit):
		http.Error(w, err.Error(), http.StatusBadRequest)
	case err != nil:
		slog.Error("request failed", "path", r.URL.Path, "error", err)
		http.Error(w, "try again later", http.StatusServiceUnavailable)
	}
}

func salesOf(day string) string { return "sales/" + day + "/" }

func recordSale(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, 4<<10)
	item := strings.TrimSpace(r.PostFormValue("item"))
	cents, err := strconv.ParseInt(r.PostFormValue("cents"), 10, 32)
	if item == "" || len(item) > 200 || err != nil {
		http.Error(w, "send a form with item, of up to 200 bytes, and cents, a whole number", http.StatusBadRequest)
		return nil
	}
	if _, err := kv.Increment(r.Context(), salesOf(time.Now().UTC().Format(time.DateOnly))+item, cents, kv.TTL(keepSales)); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

// events redirects to a fresh signed URL. A private site would check the session here.
func events(w http.ResponseWriter, r *http.Request) error {
	signed, err := pubsub.Presign(r.Context(), time.Hour, topic)
	if err == nil {
		http.Redirect(w, r, signed.URL, http.StatusTemporaryRedirect)
	}
	return err
}

func listReports(w http.ResponseWriter, r *http.Request) error {
	names, err := reportNames(r.Context())
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(names)
}

func reportNames(ctx context.Context) ([]string, error) {
	names := []string{}
	for object, err := range blob.List(ctx, folder) {
		if err != nil {
			return nil, err
		}
		names = append(names, strings.TrimPrefix(object.Key, folder))
	}
	return names, nil
}

// download leaves the bytes to the gateway.
func download(w http.ResponseWriter, r *http.Request) error {
	signed, err := blob.PresignDownload(r.Context(), folder+r.PathValue("name"), time.Minute)
	if err == nil {
		http.Redirect(w, r, signed.URL, http.StatusTemporaryRedirect)
	}
	return err
}

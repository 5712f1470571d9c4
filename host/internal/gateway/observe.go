package gateway

import (
	"cmp"
	"context"
	"net/http"

	"github.com/kilnhost/kiln/host/internal/telemetry"
	"github.com/kilnhost/kiln/internal/requestid"
)

// response is the writer that the gateway's handlers get. It notes the status.
type response struct {
	http.ResponseWriter
	client client
	served telemetry.Served
	// id is the request's, as a header's values.
	id     []string
	status int
}

// Unwrap is for [http.ResponseController].
func (w *response) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// WriteHeader puts the request's id back, if a plugin has answered with one that would find no log.
func (w *response) WriteHeader(status int) {
	w.status = status
	w.Header()[requestid.Header] = w.id
	w.ResponseWriter.WriteHeader(status)
}

// observe gives each request an id, and counts and traces it.
func (g *gateway) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(writer http.ResponseWriter, r *http.Request) {
		w := &response{ResponseWriter: writer, client: g.Proxies.client(r), id: r.Header[requestid.Header]}
		if len(w.id) != 1 || !requestid.Valid(w.id[0]) {
			w.id = []string{requestid.New()}
		}
		writer.Header()[requestid.Header] = w.id
		var ctx context.Context
		ctx, w.served = g.Telemetry.Serve(requestid.With(r.Context(), w.id[0]), r, w.client.address.Addr(), w.client.scheme == "https")
		whole := false // A response is cut by a panic.
		defer func() { w.served.End(cmp.Or(w.status, http.StatusOK), whole) }()
		next.ServeHTTP(w, r.WithContext(ctx))
		whole = true
	})
}

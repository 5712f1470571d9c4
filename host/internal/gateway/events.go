package gateway

import (
	"context"
	"net/http"
	"strconv"

	"github.com/kilnhost/kiln/host/internal/sse"
	"github.com/kilnhost/kiln/primitives/fault"
)

// eventsHandler answers /_kiln/events, where browsers subscribe with a signed URL.
func (g *gateway) eventsHandler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The URL is the whole credential, so any page that has it may read.
		w.Header().Set("Access-Control-Allow-Origin", "*")
		if r.Method != http.MethodGet {
			w.Header().Set("Allow", http.MethodGet)
			http.Error(w, "subscribe with GET, as an EventSource does", http.StatusMethodNotAllowed)
			return
		}
		subscription, lasts, err := g.Backend.Services().PubSub.Redeem(r.URL.Query().Get("token"))
		if refusal := fault.From(err); refusal != nil {
			if refusal.RetryAfter > 0 {
				w.Header().Set("Retry-After", strconv.Itoa(int(refusal.RetryAfter.Seconds())))
			}
			http.Error(w, refusal.Message, refusal.Code.HTTPStatus())
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), lasts)
		defer cancel()
		sse.Serve(ctx, w, subscription, g.Draining)
	})
}

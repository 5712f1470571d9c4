package gateway

import (
	"cmp"
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/kilnhost/kiln/host/internal/sse"
)

// suspensionPoll is how long a stream may outlast its tenant's suspension.
const suspensionPoll = 2 * time.Second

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
		if err := g.serveEvents(w, r); err != nil {
			refuse(w, err, "")
		}
	})
}

func (g *gateway) serveEvents(w http.ResponseWriter, r *http.Request) error {
	service, token := g.Backend.Services().PubSub, r.URL.Query().Get("token")
	tenant, err := service.TenantOf(token)
	if err = cmp.Or(err, g.checkActive(tenant)); err != nil {
		return err
	}
	subscription, lasts, err := service.Redeem(token)
	if err != nil {
		return err
	}
	var watcher sync.WaitGroup
	defer watcher.Wait()
	ctx, cancel := context.WithTimeout(r.Context(), lasts)
	defer cancel()
	watcher.Go(func() {
		defer cancel()
		for tick := time.Tick(suspensionPoll); g.checkActive(tenant) == nil; {
			select {
			case <-tick:
			case <-ctx.Done():
				return
			}
		}
	})
	sse.Serve(ctx, w, subscription, g.Draining)
	return nil
}

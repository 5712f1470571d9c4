package gateway

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/kilnhost/kiln/host/internal/sse"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/pubsub"
)

// suspensionPoll is how long a stream may outlast its tenant's suspension, and sessionPoll its session.
const suspensionPoll, sessionPoll = 2 * time.Second, 10 * time.Second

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
	pass, err := g.Backend.Services().PubSub.ReadPass(r.URL.Query().Get("token"))
	if err = cmp.Or(err, g.checkActive(pass.Tenant)); err != nil {
		return err
	}
	subscription, lasts, err := pass.Redeem(r.Context())
	if err != nil {
		return err
	}
	var watcher sync.WaitGroup
	defer watcher.Wait()
	ctx, cancel := context.WithTimeout(r.Context(), lasts)
	defer cancel()
	watcher.Go(func() {
		defer cancel()
		g.awaitEndOf(ctx, pass)
	})
	sse.Serve(ctx, w, subscription, g.Draining)
	return nil
}

// awaitEndOf returns when a pass's tenant is no longer active, or its session has ended. While the store is away no
// session can be revoked, so a check that fails ends nothing.
func (g *gateway) awaitEndOf(ctx context.Context, pass pubsub.Pass) {
	tenantChecks, sessionChecks := time.Tick(suspensionPoll), time.Tick(sessionPoll)
	for g.checkActive(pass.Tenant) == nil {
		select {
		case <-tenantChecks:
		case <-sessionChecks:
			if errors.Is(pass.CheckSession(ctx), fault.Denied) {
				return
			}
		case <-ctx.Done():
			return
		}
	}
}

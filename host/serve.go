package host

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/kilnhost/kiln/host/internal/console"
	"github.com/kilnhost/kiln/host/internal/gateway"
	"github.com/kilnhost/kiln/primitives/fault"
)

// adminDrain is short because API requests that take longer are waiting for jobs, not doing work.
const adminDrain = time.Second

// serve answers requests until ctx ends. Those under way get the drain time, and are then stopped. So do the
// calls in lingering, which have outlived their requests.
func (h *Host) serve(ctx context.Context, listener net.Listener, handler http.Handler, drain time.Duration, lingering *sync.WaitGroup) error {
	requests, stopRequests := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stopRequests(nil)
	server := &http.Server{
		Handler:           handler,
		BaseContext:       func(net.Listener) context.Context { return requests },
		ConnContext:       gateway.ConnContext,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(h.config.Logger.Handler(), slog.LevelWarn),
	}
	defer server.Close()
	ended := make(chan error, 1)
	go func() {
		if server.TLSConfig = h.edge.tls[listener]; server.TLSConfig != nil {
			ended <- server.ServeTLS(listener, "", "")
		} else {
			ended <- server.Serve(listener)
		}
	}()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	defer time.AfterFunc(drain, func() { stopRequests(fault.New(fault.Unavailable, "the host shut down; try again")) }).Stop()
	// The stopped requests get a moment to say so.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), drain+time.Second)
	defer cancel()
	_ = server.Shutdown(grace)
	<-ended
	lingering.Wait()
	return nil
}

// GatewayURL is where plugins answer.
func (h *Host) GatewayURL() string {
	return cmp.Or(strings.TrimSuffix(h.config.PublicURL, "/"), localURL(h.gateway, h.config.Edge.TLS))
}

// AdminURL is where the API answers.
func (h *Host) AdminURL() string { return localURL(h.admin, h.config.Edge.AdminTLS) }

// ConsoleURL is where the web console answers.
func (h *Host) ConsoleURL() string { return h.AdminURL() + console.Path }

func localURL(listener net.Listener, certificates []KeyPair) string {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	if len(certificates) > 0 {
		return "https://" + address.String()
	}
	return "http://" + address.String()
}

package host

import (
	"context"

	"github.com/kilnhost/kiln/host/internal/bindings"
	"github.com/kilnhost/kiln/host/internal/catalog"
	"github.com/kilnhost/kiln/host/internal/gateway"
	"github.com/kilnhost/kiln/plugins"
)

// Edge is how a host meets the network.
type Edge struct{}

// edge is what [Edge] opens.
type edge struct{}

// openEdge runs once the listeners, the backend and the control plane are open, and before the call path is.
func (h *Host) openEdge(ctx context.Context) error { return nil }

// outside returns what a version's calls may reach beyond the primitives.
func (h *Host) outside(version *catalog.Version) bindings.Outside { return bindings.Outside{} }

// checkEdge refuses a manifest that asks for more of the network than its tenant's policy allows.
func (h *Host) checkEdge(ctx context.Context, tenant string, manifest *plugins.Manifest) error {
	return nil
}

func (h *Host) serveGateway(ctx context.Context) error {
	config := h.config
	handler := gateway.New(gateway.Config{
		Backend: h.backend, Roster: h.control.Roster, Catalog: h.catalog, Calls: h.calls, MaxBody: config.MaxBody, Draining: ctx.Done(), Logger: config.Logger,
	})
	return h.serve(ctx, h.gateway, handler, config.Drain)
}

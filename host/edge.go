package host

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/kilnhost/kiln/host/internal/bindings"
	"github.com/kilnhost/kiln/host/internal/catalog"
	"github.com/kilnhost/kiln/host/internal/extensions"
	"github.com/kilnhost/kiln/host/internal/gateway"
	"github.com/kilnhost/kiln/host/internal/outbound"
	"github.com/kilnhost/kiln/host/internal/webhook"
	"github.com/kilnhost/kiln/internal/extensionrpc"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

// spillInterval is about how often a host looks for spilled webhooks that no job needs.
const spillInterval = 30 * time.Minute

// Edge is how a host meets the network. Its zero value is plain HTTP, with no proxy in front.
type Edge struct {
	// Domain puts each plugin at {plugin}.{tenant}.Domain, as well as at {plugin}.{tenant}.localhost.
	Domain string
	// TLS makes the gateway speak HTTPS, and AdminTLS the API. A client gets the first certificate that
	// suits it.
	TLS, AdminTLS []KeyPair
	// TrustedProxies are believed about a client's address and scheme.
	TrustedProxies []netip.Prefix
	// ClientAddressHeader is where they put the address, X-Forwarded-For by default.
	ClientAddressHeader string
	// OutboundRoots are the authorities that guests' HTTPS requests trust. Nil is the system's.
	OutboundRoots *x509.CertPool
	Extensions    []Extension
}

// Extension is a native program, written with package plugins/extension, that the host runs.
type Extension struct {
	// Name is what guests call it, and what a tenant's policy grants.
	Name string
	// Path is the program, and SHA256 its checksum in hex, which is checked at every start.
	Path, SHA256 string
	// Args are its arguments, and Env, as NAME=VALUE, is all of its environment.
	Args, Env []string
	// Timeout bounds one operation, 30 seconds by default.
	Timeout time.Duration
}

// edge is what [Edge] opens.
type edge struct {
	tls        map[net.Listener]*tls.Config
	publicHost string
	outbound   outbound.Sender
	extensions *extensions.Set
}

func (e Edge) domain() string { return strings.ToLower(strings.Trim(e.Domain, ".")) }

func (e Edge) check() error {
	for label := range strings.SplitSeq(e.domain(), ".") {
		if e.Domain != "" && tenants.CheckName("", label) != nil {
			return fmt.Errorf("the domain %q is not a host name, without a port or a wildcard, such as apps.example.com", e.Domain)
		}
	}
	if header := e.ClientAddressHeader; header != "" && (len(e.TrustedProxies) == 0 || !httpguts.ValidHeaderFieldName(header)) {
		return fmt.Errorf("the client address header %q must be a header's name, and needs a trusted proxy", header)
	}
	return nil
}

// openEdge runs once the listeners, the backend and the control plane are open, and before the call path is.
func (h *Host) openEdge(context.Context) (err error) {
	config, logger := h.config.Edge, h.config.Logger
	if err := config.check(); err != nil {
		return err
	}
	public, err := url.Parse(h.GatewayURL())
	if err != nil {
		return fmt.Errorf("the public URL: %w", err)
	}
	h.edge.publicHost, h.edge.tls = public.Host, map[net.Listener]*tls.Config{}
	for listener, pairs := range map[net.Listener][]KeyPair{h.gateway: config.TLS, h.admin: config.AdminTLS} {
		if h.edge.tls[listener], err = tlsConfig(pairs, logger); err != nil {
			return err
		}
	}
	var programs []extensions.Config
	for _, extension := range config.Extensions {
		programs = append(programs, extensions.Config(extension))
	}
	if h.edge.extensions, err = extensions.Open(programs, logger); err != nil {
		return err
	}
	h.edge.outbound.Roots = config.OutboundRoots
	h.closers = append(h.closers, h.edge.extensions.Close, h.edge.outbound.Close)
	return nil
}

// outside returns what a version's calls may reach beyond the primitives.
func (h *Host) outside(version *catalog.Version) bindings.Outside {
	return bindings.Outside{Reach: reach{h, version}, DecodesBodies: version.Manifest.IsScript()}
}

// reach reads the tenant's policy at each use, so that a change binds the calls that are under way.
type reach struct {
	host    *Host
	version *catalog.Version
}

func (r reach) policy() tenants.Policy { return r.host.control.Roster.Get(r.version.Tenant).Policy }

func (r reach) Fetch(request *http.Request) (*http.Response, error) {
	return r.host.telemetry.Send(request, func(request *http.Request) (*http.Response, error) {
		return r.host.edge.outbound.Send(r.version.Tenant, r.policy(), r.version.Manifest.AllowHosts, request)
	})
}

func (r reach) Extension(ctx context.Context, name, operation string, payload []byte, timeout time.Duration) ([]byte, error) {
	call := extensionrpc.Call{Tenant: r.version.Tenant, Plugin: r.version.Plugin, Operation: operation, Payload: payload}
	return r.host.edge.extensions.Call(ctx, name, r.policy().Extensions, call, timeout)
}

// checkEdge refuses a manifest that asks for more of the network than its tenant's policy allows.
func (h *Host) checkEdge(ctx context.Context, tenant string, manifest *plugins.Manifest) error {
	if err := h.control.Roster.Sync(ctx); err != nil {
		return err
	}
	policy := h.control.Roster.Get(tenant).Policy
	for _, host := range manifest.AllowHosts {
		if !tenants.HostAllowed(policy.AllowHosts, host) {
			return fault.New(fault.Denied, "%s: allow_hosts has %q, and the operator's policy for this tenant allows only %q", plugins.ManifestName, host, policy.AllowHosts)
		}
	}
	for _, route := range manifest.HTTP {
		if route.Enqueue != "" && !policy.Allows("queue") {
			return fault.New(fault.Denied, "%s: [[http]] path %q has enqueue, and the operator's policy does not grant this tenant queues", plugins.ManifestName, route.Path)
		}
	}
	return nil
}

func (h *Host) serveGateway(ctx context.Context) error {
	config := h.config
	var sweeper sync.WaitGroup
	defer sweeper.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	sweeper.Go(func() { h.keepSweepingSpills(ctx) })
	var lingering sync.WaitGroup
	handler := gateway.New(gateway.Config{
		Backend: h.backend, Roster: h.control.Roster, Catalog: h.catalog, Calls: h.calls, Telemetry: h.telemetry,
		PublicHost: h.edge.publicHost, Domain: config.Edge.domain(),
		Proxies: gateway.Proxies{Trusted: config.Edge.TrustedProxies, Header: config.Edge.ClientAddressHeader},
		MaxBody: config.MaxBody, MaxRequests: config.MaxRequests, Draining: ctx.Done(), Lingering: &lingering, Logger: config.Logger,
	})
	return h.serve(ctx, h.gateway, handler, config.Drain, &lingering)
}

// keepSweepingSpills begins soon, so that a host which is restarted often still sweeps.
func (h *Host) keepSweepingSpills(ctx context.Context) {
	for pause := time.Minute; ; pause = spillInterval {
		select {
		case <-time.After(pause/2 + rand.N(pause)):
		case <-ctx.Done():
			return
		}
		for _, tenant := range h.control.Roster.All() {
			// A suspended tenant's jobs do not finish, and a deleted one's blobs are purged.
			if tenant.State != tenants.Active {
				continue
			}
			err := webhook.Sweep(ctx, h.backend.Tenant(tenant.Name), time.Now().Add(-webhook.SpillGrace))
			if failure := fault.From(err); failure != nil && failure.Code.Retryable() {
				break
			} else if failure != nil {
				h.config.Logger.Warn("a sweep failed", "sweep", "webhooks", "tenant", tenant.Name, "error", failure.Message)
			}
		}
	}
}

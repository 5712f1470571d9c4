// Package gateway carries HTTP requests to plugins, and their responses back.
package gateway

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/kilnhost/kiln/host/internal/bindings"
	"github.com/kilnhost/kiln/host/internal/call"
	"github.com/kilnhost/kiln/host/internal/catalog"
	"github.com/kilnhost/kiln/host/internal/ledger"
	"github.com/kilnhost/kiln/host/internal/telemetry"
	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/requestid"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
)

// Config is what a gateway needs.
type Config struct {
	Backend   *primitives.Backend
	Roster    *control.Roster
	Catalog   *catalog.Catalog
	Calls     *call.Path
	Telemetry *telemetry.Telemetry
	// PublicHost is the host in signed URLs.
	PublicHost string
	// Domain, in lowercase, puts each plugin at {plugin}.{tenant}.Domain. It may be empty.
	Domain  string
	Proxies Proxies
	// MaxBody bounds a request's body.
	MaxBody plugins.Size
	// MaxRequests is how many calls the host admits at once, or zero for any number.
	MaxRequests int
	// Draining is closed when the host begins to shut down.
	Draining <-chan struct{}
	// Lingering counts the calls that may outlive their requests.
	Lingering *sync.WaitGroup
	Logger    *slog.Logger
}

type gateway struct {
	Config
	alerts alerts
	// places counts the calls that may wait for a client.
	places   ledger.Ledger
	arrivals arrivals
}

// New returns the gateway's handler. Its server must have [ConnContext].
func New(config Config) http.Handler {
	g := &gateway{Config: config}
	e := echo.New()
	// No tenant can be named "_kiln".
	for path, handler := range map[string]http.Handler{"/_kiln/blob": g.blobHandler(), "/_kiln/events": g.eventsHandler()} {
		e.Any(path, g.offPluginHosts(path, handler))
		e.Any(path+"/*", g.offPluginHosts(path, handler))
	}
	// Every method and path is a plugin's to answer, and only this route takes methods that Echo
	// does not know.
	e.RouteNotFound("/*", func(c echo.Context) error {
		g.servePlugin(c.Response().Writer.(*response), c.Request())
		return nil
	})
	return g.observe(e)
}

// offPluginHosts leaves a plugin every path of its own host names, so that no other tenant's content
// appears under them.
func (g *gateway) offPluginHosts(path string, handler http.Handler) echo.HandlerFunc {
	return func(c echo.Context) error {
		w, r := c.Response().Writer.(*response), c.Request()
		host := hostName(r.Host)
		if tenant, _ := g.named(host); tenant != "" && host != hostName(g.PublicHost) {
			g.servePlugin(w, r)
		} else {
			w.served.Route("", path)
			handler.ServeHTTP(w, r)
		}
		return nil
	}
}

// visit is a request that has found its route.
type visit struct {
	address
	r       *http.Request
	client  client
	version *catalog.Version
	route   *plugins.Route
}

func (g *gateway) servePlugin(w *response, r *http.Request) {
	ctx, stop := context.WithCancelCause(context.WithoutCancel(r.Context()))
	v := &visit{address: g.locate(hostName(r.Host), r.RequestURI), r: r, client: w.client}
	x := &exchange{g: g, tenant: v.tenant, w: w, r: r, stop: stop}
	x.users.Add(1)
	x.follow(r.Context())
	defer x.leave()
	id, err := g.serve(ctx, v, x)
	if v.route != nil {
		w.served.Route(v.tenant, v.prefix, v.route.Path)
	}
	switch {
	case x.responded && !x.finished:
		// The head has gone, so only a cut connection can tell the client that the body is not whole.
		_ = x.Flush()
		panic(http.ErrAbortHandler)
	case !x.responded && err != nil:
		// The server would otherwise wait for some of the body before it answered, or reuse an interrupted connection.
		if (x.unread() || x.interrupted.Load()) && r.ProtoMajor == 1 {
			w.Header().Set("Connection", "close")
		}
		refuse(w, err, id)
	}
	// What is still buffered leaves, and what is unread is skipped, after this function has returned.
	controller, last := http.NewResponseController(w), time.Now().Add(stallTimeout)
	if _ = controller.SetWriteDeadline(last); x.unread() && !x.broken {
		_ = controller.SetReadDeadline(last)
	}
}

// serve returns the call's id, if there was a call. Without an error, the request has been answered.
func (g *gateway) serve(ctx context.Context, v *visit, x *exchange) (id string, err error) {
	if err := g.checkActive(v.tenant); err != nil {
		return "", err
	}
	if v.version = g.Catalog.Plugin(v.tenant, v.plugin); v.version == nil {
		return "", errNoPlugin
	}
	x.version = v.version
	rawPath, _, _ := strings.Cut(v.target, "?")
	path, _ := url.PathUnescape(rawPath) // The server has refused bad escapes.
	if v.route = v.version.Manifest.Route(path); v.route == nil {
		return "", fault.New(fault.NotFound, "the plugin has no [[http]] route for this path")
	}
	if guardedOnTheWay(v.version.Manifest, path, v.route) {
		return "", fault.New(fault.Invalid, `the path leaves a guarded route through ".."; send it without dot segments`)
	}
	x.amend = g.confine(v)
	if err := g.limit(v); err != nil {
		return "", err
	}
	if v.route.Verify != nil || v.route.Enqueue != "" {
		if answered, err := g.serveHook(v, x); answered || err != nil {
			return "", err
		}
	} else if err := x.openBody(ctx, int64(g.MaxBody)); err != nil {
		return "", err
	}
	r := v.r
	r.Header[requestid.Header] = x.w.id // Only now, since a webhook's sender may give its delivery's id there.
	request := &call.Request{
		Prefix: v.prefix, Atomic: v.route.Atomic,
		Request: bindings.Request{
			Method: r.Method, Target: v.target, Host: r.Host, Scheme: v.client.scheme, RemoteAddr: v.client.address.String(),
			Proto: r.Proto, Header: r.Header, ContentLength: r.ContentLength,
		},
	}
	if v.version.Manifest.IsScript() && !v.route.Atomic {
		return g.callAside(ctx, request, x)
	}
	return g.Calls.HTTP(ctx, v.version, request, x)
}

// guardedOnTheWay reports whether a path enters another route that has verify or a rate limit, and leaves
// it by dot segments. A guest's router may not resolve those, and so would take it for that route's.
func guardedOnTheWay(manifest *plugins.Manifest, path string, found *plugins.Route) bool {
	before, _, climbs := strings.Cut(path+"/", "/../")
	if !climbs {
		return false
	}
	literal := manifest.Route(before + "/")
	return literal != nil && literal != found && (literal.Verify != nil || literal.RateLimit != nil)
}

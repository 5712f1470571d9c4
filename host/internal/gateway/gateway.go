// Package gateway carries HTTP requests to plugins, and their responses back, unchanged.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/kilnhost/kiln/host/internal/bindings"
	"github.com/kilnhost/kiln/host/internal/call"
	"github.com/kilnhost/kiln/host/internal/catalog"
	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
)

// Config is what a gateway needs.
type Config struct {
	Backend *primitives.Backend
	Roster  *control.Roster
	Catalog *catalog.Catalog
	Calls   *call.Path
	// MaxBody bounds a request's body.
	MaxBody plugins.Size
	// Draining is closed when the host begins to shut down.
	Draining <-chan struct{}
	Logger   *slog.Logger
}

type gateway struct{ Config }

// New returns the gateway's handler. Its server should have [ConnContext].
func New(config Config) http.Handler {
	g := &gateway{config}
	e := echo.New()
	// No tenant can be named "_kiln".
	for path, handler := range map[string]http.Handler{"/_kiln/blob": g.blobHandler(), "/_kiln/events": g.eventsHandler()} {
		e.Any(path, echo.WrapHandler(handler))
		e.Any(path+"/*", echo.WrapHandler(handler))
	}
	// Every method and path is a plugin's to answer, and only this route takes methods that Echo
	// does not know.
	e.RouteNotFound("/*", func(c echo.Context) error {
		g.servePlugin(c.Response().Writer, c.Request())
		return nil
	})
	return e
}

// split cuts a request's target, as it was sent, into /tenant/plugin and the rest.
func split(target string) (tenant, plugin, rest string) {
	if !strings.HasPrefix(target, "/") { // The absolute form, which proxies send.
		_, target, _ = strings.Cut(target, "://")
		target = target[max(strings.IndexAny(target, "/?"), 0):]
	}
	segment := func() (name string) {
		if !strings.HasPrefix(target, "/") {
			return ""
		}
		end := 1 + strings.IndexAny(target[1:], "/?")
		if end == 0 {
			end = len(target)
		}
		name, target = target[1:end], target[end:]
		return name
	}
	tenant, plugin = segment(), segment()
	if !strings.HasPrefix(target, "/") {
		target = "/" + target
	}
	return tenant, plugin, target
}

func (g *gateway) servePlugin(w http.ResponseWriter, r *http.Request) {
	tenant, plugin, target := split(r.RequestURI)
	version := g.Catalog.Plugin(tenant, plugin)
	if version == nil {
		http.Error(w, "no plugin is deployed here; a plugin answers at /{tenant}/{plugin}/", http.StatusNotFound)
		return
	}
	defer version.Release()
	rawPath, _, _ := strings.Cut(target, "?")
	path, _ := url.PathUnescape(rawPath) // The server has refused bad escapes.
	route := version.Manifest.Route(path)
	if route == nil {
		http.Error(w, "the plugin has no [[http]] route for this path", http.StatusNotFound)
		return
	}
	if r.ContentLength > int64(g.MaxBody) {
		refuse(w, &http.MaxBytesError{Limit: int64(g.MaxBody)}, "")
		return
	}

	ctx, stop := context.WithCancelCause(r.Context())
	defer stop(nil)
	x := &exchange{w: w, r: r, stop: stop}
	defer x.close()
	if err := x.openBody(ctx, int64(g.MaxBody)); err != nil {
		refuse(w, err, "")
		return
	}
	scheme := "http"
	if r.TLS != nil {
		scheme = "https"
	}
	prefix := "/" + tenant + "/" + plugin
	r.Header.Set("X-Forwarded-Prefix", prefix)
	id, err := g.Calls.HTTP(ctx, version, &call.Request{
		Prefix: prefix, Atomic: route.Atomic,
		Request: bindings.Request{
			Method: r.Method, Target: target, Host: r.Host, Scheme: scheme, RemoteAddr: r.RemoteAddr,
			Proto: r.Proto, Header: r.Header, ContentLength: r.ContentLength,
		},
	}, x)
	switch {
	case x.finished:
	case x.responded:
		// The head has gone, so only a cut connection can tell the client that the body is not whole.
		_ = x.Flush()
		panic(http.ErrAbortHandler)
	default:
		refuse(w, err, id)
	}
}

// refuse answers for a call that gave no response. The cause may hold the plugin's secrets, so it
// goes to the plugin's log, and the client learns only where to look.
func refuse(w http.ResponseWriter, err error, callID string) {
	status, text := http.StatusInternalServerError, "the plugin failed"
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		status = http.StatusRequestEntityTooLarge
		text = fmt.Sprintf("the request body is larger than the limit of %s", plugins.Size(tooLarge.Limit))
	} else if errors.Is(err, errBrokenRequest) {
		status, text = http.StatusBadRequest, errBrokenRequest.Error()
	} else if errors.Is(err, call.ErrTimeout) {
		status, text = http.StatusGatewayTimeout, "the plugin did not answer in time"
	} else if errors.Is(err, fault.Uncertain) {
		w.Header().Set("Kiln-Error", string(fault.Uncertain))
		text = "the request may or may not have taken effect, because the store did not answer its commit"
	} else if errors.Is(err, fault.Unavailable) {
		w.Header().Set("Retry-After", "1")
		status, text = http.StatusServiceUnavailable, fault.From(err).Message
	}
	if callID != "" {
		w.Header().Set("Kiln-Call", callID)
		text += "; its owner can see why with: kiln logs --call " + callID
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, text+"\n")
}

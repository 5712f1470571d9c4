package api

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/kilnhost/kiln/primitives/capability"
	"github.com/kilnhost/kiln/tenants"
)

// Paged is embedded in the input of a list.
type Paged struct {
	Cursor string `query:"cursor" doc:"From the page before."`
}

func (a *api) operatorRoutes() {
	register(a, route{id: "host-show", method: http.MethodGet, path: "/v1/host", role: roleRead, summary: "Describe this host"},
		func(context.Context, *struct{}) (tenants.Host, error) { return a.Host, nil })

	register(a, route{id: "host-capabilities", method: http.MethodGet, path: "/v1/capabilities", role: roleRead,
		summary: "Describe each primitive as it is configured, and this host's clock"},
		func(ctx context.Context, _ *struct{}) (capability.Reports, error) {
			ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
			defer cancel()
			return a.Backend.Capabilities(ctx), nil
		})

	register(a, route{id: "host-maintain", method: http.MethodPost, path: "/v1/maintain", role: roleOperator, summary: "Reclaim expired state now"},
		func(ctx context.Context, _ *struct{}) (tenants.Maintenance, error) { return a.Maintain(ctx), nil })
}

// probeRoutes are for load balancers and supervisors, and need no token.
func (a *api) probeRoutes(e *echo.Echo) {
	probe := []string{http.MethodGet, http.MethodHead}
	e.Match(probe, "/healthz", func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	e.Match(probe, "/readyz", func(c echo.Context) error {
		select {
		case <-a.Draining:
			return c.String(http.StatusServiceUnavailable, "the host is shutting down\n")
		default:
		}
		ctx, cancel := context.WithTimeout(c.Request().Context(), 2*time.Second)
		defer cancel()
		if a.Backend.Ping(ctx) != nil {
			return c.String(http.StatusServiceUnavailable, "the store does not answer, or takes no writes\n")
		}
		return c.String(http.StatusOK, "ok\n")
	})
}

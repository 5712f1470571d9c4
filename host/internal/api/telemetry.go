package api

import (
	"net/netip"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"
)

// metricsRoute gives totals to anyone, and tenants' names to an operator. Any other token is refused, so
// that a scraper whose token has expired is seen to fail.
func (a *api) metricsRoute(e *echo.Echo) {
	e.GET("/metrics", func(c echo.Context) error {
		r := c.Request()
		authorization := r.Header.Get("Authorization")
		if authorization != "" {
			asked := access{route: route{role: roleOperator}, secret: bearer(authorization)}
			if _, err := a.admit(r.Context(), asked); err != nil {
				return a.refuseTo(c, "metrics", err)
			}
		}
		a.Telemetry.Scrape(c.Response(), r, authorization != "")
		return nil
	})
}

// trace gives a span to a request that changes something, or that is part of a trace. It leaves out the
// other reads, most of which are polls.
func (a *api) trace(ctx huma.Context, next func(huma.Context)) {
	route, c := a.routes[ctx.Operation().OperationID], humaecho.UnwrapV4(ctx)
	if route.role == roleRead && ctx.Header("Traceparent") == "" {
		next(ctx)
		return
	}
	client, _ := netip.ParseAddrPort(ctx.RemoteAddr())
	traced, served := a.Telemetry.Serve(ctx.Context(), c.Request(), client.Addr(), c.Request().TLS != nil)
	served.Route(ctx.Param("tenant"), route.path)
	defer func() { served.EndSpan(c.Response().Status) }()
	next(huma.WithContext(ctx, traced))
}

// bearer returns the token in an Authorization header, or nothing.
func bearer(authorization string) string {
	if scheme, secret, _ := strings.Cut(authorization, " "); strings.EqualFold(scheme, "Bearer") {
		return secret
	}
	return ""
}

// Package api is the token-protected HTTP API on the admin address.
//
// The primitives' request and result structs are its bodies, and registering a route adds it to the
// OpenAPI document. Keys and names travel in a body or query, never in a path.
package api

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"log/slog"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"github.com/kilnhost/kiln/host/internal/call"
	"github.com/kilnhost/kiln/host/internal/catalog"
	"github.com/kilnhost/kiln/host/internal/journal"
	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

// Config is what the API needs.
type Config struct {
	// Token is the operator's.
	Token   string
	Host    tenants.Host
	Backend *primitives.Backend
	Control *control.Plane
	Catalog *catalog.Catalog
	Calls   *call.Path
	Journal *journal.Journal
	// Maintain runs every sweep once.
	Maintain func(context.Context) tenants.Maintenance
	// Draining is closed when the host begins to shut down.
	Draining <-chan struct{}
	Logger   *slog.Logger
}

type api struct {
	Config
	huma      huma.API
	tokenHash [sha256.Size]byte
}

// New returns the handler of the admin address.
func New(config Config) http.Handler {
	e := echo.New()
	e.HTTPErrorHandler = writeRoutingError
	e.Use(restateStatuses)
	a := &api{Config: config, huma: humaecho.NewV4(e, document(config.Host.Version)), tokenHash: sha256.Sum256([]byte(config.Token))}
	a.huma.UseMiddleware(a.authorize)

	a.probeRoutes(e)
	a.operatorRoutes()
	a.tenantRoutes()
	a.pluginRoutes()
	a.usageRoutes()
	a.kvRoutes()
	a.queueRoutes()
	a.blobRoutes()
	a.authRoutes()
	a.ratelimitRoutes()
	a.scheduleRoutes()
	a.pubsubRoutes()
	a.configRoutes()
	a.streamRoutes()
	a.sqlRoutes()
	return e
}

// authorize runs before a route reads anything of its request.
func (a *api) authorize(ctx huma.Context, next func(huma.Context)) {
	c := humaecho.UnwrapV4(ctx)
	scheme, token, _ := strings.Cut(ctx.Header("Authorization"), " ")
	hash := sha256.Sum256([]byte(token))
	if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(hash[:], a.tokenHash[:]) != 1 {
		ctx.SetHeader("WWW-Authenticate", "Bearer")
		_ = c.JSON(http.StatusUnauthorized, fault.New(fault.Denied,
			"the token is missing or wrong; send it as \"Authorization: Bearer …\", or give the CLI KILN_TOKEN"))
		return
	}
	if strings.HasPrefix(ctx.Operation().Path, tenantPath) {
		if err := a.Control.CheckTenant(ctx.Context(), ctx.Param("tenant")); err != nil {
			failure := a.failure(ctx.Operation().OperationID, err)
			_ = c.JSON(failure.GetStatus(), failure)
			return
		}
	}
	next(ctx)
}

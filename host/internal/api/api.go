// Package api is the token-protected HTTP API on the admin address.
//
// The primitives' request and result structs are its bodies, and registering a route adds it to the
// OpenAPI document. Keys and names travel in a body or query, never in a path.
package api

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"github.com/kilnhost/kiln/host/internal/api/reference"
	"github.com/kilnhost/kiln/host/internal/call"
	"github.com/kilnhost/kiln/host/internal/catalog"
	"github.com/kilnhost/kiln/host/internal/journal"
	"github.com/kilnhost/kiln/host/internal/quota"
	"github.com/kilnhost/kiln/host/internal/telemetry"
	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/doctor"
	"github.com/kilnhost/kiln/internal/transfer"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/tenants"
)

// Config is what the API needs.
type Config struct {
	// Token is an operator's, beside those in the store.
	Token   string
	Host    tenants.Host
	Backend *primitives.Backend
	Control *control.Plane
	Catalog *catalog.Catalog
	Calls   *call.Path
	Journal *journal.Journal
	// Coders shares out the decoding and encoding of large JSON.
	Coders *quota.CPU
	// Telemetry traces requests, and answers /metrics.
	Telemetry *telemetry.Telemetry
	Doctor    doctor.Doctor
	Transfer  *transfer.Host
	// BackUp writes a backup of the store.
	BackUp func(context.Context, io.Writer) error
	// Maintain runs every sweep once.
	Maintain     func(context.Context) tenants.Maintenance
	AdvanceClock func(context.Context, time.Duration) (time.Time, error)
	// Draining is closed when the host begins to shut down.
	Draining <-chan struct{}
	Logger   *slog.Logger
}

type api struct {
	Config
	huma     huma.API
	verifier *control.Verifier
	// routes has every route by its id.
	routes map[string]route
	// changes and refusals bound what tenants' tokens add to the audit log.
	changes, refusals allowances
}

// New returns the handler of the admin address.
func New(config Config) http.Handler {
	e := echo.New()
	e.HTTPErrorHandler = writeRoutingError
	e.Use(restateStatuses)
	a := &api{
		Config: config, huma: humaecho.NewV4(e, document(config.Host.Version)),
		verifier: control.NewVerifier(config.Backend.Store(), config.Token), routes: map[string]route{},
	}
	a.huma.UseMiddleware(a.authorize, a.trace, a.meterRequest)

	consoleRoutes(e)
	a.probeRoutes(e)
	a.metricsRoute(e)
	a.operatorRoutes()
	a.clockRoutes()
	a.doctorRoutes()
	a.archiveRoutes()
	a.tenantRoutes()
	a.tokenRoutes()
	a.auditRoutes()
	a.pluginRoutes()
	a.usageRoutes()
	a.activityRoutes()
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
	reference.Describe(a.huma.OpenAPI())
	return e
}

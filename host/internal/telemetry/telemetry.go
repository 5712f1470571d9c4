// Package telemetry counts and traces what a host does, serves the counts to Prometheus, and exports
// counts, traces and logs over OTLP as the OTEL_* variables say.
//
// Counts are atomic numbers in bounded tables, which become metrics only when someone reads them. So a call
// that is not traced costs a few additions, and allocates nothing.
package telemetry

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/log"
	"go.opentelemetry.io/otel/sdk/resource"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"go.opentelemetry.io/otel/trace"
)

const (
	// hostScope and guestScope tell Kiln's own spans and logs from those that guests make.
	hostScope, guestScope = "github.com/kilnhost/kiln/host", "github.com/kilnhost/kiln/guest"
	// lastExport is how long a host that shuts down waits for the collector.
	lastExport = time.Second
	// sweepEvery is how long a series must be idle to lose its place to another.
	sweepEvery = time.Hour
)

// Config is what telemetry needs.
type Config struct {
	Version string
	// Tenants is how many tenants have series of their own.
	Tenants int
	// TrustCallers lets a request's traceparent decide whether it is sampled.
	TrustCallers bool
	// TracerProvider, if set, replaces the one that the environment describes.
	TracerProvider trace.TracerProvider
	// Logger hears of exports that fail.
	Logger *slog.Logger
}

// Telemetry is safe for concurrent use.
type Telemetry struct {
	config Config
	// spans is nil unless traces are exported, and logs unless logs are.
	spans                   trace.TracerProvider
	hostTracer, guestTracer trace.Tracer
	logs                    log.LoggerProvider
	guestLogger             log.Logger
	exports                 []*export
	shutdowns               []func(context.Context) error
	// closed ends the exports that are still under way after Close.
	closed context.Context
	close  context.CancelFunc

	started time.Time
	// total counts everything, and tenants counts it again by name.
	total        tenantSeries
	tenants      table[string, tenantSeries]
	running      [len(triggerNames)]atomic.Int64
	served, sent table[exchangeKey, histogram]
	storeErrors  table[storeErrorKey, atomic.Int64]
	sourcesMu    sync.Mutex
	sources      []Source
}

// Open starts the exporters that the environment asks for. It connects to nothing.
func Open(ctx context.Context, config Config) (*Telemetry, error) {
	t := &Telemetry{config: config, spans: config.TracerProvider, started: time.Now()}
	t.closed, t.close = context.WithCancel(context.Background())
	if err := t.openExports(ctx); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	if t.spans != nil {
		options := []trace.TracerOption{trace.WithInstrumentationVersion(config.Version), trace.WithSchemaURL(semconv.SchemaURL)}
		t.hostTracer, t.guestTracer = t.spans.Tracer(hostScope, options...), t.spans.Tracer(guestScope, options...)
	}
	return t, nil
}

// describe returns what the exports say of this process. The environment has the last word.
func (t *Telemetry) describe(ctx context.Context) (*resource.Resource, error) {
	return resource.New(ctx,
		resource.WithAttributes(semconv.ServiceName("kiln"), semconv.ServiceVersion(t.config.Version), semconv.ServiceInstanceID(rand.Text())),
		resource.WithHost(), resource.WithTelemetrySDK(), resource.WithFromEnv())
}

// Run frees the places of idle series until ctx ends. Exists says whether a tenant does.
func (t *Telemetry) Run(ctx context.Context, exists func(tenant string) bool) {
	deleted, idle := time.NewTicker(time.Minute), time.NewTicker(sweepEvery)
	defer deleted.Stop()
	defer idle.Stop()
	for {
		select {
		case <-deleted.C:
			t.tenants.keep(func(name string, _ *row[tenantSeries]) bool { return name == Other || exists(name) })
		case <-idle.C:
			t.sweep()
		case <-ctx.Done():
			return
		}
	}
}

func (t *Telemetry) sweep() {
	t.tenants.sweep(t.config.Tenants)
	for _, tenant := range t.tenants.all() {
		tenant.calls.sweep(maxCallSeries)
		tenant.guests.sweep()
	}
}

// Close exports what is waiting, if the collector takes it promptly. What is lost is no error.
func (t *Telemetry) Close() error {
	defer t.close()
	ctx, cancel := context.WithTimeout(t.closed, lastExport)
	defer cancel()
	defer context.AfterFunc(ctx, t.close)()
	var shutdowns sync.WaitGroup
	for _, shutdown := range t.shutdowns {
		shutdowns.Go(func() { _ = shutdown(ctx) })
	}
	shutdowns.Wait()
	return nil
}

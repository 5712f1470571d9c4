package telemetry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"go.opentelemetry.io/otel/exporters/otlp/otlplog/otlploggrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlplog/otlploghttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetricgrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetrichttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	sdklog "go.opentelemetry.io/otel/sdk/log"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

// A collector takes 4 MiB at once over gRPC. These, and maxAttrsBytes for spans, keep the largest that guests can
// make below that, so that none can have other tenants' data refused with its own.
const pointsPerExport, entriesPerExport = 1500, 128

// openExports picks each signal's exporter. The SDK reads every other variable itself.
func (t *Telemetry) openExports(ctx context.Context) error {
	process, err := t.describe(ctx)
	if err != nil { // The resource has what could be read.
		t.config.Logger.Warn("ignoring a part of OTEL_RESOURCE_ATTRIBUTES", "error", err)
	}
	// Metrics come last, because their reader begins at once to report on the others.
	for _, signal := range []struct {
		name string
		open func(context.Context, *export, *resource.Resource) error
	}{{"traces", t.exportTraces}, {"logs", t.exportLogs}, {"metrics", t.exportMetrics}} {
		protocol := t.protocolOf(strings.ToUpper(signal.name))
		if protocol == "" {
			continue
		}
		e := &export{t: t, signal: signal.name, grpc: protocol == "grpc"}
		t.exports = append(t.exports, e)
		if err := signal.open(ctx, e, process); err != nil {
			return fmt.Errorf("set up the export of %s from the OTEL_* variables: %w", signal.name, err)
		}
	}
	return nil
}

// protocolOf returns nothing for a signal that is not to be exported. A value that Kiln does not know gets a warning and
// is ignored, as OpenTelemetry specifies.
func (t *Telemetry) protocolOf(signal string) string {
	if strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") {
		return ""
	}
	exporters := t.knownValues("OTEL_"+signal+"_EXPORTER", "otlp", "none")
	hasEndpoint := cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_"+signal+"_ENDPOINT"), os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT")) != ""
	if !slices.Contains(exporters, "otlp") && (len(exporters) > 0 || !hasEndpoint) {
		return ""
	}
	for _, name := range []string{"OTEL_EXPORTER_OTLP_" + signal + "_PROTOCOL", "OTEL_EXPORTER_OTLP_PROTOCOL"} {
		if protocols := t.knownValues(name, "http/protobuf", "grpc"); len(protocols) > 0 {
			return protocols[0]
		}
	}
	return "http/protobuf"
}

// knownValues returns those in a variable's list that are among the known ones, and warns of the rest.
func (t *Telemetry) knownValues(variable string, known ...string) (found []string) {
	for value := range strings.SplitSeq(strings.ToLower(os.Getenv(variable)), ",") {
		if value = strings.TrimSpace(value); slices.Contains(known, value) {
			found = append(found, value)
		} else if value != "" {
			t.config.Logger.Warn("ignoring a value that Kiln does not know", "variable", variable, "value", value, "known", known)
		}
	}
	return found
}

func (t *Telemetry) exportTraces(ctx context.Context, e *export, process *resource.Resource) (err error) {
	if t.spans != nil {
		return nil
	}
	exporter := spanExporter{export: e}
	if e.grpc {
		exporter.SpanExporter, err = otlptracegrpc.New(ctx)
	} else {
		exporter.SpanExporter, err = otlptracehttp.New(ctx)
	}
	if err == nil {
		provider := sdktrace.NewTracerProvider(sdktrace.WithResource(process), sdktrace.WithBatcher(exporter))
		t.spans, t.shutdowns = provider, append(t.shutdowns, provider.Shutdown)
	}
	return err
}

func (t *Telemetry) exportMetrics(ctx context.Context, e *export, process *resource.Resource) (err error) {
	exporter := metricExporter{export: e}
	if e.grpc {
		exporter.Exporter, err = otlpmetricgrpc.New(ctx)
	} else {
		exporter.Exporter, err = otlpmetrichttp.New(ctx)
	}
	if err == nil {
		reader := sdkmetric.NewPeriodicReader(exporter, sdkmetric.WithProducer(producer{t}), sdkmetric.WithMaxExportBatchSize(pointsPerExport))
		t.shutdowns = append(t.shutdowns, sdkmetric.NewMeterProvider(sdkmetric.WithResource(process), sdkmetric.WithReader(reader)).Shutdown)
	}
	return err
}

func (t *Telemetry) exportLogs(ctx context.Context, e *export, process *resource.Resource) (err error) {
	exporter := logExporter{export: e}
	if e.grpc {
		exporter.Exporter, err = otlploggrpc.New(ctx)
	} else {
		exporter.Exporter, err = otlploghttp.New(ctx)
	}
	if err == nil {
		provider := sdklog.NewLoggerProvider(sdklog.WithResource(process), sdklog.WithProcessor(sdklog.NewBatchProcessor(exporter)))
		t.logs, t.guestLogger, t.shutdowns = provider, provider.Logger(guestScope), append(t.shutdowns, provider.Shutdown)
	}
	return err
}

// export is one signal's way to the collector.
type export struct {
	t        *Telemetry
	signal   string
	grpc     bool
	failures atomic.Int64
	failing  atomic.Bool
}

// attempt logs once when exports begin to fail, and once when they work again. It keeps the error from the
// SDK, which would print each one through a global.
func (e *export) attempt(ctx context.Context, send func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(e.t.closed, cancel)()
	err := send(ctx)
	if errors.Is(ctx.Err(), context.Canceled) { // The host is shutting down.
		return nil
	} else if err != nil {
		e.failures.Add(1)
	}
	switch was := e.failing.Swap(err != nil); {
	case err != nil && !was:
		e.t.config.Logger.Warn("cannot export to the collector; dropping what it does not take", "signal", e.signal, "error", err)
	case err == nil && was:
		e.t.config.Logger.Info("exporting to the collector again", "signal", e.signal)
	}
	return nil
}

type spanExporter struct {
	sdktrace.SpanExporter
	*export
}

func (e spanExporter) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	return e.attempt(ctx, func(ctx context.Context) error { return e.SpanExporter.ExportSpans(ctx, spans) })
}

type metricExporter struct {
	sdkmetric.Exporter
	*export
}

func (e metricExporter) Export(ctx context.Context, metrics *metricdata.ResourceMetrics) error {
	return e.attempt(ctx, func(ctx context.Context) error { return e.Exporter.Export(ctx, metrics) })
}

type logExporter struct {
	sdklog.Exporter
	*export
}

func (e logExporter) Export(ctx context.Context, records []sdklog.Record) error {
	return e.attempt(ctx, func(ctx context.Context) error {
		for part := range slices.Chunk(records, entriesPerExport) {
			if err := e.Exporter.Export(ctx, part); err != nil {
				return err
			}
		}
		return nil
	})
}

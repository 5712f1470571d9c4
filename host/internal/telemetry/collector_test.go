package telemetry_test

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	logsrpc "go.opentelemetry.io/proto/otlp/collector/logs/v1"
	metricsrpc "go.opentelemetry.io/proto/otlp/collector/metrics/v1"
	tracerpc "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	logspb "go.opentelemetry.io/proto/otlp/logs/v1"
	metricspb "go.opentelemetry.io/proto/otlp/metrics/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	. "github.com/kilnhost/kiln/internal/hosttest"
)

// collector is an OTLP receiver.
type collector struct {
	mu       sync.Mutex
	spans    []*tracepb.Span
	logs     []*logspb.LogRecord
	metrics  map[string]*metricspb.Metric
	resource map[string]string
	// counted has the tenant and the name of each of guests' counters.
	counted map[[2]string]bool
}

// collect points the hosts that the test starts at a new collector.
func collect(t *testing.T, protocol string) *collector {
	c := &collector{metrics: map[string]*metricspb.Metric{}, counted: map[[2]string]bool{}}
	t.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", protocol)
	for _, pause := range []string{"OTEL_BSP_SCHEDULE_DELAY", "OTEL_BLRP_SCHEDULE_DELAY", "OTEL_METRIC_EXPORT_INTERVAL"} {
		t.Setenv(pause, "100")
	}
	if protocol == "grpc" {
		listener, server := Must(net.Listen("tcp", "127.0.0.1:0")), grpc.NewServer()
		tracerpc.RegisterTraceServiceServer(server, traceService{collector: c})
		metricsrpc.RegisterMetricsServiceServer(server, metricsService{collector: c})
		logsrpc.RegisterLogsServiceServer(server, logsService{collector: c})
		go func() { _ = server.Serve(listener) }()
		t.Cleanup(server.Stop)
		t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "http://"+listener.Addr().String())
		return c
	}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/traces", overHTTP(t, traceService{collector: c}.Export))
	mux.Handle("POST /v1/metrics", overHTTP(t, metricsService{collector: c}.Export))
	mux.Handle("POST /v1/logs", overHTTP(t, logsService{collector: c}.Export))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", server.URL)
	return c
}

func overHTTP[Request, Response any](t *testing.T, export func(context.Context, *Request) (Response, error)) http.HandlerFunc {
	return func(_ http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil { // The host has stopped.
			return
		}
		request := new(Request)
		if err := proto.Unmarshal(body, any(request).(proto.Message)); err != nil {
			t.Errorf("%s: %v", r.URL, err)
		}
		Must(export(r.Context(), request))
	}
}

type traceService struct {
	tracerpc.UnimplementedTraceServiceServer
	*collector
}

func (s traceService) Export(_ context.Context, request *tracerpc.ExportTraceServiceRequest) (*tracerpc.ExportTraceServiceResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, resource := range request.ResourceSpans {
		s.resource = attributes(resource.Resource.Attributes)
		for _, scope := range resource.ScopeSpans {
			s.spans = append(s.spans, scope.Spans...)
		}
	}
	return &tracerpc.ExportTraceServiceResponse{}, nil
}

type metricsService struct {
	metricsrpc.UnimplementedMetricsServiceServer
	*collector
}

func (s metricsService) Export(_ context.Context, request *metricsrpc.ExportMetricsServiceRequest) (*metricsrpc.ExportMetricsServiceResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, resource := range request.ResourceMetrics {
		for _, scope := range resource.ScopeMetrics {
			for _, metric := range scope.Metrics {
				s.metrics[metric.Name] = metric
				for _, point := range metric.GetSum().GetDataPoints() {
					if labels := attributes(point.Attributes); metric.Name == "kiln.guest.counted" {
						s.counted[[2]string{labels["kiln.tenant"], labels["kiln.name"]}] = true
					}
				}
			}
		}
	}
	return &metricsrpc.ExportMetricsServiceResponse{}, nil
}

type logsService struct {
	logsrpc.UnimplementedLogsServiceServer
	*collector
}

func (s logsService) Export(_ context.Context, request *logsrpc.ExportLogsServiceRequest) (*logsrpc.ExportLogsServiceResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, resource := range request.ResourceLogs {
		for _, scope := range resource.ScopeLogs {
			s.logs = append(s.logs, scope.LogRecords...)
		}
	}
	return &logsrpc.ExportLogsServiceResponse{}, nil
}

func attributes(list []*commonpb.KeyValue) map[string]string {
	byKey := map[string]string{}
	for _, attr := range list {
		switch value := attr.Value.Value.(type) {
		case *commonpb.AnyValue_IntValue:
			byKey[attr.Key] = fmt.Sprint(value.IntValue)
		case *commonpb.AnyValue_BoolValue:
			byKey[attr.Key] = fmt.Sprint(value.BoolValue)
		default:
			byKey[attr.Key] = attr.Value.GetStringValue()
		}
	}
	return byKey
}

// await waits until what the collector has satisfies holds.
func (c *collector) await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	Eventually(t, what, func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return holds()
	})
}

// trace waits for a trace to have at least count spans, and returns them in the order in which they began.
func (c *collector) trace(t *testing.T, id string, count int) (spans []*tracepb.Span) {
	t.Helper()
	c.await(t, fmt.Sprint(count, " spans of trace ", id), func() bool {
		spans = slices.DeleteFunc(slices.Clone(c.spans), func(s *tracepb.Span) bool { return hex.EncodeToString(s.TraceId) != id })
		return len(spans) >= count
	})
	slices.SortStableFunc(spans, func(a, b *tracepb.Span) int { return int(a.StartTimeUnixNano - b.StartTimeUnixNano) })
	return spans
}

// log waits for an entry with a message.
func (c *collector) log(t *testing.T, message string) (found *logspb.LogRecord) {
	t.Helper()
	c.await(t, "the log entry "+message, func() bool {
		if i := slices.IndexFunc(c.logs, func(r *logspb.LogRecord) bool { return r.Body.GetStringValue() == message }); i >= 0 {
			found = c.logs[i]
		}
		return found != nil
	})
	return found
}

// outline draws the spans under a parent, a line each.
func outline(spans []*tracepb.Span, parent, indent string) (text string) {
	for _, span := range spans {
		if hex.EncodeToString(span.ParentSpanId) == parent {
			text += indent + span.Name + " " + span.Kind.String()[len("SPAN_KIND_"):]
			if span.Status.GetCode() == tracepb.Status_STATUS_CODE_ERROR {
				text += " " + attributes(span.Attributes)["error.type"]
			}
			text += "\n" + outline(spans, hex.EncodeToString(span.SpanId), indent+"  ")
		}
	}
	return text
}

package telemetry_test

import (
	"encoding/hex"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	metricspb "go.opentelemetry.io/proto/otlp/metrics/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/primitives/queue"
)

const callerSpan = "00f067aa0ba902b7"

func traceID(n int) string { return fmt.Sprintf("%032x", n) }

func traceparent(n int, flags string) string {
	return "00-" + traceID(n) + "-" + callerSpan + "-" + flags
}

// openShop returns a new tenant with the plugin in testdata, and its URL.
func openShop(t *testing.T, h *Host) (*Tenant, string) {
	tenant := h.NewTenant(t)
	tenant.Change(`{"policy": {"allow_private": ["127.0.0.1/32"]}}`)
	return tenant, tenant.InstallScript("host/internal/telemetry/testdata/shop")
}

// outside returns the URL of another service, and the headers of the requests that reach it.
func outside(t *testing.T) (string, <-chan http.Header) {
	headers := make(chan http.Header, 100)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { headers <- r.Header }))
	t.Cleanup(server.Close)
	return server.URL, headers
}

func expectAttributes(t *testing.T, list []*commonpb.KeyValue, pairs ...string) {
	t.Helper()
	got := attributes(list)
	for pair := range slices.Chunk(pairs, 2) {
		if got[pair[0]] != pair[1] {
			t.Errorf("%s is not %.80q in %.1500v", pair[0], pair[1], got)
		}
	}
}

func TestOneTraceRunsFromAWebhookThroughARetryToAnOutboundCall(t *testing.T) {
	for _, protocol := range []string{"http/protobuf", "grpc"} {
		t.Run(protocol, func(t *testing.T) {
			c := collect(t, protocol)
			t.Setenv("OTEL_RESOURCE_ATTRIBUTES", "deployment.environment.name=test")
			tenant, shop := openShop(t, Start(t, host.Config{Logger: slog.New(slog.NewTextHandler(t.Output(), nil))}))
			service, heard := outside(t)

			Do(t, http.MethodPost, shop+"/hook/hush?hush=1", service, "X-Request-Id", "r-1", "Authorization", "hush")
			sent := strings.Split((<-heard).Get("Traceparent"), "-")
			spans := c.trace(t, sent[1], 8)
			want := "POST /" + tenant.Name + `/shop/hook SERVER
  enqueue orders PRODUCER
    process orders CONSUMER failed
      kv.increment INTERNAL
    process orders CONSUMER
      kv.increment INTERNAL
      notify INTERNAL
        POST CLIENT
`
			if got := outline(spans, "", ""); got != want || len(spans) != 8 {
				t.Fatalf("%d spans make:\n%swant:\n%s", len(spans), got, want)
			}
			if all := fmt.Sprint(spans); strings.Contains(all, "hush") {
				t.Errorf("a path, a query, a header, a key, a body or an error is in %s", all)
			}
			server, enqueue, retry, client := spans[0], spans[1], spans[4], spans[7]
			if sent[2] != hex.EncodeToString(client.SpanId) || sent[3] != "01" {
				t.Errorf("the other service got the traceparent %q", sent)
			}
			expectAttributes(t, server.Attributes, "http.request.method", "POST", "http.response.status_code", "202", "url.scheme", "http",
				"http.route", "/"+tenant.Name+"/shop/hook", "network.protocol.version", "1.1", "kiln.tenant", tenant.Name, "kiln.request.id", "r-1")
			expectAttributes(t, enqueue.Attributes, "messaging.system.name", "kiln", "messaging.operation.type", "send", "messaging.destination.name", "orders")
			job := Must(tenant.Queue().List(t.Context(), queue.ListRequest{Queue: "orders"})).Jobs[0]
			expectAttributes(t, retry.Attributes, "messaging.operation.type", "process", "messaging.message.id", job.ID, "kiln.job.attempt", "2", "kiln.plugin", "shop")
			expectAttributes(t, client.Attributes, "http.response.status_code", "200", "server.address", "127.0.0.1", "url.full", service)

			entry := c.log(t, "attempt 2")
			expectAttributes(t, entry.Attributes, "kiln.tenant", tenant.Name, "kiln.request.id", "r-1", "messaging.message.id", job.ID)
			if !slices.Equal(entry.SpanId, retry.SpanId) || tenant.Logged("attempt 2").Trace != sent[1] {
				t.Errorf("the entry %v is not tied to its span", entry)
			}
			c.log(t, "serving")
			c.await(t, "both attempts in the metrics", func() bool {
				return len(c.metrics["messaging.process.duration"].GetHistogram().GetDataPoints()) == 2 &&
					c.metrics["http.server.request.duration"] != nil && c.metrics["http.client.request.duration"] != nil &&
					slices.ContainsFunc(c.metrics["kiln.calls"].GetSum().GetDataPoints(), func(p *metricspb.NumberDataPoint) bool {
						labels := attributes(p.Attributes)
						return labels["kiln.tenant"] == tenant.Name && labels["kiln.outcome"] == "failed" && p.GetAsDouble() == 1
					})
			})
			c.await(t, "the resource", func() bool {
				return c.resource["service.name"] == "kiln" && c.resource["deployment.environment.name"] == "test"
			})
		})
	}
}

func TestTracesOfOtherTriggers(t *testing.T) {
	c := collect(t, "http/protobuf")
	h := Start(t, host.Config{})
	tenant, shop := openShop(t, h)
	service, heard := outside(t)

	t.Run("a stranger's trace goes on, without its state or its baggage", func(t *testing.T) {
		Do(t, http.MethodPost, shop+"/order", service, "Traceparent", traceparent(1, "00"), "Tracestate", "a=b", "Baggage", "c=d")
		if header := <-heard; !strings.Contains(header.Get("Traceparent"), traceID(1)) || header.Get("Tracestate")+header.Get("Baggage") != "" {
			t.Errorf("the other service got %v", header)
		}
		got := outline(c.trace(t, traceID(1), 11), callerSpan, "")
		for _, want := range []string{"SERVER\n  call shop INTERNAL\n    enqueue orders PRODUCER\n", "    append events PRODUCER\n      process events CONSUMER\n"} {
			if !strings.Contains(got, want) {
				t.Errorf("the trace lacks:\n%sin:\n%s", want, got)
			}
		}
	})
	t.Run("the API continues a trace", func(t *testing.T) {
		Do(t, http.MethodPost, h.AdminURL+"/v1/tenants/"+tenant.Name+"/queue/enqueue", `{"queue": "idle"}`,
			"Authorization", "Bearer "+Token, "Content-Type", "application/json", "Traceparent", traceparent(2, "01"))
		if got := outline(c.trace(t, traceID(2), 2), callerSpan, ""); got != "POST /v1/tenants/{tenant}/queue/enqueue SERVER\n  enqueue idle PRODUCER\n" {
			t.Errorf("got:\n%s", got)
		}
	})
	t.Run("a failed request fails its spans", func(t *testing.T) {
		Do(t, "BREW", shop+"/fail", "", "Traceparent", traceparent(3, "01"))
		if got := outline(c.trace(t, traceID(3), 2), callerSpan, ""); got != "HTTP /"+tenant.Name+"/shop/ SERVER 500\n  call shop INTERNAL failed\n" {
			t.Errorf("got:\n%s", got)
		}
	})
	t.Run("a call's spans are bounded, and end with it", func(t *testing.T) {
		Do(t, http.MethodGet, shop+"/flood", "", "Traceparent", traceparent(4, "01"))
		spans := c.trace(t, traceID(4), 1002)
		call, forgotten := spans[1], spans[2]
		if len(spans) != 1002 || forgotten.Name != "forgotten "+strings.Repeat("é", 59) || forgotten.EndTimeUnixNano > call.EndTimeUnixNano {
			t.Errorf("of %d spans, the guest's is %.300v", len(spans), forgotten)
		}
		expectAttributes(t, call.Attributes, "kiln.dropped_spans", "201")
		expectAttributes(t, forgotten.Attributes, "kiln.left_open", "true", "kiln.tenant", tenant.Name, "guest.kiln.tenant", strings.Repeat("x", 1024))
	})
	t.Run("the host's own polling makes no trace", func(t *testing.T) {
		h.Stop()
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, span := range c.spans {
			if len(span.ParentSpanId) == 0 && span.Kind != tracepb.Span_SPAN_KIND_SERVER {
				t.Errorf("%s began a trace", span.Name)
			}
		}
	})
}

func TestOnlyATrustedCallerDecidesWhatIsSampled(t *testing.T) {
	for _, sampler := range []string{"parentbased_traceidratio", "traceidratio"} {
		for _, trusted := range []bool{false, true} {
			t.Run(fmt.Sprint(sampler, " trusted=", trusted), func(t *testing.T) {
				c := collect(t, "http/protobuf")
				t.Setenv("OTEL_TRACES_SAMPLER", sampler)
				t.Setenv("OTEL_TRACES_SAMPLER_ARG", "0.000000000001") // An id as low as the caller's passes this.
				h := Start(t, host.Config{TrustTraceparent: trusted})
				_, shop := openShop(t, h)
				service, heard := outside(t)
				Do(t, http.MethodPost, shop+"/order", service, "Traceparent", traceparent(1, "01"))
				sent := (<-heard).Get("Traceparent")
				h.Stop()
				c.mu.Lock()
				defer c.mu.Unlock()
				if !strings.Contains(sent, traceID(1)) || strings.HasSuffix(sent, "-01") != trusted || (len(c.spans) > 0) != trusted {
					t.Errorf("%d spans were exported, and the other service got %s", len(c.spans), sent)
				}
			})
		}
	}
}

func TestTheLargestThatGuestsCanMakeFitsWhatACollectorTakes(t *testing.T) {
	c := collect(t, "grpc")
	t.Setenv("OTEL_BSP_SCHEDULE_DELAY", "3600000") // So that batches are full.
	t.Setenv("OTEL_BLRP_SCHEDULE_DELAY", "3600000")
	t.Setenv("OTEL_BSP_MAX_QUEUE_SIZE", "8192")
	t.Setenv("OTEL_METRIC_EXPORT_INTERVAL", "1000")
	h := Start(t, host.Config{})
	for i := range 4 {
		tenant, shop := openShop(t, h)
		tenant.Change(`{"quota": {"log_bytes_per_second": 0}}`)
		if got := Do(t, http.MethodGet, shop+"/bulk", "", "Traceparent", traceparent(i+1, "01")); got.Status != http.StatusOK {
			t.Fatalf("got %+v", got)
		}
		for range 5 {
			Get(t, shop+"/shout")
		}
	}
	c.trace(t, traceID(1), 1002)
	c.await(t, "a batch of entries, and every tenant's series", func() bool { return len(c.logs) >= 512 && len(c.counted) == 4000 })
}

// A collector that never answers would hold a call or the shutdown for an hour, and so fail the test.
func TestACollectorThatHangsHoldsUpNothing(t *testing.T) {
	for _, protocol := range []string{"http/protobuf", "grpc"} {
		t.Run(protocol, func(t *testing.T) {
			listener, reached := Must(net.Listen("tcp", "127.0.0.1:0")), make(chan struct{})
			defer listener.Close()
			go func() {
				for signal := sync.OnceFunc(func() { close(reached) }); ; signal() {
					connection, err := listener.Accept()
					if err != nil {
						return
					}
					go func() {
						defer connection.Close()
						_, _ = io.Copy(io.Discard, connection)
					}()
				}
			}()
			t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "http://"+listener.Addr().String())
			t.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", protocol)
			for _, name := range []string{"EXPORTER_OTLP_TIMEOUT", "BSP_EXPORT_TIMEOUT", "BLRP_EXPORT_TIMEOUT", "METRIC_EXPORT_TIMEOUT"} {
				t.Setenv("OTEL_"+name, "3600000")
			}
			for _, name := range []string{"BSP_MAX_QUEUE_SIZE", "BSP_MAX_EXPORT_BATCH_SIZE", "BLRP_MAX_QUEUE_SIZE", "BLRP_MAX_EXPORT_BATCH_SIZE"} {
				t.Setenv("OTEL_"+name, "2")
			}
			h := Start(t, host.Config{})
			_, shop := openShop(t, h)
			for _, target := range []string{"/flood", "/shout", "/flood", "/shout"} {
				if got := Get(t, shop+target); got.Status != http.StatusOK {
					t.Fatalf("%s answered %+v", target, got)
				}
				<-reached
			}
			stopped := make(chan struct{})
			go func() {
				defer close(stopped)
				h.Stop()
			}()
			Eventually(t, "the host to stop", func() bool {
				select {
				case <-stopped:
					return true
				default:
					return false
				}
			})
		})
	}
}

func TestACollectorThatRefusesIsCounted(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	t.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", server.URL)
	t.Setenv("OTEL_BSP_SCHEDULE_DELAY", "10")
	h := Start(t, host.Config{})
	Get(t, h.GatewayURL)
	Eventually(t, "a failed export", func() bool { return scrape(t, h, "").sum("kiln_export_failures_total", "signal", "traces") > 0 })
	if got := scrape(t, h, "")["kiln_export_failures_total"].Metric; len(got) != 1 {
		t.Errorf("signals without an endpoint are exported: %v", got)
	}
}

func TestWhatTheEnvironmentTurnsOn(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	endpoint := "OTEL_EXPORTER_OTLP_ENDPOINT=" + server.URL
	for variables, want := range map[string]int{
		"OTEL_SERVICE_NAME=a":                 0,
		endpoint:                              3,
		endpoint + " OTEL_LOGS_EXPORTER=none": 2,
		endpoint + " OTEL_SDK_DISABLED=true":  0,

		"OTEL_TRACES_EXPORTER=zipkin":                         0,
		endpoint + " OTEL_TRACES_EXPORTER=console,otlp":       3,
		endpoint + " OTEL_EXPORTER_OTLP_LOGS_PROTOCOL=pigeon": 3,
		endpoint + " OTEL_RESOURCE_ATTRIBUTES=novalue":        3,
	} {
		t.Run("", func(t *testing.T) {
			setenv(t, variables)
			if got := scrape(t, Start(t, host.Config{}), "")["kiln_export_failures_total"].GetMetric(); len(got) != want {
				t.Errorf("with %s the exports are %v", variables, got)
			}
		})
	}
}

func setenv(t *testing.T, variables string) {
	for variable := range strings.FieldsSeq(variables) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

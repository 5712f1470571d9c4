package telemetry_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/outbox"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/sqldb"
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/primitives/wire"
	sandbox "github.com/kilnhost/kiln/runtime"
	"github.com/kilnhost/kiln/tenants"
)

type families map[string]*dto.MetricFamily

func getMetrics(t *testing.T, h *Host, token string) Response {
	if token == "" {
		return Get(t, h.AdminURL+"/metrics")
	}
	return Do(t, http.MethodGet, h.AdminURL+"/metrics", "", "Authorization", "Bearer "+token)
}

func scrape(t *testing.T, h *Host, token string) families { return parse(getMetrics(t, h, token).Body) }

func parse(text string) families {
	parser := expfmt.NewTextParser(model.LegacyValidation)
	return Must(parser.TextToMetricFamilies(strings.NewReader(text)))
}

// sum adds up the series that have the labels, given as names and values in turn. Of a histogram it takes the count.
func (f families) sum(name string, labels ...string) (sum float64) {
	for _, metric := range f[name].GetMetric() {
		matches := true
		for pair := range slices.Chunk(labels, 2) {
			matches = matches && slices.ContainsFunc(metric.Label, func(l *dto.LabelPair) bool { return l.GetName() == pair[0] && l.GetValue() == pair[1] })
		}
		if matches {
			sum += metric.Counter.GetValue() + metric.Gauge.GetValue() + float64(metric.Histogram.GetSampleCount())
		}
	}
	return sum
}

func (f families) expect(t *testing.T, want float64, name string, labels ...string) {
	t.Helper()
	if got := f.sum(name, labels...); got != want || f[name] == nil {
		t.Errorf("%s%q is %v, want %v", name, labels, got, want)
	}
}

func promtool(t *testing.T, input string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Need(t, "promtool"), args...)
	cmd.Stdin = strings.NewReader(input)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("promtool %q: %v\n%s", args, err, output)
	}
}

// getStuck leaves something waiting in a queue, a stream and the outbox.
func getStuck(t *testing.T, tenant *Tenant) {
	ctx := t.Context()
	tenant.Run(queue.EnqueueRequest{Queue: "orders", MaxAttempts: 1})
	Must(0, tenant.Queue().Pause(ctx, "held"))
	jobs := []queue.EnqueueRequest{{Queue: "held"}, {Queue: "idle"}, {Queue: "idle"}, {Queue: "idle"}, {Queue: "idle", Delay: wire.Duration(queue.MaxDelay)}}
	for i := range 100 {
		jobs = append(jobs, queue.EnqueueRequest{Queue: fmt.Sprint("q", i)})
	}
	Must(tenant.Queue().EnqueueMany(ctx, jobs))
	Must(tenant.Queue().Dequeue(ctx, queue.DequeueRequest{Queue: "idle", Lease: wire.Duration(queue.MaxLease)}))

	Must(tenant.Stream().Append(ctx, stream.AppendRequest{Stream: "events", Records: []stream.NewRecord{{Payload: []byte("poison")}, {}, {}}}))
	tenant.Logged("is paused")
}

func TestMetricsShowWhatFailsAndWhatIsStuck(t *testing.T) {
	for name, store := range map[string]func(testing.TB) string{"sqlite": testenv.SQLite, "postgres": testenv.Postgres} {
		t.Run(name, func(t *testing.T) {
			h := Start(t, host.Config{Backend: primitives.Config{Store: store(t)}, Sandbox: sandbox.Config{MemoryBudget: 1 << 30}})
			tenant, shop := openShop(t, h)
			getStuck(t, tenant)
			for _, target := range []string{"/", "/count", "/shout", "/fail", "/signed"} {
				Get(t, shop+target)
			}
			tenant.Change(`{"quota": {"cpu_per_hour": "1ns"}}`)
			Get(t, shop+"/")

			named, totals := getMetrics(t, h, Token).Body, getMetrics(t, h, "").Body
			for text, of := range map[string][]string{named: {"tenant", tenant.Name}, totals: nil} {
				promtool(t, text, "check", "metrics")
				f := parse(text)
				for name := range f {
					if !strings.HasPrefix(name, "kiln_") {
						t.Errorf("%s lacks the prefix", name)
					}
				}
				f.expect(t, 3, "kiln_calls_total", append(of, "trigger", "http", "outcome", "ok")...)
				f.expect(t, 1, "kiln_calls_total", append(of, "trigger", "http", "outcome", "failed")...)
				f.expect(t, 1, "kiln_calls_total", append(of, "trigger", "job", "outcome", "failed")...)
				f.expect(t, 4, "kiln_call_duration_seconds", append(of, "trigger", "http")...)
				f.expect(t, 1, "kiln_refusals_total", append(of, "reason", "signature")...)
				f.expect(t, 1, "kiln_refusals_total", append(of, "reason", "quota")...)
				f.expect(t, 14, "kiln_logs_dropped_total", of...)
				f.expect(t, 103, "kiln_queue_ready_jobs", of...)
				f.expect(t, 1, "kiln_queue_delayed_jobs", of...)
				f.expect(t, 1, "kiln_queue_leased_jobs", of...)
				f.expect(t, 1, "kiln_queue_dead_jobs", of...)
				f.expect(t, 3, "kiln_stream_lag_records", of...)
				f.expect(t, 1, "kiln_stream_paused_partitions", of...)
				f.expect(t, 1, "kiln_http_server_request_duration_seconds", "http_response_status_code", "500", "error_type", "500")
				f.expect(t, 6, "kiln_http_server_request_duration_seconds", "http_request_method", "GET")
				f.expect(t, 0, "kiln_calls_running")
				f.expect(t, 1, "kiln_store_up")
				f.expect(t, 1<<30, "kiln_memory_budget_bytes")
				if f.sum("kiln_memory_used_bytes") == 0 || f.sum("kiln_queue_oldest_age_seconds") == 0 {
					t.Error("no memory is used, or no job has waited")
				}
			}
			f := parse(named)
			f.expect(t, 2, "kiln_queue_ready_jobs", "queue", "idle")
			f.expect(t, 83, "kiln_queue_ready_jobs", "tenant", tenant.Name, "queue", "_other")
			f.expect(t, 0, "kiln_queue_oldest_age_seconds", "queue", "held")
			f.expect(t, 3, "kiln_stream_lag_records", "stream", "events", "group", "shop")
			f.expect(t, 1, "kiln_guest_counted_total", "plugin", "shop", "name", "orders.milliseconds_total", "guest_le", "a \"quoted\"\nline")
			if name := regexp.MustCompile(`\b(tenant|plugin|queue|stream|group|name)=|kiln_guest_counted`).FindString(totals); name != "" {
				t.Errorf("without a token, /metrics has %s", name)
			}
			for token, want := range map[string]int{"wrong": http.StatusUnauthorized, tenant.NewToken(tenants.RoleAdmin).Secret: http.StatusForbidden} {
				if got := getMetrics(t, h, token); got.Status != want {
					t.Errorf("a token that is not an operator's got %d, want %d", got.Status, want)
				}
			}
		})
	}
}

func TestMetricsShowAStuckOutbox(t *testing.T) {
	h := Start(t, host.Config{})
	ctx, tenant := t.Context(), h.NewTenant(t)
	Must(0, tenant.SQL().ExecuteScript(ctx, sqldb.Script{SQL: Must(outbox.Schema("sqlite")) + `
		INSERT INTO kiln_outbox (target, destination, ordering_key, created_at) VALUES
			('stream', 'absent', 'k', '2020-01-01T00:00:00Z'), ('queue', 'q', 'k', '2020-01-01T00:00:00Z')`}))
	Eventually(t, "a row to fail", func() bool { return Must(tenant.Outbox().Status(ctx, outbox.StatusRequest{})).Failed == 1 })
	var f families
	Eventually(t, "the gauge", func() bool {
		f = scrape(t, h, Token)
		return f.sum("kiln_outbox_failed_rows", "tenant", tenant.Name) == 1
	})
	f.expect(t, 1, "kiln_outbox_pending_rows", "tenant", tenant.Name)
	if age := f.sum("kiln_outbox_oldest_age_seconds"); age < 365*24*3600 {
		t.Errorf("a row of 2020 has waited %v seconds", age)
	}
}

func TestGaugesOfManyTenantsAreBounded(t *testing.T) {
	h := Start(t, host.Config{MetricTenants: 3})
	for range 30 {
		var jobs []queue.EnqueueRequest
		for i := range 50 {
			jobs = append(jobs, queue.EnqueueRequest{Queue: fmt.Sprint("q", i)})
		}
		Must(h.NewTenant(t).Queue().EnqueueMany(t.Context(), append(jobs, queue.EnqueueRequest{Queue: "_other"})))
	}
	f := scrape(t, h, Token)
	f.expect(t, 30*51, "kiln_queue_ready_jobs")
	if got := len(f["kiln_queue_ready_jobs"].Metric); got != 3*20+1 {
		t.Errorf("the queues have %d series", got)
	}
}

func TestAlertRules(t *testing.T) {
	rules := filepath.Join(testenv.Root(t), "deploy", "alerts.yml")
	promtool(t, "", "check", "rules", rules)
	promtool(t, "", "test", "rules", "testdata/alerts_test.yml")

	// The host has served, has an export, and loses its store after a scrape, so that it has every metric.
	collect(t, "http/protobuf")
	t.Setenv("OTEL_METRICS_EXPORTER", "none")
	store := testenv.NewPostgres(t)
	config := host.Config{Backend: primitives.Config{Store: store.URL()}}
	h, unscraped := Start(t, config), Start(t, config)
	tenant, shop := openShop(t, h)
	Get(t, shop+"/")
	scrape(t, h, "")
	store.Stop()
	defer store.Start()
	scrape(t, unscraped, "").expect(t, 0, "kiln_store_up")
	if _, err := tenant.KV().Get(t.Context(), "k"); err == nil {
		t.Fatal("the store still answers")
	}
	for _, token := range []string{"", Token} {
		f := scrape(t, h, token)
		f.expect(t, 1, "kiln_store_errors_total", "primitive", "kv", "code", "unavailable")
		for _, name := range regexp.MustCompile(`\bkiln_\w+`).FindAllString(string(Must(os.ReadFile(rules))), -1) {
			if f[strings.TrimSuffix(name, "_bucket")] == nil {
				t.Errorf("a rule names %s, which does not exist", name)
			}
		}
	}
}

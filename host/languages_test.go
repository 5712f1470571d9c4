package host_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.opentelemetry.io/otel/attribute"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/config"
	"github.com/kilnhost/kiln/primitives/pubsub"
	"github.com/kilnhost/kiln/primitives/queue"
)

// scenarioManifest follows the name and the code in the manifest of a scenario's guest.
const scenarioManifest = `[limits]
memory = "32MiB"
[[http]]
path = "/"
[[http]]
path = "/inbox"
atomic = true
[[job]]
queue = "work"
[[stream]]
name = "events"
[[subscribe]]
topic = "news"
`

// scenarioLines is the answer of the route /all. testdata/scenario/go shows how each line comes about.
const scenarioLines = `kv värde 5
queue j1
blob 5 bytes
auth ann
ratelimit 2
schedule 0 0 1 1 *
pubsub sent
config teal
flags true
secrets hush
streams 1
sql 42 text
error invalid
`

// runScenario holds a guest in any language to the same behaviour. It returns the tenant, for checks
// that only one language needs. Released guests must go on passing it, so a new feature gets a scenario of its own.
func runScenario(t *testing.T, upload *plugins.Upload) *Tenant {
	keepIfReleasing(t, upload)
	spans := tracetest.NewSpanRecorder()
	h := Start(t, host.Config{Backend: primitives.Config{TracerProvider: sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans))}})
	ctx, tenant := t.Context(), h.NewTenant(t)
	Must(0, tenant.Config().Set(ctx, config.SetRequest{Key: "colour", Value: []byte("teal")}))
	Must(0, tenant.Config().SetSecret(ctx, config.SetSecretRequest{Name: "token", Value: []byte("hush")}))
	Must(tenant.Config().SetFlag(ctx, config.Flag{Name: "beta", Enabled: true, Allow: []string{"ann"}}))
	version, err := tenant.Deploy(ctx, upload)
	if err != nil {
		t.Fatal(err)
	}
	url := tenant.URL(version.Plugin)
	try := func(target string) plugins.TrialResult {
		return Must(tenant.Call(ctx, version.Plugin, version.Number, plugins.TrialRequest{HTTP: &plugins.TrialHTTP{Target: target}}))
	}

	// The calls that fail come first, so that the rest shows that they left nothing behind.
	for target, want := range map[string]string{"/panic": "boom", "/overflow": "stack|out of memory"} {
		if got := try(target).Error; !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s failed with %q, want %s", target, got, want)
		}
	}
	if got := try("/all"); string(got.Body) != scenarioLines {
		t.Fatalf("/all answered:\n%s\n%s\nwant:\n%s", got.Body, got.Error, scenarioLines)
	}
	for _, key := range []string{"job", "record"} {
		Eventually(t, "the handler of the "+key, func() bool { return valueOf(t, tenant, key) == key })
	}
	Eventually(t, "the handler of the message", func() bool { // A subscription starts a moment after its deploy.
		Must(0, tenant.PubSub().Publish(ctx, pubsub.PublishRequest{Topic: "news", Payload: []byte("message")}))
		return valueOf(t, tenant, "message") == "message"
	})
	if got := tenant.Run(queue.EnqueueRequest{Queue: "work", Payload: []byte("bad")}); got.State != queue.Dead || got.Attempts != 1 || !strings.Contains(got.Error, "bad job") {
		t.Errorf("a job that fails for good ended as %+v", got)
	}
	if got := Get(t, url+"/inbox").Body + Get(t, url+"/inbox").Body; got != "inbox true\ninbox false\n" {
		t.Errorf("/inbox answered %q", got)
	}
	body := strings.Repeat("\x00\xffbody", 50_000)
	if got := Do(t, http.MethodPost, url+"/echo?a=b", body, "X-Say", "hi"); got.Status != http.StatusCreated || got.Header.Get("X-Echo") != "hi" || got.Body != body {
		t.Errorf("/echo answered %d, %v and %d bytes", got.Status, got.Header, len(got.Body))
	}
	seen := map[string]bool{}
	for range 20 {
		got := Get(t, url+"/random")
		if got.Status != http.StatusOK || seen[got.Body] {
			t.Fatalf("/random answered %d %q, after %v", got.Status, got.Body, seen)
		}
		seen[got.Body] = true
	}
	if got := try("/measure"); got.Status != http.StatusOK {
		t.Fatalf("/measure ended as %+v", got)
	}
	checkMeasures(t, h, spans.Ended())
	return tenant
}

func checkMeasures(t *testing.T, h *Host, ended []sdktrace.ReadOnlySpan) {
	spans := map[string]sdktrace.ReadOnlySpan{}
	for _, span := range ended {
		spans[span.Name()] = span
	}
	for child, parent := range map[string]string{"kv.exists": "inner", "inner": "outer", "outer": "call scenario"} {
		if spans[child] == nil || spans[parent] == nil || spans[child].Parent().SpanID() != spans[parent].SpanContext().SpanID() {
			t.Fatalf("no span %q is under %q", child, parent)
		}
	}
	if outer := spans["outer"].Attributes(); !slices.Contains(outer, attribute.String("plan", "pro")) || !strings.Contains(spans["inner"].Status().Description, "no luck") {
		t.Errorf("the outer span has %v, and the inner one ended as %v", outer, spans["inner"].Status())
	}
	metrics := Do(t, http.MethodGet, h.AdminURL+"/metrics", "", "Authorization", "Bearer "+Token).Body
	for _, want := range []string{`counted_total{guest_plan="pro",name="orders".*} 2`, `value{name="stock".*} -1\.5`, `observed_sum{name="price".*} 7`} {
		if !regexp.MustCompile(`(?m)^kiln_guest_` + want + `$`).MatchString(metrics) {
			t.Errorf("/metrics has no kiln_guest_%s", want)
		}
	}
}

func TestTheScenarioPassesInGo(t *testing.T) {
	runScenario(t, Upload("scenario", Reactor(t, "host/testdata/scenario/go"), scenarioManifest))
}

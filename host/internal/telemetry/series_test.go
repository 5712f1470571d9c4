package telemetry

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
)

func open(t *testing.T, tenants int) *Telemetry {
	t.Setenv("OTEL_SDK_DISABLED", "true")
	telemetry, err := Open(t.Context(), Config{Tenants: tenants, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { telemetry.Close() })
	return telemetry
}

func begin(t *testing.T, telemetry *Telemetry, tenant, plugin string) *Call {
	c := new(Call)
	c.Begin(t.Context(), telemetry, Origin{Tenant: tenant, Plugin: plugin})
	return c
}

func TestARequestThatIsNotTracedAllocatesNothing(t *testing.T) {
	telemetry, r := open(t, 10), httptest.NewRequest(http.MethodGet, "/", nil)
	tracer, labels := telemetry.Children().Tracer(""), []Attr{{Key: "plan", Value: "pro"}}
	var c Call
	allocations := testing.AllocsPerRun(100, func() {
		ctx, served := telemetry.Serve(r.Context(), r, netip.Addr{}, false)
		ctx = c.Begin(ctx, telemetry, Origin{Tenant: "t", Plugin: "p"})
		_, span := tracer.Start(c.Within(ctx), "kv.get")
		span.End()
		if err := c.Measure(Histogram, "price", 1, labels); err != nil {
			t.Fatal(err)
		}
		c.End(OK, time.Millisecond)
		served.Route("t", "/t/p", "/")
		served.End(http.StatusInternalServerError, true)
	})
	if allocations != 0 {
		t.Errorf("it made %v allocations", allocations)
	}
}

func TestCallsOfManyTenantsAndPluginsAreBoundedAndAllCounted(t *testing.T) {
	telemetry := open(t, 5)
	for tenant := range 200 {
		for plugin := range 100 {
			begin(t, telemetry, fmt.Sprint("t", tenant), fmt.Sprint("p", plugin)).End(OK, time.Second)
		}
	}
	for named, want := range map[bool]int{true: 5*(maxCallSeries+1) + 1, false: 1} {
		points, calls := telemetry.report(t.Context(), named).families[callDurationFamily], uint64(0)
		for _, p := range points {
			calls += p.count
		}
		if len(points) != want || calls != 200*100 {
			t.Errorf("named=%t: %d series count %d calls", named, len(points), calls)
		}
	}

	telemetry.sweep()
	begin(t, telemetry, "t0", "p0").End(OK, 0)
	telemetry.sweep()
	for tenant, want := range map[string]string{"t0": "t0", "t1": Other} {
		if got := telemetry.Label(tenant, false); got != want {
			t.Errorf("after an idle hour, %s is %s", tenant, got)
		}
	}
	if got := telemetry.Label("t199", true); got != "t199" {
		t.Errorf("a busy tenant has no place among idle ones: %s", got)
	}
}

func TestStatusesAndMethodsThatHTTPDoesNotDefineShareSeries(t *testing.T) {
	telemetry := open(t, 1)
	for i := range 400 {
		r := httptest.NewRequest(fmt.Sprint("M", i), "/", nil)
		_, served := telemetry.Serve(r.Context(), r, netip.Addr{}, false)
		served.End(600+i, true)
	}
	if got := len(telemetry.served.load()); got != 1 {
		t.Errorf("they have %d series", got)
	}
}

func TestOneTenantsMetricsCannotCrowdOutAnothers(t *testing.T) {
	telemetry := open(t, 2)
	greedy, quiet := begin(t, telemetry, "greedy", "p"), begin(t, telemetry, "quiet", "p")
	count := func(user int) error {
		return greedy.Measure(Counter, "visits", 1, []Attr{{Key: "user", Value: fmt.Sprint(user)}})
	}
	for user := range maxGuestSeries + 50 {
		if err := count(user); errors.Is(err, fault.Limit) != (user >= maxGuestSeries) {
			t.Fatalf("series %d: %v", user, err)
		}
	}
	if err := errors.Join(count(0), quiet.Measure(Gauge, "visits", -1, nil), quiet.Measure(Histogram, "visits", 2, nil),
		quiet.Measure(Counter, "visits", 2, []Attr{{Key: "tenant", Value: "greedy"}, {Key: "a", Value: "b"}}),
		quiet.Measure(Counter, "visits", 3, []Attr{{Key: "a", Value: "b"}, {Key: "empty"}, {Key: "tenant", Value: "greedy"}}),
	); err != nil {
		t.Fatal(err)
	}
	if err := begin(t, telemetry, "third", "p").Measure(Counter, "visits", 1, nil); !errors.Is(err, fault.Limit) {
		t.Errorf("a tenant without a place got %v", err)
	}
	w := httptest.NewRecorder()
	telemetry.Scrape(w, httptest.NewRequest(http.MethodGet, "/", nil), true)
	for _, want := range []string{
		`kiln_guest_counted_total{guest_user="0",name="visits",plugin="p",tenant="greedy"} 2`,
		`kiln_guest_counted_total{guest_a="b",guest_tenant="greedy",name="visits",plugin="p",tenant="quiet"} 5`,
		`kiln_guest_value{name="visits",plugin="p",tenant="quiet"} -1`,
		`kiln_guest_observed_bucket{name="visits",plugin="p",tenant="quiet",le="1"} 0`,
		`kiln_guest_observed_bucket{name="visits",plugin="p",tenant="quiet",le="5"} 1`,
		`kiln_guest_dropped_total{tenant="greedy"} 50`,
	} {
		if !strings.Contains(w.Body.String(), want+"\n") {
			t.Errorf("the scrape lacks %s", want)
		}
	}

	telemetry.sweep()
	if count(-1) == nil {
		t.Error("series that are in use lost their room")
	}
	if telemetry.sweep(); count(-1) != nil {
		t.Error("idle series kept their room")
	}
}

func TestBadMeasuresAreRefused(t *testing.T) {
	c := begin(t, open(t, 1), "t", "p")
	_, noParent := c.StartSpan(t.Context(), "span", 7, nil)
	for want, err := range map[string]error{
		`name "Orders"`:      c.Measure(Counter, "Orders", 1, nil),
		`name ""`:            c.Measure(Counter, "", 1, nil),
		`name "aaa`:          c.Measure(Counter, strings.Repeat("a", 65), 1, nil),
		"is NaN":             c.Measure(Gauge, "a", math.NaN(), nil),
		"is +Inf":            c.Measure(Histogram, "a", math.Inf(1), nil),
		"only a gauge":       c.Measure(Counter, "a", -1, nil),
		"9 labels":           c.Measure(Counter, "a", 1, make([]Attr, 9)),
		`label "b.c"`:        c.Measure(Counter, "a", 1, []Attr{{Key: "b.c"}}),
		"is 129 bytes":       c.Measure(Counter, "a", 1, []Attr{{Key: "b", Value: strings.Repeat("x", 129)}}),
		"label b twice":      c.Measure(Counter, "a", 1, []Attr{{Key: "b", Value: "1"}, {Key: "b", Value: "2"}}),
		"started no span 7":  noParent,
		"started no span 42": c.EndSpan(42, nil, ""),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

package telemetry

import (
	"context"
	"slices"
	"time"

	"go.opentelemetry.io/otel/attribute"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
)

// Family is a metric, under its name in OpenTelemetry.
type Family struct {
	Name string
	Kind Kind
	// Unit is "s", "By" or empty.
	Unit, Help string
}

var (
	callsFamily        = &Family{Name: "kiln.calls", Kind: Counter, Help: "Calls that have ended."}
	callDurationFamily = &Family{Name: "kiln.call.duration", Kind: Histogram, Unit: "s", Help: "How long calls took, with their waits."}
	runningFamily      = &Family{Name: "kiln.calls.running", Kind: Gauge, Help: "Calls under way."}
	refusalsFamily     = &Family{Name: "kiln.refusals", Kind: Counter, Help: "Requests and calls that were turned away."}
	droppedLogsFamily  = &Family{Name: "kiln.logs.dropped", Kind: Counter, Help: "Entries of guests' logs that were past a bound."}
	droppedGuestFamily = &Family{Name: "kiln.guest.dropped", Kind: Counter, Help: "Values of guests' metrics whose series had no room."}
	storeErrorsFamily  = &Family{Name: "kiln.store.errors", Kind: Counter, Help: "Operations that failed through no fault of their caller."}
	exportsFamily      = &Family{Name: "kiln.export.failures", Kind: Counter, Help: "Batches that the collector did not take."}
	buildFamily        = &Family{Name: "kiln.build.info", Kind: Gauge, Help: "Always 1, with the version of Kiln."}
	servedFamily       = &Family{Name: "http.server.request.duration", Kind: Histogram, Unit: "s", Help: "How long the gateway took to answer."}
	sentFamily         = &Family{Name: "http.client.request.duration", Kind: Histogram, Unit: "s", Help: "How long guests' requests waited for a response."}
	processedFamily    = &Family{Name: "messaging.process.duration", Kind: Histogram, Unit: "s", Help: "How long jobs, batches and messages took."}
)

// Report is the host's metrics at one moment.
type Report struct {
	// Named is set if the reader may know tenants' names. Without it, a report has only totals.
	Named    bool
	families map[*Family][]point
}

type point struct {
	attrs []attribute.KeyValue
	// since is when a counter or a histogram began.
	since time.Time
	value float64
	distribution
}

// Source adds metrics that are read rather than counted. It must not wait long.
type Source func(context.Context, *Report)

// AddSource has source add to every later report.
func (t *Telemetry) AddSource(source Source) {
	t.sourcesMu.Lock()
	defer t.sourcesMu.Unlock()
	t.sources = append(t.sources, source)
}

// Set adds a gauge's value. Its labels are names and values in turn.
func (r *Report) Set(family *Family, value float64, pairs ...string) {
	r.add(family, point{value: value, attrs: labels(pairs...)})
}

// SetTotal adds the value of a counter that began at an instant.
func (r *Report) SetTotal(family *Family, value float64, since time.Time) {
	r.add(family, point{value: value, since: since})
}

func (r *Report) add(family *Family, p point) { r.families[family] = append(r.families[family], p) }

// labels leaves out those that are empty.
func labels(pairs ...string) (attrs []attribute.KeyValue) {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			attrs = append(attrs, attribute.String("kiln."+pair[0], pair[1]))
		}
	}
	return attrs
}

func (t *Telemetry) report(ctx context.Context, named bool) *Report {
	r := &Report{Named: named, families: map[*Family][]point{}}
	t.sourcesMu.Lock()
	sources := t.sources
	t.sourcesMu.Unlock()
	for _, source := range sources {
		source(ctx, r)
	}
	if named {
		for name, tenant := range t.tenants.load() {
			tenant.value.report(r, name, tenant.since)
		}
	} else {
		t.total.report(r, "", t.started)
	}
	t.reportConventions(r)
	r.Set(buildFamily, 1, "version", t.config.Version)
	for trigger, name := range triggerNames {
		r.Set(runningFamily, float64(t.running[trigger].Load()), "trigger", name)
	}
	for key, errors := range t.storeErrors.all() {
		r.add(storeErrorsFamily, point{since: t.started, value: float64(errors.Load()), attrs: labels("primitive", key.primitive, "code", string(key.code))})
	}
	for _, e := range t.exports {
		r.add(exportsFamily, point{since: t.started, value: float64(e.failures.Load()), attrs: labels("signal", e.signal)})
	}
	return r
}

// report has counters that are still zero, so that their first step shows as an increase.
func (s *tenantSeries) report(r *Report, tenant string, since time.Time) {
	for key, row := range s.calls.load() {
		pairs := []string{"tenant", tenant, "plugin", key.plugin, "trigger", triggerNames[key.trigger]}
		var outcomes []*histogram
		for outcome, name := range outcomeNames {
			outcomes = append(outcomes, &row.value[outcome])
			r.add(callsFamily, point{since: row.since, value: float64(merge(&row.value[outcome]).count), attrs: append(labels(pairs...), labels("outcome", name)...)})
		}
		r.add(callDurationFamily, point{since: row.since, distribution: merge(outcomes...), attrs: labels(pairs...)})
	}
	for why, name := range refusalNames {
		r.add(refusalsFamily, point{since: since, value: float64(s.refusals[why].Load()), attrs: labels("tenant", tenant, "reason", name)})
	}
	r.add(droppedLogsFamily, point{since: since, value: float64(s.droppedLogs.Load()), attrs: labels("tenant", tenant)})
	r.add(droppedGuestFamily, point{since: since, value: float64(s.droppedMeasures.Load()), attrs: labels("tenant", tenant)})
	s.guests.report(r, tenant)
}

// reportConventions adds the metrics of the semantic conventions, which are of the whole host.
func (t *Telemetry) reportConventions(r *Report) {
	for family, exchanges := range map[*Family]*table[exchangeKey, histogram]{servedFamily: &t.served, sentFamily: &t.sent} {
		for key, h := range exchanges.all() {
			r.add(family, point{since: t.started, distribution: merge(h), attrs: key.attributes()})
		}
	}
	for key, calls := range t.total.calls.all() {
		for outcome, name := range outcomeNames {
			attrs := append(labels("trigger", triggerNames[key.trigger]), messagingSystem, semconv.MessagingOperationName("process"))
			if Outcome(outcome) != OK {
				attrs = append(attrs, semconv.ErrorTypeKey.String(name))
			}
			if d := merge(&calls[outcome]); key.trigger != HTTP && d.count > 0 {
				r.add(processedFamily, point{since: t.started, distribution: d, attrs: attrs})
			}
		}
	}
}

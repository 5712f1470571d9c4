package telemetry

// A guest's metric is a series of one of three families, with its name as a label. So no name or type that
// one tenant chooses can clash with another tenant's, or with Kiln's own.

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"

	"github.com/kilnhost/kiln/primitives/fault"
)

const (
	maxMetricName, maxLabels, maxLabelBytes = 64, 8, 128
	// maxGuestSeries bounds a tenant's series as Prometheus counts them, to which a histogram is many.
	maxGuestSeries = 1000
	// maxMeasure keeps every sum finite.
	maxMeasure = 1e100
)

var guestBounds = []float64{0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1, 5, 10, 50, 100, 500, 1e3, 5e3, 1e4, 1e5, 1e6}

// Kind is what a metric does with the values that it is given.
type Kind int

// The kinds.
const (
	Counter Kind = iota
	Gauge
	Histogram
)

func (k Kind) weight() int {
	if k == Histogram {
		return len(guestBounds) + 3 // The last bucket, the sum and the count.
	}
	return 1
}

// guestSeries has one tenant's metrics.
type guestSeries struct {
	mu     sync.Mutex
	rows   map[guestKey]*guestRow
	weight int
	// wanting is set if a series has been refused since the last sweep.
	wanting bool
}

type guestKey struct {
	kind         Kind
	plugin, name string
	// labels is sorted, and has empty ones at its end.
	labels [maxLabels]Attr
}

type guestRow struct {
	since   time.Time
	used    bool
	value   float64
	buckets []uint64
}

// Measure records a value of a guest's. It may be called on nil, which checks it and records nothing.
func (c *Call) Measure(kind Kind, name string, value float64, labels []Attr) error {
	key, err := guestKeyOf(kind, name, labels)
	switch {
	case err != nil:
		return err
	case !(math.Abs(value) <= maxMeasure):
		return fault.New(fault.Invalid, "metric %s: the value is %g; it must be a number of at most %g", name, value, maxMeasure)
	case value < 0 && kind != Gauge:
		return fault.New(fault.Invalid, "metric %s: the value is %g; only a gauge can be negative", name, value)
	case c == nil:
		return nil
	}
	t := c.t
	key.plugin = c.origin.Plugin
	tenant := t.tenants.find(c.origin.Tenant, t.config.Tenants)
	if tenant != nil && tenant.guests.record(key, value) {
		return nil
	}
	t.total.droppedMeasures.Add(1)
	if t.tenant(c.origin.Tenant).droppedMeasures.Add(1); tenant == nil {
		return fault.New(fault.Limit, "metric %s: this host keeps the metrics of %d tenants, and has no room for another's", name, t.config.Tenants)
	}
	return fault.New(fault.Limit, "metric %s: a tenant may have %d series, of which a histogram takes %d; use fewer values of labels",
		name, maxGuestSeries, Histogram.weight())
}

func guestKeyOf(kind Kind, name string, labels []Attr) (key guestKey, err error) {
	switch {
	case !isMetricName(name):
		return key, fault.New(fault.Invalid, `the metric's name %.80q is not up to %d of a-z, 0-9, "_" and ".", with a letter first`, name, maxMetricName)
	case len(labels) > maxLabels:
		return key, fault.New(fault.Limit, "metric %s has %d labels; the limit is %d", name, len(labels), maxLabels)
	}
	key.kind, key.name = kind, name
	kept := key.labels[:0]
	for _, label := range labels {
		switch {
		case !isMetricName(label.Key) || strings.Contains(label.Key, "."):
			return key, fault.New(fault.Invalid, `metric %s: the label %.80q is not up to %d of a-z, 0-9 and "_", with a letter first`, name, label.Key, maxMetricName)
		case len(label.Value) > maxLabelBytes:
			return key, fault.New(fault.Limit, "metric %s: label %s is %d bytes; the limit is %d", name, label.Key, len(label.Value), maxLabelBytes)
		case slices.ContainsFunc(kept, func(other Attr) bool { return other.Key == label.Key }):
			return key, fault.New(fault.Invalid, "metric %s has the label %s twice", name, label.Key)
		case label.Value != "": // To Prometheus, an empty label is no label.
			kept = append(kept, label)
		}
	}
	slices.SortFunc(kept, func(a, b Attr) int { return cmp.Compare(a.Key, b.Key) })
	return key, nil
}

func isMetricName(name string) bool {
	return name != "" && len(name) <= maxMetricName && name[0] >= 'a' && name[0] <= 'z' &&
		!strings.ContainsFunc(name, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '_' && r != '.' })
}

// record reports whether the series had room.
func (g *guestSeries) record(key guestKey, value float64) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	r := g.rows[key]
	if r == nil {
		if g.weight+key.kind.weight() > maxGuestSeries {
			g.wanting = true
			return false
		}
		if r = (&guestRow{since: time.Now()}); key.kind == Histogram {
			r.buckets = make([]uint64, len(guestBounds)+1)
		}
		if g.rows == nil {
			g.rows = map[guestKey]*guestRow{}
		}
		g.rows[key], g.weight = r, g.weight+key.kind.weight()
	}
	switch r.used = true; key.kind {
	case Gauge:
		r.value = value
	case Histogram:
		bucket, _ := slices.BinarySearch(guestBounds, value)
		r.buckets[bucket]++
		r.value += value
	case Counter:
		r.value += value
	}
	return true
}

// sweep drops the series that were idle since the sweep before, if others want their room.
func (g *guestSeries) sweep() {
	g.mu.Lock()
	defer g.mu.Unlock()
	for key, r := range g.rows {
		if g.wanting && !r.used {
			delete(g.rows, key)
			g.weight -= key.kind.weight()
		}
		r.used = false
	}
	g.wanting = false
}

var guestFamilies = [...]*Family{
	Counter:   {Name: "kiln.guest.counted", Kind: Counter, Help: "What guests have counted, by the name that they gave."},
	Gauge:     {Name: "kiln.guest.value", Kind: Gauge, Help: "What guests have set, by the name that they gave."},
	Histogram: {Name: "kiln.guest.observed", Kind: Histogram, Help: "What guests have observed, by the name that they gave."},
}

func (g *guestSeries) report(report *Report, tenant string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for key, r := range g.rows {
		p := point{since: r.since, value: r.value, attrs: labels("tenant", tenant, "plugin", key.plugin, "name", key.name)}
		for _, label := range key.labels {
			if label.Key != "" {
				p.attrs = append(p.attrs, attribute.String("guest."+label.Key, label.Value))
			}
		}
		if key.kind == Histogram {
			p.distribution = distribution{bounds: guestBounds, buckets: slices.Clone(r.buckets), sum: r.value}
			for _, n := range r.buckets {
				p.count += n
			}
		}
		report.add(guestFamilies[key.kind], p)
	}
}

package survey

import (
	"github.com/kilnhost/kiln/host/internal/telemetry"
)

// gauge is a family whose series can be merged.
type gauge struct {
	telemetry.Family
	// labels name what a series is of, within its tenant. A gauge without any is of the whole store.
	labels [2]string
	// worst merges series by their greatest value, and not by their sum.
	worst bool
}

func newGauge(name, unit, help string, labels ...string) *gauge {
	g := &gauge{Family: telemetry.Family{Name: name, Kind: telemetry.Gauge, Unit: unit, Help: help}, worst: unit == "s"}
	copy(g.labels[:], labels)
	return g
}

// owner is a queue, a stream's group or an outbox.
type owner struct {
	tenant string
	names  [2]string
}

// others stands for a tenant's owners that have no series of their own.
func others(tenant string) owner { return owner{tenant, [2]string{telemetry.Other, telemetry.Other}} }

type series struct {
	gauge *gauge
	owner
}

// readings never change once their read has ended.
type readings map[series]float64

// zeros starts gauges at zero, so that they exist on an idle host too.
func zeros(gauges ...*gauge) readings {
	r := readings{}
	for _, g := range gauges {
		r.add(g, others(telemetry.Other), 0)
	}
	return r
}

func (r readings) add(g *gauge, of owner, value float64) {
	if key := (series{g, of}); g.worst {
		r[key] = max(r[key], value)
	} else {
		r[key] += value
	}
}

// report merges the series of tenants that the reader may not know of, or that have no place of their own.
func (r readings) report(report *telemetry.Report, t *telemetry.Telemetry) {
	for key, value := range r {
		if value > 0 && key.tenant != "" && report.Named {
			t.Label(key.tenant, true)
		}
	}
	merged := readings{}
	for key, value := range r {
		if !report.Named {
			key.owner = owner{}
		} else if key.tenant != "" && t.Label(key.tenant, false) == telemetry.Other {
			key.owner = others(telemetry.Other)
		}
		merged.add(key.gauge, key.owner, value)
	}
	for key, value := range merged {
		pairs := []string{"tenant", key.tenant}
		for i, label := range key.gauge.labels {
			if label != "" {
				pairs = append(pairs, label, key.names[i])
			}
		}
		report.Set(&key.gauge.Family, value, pairs...)
	}
}

// places gives the first owners of each tenant their own series.
type places map[string]int

func (p places) of(tenant string, names ...string) owner {
	if p[tenant]++; p[tenant] > namedPerTenant {
		return others(tenant)
	}
	of := owner{tenant: tenant}
	copy(of.names[:], names)
	if of.names[0] == telemetry.Other { // A tenant can give that name to a queue or a stream.
		return others(tenant)
	}
	return of
}

package telemetry

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/instrumentation"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
)

// producer gives reports to the SDK. The collector is the operator's, so they name tenants.
type producer struct{ t *Telemetry }

func (p producer) Produce(ctx context.Context) ([]metricdata.ScopeMetrics, error) {
	// Half of the time is kept for the export itself.
	if deadline, bounded := ctx.Deadline(); bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	scope := metricdata.ScopeMetrics{Scope: instrumentation.Scope{Name: hostScope, Version: p.t.config.Version}}
	for family, points := range p.t.report(ctx, true).families {
		scope.Metrics = append(scope.Metrics, metricdata.Metrics{Name: family.Name, Description: family.Help, Unit: family.Unit, Data: aggregate(family.Kind, points)})
	}
	return []metricdata.ScopeMetrics{scope}, nil
}

func aggregate(kind Kind, points []point) metricdata.Aggregation {
	now := time.Now()
	if kind == Histogram {
		data := metricdata.Histogram[float64]{Temporality: metricdata.CumulativeTemporality}
		for _, p := range points {
			data.DataPoints = append(data.DataPoints, metricdata.HistogramDataPoint[float64]{
				Attributes: attribute.NewSet(p.attrs...), StartTime: p.since, Time: now, Count: p.count, Sum: p.sum, Bounds: p.bounds, BucketCounts: p.buckets,
			})
		}
		return data
	}
	values := make([]metricdata.DataPoint[float64], len(points))
	for i, p := range points {
		values[i] = metricdata.DataPoint[float64]{Attributes: attribute.NewSet(p.attrs...), StartTime: p.since, Time: now, Value: p.value}
	}
	if kind == Gauge {
		return metricdata.Gauge[float64]{DataPoints: values}
	}
	return metricdata.Sum[float64]{DataPoints: values, Temporality: metricdata.CumulativeTemporality, IsMonotonic: true}
}

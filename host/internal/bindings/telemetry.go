package bindings

import (
	"context"

	"github.com/kilnhost/kiln/host/internal/telemetry"
)

type telemetryHost struct{ *Scope }

func (telemetryHost) policy() policy { return policy{} }

func attrsOf(pairs []typesPair) []telemetry.Attr {
	return each(pairs, func(p typesPair) telemetry.Attr { return telemetry.Attr(p) })
}

func (h telemetryHost) StartSpan(ctx context.Context, name string, parent uint32, attrs []typesPair) (uint32, error) {
	return h.Telemetry.StartSpan(ctx, name, parent, attrsOf(attrs))
}

func (h telemetryHost) EndSpan(_ context.Context, span uint32, attrs []typesPair, failure string) error {
	return h.Telemetry.EndSpan(span, attrsOf(attrs), failure)
}

func (h telemetryHost) Count(_ context.Context, name string, amount float64, labels []typesPair) error {
	return h.Telemetry.Measure(telemetry.Counter, name, amount, attrsOf(labels))
}

func (h telemetryHost) Gauge(_ context.Context, name string, value float64, labels []typesPair) error {
	return h.Telemetry.Measure(telemetry.Gauge, name, value, attrsOf(labels))
}

func (h telemetryHost) Observe(_ context.Context, name string, value float64, labels []typesPair) error {
	return h.Telemetry.Measure(telemetry.Histogram, name, value, attrsOf(labels))
}

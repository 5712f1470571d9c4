// Package telemetry adds spans to the call's trace, and keeps the plugin's own metrics. It needs no grant.
//
//	ctx, span := telemetry.Start(ctx, "price", telemetry.Attr{Key: "currency", Value: "EUR"})
//	total, err := price(ctx, order)
//	span.End(err)
//	telemetry.Count("orders", 1)
package telemetry

import (
	"context"
	"fmt"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// Attr is an attribute of a span, or a label of a metric.
type Attr struct{ Key, Value string }

func pairsOf(attrs []Attr) []raw.TypesPair {
	pairs := make([]raw.TypesPair, len(attrs))
	for i, attr := range attrs {
		pairs[i] = raw.TypesPair{Key: guest.Text(attr.Key), Value: guest.Text(attr.Value)}
	}
	return pairs
}

// Span is a timed piece of a call. It does nothing if the call is not traced.
type Span struct{ handle uint32 }

type spanKey struct{}

// Start begins a span under the one in ctx, or else under the call. The host's own spans appear under the
// newest one that is open. A span that is left open ends with its call.
func Start(ctx context.Context, name string, attrs ...Attr) (context.Context, Span) {
	parent, _ := ctx.Value(spanKey{}).(Span)
	handle, err := raw.TelemetryStartSpan(guest.Text(name), parent.handle, pairsOf(attrs))
	if err != nil || handle == 0 {
		return ctx, Span{}
	}
	return context.WithValue(ctx, spanKey{}, Span{handle}), Span{handle}
}

// End adds attributes to the span and ends it, as failed if err is not nil. The error's text is exported.
func (s Span) End(err error, attrs ...Attr) {
	if s.handle == 0 {
		return
	}
	failure := ""
	if err != nil {
		failure = guest.Text(fmt.Sprint(err))
	}
	_ = raw.TelemetryEndSpan(s.handle, pairsOf(attrs), failure) // It fails only once the call has ended.
}

// Count adds to a counter. A name is up to 64 of a-z, 0-9, "_" and ".". Each set of labels is a series of
// its own, and a tenant's series are bounded: past that, a new one fails with kiln.ErrLimit.
func Count(name string, amount float64, labels ...Attr) error {
	return raw.TelemetryCount(name, amount, pairsOf(labels))
}

// Gauge sets a gauge, of which each host has its own. See [Count] for names and labels.
func Gauge(name string, value float64, labels ...Attr) error {
	return raw.TelemetryGauge(name, value, pairsOf(labels))
}

// Observe adds a value to a histogram. See [Count] for names and labels.
func Observe(name string, value float64, labels ...Attr) error {
	return raw.TelemetryObserve(name, value, pairsOf(labels))
}

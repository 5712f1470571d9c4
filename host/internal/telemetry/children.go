package telemetry

import (
	"context"
	"sync/atomic"

	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/embedded"
	"go.opentelemetry.io/otel/trace/noop"
)

// maxSpans bounds the spans under one call: those of its host functions, and its guest's own.
const maxSpans = 1000

type spansLeftKey struct{}

// unrecorded is a span that does nothing.
var unrecorded trace.Span = noop.Span{}

// wanted reports whether a span may start under the one in ctx, and charges it to the call.
func wanted(ctx context.Context) bool {
	if !trace.SpanContextFromContext(ctx).IsSampled() {
		return false
	}
	left, bounded := ctx.Value(spansLeftKey{}).(*atomic.Int64)
	return !bounded || left.Add(-1) >= 0
}

// Children returns a provider whose spans never begin a trace, so that a host's own polling makes none.
func (t *Telemetry) Children() trace.TracerProvider { return children{t: t} }

type children struct {
	embedded.TracerProvider
	t *Telemetry
}

func (c children) Tracer(name string, options ...trace.TracerOption) trace.Tracer {
	if c.t.spans == nil {
		return childTracer{}
	}
	return childTracer{tracer: c.t.spans.Tracer(name, options...)}
}

type childTracer struct {
	embedded.Tracer
	tracer trace.Tracer
}

func (c childTracer) Start(ctx context.Context, name string, options ...trace.SpanStartOption) (context.Context, trace.Span) {
	if c.tracer == nil || !wanted(ctx) {
		return ctx, unrecorded
	}
	return c.tracer.Start(ctx, name, options...)
}

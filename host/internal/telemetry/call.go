package telemetry

import (
	"context"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"go.opentelemetry.io/otel/trace"
)

// Kiln's own attributes.
const (
	tenantKey  = attribute.Key("kiln.tenant")
	pluginKey  = attribute.Key("kiln.plugin")
	versionKey = attribute.Key("kiln.version")
	callIDKey  = attribute.Key("kiln.call.id")
	requestKey = attribute.Key("kiln.request.id")
	attemptKey = attribute.Key("kiln.job.attempt")
	droppedKey = attribute.Key("kiln.dropped_spans")
)

var messagingSystem = semconv.MessagingSystemNameKey.String("kiln")

// Origin describes a call.
type Origin struct {
	Trigger            Trigger
	Tenant, Plugin, ID string
	Version            int
	// Destination is the queue, stream or topic, and Group the stream's.
	Destination, Group string
	// Job is a job's id, and Attempt counts from 1.
	Job     string
	Attempt int
	// Records is the size of a stream's batch.
	Records int
}

// Call is the telemetry of one call. One goroutine uses it.
type Call struct {
	t      *Telemetry
	origin Origin
	// span is nil unless the call is traced.
	span trace.Span
	// spansLeft is shared with the call's context, and goes below zero by the spans that were dropped.
	spansLeft *atomic.Int64
	guests    guestSpans
}

// Begin starts a call, and returns the context in which it runs.
func (c *Call) Begin(ctx context.Context, t *Telemetry, origin Origin) context.Context {
	c.t, c.origin = t, origin
	t.running[origin.Trigger].Add(1)
	if t.spans == nil {
		return ctx
	}
	// The sampler is not asked again, since one that ignores parents would go by an id that a stranger chose.
	if parent := trace.SpanContextFromContext(ctx); parent.IsValid() && !parent.IsSampled() {
		return ctx
	}
	name, kind, attrs := origin.describe()
	ctx, span := t.hostTracer.Start(ctx, name, trace.WithSpanKind(kind), trace.WithAttributes(attrs...))
	if !span.IsRecording() {
		return ctx
	}
	c.span, c.spansLeft = span, new(atomic.Int64)
	c.spansLeft.Store(maxSpans)
	return context.WithValue(ctx, spansLeftKey{}, c.spansLeft)
}

func (o Origin) describe() (string, trace.SpanKind, []attribute.KeyValue) {
	attrs := []attribute.KeyValue{tenantKey.String(o.Tenant), pluginKey.String(o.Plugin), versionKey.Int(o.Version), callIDKey.String(o.ID)}
	if o.Trigger == HTTP {
		return "call " + o.Plugin, trace.SpanKindInternal, attrs
	}
	destination := clip(o.Destination, maxValueBytes)
	attrs = append(attrs, messagingSystem, semconv.MessagingOperationName("process"), semconv.MessagingOperationTypeProcess, semconv.MessagingDestinationName(destination))
	switch o.Trigger {
	case Job:
		attrs = append(attrs, semconv.MessagingMessageID(o.Job), attemptKey.Int(o.Attempt))
	case Stream:
		attrs = append(attrs, semconv.MessagingConsumerGroupName(o.Group), semconv.MessagingBatchMessageCount(o.Records))
	}
	return "process " + destination, trace.SpanKindConsumer, attrs
}

// Traced reports whether the call's spans are recorded.
func (c *Call) Traced() bool { return c.span != nil }

// Link ties a traced call to the trace of a message that it handles.
func (c *Call) Link(message context.Context) {
	if sent := trace.SpanContextFromContext(message); sent.IsValid() {
		c.span.AddLink(trace.Link{SpanContext: sent})
	}
}

// End counts the call. Its span says only how it ended: why is in its log, as that may hold secrets.
func (c *Call) End(outcome Outcome, took time.Duration) {
	t, trigger := c.t, c.origin.Trigger
	t.running[trigger].Add(-1)
	t.total.calls.find(callKey{trigger: trigger}, unbounded)[outcome].observe(took)
	key, other := callKey{c.origin.Plugin, trigger}, callKey{Other, trigger}
	tenant := t.tenants.find(c.origin.Tenant, t.config.Tenants)
	if tenant == nil {
		tenant, key = t.tenant(Other), other
	}
	tenant.calls.findOr(key, maxCallSeries, other)[outcome].observe(took)
	if c.span == nil {
		return
	}
	c.EndSpans()
	if left := c.spansLeft.Load(); left < 0 {
		c.span.SetAttributes(droppedKey.Int64(-left))
	}
	if outcome != OK {
		fail(c.span, outcomeNames[outcome])
	}
	c.span.End()
}

func fail(span trace.Span, kind string) {
	span.SetAttributes(semconv.ErrorTypeKey.String(kind))
	span.SetStatus(codes.Error, "")
}

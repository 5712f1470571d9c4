package scope

import (
	"context"
	"strings"

	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"go.opentelemetry.io/otel/trace"
)

// maxDestination bounds a name in a span, which has not been checked yet.
const maxDestination = 256

var producer = []trace.SpanStartOption{trace.WithSpanKind(trace.SpanKindProducer)}

// Send is [Call] for an operation that sends messages, whose span follows the conventions for messaging. The
// destination is empty if there are several.
func Send[T any](ctx context.Context, s Scope, operation, destination string, count int, fn func(context.Context) (T, error)) (T, error) {
	if s.Refusal != nil {
		return *new(T), s.Refusal
	}
	ctx, span := s.Tracer.Start(ctx, operation, producer...)
	if span.IsRecording() {
		_, verb, _ := strings.Cut(operation, ".")
		destination = Printable(destination, maxDestination)
		span.SetName(strings.TrimSpace(verb + " " + destination))
		span.SetAttributes(semconv.MessagingSystemNameKey.String("kiln"), semconv.MessagingOperationName(verb), semconv.MessagingOperationTypeSend)
		if destination != "" {
			span.SetAttributes(semconv.MessagingDestinationName(destination))
		}
		if count != 1 {
			span.SetAttributes(semconv.MessagingBatchMessageCount(count))
		}
	}
	return run(ctx, s, span, operation, fn)
}

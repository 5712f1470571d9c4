// Package scope holds what every handle does alike: it binds a tenant, traces a call, admits what it
// stores, gives its error a code, checks arguments and pages lists.
package scope

import (
	"context"
	"errors"
	"log/slog"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// Scope is one tenant's view of a backend.
type Scope struct {
	Tenant string
	// Refusal, if it is not nil, is the answer to every call.
	Refusal error
	Tracer  trace.Tracer
	Logger  *slog.Logger
	// Quotas may be nil.
	Quotas admission.Quotas
	// Staged is nil outside an atomic call.
	Staged *Staged
	// Failed, which may be nil, hears of each operation that failed through no fault of its caller.
	Failed func(operation string, code fault.Code)
}

// Call runs one operation of a handle, which must be declared in [operations]. Its error is nil or a *fault.Error.
func Call[T any](ctx context.Context, s Scope, operation string, fn func(context.Context) (T, error)) (T, error) {
	if s.Refusal != nil {
		return *new(T), s.Refusal
	}
	ctx, span := s.Tracer.Start(ctx, operation)
	return run(ctx, s, span, operation, fn)
}

// run gives the span only an error's code, since its message may quote a key or a statement.
func run[T any](ctx context.Context, s Scope, span trace.Span, operation string, fn func(context.Context) (T, error)) (T, error) {
	var none T
	defer span.End()
	if span.IsRecording() {
		span.SetAttributes(attribute.String("kiln.tenant", s.Tenant))
	}
	result, err := runAsDeclared(driver.WithTenant(ctx, s.Tenant), s, operation, fn)
	if err == nil {
		return result, nil
	}
	failure := fault.From(err)
	if ctx.Err() != nil && failure.Code == fault.Internal && errors.Is(err, context.Cause(ctx)) {
		failure = fault.From(ctx.Err()) // Why the caller's context ended is no fault of the store's.
	}
	if span.IsRecording() {
		span.SetAttributes(semconv.ErrorTypeKey.String(string(failure.Code)))
		span.SetStatus(codes.Error, "")
	}
	outage := failure.Code == fault.Unavailable || failure.Code == fault.Uncertain || failure.Code == fault.Internal
	if outage && s.Failed != nil && !errors.Is(ctx.Err(), context.Canceled) {
		s.Failed(operation, failure.Code)
	}
	if failure.Code == fault.Internal {
		s.Logger.ErrorContext(ctx, "operation failed", "operation", operation, "tenant", s.Tenant, "error", failure.Cause)
	}
	return none, failure
}

// Do is [Call] for an operation with no result.
func Do(ctx context.Context, s Scope, operation string, fn func(context.Context) error) error {
	_, err := Call(ctx, s, operation, func(ctx context.Context) (struct{}, error) { return struct{}{}, fn(ctx) })
	return err
}

// Package scope holds what every handle does alike: it binds a tenant, traces a call, gives its
// error a code, checks arguments and pages lists.
package scope

import (
	"context"
	"log/slog"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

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
	// Quota may be nil.
	Quota func(tenant string, jobs, bytes int) error
}

// Admit asks the tenant's quota for room.
func (s Scope) Admit(jobs, bytes int) error {
	if s.Quota == nil {
		return nil
	}
	return s.Quota(s.Tenant, jobs, bytes)
}

// Call runs one operation of a handle. Its error is nil or a *fault.Error.
func Call[T any](ctx context.Context, s Scope, operation string, fn func(context.Context) (T, error)) (T, error) {
	var none T
	if s.Refusal != nil {
		return none, s.Refusal
	}
	ctx, span := s.Tracer.Start(ctx, operation)
	defer span.End()
	if span.IsRecording() {
		span.SetAttributes(attribute.String("kiln.tenant", s.Tenant))
	}
	result, err := fn(driver.WithTenant(ctx, s.Tenant))
	if err == nil {
		return result, nil
	}
	failure := fault.From(err)
	span.SetStatus(codes.Error, failure.Error())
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

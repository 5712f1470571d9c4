package client

import (
	"context"

	"github.com/kilnhost/kiln/internal/bodies"
	"github.com/kilnhost/kiln/primitives/schedule"
)

// Schedule has the methods of [schedule.Handle], with the same promises.
type Schedule struct{ tenant *Tenant }

// Schedule returns the tenant's schedules.
func (t *Tenant) Schedule() Schedule { return Schedule{t} }

// Set makes or replaces a schedule.
func (c Schedule) Set(ctx context.Context, definition schedule.Definition) (schedule.Status, error) {
	return post[schedule.Status](ctx, c.tenant, "schedule/set", definition)
}

// Status inspects a schedule.
func (c Schedule) Status(ctx context.Context, name string) (schedule.Status, error) {
	return post[schedule.Status](ctx, c.tenant, "schedule/status", bodies.Name{Name: name})
}

// List returns a page of schedules.
func (c Schedule) List(ctx context.Context, request schedule.ListRequest) (schedule.ListResult, error) {
	return post[schedule.ListResult](ctx, c.tenant, "schedule/list", request)
}

// Pause keeps a schedule from firing.
func (c Schedule) Pause(ctx context.Context, name string) (schedule.Status, error) {
	return post[schedule.Status](ctx, c.tenant, "schedule/pause", bodies.Name{Name: name})
}

// Resume goes on with the next occurrence after now.
func (c Schedule) Resume(ctx context.Context, name string) (schedule.Status, error) {
	return post[schedule.Status](ctx, c.tenant, "schedule/resume", bodies.Name{Name: name})
}

// Run enqueues a schedule's job now.
func (c Schedule) Run(ctx context.Context, name string) (schedule.RunResult, error) {
	return post[schedule.RunResult](ctx, c.tenant, "schedule/run", bodies.Name{Name: name})
}

// Delete removes a schedule.
func (c Schedule) Delete(ctx context.Context, name string) (schedule.DeleteResult, error) {
	return post[schedule.DeleteResult](ctx, c.tenant, "schedule/delete", bodies.Name{Name: name})
}

// Diagnostics says whether the tenant's schedules keep up.
func (c Schedule) Diagnostics(ctx context.Context) (schedule.Diagnostics, error) {
	return post[schedule.Diagnostics](ctx, c.tenant, "schedule/diagnostics", struct{}{})
}

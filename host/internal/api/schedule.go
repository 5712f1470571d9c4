package api

import (
	"context"

	"github.com/kilnhost/kiln/internal/bodies"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/schedule"
)

// byName adapts a method that takes only a name.
func byName[Handle, Result any](call func(Handle, context.Context, string) (Result, error)) func(Handle, context.Context, bodies.Name) (Result, error) {
	return func(h Handle, ctx context.Context, body bodies.Name) (Result, error) { return call(h, ctx, body.Name) }
}

func (a *api) scheduleRoutes() {
	type handle = *schedule.Handle
	of := (*primitives.Tenant).Schedule
	data(a, of, "schedule/set", roleData, "Make or replace a schedule", handle.Set)
	data(a, of, "schedule/pause", roleData, "Keep a schedule from firing", byName(handle.Pause))
	data(a, of, "schedule/resume", roleData, "Resume a paused schedule", byName(handle.Resume))
	data(a, of, "schedule/run", roleData, "Enqueue a schedule's job now", byName(handle.Run))
	data(a, of, "schedule/delete", roleData, "Remove a schedule", byName(handle.Delete))
	data(a, of, "schedule/status", roleRead, "Show a schedule", byName(handle.Status))
	data(a, of, "schedule/list", roleRead, "List schedules", handle.List)
	data(a, of, "schedule/diagnostics", roleRead, "Say whether schedules keep up",
		func(h handle, ctx context.Context, _ *struct{}) (schedule.Diagnostics, error) {
			return h.Diagnostics(ctx)
		})
	data(a, of, "schedule/preview", roleRead, "List an expression's occurrences",
		func(_ handle, _ context.Context, request schedule.PreviewRequest) (schedule.PreviewResult, error) {
			return schedule.Preview(request)
		})
}

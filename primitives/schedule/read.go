package schedule

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// Status is a schedule with its state.
type Status struct {
	Definition
	Plugin   string    `json:"plugin,omitempty" doc:"The plugin whose manifest declares it. Absent if it was set at run time."`
	Paused   bool      `json:"paused"`
	NextAt   time.Time `json:"next_at,omitzero" doc:"The next occurrence. Absent after the last."`
	LastAt   time.Time `json:"last_at,omitzero" doc:"The newest occurrence that became a job."`
	LastJob  string    `json:"last_job,omitempty" doc:"That job's id."`
	Failures int       `json:"failures,omitempty" doc:"How often in a row the next occurrence could not be enqueued."`
	Error    string    `json:"error,omitempty" doc:"Why not."`
}

func statusOf(row driver.ScheduleRow) Status {
	spec, _ := specOf(&row) // The rest of a broken schedule is still worth showing.
	status := Status{
		Definition: Definition{
			Name: row.Name, Cron: spec.Cron, Zone: spec.Zone, At: spec.At, OnOutage: Policy(spec.OnOutage), Queue: spec.Queue,
			Kind: spec.Kind, Metadata: spec.Metadata, Priority: priorities[spec.Priority], MaxAttempts: spec.MaxAttempts,
		},
		Plugin: row.Plugin, Paused: row.Paused, NextAt: row.NextAt, LastAt: row.LastAt, Failures: row.Failures, Error: row.Error,
	}
	if len(row.Payload) > 0 {
		status.Payload = row.Payload
	}
	if !row.LastAt.IsZero() {
		status.LastJob = JobID(row.Name, row.LastAt)
	}
	return status
}

func statusesOf(rows []driver.ScheduleRow) []Status {
	statuses := make([]Status, len(rows))
	for i, row := range rows {
		statuses[i] = statusOf(row)
	}
	return statuses
}

func noSchedule(name string) error {
	return fault.New(fault.NotFound, "there is no schedule %q; `kiln schedule list` shows them", name)
}

// Status inspects a schedule. It fails with fault.NotFound if there is none.
func (h *Handle) Status(ctx context.Context, name string) (Status, error) {
	return scope.Call(ctx, h.scope, "schedule.status", func(ctx context.Context) (Status, error) {
		if err := checkName(name); err != nil {
			return Status{}, err
		}
		rows, err := h.store.ReadSchedule(ctx, h.scope.Tenant, name)
		if err != nil {
			return Status{}, err
		}
		if len(rows) == 0 {
			return Status{}, noSchedule(name)
		}
		return statusOf(rows[0]), nil
	})
}

// ListRequest asks for a page of schedules.
type ListRequest struct {
	Limit  int    `json:"limit,omitempty" doc:"100 unless given, 1,000 at most."`
	Cursor string `json:"cursor,omitempty" doc:"From the page before."`
}

// ListResult is a page of schedules.
type ListResult struct {
	Schedules []Status `json:"schedules" doc:"Without their payloads."`
	Cursor    string   `json:"cursor,omitempty" doc:"Asks for the next page. Absent at the end."`
}

// List returns schedules in the order of their names' bytes.
func (h *Handle) List(ctx context.Context, request ListRequest) (ListResult, error) {
	return scope.Call(ctx, h.scope, "schedule.list", func(ctx context.Context) (ListResult, error) {
		page, err := h.scope.Page(request.Cursor, request.Limit, "schedules")
		if err != nil {
			return ListResult{}, err
		}
		rows, err := h.list(ctx, page.After, page.Limit+1, false)
		rows, cursor := scope.Cut(page, rows, func(r driver.ScheduleRow) string { return r.Name })
		return ListResult{statusesOf(rows), cursor}, err
	})
}

// list reads schedules at its caller's expense.
func (h *Handle) list(ctx context.Context, after string, limit int, failing bool) ([]driver.ScheduleRow, error) {
	most := int64(limit) * int64(h.limits.PayloadBytes+maxMetadataBytes)
	size := func(row *driver.ScheduleRow) int { return len(row.Spec) + len(row.Payload) }
	return meter.Read(ctx, most, size, func() ([]driver.ScheduleRow, error) {
		return h.store.ListSchedules(ctx, h.scope.Tenant, after, limit, failing)
	})
}

// Diagnostics says whether a tenant's schedules keep up. Paused ones count in none of it.
type Diagnostics struct {
	Due      int           `json:"due" doc:"How many schedules have an occurrence that has come and is not a job yet."`
	Lag      wire.Duration `json:"lag" doc:"How late the oldest of those is."`
	LastTick time.Time     `json:"last_tick,omitzero" doc:"When a host last looked for due schedules, to within 10 seconds. Absent if none has."`
	Failing  []Status      `json:"failing" doc:"The first 100 schedules whose occurrence cannot be enqueued."`
}

// Diagnostics reads only the store, so every host reports the same.
func (h *Handle) Diagnostics(ctx context.Context) (Diagnostics, error) {
	return scope.Call(ctx, h.scope, "schedule.diagnostics", func(ctx context.Context) (Diagnostics, error) {
		backlog, err := h.store.ScheduleBacklog(ctx, h.scope.Tenant)
		if err != nil {
			return Diagnostics{}, err
		}
		failing, err := h.list(ctx, "", scope.DefaultPage, true)
		report := Diagnostics{Due: backlog.Due, LastTick: backlog.LastTick, Failing: statusesOf(failing)}
		if backlog.Due > 0 {
			report.Lag = wire.Duration(backlog.Now.Sub(backlog.Oldest))
		}
		return report, err
	})
}

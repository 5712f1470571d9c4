package bindings

import (
	"context"

	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/schedule"
)

type scheduleHost struct{ *Scope }

func (scheduleHost) policy() policy { return policy{grant: "schedule", blocks: true} }

// outagePolicies is in the order of the WIT's cases.
var outagePolicies = []string{string(schedule.RunOnce), string(schedule.Skip), string(schedule.CatchUp)}

func scheduleInfoOf(s schedule.Status) scheduleInfo {
	return scheduleInfo{
		Definition: scheduleDefinition{
			Name: s.Name, Cron: s.Cron, Zone: s.Zone, At: optionalTime(s.At), OnOutage: caseOf[scheduleOutagePolicy](outagePolicies, s.OnOutage),
			Queue: s.Queue, Payload: s.Payload, Kind: s.Kind, Metadata: pairsOf(s.Metadata),
			Priority: caseOf[queuePriority](queuePriorityNames, s.Priority), MaxAttempts: int32(s.MaxAttempts),
		},
		Plugin: s.Plugin, Paused: s.Paused, NextAt: optionalTime(s.NextAt), LastAt: optionalTime(s.LastAt), LastJob: s.LastJob,
		Failures: int32(s.Failures), Error: s.Error,
	}
}

func (h scheduleHost) Set(ctx context.Context, d scheduleDefinition) (scheduleInfo, error) {
	if err := h.unstaged("schedule set"); err != nil {
		return scheduleInfo{}, err
	}
	status, err := h.Tenant.Schedule().Set(ctx, schedule.Definition{
		Name: d.Name, Cron: d.Cron, Zone: d.Zone, At: d.At.Value, OnOutage: schedule.Policy(outagePolicies[d.OnOutage]),
		Queue: d.Queue, Payload: d.Payload, Kind: d.Kind, Metadata: metadataOf(d.Metadata),
		Priority: queue.Priority(queuePriorityNames[d.Priority]), MaxAttempts: int(d.MaxAttempts),
	})
	return scheduleInfoOf(status), err
}

func (h scheduleHost) Status(ctx context.Context, name string) (scheduleInfo, error) {
	status, err := h.Tenant.Schedule().Status(ctx, name)
	return scheduleInfoOf(status), err
}

func (h scheduleHost) List(ctx context.Context, cursor string, limit int32) (schedulePage, error) {
	page, err := h.Tenant.Schedule().List(ctx, schedule.ListRequest{Cursor: cursor, Limit: int(limit)})
	return schedulePage{Schedules: each(page.Schedules, scheduleInfoOf), Cursor: page.Cursor}, err
}

func (h scheduleHost) Pause(ctx context.Context, name string) (scheduleInfo, error) {
	if err := h.unstaged("schedule pause"); err != nil {
		return scheduleInfo{}, err
	}
	status, err := h.Tenant.Schedule().Pause(ctx, name)
	return scheduleInfoOf(status), err
}

func (h scheduleHost) Resume(ctx context.Context, name string) (scheduleInfo, error) {
	if err := h.unstaged("schedule resume"); err != nil {
		return scheduleInfo{}, err
	}
	status, err := h.Tenant.Schedule().Resume(ctx, name)
	return scheduleInfoOf(status), err
}

func (h scheduleHost) Run(ctx context.Context, name string) (string, error) {
	if err := h.unstaged("schedule run"); err != nil {
		return "", err
	}
	job, err := h.Tenant.Schedule().Run(ctx, name)
	return job.ID, err
}

func (h scheduleHost) Delete(ctx context.Context, name string) (bool, error) {
	if err := h.unstaged("schedule delete"); err != nil {
		return false, err
	}
	result, err := h.Tenant.Schedule().Delete(ctx, name)
	return result.Deleted, err
}

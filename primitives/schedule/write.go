package schedule

import (
	"context"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/cron"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// Set makes or replaces a schedule. Unless its times change it keeps its place, so a repeated Set
// neither repeats an occurrence nor loses one. A paused schedule stays paused. It fails with
// fault.Precondition on a schedule that a manifest declares.
func (h *Handle) Set(ctx context.Context, definition Definition) (Status, error) {
	return scope.Call(ctx, h.scope, "schedule.set", func(ctx context.Context) (Status, error) {
		if err := scope.Size("payload", len(definition.Payload), h.limits.PayloadBytes); err != nil {
			return Status{}, err
		}
		set, err := Stored(definition)
		if err != nil {
			return Status{}, err
		}
		spec := driver.Document{Value: set.Spec}.Bytes()
		if err := scope.Admit(ctx, admission.Rows(1, len(set.Name)+len(spec)+len(set.Payload))); err != nil {
			return Status{}, err
		}
		return change(ctx, h, set.Name, func(tx driver.ScheduleTx, old *driver.ScheduleRow) (Status, error) {
			row, err := rules.SetSchedule(old, "", set, tx.Now())
			if err == nil && !row.NextAt.IsZero() && (old == nil || old.NextAt.IsZero()) {
				err = h.checkRoom(ctx, tx)
			}
			if err != nil {
				return Status{}, err
			}
			return statusOf(row), tx.Put(ctx, row)
		})
	})
}

func (h *Handle) checkRoom(ctx context.Context, tx driver.ScheduleTx) error {
	count, err := tx.Unfinished(ctx)
	if err == nil && count >= h.limits.Schedules {
		return fault.New(fault.Limit, "the tenant has %d schedules; the limit is %d. Delete some, or enqueue jobs with a delay", count, h.limits.Schedules)
	}
	return err
}

// change commits what fn does with a schedule, which is nil if there is none, and wakes the hosts.
func change[T any](ctx context.Context, h *Handle, name string, fn func(driver.ScheduleTx, *driver.ScheduleRow) (T, error)) (none T, err error) {
	if err := checkName(name); err != nil {
		return none, err
	}
	var result T
	err = h.store.ChangeSchedules(ctx, h.scope.Tenant, func(tx driver.ScheduleTx) error {
		row, err := rules.FindSchedule(ctx, tx, name)
		if err == nil {
			result, err = fn(tx, row)
		}
		return err
	})
	if err != nil {
		return none, err
	}
	h.store.Notify(driver.ScheduleChannel, h.scope.Tenant)
	return result, nil
}

// Pause keeps a schedule from firing. A deploy does not resume it.
func (h *Handle) Pause(ctx context.Context, name string) (Status, error) {
	return h.setPaused(ctx, "schedule.pause", name, true)
}

// Resume goes on with the next occurrence after now: those of the pause are dropped. A one-off whose
// instant has passed is due, and its outage policy applies.
func (h *Handle) Resume(ctx context.Context, name string) (Status, error) {
	return h.setPaused(ctx, "schedule.resume", name, false)
}

func (h *Handle) setPaused(ctx context.Context, operation, name string, paused bool) (Status, error) {
	return scope.Call(ctx, h.scope, operation, func(ctx context.Context) (Status, error) {
		return change(ctx, h, name, func(tx driver.ScheduleTx, row *driver.ScheduleRow) (Status, error) {
			if row == nil {
				return Status{}, noSchedule(name)
			}
			if row.Paused && !paused {
				row.Failures, row.Error = 0, ""
				// A one-off has no expression, and the next tick reports one that is broken.
				spec, _ := specOf(row)
				if expression, err := cron.Parse(spec.Cron, spec.Zone); err == nil && row.NextAt.Before(tx.Now()) {
					row.NextAt = expression.Next(row.NextAt, tx.Now())
				}
			}
			row.Paused = paused
			return statusOf(*row), tx.Put(ctx, *row)
		})
	})
}

// DeleteResult is the answer of [Handle.Delete].
type DeleteResult struct {
	Deleted bool `json:"deleted" doc:"Whether the schedule existed."`
}

// Delete removes a schedule, and leaves its jobs. It fails with fault.Precondition on one that a
// manifest declares.
func (h *Handle) Delete(ctx context.Context, name string) (DeleteResult, error) {
	return scope.Call(ctx, h.scope, "schedule.delete", func(ctx context.Context) (DeleteResult, error) {
		return change(ctx, h, name, func(tx driver.ScheduleTx, row *driver.ScheduleRow) (DeleteResult, error) {
			if row == nil {
				return DeleteResult{}, nil
			}
			if err := rules.CheckScheduleOwner(row, ""); err != nil {
				return DeleteResult{}, err
			}
			return DeleteResult{Deleted: true}, tx.Remove(ctx, name)
		})
	})
}

// RunResult names the job that [Handle.Run] made.
type RunResult struct {
	Queue string `json:"queue"`
	ID    string `json:"id"`
}

// Run enqueues a schedule's job now, even if it is paused. Its occurrences stay as they are.
func (h *Handle) Run(ctx context.Context, name string) (RunResult, error) {
	return scope.Call(ctx, h.scope, "schedule.run", func(ctx context.Context) (RunResult, error) {
		if err := h.admitRun(ctx, name); err != nil {
			return RunResult{}, err
		}
		return change(ctx, h, name, func(tx driver.ScheduleTx, row *driver.ScheduleRow) (RunResult, error) {
			if row == nil {
				return RunResult{}, noSchedule(name)
			}
			spec, err := specOf(row)
			if err != nil {
				return RunResult{}, err
			}
			job := jobOf(h.scope.Tenant, row, spec, tx.Now())
			job.ID, job.ChosenID = driver.NewJobID(tx.Now()), false
			return RunResult{job.Queue, job.ID}, tx.Enqueue(ctx, []driver.NewJob{job})
		})
	})
}

// admitRun asks for the room of a schedule's job. It reads the schedule first, since a transaction cannot wait for
// a measurement.
func (h *Handle) admitRun(ctx context.Context, name string) error {
	if err := checkName(name); err != nil {
		return err
	}
	rows, err := h.store.ReadSchedule(ctx, h.scope.Tenant, name)
	if err != nil {
		return err
	}
	if len(rows) == 0 {
		return noSchedule(name)
	}
	spec, err := specOf(&rows[0])
	if err != nil {
		return err
	}
	job := jobOf(h.scope.Tenant, &rows[0], spec, rows[0].NextAt)
	return scope.Admit(ctx, admission.OfJobs([]driver.NewJob{job}))
}

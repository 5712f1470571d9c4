package rules

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/cron"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// SetSchedule returns the row of a schedule that a plugin, or with "" a caller, sets. Old is nil for
// a new one. Unless its times change it keeps its place, so that setting it again neither repeats an
// occurrence nor loses one. A paused schedule stays paused.
func SetSchedule(old *driver.ScheduleRow, plugin string, set driver.NewSchedule, now time.Time) (row driver.ScheduleRow, err error) {
	var was driver.ScheduleSpec
	if old != nil {
		if err := CheckScheduleOwner(old, plugin); err != nil {
			return row, err
		}
		row = *old
		_ = json.Unmarshal(old.Spec, &was) // One that cannot be read starts afresh.
	}
	row.Name, row.Plugin, row.Payload = set.Name, plugin, set.Payload
	sameTimes := was.Cron == set.Spec.Cron && was.Zone == set.Spec.Zone && was.At.Equal(set.Spec.At)
	// One that waits for its tenant's quota goes on waiting, or its outage policy could drop what it has waited for.
	if !sameTimes || !row.WaitsForQuota() {
		row.Failures, row.Error, row.RetryAt = 0, "", time.Time{}
	}
	if row.Spec, err = json.Marshal(set.Spec); err != nil {
		return row, err
	}
	if sameTimes {
		return row, nil
	}
	row.NextAt, row.ExpiresAt = set.Spec.At, time.Time{}
	if set.Spec.Cron != "" {
		expression, err := cron.Parse(set.Spec.Cron, set.Spec.Zone)
		if err != nil {
			return row, err
		}
		row.NextAt = expression.Next(now, now)
	}
	return row, nil
}

// CheckScheduleOwner refuses to let a plugin, or with "" a caller, replace or delete another's schedule.
func CheckScheduleOwner(row *driver.ScheduleRow, plugin string) error {
	switch row.Plugin {
	case plugin:
		return nil
	case "":
		return fault.New(fault.Precondition, "schedule %q was set at run time: use another name in kiln.toml, or remove it with `kiln schedule delete`", row.Name)
	}
	return fault.New(fault.Precondition, "schedule %q belongs to plugin %q: change it in that plugin's kiln.toml, pause it, or use another name", row.Name, row.Plugin)
}

// DeclareSchedules makes a plugin's schedules those of its manifest.
func DeclareSchedules(ctx context.Context, tx driver.ScheduleTx, plugin string, declared []driver.NewSchedule) error {
	dropped, err := tx.DeclaredBy(ctx, plugin)
	if err != nil {
		return err
	}
	rows := make([]driver.ScheduleRow, len(declared))
	for i, set := range declared {
		old, err := FindSchedule(ctx, tx, set.Name)
		if err != nil {
			return err
		}
		if rows[i], err = SetSchedule(old, plugin, set, tx.Now()); err != nil {
			return err
		}
		dropped = slices.DeleteFunc(dropped, func(name string) bool { return name == set.Name })
	}
	if err := tx.Remove(ctx, dropped...); err != nil {
		return err
	}
	return tx.Put(ctx, rows...)
}

// FindSchedule returns the schedule with a name, or nil.
func FindSchedule(ctx context.Context, tx driver.ScheduleTx, name string) (*driver.ScheduleRow, error) {
	rows, err := tx.Named(ctx, name)
	if len(rows) == 0 {
		return nil, err
	}
	return &rows[0], err
}

package schedule

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/cron"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// JobID returns the id of the job that an occurrence becomes.
func JobID(name string, occurrence time.Time) string {
	return name + "@" + occurrence.UTC().Format(time.RFC3339Nano)
}

func specOf(row *driver.ScheduleRow) (spec driver.ScheduleSpec, err error) {
	if err := json.Unmarshal(row.Spec, &spec); err != nil || spec.Priority < 0 || spec.Priority >= len(priorities) {
		return driver.ScheduleSpec{Priority: driver.Normal}, fault.Wrap(fault.Precondition, err, "the stored schedule cannot be read; set it again")
	}
	return spec, nil
}

func jobOf(tenant string, row *driver.ScheduleRow, spec driver.ScheduleSpec, occurrence time.Time) driver.NewJob {
	metadata := map[string]string{NameKey: row.Name, InstantKey: occurrence.UTC().Format(time.RFC3339Nano)}
	maps.Copy(metadata, spec.Metadata)
	return driver.NewJob{
		QueueName: driver.QueueName{Tenant: tenant, Queue: spec.Queue}, ID: JobID(row.Name, occurrence), ChosenID: true,
		Kind: spec.Kind, Payload: row.Payload, Envelope: driver.Envelope{Metadata: metadata}.Encode(),
		Priority: spec.Priority, MaxAttempts: spec.MaxAttempts, KeyLimit: 1,
	}
}

// plan returns the occurrences to run, oldest first, of a schedule that has been due since first,
// and the one to wait for next. A delay within grace is no outage, and drops nothing.
func plan(spec driver.ScheduleSpec, first, now time.Time, grace time.Duration) (run []time.Time, next time.Time, err error) {
	run = []time.Time{first}
	if spec.Cron != "" {
		expression, err := cron.Parse(spec.Cron, spec.Zone)
		if err != nil {
			return nil, next, err
		}
		// Nothing matches if a zone's rules have changed since first was worked out.
		if newest := expression.Newest(first, now, MaxCatchUp); len(newest) > 0 {
			run = newest
		}
		next = expression.Next(first, now)
	}
	late := func(occurrence time.Time) bool { return now.Sub(occurrence) > grace }
	switch policy := Policy(spec.OnOutage); {
	case policy == Skip:
		run = slices.DeleteFunc(run, late)
	case policy == RunOnce && late(first):
		run = run[len(run)-1:]
	}
	return run, next, nil
}

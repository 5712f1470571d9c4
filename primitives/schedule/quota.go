package schedule

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/cron"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// A schedule whose jobs do not fit in its tenant's quota waits, and shows why. A wait is no outage, so it drops
// nothing: as room appears, each occurrence since the wait began becomes a job, oldest first.

// measurePatience is how long a tick waits for a tenant's first measurement, before it lets the tenant's schedules wait.
const measurePatience = 2 * time.Second

// EnforceQuotas has each tick ask quotas for room. It is for package primitives.
func (s *Service) EnforceQuotas(quotas admission.Quotas) { s.quotas = quotas }

// changeWithRoom is ChangeSchedules for a change that makes jobs, and reserves room for them.
func (s *Service) changeWithRoom(ctx context.Context, tenant string, change func(driver.ScheduleTx, admission.Reservation) error) error {
	room := s.quotas.Reserve(tenant)
	preparing, cancel := context.WithTimeout(ctx, measurePatience)
	room.Prepare(preparing)
	cancel()
	err := s.env.Store.ChangeSchedules(ctx, tenant, func(tx driver.ScheduleTx) error { return change(tx, room) })
	room.End(admission.MayBeStored(err))
	return err
}

// advance moves a due row on, and returns the jobs of the occurrences that it has passed. If there is no room
// for those, it returns none and has the row wait.
func (s *Service) advance(ctx context.Context, tenant string, row *driver.ScheduleRow, now time.Time, room admission.Reservation) (
	[]driver.NewJob, error,
) {
	spec, err := specOf(row)
	if err != nil {
		return nil, err
	}
	waited := row.WaitsForQuota()
	run, next, err := plan(spec, row.NextAt, now, s.limits.Grace)
	if waited {
		run, next, err = planOldest(spec, row.NextAt)
	}
	if err != nil {
		return nil, err
	}

	jobs := make([]driver.NewJob, len(run))
	for i, occurrence := range run {
		jobs[i] = jobOf(tenant, row, spec, occurrence)
	}
	if len(jobs) > 0 {
		growth := admission.OfJobs(jobs)
		growth.InTransaction = true
		refusal := room.Add(ctx, growth)
		if refusal != nil {
			row.NextAt = run[0]
			s.waitForRoom(ctx, tenant, row, now, refusal)
			return nil, nil
		}
		row.LastAt = run[len(run)-1]
	}

	row.NextAt = next
	if waited && !next.IsZero() && !next.After(now) {
		// The row is still behind. It stays marked, so that its outage policy does not drop the rest.
		row.RetryAt, row.Failures = now, 1
		return jobs, nil
	}
	row.RetryAt, row.Failures, row.Error = time.Time{}, 0, ""
	if next.IsZero() {
		row.ExpiresAt = now.Add(s.limits.Retention)
	}
	return jobs, nil
}

// planOldest is [plan] for a schedule that has waited for room. It takes one occurrence, since there may never be
// room for all at once.
func planOldest(spec driver.ScheduleSpec, first time.Time) (run []time.Time, next time.Time, err error) {
	if spec.Cron != "" {
		expression, err := cron.Parse(spec.Cron, spec.Zone)
		if err != nil {
			return nil, next, err
		}
		next = expression.Next(first, first)
	}
	return []time.Time{first}, next, nil
}

func (s *Service) waitForRoom(ctx context.Context, tenant string, row *driver.ScheduleRow, now time.Time, refusal error) {
	reason := fault.From(refusal).Message
	if !row.WaitsForQuota() {
		s.env.Logger.WarnContext(ctx, "a schedule waits for its tenant's quota", "tenant", tenant, "schedule", row.Name, "reason", reason)
	}
	row.RetryAt = now.Add(retryWait(row.Failures))
	row.Failures++
	row.Error = driver.ScheduleWaits + reason
}

// retryWait doubles with each failure.
func retryWait(failures int) time.Duration {
	return min(time.Second<<min(failures, 10), maxRetryWait)
}

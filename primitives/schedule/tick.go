package schedule

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

const (
	// A tick gives each tenant one transaction, tickParallel at a time.
	tickParallel = 4
	// A transaction takes up batchSchedules, and takes no more once it has batchJobs or batchBytes.
	batchSchedules, batchJobs, batchBytes = 100, 1000, 8 << 20
	// markInterval keeps an idle store from being written at every tick.
	markInterval = 10 * time.Second
	maxRetryWait = time.Minute
	// PollInterval is the longest wait that [Service.Tick] asks for, since a hint may be lost.
	PollInterval = time.Second
)

// Tick turns due occurrences of every tenant into jobs, and returns how long to wait before the next
// tick. Any number of hosts may tick at once. A schedule that fails stays due, keeps its error and
// is tried again later; the error returned is the store's.
func (s *Service) Tick(ctx context.Context) (wait time.Duration, err error) {
	agenda, err := s.Agenda(ctx, time.Time{})
	if err == nil {
		agenda.Tenants, err = s.withoutHeld(ctx, agenda.Tenants)
	}
	if err != nil {
		return PollInterval, err
	}
	var work errgroup.Group
	work.SetLimit(tickParallel)
	for _, tenant := range agenda.Tenants {
		work.Go(func() error {
			_, err := s.TickTenant(ctx, tenant)
			return err
		})
	}
	work.Go(func() error { return s.MarkTick(ctx, agenda) })
	switch err := work.Wait(); {
	case err != nil:
		return PollInterval, err
	case len(agenda.Tenants) > 0:
		return 0, nil
	case agenda.Next.IsZero():
		return PollInterval, nil
	}
	return min(agenda.Next.Sub(agenda.Now), PollInterval), nil
}

// holder is a store that knows which tenants are suspended or being deleted.
type holder interface {
	HeldTenants(context.Context) ([]string, error)
}

// withoutHeld leaves out the tenants that are held. Their occurrences stay due, as in an outage.
func (s *Service) withoutHeld(ctx context.Context, tenants []string) ([]string, error) {
	store, ok := s.env.Store.(holder)
	if !ok || len(tenants) == 0 {
		return tenants, nil
	}
	held, err := store.HeldTenants(ctx)
	slices.Sort(held)
	return slices.DeleteFunc(tenants, func(tenant string) bool {
		_, found := slices.BinarySearch(held, tenant)
		return found
	}), err
}

// Agenda finds the tenants with schedules that have come due since an instant, which may be zero. With
// [Service.TickTenant] and [Service.MarkTick] it makes up [Service.Tick], for Kiln's own host.
func (s *Service) Agenda(ctx context.Context, since time.Time) (driver.ScheduleAgenda, error) {
	return s.env.Store.ScheduleAgenda(ctx, since)
}

// MarkTick records that a host has looked for due schedules, unless the agenda shows that one lately has.
func (s *Service) MarkTick(ctx context.Context, agenda driver.ScheduleAgenda) error {
	age := agenda.Now.Sub(agenda.LastTick)
	if age >= markInterval || len(agenda.Tenants) > 0 && age >= time.Second {
		return s.env.Store.MarkScheduleTick(ctx)
	}
	return nil
}

// OnChange calls hint, which must not block, when a tick may have work before its wait is over.
func (s *Service) OnChange(hint func()) (stop func()) {
	return s.OnTenantChange(func(string) { hint() })
}

// OnTenantChange is [Service.OnChange] with the tenant whose schedules have changed, or "" if it may be anyone.
func (s *Service) OnTenantChange(hint func(tenant string)) (stop func()) {
	return s.env.Store.Listen(driver.ScheduleChannel, hint, func() { hint("") })
}

func isOutage(err error) bool {
	return errors.Is(err, fault.Unavailable) || errors.Is(err, fault.Uncertain)
}

// TickTenant fires a batch of one tenant's due schedules in one commit, and reports whether there were any.
// If the commit is refused, it finds the schedules to blame by firing each alone.
func (s *Service) TickTenant(ctx context.Context, tenant string) (found bool, err error) {
	var awake []driver.ScheduleRow
	err = s.changeWithRoom(ctx, tenant, func(tx driver.ScheduleTx, room admission.Reservation) (err error) {
		awake, err = tx.Awake(ctx, batchSchedules)
		if err != nil || len(awake) == 0 {
			return err
		}
		return s.fire(ctx, tx, room, tenant, awake)
	})
	if err == nil || isOutage(err) || len(awake) == 0 {
		return len(awake) > 0, err
	}
	for _, row := range awake {
		if err := s.fireAlone(ctx, tenant, row.Name); err != nil {
			return true, err
		}
	}
	return true, nil
}

func (s *Service) fireAlone(ctx context.Context, tenant, name string) error {
	ifAwake := func(do func(driver.ScheduleTx, admission.Reservation, driver.ScheduleRow) error) error {
		return s.changeWithRoom(ctx, tenant, func(tx driver.ScheduleTx, room admission.Reservation) error {
			rows, err := tx.Named(ctx, name)
			if len(rows) == 0 || rows[0].WakeAt().IsZero() || rows[0].WakeAt().After(tx.Now()) {
				return err
			}
			return do(tx, room, rows[0])
		})
	}
	err := ifAwake(func(tx driver.ScheduleTx, room admission.Reservation, row driver.ScheduleRow) error {
		return s.fire(ctx, tx, room, tenant, []driver.ScheduleRow{row})
	})
	if err == nil || isOutage(err) {
		return err
	}
	failure := fault.From(err)
	return ifAwake(func(tx driver.ScheduleTx, _ admission.Reservation, row driver.ScheduleRow) error {
		if row.Failures == 0 {
			s.env.Logger.WarnContext(ctx, "a schedule cannot fire", "tenant", tenant, "schedule", name, "error", failure.Message, "cause", failure.Cause)
		}
		row.RetryAt = tx.Now().Add(retryWait(row.Failures))
		row.Failures, row.Error = row.Failures+1, failure.Message
		return tx.Put(ctx, row)
	})
}

// fire enqueues the rows' due occurrences and advances the rows.
func (s *Service) fire(ctx context.Context, tx driver.ScheduleTx, room admission.Reservation, tenant string, rows []driver.ScheduleRow) error {
	var jobs []driver.NewJob
	var advanced []driver.ScheduleRow
	size := 0
	for _, row := range rows {
		if len(jobs) >= batchJobs || size >= batchBytes {
			break
		}
		made, err := s.advance(ctx, tenant, &row, tx.Now(), room)
		if err != nil {
			return err
		}
		for _, job := range made {
			jobs, size = append(jobs, job), size+job.Size()
		}
		advanced = append(advanced, row)
	}
	if len(jobs) > 0 {
		if err := tx.Enqueue(ctx, jobs); err != nil {
			return err
		}
	}
	return tx.Put(ctx, advanced...)
}

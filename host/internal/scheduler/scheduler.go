// Package scheduler turns due occurrences into jobs.
//
// One goroutine looks for the tenants that have due schedules, and puts them on an agenda. Each then gets
// turns of one batch, in rotation, so a tenant with thousands that are due or failing holds up nobody else.
package scheduler

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kilnhost/kiln/host/internal/agenda"
	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/schedule"
	"github.com/kilnhost/kiln/tenants"
)

const (
	// tenantsAtOnce is how many tenants' batches are fired at once.
	tenantsAtOnce = 8
	// storeTimeout frees a look or a turn that waits on a store that has gone silent.
	storeTimeout = 30 * time.Second
)

// Config is what a scheduler needs.
type Config struct {
	Backend *primitives.Backend
	Roster  *control.Roster
	Logger  *slog.Logger
}

type scheduler struct {
	Config
	schedules *schedule.Service
	// turns has a task for each tenant that may have due schedules, under its name.
	turns *agenda.Runner[string]
	// hints has a token when a schedule may be due before the next look, and anyoneChanged is set when it
	// may be anyone's and long overdue.
	hints         chan struct{}
	anyoneChanged atomic.Bool
	// failing is set from a failure until the next success.
	failing atomic.Bool
}

// Run works until ctx ends.
func Run(ctx context.Context, config Config) {
	s := &scheduler{
		Config: config, schedules: config.Backend.Services().Schedule, hints: make(chan struct{}, 1),
		turns: agenda.NewTenantRunner[string](agenda.Limits{Total: tenantsAtOnce, PerTenant: 1}, config.Roster),
	}
	stopListening := s.schedules.OnTenantChange(s.changed)
	defer stopListening()
	var looking sync.WaitGroup
	defer looking.Wait()
	looking.Go(func() { s.keepLooking(ctx) })
	s.turns.Run(ctx, func(tenant string) { s.turn(ctx, tenant) })
}

// changed hears that a tenant's schedules, or with "" anyone's, have changed. One may have been stored
// overdue, where only a full look would find it, so the tenant gets a turn. The delay gathers a run of changes.
func (s *scheduler) changed(tenant string) {
	if tenant != "" {
		s.turns.Add(tenant, tenant, rest)
		return
	}
	s.anyoneChanged.Store(true)
	s.lookSoon()
}

func (s *scheduler) lookSoon() {
	select {
	case s.hints <- struct{}{}:
	default:
	}
}

func (s *scheduler) keepLooking(ctx context.Context) {
	var l lookout
	for ctx.Err() == nil {
		if s.anyoneChanged.Swap(false) {
			l.lookInFull()
		}
		least, wait := s.look(ctx, &l)
		due := time.After(wait)
		select {
		case <-time.After(least):
		case <-ctx.Done():
		}
		select {
		case <-due:
		case <-s.hints:
		case <-ctx.Done():
		}
	}
}

// look puts the tenants with due schedules on the agenda, and returns what [lookout.looked] does.
func (s *scheduler) look(ctx context.Context, l *lookout) (least, wait time.Duration) {
	within, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	since := l.since()
	found, err := s.schedules.Agenda(within, since)
	if err != nil {
		s.report(ctx, err)
		return schedule.PollInterval, schedule.PollInterval
	}
	for _, tenant := range found.Tenants {
		s.turns.Add(tenant, tenant, 0)
	}
	if err := s.schedules.MarkTick(within, found); err != nil || len(found.Tenants) == 0 {
		s.report(ctx, err) // If there are tenants, it is their turns that show whether all is well.
	}
	return l.looked(since, found)
}

// turn fires one batch of a tenant's schedules.
func (s *scheduler) turn(ctx context.Context, tenant string) {
	if s.Roster.Get(tenant).State == tenants.Deleted {
		return
	}
	within, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	found, err := s.schedules.TickTenant(within, tenant)
	s.report(ctx, err)
	switch {
	case err != nil:
		s.turns.Add(tenant, tenant, 0)
		s.turns.Defer(tenant, schedule.PollInterval)
	case found:
		s.turns.Add(tenant, tenant, 0)
	default:
		s.lookSoon() // The schedules have new times, which may be the earliest.
	}
}

// report logs once when the store begins to fail, and once when it works again.
func (s *scheduler) report(ctx context.Context, err error) {
	if ctx.Err() != nil {
		return
	}
	switch wasFailing := s.failing.Swap(err != nil); {
	case err != nil && !wasFailing:
		s.Logger.Warn("cannot fire schedules; their occurrences stay due", "error", err)
	case err == nil && wasFailing:
		s.Logger.Info("firing schedules again")
	}
}

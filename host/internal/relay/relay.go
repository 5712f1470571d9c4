// Package relay turns outbox rows into jobs and stream records.
package relay

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/outbox"
	"github.com/kilnhost/kiln/tenants"
)

const (
	// maxRounds is how many outboxes are relayed at once.
	maxRounds = 64
	// listEvery is for attachments whose hint was lost, and listRetry for a store that did not answer.
	listEvery, listRetry = time.Minute, 2 * time.Second
	listTimeout          = 10 * time.Second
	// rest is the least time between looks at the timetable, so that a flood of hints costs few queries.
	rest = 5 * time.Millisecond
)

// Config is what a relay needs.
type Config struct {
	Backend *primitives.Backend
	Roster  *control.Roster
	// Relayed hears of each round.
	Relayed func(driver.DatabaseName, outbox.Round, error)
	Logger  *slog.Logger
}

type relay struct {
	Config
	// changed has a token when the timetable has news, and relist when the attachments have.
	changed, relist chan struct{}

	mu        sync.Mutex
	timetable timetable
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Run works until ctx ends.
func Run(ctx context.Context, config Config) {
	r := &relay{Config: config, changed: make(chan struct{}, 1), relist: make(chan struct{}, 1), timetable: timetable{}}
	directory := config.Backend.Outboxes()
	defer directory.OnChange(func() { signal(r.relist) })()
	defer directory.OnWrite(func(tenant string, likely bool) {
		r.update(func(now time.Time) { r.timetable.hint(driver.DatabaseName{Tenant: tenant}, likely, now) })
	})()
	var tasks sync.WaitGroup
	defer tasks.Wait()
	tasks.Go(func() { r.keepListing(ctx, directory) })
	for ctx.Err() == nil {
		r.mu.Lock()
		due, wait := r.timetable.start(time.Now(), maxRounds)
		r.mu.Unlock()
		for _, name := range due {
			tasks.Go(func() { r.round(ctx, name) })
		}
		time.Sleep(rest)
		select {
		case <-time.After(wait - rest):
		case <-r.changed:
		case <-ctx.Done():
		}
	}
}

func (r *relay) update(change func(now time.Time)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(time.Now())
	signal(r.changed)
}

// keepListing puts every shared database in the timetable. A file is put there only at the start and
// after a change of attachments, since every later write to it comes with a hint.
func (r *relay) keepListing(ctx context.Context, directory outbox.Directory) {
	known := map[driver.DatabaseName]bool{}
	for ctx.Err() == nil {
		listing, cancel := context.WithTimeout(ctx, listTimeout)
		all, err := directory.List(listing)
		cancel()
		wait := listRetry
		if err == nil {
			r.update(func(now time.Time) {
				for name, shared := range all {
					if was, seen := known[name]; !seen || was != shared || (shared && r.timetable[name] == nil) {
						r.timetable.hint(name, true, now)
					}
				}
			})
			known, wait = all, listEvery
		}
		select {
		case <-time.After(wait):
		case <-r.relist:
		case <-ctx.Done():
		}
	}
}

// round logs once when an outbox begins to fail, and once when it works again.
func (r *relay) round(ctx context.Context, name driver.DatabaseName) {
	if state := r.Roster.Get(name.Tenant).State; state == tenants.Suspended || state == tenants.Importing || state == tenants.Deleting {
		r.update(func(now time.Time) { r.timetable.postpone(name, now) })
		return
	}
	tenant := r.Backend.Tenant(name.Tenant)
	round, err := tenant.Outbox().Relay(ctx, name.Source, func(ctx context.Context, event outbox.Event) error { return deliver(ctx, tenant, event) })
	if ctx.Err() != nil {
		return
	}
	r.Relayed(name, round, err)
	var turned bool
	r.update(func(now time.Time) { turned = r.timetable.finish(name, round, err, now) })
	switch logger := r.Logger.With("tenant", name.Tenant, "source", name.Source); {
	case turned && err != nil:
		logger.Warn("cannot relay an outbox; its rows stay pending", "error", err, "cause", errors.Unwrap(err))
	case round.Failed > 0:
		logger.Warn("outbox rows failed; `kiln outbox status` lists them", "rows", round.Failed)
	case turned:
		logger.Info("relaying an outbox again")
	}
}

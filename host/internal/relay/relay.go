// Package relay turns outbox rows into jobs and stream records.
//
// Each outbox is a task on an agenda that is fair among tenants, and each of its turns is one round. An
// outbox that only this process can write to is forgotten when it is empty, until a write is hinted.
package relay

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/kilnhost/kiln/host/internal/agenda"
	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/outbox"
	"github.com/kilnhost/kiln/tenants"
)

const (
	// These bound the outboxes that are relayed at once.
	rounds, roundsPerTenant = 64, 8
	// listEvery is for attachments whose hint was lost, and listRetry for a store that did not answer.
	listEvery, listRetry = time.Minute, 2 * time.Second
	listTimeout          = 10 * time.Second
	// listSpacing, for each database listed, is the least time before the next listing.
	listSpacing = 100 * time.Microsecond
	// gather is how long after a write its round begins, so that a flood of writes costs few queries.
	gather = 2 * time.Millisecond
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
	turns *agenda.Runner[driver.DatabaseName]
	// relist has a token when the attachments have changed.
	relist chan struct{}

	// mu guards paces, with what it points to, and polled.
	mu sync.Mutex
	// paces has outboxes that are on the agenda.
	paces  map[driver.DatabaseName]*pace
	polled census
}

// Run works until ctx ends.
func Run(ctx context.Context, config Config) {
	r := &relay{
		Config: config, relist: make(chan struct{}, 1), paces: map[driver.DatabaseName]*pace{},
		turns: agenda.NewTenantRunner[driver.DatabaseName](agenda.Limits{Total: rounds, PerTenant: roundsPerTenant}, config.Roster),
	}
	directory := config.Backend.Outboxes()
	stopChanges := directory.OnChange(func() {
		select {
		case r.relist <- struct{}{}:
		default:
		}
	})
	defer stopChanges()
	stopWrites := directory.OnWrite(r.written)
	defer stopWrites()

	var listing sync.WaitGroup
	defer listing.Wait()
	listing.Go(func() { r.keepListing(ctx, directory) })
	r.turns.Run(ctx, func(name driver.DatabaseName) { r.round(ctx, name) })
}

// paceOf returns an outbox's pace, which it makes if need be. The caller holds the lock.
func (r *relay) paceOf(name driver.DatabaseName) *pace {
	p := r.paces[name]
	if p == nil {
		p = &pace{isSource: name.Source != ""}
		r.paces[name] = p
	}
	return p
}

func (r *relay) written(tenant string, likely bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	name := driver.DatabaseName{Tenant: tenant}
	r.turns.Add(tenant, name, max(r.paceOf(name).hinted(likely), gather))
}

// keepListing keeps every shared database on the agenda.
func (r *relay) keepListing(ctx context.Context, directory outbox.Directory) {
	var known map[driver.DatabaseName]bool
	for ctx.Err() == nil {
		listing, cancel := context.WithTimeout(ctx, listTimeout)
		all, err := directory.List(listing)
		cancel()
		wait := listRetry
		if err == nil {
			r.listed(known, all)
			known, wait = all, listEvery
		}
		select {
		case <-time.After(time.Duration(len(known)) * listSpacing):
		case <-ctx.Done():
		}
		select {
		case <-time.After(wait):
		case <-r.relist:
		case <-ctx.Done():
		}
	}
}

// listed takes two listings, which say whether each database is shared. A file gets a round only when it is
// first seen, since every later write to it comes with a hint.
func (r *relay) listed(before, now map[driver.DatabaseName]bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.polled = census{}
	for name, shared := range now {
		switch {
		case name.Source != "":
			r.polled.sources++
		case shared:
			r.polled.own++
		}
		wasShared, seen := before[name]
		if seen && wasShared == shared && (!shared || r.paces[name] != nil) {
			continue
		}
		if r.paces[name] == nil {
			r.paceOf(name).wait = longIdle
		}
		r.turns.Add(name.Tenant, name, 0)
	}
}

// round relays a batch. It logs once when an outbox begins to fail, and once when it works again.
func (r *relay) round(ctx context.Context, name driver.DatabaseName) {
	began := time.Now()
	skipped, wanted := r.begin(name, began)
	if !wanted {
		return
	}
	tenant := r.Backend.Tenant(name.Tenant)
	c := &courier{tenant: tenant}
	round, err := tenant.Outbox().Relay(ctx, name.Source, c.deliver, skipped...)
	if ctx.Err() != nil {
		return
	}
	r.Relayed(name, round, err)
	wasFailing, failing := r.finish(name, result{Round: round, err: err, skipped: skipped, down: c.down(), took: time.Since(began)})
	switch logger := r.Logger.With("tenant", name.Tenant, "source", name.Source); {
	case failing && !wasFailing:
		err = cmp.Or(err, c.outage())
		logger.Warn("cannot relay an outbox; its rows stay pending", "error", err, "cause", errors.Unwrap(err))
	case round.Failed > 0:
		logger.Warn("outbox rows failed; `kiln outbox status` lists them", "rows", round.Failed)
	case wasFailing && !failing && err == nil:
		logger.Info("relaying an outbox again")
	}
}

// begin returns the destinations that a round passes over. It is false if the tenant has gone.
func (r *relay) begin(name driver.DatabaseName, now time.Time) (skipped []outbox.Destination, wanted bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Roster.Get(name.Tenant).State == tenants.Deleted {
		delete(r.paces, name)
		return nil, false
	}
	return r.paceOf(name).skip(now), true
}

func (r *relay) finish(name driver.DatabaseName, outcome result) (wasFailing, failing bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := r.paceOf(name)
	wasFailing = p.failing()
	wait, again := p.finished(outcome, r.polled, time.Now())
	if again {
		r.turns.Add(name.Tenant, name, wait)
	} else {
		delete(r.paces, name)
	}
	return wasFailing, p.failing()
}

package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/kilnhost/kiln/host/internal/agenda"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/tenants"
)

const (
	// A round takes at most purgeSteps transactions of purgeBatch rows from each table of each tenant.
	purgeBatch, purgeSteps = 200, 100
	purgeRoundTimeout      = time.Minute
	// purgesAtOnce is how many tenants are purged at once, which lets them share the store's commits.
	purgesAtOnce = 8
	// A deletion ends when two rounds, quietTime apart, have found nothing. That outlasts the second in which
	// every host hears of it, the writes that were then under way, and browsers' subscriptions.
	quietTime = 5 * time.Second
	// The wait after a round that failed doubles between these.
	minPurgeRetry, maxPurgeRetry = 10 * time.Second, 2 * time.Minute
	// importCheck is how often an import is checked for signs of life, and importCheckTimeout bounds that.
	importCheck, importCheckTimeout = time.Second, 10 * time.Second
	pruneInterval                   = 5 * time.Minute
)

// deletion is this host's knowledge of one. All progress is in the store, so any host can take it up.
type deletion struct {
	// createdAt tells the tenant from a later one of its name.
	createdAt time.Time
	// quietSince is the end of the first of a run of rounds that found nothing, or zero.
	quietSince time.Time
	// retry is the wait after the last round if that failed, or zero.
	retry time.Duration
}

// mayFinish reports whether a round that begins now, and finds nothing, is the last.
func (d deletion) mayFinish(now time.Time) bool {
	return !d.quietSince.IsZero() && now.Sub(d.quietSince) >= quietTime
}

// afterRound returns the deletion after a round that did not finish it, and the wait for the next.
func (d deletion) afterRound(removed int, err error, now time.Time) (deletion, time.Duration) {
	next := deletion{createdAt: d.createdAt}
	switch {
	case err != nil:
		next.retry = min(max(2*d.retry, minPurgeRetry), maxPurgeRetry)
		return next, next.retry
	case removed > 0:
		return next, 0
	}
	next.quietSince = cmp.Or(d.quietSince, now)
	return next, next.quietSince.Add(quietTime).Sub(now)
}

// purger gives turns to the tenants that are being deleted or imported. Other tenants cost it nothing.
type purger struct {
	*Host
	turns *agenda.Runner[string]

	// mu guards deletions, which is by tenant.
	mu        sync.Mutex
	deletions map[string]deletion
}

// keepPurging removes the data of deleted tenants and failed imports, expired tokens, and old entries of the audit log.
func (h *Host) keepPurging(ctx context.Context) {
	h.control.Roster.OnDeleted(h.forget)
	var pruning sync.WaitGroup
	defer pruning.Wait()
	pruning.Go(func() { h.keepPruning(ctx) })

	neverHeld := func(string) bool { return false }
	p := &purger{
		Host: h, deletions: map[string]deletion{},
		turns: agenda.NewRunner[string](agenda.Limits{Total: purgesAtOnce, PerTenant: 1}, neverHeld),
	}
	h.control.Roster.OnChange(p.notice)
	for _, tenant := range h.control.Roster.All() {
		p.notice(tenant.Name)
	}
	p.turns.Run(ctx, func(tenant string) { p.turn(ctx, tenant) })
}

func (p *purger) notice(name string) {
	if state := p.control.Roster.Get(name).State; state == tenants.Deleting || state == tenants.Importing {
		p.turns.Add(name, name, 0)
	}
}

func (p *purger) turn(ctx context.Context, name string) {
	tenant := p.control.Roster.Get(name)
	p.mu.Lock()
	d := p.deletions[name]
	delete(p.deletions, name)
	p.mu.Unlock()

	switch tenant.State {
	case tenants.Importing:
		p.watchImport(ctx, tenant)
		p.turns.Add(name, name, importCheck)
	case tenants.Deleting:
		if !d.createdAt.Equal(tenant.CreatedAt) {
			d = deletion{createdAt: tenant.CreatedAt}
		}
		removed, finished, err := p.advance(ctx, tenant, d)
		if finished {
			return
		}
		d, wait := d.afterRound(removed, err, time.Now())
		p.mu.Lock()
		p.deletions[name] = d
		p.mu.Unlock()
		p.turns.Add(name, name, wait)
	}
}

// watchImport turns an import whose host has died into a deletion.
func (h *Host) watchImport(ctx context.Context, tenant *tenants.Tenant) {
	ctx, cancel := context.WithTimeout(ctx, importCheckTimeout)
	defer cancel()
	if abandoned, _ := h.control.AbandonIfSilent(ctx, tenant); abandoned { // After an error, the next round asks again.
		h.config.Logger.Warn("the host of an import has gone; removing what it had written", "tenant", tenant.Name)
	}
}

func rest(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

// forget drops what this host holds in memory of a tenant, so that a new one of its name inherits nothing.
func (h *Host) forget(tenant string) {
	h.backend.Services().Config.Forget(tenant)
	h.book.Forget(tenant)
	h.meters.CPU.Forget(tenant)
	h.coders.Forget(tenant)
}

// advance runs a round of a deletion, and finishes the deletion if that is due.
func (h *Host) advance(ctx context.Context, tenant *tenants.Tenant, d deletion) (removed int, finished bool, err error) {
	round, cancel := context.WithTimeout(ctx, purgeRoundTimeout)
	defer cancel()
	mayFinish := d.mayFinish(time.Now())
	removed, err = h.purge(round, tenant)
	if err == nil && removed == 0 && mayFinish {
		err = h.control.FinishDeleting(round, tenant)
		finished = err == nil
	}
	// Another host may have finished first, which is no failure.
	overtaken := h.control.Roster.Get(tenant.Name) != tenant || errors.Is(err, fault.Precondition)
	switch {
	case finished:
		h.config.Logger.Info("deleted a tenant", "tenant", tenant.Name)
	case err != nil && d.retry == 0 && ctx.Err() == nil && !overtaken:
		h.config.Logger.Warn("cannot finish deleting a tenant; trying again",
			"tenant", tenant.Name, "error", err, "cause", fault.From(err).Cause)
	}
	return removed, finished, err
}

// purge removes a bounded part of a tenant's data. A backend that fails does not hold up the others.
func (h *Host) purge(ctx context.Context, tenant *tenants.Tenant) (removed int, err error) {
	if err := h.control.CheckDeleting(ctx, tenant); err != nil {
		return 0, err
	}
	removed, err = runSweeps(ctx, slices.Concat(
		[]driver.Sweep{h.pluginSweep(tenant), h.streamSweep(tenant), h.databaseSweep(tenant)},
		h.control.PurgeSweeps(tenant.Name),
	))
	// Other tenants' contents may be due as well, so these do not count.
	_, blobs := runSweeps(ctx, h.backend.Services().Blob.Sweeps())
	return removed, errors.Join(err, blobs)
}

func (h *Host) pluginSweep(tenant *tenants.Tenant) driver.Sweep {
	return driver.Sweep{Name: "plugins", Run: func(ctx context.Context, _ int) (int, error) {
		page, err := h.control.Plugins(ctx, tenant.Name, "")
		for _, plugin := range page.Plugins {
			err = errors.Join(err, h.remove(ctx, tenant, func() error { return h.catalog.Delete(ctx, tenant.Name, plugin.Name) }))
		}
		return len(page.Plugins), err
	}}
}

func (h *Host) streamSweep(tenant *tenants.Tenant) driver.Sweep {
	streams := h.backend.Tenant(tenant.Name).Stream()
	return driver.Sweep{Name: "streams", Run: func(ctx context.Context, limit int) (int, error) {
		page, err := streams.List(ctx, stream.ListRequest{Limit: limit})
		for _, s := range page.Streams {
			err = errors.Join(err, h.remove(ctx, tenant, func() error { return streams.Delete(ctx, stream.Name{Stream: s.Name}) }))
		}
		return len(page.Streams), err
	}}
}

func (h *Host) databaseSweep(tenant *tenants.Tenant) driver.Sweep {
	return driver.Sweep{Name: "databases", Run: func(ctx context.Context, limit int) (erased int, err error) {
		err = h.remove(ctx, tenant, func() (err error) {
			erased, err = h.backend.Services().SQL.Databases().Erase(ctx, tenant.Name, limit)
			return err
		})
		return erased, err
	}}
}

// remove guards a deletion by name, which must not reach a later tenant. Another host may get there first.
func (h *Host) remove(ctx context.Context, tenant *tenants.Tenant, byName func() error) error {
	if err := h.control.CheckDeleting(ctx, tenant); err != nil {
		return err
	}
	if err := byName(); !errors.Is(err, fault.NotFound) {
		return err
	}
	return nil
}

// runSweeps runs each until it finds nothing, fails, or has had its steps.
func runSweeps(ctx context.Context, sweeps []driver.Sweep) (removed int, failures error) {
	for _, sweep := range sweeps {
		for range purgeSteps {
			n, err := sweep.Run(ctx, purgeBatch)
			if err != nil {
				failures = errors.Join(failures, fmt.Errorf("%s: %w", sweep.Name, err))
			}
			if removed += n; n == 0 || err != nil {
				break
			}
		}
	}
	return removed, failures
}

func (h *Host) keepPruning(ctx context.Context) {
	for ctx.Err() == nil {
		removed, err := runSweeps(ctx, h.control.AccessSweeps())
		if err != nil && !fault.From(err).Code.Retryable() {
			h.config.Logger.Warn("a sweep failed", "error", err, "cause", fault.From(err).Cause)
		}
		if removed < purgeBatch*purgeSteps {
			rest(ctx, pruneInterval)
		}
	}
}

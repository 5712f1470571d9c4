package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/tenants"
)

const (
	// A round takes at most purgeSteps transactions of purgeBatch rows from each table of each tenant.
	purgeBatch, purgeSteps = 200, 100
	purgeRoundTimeout      = time.Minute
	// A deletion ends after quietRounds, purgeInterval apart, have found nothing. That outlasts the second
	// in which every host hears of it, the writes that were then under way, and browsers' subscriptions.
	quietRounds, purgeInterval = 6, time.Second
	purgeRetry                 = 10 * time.Second
	pruneInterval              = 5 * time.Minute
)

// deletion is this host's knowledge of one. All progress is in the store, so any host can take it up.
type deletion struct {
	quiet   int
	next    time.Time
	failing bool
}

// keepPurging removes the data of deleted tenants and failed imports, expired tokens, and old entries of the audit log.
func (h *Host) keepPurging(ctx context.Context) {
	h.control.Roster.OnDeleted(h.forget)
	var pruning sync.WaitGroup
	defer pruning.Wait()
	pruning.Go(func() { h.keepPruning(ctx) })

	for deletions := map[*tenants.Tenant]deletion{}; ctx.Err() == nil; {
		before, pause := deletions, purgeInterval
		deletions = map[*tenants.Tenant]deletion{}
		for _, tenant := range h.control.Roster.All() {
			if tenant.State == tenants.Importing {
				h.watchImport(ctx, tenant)
			}
			if tenant.State != tenants.Deleting {
				continue
			}
			d := h.advance(ctx, tenant, before[tenant])
			deletions[tenant], pause = d, min(pause, time.Until(d.next))
		}
		rest(ctx, pause)
	}
}

// watchImport turns an import whose host has died into a deletion.
func (h *Host) watchImport(ctx context.Context, tenant *tenants.Tenant) {
	ctx, cancel := context.WithTimeout(ctx, purgeRetry)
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
}

// advance runs a round of a deletion, if one is due.
func (h *Host) advance(ctx context.Context, tenant *tenants.Tenant, d deletion) deletion {
	if time.Now().Before(d.next) {
		return d
	}
	round, cancel := context.WithTimeout(ctx, purgeRoundTimeout)
	defer cancel()
	removed, err := h.purge(round, tenant)
	if err == nil && removed == 0 && d.quiet+1 >= quietRounds {
		if err = h.control.FinishDeleting(round, tenant); err == nil {
			h.config.Logger.Info("deleted a tenant", "tenant", tenant.Name)
		}
	}
	switch {
	case err != nil:
		if !d.failing && ctx.Err() == nil && h.control.Roster.Get(tenant.Name) == tenant && !errors.Is(err, fault.Precondition) {
			h.config.Logger.Warn("cannot finish deleting a tenant; trying again", "tenant", tenant.Name, "error", err, "cause", fault.From(err).Cause)
		}
		return deletion{next: time.Now().Add(purgeRetry), failing: true}
	case removed > 0:
		return deletion{}
	}
	return deletion{quiet: d.quiet + 1, next: time.Now().Add(purgeInterval)}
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

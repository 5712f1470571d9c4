package control

import (
	"cmp"
	"context"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/wire"
	"github.com/kilnhost/kiln/tenants"
)

// Activity is counted in buckets of ActivityStep, which are kept for ActivityRetention.
const (
	ActivityStep      = 10 * time.Second
	ActivityRetention = time.Hour

	defaultActivityWindow = 15 * time.Minute
)

// ActivityStore keeps the buckets of [UsageReport].
type ActivityStore interface {
	// Activity returns a tenant's buckets from an instant on, in any order.
	Activity(ctx context.Context, tenant string, from time.Time) ([]Bucket, error)
	// PruneActivity deletes at most limit buckets from before an instant.
	PruneActivity(ctx context.Context, before time.Time, limit int) (int, error)
}

// Bucket is all that one run of a host has seen of a tenant in one step, so it replaces what that run
// reported for the step before.
type Bucket struct {
	Tenant          string
	At              time.Time
	Calls, Failures int64
	// Backlog is nil unless the tenant's unfinished jobs were counted.
	Backlog *int64
	// Latency is from [Latency.Encode].
	Latency []byte
}

// tally adds buckets up.
type tally struct {
	tenants.Interval
	latency Latency
}

func (t *tally) add(b Bucket) {
	t.Calls, t.Failures = t.Calls+b.Calls, t.Failures+b.Failures
	t.latency.Merge(b.Latency)
	if b.Backlog != nil && (t.Backlog == nil || *b.Backlog > *t.Backlog) {
		t.Backlog = b.Backlog
	}
}

func (t *tally) interval(start time.Time) tenants.Interval {
	at := func(percent float64) wire.Duration { return wire.Duration(t.latency.Percentile(percent)) }
	t.Start, t.P50, t.P95, t.P99 = start, at(50), at(95), at(99)
	return t.Interval
}

// Activity adds up what all hosts have reported of a tenant, in the window that ends now.
func (p *Plane) Activity(ctx context.Context, tenant string, query tenants.ActivityQuery, now time.Time) (activity tenants.Activity, err error) {
	window, step := cmp.Or(query.Window.Std(), defaultActivityWindow), cmp.Or(query.Step.Std(), ActivityStep)
	switch {
	case window > ActivityRetention:
		return activity, fault.New(fault.Limit, "window is %s, and activity is kept for %s; usage goes further back", window, ActivityRetention)
	case step < 0 || step%ActivityStep != 0 || step > window:
		return activity, fault.New(fault.Invalid, "step is %s; it must be a multiple of %s, and no longer than the window of %s", step, ActivityStep, window)
	}
	tallies := make([]tally, window/step)
	from := now.UTC().Truncate(step).Add(-time.Duration(len(tallies)-1) * step)
	buckets, err := p.store.Activity(ctx, tenant, from)
	if err != nil {
		return activity, err
	}
	var total tally
	for _, bucket := range buckets {
		// A host whose clock is ahead reports buckets that have yet to begin here.
		tallies[min(int(bucket.At.Sub(from)/step), len(tallies)-1)].add(bucket)
		total.add(bucket)
	}
	activity = tenants.Activity{Step: wire.Duration(step), Total: total.interval(from)}
	for i := range tallies {
		activity.Intervals = append(activity.Intervals, tallies[i].interval(from.Add(time.Duration(i)*step)))
	}
	return activity, nil
}

// PruneActivity deletes the buckets that are past their retention, and returns how many went.
func (p *Plane) PruneActivity(ctx context.Context, now time.Time) (total int, err error) {
	for {
		n, err := p.store.PruneActivity(ctx, now.Add(-ActivityRetention), pruneBatch)
		if total += n; err != nil || n < pruneBatch {
			return total, err
		}
	}
}

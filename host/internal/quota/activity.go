package quota

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/tenants"
)

// backlogRest keeps counting backlogs to a fiftieth of one connection's time, however long they are.
const backlogRest = 50

// activity is a tenant's buckets on this host: the present one, and those that have yet to be reported.
type activity struct {
	// stirred says that the backlog may have changed since it was counted.
	stirred atomic.Bool

	mu      sync.Mutex
	buckets []*bucket
}

type bucket struct {
	at              time.Time
	calls, failures int64
	backlog         *int64
	latency         control.Latency
	reported        bool
}

func (a *activity) stir() {
	if !a.stirred.Load() {
		a.stirred.Store(true)
	}
}

// at returns the bucket of an instant, or a later one if the clock has gone back. It needs the lock.
func (a *activity) at(now time.Time) *bucket {
	const kept = int(control.ActivityRetention / control.ActivityStep)
	if n := len(a.buckets); n == 0 || now.Sub(a.buckets[n-1].at) >= control.ActivityStep {
		a.buckets = append(a.buckets[max(n+1-kept, 0):], &bucket{at: now.UTC().Truncate(control.ActivityStep)})
	}
	return a.buckets[len(a.buckets)-1]
}

// RecordCall is [Account.Record] for a call that ends now, which also counts as activity.
func (a *Account) RecordCall(used tenants.Usage, began time.Time) {
	a.Record(used)
	now := time.Now()
	a.activity.stir()
	a.activity.mu.Lock()
	defer a.activity.mu.Unlock()
	b := a.activity.at(now)
	b.calls, b.failures, b.reported = b.calls+used.Calls, b.failures+used.Failures, false
	b.latency.Observe(now.Sub(began))
}

// appendActivity adds the buckets that have changed to a report.
func (a *Account) appendActivity(report []control.Bucket) []control.Bucket {
	state := a.Tenant().State
	a.activity.mu.Lock()
	defer a.activity.mu.Unlock()
	if state == tenants.Deleting || state == tenants.Deleted {
		a.activity.buckets = nil
	}
	for _, b := range a.activity.buckets {
		if !b.reported {
			report = append(report, control.Bucket{Tenant: a.name, At: b.at, Calls: b.calls, Failures: b.failures, Backlog: b.backlog, Latency: b.latency.Encode()})
		}
		b.reported = true
	}
	if n := len(a.activity.buckets); n > 1 {
		a.activity.buckets = []*bucket{a.activity.buckets[n-1]}
	}
	return report
}

func (a *Account) countBacklog(ctx context.Context) (int64, error) {
	a.activity.stirred.Store(false)
	jobs, err := a.book.control.QueueDepth(ctx, a.name)
	if err != nil {
		return 0, err
	}
	a.activity.mu.Lock()
	defer a.activity.mu.Unlock()
	if b := a.activity.at(time.Now()); b.backlog == nil || jobs > *b.backlog {
		b.backlog, b.reported = &jobs, false
	}
	return jobs, nil
}

// keepCountingBacklogs counts only for tenants that have made a call or a job on this host since it last did.
func (b *Book) keepCountingBacklogs() {
	for took := time.Duration(0); b.pause(max(control.ActivityStep, backlogRest*took)); {
		began := time.Now()
		ctx, cancel := context.WithTimeout(b.ctx, reportTimeout)
		for _, a := range b.accounts.Range {
			if a := a.(*Account); a.activity.stirred.Load() && ctx.Err() == nil {
				_, _ = a.countBacklog(ctx) // The bucket goes without a count.
			}
		}
		cancel()
		took = time.Since(began)
	}
}

// Activity returns what the tenant has done on all hosts, this one's latest calls included.
func (a *Account) Activity(ctx context.Context, query tenants.ActivityQuery) (tenants.Activity, error) {
	backlog, err := a.countBacklog(ctx)
	if err != nil {
		return tenants.Activity{}, err
	}
	_ = a.book.Flush(ctx) // The read reports an outage.
	activity, err := a.book.control.Activity(ctx, a.name, query, time.Now())
	activity.Total.Backlog = &backlog
	return activity, err
}

// PruneActivity deletes every host's old buckets, if this one has stored any since it last did.
func (b *Book) PruneActivity(ctx context.Context) (int, error) {
	if !b.unpruned.Swap(false) {
		return 0, nil
	}
	return b.control.PruneActivity(ctx, time.Now())
}

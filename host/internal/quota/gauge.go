package quota

import (
	"context"
	"sync"
	"time"

	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

const (
	// A gauge is measured again after measureSoon if it is past half its limit, and otherwise after
	// measureLater. It also rests measureRest times as long as the last measurement took.
	measureSoon, measureLater = 250 * time.Millisecond, 30 * time.Second
	measureRest               = 10
	measureTimeout            = 5 * time.Minute
)

// gauge is something that a tenant holds in the store. Counting it takes a scan, so a host goes by the
// last measurement and what it has admitted since, and measures only while the tenant writes.
type gauge struct {
	book    *Book
	measure func(context.Context) (int64, error)

	mu              sync.Mutex
	measured, added int64
	measuredAt      time.Time
	took            time.Duration
	measuring       bool
}

// admit adds an amount if it fits under the limit.
func (g *gauge) admit(amount, limit int64) bool {
	if limit == 0 || amount == 0 {
		return true
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	total, rest := g.measured+g.added+amount, measureLater
	if total > limit/2 {
		rest = measureSoon
	}
	if !g.measuring && time.Since(g.measuredAt) > max(rest, measureRest*g.took) {
		g.measuring = true
		g.book.errand(g.remeasure)
	}
	if total <= limit {
		g.added += amount
	}
	return total <= limit
}

func (g *gauge) remeasure() {
	g.book.measuring <- struct{}{}
	defer func() { <-g.book.measuring }()
	ctx, cancel := context.WithTimeout(g.book.ctx, measureTimeout)
	defer cancel()
	g.mu.Lock()
	covered := g.added
	g.mu.Unlock()
	// What has just been admitted has yet to be committed.
	g.book.pause(measureSoon / 5)
	began := time.Now()
	measured, err := g.measure(ctx)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.measuring, g.measuredAt = false, time.Now(); err == nil {
		g.measured, g.added, g.took = measured, g.added-covered, time.Since(began)
	}
}

// AdmitData refuses more jobs or bytes than the tenant's quota has room for.
func (a *Account) AdmitData(jobs, bytes int) error {
	if jobs > 0 {
		a.activity.stir()
	}
	t := a.Tenant()
	switch q := t.Quota; {
	case t.State == tenants.Deleting || t.State == tenants.Deleted:
		return fault.New(fault.Denied, "the tenant is %s", t.State)
	case !a.depth.admit(int64(jobs), q.QueueDepth):
		return throttled(time.Second, "the tenant's queues would hold more than its quota of %d jobs; wait for some to finish", q.QueueDepth)
	case !a.stored.admit(int64(bytes), q.StoredBytes):
		return fault.New(fault.Limit, "the tenant would store more than its quota of %s; delete something, or ask the operator for more", plugins.Size(q.StoredBytes))
	}
	return nil
}

func (a *Account) measureStorage(ctx context.Context) (int64, error) {
	bytes, err := a.book.control.StoredBytes(ctx, a.name)
	if err == nil {
		a.Record(tenants.Usage{StoredBytes: bytes})
	}
	return bytes, err
}

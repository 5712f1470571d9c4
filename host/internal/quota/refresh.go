package quota

import (
	"context"
	"sync"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
)

const (
	// A tenant that writes is measured again after measureLater. That becomes measureSoon once it is past half
	// its limit, and measureUnsized after a write whose size is not known.
	measureSoon, measureUnsized, measureLater = 250 * time.Millisecond, 2 * time.Second, 30 * time.Second
	// measureRest is how many times as long as the last measurement took must pass before the next.
	measureRest = 10
	// measurePatience is how long a write waits for a measurement, if it has an earlier one to go by.
	measurePatience = time.Second
	measureTimeout  = 5 * time.Minute
	// slowMeasurement is the length from which measurements run one at a time on a host. Quick ones never wait for those.
	slowMeasurement = 100 * time.Millisecond
)

// refresher decides when something that a tenant holds is measured, and runs one such measurement at a time.
// Measuring takes a scan, so it happens only while the tenant writes.
type refresher struct {
	book *Book
	// measure takes a measurement and puts it to use.
	measure func(context.Context) error
	// guess, which may be nil, puts an estimate to use while the first measurement is slow. It reports whether it did.
	guess func(context.Context) bool

	// mu guards the fields below.
	mu sync.Mutex
	// known says that there is a measurement or an estimate to go by.
	known   bool
	running *measurement
	endedAt time.Time
	took    time.Duration
}

// measurement is one run of a refresher's measure. Its err is set before done is closed.
type measurement struct {
	done chan struct{}
	err  error
}

// urgency says whether a write waits for a measurement.
type urgency int

const (
	// waitIfUnknown is for the usual write, which waits only for its tenant's first measurement on this host.
	waitIfUnknown urgency = iota
	// waitIfStale is for a write that would be refused, or that is large.
	waitIfStale
	// neverWait is for a write in a transaction. It fails if its tenant has not been measured.
	neverWait
)

// refresh starts a measurement if the last is older than maxAge. It fails only if there is none to go by.
func (r *refresher) refresh(ctx context.Context, maxAge time.Duration, urgency urgency) error {
	running, known := r.start(maxAge)
	switch {
	case known && running != nil && urgency == waitIfStale:
		r.await(ctx, running, measurePatience)
		return nil
	case known:
		return nil
	case urgency == neverWait:
		return throttled(time.Second, "the tenant's data is being measured")
	}
	return r.awaitFirst(ctx, running)
}

// start returns the measurement that is under way, after starting one if it is due.
func (r *refresher) start(maxAge time.Duration) (running *measurement, known bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	due := !r.known || time.Since(r.endedAt) > max(maxAge, measureRest*r.took)
	if due && r.running == nil {
		m, slow := &measurement{done: make(chan struct{})}, r.took >= slowMeasurement
		r.running = m
		r.book.errand(func() { r.run(m, slow) })
	}
	return r.running, r.known
}

func (r *refresher) run(m *measurement, slow bool) {
	defer close(m.done)
	if slow {
		r.book.measuring <- struct{}{}
		defer func() { <-r.book.measuring }()
	}
	ctx, cancel := context.WithTimeout(r.book.ctx, measureTimeout)
	defer cancel()
	began := time.Now()
	m.err = r.measure(ctx)

	r.mu.Lock()
	defer r.mu.Unlock()
	r.running, r.endedAt = nil, time.Now()
	if m.err == nil {
		r.known, r.took = true, time.Since(began)
	}
}

// await reports whether a measurement ended in time.
func (r *refresher) await(ctx context.Context, m *measurement, patience time.Duration) bool {
	select {
	case <-m.done:
		return true
	case <-time.After(patience):
	case <-ctx.Done():
	case <-r.book.ctx.Done():
	}
	return false
}

func (r *refresher) awaitFirst(ctx context.Context, m *measurement) error {
	if r.await(ctx, m, measurePatience) {
		return m.err
	}
	if r.guess != nil && r.guess(ctx) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.known = true
		return nil
	}
	if r.await(ctx, m, measureTimeout) {
		return m.err
	}
	return fault.Wrap(fault.Unavailable, ctx.Err(), "the tenant's data is still being measured against its quota; try again later")
}

// forget makes the next write wait for a new measurement.
func (r *refresher) forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.known = false
}

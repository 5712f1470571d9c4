// Package dispatch decides which queue a host claims jobs from next, how many it takes, and when each starts.
//
// It is a state machine with no clock, goroutine, lock or database. Package worker tells it what has happened and
// when, and carries out what it decides.
//
// Three rules shape it:
//
//   - Room for a claim's first jobs is set aside before the claim is sent, so every claim that finds jobs starts some.
//   - Only jobs that compute are rationed. One that waits makes way for the next.
//   - A queue is known only while it has work, and an event touches only its own tenant and two heaps.
package dispatch

import (
	"time"

	"github.com/kilnhost/kiln/host/internal/minheap"
)

// Limits size a dispatcher.
type Limits struct {
	// Cores is how many guests compute at once.
	Cores int
	// Workers bounds the jobs under way, whether they compute or wait. Zero is no bound.
	Workers int
	// Batch is the most jobs in one claim.
	Batch int
}

// Effects carries out the decisions about one tenant. No method may wait, or call the dispatcher.
type Effects interface {
	// Weight is the tenant's share, relative to the others'.
	Weight() int
	// Admit takes up to so many of the tenant's concurrent calls. If it grants none, it says when to ask again.
	Admit(calls int) (granted int, retry time.Duration)
	// Release returns calls that Admit granted.
	Release(calls int)
	// Claim asks the store for jobs. [Dispatcher.Claimed] must follow.
	Claim(*Claim)
	// Start runs a job. [Dispatcher.Finished] and then [Dispatcher.Settled] must follow.
	Start(*Job)
	// GiveBack returns a job that has not started to its queue. [Dispatcher.Settled] must follow.
	GiveBack(*Job)
	// Close says that the tenant has no work left on this host.
	Close()
}

// Never is the answer of [Effects.Admit] for a tenant that stays refused until [Dispatcher.Retry].
const Never time.Duration = -1

// Dispatcher is not safe for concurrent use.
type Dispatcher struct {
	limits  Limits
	open    func(tenant string) Effects
	tenants map[string]*tenant
	// now is the time of the event that is being handled.
	now time.Time

	// claimers has the tenants that want to claim, in the order of weighted fair queueing.
	claimers *minheap.Heap[*tenant]
	// virtualTime counts the jobs that a tenant of weight 1 has been entitled to so far.
	virtualTime float64
	totalWeight int
	// sequence numbers what joins a line, so that ties go to the first.
	sequence uint64
	timers   *minheap.Heap[*timer]

	claims int
	// admitted counts the jobs under way and those that claims have set room aside for. Computing counts
	// those of them that are not waiting.
	admitted, computing int
	draining            bool
}

// New returns a dispatcher, which calls open for each tenant that comes to have work.
func New(limits Limits, open func(tenant string) Effects) *Dispatcher {
	return &Dispatcher{
		limits:   limits,
		open:     open,
		tenants:  map[string]*tenant{},
		claimers: minheap.New((*tenant).claimsBefore, func(t *tenant) *minheap.Place { return &t.place }),
		timers:   minheap.New((*timer).isBefore, func(t *timer) *minheap.Place { return &t.place }),
	}
}

// Wake notes that a queue may have jobs.
func (d *Dispatcher) Wake(now time.Time, tenantName, queue string) {
	if d.draining {
		return
	}
	d.now = now
	t := d.tenants[tenantName]
	if t == nil {
		t = d.newTenant(tenantName)
	}
	l := t.lanes[queue]
	if l == nil {
		l = d.newLane(t, queue)
	}
	l.mayHaveJobs = true
	d.fileLane(l)
	d.advance(t)
}

// Retry asks again about a tenant that was refused, because its state or its quotas have changed.
func (d *Dispatcher) Retry(now time.Time, tenantName string) {
	d.now = now
	if t := d.tenants[tenantName]; t != nil {
		d.unpause(t)
		d.advance(t)
	}
}

// Drop forgets a tenant's queues, and gives back its jobs that have not started.
func (d *Dispatcher) Drop(now time.Time, tenantName string) {
	d.now = now
	if t := d.tenants[tenantName]; t != nil {
		d.drop(t)
		d.advance(t)
	}
}

// Drain drops every tenant, and claims nothing from then on.
func (d *Dispatcher) Drain(now time.Time) {
	d.draining = true
	for name := range d.tenants {
		d.Drop(now, name)
	}
}

// Idle reports whether no tenant has work on this host.
func (d *Dispatcher) Idle() bool { return len(d.tenants) == 0 }

// Backlog is the work that a host knows of and has not done. It leaves out tenants that wait for [Dispatcher.Retry].
type Backlog struct {
	// Queues counts those that may have jobs to claim.
	Queues int
	// Unstarted counts the jobs that are claimed, and Unsettled those whose outcomes are not stored.
	Unstarted, Unsettled int
	// Running counts the jobs under way.
	Running int
}

// Backlog looks at every tenant that has work, so it is for a rare check.
func (d *Dispatcher) Backlog() (backlog Backlog) {
	for _, t := range d.tenants {
		backlog.Running += t.running
		backlog.Unsettled += t.unsettled
		if !t.dormant {
			backlog.Queues += t.wantedLanes
			backlog.Unstarted += len(t.prefetched)
		}
	}
	return backlog
}

// advance does all that has become possible after an event of one tenant.
func (d *Dispatcher) advance(t *tenant) {
	d.startPrefetched(t)
	d.fileTenant(t)
	d.sendClaims()
}

// Package agenda decides which background task runs next, fairly among tenants. The consumer, the
// subscriber, the scheduler, the relay and the purge each have an agenda of their own.
//
// A task is named by a key, and runs in turns: it is added with the time at which it is due, is started
// once, and is then forgotten unless it has been added again. A task that is not due has no goroutine and
// no timer, and no operation looks at more than one task, apart from a heap's logarithm.
//
// [Agenda] is the state machine, which has no clock and no lock. [Runner] drives one.
package agenda

import (
	"container/heap"
	"container/list"
	"time"
)

// Limits bound the turns that run at once.
type Limits struct {
	// Total is for all tenants together. Half of it is kept for tenants that have no turn running, so
	// that a few tenants with slow turns cannot keep the others waiting.
	Total int
	// PerTenant is for one tenant.
	PerTenant int
}

// Agenda is not safe for concurrent use.
type Agenda[K comparable] struct {
	limits Limits
	// held reports whether a tenant's tasks must not start.
	held func(tenant string) bool

	tasks map[K]*task[K]
	// tenants has those that have a task.
	tenants map[string]*tenant
	// timers has the tasks that are not due yet, and the tenants that are deferred.
	timers timers
	// A tenant that may start a task waits in one of these lines: in idle if it has no turn running.
	idle, busy list.List
	// tickets numbers the places in both lines, in the order in which they were taken.
	tickets uint64
	// running counts all turns, and extra those beyond each tenant's first.
	running, extra int
}

type task[K comparable] struct {
	key    K
	tenant *tenant
	// A task that is not running has either a timer or a place in its tenant's queue.
	timer   *timer
	queued  *list.Element
	running bool
	// again is when a running task is due after its turn, or zero.
	again time.Time
}

type tenant struct {
	name           string
	tasks, running int
	// queue has the tasks that are due, in the order in which they came due.
	queue list.List
	// parked is set from when the tenant is found to be held until it is resumed.
	parked   bool
	deferred *timer
	// line is the one that the tenant waits in, or nil.
	line   *list.List
	place  *list.Element
	ticket uint64
}

// New returns an empty agenda. It asks held about a tenant before each of its turns, and after a yes
// leaves the tenant alone until [Agenda.Resume].
func New[K comparable](limits Limits, held func(tenant string) bool) *Agenda[K] {
	return &Agenda[K]{limits: limits, held: held, tasks: map[K]*task[K]{}, tenants: map[string]*tenant{}}
}

// Add makes a task due no later than at. A task that is running gets another turn afterwards.
func (a *Agenda[K]) Add(tenantName string, key K, at time.Time) {
	t := a.tasks[key]
	if t == nil {
		t = &task[K]{key: key, tenant: a.tenant(tenantName)}
		t.tenant.tasks++
		a.tasks[key] = t
	}
	switch {
	case t.running:
		if t.again.IsZero() || at.Before(t.again) {
			t.again = at
		}
	case t.queued != nil:
	case t.timer == nil:
		a.setTimer(t, at)
	case at.Before(t.timer.at):
		t.timer.at = at
		heap.Fix(&a.timers, t.timer.index)
	}
}

func (a *Agenda[K]) tenant(name string) *tenant {
	owner := a.tenants[name]
	if owner == nil {
		owner = &tenant{name: name}
		a.tenants[name] = owner
	}
	return owner
}

func (a *Agenda[K]) setTimer(t *task[K], at time.Time) {
	t.timer = a.timers.add(at, func() {
		t.timer = nil
		t.queued = t.tenant.queue.PushBack(t)
		a.lineUp(t.tenant)
	})
}

// Remove forgets a task. A turn that is running goes on, and must still be finished.
func (a *Agenda[K]) Remove(key K) {
	t := a.tasks[key]
	switch {
	case t == nil:
		return
	case t.running:
		t.again = time.Time{}
		return
	case t.queued != nil:
		t.tenant.queue.Remove(t.queued)
	default:
		heap.Remove(&a.timers, t.timer.index)
	}
	a.forget(t)
}

func (a *Agenda[K]) forget(t *task[K]) {
	delete(a.tasks, t.key)
	owner := t.tenant
	owner.tasks--
	a.lineUp(owner)
	if owner.tasks > 0 {
		return
	}
	delete(a.tenants, owner.name)
	if owner.deferred != nil {
		heap.Remove(&a.timers, owner.deferred.index)
	}
}

// Defer starts none of a tenant's tasks before an instant, however due they are. It does nothing for a
// tenant that has no task, or is deferred already.
func (a *Agenda[K]) Defer(tenantName string, until time.Time) {
	owner := a.tenants[tenantName]
	if owner == nil || owner.deferred != nil {
		return
	}
	owner.deferred = a.timers.add(until, func() {
		owner.deferred = nil
		a.lineUp(owner)
	})
	a.lineUp(owner)
}

// Resume says that a tenant has changed, so that it may be held no longer. It also ends a deferral.
func (a *Agenda[K]) Resume(tenantName string) {
	owner := a.tenants[tenantName]
	if owner == nil {
		return
	}
	if owner.deferred != nil {
		heap.Remove(&a.timers, owner.deferred.index)
	}
	owner.parked, owner.deferred = false, nil
	a.lineUp(owner)
}

// lineUp puts a tenant in the line that its state calls for, or in none. It keeps its place if that is
// the line it is in.
func (a *Agenda[K]) lineUp(owner *tenant) {
	var line *list.List
	switch {
	case owner.queue.Len() == 0, owner.parked, owner.deferred != nil, owner.running >= a.limits.PerTenant:
	case owner.running == 0:
		line = &a.idle
	default:
		line = &a.busy
	}
	if line == owner.line {
		return
	}
	owner.leaveLine()
	if line != nil {
		a.tickets++
		owner.line, owner.place, owner.ticket = line, line.PushBack(owner), a.tickets
	}
}

func (t *tenant) leaveLine() {
	if t.line != nil {
		t.line.Remove(t.place)
		t.line, t.place = nil, nil
	}
}

// Start begins the next turn, if a task is due and there is room for it.
func (a *Agenda[K]) Start(now time.Time) (key K, ok bool) {
	a.timers.fire(now)
	for owner := a.nextTenant(); owner != nil; owner = a.nextTenant() {
		owner.leaveLine()
		if a.held(owner.name) {
			owner.parked = true
			continue
		}
		t := owner.queue.Remove(owner.queue.Front()).(*task[K])
		t.queued, t.running = nil, true
		if owner.running > 0 {
			a.extra++
		}
		owner.running++
		a.running++
		a.lineUp(owner)
		return t.key, true
	}
	return key, false
}

// nextTenant returns the one that has waited longest among those that there is room for, or nil.
func (a *Agenda[K]) nextTenant() *tenant {
	if a.running >= a.limits.Total {
		return nil
	}
	idle, busy := first(&a.idle), first(&a.busy)
	if busy == nil || a.extra >= a.limits.Total/2 || idle != nil && idle.ticket < busy.ticket {
		return idle
	}
	return busy
}

func first(line *list.List) *tenant {
	if line.Len() == 0 {
		return nil
	}
	return line.Front().Value.(*tenant)
}

// Finish ends a turn that [Agenda.Start] began.
func (a *Agenda[K]) Finish(key K) {
	t := a.tasks[key]
	t.running = false
	t.tenant.running--
	a.running--
	if t.tenant.running > 0 {
		a.extra--
	}
	if t.again.IsZero() {
		a.forget(t)
		return
	}
	a.setTimer(t, t.again)
	t.again = time.Time{}
	a.lineUp(t.tenant)
}

// Next returns when time alone may next make a task startable. It is false if time alone will not.
func (a *Agenda[K]) Next() (at time.Time, ok bool) {
	if len(a.timers) == 0 {
		return at, false
	}
	return a.timers[0].at, true
}

// Crowded reports whether a task is waiting for room that one of a tenant's turns could give up. A turn
// that could go on for long asks now and then, and ends if so.
func (a *Agenda[K]) Crowded(tenantName string) bool {
	owner := a.tenants[tenantName]
	if owner == nil {
		return false
	}
	if a.running >= a.limits.Total && a.idle.Len()+a.busy.Len() > 0 {
		return true
	}
	ownWaiting := owner.queue.Len() > 0
	if a.extra >= a.limits.Total/2 && a.busy.Len() > 0 && (owner.running > 1 || ownWaiting) {
		return true
	}
	return ownWaiting && owner.running >= a.limits.PerTenant
}

// Roomy reports whether so little is running that one of a tenant's turns may wait for more work.
func (a *Agenda[K]) Roomy(tenantName string) bool {
	owner := a.tenants[tenantName]
	return a.running <= a.limits.Total/4 && (owner == nil || owner.running <= a.limits.PerTenant/2)
}

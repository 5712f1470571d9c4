package dispatch

import (
	"container/list"
	"time"

	"github.com/kilnhost/kiln/host/internal/minheap"
)

// tenant is one tenant's work on this host. It exists while it has a lane or an unsettled job.
type tenant struct {
	name    string
	effects Effects
	weight  int

	lanes map[string]*lane
	// idleLanes and busyLanes have the lanes that can be claimed from, longest waiting first. A busy one
	// has jobs on this host.
	idleLanes, busyLanes list.List
	// wantedLanes counts the lanes that may have jobs or are being claimed from.
	wantedLanes int

	// served is the virtual time up to which the tenant has had its share. Deadline adds its next claim, and
	// orders the claimers: a tenant that asks for little goes before those that ask for much.
	served, deadline float64
	sequence         uint64
	place            minheap.Place

	// prefetched has the jobs that are claimed and have not started, oldest first.
	prefetched      []*Job
	prefetchedBytes int
	// prefetchTimer gives them back.
	prefetchTimer timer
	pace          pace

	// admitted and computing are the tenant's parts of the dispatcher's counts.
	admitted, computing                    int
	claims, running, committing, unsettled int

	// A paused tenant neither claims nor starts. pauseTimer ends the pause, unless the tenant is dormant.
	paused, dormant bool
	pauseTimer      timer
	// throttleTimer is set while the tenant may start what it has, but not claim. Crowded says that the
	// reason is the host's want of room, and not a rate.
	throttleTimer timer
	crowded       bool
}

func (d *Dispatcher) newTenant(name string) *tenant {
	t := &tenant{name: name, effects: d.open(name), lanes: map[string]*lane{}}
	t.pauseTimer.fire = func() {
		d.unpause(t)
		d.advance(t)
	}
	t.throttleTimer.fire = func() { d.advance(t) }
	t.prefetchTimer.fire = func() {
		d.giveBackStale(t)
		d.advance(t)
	}
	d.tenants[name] = t
	d.reweigh(t)
	return t
}

func (d *Dispatcher) reweigh(t *tenant) {
	weight := t.effects.Weight()
	d.totalWeight += weight - t.weight
	t.weight = weight
}

func (t *tenant) claimsBefore(other *tenant) bool {
	if t.deadline != other.deadline {
		return t.deadline < other.deadline
	}
	return t.sequence < other.sequence
}

// fileTenant puts a tenant among the claimers if it wants to claim, and forgets it if it has no work.
func (d *Dispatcher) fileTenant(t *tenant) {
	wantsClaim := d.nextLane(t) != nil
	switch {
	case wantsClaim && !t.place.InHeap():
		// A tenant that has had less than its share may catch up by one claim, and cannot save up more.
		expected := float64(claimCost+1+t.pace.window) / float64(t.weight)
		t.served = max(t.served, d.virtualTime-expected)
		t.deadline = t.served + expected
		t.sequence = d.nextSequence()
		d.claimers.Put(t)
	case !wantsClaim:
		d.claimers.Remove(t)
	}
	if len(t.lanes) == 0 && t.unsettled == 0 {
		d.timers.Remove(&t.pauseTimer)
		d.timers.Remove(&t.throttleTimer)
		d.timers.Remove(&t.prefetchTimer)
		d.totalWeight -= t.weight
		delete(d.tenants, t.name)
		t.effects.Close()
	}
}

func (d *Dispatcher) nextSequence() uint64 {
	d.sequence++
	return d.sequence
}

// admit sets room aside for up to so many jobs, which count as computing. A tenant that gets none is paused.
func (d *Dispatcher) admit(t *tenant, wanted int) int {
	granted, retry := t.effects.Admit(wanted)
	if granted == 0 {
		d.pause(t, retry)
	}
	d.addAdmitted(t, granted)
	d.addComputing(t, granted)
	return granted
}

// release returns room whose jobs do not count as computing any more.
func (d *Dispatcher) release(t *tenant, jobs int) {
	if jobs > 0 {
		d.addAdmitted(t, -jobs)
		t.effects.Release(jobs)
	}
}

func (d *Dispatcher) addAdmitted(t *tenant, jobs int) {
	t.admitted += jobs
	d.admitted += jobs
}

func (d *Dispatcher) addComputing(t *tenant, jobs int) {
	t.computing += jobs
	d.computing += jobs
}

func (d *Dispatcher) pause(t *tenant, length time.Duration) {
	t.paused = true
	t.dormant = length == Never
	if t.dormant {
		d.timers.Remove(&t.pauseTimer)
		d.giveBack(t, len(t.prefetched))
	} else {
		d.setTimer(&t.pauseTimer, d.now.Add(length))
	}
}

func (d *Dispatcher) unpause(t *tenant) {
	t.paused, t.dormant = false, false
	d.timers.Remove(&t.pauseTimer)
}

func (d *Dispatcher) drop(t *tenant) {
	d.giveBack(t, len(t.prefetched))
	for _, l := range t.lanes {
		l.mayHaveJobs = false
		d.timers.Remove(&l.retryTimer)
		d.fileLane(l)
	}
}

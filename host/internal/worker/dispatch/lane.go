package dispatch

import "container/list"

// lane is this host's work on one queue. It exists while the queue may have jobs, or has some on this host.
type lane struct {
	tenant *tenant
	queue  string

	mayHaveJobs, claiming bool
	// wanted says that the lane counts in its tenant's wantedLanes.
	wanted bool
	// jobs counts those that are prefetched or running.
	jobs int
	// retryTimer is set while the lane may not be claimed from.
	retryTimer timer

	// line is the list of its tenant's that the lane is in, or nil.
	line     *list.List
	element  *list.Element
	sequence uint64
}

func (d *Dispatcher) newLane(t *tenant, queue string) *lane {
	l := &lane{tenant: t, queue: queue}
	l.retryTimer.fire = func() {
		d.fileLane(l)
		d.advance(t)
	}
	t.lanes[queue] = l
	return l
}

// fileLane puts a lane in the list that its state calls for, and forgets it if it has no work.
func (d *Dispatcher) fileLane(l *lane) {
	t := l.tenant
	var line *list.List
	switch {
	case !l.mayHaveJobs || l.claiming || l.retryTimer.isSet():
	case l.jobs == 0:
		line = &t.idleLanes
	default:
		line = &t.busyLanes
	}
	if line != l.line {
		d.moveLane(l, line)
	}

	wanted := l.mayHaveJobs || l.claiming
	switch {
	case wanted && !l.wanted:
		t.wantedLanes++
	case !wanted && l.wanted:
		t.wantedLanes--
	}
	l.wanted = wanted
	if !wanted && l.jobs == 0 {
		d.timers.Remove(&l.retryTimer)
		delete(t.lanes, l.queue)
	}
}

func (d *Dispatcher) moveLane(l *lane, line *list.List) {
	if l.line != nil {
		l.line.Remove(l.element)
	}
	l.line = line
	if line != nil {
		l.element = line.PushBack(l)
		l.sequence = d.nextSequence()
	}
}

// nextLane returns the lane that a tenant would claim from now, or nil if it should not claim.
func (d *Dispatcher) nextLane(t *tenant) *lane {
	switch {
	case d.draining, t.paused, t.throttleTimer.isSet(), t.claims >= maxTenantClaims:
		return nil
	case t.unsettled >= maxUnsettled, t.committing >= maxCommitting:
		return nil
	case len(t.prefetched) > t.pace.window/2, t.prefetchedBytes >= maxPrefetchBytes:
		return nil
	}
	idle, busy := firstLane(&t.idleLanes), firstLane(&t.busyLanes)
	limit := d.limits.tenantComputeLimit()
	// A tenant whose jobs finish fast claims ahead, so that the store and the guests work at the same time.
	hasRoom := t.computing < limit+t.pace.window
	switch {
	case hasRoom && busy != nil && (idle == nil || busy.sequence < idle.sequence):
		return busy
	case hasRoom, t.computing < idleLaneFactor*limit:
		return idle
	}
	return nil
}

func firstLane(line *list.List) *lane {
	if line.Len() == 0 {
		return nil
	}
	return line.Front().Value.(*lane)
}

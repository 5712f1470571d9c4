package dispatch

import "time"

// claimCost is what a claim counts against its tenant's share beside its jobs, so that empty ones are not free.
const claimCost = 1

// Claim is a request for a queue's jobs.
type Claim struct {
	Queue string
	// Max is the most jobs to take.
	Max int
	// Reserved is how many jobs will start as soon as they arrive. No more than that may be on their last
	// attempt, so that no job spends its last attempt waiting here.
	Reserved int

	lane     *lane
	deferred bool
}

// Answer is what came of a [Claim].
type Answer struct {
	Jobs []*Job
	// More says that the queue may have jobs left.
	More bool
	// RetryAfter keeps the next claim on the queue back. With WholeTenant it keeps back those on all the
	// tenant's queues.
	RetryAfter  time.Duration
	WholeTenant bool
}

// sendClaims lets tenants claim, in fair order, for as long as the host has room.
func (d *Dispatcher) sendClaims() {
	for d.claimers.Len() > 0 && !d.hostIsFull(d.claimers.First()) {
		t := d.claimers.First()
		d.claimers.Remove(t)
		d.claim(t)
		d.fileTenant(t)
	}
}

// claim sends a tenant's next claim, or else holds the tenant back.
func (d *Dispatcher) claim(t *tenant) {
	room := d.hostRoomFor(t)
	if room <= 0 {
		d.setTimer(&t.throttleTimer, d.now.Add(crowdedPause))
		t.crowded = true
		return
	}
	l := d.nextLane(t)
	wanted := max(d.limits.tenantComputeLimit()-t.computing, min(t.pace.window, maxReserved), 1)
	reserved := d.admit(t, min(wanted, room, d.limits.Batch))
	if reserved == 0 {
		return
	}
	ahead := max(t.pace.window-len(t.prefetched), 0)
	l.mayHaveJobs, l.claiming = false, true
	d.fileLane(l)
	t.claims++
	d.claims++
	t.effects.Claim(&Claim{Queue: l.queue, Max: min(reserved+ahead, d.limits.Batch), Reserved: reserved, lane: l})
}

// Defer frees all that a claim holds, because it has to wait for something slow, such as its plugin's compile.
// [Dispatcher.Claimed] must still follow, with no jobs.
func (d *Dispatcher) Defer(now time.Time, claim *Claim) {
	d.now = now
	t := claim.lane.tenant
	d.endClaim(claim, claim.Reserved)
	claim.deferred = true
	d.advance(t)
}

// endClaim frees a claim's place in flight, and the room that none of its jobs took.
func (d *Dispatcher) endClaim(claim *Claim, unused int) {
	t := claim.lane.tenant
	t.claims--
	d.claims--
	d.addComputing(t, -unused)
	d.release(t, unused)
}

// Claimed takes the answer to a claim.
func (d *Dispatcher) Claimed(now time.Time, claim *Claim, answer Answer) {
	d.now = now
	l, t := claim.lane, claim.lane.tenant
	if !claim.deferred {
		d.endClaim(claim, d.accept(claim, answer.Jobs))
	}
	d.charge(t, claimCost+len(answer.Jobs))

	l.claiming = false
	l.mayHaveJobs = (l.mayHaveJobs || answer.More) && !d.draining
	switch {
	case answer.RetryAfter <= 0:
	case answer.WholeTenant:
		d.setTimer(&t.throttleTimer, now.Add(answer.RetryAfter))
		t.crowded = false
	default:
		d.setTimer(&l.retryTimer, now.Add(answer.RetryAfter))
	}
	d.fileLane(l)
	d.advance(t)
}

// accept starts jobs in the room that a claim has reserved, keeps the rest, and returns the room that is left.
func (d *Dispatcher) accept(claim *Claim, jobs []*Job) (unused int) {
	l, t := claim.lane, claim.lane.tenant
	unused = claim.Reserved
	for _, job := range jobs {
		job.lane, job.claimedAt = l, d.now
		l.jobs++
		if job.LastAttempt && !d.draining {
			d.start(job)
			unused--
		} else {
			t.prefetched = append(t.prefetched, job)
			t.prefetchedBytes += job.Bytes
		}
	}
	if d.draining {
		d.giveBack(t, len(t.prefetched))
	}
	for ; unused > 0 && len(t.prefetched) > 0; unused-- {
		d.start(t.popPrefetched())
	}
	if len(t.prefetched) > 0 && !t.prefetchTimer.isSet() {
		d.setTimer(&t.prefetchTimer, t.prefetched[0].claimedAt.Add(maxPrefetchWait))
	}
	return unused
}

// charge counts a claim against its tenant's share, and moves the virtual time on.
func (d *Dispatcher) charge(t *tenant, cost int) {
	d.reweigh(t)
	d.virtualTime = max(d.virtualTime+float64(cost)/float64(d.totalWeight), t.served)
	t.served += float64(cost) / float64(t.weight)
}

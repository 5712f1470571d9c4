package dispatch

import "time"

// Job is a claimed job.
type Job struct {
	// Bytes is the memory that it holds.
	Bytes       int
	LastAttempt bool
	// Data is the caller's own.
	Data any

	lane      *lane
	claimedAt time.Time
	activity  Activity
}

// Activity is what a running job is doing.
type Activity int

// The activities. A job starts as Computing.
const (
	// Computing is a job that has a core or wants one.
	Computing Activity = iota
	// Waiting is a job that sleeps, or waits in a host function.
	Waiting
	// Committing is an atomic job whose handler has returned.
	Committing
)

// SetActivity notes what a running job does from now on.
func (d *Dispatcher) SetActivity(now time.Time, job *Job, activity Activity) {
	d.now = now
	d.count(job, -1)
	job.activity = activity
	d.count(job, +1)
	d.advance(job.lane.tenant)
}

func (d *Dispatcher) count(job *Job, change int) {
	t := job.lane.tenant
	switch job.activity {
	case Computing:
		d.addComputing(t, change)
	case Committing:
		t.committing += change
	}
}

// Finished frees a job's room. Shed says that the host stopped the job for want of memory.
func (d *Dispatcher) Finished(now time.Time, job *Job, shed bool) {
	d.now = now
	t := job.lane.tenant
	d.count(job, -1)
	d.release(t, 1)
	t.running--
	d.leaveLane(job)
	if shed {
		d.giveBack(t, len(t.prefetched))
		t.pace.window = 0
		d.pause(t, shedPause)
	} else {
		t.pace.finish(now)
		d.madeRoom(t)
	}
	d.advance(t)
}

// madeRoom lets a tenant that was held back for want of room try again at once.
func (d *Dispatcher) madeRoom(t *tenant) {
	if t.paused && !t.dormant {
		d.unpause(t)
	}
	if t.crowded {
		t.crowded = false
		d.timers.Remove(&t.throttleTimer)
	}
}

// Settled notes that the outcomes of so many of a tenant's jobs are stored, or never will be.
func (d *Dispatcher) Settled(now time.Time, tenantName string, jobs int) {
	d.now = now
	t := d.tenants[tenantName]
	t.unsettled -= jobs
	d.advance(t)
}

// leaveLane makes a job unsettled.
func (d *Dispatcher) leaveLane(job *Job) {
	job.lane.tenant.unsettled++
	job.lane.jobs--
	d.fileLane(job.lane)
}

// start runs a job for which room has been set aside.
func (d *Dispatcher) start(job *Job) {
	t := job.lane.tenant
	if t.running == 0 {
		t.pace.resume(d.now)
	}
	t.running++
	t.effects.Start(job)
}

// startPrefetched starts as many of a tenant's claimed jobs as it has room for.
func (d *Dispatcher) startPrefetched(t *tenant) {
	if t.paused || t.committing >= maxCommitting {
		return
	}
	// The room that claims in flight have reserved is not in use yet.
	computing := t.computing - (t.admitted - t.running)
	wanted := min(len(t.prefetched), d.limits.tenantComputeLimit()-computing, d.workersFor(t))
	if wanted <= 0 {
		return
	}
	for range d.admit(t, wanted) {
		d.start(t.popPrefetched())
	}
}

func (t *tenant) popPrefetched() *Job {
	job := t.prefetched[0]
	t.prefetched[0] = nil
	t.prefetched = t.prefetched[1:]
	t.prefetchedBytes -= job.Bytes
	return job
}

// giveBack returns a tenant's first prefetched jobs to their queues.
func (d *Dispatcher) giveBack(t *tenant, jobs int) {
	for range jobs {
		job := t.popPrefetched()
		d.leaveLane(job)
		t.effects.GiveBack(job)
	}
}

// giveBackStale gives back all of a tenant's prefetched jobs if the first has waited too long.
func (d *Dispatcher) giveBackStale(t *tenant) {
	if len(t.prefetched) == 0 {
		return
	}
	due := t.prefetched[0].claimedAt.Add(maxPrefetchWait)
	if due.After(d.now) {
		d.setTimer(&t.prefetchTimer, due)
		return
	}
	t.pace.window = 0
	d.giveBack(t, len(t.prefetched))
}

package dispatch

import "time"

// shortestSample keeps one job that happened to be quick from standing for a rate.
const shortestSample = time.Millisecond

// pace measures how fast a tenant's jobs finish while it has any running.
type pace struct {
	// window is how many jobs the tenant would finish in prefetchHorizon, and so how many it may prefetch.
	// It is zero for a tenant that is new or slow.
	window int

	since    time.Time
	finished int
}

// resume begins a new sample after a time in which nothing ran.
func (p *pace) resume(now time.Time) {
	p.since, p.finished = now, 0
}

func (p *pace) finish(now time.Time) {
	p.finished++
	elapsed := max(now.Sub(p.since), shortestSample)
	measured := min(int(time.Duration(p.finished)*prefetchHorizon/elapsed), maxPrefetch)
	if elapsed < prefetchHorizon {
		// Part of a sample can only raise the window: the jobs that it has not seen finish may do so yet.
		p.window = max(p.window, measured)
		return
	}
	p.window = measured
	p.resume(now)
}

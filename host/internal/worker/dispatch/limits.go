package dispatch

import (
	"math"
	"time"

	"github.com/kilnhost/kiln/host/internal/quota"
)

const (
	// maxClaims and maxTenantClaims bound the claims in flight, each of which takes one of the store's connections.
	maxClaims, maxTenantClaims = 8, 2
	// spareClaims more are for tenants with no job here, since the others' claims may be slow.
	spareClaims = 4

	// tenantJobsPerCore is how many computing jobs keep a tenant's share of a core busy. More would only
	// make each slower, and keep them from other hosts.
	tenantJobsPerCore = 4
	// idleLaneFactor multiplies that for a queue with no job here, so that a tenant's long jobs do not shut
	// out its other queues.
	idleLaneFactor = 4
	// hostJobsPerCore bounds the computing jobs of all tenants. The second half is kept for tenants that have none.
	hostJobsPerCore = 64

	// prefetchHorizon is how far ahead a tenant claims: it holds what it would finish in this time.
	prefetchHorizon = 100 * time.Millisecond
	// maxPrefetchWait is how long a job may wait here to start before another host should have it.
	maxPrefetchWait = time.Second
	// maxPrefetch and maxPrefetchBytes bound a tenant's jobs that have not started.
	maxPrefetch, maxPrefetchBytes = 1000, 16 << 20
	// maxReserved bounds the room that a fast tenant's claim sets aside beyond its computing jobs.
	maxReserved = 16

	// maxUnsettled and maxCommitting bound a tenant's jobs that wait for the store, so that a slow store or a
	// contended key holds the tenant back.
	maxUnsettled, maxCommitting = 2000, 256

	// crowdedPause is how long a tenant waits before it tries again on a host that has no room for more of its jobs.
	crowdedPause = 100 * time.Millisecond
	// shedPause follows a job that was shed for want of memory.
	shedPause = time.Second
)

// tenantComputeLimit is how many of one tenant's jobs may compute at once.
func (l Limits) tenantComputeLimit() int { return tenantJobsPerCore * l.Cores }

func (l Limits) hostComputeLimit() int { return hostJobsPerCore * l.Cores }

// hostIsFull reports whether the tenant whose turn it is cannot claim until a claim ends, or a job finishes or waits.
func (d *Dispatcher) hostIsFull(next *tenant) bool {
	claims := maxClaims
	if next.admitted == 0 {
		claims += spareClaims
	}
	noWorker := d.limits.Workers > 0 && d.admitted >= d.limits.Workers
	return noWorker || d.claims >= claims || d.computing >= d.limits.hostComputeLimit()
}

// workersFor is how many more jobs the tenant may have under way within [Limits.Workers].
func (d *Dispatcher) workersFor(t *tenant) int {
	if d.limits.Workers == 0 {
		return math.MaxInt
	}
	return quota.Fits(t.admitted, d.limits.Workers-d.admitted)
}

// hostRoomFor is for how many of a tenant's jobs a claim may set room aside.
func (d *Dispatcher) hostRoomFor(t *tenant) int {
	room := d.limits.hostComputeLimit()/2 - d.computing
	if t.computing == 0 {
		room = max(room, 1)
	}
	return min(room, d.workersFor(t))
}

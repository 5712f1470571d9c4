package worker

import (
	"context"
	"slices"
	"time"

	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
)

const (
	// maxRenewInterval bounds how long a cancelled job goes on running, however long its lease.
	maxRenewInterval = time.Second
	// renewPause is the least time between two looks at a tenant's leases.
	renewPause      = 50 * time.Millisecond
	maxRenewTimeout = 10 * time.Second
)

func (l *lease) renewInterval() time.Duration { return min(l.length/3, maxRenewInterval) }

// hold keeps a lease renewed until it is settled or lost.
func (t *tenantWork) hold(held *lease) {
	held.place = t.leases.PushBack(held)
	t.lookAtLeasesBy(held.renewedAt.Add(held.renewInterval()))
}

// forget stops renewing a lease.
func (t *tenantWork) forget(held *lease) {
	if held.place != nil {
		t.leases.Remove(held.place)
		held.place = nil
	}
}

// lose forgets a lease and stops its call. The store decides what becomes of the job.
func (t *tenantWork) lose(held *lease) {
	held.lost = true
	t.forget(held)
	if held.stop != nil {
		held.stop(errLeaseLost)
	}
}

func (t *tenantWork) lookAtLeasesBy(at time.Time) {
	if !t.renewAt.IsZero() && !at.Before(t.renewAt) {
		return
	}
	t.renewAt = at
	if t.renewTimer == nil {
		t.renewTimer = time.AfterFunc(time.Until(at), t.lookAtLeases)
	} else {
		t.renewTimer.Reset(time.Until(at))
	}
}

// lookAtLeases gives up the leases that have run out, and renews those that are due. It takes along the ones that
// soon will be, so that a tenant's leases come to share their heartbeats.
func (t *tenantWork) lookAtLeases() {
	t.w.mu.Lock()
	defer t.w.unlock()
	now := time.Now()
	var due []*lease
	next := now.Add(maxRenewInterval)
	for place := t.leases.Front(); place != nil; {
		held := place.Value.(*lease)
		place = place.Next()
		interval := held.renewInterval()
		lookAgainAt := held.renewedAt.Add(interval)
		switch {
		case held.hasRunOut(now) || t.w.store.Err() != nil:
			t.lose(held)
			continue
		case !t.renewing && now.Sub(held.renewedAt) >= interval/2:
			due = append(due, held)
			lookAgainAt = now.Add(interval)
		}
		if lookAgainAt.Before(next) {
			next = lookAgainAt
		}
	}
	t.renewAt = time.Time{}
	if t.leases.Len() > 0 {
		t.lookAtLeasesBy(now.Add(max(next.Sub(now), renewPause)))
	}
	if len(due) > 0 {
		t.renewing = true
		t.w.tasks.Go(func() { t.renew(due) })
	}
}

// renew runs without the lock.
func (t *tenantWork) renew(due []*lease) {
	var err error
	for batch := range slices.Chunk(due, t.w.Backend.Limits().Queue.BatchJobs) {
		if err = t.renewBatch(batch); err != nil {
			break
		}
	}
	t.w.mu.Lock()
	defer t.w.unlock()
	t.renewing = false
	if err != nil && t.leases.Len() > 0 {
		t.warn("cannot extend leases; their calls stop if they run out", err)
		t.lookAtLeasesBy(time.Now().Add(renewPause))
	}
}

func (t *tenantWork) renewBatch(batch []*lease) error {
	// A heartbeat that hangs must leave time for another.
	timeout := maxRenewTimeout
	requests := make([]queue.HeartbeatRequest, len(batch))
	for i, held := range batch {
		requests[i] = queue.HeartbeatRequest{Receipt: held.job.Receipt, Lease: wire.Duration(held.length)}
		timeout = min(timeout, held.length/2)
	}
	ctx, cancel := context.WithTimeout(t.w.store, timeout)
	defer cancel()
	sent := time.Now()
	result, err := t.handle.HeartbeatMany(ctx, requests)
	if err != nil {
		return err
	}
	t.w.mu.Lock()
	defer t.w.unlock()
	for i, held := range batch {
		if result.Results[i].Error != nil {
			t.lose(held)
		} else {
			held.renewedAt = sent
		}
	}
	return nil
}

package worker

import (
	"context"
	"errors"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
)

// maxBeatInterval bounds how long a cancelled job goes on running, however long its lease.
const maxBeatInterval = time.Second

// keepLeases starts a heartbeat for the leases that are due one, and gives up those that have run out.
func (l *lane) keepLeases(now time.Time) {
	var due []*lease
	for held := range l.leases {
		switch age := now.Sub(held.renewedAt); {
		case age >= held.length || l.w.store.Err() != nil:
			l.lose(held)
		case age >= min(held.length/3, maxBeatInterval) && !l.beating && len(due) < l.w.Backend.Limits().Queue.BatchJobs:
			due = append(due, held)
		}
	}
	if len(due) > 0 {
		l.beating = true
		l.w.tasks.Go(func() { l.beat(due) })
	}
}

func (l *lane) beat(due []*lease) {
	requests := make([]queue.HeartbeatRequest, len(due))
	for i, held := range due {
		requests[i] = queue.HeartbeatRequest{Receipt: held.job.Receipt, Lease: wire.Duration(held.length)}
	}
	// One that hangs must leave time for another.
	ctx, cancel := context.WithTimeout(l.w.store, min(due[0].length/2, 10*time.Second))
	defer cancel()
	sent := time.Now()
	result, err := l.handle.HeartbeatMany(ctx, requests)

	l.w.mu.Lock()
	defer l.w.mu.Unlock()
	l.beating = false
	if err != nil {
		l.warn("cannot extend leases; their calls stop if they run out", err)
		return
	}
	for i, held := range due {
		if result.Results[i].Error != nil {
			l.lose(held)
		} else {
			held.renewedAt = sent
		}
	}
}

// lose forgets a lease and stops its call. The store decides what becomes of the job.
func (l *lane) lose(held *lease) {
	held.lost = true
	delete(l.leases, held)
	if held.stop != nil {
		held.stop(errLeaseLost)
	}
}

// checkpoint is a heartbeat that the handler asked for. It is called without the lock.
func (l *lane) checkpoint(ctx context.Context, held *lease, request queue.HeartbeatRequest) error {
	_, err := l.handle.Heartbeat(ctx, request)
	if errors.Is(err, fault.Precondition) {
		l.w.mu.Lock()
		defer l.w.mu.Unlock()
		l.lose(held)
	}
	return err
}

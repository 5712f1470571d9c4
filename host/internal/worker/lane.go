package worker

import (
	"context"
	"errors"
	"time"

	"github.com/kilnhost/kiln/host/internal/quota"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
)

const (
	// tick is how often a lane looks after its leases.
	tick = 50 * time.Millisecond
	// maxAhead and maxAheadBytes bound the jobs that a lane holds before they have a slot.
	maxAhead      = 1000
	maxAheadBytes = 16 << 20
	// maxWait is how long a job may wait here for a slot before another host should have it.
	maxWait = time.Second
	// maxReserved bounds the slots that one claim keeps from other lanes while it is in flight.
	maxReserved  = 16
	claimTimeout = 30 * time.Second
	// claimPause follows a claim that failed.
	claimPause = time.Second
)

// lane is this host's work on one queue.
type lane struct {
	laneName
	w       *worker
	handle  *queue.Handle
	account *quota.Account
	turn    uint64

	mayHaveJobs, claiming bool
	pausedUntil           time.Time
	// ahead is how many jobs the lane may hold without a slot: about what it finishes in two ticks.
	// A lane of slow jobs therefore claims only what it can start.
	ahead, finished int

	// leases has every job from its claim until it is settled or lost.
	leases       map[*lease]struct{}
	waiting      []*lease
	waitingBytes int
	running      int
	beating      bool

	unsettled []*lease
	settling  bool
}

// lease is a claimed job.
type lease struct {
	job       queue.Job
	length    time.Duration
	claimedAt time.Time
	// renewedAt is when the claim or heartbeat that holds was sent. The store's clock started the
	// lease later than that, so by this host's clock it is good until renewedAt + length.
	renewedAt time.Time
	// stop is set while the job runs.
	stop       context.CancelCauseFunc
	lost       bool
	settlement queue.Settlement
}

func (w *worker) openLane(name laneName) *lane {
	l := &lane{laneName: name, w: w, handle: w.Backend.Tenant(name.tenant).Queue(), account: w.Calls.Account(name.tenant), leases: map[*lease]struct{}{}}
	w.tasks.Go(func() {
		ticker := time.NewTicker(tick)
		defer ticker.Stop()
		for range ticker.C {
			if !l.tend() {
				return
			}
		}
	})
	return l
}

// tend runs at every tick, and reports whether the lane is still needed.
func (l *lane) tend() bool {
	w := l.w
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	l.ahead = min(max(2*l.finished, l.ahead*3/4), maxAhead)
	l.finished = 0
	if len(l.waiting) > 0 && now.Sub(l.waiting[0].claimedAt) > maxWait {
		l.ahead = 0
		l.giveBack(len(l.waiting))
	}
	if !l.pausedUntil.IsZero() && now.After(l.pausedUntil) {
		l.pausedUntil = time.Time{}
	}
	l.keepLeases(now)
	w.dispatch()
	if len(l.leases) > 0 || l.running > 0 || l.claiming || (l.mayHaveJobs && !w.draining) {
		return true
	}
	delete(w.lanes, l.laneName)
	return false
}

// canClaim is false while settlements lag, so that a slow store holds the lane back.
func (l *lane) canClaim() bool {
	return l.mayHaveJobs && !l.claiming && l.pausedUntil.IsZero() &&
		len(l.unsettled) < 2*maxAhead && l.waitingBytes < maxAheadBytes
}

// claim starts a claim. It reserves slots for it, and takes no more last attempts than that, so
// that no job spends its last attempt waiting here.
func (l *lane) claim() {
	w := l.w
	// Only the lock keeps the slots free. The quota is shared with requests, and may have changed.
	reserved := max(min(l.room(), maxReserved), 1)
	l.take(reserved)
	request := queue.DequeueRequest{
		Queue: l.queue, MaxLastAttempts: &reserved,
		Max: min(reserved+max(l.ahead-len(l.waiting), 0), w.Backend.Limits().Queue.BatchJobs),
	}
	l.mayHaveJobs, l.claiming = false, true
	w.tasks.Go(func() {
		leases, err := l.dequeue(request)
		w.mu.Lock()
		defer w.mu.Unlock()
		l.take(-reserved)
		l.claiming = false
		if over, ok := errors.AsType[overRate](err); ok {
			l.mayHaveJobs, l.pausedUntil = true, time.Now().Add(min(over.wait, claimPause))
		} else if err != nil && !w.draining && w.claims.Err() == nil {
			l.mayHaveJobs, l.pausedUntil = true, time.Now().Add(claimPause)
			l.warn("cannot claim jobs; trying again", err)
		}
		l.mayHaveJobs = l.mayHaveJobs || len(leases) > 0
		for _, held := range leases {
			l.accept(held)
		}
		w.dispatch()
	})
}

func (l *lane) dequeue(request queue.DequeueRequest) ([]*lease, error) {
	consumer := l.w.Catalog.Consumer(l.tenant, l.queue)
	if consumer == nil {
		return nil, nil
	}
	defer consumer.Release()
	// No lease runs while the code compiles.
	if _, err := consumer.Program(l.w.claims); err != nil {
		return nil, err
	}
	trigger := consumer.Manifest.Job(l.queue)
	request.Lease = trigger.Lease
	ctx, cancel := context.WithTimeout(l.w.claims, claimTimeout)
	defer cancel()
	sent := time.Now()
	jobs, err := l.dequeueWithin(ctx, request, trigger.Rate)
	leases := make([]*lease, len(jobs))
	for i, job := range jobs {
		leases[i] = &lease{job: job, length: request.Lease.Std(), claimedAt: sent, renewedAt: sent}
	}
	return leases, err
}

func (l *lane) accept(held *lease) {
	l.leases[held] = struct{}{}
	switch {
	case l.w.draining:
		l.settle(held, queue.Settlement{Outcome: queue.Release})
	case held.job.Attempt >= held.job.MaxAttempts:
		l.start(held)
	default:
		l.waiting = append(l.waiting, held)
		l.waitingBytes += len(held.job.Payload)
	}
}

func (l *lane) pop() *lease {
	held := l.waiting[0]
	l.waiting[0], l.waiting = nil, l.waiting[1:]
	l.waitingBytes -= len(held.job.Payload)
	return held
}

// giveBack releases the first n waiting jobs.
func (l *lane) giveBack(n int) {
	for range n {
		l.settle(l.pop(), queue.Settlement{Outcome: queue.Release})
	}
}

// start runs a job in a slot, unless its lease has gone while it waited.
func (l *lane) start(held *lease) {
	if held.lost || time.Since(held.renewedAt) >= held.length {
		l.lose(held)
		return
	}
	w := l.w
	ctx, stop := context.WithCancelCause(w.calls)
	held.stop = stop
	l.take(1)
	l.running++
	if job := (started{ctx, l, held}); w.next != nil {
		*w.next, w.next = job, nil
	} else {
		w.tasks.Go(func() {
			for job.lane != nil {
				job = job.finish(job.lane.run(job.ctx, job.held))
			}
		})
	}
}

// started is a job that has its slot.
type started struct {
	ctx  context.Context
	lane *lane
	held *lease
}

// finish frees the slot, and returns a job that has started in it, if one has. The same goroutine runs that,
// since growing a new one's stack costs as much as a short job.
func (s started) finish(settlement queue.Settlement) (next started) {
	l, w := s.lane, s.lane.w
	w.mu.Lock()
	defer w.mu.Unlock()
	s.held.stop(nil)
	l.take(-1)
	l.running--
	l.finished++
	// A fast lane need not wait for a tick to claim further ahead.
	l.ahead = min(max(l.ahead, l.finished), maxAhead)
	s.held.stop, s.held.job.Payload = nil, nil
	l.settle(s.held, settlement)
	w.next = &next
	w.dispatch()
	w.next = nil
	return next
}

// run picks the version as late as it can. A deploy that comes after that lets the job finish on it.
func (l *lane) run(ctx context.Context, held *lease) queue.Settlement {
	consumer := l.w.Catalog.Consumer(l.tenant, l.queue)
	if consumer == nil {
		return queue.Settlement{Outcome: queue.Release}
	}
	defer consumer.Release()
	return l.w.Calls.Job(ctx, consumer, &held.job, func(ctx context.Context, checkpoint []byte, progress *string) error {
		return l.checkpoint(ctx, held, queue.HeartbeatRequest{
			Receipt: held.job.Receipt, Lease: wire.Duration(held.length), Checkpoint: checkpoint, Progress: progress,
		})
	})
}

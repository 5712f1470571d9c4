package worker

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/kilnhost/kiln/host/internal/catalog"
	"github.com/kilnhost/kiln/host/internal/worker/dispatch"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/ratelimit"
	"github.com/kilnhost/kiln/primitives/wire"
)

const (
	claimTimeout = 30 * time.Second
	// failurePause follows a claim that failed, and loadPause a plugin that could not be loaded.
	failurePause, loadPause = time.Second, 5 * time.Second
	// ratePause is the least time between claims that a rate has left nothing for.
	ratePause = 20 * time.Millisecond
)

var (
	errOverRate = errors.New("the jobs wait for their rate")
	errNoMemory = errors.New("it has no room in the memory budget for more jobs")
)

// claimed is what came of a claim, before the worker's lock is taken again.
type claimed struct {
	dispatch.Answer
	// obstacle is why there are no jobs although the queue may have some, and failure an error.
	obstacle, failure error
}

// Claim implements [dispatch.Effects].
func (t *tenantWork) Claim(claim *dispatch.Claim) {
	t.w.tasks.Go(func() {
		result := t.claim(claim)
		w := t.w
		w.mu.Lock()
		defer w.unlock()
		switch {
		case result.failure != nil && w.claims.Err() == nil:
			t.warn("cannot claim jobs; trying again", fmt.Errorf("queue %q: %w", claim.Queue, result.failure))
		case result.obstacle != nil:
			t.noteObstacle(result.obstacle)
		}
		for _, job := range result.Jobs {
			t.hold(job.Data.(*lease))
		}
		w.dispatcher.Claimed(time.Now(), claim, result.Answer)
	})
}

// claim and the rest of this file run without the lock.
func (t *tenantWork) claim(claim *dispatch.Claim) claimed {
	consumer := t.w.Catalog.Consumer(t.name, claim.Queue)
	if consumer == nil {
		return claimed{}
	}
	defer consumer.Release()
	if !consumer.IsPrepared() {
		return t.prepare(claim, consumer)
	}
	allowed := t.account.TakeJobs(claim.Max)
	if allowed == 0 {
		return claimed{Answer: dispatch.Answer{More: true, RetryAfter: ratePause, WholeTenant: true}, obstacle: errOverRate}
	}
	result := t.claimWithinQueueRate(consumer.Manifest.Job(claim.Queue), allowed, claim.Reserved)
	t.account.ReturnJobs(allowed - len(result.Jobs))
	return result
}

// prepare loads a plugin's code in place of a claim, so that no lease runs and nobody else waits while it compiles.
func (t *tenantWork) prepare(claim *dispatch.Claim, consumer *catalog.Version) claimed {
	t.w.mu.Lock()
	t.w.dispatcher.Defer(time.Now(), claim)
	t.w.unlock()
	if _, err := consumer.Program(t.w.claims); err != nil {
		return claimed{Answer: dispatch.Answer{More: true, RetryAfter: loadPause}, failure: err}
	}
	return claimed{Answer: dispatch.Answer{More: true}}
}

// queueRate is a queue's budget, which holds a second's worth of jobs, or one.
func queueRate(trigger *plugins.Job, cost int) ratelimit.Request {
	policy := ratelimit.Policy{
		Name:   "queue",
		Limit:  int64(math.Round(trigger.Rate * 1000)),
		Period: wire.Duration(1000 * time.Second),
		Burst:  int64(max(trigger.Rate, 1)),
	}
	return ratelimit.Request{Policy: policy, Subject: trigger.Queue, Cost: min(int64(cost), policy.Burst)}
}

// claimWithinQueueRate claims as many jobs as the queue's rate allows. Those that are not claimed spend no attempt.
func (t *tenantWork) claimWithinQueueRate(trigger *plugins.Job, most, lastAttempts int) claimed {
	ctx, cancel := context.WithTimeout(t.w.claims, claimTimeout)
	defer cancel()
	if trigger.Rate == 0 {
		return t.dequeue(ctx, trigger, most, lastAttempts)
	}
	budgets := t.w.Backend.Tenant(t.name).RateLimit().OfHost()
	decision, err := budgets.Take(ctx, queueRate(trigger, most))
	if err != nil {
		return failed(err)
	}
	if decision.Granted == 0 {
		wait := min(max(decision.RetryAfter.Std(), ratePause), time.Second)
		return claimed{Answer: dispatch.Answer{More: true, RetryAfter: wait}, obstacle: errOverRate}
	}
	result := t.dequeue(ctx, trigger, int(decision.Granted), lastAttempts)
	if unused := int(decision.Granted) - len(result.Jobs); unused > 0 {
		_, _ = budgets.Refund(ctx, queueRate(trigger, unused)) // If this fails, the budget refills anyway.
	}
	return result
}

func failed(err error) claimed {
	return claimed{Answer: dispatch.Answer{More: true, RetryAfter: failurePause, WholeTenant: true}, failure: err}
}

// reserveForClaim sets memory aside for up to so many jobs of the largest size, and returns how many and how much.
func (t *tenantWork) reserveForClaim(most int) (jobs int, bytes int64) {
	limits := t.w.Backend.Limits().Queue
	for jobs = most; jobs > 0; jobs = min(jobs/2, limits.BatchBytes/limits.PayloadBytes/2) {
		if bytes = limits.DequeueBytes(jobs); t.memory.TryReserve(bytes) {
			return jobs, bytes
		}
	}
	return 0, 0
}

func (t *tenantWork) dequeue(ctx context.Context, trigger *plugins.Job, most, lastAttempts int) claimed {
	most, reserved := t.reserveForClaim(most)
	if most == 0 {
		return claimed{Answer: dispatch.Answer{More: true, RetryAfter: roomPause, WholeTenant: true}, obstacle: errNoMemory}
	}
	sent := time.Now()
	result, err := t.handle.Dequeue(ctx, queue.DequeueRequest{Queue: trigger.Queue, Max: most, Lease: trigger.Lease, MaxLastAttempts: &lastAttempts})
	if err != nil {
		t.memory.Release(reserved)
		return failed(err)
	}
	answer := dispatch.Answer{Jobs: make([]*dispatch.Job, len(result.Jobs)), More: len(result.Jobs) == most}
	bytes := 0
	for i, job := range result.Jobs {
		held := t.newLease(job, trigger.Lease.Std(), sent)
		answer.Jobs[i] = &held.dispatched
		bytes += held.dispatched.Bytes
		// A claim also ends early at its bounds on last attempts and on bytes.
		answer.More = answer.More || held.dispatched.LastAttempt || bytes >= t.w.Backend.Limits().Queue.BatchBytes/2
	}
	if spare := reserved - int64(bytes); spare > 0 {
		t.memory.Release(spare)
	} else {
		t.memory.Charge(-spare)
	}
	return claimed{Answer: answer}
}

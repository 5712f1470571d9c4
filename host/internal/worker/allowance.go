package worker

import (
	"context"
	"math"
	"time"

	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/ratelimit"
	"github.com/kilnhost/kiln/primitives/wire"
)

// overRate ends a claim that a rate left nothing for. Jobs that are not claimed spend no attempt.
type overRate struct{ wait time.Duration }

func (overRate) Error() string { return "the jobs wait for their rate" }

// queueRate is a queue's budget, which holds a second's worth of jobs, or one.
func queueRate(name string, perSecond float64, cost int) ratelimit.Request {
	return ratelimit.Request{Subject: name, Cost: int64(cost), Policy: ratelimit.Policy{
		Name: "queue", Limit: int64(math.Round(perSecond * 1000)), Period: wire.Duration(1000 * time.Second), Burst: int64(max(perSecond, 1)),
	}}
}

// dequeueWithin claims as much of a request as the tenant's and the queue's rates allow.
func (l *lane) dequeueWithin(ctx context.Context, request queue.DequeueRequest, perSecond float64) (jobs []queue.Job, err error) {
	allowed := l.account.TakeJobs(request.Max)
	defer func() { l.account.ReturnJobs(allowed - len(jobs)) }()
	if request.Max = allowed; allowed == 0 {
		return nil, overRate{}
	}
	if perSecond > 0 {
		budgets := l.w.Backend.Tenant(l.tenant).RateLimit().OfHost()
		decision, err := budgets.Take(ctx, queueRate(l.queue, perSecond, min(allowed, int(max(perSecond, 1)))))
		if err != nil {
			return nil, err
		}
		if request.Max = int(decision.Granted); request.Max == 0 {
			return nil, overRate{decision.RetryAfter.Std()}
		}
		defer func() {
			if unused := request.Max - len(jobs); unused > 0 {
				_, _ = budgets.Refund(ctx, queueRate(l.queue, perSecond, unused)) // If this fails, the budget refills anyway.
			}
		}()
	}
	result, err := l.handle.Dequeue(ctx, request)
	return result.Jobs, err
}

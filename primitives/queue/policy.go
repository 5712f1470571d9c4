package queue

import (
	"cmp"
	"context"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// Policy is how a queue treats its jobs, those already in it included. A zero stands for the default.
type Policy struct {
	MaxAttempts int     `json:"max_attempts,omitempty" doc:"20 unless given. A job's own setting wins."`
	Backoff     Backoff `json:"backoff,omitzero"`
	Concurrency int     `json:"concurrency,omitempty" doc:"The most jobs under a lease at once, across all hosts. No limit unless given."`
	OnDead      string  `json:"on_dead,omitempty" doc:"A queue that gets a notice of each job that dies or is cancelled."`
}

// Backoff is the wait before a retry. It doubles with each failure, and jitter takes up to a fifth
// off it.
type Backoff struct {
	Initial wire.Duration `json:"initial,omitempty" doc:"1s unless given."`
	Max     wire.Duration `json:"max,omitempty" doc:"6h unless given."`
}

func policyOf(stored driver.Policy) Policy {
	p := stored.WithDefaults()
	return Policy{
		MaxAttempts: p.MaxAttempts, Concurrency: p.Concurrency, OnDead: p.OnDead,
		Backoff: Backoff{Initial: wire.Duration(p.BackoffInitial), Max: wire.Duration(p.BackoffMax)},
	}
}

// ConfigureRequest replaces a queue's policy.
type ConfigureRequest struct {
	Queue  string `json:"queue"`
	Policy Policy `json:"policy"`
}

// Configure replaces a queue's whole policy. It leaves the queue paused or not, as it was.
func (h *Handle) Configure(ctx context.Context, request ConfigureRequest) error {
	return scope.Do(ctx, h.scope, "queue.configure", func(ctx context.Context) error {
		policy, err := StoredPolicy(request)
		if err != nil {
			return err
		}
		name := driver.QueueName{Tenant: h.scope.Tenant, Queue: request.Queue}
		needed, err := h.admitSetting(ctx, name, policy == driver.Policy{}, policy.OnDead)
		if !needed {
			return err
		}
		return h.store.SetPolicy(ctx, name, policy)
	})
}

// StoredPolicy checks a request and returns what a store keeps of it. It is for Kiln's own host,
// which stores a policy in the same commit as a deploy, and is no part of the compatible API.
func StoredPolicy(request ConfigureRequest) (driver.Policy, error) {
	p := request.Policy
	err := cmp.Or(
		scope.Name("queue", request.Queue, MaxNameBytes),
		scope.Count("max_attempts", p.MaxAttempts, maxCount),
		scope.Count("concurrency", p.Concurrency, maxCount),
		scope.Duration("backoff.initial", p.Backoff.Initial, MaxDelay),
		scope.Duration("backoff.max", p.Backoff.Max, MaxDelay),
		scope.Text("on_dead", p.OnDead, MaxNameBytes))
	switch {
	case err != nil:
	case p.Backoff.Max != 0 && p.Backoff.Max < p.Backoff.Initial:
		err = fault.New(fault.Invalid, "backoff.max is %s; it cannot be less than backoff.initial, %s", p.Backoff.Max, p.Backoff.Initial)
	case p.OnDead == request.Queue:
		err = fault.New(fault.Invalid, "on_dead names the queue itself, where a notice that died would be followed by another for ever; name a different queue")
	}
	return driver.Policy{
		MaxAttempts: p.MaxAttempts, Concurrency: p.Concurrency, OnDead: p.OnDead,
		BackoffInitial: p.Backoff.Initial.Std(), BackoffMax: p.Backoff.Max.Std(),
	}, err
}

// Pause stops a queue from granting leases. It still takes jobs, and running ones finish.
func (h *Handle) Pause(ctx context.Context, queue string) error {
	return h.setPaused(ctx, "queue.pause", queue, true)
}

// Resume undoes [Handle.Pause].
func (h *Handle) Resume(ctx context.Context, queue string) error {
	return h.setPaused(ctx, "queue.resume", queue, false)
}

func (h *Handle) setPaused(ctx context.Context, operation, queue string, paused bool) error {
	return scope.Do(ctx, h.scope, operation, func(ctx context.Context) error {
		name, err := h.name(queue)
		if err != nil {
			return err
		}
		needed, err := h.admitSetting(ctx, name, !paused, "")
		if !needed {
			return err
		}
		return h.store.SetPaused(ctx, name, paused)
	})
}

// QueuesRequest asks for a page of queues.
type QueuesRequest struct {
	Limit  int    `json:"limit,omitempty" doc:"The most queues in the page: 100 unless given, 1,000 at most."`
	Cursor string `json:"cursor,omitempty" doc:"From the page before."`
}

// Info is a queue's settings.
type Info struct {
	Name   string `json:"name"`
	Paused bool   `json:"paused"`
	Policy Policy `json:"policy" doc:"The policy in effect."`
}

// QueuesResult is a page of queues.
type QueuesResult struct {
	Queues []Info `json:"queues"`
	Cursor string `json:"cursor,omitempty" doc:"Asks for the next page. Absent at the end."`
}

// Queues lists, by name, the queues that have had a job or a setting. One is forgotten once it has no
// setting, and its last job is past its retention.
func (h *Handle) Queues(ctx context.Context, request QueuesRequest) (QueuesResult, error) {
	return scope.Call(ctx, h.scope, "queue.queues", func(ctx context.Context) (result QueuesResult, err error) {
		page, err := h.scope.Page(request.Cursor, request.Limit, "queues")
		if err != nil {
			return result, err
		}
		configs, err := h.store.ListQueues(ctx, h.scope.Tenant, page.After, page.Limit+1)
		configs, result.Cursor = scope.Cut(page, configs, func(c driver.QueueConfig) string { return c.Queue })
		result.Queues = make([]Info, len(configs))
		for i, config := range configs {
			result.Queues[i] = Info{Name: config.Queue, Paused: config.Paused, Policy: policyOf(config.Policy)}
		}
		return result, err
	})
}

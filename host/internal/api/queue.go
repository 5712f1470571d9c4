package api

import (
	"context"

	"github.com/kilnhost/kiln/host/internal/webhook"
	"github.com/kilnhost/kiln/internal/bodies"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/tenants"
)

// byJob adapts a method that takes a queue and a job's id.
func byJob[Result any](call func(*queue.Handle, context.Context, string, string) (Result, error)) func(*queue.Handle, context.Context, bodies.Job) (Result, error) {
	return func(h *queue.Handle, ctx context.Context, job bodies.Job) (Result, error) {
		return call(h, ctx, job.Queue, job.ID)
	}
}

// byQueue adapts a method that takes only a queue.
func byQueue[Result any](call func(*queue.Handle, context.Context, string) (Result, error)) func(*queue.Handle, context.Context, bodies.Queue) (Result, error) {
	return func(h *queue.Handle, ctx context.Context, body bodies.Queue) (Result, error) {
		return call(h, ctx, body.Queue)
	}
}

// conceal hides a webhook's credentials from a caller who could not take its job from the queue either.
func conceal(ctx context.Context, status *queue.Status) {
	if role := caller(ctx).Role; role == tenants.RoleRead || role == tenants.RoleDeploy {
		status.Metadata = webhook.Conceal(status.Metadata)
	}
}

// concealed adapts a method that shows a job.
func concealed[Request any](call func(*queue.Handle, context.Context, Request) (queue.Status, error)) func(*queue.Handle, context.Context, Request) (queue.Status, error) {
	return func(h *queue.Handle, ctx context.Context, request Request) (queue.Status, error) {
		status, err := call(h, ctx, request)
		conceal(ctx, &status)
		return status, err
	}
}

func listJobs(h *queue.Handle, ctx context.Context, request queue.ListRequest) (queue.ListResult, error) { //nolint:revive // It has a method's order.
	result, err := h.List(ctx, request)
	for i := range result.Jobs {
		conceal(ctx, &result.Jobs[i])
	}
	return result, err
}

// configure refuses a plugin's queue, whose policy the next deploy would replace.
func (a *api) configure(t *primitives.Tenant, ctx context.Context, request queue.ConfigureRequest) error { //nolint:revive // It has a method's order.
	if owner := a.Catalog.Consumer(t.Name(), request.Queue); owner != nil {
		defer owner.Release()
		return fault.New(fault.Precondition, "plugin %q consumes this queue, and its %s sets the policy; change its [[job]] and deploy",
			owner.Plugin, plugins.ManifestName)
	}
	return t.Queue().Configure(ctx, request)
}

func (a *api) queueRoutes() {
	type handle = *queue.Handle
	of := (*primitives.Tenant).Queue
	data(a, of, "queue/enqueue", roleData, "Add a job", handle.Enqueue)
	data(a, of, "queue/enqueue-many", roleData, "Add jobs, with a result for each", batch(handle.EnqueueMany))
	data(a, of, "queue/dequeue", roleData, "Lease jobs", handle.Dequeue)
	data(a, of, "queue/heartbeat", roleData, "Extend a lease", handle.Heartbeat)
	data(a, of, "queue/heartbeat-many", roleData, "Extend leases", batch(handle.HeartbeatMany))
	data(a, of, "queue/ack", roleData, "Finish a job", action(handle.Ack))
	data(a, of, "queue/nack", roleData, "Fail an attempt", action(handle.Nack))
	data(a, of, "queue/snooze", roleData, "Put a job off without spending an attempt", action(handle.Snooze))
	data(a, of, "queue/release", roleData, "Give a job back without spending an attempt",
		action(func(h handle, ctx context.Context, body bodies.Receipt) error { return h.Release(ctx, body.Receipt) }))
	data(a, of, "queue/settle", roleData, "End leases, with any outcomes", batch(handle.Settle))
	data(a, of, "queue/cancel", roleData, "Cancel a job that is waiting or running", byJob(handle.Cancel))
	data(a, of, "queue/retry", roleData, "Make a delayed job ready now", byJob(handle.Retry))

	data(a, of, "queue/status", roleRead, "Show a job", concealed(byJob(handle.Status)))
	data(a, of, "queue/wait", roleRead, "Show a job once it has finished", concealed(handle.Wait))
	data(a, of, "queue/list", roleRead, "List a queue's jobs", listJobs)
	data(a, of, "queue/stats", roleRead, "Count a queue's jobs", byQueue(handle.Stats))
	data(a, of, "queue/queues", roleRead, "List queues", handle.Queues)

	data(a, func(t *primitives.Tenant) *primitives.Tenant { return t }, "queue/configure", roleAdmin, "Replace a queue's policy", action(a.configure))
	data(a, of, "queue/pause", roleAdmin, "Stop a queue from granting leases", byQueue(action(handle.Pause)))
	data(a, of, "queue/resume", roleAdmin, "Resume a paused queue", byQueue(action(handle.Resume)))
	data(a, of, "queue/redrive", roleAdmin, "Make dead jobs ready again", handle.Redrive)
	data(a, of, "queue/purge", roleAdmin, "Delete dead jobs", handle.Purge)
}

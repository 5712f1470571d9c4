package api

import (
	"context"

	"github.com/kilnhost/kiln/internal/bodies"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/queue"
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

	data(a, of, "queue/status", roleRead, "Show a job", byJob(handle.Status))
	data(a, of, "queue/wait", roleRead, "Show a job once it has finished", handle.Wait)
	data(a, of, "queue/list", roleRead, "List a queue's jobs", handle.List)
	data(a, of, "queue/stats", roleRead, "Count a queue's jobs", byQueue(handle.Stats))
	data(a, of, "queue/queues", roleRead, "List queues", handle.Queues)

	data(a, of, "queue/configure", roleAdmin, "Replace a queue's policy", action(handle.Configure))
	data(a, of, "queue/pause", roleAdmin, "Stop a queue from granting leases", byQueue(action(handle.Pause)))
	data(a, of, "queue/resume", roleAdmin, "Resume a paused queue", byQueue(action(handle.Resume)))
	data(a, of, "queue/redrive", roleAdmin, "Make dead jobs ready again", handle.Redrive)
	data(a, of, "queue/purge", roleAdmin, "Delete dead jobs", handle.Purge)
}

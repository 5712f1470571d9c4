package client

import (
	"context"

	"github.com/kilnhost/kiln/internal/bodies"
	"github.com/kilnhost/kiln/primitives/queue"
)

// Queue has the methods of [queue.Handle], with the same promises.
type Queue struct{ tenant *Tenant }

// Queue returns the tenant's queues.
func (t *Tenant) Queue() Queue { return Queue{t} }

// Enqueue adds a job.
func (c Queue) Enqueue(ctx context.Context, request queue.EnqueueRequest) (queue.EnqueueResult, error) {
	return post[queue.EnqueueResult](ctx, c.tenant, "queue/enqueue", request)
}

// EnqueueMany adds jobs, with a result for each.
func (c Queue) EnqueueMany(ctx context.Context, items []queue.EnqueueRequest) (queue.EnqueueManyResult, error) {
	return post[queue.EnqueueManyResult](ctx, c.tenant, "queue/enqueue-many", bodies.Batch[queue.EnqueueRequest]{Items: items})
}

// Dequeue leases jobs.
func (c Queue) Dequeue(ctx context.Context, request queue.DequeueRequest) (queue.DequeueResult, error) {
	return post[queue.DequeueResult](ctx, c.tenant, "queue/dequeue", request)
}

// Heartbeat extends a lease.
func (c Queue) Heartbeat(ctx context.Context, request queue.HeartbeatRequest) (queue.HeartbeatResult, error) {
	return post[queue.HeartbeatResult](ctx, c.tenant, "queue/heartbeat", request)
}

// HeartbeatMany extends leases.
func (c Queue) HeartbeatMany(ctx context.Context, items []queue.HeartbeatRequest) (queue.HeartbeatManyResult, error) {
	return post[queue.HeartbeatManyResult](ctx, c.tenant, "queue/heartbeat-many", bodies.Batch[queue.HeartbeatRequest]{Items: items})
}

// Ack finishes a job.
func (c Queue) Ack(ctx context.Context, request queue.AckRequest) error {
	return act(ctx, c.tenant, "queue/ack", request)
}

// Nack fails an attempt.
func (c Queue) Nack(ctx context.Context, request queue.NackRequest) error {
	return act(ctx, c.tenant, "queue/nack", request)
}

// Snooze puts a job off without spending an attempt.
func (c Queue) Snooze(ctx context.Context, request queue.SnoozeRequest) error {
	return act(ctx, c.tenant, "queue/snooze", request)
}

// Release gives a job back without spending an attempt.
func (c Queue) Release(ctx context.Context, receipt string) error {
	return act(ctx, c.tenant, "queue/release", bodies.Receipt{Receipt: receipt})
}

// Settle ends leases, with any outcomes.
func (c Queue) Settle(ctx context.Context, items []queue.Settlement) (queue.SettleResult, error) {
	return post[queue.SettleResult](ctx, c.tenant, "queue/settle", bodies.Batch[queue.Settlement]{Items: items})
}

// Cancel finishes a job that is waiting or running.
func (c Queue) Cancel(ctx context.Context, name, id string) (queue.CancelResult, error) {
	return post[queue.CancelResult](ctx, c.tenant, "queue/cancel", bodies.Job{Queue: name, ID: id})
}

// Retry makes a delayed job ready now.
func (c Queue) Retry(ctx context.Context, name, id string) (queue.RetryResult, error) {
	return post[queue.RetryResult](ctx, c.tenant, "queue/retry", bodies.Job{Queue: name, ID: id})
}

// Status returns a job.
func (c Queue) Status(ctx context.Context, name, id string) (queue.Status, error) {
	return post[queue.Status](ctx, c.tenant, "queue/status", bodies.Job{Queue: name, ID: id})
}

// Wait returns a job once it has finished, or when the timeout passes.
func (c Queue) Wait(ctx context.Context, request queue.WaitRequest) (queue.Status, error) {
	return post[queue.Status](ctx, c.tenant, "queue/wait", request)
}

// List returns summaries of a queue's jobs.
func (c Queue) List(ctx context.Context, request queue.ListRequest) (queue.ListResult, error) {
	return post[queue.ListResult](ctx, c.tenant, "queue/list", request)
}

// Stats counts a queue's jobs.
func (c Queue) Stats(ctx context.Context, name string) (queue.Stats, error) {
	return post[queue.Stats](ctx, c.tenant, "queue/stats", bodies.Queue{Queue: name})
}

// Queues lists queues.
func (c Queue) Queues(ctx context.Context, request queue.QueuesRequest) (queue.QueuesResult, error) {
	return post[queue.QueuesResult](ctx, c.tenant, "queue/queues", request)
}

// Configure replaces a queue's policy.
func (c Queue) Configure(ctx context.Context, request queue.ConfigureRequest) error {
	return act(ctx, c.tenant, "queue/configure", request)
}

// Pause stops a queue from granting leases.
func (c Queue) Pause(ctx context.Context, name string) error {
	return act(ctx, c.tenant, "queue/pause", bodies.Queue{Queue: name})
}

// Resume undoes Pause.
func (c Queue) Resume(ctx context.Context, name string) error {
	return act(ctx, c.tenant, "queue/resume", bodies.Queue{Queue: name})
}

// Redrive makes dead jobs ready again.
func (c Queue) Redrive(ctx context.Context, request queue.DeadRequest) (queue.DeadResult, error) {
	return post[queue.DeadResult](ctx, c.tenant, "queue/redrive", request)
}

// Purge deletes dead jobs.
func (c Queue) Purge(ctx context.Context, request queue.DeadRequest) (queue.DeadResult, error) {
	return post[queue.DeadResult](ctx, c.tenant, "queue/purge", request)
}

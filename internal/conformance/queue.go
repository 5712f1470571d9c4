package conformance

import (
	"testing"

	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
)

// Queue runs the suite of package queue.
func Queue(t *testing.T, store Store) {
	store.run(t, enqueueCases(), dequeueCases(), settleCases(), inspectCases())
}

// The methods below act on the queue "q", and spread their calls over both hosts.

func (t *trial) jobs() *queue.Handle { return t.on(0).Queue() }

func (t *trial) enqueue(request queue.EnqueueRequest) queue.EnqueueResult {
	request.Queue = "q"
	return must(t.on(1).Queue().Enqueue(t.ctx, request))
}

// add enqueues a job for each id.
func (t *trial) add(ids ...string) {
	for _, id := range ids {
		t.enqueue(queue.EnqueueRequest{ID: id})
	}
}

// fill enqueues many jobs in one batch.
func (t *trial) fill(count int, job func(i int) queue.EnqueueRequest) {
	requests := make([]queue.EnqueueRequest, count)
	for i := range requests {
		requests[i] = job(i)
		requests[i].Queue = "q"
	}
	for _, result := range must(t.jobs().EnqueueMany(t.ctx, requests)).Results {
		check(result.Error.Err())
	}
}

func (t *trial) take(most int, lease wire.Duration) []queue.Job {
	return must(t.jobs().Dequeue(t.ctx, queue.DequeueRequest{Queue: "q", Max: most, Lease: lease})).Jobs
}

// next waits for a job and leases it for an hour.
func (t *trial) next() queue.Job {
	return must(t.jobs().Dequeue(t.ctx, queue.DequeueRequest{Queue: "q", Lease: hour, Wait: hour / 60})).Jobs[0]
}

func (t *trial) ack(job queue.Job) error {
	return t.on(1).Queue().Ack(t.ctx, queue.AckRequest{Receipt: job.Receipt})
}

func (t *trial) kill(job queue.Job) {
	check(t.on(1).Queue().Nack(t.ctx, queue.NackRequest{Receipt: job.Receipt, Error: "broken", Permanent: true}))
}

func (t *trial) configure(policy queue.Policy) {
	check(t.on(1).Queue().Configure(t.ctx, queue.ConfigureRequest{Queue: "q", Policy: policy}))
}

func (t *trial) status(id string) queue.Status { return must(t.on(1).Queue().Status(t.ctx, "q", id)) }

// counts is what stats say, without the ages and settings.
func (t *trial) counts() queue.Stats {
	s := must(t.on(1).Queue().Stats(t.ctx, "q"))
	s.Queue, s.OldestAge, s.Policy = "", 0, queue.Policy{}
	return s
}

func ids(jobs []queue.Job) (all []string) {
	for _, job := range jobs {
		all = append(all, job.ID)
	}
	return all
}

// quickRetries is a policy under which a failed job is visible again at once.
func quickRetries() queue.Policy { return queue.Policy{Backoff: queue.Backoff{Initial: 1, Max: 1}} }

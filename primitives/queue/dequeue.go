package queue

import (
	"cmp"
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// claimGrace is how long a claim may outlast its context, so that the jobs can be given back.
const claimGrace = 2 * time.Second

// DequeueRequest asks for jobs.
type DequeueRequest struct {
	Queue           string        `json:"queue"`
	Max             int           `json:"max,omitempty" doc:"The most jobs to return; 1 unless given."`
	Lease           wire.Duration `json:"lease,omitempty" pattern:"[1-9]|^[a-z]" patternDescription:"more than zero, or left out" doc:"How long the jobs are held without a heartbeat; 30s unless given."`
	Wait            wire.Duration `json:"wait,omitempty" doc:"How long to wait for a job if there is none; five minutes at most."`
	MaxLastAttempts *int          `json:"max_last_attempts,omitempty" doc:"How many of the jobs may be on their last attempt. A consumer that fetches ahead gives its free slots, so that no job dies unstarted. No cap unless given."`
}

// DequeueResult is the answer of [Handle.Dequeue].
type DequeueResult struct {
	Jobs []Job `json:"jobs" doc:"In the order in which they left the queue. Fewer than asked for does not mean that it is empty."`
}

// Job is a job under a lease.
type Job struct {
	Queue       string            `json:"queue"`
	ID          string            `json:"id"`
	Receipt     string            `json:"receipt" doc:"Extends or settles this lease."`
	Kind        string            `json:"kind,omitempty"`
	Payload     wire.Bytes        `json:"payload"`
	Metadata    map[string]string `json:"metadata,omitempty"`
	Trace       map[string]string `json:"trace,omitempty" doc:"The W3C trace context of the enqueue, and the id of the request that led to it."`
	Priority    Priority          `json:"priority" enum:"high,normal,low"`
	Attempt     int               `json:"attempt" doc:"Counts from 1."`
	MaxAttempts int               `json:"max_attempts"`
	Checkpoint  wire.Bytes        `json:"checkpoint,omitempty" doc:"What an earlier attempt saved."`
	EnqueuedAt  time.Time         `json:"enqueued_at"`
	LeaseUntil  time.Time         `json:"lease_until" doc:"By the store's clock."`
}

// jobOverhead is about what a claimed job takes beside its payload, checkpoint and metadata.
const jobOverhead = 1 << 10

// HeldBytes is about how much memory the job takes.
func (j *Job) HeldBytes() int {
	const bytesPerEntry = 64
	size := jobOverhead + len(j.Payload) + len(j.Checkpoint)
	for key, value := range j.Metadata {
		size += bytesPerEntry + len(key) + len(value)
	}
	return size
}

// DequeueBytes is about the most memory that a dequeue of so many jobs takes.
func (l Limits) DequeueBytes(jobs int) int64 {
	payloads := min(int64(jobs)*int64(l.PayloadBytes+l.MetadataBytes), int64(l.BatchBytes+l.PayloadBytes))
	return payloads + int64(jobs)*jobOverhead
}

// Context returns ctx with the trace of the job's enqueue as its remote parent.
func (j *Job) Context(ctx context.Context) context.Context {
	return scope.Continue(ctx, j.Trace)
}

// Dequeue leases visible jobs: by priority, then in the order in which they became visible. If the
// context ends meanwhile, the jobs go back with no attempt spent.
func (h *Handle) Dequeue(ctx context.Context, request DequeueRequest) (DequeueResult, error) {
	return scope.Call(ctx, h.scope, "queue.dequeue", func(ctx context.Context) (DequeueResult, error) {
		claim, err := h.newClaim(request)
		if err != nil {
			return DequeueResult{}, err
		}
		if request.Wait == 0 {
			return h.claim(ctx, claim)
		}
		// Waiting begins before the first claim, so a job that arrives between the two is not missed.
		woken, stop := h.watcher.await(claim.QueueName)
		defer stop()
		for timeout := time.After(request.Wait.Std()); ; {
			result, err := h.claim(ctx, claim)
			if err != nil || len(result.Jobs) > 0 {
				return result, err
			}
			select {
			case <-woken:
			case <-timeout:
				return h.claim(ctx, claim)
			case <-h.watcher.stopped:
				return result, closed()
			case <-ctx.Done():
				return result, ctx.Err()
			}
		}
	})
}

func (h *Handle) newClaim(r DequeueRequest) (driver.Claim, error) {
	name, nameErr := h.name(r.Queue)
	lease, leaseErr := leaseOf(r.Lease)
	claim := driver.Claim{QueueName: name, Lease: lease, Max: cmp.Or(r.Max, 1), Bytes: h.limits.BatchBytes}
	claim.LastAttempts = claim.Max
	if r.MaxLastAttempts != nil {
		claim.LastAttempts = min(*r.MaxLastAttempts, claim.Max)
	}
	return claim, cmp.Or(nameErr, leaseErr,
		scope.Count("max", r.Max, h.limits.BatchJobs),
		scope.Count("max_last_attempts", claim.LastAttempts, claim.Max),
		scope.Duration("wait", r.Wait, MaxWait))
}

func leaseOf(lease wire.Duration) (time.Duration, error) {
	if lease > 0 && lease.Std() < MinLease {
		return 0, fault.New(fault.Invalid, "lease is %s; the shortest is %s", lease, MinLease)
	}
	return cmp.Or(lease.Std(), DefaultLease), scope.Lifetime("lease", lease, MaxLease)
}

func (h *Handle) claim(ctx context.Context, claim driver.Claim) (DequeueResult, error) {
	if err := ctx.Err(); err != nil {
		return DequeueResult{}, err
	}
	lingering, cancel := linger(ctx)
	defer cancel()
	claim.Token = newToken()
	size := func(job *driver.Claimed) int { return len(job.Payload) + len(job.Checkpoint) + len(job.Envelope) }
	claimed, err := meter.Read(ctx, h.limits.DequeueBytes(claim.Max), size, func() ([]driver.Claimed, error) {
		return h.store.Claim(lingering, claim)
	})
	if err != nil {
		return DequeueResult{}, err
	}
	if ctx.Err() != nil && len(claimed) > 0 {
		releases := make([]driver.Settlement, len(claimed))
		for i, job := range claimed {
			releases[i] = driver.Settlement{Receipt: driver.Receipt{Tenant: claim.Tenant, Job: job.Job, Token: claim.Token}, Outcome: driver.Release}
		}
		_, _ = h.store.Settle(lingering, releases) // If this fails, the leases expire.
		return DequeueResult{}, ctx.Err()
	}
	jobs := make([]Job, len(claimed))
	for i, job := range claimed {
		envelope := driver.Decode[driver.Envelope](job.Envelope)
		jobs[i] = Job{
			Queue: claim.Queue, ID: job.ID, Receipt: encodeReceipt(job.Job, claim.Token), Kind: job.Kind,
			Payload: job.Payload, Metadata: envelope.Metadata, Trace: envelope.Trace, Priority: priorities[job.Priority],
			Attempt: job.Attempt, MaxAttempts: job.MaxAttempts, Checkpoint: job.Checkpoint,
			EnqueuedAt: job.EnqueuedAt, LeaseUntil: job.LeaseUntil,
		}
	}
	return DequeueResult{jobs}, nil
}

// linger returns a context that ends claimGrace after ctx does.
func linger(ctx context.Context) (context.Context, context.CancelFunc) {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(claimGrace, cancel) })
	return lingering, func() {
		stop()
		cancel()
	}
}

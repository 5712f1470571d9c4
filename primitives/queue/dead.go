package queue

import (
	"cmp"
	"context"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// stepJobs is how many jobs one transaction changes when a call covers any number.
const stepJobs = 1000

// NoticeKind is the kind of the jobs that [Policy.OnDead] enqueues.
const NoticeKind = "kiln.dead"

// Notice is the JSON payload of a job of [NoticeKind]. That job carries the metadata and the trace
// of the job that it is about.
type Notice struct {
	Queue    string `json:"queue"`
	ID       string `json:"id"`
	Kind     string `json:"kind,omitempty"`
	State    State  `json:"state" enum:"dead,cancelled"`
	Attempts int    `json:"attempts"`
	Error    string `json:"error,omitempty"`
}

// CancelResult is the answer of [Handle.Cancel].
type CancelResult struct {
	Cancelled bool  `json:"cancelled" doc:"False if the job had already finished."`
	State     State `json:"state" enum:"succeeded,dead,cancelled" doc:"The job's state now."`
}

// Cancel finishes a job that is waiting or running. Its receipt stops holding at once, and its
// consumer learns of that at the next heartbeat. An unknown job is fault.NotFound.
func (h *Handle) Cancel(ctx context.Context, queue, id string) (CancelResult, error) {
	return scope.Call(ctx, h.scope, "queue.cancel", func(ctx context.Context) (CancelResult, error) {
		name, err := h.name(queue)
		if err = cmp.Or(err, scope.Name("id", id, MaxNameBytes)); err != nil {
			return CancelResult{}, err
		}
		result, err := h.store.Cancel(ctx, name, id)
		if err == nil && result.State == "" {
			err = noSuchJob(queue, id)
		}
		return CancelResult{Cancelled: result.Changed, State: State(result.State)}, err
	})
}

// DeadRequest selects dead jobs.
type DeadRequest struct {
	Queue string   `json:"queue"`
	IDs   []string `json:"ids,omitzero" doc:"Only these jobs; any that is not dead is passed over. An empty list is no job."`
	All   bool     `json:"all,omitempty" doc:"Every dead job of the queue, in place of ids."`
}

// DeadResult is the answer of [Handle.Redrive] and [Handle.Purge].
type DeadResult struct {
	Count int `json:"count" doc:"How many jobs the call acted on."`
}

// Redrive makes dead jobs ready again, with all their attempts. They keep their ids, errors and
// checkpoints. It works in steps, so after an error some may have been redriven. It stops with
// fault.Throttled when the tenant has its quota of unfinished jobs.
func (h *Handle) Redrive(ctx context.Context, request DeadRequest) (DeadResult, error) {
	return h.eachDead(ctx, "queue.redrive", request, h.redrive)
}

// Purge deletes dead jobs, which frees their ids. It works in steps, as [Handle.Redrive] does.
func (h *Handle) Purge(ctx context.Context, request DeadRequest) (DeadResult, error) {
	return h.eachDead(ctx, "queue.purge", request, h.store.Purge)
}

func (h *Handle) eachDead(ctx context.Context, operation string, request DeadRequest, step func(context.Context, driver.DeadJobs) (int, error)) (DeadResult, error) {
	return scope.Call(ctx, h.scope, operation, func(ctx context.Context) (result DeadResult, err error) {
		name, err := h.name(request.Queue)
		err = cmp.Or(err, scope.Count("the number of ids", len(request.IDs), h.limits.BatchJobs))
		for _, id := range request.IDs {
			err = cmp.Or(err, scope.Name("id", id, MaxNameBytes))
		}
		if request.All && len(request.IDs) > 0 || !request.All && request.IDs == nil {
			err = cmp.Or[error](err, fault.New(fault.Invalid, "give either the ids of jobs, or all for every dead job of the queue"))
		}
		if err != nil || !request.All && len(request.IDs) == 0 {
			return result, err
		}
		if err := h.expireLeases(ctx, name); err != nil {
			return result, err
		}
		// Jobs that die from here on are left, or one that dies at every redrive would never let it end.
		now, err := h.store.Now(ctx)
		for count := stepJobs; err == nil && count == stepJobs; result.Count += count {
			count, err = step(ctx, driver.DeadJobs{QueueName: name, IDs: request.IDs, Until: now, Limit: stepJobs})
		}
		return result, err
	})
}

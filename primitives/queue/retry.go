package queue

import (
	"cmp"
	"context"

	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// RetryResult is the answer of [Handle.Retry].
type RetryResult struct {
	Retried bool `json:"retried" doc:"False if the job was not delayed."`
}

// Retry makes a delayed job ready now, whether it waits for a backoff, a snooze or its first run. It
// gives the job no more attempts. An unknown job is fault.NotFound.
func (h *Handle) Retry(ctx context.Context, queue, id string) (RetryResult, error) {
	return scope.Call(ctx, h.scope, "queue.retry", func(ctx context.Context) (RetryResult, error) {
		name, err := h.name(queue)
		if err = cmp.Or(err, scope.Name("id", id, MaxNameBytes)); err != nil {
			return RetryResult{}, err
		}
		// This also records a lease that has lapsed, which is what delays its job.
		if _, err := h.status(ctx, queue, id, anyState); err != nil {
			return RetryResult{}, err
		}
		retried, err := h.store.Hasten(ctx, name, id)
		return RetryResult{Retried: retried}, err
	})
}

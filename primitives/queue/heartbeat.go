package queue

import (
	"cmp"
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// HeartbeatRequest extends a lease.
type HeartbeatRequest struct {
	Receipt    string        `json:"receipt"`
	Lease      wire.Duration `json:"lease,omitempty" pattern:"[1-9]|^[a-z]" patternDescription:"more than zero, or left out" doc:"How long the job is held from now; 30s unless given."`
	Checkpoint wire.Bytes    `json:"checkpoint,omitzero" doc:"If given, saved for the next attempt. An empty one clears it."`
	Progress   *string       `json:"progress,omitempty" doc:"If given, shown in the job's status."`
}

// HeartbeatResult is what came of one heartbeat.
type HeartbeatResult struct {
	LeaseUntil time.Time    `json:"lease_until,omitzero" doc:"By the store's clock."`
	Error      *fault.Error `json:"error,omitempty" doc:"In a batch, why this heartbeat alone was refused."`
}

// HeartbeatManyResult is the answer of [Handle.HeartbeatMany].
type HeartbeatManyResult struct {
	Results []HeartbeatResult `json:"results" doc:"One for each heartbeat, in the same order."`
}

// Heartbeat extends a lease. It fails with fault.Precondition, and saves nothing, once the lease has
// expired or the job is settled or cancelled: the consumer should then stop working on it. It fails with
// fault.Limit, and changes nothing, if the tenant's quota has no room for the checkpoint.
func (h *Handle) Heartbeat(ctx context.Context, request HeartbeatRequest) (HeartbeatResult, error) {
	return scope.Call(ctx, h.scope, "queue.heartbeat", func(ctx context.Context) (HeartbeatResult, error) {
		results, err := h.renew(ctx, []HeartbeatRequest{request})
		if err != nil {
			return HeartbeatResult{}, err
		}
		return results[0], results[0].Error.Err()
	})
}

// HeartbeatMany extends leases, of any queues, in one commit. Each fails alone.
func (h *Handle) HeartbeatMany(ctx context.Context, requests []HeartbeatRequest) (HeartbeatManyResult, error) {
	return scope.Call(ctx, h.scope, "queue.heartbeat_many", func(ctx context.Context) (HeartbeatManyResult, error) {
		if err := checkBatch(h, requests, func(r *HeartbeatRequest) int { return len(r.Checkpoint) }); err != nil {
			return HeartbeatManyResult{}, err
		}
		results, err := h.renew(ctx, requests)
		return HeartbeatManyResult{results}, err
	})
}

func (h *Handle) renew(ctx context.Context, requests []HeartbeatRequest) ([]HeartbeatResult, error) {
	results := make([]HeartbeatResult, len(requests))
	refuse := func(place int, err error) { results[place].Error = fault.From(err) }
	seen := make(map[driver.Receipt]bool, len(requests))
	renewals, places := sift(requests, func(request HeartbeatRequest) (driver.Renewal, error) {
		renewal, err := h.newRenewal(request)
		if err == nil && seen[renewal.Receipt] {
			err = fault.New(fault.Invalid, "the receipt is in the batch twice; send one heartbeat for each job")
		}
		if err == nil {
			err = scope.Admit(ctx, admission.Rows(0, len(renewal.Checkpoint)))
		}
		seen[renewal.Receipt] = seen[renewal.Receipt] || err == nil
		return renewal, err
	}, refuse)
	if len(renewals) == 0 {
		return results, scope.Admit(ctx, admission.Growth{})
	}
	ends, err := h.store.Renew(ctx, renewals)
	if err != nil {
		return nil, err
	}
	for i, place := range places {
		if results[place].LeaseUntil = ends[i]; ends[i].IsZero() {
			refuse(place, driver.LeaseLost())
		}
	}
	return results, nil
}

func (h *Handle) newRenewal(r HeartbeatRequest) (driver.Renewal, error) {
	receipt, receiptErr := h.decodeReceipt(r.Receipt)
	lease, err := leaseOf(r.Lease)
	if r.Progress != nil {
		err = cmp.Or(err, scope.Text("progress", *r.Progress, MaxProgressBytes))
	}
	return driver.Renewal{Receipt: receipt, Lease: lease, Checkpoint: r.Checkpoint, Progress: r.Progress},
		cmp.Or(err, scope.Size("checkpoint", len(r.Checkpoint), h.limits.CheckpointBytes), receiptErr)
}

package queue

import (
	"context"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// smallResultBytes is the size up to which a result is never refused, so that a full tenant's jobs can finish.
const smallResultBytes = 256

// admitResult asks for the room of an ack's result.
func admitResult(ctx context.Context, result []byte) error {
	growth := admission.Rows(0, len(result))
	growth.Owed = len(result) <= smallResultBytes
	return scope.Admit(ctx, growth)
}

// SettleOrNack is [Handle.Settle] for a consumer that has no one to return a refusal to. An ack whose result the
// tenant's quota has no room for becomes a nack that says so, where otherwise its lease would run out unexplained.
// It is for Kiln's own host, and no part of the compatible API.
func (h *Handle) SettleOrNack(ctx context.Context, settlements []Settlement) (SettleResult, error) {
	result, err := h.Settle(ctx, settlements)
	if err != nil {
		return result, err
	}
	var nacks []Settlement
	for i, settled := range result.Results {
		if settled.Error != nil && settled.Error.Code == fault.Limit {
			why := "the job's result cannot be stored: " + settled.Error.Message
			nacks = append(nacks, Settlement{Receipt: settlements[i].Receipt, Outcome: Nack, Error: why})
		}
		if settled.Error != nil && settled.Error.Code == fault.Unavailable {
			// The tenant could not be measured. Settling again is safe.
			err = settled.Error
		}
	}
	if len(nacks) > 0 && err == nil {
		_, err = h.Settle(ctx, nacks)
	}
	return result, err
}

// admitSetting asks for the room of a queue that gets a policy or a pause, and of the queue that gets its notices.
// Going back to the default needs no room. Nor does it need a write if the queue does not exist.
func (h *Handle) admitSetting(ctx context.Context, name driver.QueueName, toDefault bool, onDead string) (needsWrite bool, err error) {
	if !toDefault {
		err = scope.Admit(ctx, admission.OfQueues(name.Queue, onDead))
		return err == nil, err
	}
	refusal := scope.Admit(ctx, admission.OfQueues(name.Queue))
	if !admission.IsRefusal(refusal) {
		return refusal == nil, refusal
	}
	return h.store.HasQueue(ctx, name)
}

// redrive is the store's Redrive within the tenant's quota. It works through a step in parts that fit.
func (h *Handle) redrive(ctx context.Context, dead driver.DeadJobs) (total int, err error) {
	counts, err := h.store.CountJobs(ctx, dead.QueueName)
	if err != nil {
		return 0, err
	}
	wanted := min(dead.Limit, int(counts.Jobs[driver.Dead]))
	if len(dead.IDs) > 0 {
		wanted = min(wanted, len(dead.IDs))
	}
	if wanted == 0 {
		return 0, scope.Admit(ctx, admission.Growth{})
	}
	for part := wanted; total < wanted; {
		dead.Limit = min(part, wanted-total)
		// The queue is in use already, since it has dead jobs.
		err := scope.Admit(ctx, admission.Growth{Jobs: int64(dead.Limit)})
		if admission.IsRefusal(err) && dead.Limit > 1 {
			part = dead.Limit / 2
			continue
		}
		if err != nil {
			return total, err
		}
		count, err := h.store.Redrive(ctx, dead)
		total += count
		if err != nil || count < dead.Limit {
			return total, err
		}
	}
	return total, nil
}

package queue

import (
	"cmp"
	"context"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// AckRequest says that a job succeeded.
type AckRequest struct {
	Receipt string     `json:"receipt"`
	Result  wire.Bytes `json:"result,omitzero" doc:"Kept with the job's status."`
}

// Ack finishes a job. Like every settlement it is final, fails with fault.Precondition unless the
// receipt holds the lease, and succeeds again if it is repeated.
func (h *Handle) Ack(ctx context.Context, request AckRequest) error {
	return h.settleOne(ctx, "queue.ack", Settlement{Receipt: request.Receipt, Outcome: Ack, Result: request.Result})
}

// NackRequest says that an attempt failed.
type NackRequest struct {
	Receipt   string         `json:"receipt"`
	Error     string         `json:"error,omitempty" doc:"Why. Cut at 4 KiB."`
	Delay     *wire.Duration `json:"delay,omitempty" doc:"If given, replaces the backoff before the next attempt."`
	Permanent bool           `json:"permanent,omitempty" doc:"Do not requeue: the job is dead, whatever attempts it has left."`
}

// Nack spends an attempt. The job retries after a backoff, or is dead if that was its last.
func (h *Handle) Nack(ctx context.Context, request NackRequest) error {
	return h.settleOne(ctx, "queue.nack", Settlement{Receipt: request.Receipt, Outcome: Nack, Error: request.Error, Delay: request.Delay, Permanent: request.Permanent})
}

// SnoozeRequest puts a job off.
type SnoozeRequest struct {
	Receipt string        `json:"receipt"`
	Delay   wire.Duration `json:"delay" doc:"How long until the job is visible again."`
}

// Snooze delays a job without spending an attempt.
func (h *Handle) Snooze(ctx context.Context, request SnoozeRequest) error {
	return h.settleOne(ctx, "queue.snooze", Settlement{Receipt: request.Receipt, Outcome: Snooze, Delay: &request.Delay})
}

// Release gives a job back at once. It keeps its place in the queue, and no attempt is spent.
func (h *Handle) Release(ctx context.Context, receipt string) error {
	return h.settleOne(ctx, "queue.release", Settlement{Receipt: receipt, Outcome: Release})
}

// Outcome names the method of [Handle] that a [Settlement] stands for.
type Outcome string

// The outcomes.
const (
	Ack     Outcome = "ack"
	Nack    Outcome = "nack"
	Snooze  Outcome = "snooze"
	Release Outcome = "release"
)

// Settlement is one item of [Handle.Settle]. Fields that its outcome does not use are ignored.
type Settlement struct {
	Receipt   string         `json:"receipt"`
	Outcome   Outcome        `json:"outcome" enum:"ack,nack,snooze,release"`
	Result    wire.Bytes     `json:"result,omitzero" doc:"For ack: kept with the job's status."`
	Error     string         `json:"error,omitempty" doc:"For nack: why. Cut at 4 KiB."`
	Delay     *wire.Duration `json:"delay,omitempty" doc:"For snooze: how long. For nack: replaces the backoff."`
	Permanent bool           `json:"permanent,omitempty" doc:"For nack: the job is dead, whatever attempts it has left."`
}

// Settled is what came of one [Settlement].
type Settled struct {
	Error *fault.Error `json:"error,omitempty" doc:"Absent if the settlement is stored."`
}

// SettleResult is the answer of [Handle.Settle].
type SettleResult struct {
	Results []Settled `json:"results" doc:"One for each settlement, in the same order."`
}

// Settle ends leases, of any queues and with any outcomes. Each fails alone.
func (h *Handle) Settle(ctx context.Context, settlements []Settlement) (SettleResult, error) {
	return scope.Call(ctx, h.scope, "queue.settle", func(ctx context.Context) (SettleResult, error) {
		if err := checkBatch(h, settlements, func(s *Settlement) int { return len(s.Result) }); err != nil {
			return SettleResult{}, err
		}
		// Each ack asks for its own room, and the batch may have none.
		if err := scope.Admit(ctx, admission.Growth{}); err != nil {
			return SettleResult{}, err
		}
		results, err := h.settle(ctx, settlements)
		return SettleResult{results}, err
	})
}

func (h *Handle) settleOne(ctx context.Context, operation string, settlement Settlement) error {
	return scope.Do(ctx, h.scope, operation, func(ctx context.Context) error {
		results, err := h.settle(ctx, []Settlement{settlement})
		if err != nil {
			return err
		}
		return results[0].Error.Err()
	})
}

func (h *Handle) settle(ctx context.Context, settlements []Settlement) ([]Settled, error) {
	results := make([]Settled, len(settlements))
	report := func(place int, err error) { results[place].Error = fault.From(err) }
	valid, places := sift(settlements, func(s Settlement) (driver.Settlement, error) {
		settlement, err := h.newSettlement(s)
		if err == nil && s.Outcome == Ack {
			err = admitResult(ctx, settlement.Result)
		}
		return settlement, err
	}, report)
	if len(valid) == 0 {
		return results, nil
	}
	refusals, err := h.store.Settle(ctx, valid)
	if err != nil {
		return nil, err
	}
	for i, place := range places {
		report(place, refusals[i])
	}
	return results, nil
}

func (h *Handle) newSettlement(s Settlement) (driver.Settlement, error) {
	receipt, receiptErr := h.decodeReceipt(s.Receipt)
	settlement := driver.Settlement{Receipt: receipt, Outcome: driver.Outcome(s.Outcome)}
	var err error
	switch s.Outcome {
	case Ack:
		settlement.Result, s.Delay = s.Result, nil
		err = scope.Size("result", len(s.Result), h.limits.ResultBytes)
	case Nack:
		settlement.Error = scope.Printable(s.Error, MaxErrorBytes)
		if s.Permanent {
			settlement.Outcome = driver.Kill
		}
	case Snooze:
		s.Delay = cmp.Or(s.Delay, new(wire.Duration))
	case Release:
		s.Delay = nil
	default:
		err = fault.New(fault.Invalid, "outcome is %.32q; use ack, nack, snooze or release", s.Outcome)
	}
	if s.Delay != nil {
		settlement.Delay = new(s.Delay.Std())
		err = cmp.Or(err, scope.Duration("delay", *s.Delay, MaxDelay))
	}
	return settlement, cmp.Or(err, receiptErr)
}

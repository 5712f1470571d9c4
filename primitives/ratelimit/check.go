package ratelimit

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// Request names a budget and an amount.
type Request struct {
	Policy   Policy `json:"policy"`
	Subject  string `json:"subject,omitempty" doc:"Whose budget it is, such as a user or an address. It may be empty."`
	Cost     int64  `json:"cost,omitempty" doc:"The default is 1."`
	FailOpen bool   `json:"fail_open,omitempty" doc:"Allow the request if the store does not answer."`
}

// Decision is the answer to a [Request].
type Decision struct {
	Allowed    bool          `json:"allowed"`
	Granted    int64         `json:"granted" doc:"How much this request consumed."`
	Limit      int64         `json:"limit" doc:"How much the budget holds when it is full."`
	Remaining  int64         `json:"remaining"`
	RetryAfter wire.Duration `json:"retry_after,omitempty" doc:"After a denial, how long until the request would be allowed."`
	Reset      wire.Duration `json:"reset" doc:"How long until the budget is full."`
	Degraded   bool          `json:"degraded,omitempty" doc:"The store did not answer, and the request failed open."`
}

// Check consumes the whole cost if the budget has it, and otherwise nothing. A cost that the budget can
// never hold is fault.Limit.
func (h *Handle) Check(ctx context.Context, request Request) (Decision, error) {
	return h.decide(ctx, "ratelimit.check", driver.ConsumeAll, request)
}

// Take consumes as much of the cost as the budget has. It is allowed if that is anything.
func (h *Handle) Take(ctx context.Context, request Request) (Decision, error) {
	return h.decide(ctx, "ratelimit.take", driver.ConsumeSome, request)
}

// Peek says whether [Handle.Check] would allow the request, and consumes nothing.
func (h *Handle) Peek(ctx context.Context, request Request) (Decision, error) {
	return h.decide(ctx, "ratelimit.peek", driver.PeekBudget, request)
}

// Refund gives back a cost that was consumed and not used. A budget is never more than full.
func (h *Handle) Refund(ctx context.Context, request Request) (Decision, error) {
	return h.decide(ctx, "ratelimit.refund", driver.RefundBudget, request)
}

// ResetRequest names a budget.
type ResetRequest struct {
	Policy  string `json:"policy" doc:"The policy's name."`
	Subject string `json:"subject,omitempty"`
}

// Reset fills a budget.
func (h *Handle) Reset(ctx context.Context, request ResetRequest) error {
	return scope.Do(ctx, h.scope, "ratelimit.reset", func(ctx context.Context) error {
		if err := cmp.Or(scope.Name("policy", request.Policy, MaxNameBytes), h.checkSubject(request.Subject)); err != nil {
			return err
		}
		_, err := h.change(ctx, driver.BudgetChange{Budget: h.budget(request.Policy, request.Subject), Op: driver.ResetBudget})
		return err
	})
}

func (h *Handle) decide(ctx context.Context, operation string, op driver.BudgetOp, request Request) (Decision, error) {
	return scope.Call(ctx, h.scope, operation, func(ctx context.Context) (Decision, error) {
		policy, cost := request.Policy, cmp.Or(request.Cost, 1)
		most := policy.Capacity()
		if op == driver.ConsumeSome || op == driver.RefundBudget {
			most = MaxAmount
		}
		if err := cmp.Or(policy.Check(), h.checkSubject(request.Subject), checkAmount("cost", cost, most)); err != nil {
			return Decision{}, err
		}
		patient := ctx
		if request.FailOpen {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, h.service.limits.FailOpenWait)
			defer cancel()
		}
		result, err := h.changeWithinQuota(ctx, driver.BudgetChange{
			Budget: h.budget(policy.Name, request.Subject), Op: op, Sliding: policy.Algorithm == SlidingWindow,
			Limit: policy.Limit, Capacity: policy.Capacity(), Period: policy.Period.Std(), Cost: cost,
		})
		decision := Decision{
			Allowed: result.Allowed, Granted: result.Granted, Limit: policy.Capacity(), Remaining: result.Remaining,
			RetryAfter: wire.Duration(result.RetryAfter), Reset: wire.Duration(result.Reset),
		}
		undecided := errors.Is(err, fault.Unavailable) || errors.Is(err, fault.Uncertain) || result.Absent
		if request.FailOpen && patient.Err() == nil && undecided {
			decision.Allowed, decision.Degraded, err = true, true, nil
			if op == driver.ConsumeAll || op == driver.ConsumeSome {
				decision.Granted = min(cost, decision.Limit)
			}
		}
		return decision, err
	})
}

func (h *Handle) checkSubject(subject string) error {
	return scope.Text("subject", subject, h.service.limits.SubjectBytes)
}

func (h *Handle) budget(policy, subject string) driver.Budget {
	return driver.Budget{Tenant: h.scope.Tenant, Host: h.host, Policy: policy, Subject: subject}
}

// RoutePolicyPrefix begins the names of the host's policies for routes, which have a budget for each client. It is
// for Kiln's own host, and no part of the compatible API.
const RoutePolicyPrefix = "route:"

// budgetStateBytes is about what a token bucket's state takes. That of a sliding window grows to a bounded size.
const budgetStateBytes = 32

// changeWithinQuota is change for a request that may store a budget. A tenant that has no room keeps the use of
// the budgets that it has, and is refused only a new one.
func (h *Handle) changeWithinQuota(ctx context.Context, request driver.BudgetChange) (driver.BudgetResult, error) {
	if request.Op != driver.ConsumeAll && request.Op != driver.ConsumeSome {
		return h.change(ctx, request)
	}
	growth := admission.Rows(1, len(request.Policy)+len(request.Subject)+budgetStateBytes)
	if h.host && !strings.HasPrefix(request.Policy, RoutePolicyPrefix) {
		// The host has one other budget for each quota and queue, and needs those to run the tenant's code at all.
		growth = admission.Growth{}
	}
	refusal := scope.Admit(ctx, growth)
	if refusal != nil && !admission.IsRefusal(refusal) {
		return driver.BudgetResult{}, refusal
	}
	request.OnlyIfStored = refusal != nil
	result, err := h.change(ctx, request)
	if result.Absent {
		return result, refusal
	}
	return result, err
}

func (h *Handle) change(ctx context.Context, request driver.BudgetChange) (driver.BudgetResult, error) {
	c := &change{BudgetChange: request}
	if err := h.service.changes.Do(ctx, h.scope.Tenant, 1, c); err != nil {
		return driver.BudgetResult{}, err
	}
	return c.result, nil
}

package driver

import (
	"context"
	"time"
)

// RateLimit stores budgets.
type RateLimit interface {
	// ChangeBudgets commits the changes in order, by rules.ChangeBudgets.
	ChangeBudgets(ctx context.Context, changes []BudgetChange) ([]BudgetResult, error)
	// SweepBudgets removes at most limit budgets that have refilled.
	SweepBudgets(ctx context.Context, limit int) (int, error)
}

// Budget names what one subject may spend under one policy.
type Budget struct {
	Tenant string
	// Host marks a budget that the host keeps about the tenant, and that the tenant cannot name.
	Host            bool
	Policy, Subject string
}

// BudgetOp is a way to change a budget.
type BudgetOp int

// The ways to change a budget.
const (
	// ConsumeAll spends Cost, or nothing.
	ConsumeAll BudgetOp = iota
	// ConsumeSome spends as much of Cost as there is.
	ConsumeSome
	// PeekBudget answers as ConsumeAll would, and spends nothing.
	PeekBudget
	// RefundBudget takes back Cost of what was spent last.
	RefundBudget
	// ResetBudget forgets all that was spent.
	ResetBudget
)

// BudgetChange is an operation on a budget, which holds Capacity and regains Limit in each Period.
type BudgetChange struct {
	Budget
	Op                    BudgetOp
	Sliding               bool // a sliding window, whose Capacity is its Limit, and not a token bucket
	Limit, Capacity, Cost int64
	Period                time.Duration
	// OnlyIfStored says that the change may not make a row.
	OnlyIfStored bool
}

// BudgetResult is what came of a [BudgetChange].
type BudgetResult struct {
	Allowed            bool
	Granted, Remaining int64
	RetryAfter, Reset  time.Duration
	// Absent says that nothing was decided, because the change has OnlyIfStored and the budget has no row.
	Absent bool
}

package rules

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
)

// BudgetTx is a transaction on budgets.
type BudgetTx interface {
	// LockBudgets locks the budgets, absent ones too, in the order given, and returns the state of
	// each, which is empty for an absent one. After locking it reads the clock.
	LockBudgets(ctx context.Context, budgets []driver.Budget) (states [][]byte, now time.Time, err error)
	// StoreBudgets stores rows, and removes budgets. Every budget that ends up absent is among those to
	// remove, even if it began so.
	StoreBudgets(ctx context.Context, put []BudgetRow, remove []driver.Budget) error
}

// BudgetRow is a budget from which something is spent.
type BudgetRow struct {
	driver.Budget
	State  []byte
	FullAt time.Time
}

// ChangeBudgets applies changes in order, each seeing those before it.
func ChangeBudgets(ctx context.Context, tx BudgetTx, changes []driver.BudgetChange) ([]driver.BudgetResult, error) {
	budgets := make([]driver.Budget, len(changes))
	for i, change := range changes {
		budgets[i] = change.Budget
	}
	slices.SortFunc(budgets, compareBudgets)
	budgets = slices.Compact(budgets)
	states, now, err := tx.LockBudgets(ctx, budgets)
	if err != nil {
		return nil, err
	}
	results := make([]driver.BudgetResult, len(changes))
	fullAt := make([]time.Time, len(budgets)) // zero while a budget is unchanged
	for i, change := range changes {
		at, _ := slices.BinarySearchFunc(budgets, change.Budget, compareBudgets)
		if change.OnlyIfStored && len(states[at]) == 0 {
			results[i].Absent = true
			continue
		}
		var state []byte
		state, results[i] = ChangeBudget(states[at], change, now)
		if results[i].Granted > 0 || change.Op == driver.RefundBudget || change.Op == driver.ResetBudget {
			states[at], fullAt[at] = state, now.Add(results[i].Reset)
		}
	}
	var put []BudgetRow
	var remove []driver.Budget
	for i, budget := range budgets {
		if len(states[i]) == 0 {
			remove = append(remove, budget)
		} else if !fullAt[i].IsZero() {
			put = append(put, BudgetRow{budget, states[i], fullAt[i]})
		}
	}
	return results, tx.StoreBudgets(ctx, put, remove)
}

func compareBudgets(a, b driver.Budget) int {
	order := cmp.Or(cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.Policy, b.Policy), cmp.Compare(a.Subject, b.Subject))
	switch {
	case order != 0 || a.Host == b.Host:
		return order
	case a.Host:
		return 1
	}
	return -1
}

// ChangeBudget is the arithmetic of one change. It returns the state to store.
func ChangeBudget(state []byte, change driver.BudgetChange, now time.Time) ([]byte, driver.BudgetResult) {
	l := ledger{BudgetChange: change, now: now.UnixMicro()}
	l.load(state)
	var result driver.BudgetResult
	needed := change.Cost
	switch change.Op {
	case driver.ConsumeSome:
		needed, result.Granted = 1, min(change.Cost, l.remaining())
		result.Allowed = result.Granted > 0
	case driver.ConsumeAll:
		if result.Allowed = l.remaining() >= needed; result.Allowed {
			result.Granted = needed
		}
	case driver.PeekBudget:
		result.Allowed = l.remaining() >= needed
	case driver.RefundBudget:
		l.refund(float64(change.Cost))
		result.Allowed = true
	case driver.ResetBudget:
		l.spent, result.Allowed = nil, true
	}
	if result.Granted > 0 {
		l.spend(float64(result.Granted))
	}
	if !result.Allowed {
		result.RetryAfter = l.untilOwing(float64(change.Capacity - needed))
	}
	result.Remaining, result.Reset = l.remaining(), l.untilOwing(0)
	return l.encode(), result
}

// windowSlots bounds a sliding window's state. What is spent within one slot counts from the last of
// it, so capacity returns up to a slot late, and never early.
const windowSlots = 64

// spending is an amount that was owed at an instant, in microseconds.
type spending struct {
	at     int64
	amount float64
}

// ledger is what a budget owes now, oldest first. Both algorithms keep this one form, so a policy
// that changes forgets nothing. A token bucket has one entry at most.
type ledger struct {
	driver.BudgetChange
	now   int64
	spent []spending
}

func (l *ledger) encode() (state []byte) {
	for _, s := range l.spent {
		state = binary.BigEndian.AppendUint64(state, uint64(s.at))
		state = binary.BigEndian.AppendUint64(state, math.Float64bits(s.amount))
	}
	return state
}

// load decodes a state and lets time pass. A clock that was set back refills nothing.
func (l *ledger) load(state []byte) {
	for entry := range slices.Chunk(state, 16) {
		l.spent = append(l.spent, spending{int64(binary.BigEndian.Uint64(entry)), math.Float64frombits(binary.BigEndian.Uint64(entry[8:]))})
	}
	if l.Sliding {
		l.spent = slices.DeleteFunc(l.spent, func(s spending) bool { return s.at+l.Period.Microseconds() <= l.now })
		return
	}
	var owed spending
	for _, s := range append(l.spent, spending{at: l.now}) {
		refill := float64(max(s.at-owed.at, 0)) * float64(l.Limit) / float64(max(l.Period.Microseconds(), 1))
		owed = spending{max(s.at, owed.at), max(owed.amount-refill, 0) + s.amount}
	}
	if l.spent = nil; owed.amount > 0 {
		l.spent = []spending{{owed.at, min(owed.amount, float64(l.Capacity))}}
	}
}

func (l *ledger) owing() (sum float64) {
	for _, s := range l.spent {
		sum += s.amount
	}
	return sum
}

func (l *ledger) remaining() int64 { return max(l.Capacity-int64(math.Ceil(l.owing())), 0) }

func (l *ledger) spend(amount float64) {
	slot := l.Period.Microseconds()/windowSlots + 1
	if n := len(l.spent); n > 0 && (!l.Sliding || l.spent[n-1].at/slot >= l.now/slot || n > windowSlots) {
		l.spent[n-1] = spending{max(l.spent[n-1].at, l.now), l.spent[n-1].amount + amount}
		return
	}
	l.spent = append(l.spent, spending{l.now, amount})
}

func (l *ledger) refund(amount float64) {
	for n := len(l.spent); n > 0; n-- {
		if l.spent[n-1].amount > amount {
			l.spent[n-1].amount -= amount
			return
		}
		amount, l.spent = amount-l.spent[n-1].amount, l.spent[:n-1]
	}
}

// untilOwing returns how long it takes until no more than the amount is owed.
func (l *ledger) untilOwing(amount float64) time.Duration {
	var micros int64
	for i, owed := 0, l.owing(); i < len(l.spent) && owed > amount; i++ {
		wait := l.Period.Microseconds()
		if !l.Sliding { // The extra microsecond covers rounding.
			wait = int64((owed-amount)*float64(wait)/float64(l.Limit)) + 2
		}
		micros, owed = l.spent[i].at+wait-l.now, owed-l.spent[i].amount
	}
	return time.Duration(micros) * time.Microsecond
}

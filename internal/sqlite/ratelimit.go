package sqlite

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
)

// ChangeBudgets implements [driver.RateLimit].
func (s *Store) ChangeBudgets(ctx context.Context, changes []driver.BudgetChange) (results []driver.BudgetResult, err error) {
	// The batch was gathered fairly from all tenants, so it takes a turn of its own, which no tenant can name.
	err = s.writeWeighted(ctx, "_budgets", len(changes), func(tx *tx) (err error) {
		results, err = rules.ChangeBudgets(ctx, budgetTx{tx}, changes)
		return err
	})
	return results, err
}

// budgetTx implements [rules.BudgetTx].
type budgetTx struct{ *tx }

func (tx budgetTx) LockBudgets(_ context.Context, budgets []driver.Budget) (states [][]byte, now time.Time, err error) {
	states = make([][]byte, len(budgets))
	for i, b := range budgets {
		if _, err := tx.get(`SELECT state FROM budgets WHERE (tenant, host, policy, subject) = (?, ?, ?, ?) AND full_at > ?`,
			[]any{b.Tenant, b.Host, b.Policy, b.Subject, micros(tx.now)}, &states[i]); err != nil {
			return nil, now, err
		}
	}
	return states, tx.now, nil
}

func (tx budgetTx) StoreBudgets(_ context.Context, put []rules.BudgetRow, remove []driver.Budget) error {
	for _, b := range remove {
		if _, err := tx.exec(`DELETE FROM budgets WHERE (tenant, host, policy, subject) = (?, ?, ?, ?)`, b.Tenant, b.Host, b.Policy, b.Subject); err != nil {
			return err
		}
	}
	for _, b := range put {
		if _, err := tx.exec(`
			INSERT INTO budgets (tenant, host, policy, subject, full_at, state) VALUES (?, ?, ?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET full_at = excluded.full_at, state = excluded.state`,
			b.Tenant, b.Host, b.Policy, b.Subject, micros(b.FullAt), b.State); err != nil {
			return err
		}
	}
	return nil
}

// SweepBudgets implements [driver.RateLimit].
func (s *Store) SweepBudgets(ctx context.Context, limit int) (int, error) {
	return s.sweep(ctx, limit, `DELETE FROM budgets WHERE rowid IN (SELECT rowid FROM budgets WHERE full_at <= ?1 LIMIT ?2)`)
}

package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
)

// ChangeBudgets implements [driver.RateLimit].
func (s *Store) ChangeBudgets(ctx context.Context, changes []driver.BudgetChange) (results []driver.BudgetResult, err error) {
	err = s.write(ctx, func(tx *transaction) (err error) {
		results, err = rules.ChangeBudgets(ctx, budgetTx{tx}, changes)
		return err
	})
	return results, err
}

// budgetTx implements [rules.BudgetTx].
type budgetTx struct{ *transaction }

// budgetColumns are the first four parameters of a statement that takes a batch of budgets.
func budgetColumns(budgets []driver.Budget) []any {
	return []any{
		column(budgets, func(b *driver.Budget) string { return b.Tenant }),
		column(budgets, func(b *driver.Budget) bool { return b.Host }),
		column(budgets, func(b *driver.Budget) string { return b.Policy }),
		column(budgets, func(b *driver.Budget) string { return b.Subject }),
	}
}

// LockBudgets gives an absent budget a placeholder row, as [kvTx.LockKeys] does.
func (tx budgetTx) LockBudgets(ctx context.Context, budgets []driver.Budget) (states [][]byte, now time.Time, err error) {
	var b pgx.Batch
	keys := budgetColumns(budgets)
	b.Queue(`
		INSERT INTO kiln.budgets (tenant, host, policy, subject, full_at, sweep_at, state)
		SELECT *, now(), now(), '' FROM unnest($1::text[], $2::boolean[], $3::text[], $4::text[])
		ON CONFLICT (tenant, host, policy, subject) DO UPDATE SET state = '' WHERE false`, keys...)
	b.Queue(`
		SELECT CASE WHEN full_at > clock_timestamp() THEN state END
		FROM unnest($1::text[], $2::boolean[], $3::text[], $4::text[]) WITH ORDINALITY AS k (tenant, host, policy, subject, place),
			LATERAL (SELECT * FROM kiln.budgets WHERE (tenant, host, policy, subject) = (k.tenant, k.host, k.policy, k.subject) LIMIT 1) budget
		ORDER BY place`, keys...).Query(into(&states, only))
	b.Queue(`SELECT clock_timestamp()`).Query(each(nil, &now))
	err = tx.SendBatch(ctx, &b).Close()
	return states, now, err
}

func (tx budgetTx) StoreBudgets(_ context.Context, put []rules.BudgetRow, remove []driver.Budget) error {
	var b pgx.Batch
	for _, budget := range remove {
		b.Queue(`DELETE FROM kiln.budgets WHERE (tenant, host, policy, subject) = ($1, $2, $3, $4)`, budget.Tenant, budget.Host, budget.Policy, budget.Subject)
	}
	if len(put) > 0 {
		b.Queue(`
			INSERT INTO kiln.budgets (tenant, host, policy, subject, full_at, state, sweep_at)
			SELECT *, date_trunc('minute', full_at)
			FROM unnest($1::text[], $2::boolean[], $3::text[], $4::text[], $5::timestamptz[], $6::bytea[]) AS k (tenant, host, policy, subject, full_at, state)
			ON CONFLICT (tenant, host, policy, subject) DO UPDATE SET full_at = excluded.full_at, state = excluded.state, sweep_at = excluded.sweep_at`,
			append(budgetColumns(column(put, func(r *rules.BudgetRow) driver.Budget { return r.Budget })),
				column(put, func(r *rules.BudgetRow) time.Time { return r.FullAt }),
				column(put, func(r *rules.BudgetRow) []byte { return r.State }))...)
	}
	tx.later(&b)
	return nil
}

// SweepBudgets implements [driver.RateLimit].
func (s *Store) SweepBudgets(ctx context.Context, limit int) (int, error) {
	return s.change(ctx, `
		DELETE FROM kiln.budgets WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM kiln.budgets WHERE sweep_at <= statement_timestamp() AND full_at <= statement_timestamp()
			LIMIT $1 FOR UPDATE SKIP LOCKED))`, limit)
}

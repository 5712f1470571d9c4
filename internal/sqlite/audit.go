package sqlite

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
)

var _ control.AuditStore = (*Store)(nil)

// AppendAudit implements [control.AuditStore].
func (s *Store) AppendAudit(ctx context.Context, e *control.StoredAudit) error {
	return s.write(ctx, e.Tenant, func(tx *tx) error {
		_, err := tx.get(`INSERT INTO audit (at, tenant, incarnation, entry) VALUES (?, ?, ?, ?) RETURNING number`,
			[]any{micros(tx.now), e.Tenant, e.Incarnation, driver.Document{Value: e.AuditEntry}.Bytes()}, &e.Number)
		return err
	})
}

// AmendAudit implements [control.AuditStore].
func (s *Store) AmendAudit(ctx context.Context, e *control.StoredAudit) error {
	return s.write(ctx, e.Tenant, func(tx *tx) error {
		_, err := tx.exec(`UPDATE audit SET tenant = ?, incarnation = ?, entry = ? WHERE number = ?`,
			e.Tenant, e.Incarnation, driver.Document{Value: e.AuditEntry}.Bytes(), e.Number)
		return err
	})
}

// Audit implements [control.AuditStore].
func (s *Store) Audit(ctx context.Context, tenant string, incarnation, from int64, limit int) ([]control.StoredAudit, error) {
	where := `tenant = ?1`
	if tenant == "" {
		where = `?1 = ''`
	}
	return readRows(ctx, s, `
		SELECT number, entry, at FROM audit WHERE `+where+` AND ?2 IN (0, incarnation) AND number <= ?3 ORDER BY number DESC LIMIT ?4`,
		[]any{tenant, incarnation, from, limit},
		func(e *control.StoredAudit) []any {
			return []any{&e.Number, driver.Document{Value: &e.AuditEntry}, instant{&e.At}}
		})
}

// SweepAudit implements [control.AuditStore].
func (s *Store) SweepAudit(ctx context.Context, age time.Duration, limit int) (swept int, err error) {
	err = s.writeWeighted(ctx, "", limit, func(tx *tx) (err error) {
		swept, err = tx.exec(`DELETE FROM audit WHERE number IN (SELECT number FROM audit WHERE at < ? LIMIT ?)`, micros(tx.now.Add(-age)), limit)
		return err
	})
	return swept, err
}

package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
)

var _ control.AuditStore = (*Store)(nil)

// AppendAudit implements [control.AuditStore].
func (s *Store) AppendAudit(ctx context.Context, e *control.StoredAudit) error {
	return s.send(ctx, func(b *pgx.Batch) {
		b.Queue(`INSERT INTO kiln.audit (at, tenant, incarnation, entry) VALUES (clock_timestamp(), $1, $2, $3) RETURNING number`,
			e.Tenant, e.Incarnation, driver.Document{Value: e.AuditEntry}.Bytes()).Query(each(nil, &e.Number))
	})
}

// AmendAudit implements [control.AuditStore].
func (s *Store) AmendAudit(ctx context.Context, e *control.StoredAudit) error {
	_, err := s.change(ctx, `UPDATE kiln.audit SET tenant = $2, incarnation = $3, entry = $4 WHERE number = $1`,
		e.Number, e.Tenant, e.Incarnation, driver.Document{Value: e.AuditEntry}.Bytes())
	return err
}

// Audit implements [control.AuditStore].
func (s *Store) Audit(ctx context.Context, tenant string, incarnation, from int64, limit int) ([]control.StoredAudit, error) {
	where := `tenant = $1`
	if tenant == "" {
		where = `$1 = ''`
	}
	return readRows(ctx, s, `
		SELECT number, entry, at FROM kiln.audit WHERE `+where+` AND $2::bigint IN (0, incarnation) AND number <= $3 ORDER BY number DESC LIMIT $4`,
		[]any{tenant, incarnation, from, limit},
		func(e *control.StoredAudit) []any {
			return []any{&e.Number, &driver.Document{Value: &e.AuditEntry}, &e.At}
		})
}

// SweepAudit implements [control.AuditStore].
func (s *Store) SweepAudit(ctx context.Context, age time.Duration, limit int) (int, error) {
	return s.change(ctx, `
		DELETE FROM kiln.audit WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM kiln.audit WHERE at < statement_timestamp() - $1::interval LIMIT $2 FOR UPDATE SKIP LOCKED))`, age, limit)
}

package postgres

import (
	"context"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
)

var _ control.PurgeStore = (*Store)(nil)

// whileDeleting is read on the same snapshot as the rows, so none of those is a later tenant's.
const whileDeleting = ` AND EXISTS (SELECT FROM kiln.tenants WHERE name = $1 AND state = 'deleting') `

// PurgeSweeps implements [control.PurgeStore].
func (s *Store) PurgeSweeps(tenant string) (sweeps []driver.Sweep) {
	add := func(rows control.Purged, statement func(chosen string) string) {
		chosen := `ctid = ANY (ARRAY(SELECT ctid FROM kiln.` + rows.Table + ` WHERE ` + rows.Where + whileDeleting + `LIMIT $3))`
		sweeps = append(sweeps, driver.Sweep{Name: rows.Table, Run: func(ctx context.Context, limit int) (int, error) {
			return s.change(ctx, statement(chosen), tenant, driver.HostSpace(tenant), rows.Batch(limit))
		}})
	}
	// An upload keeps its time, because a native one's URL works until then whatever Kiln does.
	add(control.OpenUploads, func(chosen string) string { return `UPDATE kiln.blob_loose SET condemned = true WHERE ` + chosen })
	add(control.OutsideBlobs, func(chosen string) string {
		return `
			WITH gone AS (DELETE FROM kiln.blobs WHERE ` + chosen + ` RETURNING tenant, content, place)
			INSERT INTO kiln.blob_loose (tenant, content, place, due_at, condemned) SELECT *, statement_timestamp(), true FROM gone
			ON CONFLICT (tenant, content) DO UPDATE SET due_at = excluded.due_at, condemned = true`
	})
	for _, rows := range control.PurgedRows() {
		add(rows, func(chosen string) string { return `DELETE FROM kiln.` + rows.Table + ` WHERE ` + chosen })
	}
	return sweeps
}

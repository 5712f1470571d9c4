package sqlite

import (
	"cmp"
	"context"
	"strings"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
)

var _ control.PurgeStore = (*Store)(nil)

// primaryKeys has the purged tables that are WITHOUT ROWID.
var primaryKeys = map[string]string{
	"activity": "tenant, at, reporter",
	"queues":   "tenant, queue", "job_tallies": "tenant, queue, state", "job_dedups": "tenant, queue, dedup_id", "consumers": "tenant, queue",
	"usage": "tenant, hour, plugin", "log_heads": "tenant", "turns": "tenant, key", "stream_heads": "stream, partition",
}

var fromPostgres = strings.NewReplacer("$", "?", "kiln.", "")

// PurgeSweeps implements [control.PurgeStore].
func (s *Store) PurgeSweeps(tenant string) (sweeps []driver.Sweep) {
	add := func(rows control.Purged, change func(tx *tx, chosen string, args []any) (int, error)) {
		key := cmp.Or(primaryKeys[rows.Table], "rowid")
		chosen := `(` + key + `) IN (SELECT ` + key + ` FROM ` + rows.Table + ` WHERE ` + fromPostgres.Replace(rows.Where) + `
			AND EXISTS (SELECT 1 FROM tenants WHERE name = ?1 AND state = 'deleting') LIMIT ?3)`
		sweeps = append(sweeps, driver.Sweep{Name: rows.Table, Run: func(ctx context.Context, limit int) (changed int, err error) {
			err = s.writeWeighted(ctx, tenant, limit, func(tx *tx) (err error) {
				changed, err = change(tx, chosen, []any{tenant, driver.HostSpace(tenant), rows.Batch(limit)})
				return err
			})
			return changed, err
		}})
	}
	// An upload keeps its time, because a native one's URL works until then whatever Kiln does.
	add(control.OpenUploads, func(tx *tx, chosen string, args []any) (int, error) {
		return tx.exec(`UPDATE blob_loose SET condemned = true WHERE `+chosen, args...)
	})
	add(control.OutsideBlobs, func(tx *tx, chosen string, args []any) (int, error) {
		contents, err := collect(tx, `DELETE FROM blobs WHERE `+chosen+` RETURNING tenant, place, content`, args,
			func(c *driver.Content) []any { return []any{&c.Tenant, &c.Place, &c.ID} })
		for _, content := range contents {
			err = cmp.Or(err, tx.loosen(content, 0, 0, true))
		}
		return len(contents), err
	})
	for _, rows := range control.PurgedRows() {
		add(rows, func(tx *tx, chosen string, args []any) (int, error) {
			return tx.exec(`DELETE FROM `+rows.Table+` WHERE `+chosen, args...)
		})
	}
	return sweeps
}

package postgres

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
)

// readOnlyTransaction is the SQLSTATE of a write to a standby.
const readOnlyTransaction = "25006"

// nextRevision raises the revision of plugins and tenants. It follows the clock, so that the revisions of commits
// which a failover has lost are not given out again.
const nextRevision = `UPDATE kiln.plugin_revision SET last = greatest(last + 1, (extract(epoch FROM clock_timestamp()) * 1e6)::bigint) RETURNING last`

// Lineage implements [control.TenantStore]. Commits can be lost only where one server's run ends and another's begins.
func (s *Store) Lineage(ctx context.Context) (int64, error) {
	var started time.Time
	err := s.read(ctx, func(db querier) error { return db.QueryRow(ctx, `SELECT pg_postmaster_start_time()`).Scan(&started) })
	return started.UnixMicro(), err
}

// CheckWritable implements [driver.Store]. If the server has become a standby, it drops the connections to it.
func (s *Store) CheckWritable(ctx context.Context) error {
	var readOnly bool
	err := s.read(ctx, func(db querier) error {
		return db.QueryRow(ctx, `SELECT current_setting('transaction_read_only')::boolean`).Scan(&readOnly)
	})
	if readOnly {
		s.pool.Reset()
		return fault.New(fault.Unavailable, "the store takes no writes: it is a standby, or is set to be read-only")
	}
	return err
}

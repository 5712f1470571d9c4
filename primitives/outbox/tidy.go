package outbox

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/database"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// FailedRequest picks failed rows.
type FailedRequest struct {
	Source string  `json:"source,omitempty" doc:"An outside application. The tenant's own database unless given."`
	IDs    []int64 `json:"ids,omitempty" doc:"At most 1,000. Rows that have not failed are passed over."`
	All    bool    `json:"all,omitempty" doc:"Every failed row, in place of ids."`
}

// Changed says how many rows an operation changed.
type Changed struct {
	Rows int `json:"rows"`
}

// Requeue makes failed rows pending again, in their old places.
func (h *Handle) Requeue(ctx context.Context, request FailedRequest) (Changed, error) {
	return h.changeFailed(ctx, "outbox.requeue", `UPDATE kiln_outbox SET state = 'pending', error = NULL, settled_at = NULL`, request)
}

// Discard deletes failed rows, which frees their keys.
func (h *Handle) Discard(ctx context.Context, request FailedRequest) (Changed, error) {
	return h.changeFailed(ctx, "outbox.discard", `DELETE FROM kiln_outbox`, request)
}

func (h *Handle) changeFailed(ctx context.Context, operation, statement string, request FailedRequest) (Changed, error) {
	return on(ctx, h, operation, request.Source, func(ctx context.Context, db database.Database) (changed Changed, err error) {
		if request.All == (len(request.IDs) > 0) {
			return changed, fault.New(fault.Invalid, "give either the ids of rows, or all")
		}
		if err := scope.Count("the number of ids", len(request.IDs), scope.MaxPage); err != nil {
			return changed, err
		}
		if statement += ` WHERE state = 'failed'`; !request.All {
			statement += ` AND ` + among(request.IDs)
		}
		if changed.Rows, err = h.databases.Change(ctx, db, table, statement); changed.Rows > 0 && db.Source == "" {
			h.databases.Writes.Notify(database.WroteOutbox, db.Tenant)
		}
		return changed, err
	})
}

const (
	pruneDone  = `DELETE FROM kiln_outbox WHERE id IN (SELECT id FROM kiln_outbox WHERE state = 'done' AND settled_at <= $1 LIMIT $2)`
	pruneBatch = 5000
)

// PruneRequest picks rows that have been relayed.
type PruneRequest struct {
	Source    string        `json:"source,omitempty" doc:"An outside application. The tenant's own database unless given."`
	OlderThan wire.Duration `json:"older_than,omitempty" doc:"Keeps the rows that were relayed within this time."`
}

// Prune deletes relayed rows now. Hosts do it by themselves once the retention has passed.
func (h *Handle) Prune(ctx context.Context, request PruneRequest) (Changed, error) {
	return on(ctx, h, "outbox.prune", request.Source, func(ctx context.Context, db database.Database) (changed Changed, err error) {
		err = scope.Duration("older_than", request.OlderThan, 3660*24*time.Hour)
		before := h.databases.Env.Clock().Add(-request.OlderThan.Std())
		for deleted := pruneBatch; err == nil && deleted == pruneBatch; changed.Rows += deleted {
			deleted, err = h.databases.Change(ctx, db, table, pruneDone, before, pruneBatch)
		}
		return changed, err
	})
}

// Sweep is for package sqldb.
func Sweep(databases *database.Databases) driver.Sweep {
	return databases.Sweep("outbox.done", table, pruneDone, databases.Limits.OutboxRetention)
}

package outbox

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/internal/database"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// StatusRequest names an outbox.
type StatusRequest struct {
	Source string `json:"source,omitempty" doc:"An outside application. The tenant's own database unless given."`
	After  int64  `json:"after,omitempty" doc:"Lists the failed rows whose ids are above this."`
}

// Status describes an outbox.
type Status struct {
	HasTable  bool          `json:"has_table"`
	Pending   int64         `json:"pending" doc:"How many rows wait, with those that a failed row holds back."`
	OldestAge wire.Duration `json:"oldest_age" doc:"How long the first of them has waited."`
	Failed    int64         `json:"failed"`
	Failures  []Failure     `json:"failures" doc:"The first 100 failed rows."`
}

// Failure is a row that could not be relayed. Its texts are cut at 256 characters, and its error at 1,024.
type Failure struct {
	ID          int64     `json:"id"`
	EventID     string    `json:"event_id"`
	Destination string    `json:"destination"`
	Key         string    `json:"key,omitempty"`
	Error       string    `json:"error"`
	FailedAt    time.Time `json:"failed_at"`
}

// Status returns an outbox's depth, age and failed rows.
func (h *Handle) Status(ctx context.Context, request StatusRequest) (Status, error) {
	return on(ctx, h, "outbox.status", request.Source, func(ctx context.Context, db database.Database) (status Status, err error) {
		status.Failures = []Failure{}
		err = h.databases.Tend(ctx, db, table, driver.TxOptions{Isolation: "repeatable read", ReadOnly: true}, func(s *database.Session) (err error) {
			status.HasTable = true
			if status.Pending, err = database.Value[int64](ctx, s, `SELECT count(*) FROM kiln_outbox WHERE state = 'pending'`); err != nil {
				return err
			}
			if status.Failed, err = database.Value[int64](ctx, s, `SELECT count(*) FROM kiln_outbox WHERE state = 'failed'`); err != nil {
				return err
			}
			oldest, err := database.Value[time.Time](ctx, s, `SELECT created_at FROM kiln_outbox WHERE state = 'pending' ORDER BY id LIMIT 1`)
			if err != nil {
				return err
			} else if !oldest.IsZero() {
				status.OldestAge = wire.Duration(max(h.databases.Env.Clock().Sub(oldest), 0))
			}
			rows, err := s.Rows(ctx, roundBytes, `
				SELECT id, substr(event_id, 1, 256), substr(destination, 1, 256), substr(ordering_key, 1, 256), substr(error, 1, 1024), settled_at
				FROM kiln_outbox WHERE state = 'failed' AND id > $1 ORDER BY id LIMIT $2`, request.After, scope.DefaultPage)
			for _, values := range rows {
				failure := Failure{EventID: text(values[1]), Destination: text(values[2]), Key: text(values[3]), Error: text(values[4])}
				failure.ID, _ = values[0].(int64)
				failure.FailedAt, _ = values[5].(time.Time)
				status.Failures = append(status.Failures, failure)
			}
			return err
		})
		return status, err
	})
}

package outbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel/trace"
	"golang.org/x/sync/errgroup"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/database"
)

const (
	roundRows, roundBytes = 256, 8 << 20
	// rowWeight is what pending.sql adds to the size of each row.
	rowWeight = 2048
	// deliveries is how many keys move at once, and so share the store's commits.
	deliveries = 64
	// deliveryTime is less than the time after which takeTurn has the server drop a frozen host.
	deliveryTime = 15 * time.Second
	takeTurn     = `SELECT pg_try_advisory_xact_lock($1), set_config('idle_in_transaction_session_timeout', '20s', true)`
)

// Deliver makes an event's job or record. It must be safe to repeat.
type Deliver func(context.Context, Event) error

// Round is what one call of [Handle.Relay] did.
type Round struct {
	Relayed, Failed int
	// HasTable is false for a database without an outbox.
	HasTable bool
	// Shared is set if others than this process can write to the database.
	Shared bool
}

// Relay delivers a batch of pending rows, and then marks them. It does nothing while another host is
// relaying the same outbox; within a process, the caller runs one at a time. It passes over the rows for
// the destinations in skip, and those that their keys keep behind them. It is for Kiln's own host, and no
// part of the compatible API.
func (h *Handle) Relay(ctx context.Context, source string, deliver Deliver, skip ...Destination) (Round, error) {
	return on(ctx, h, "outbox.relay", source, func(ctx context.Context, db database.Database) (round Round, err error) {
		round.Shared = db.Dialect == driver.Postgres
		var rows []row
		var outage error
		mark := func(s *database.Session) error { return h.mark(ctx, s, rows, &round) }
		err = h.databases.Tend(ctx, db, table, driver.TxOptions{Isolation: "read committed", ReadOnly: !round.Shared}, func(s *database.Session) (err error) {
			round.HasTable = true
			if rows, err = h.pending(ctx, s, skip); err != nil || !round.Shared {
				return err
			}
			outage = deliverAll(ctx, rows, deliver)
			return mark(s)
		})
		// SQLite has one writer, which is not kept waiting for the deliveries.
		if err == nil && !round.Shared && len(rows) > 0 {
			outage = deliverAll(ctx, rows, deliver)
			err = h.databases.Tend(ctx, db, table, driver.TxOptions{}, mark)
		}
		if round.Relayed+round.Failed > 0 {
			outage = nil // The next round, which comes at once, meets it again if it lasts.
		}
		return round, cmp.Or(err, outage)
	})
}

func (h *Handle) pending(ctx context.Context, s *database.Session, skip []Destination) ([]row, error) {
	if s.Dialect == driver.Postgres {
		if mine, err := database.Value[bool](ctx, s, takeTurn, database.LockID(table)); !mine {
			return nil, err
		}
	}
	limits := h.databases.Limits
	most, together := limits.RowBytes-rowWeight, min(max(roundBytes, limits.RowBytes), limits.ResultBytes)
	query, args := pendingQuery(skip, roundRows, most, together)
	values, err := s.Rows(ctx, together, query, args...)
	rows := make([]row, len(values))
	for i := range values {
		rows[i] = decode(values[i], most)
	}
	return rows, err
}

// deliverAll delivers the rows of each key in order, and stops a key at its first row that does not go.
// Its error is one that was no row's fault.
func deliverAll(ctx context.Context, rows []row, deliver Deliver) error {
	ctx, cancel := context.WithTimeout(ctx, deliveryTime)
	defer cancel()
	var lines [][]*row
	places := map[string]int{}
	for i := range rows {
		if place, ok := places[rows[i].Key]; ok && rows[i].Key != "" {
			lines[place] = append(lines[place], &rows[i])
		} else {
			places[rows[i].Key], lines = len(lines), append(lines, []*row{&rows[i]})
		}
	}
	var group errgroup.Group
	group.SetLimit(deliveries)
	for _, line := range lines {
		group.Go(func() error {
			for _, r := range line {
				if err := r.deliver(ctx, deliver); !r.done {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func (r *row) deliver(ctx context.Context, deliver Deliver) error {
	if r.failure != nil {
		return nil
	}
	err := deliver(trace.ContextWithSpanContext(ctx, r.trace), r.Event)
	if IsRefusal(err) {
		r.failure = err
		return nil
	}
	r.done = err == nil
	return err
}

// IsRefusal reports whether a delivery's error fails its row. Any other, such as a quota or a backend's wrong
// credentials, leaves the row pending. It is for Kiln's own host.
func IsRefusal(err error) bool {
	refusals := []fault.Code{fault.Invalid, fault.NotFound, fault.Precondition, fault.Limit, fault.Denied}
	return !errors.Is(err, admission.ErrNoRoom) && slices.ContainsFunc(refusals, func(code fault.Code) bool { return errors.Is(err, code) })
}

// mark counts the rows that it really changed, so that a trigger which undoes it cannot keep the relay spinning.
func (h *Handle) mark(ctx context.Context, s *database.Session, rows []row, round *Round) error {
	const settle = `UPDATE kiln_outbox SET state = $1, error = $2, settled_at = $3 WHERE `
	now := h.databases.Env.Clock()
	var done []int64
	for _, r := range rows {
		if r.done {
			done = append(done, r.id)
		} else if r.failure != nil {
			reason := strings.ToValidUTF8(strings.ReplaceAll(r.failure.Error(), "\x00", ""), "\uFFFD")
			executed, err := s.Execute(ctx, settle+`id = $4`, "failed", reason, now, r.id)
			if round.Failed += int(executed.Rows); err != nil {
				return err
			}
		}
	}
	if len(done) == 0 {
		return nil
	}
	executed, err := s.Execute(ctx, settle+among(done), "done", nil, now)
	round.Relayed = int(executed.Rows)
	return err
}

// among is the condition that a row has one of the ids, of which there is at least one.
func among(ids []int64) string {
	return "id IN (" + strings.ReplaceAll(strings.Trim(fmt.Sprint(ids), "[]"), " ", ",") + ")"
}

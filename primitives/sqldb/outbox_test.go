package sqldb_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/outbox"
	"github.com/kilnhost/kiln/primitives/sqldb"
)

func (f *fixture) makeOutbox() *outbox.Handle {
	schema := must(outbox.Schema(string(must(f.Describe(f.Context())).Dialect)))
	f.ok(f.ExecuteScript(f.Context(), sqldb.Script{SQL: schema + schema}))
	return f.tenant.Outbox()
}

// drain relays until nothing moves, and returns the ids of the events that were accepted, in order.
func (f *fixture) drain(answer outbox.Deliver) (ids []string, err error) {
	var mu sync.Mutex
	for round := (outbox.Round{Relayed: 1}); err == nil && round.Relayed+round.Failed > 0; {
		round, err = f.tenant.Outbox().Relay(f.Context(), "", func(ctx context.Context, e outbox.Event) (err error) {
			mu.Lock()
			defer mu.Unlock()
			if answer != nil {
				err = answer(ctx, e)
			}
			if err == nil {
				ids = append(ids, e.ID)
			}
			return err
		})
	}
	return ids, err
}

func TestAnEventIsRelayedOnlyIfItsTransactionCommits(t *testing.T) {
	onBoth(t, sqldb.Limits{}, func(f *fixture) {
		span := trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID{1}, SpanID: trace.SpanID{2}})
		event := outbox.Event{Target: outbox.Queue, Destination: "mail", Key: "k", Kind: "receipt", Payload: []byte{0, 255}, Metadata: map[string]string{"a": "b"}}
		tx := f.begin()
		must(tx.AddEvent(f.Context(), event))
		tx.Rollback()
		tx = f.begin()
		f.refused(second(tx.AddEvent(f.Context(), outbox.Event{})), fault.Invalid, "destination is empty")
		event.ID = must(tx.AddEvent(trace.ContextWithSpanContext(f.Context(), span), event))
		f.equal(len(must(f.drain(nil))), 0)
		f.ok(tx.Commit(f.Context()))
		f.equal(must(f.drain(func(ctx context.Context, got outbox.Event) error {
			f.equal([]any{got, trace.SpanContextFromContext(ctx).TraceID()}, []any{event, span.TraceID()})
			return nil
		})), []string{event.ID})

		must(f.backend.Maintain(f.Context()))
		f.equal(f.value(`SELECT state FROM kiln_outbox`), "done")
		f.ahead.Store(int64(25 * time.Hour))
		must(f.backend.Maintain(f.Context()))
		f.equal(f.value(`SELECT count(*) FROM kiln_outbox`), int64(0))
	})
}

func TestABadRowFailsAlone(t *testing.T) {
	onBoth(t, sqldb.Limits{RowBytes: 64 << 10, ResultBytes: 64 << 10}, func(f *fixture) {
		box, large := f.makeOutbox(), strings.Repeat("x", 63<<10)
		bad := []struct {
			column string
			value  any
			reason string
		}{
			{"version", 2, "version 2"}, {"traceparent", "00-zz", "traceparent"}, {"payload", large, "the limit is"}, {"kind", large, "the limit is"},
			{"metadata", `{"a": 1}`, "metadata"}, {"target", "mail", "target"}, {"ordering_key", large[:30<<10], "ordering_key"}, {"event_id", "", "event_id is empty"},
		}
		for _, row := range bad {
			f.exec(`INSERT INTO kiln_outbox (destination, `+row.column+`) VALUES ('q', $1)`, row.value)
			f.exec(`INSERT INTO kiln_outbox (destination, payload) VALUES ('q', $1)`, large[:50<<10])
		}
		f.equal(len(must(f.drain(nil))), len(bad))
		status := must(box.Status(f.Context(), outbox.StatusRequest{}))
		f.equal([]int64{status.Pending, status.Failed}, []int64{0, int64(len(bad))})
		for i, failure := range status.Failures {
			if !strings.Contains(failure.Error, bad[i].reason) || failure.FailedAt.IsZero() {
				f.Errorf("%s: got %+v", bad[i].column, failure)
			}
		}
		f.equal(must(box.Prune(f.Context(), outbox.PruneRequest{})).Rows, len(bad))
		f.equal(must(box.Discard(f.Context(), outbox.FailedRequest{All: true})).Rows, len(bad))
	})
}

func TestAFailedRowHoldsBackItsKey(t *testing.T) {
	onBoth(t, sqldb.Limits{}, func(f *fixture) {
		box := f.makeOutbox()
		// More rows wait behind the failure than a round reads.
		f.exec(series+`INSERT INTO kiln_outbox (event_id, destination, ordering_key) SELECT 'a' || (1000 + i), 'q', 'a' FROM series`, 600)
		f.exec(`INSERT INTO kiln_outbox (event_id, destination, ordering_key) VALUES ('b', 'q', 'b')`)
		f.equal(must(f.drain(func(_ context.Context, e outbox.Event) error {
			if e.ID == "a1002" {
				return fault.New(fault.NotFound, "no such stream")
			}
			return nil
		})), []string{"a1001", "b"})
		f.ahead.Store(int64(time.Hour))
		status := must(box.Status(f.Context(), outbox.StatusRequest{}))
		f.equal([]any{status.Pending, status.OldestAge.Std().Round(time.Hour), status.Failures[0].EventID}, []any{int64(598), time.Hour, "a1002"})

		f.equal(must(box.Requeue(f.Context(), outbox.FailedRequest{IDs: []int64{1, status.Failures[0].ID}})).Rows, 1)
		rest := must(f.drain(nil))
		f.equal([]any{len(rest), slices.IsSorted(rest)}, []any{599, true})
	})
}

func TestAnOutageFailsNoRow(t *testing.T) {
	onBoth(t, sqldb.Limits{}, func(f *fixture) {
		f.makeOutbox()
		f.exec(`INSERT INTO kiln_outbox (event_id, destination, ordering_key) VALUES ('1', 'q', 'a'), ('2', 'q', 'a'), ('3', 'q', 'a')`)
		for _, code := range []fault.Code{fault.Unavailable, fault.Uncertain, fault.Throttled} {
			_, err := f.drain(func(_ context.Context, e outbox.Event) error {
				if e.ID == "2" {
					return fault.New(code, "down")
				}
				return nil
			})
			f.refused(err, code, "down")
		}
		f.equal(must(f.drain(nil)), []string{"2", "3"})
	})
}

func TestARelayThatStopsBeforeMarkingRepeatsTheSameEvent(t *testing.T) {
	onBoth(t, sqldb.Limits{}, func(f *fixture) {
		box := f.makeOutbox()
		f.exec(`INSERT INTO kiln_outbox (destination) VALUES ('q')`)
		ctx, stop := context.WithCancel(f.Context())
		var delivered string
		f.refused(second(box.Relay(ctx, "", func(_ context.Context, e outbox.Event) error {
			delivered = e.ID
			stop()
			return nil
		})), fault.Unavailable, "")
		f.eventually("the event to be repeated", func() bool { return slices.Equal(must(f.drain(nil)), []string{delivered}) })
	})
}

func TestARowThatCommitsLateIsRelayed(t *testing.T) {
	f := onPostgres(t, sqldb.Limits{})
	f.makeOutbox()
	const insert = `INSERT INTO kiln_outbox (event_id, destination) VALUES ('%s', 'q')`
	late := f.begin(fmt.Sprintf(insert, "late"))
	f.exec(fmt.Sprintf(insert, "early"))
	f.equal(must(f.drain(func(context.Context, outbox.Event) error {
		f.equal(len(must(f.drain(nil))), 0) // A second relay leaves it to the first.
		return nil
	})), []string{"early"})
	f.ok(late.Commit(f.Context()))
	f.equal(must(f.drain(nil)), []string{"late"})
}

func TestARoundPassesOverADestinationAndKeepsTheOrderOfKeys(t *testing.T) {
	onBoth(t, sqldb.Limits{}, func(f *fixture) {
		box := f.makeOutbox()
		const insert = `INSERT INTO kiln_outbox (event_id, target, destination, ordering_key) `
		f.exec(insert + `VALUES ('ahead', 'queue', 'q', 'k')`)
		f.exec(`WITH RECURSIVE series (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM series WHERE i < 600) ` +
			insert + `SELECT 'e' || i, 'stream', 'down', 'k' FROM series`)
		f.exec(insert + `VALUES ('behind', 'queue', 'q', 'k'), ('keyless', 'queue', 'down', NULL), ('other', 'queue', 'q', 'j')`)
		var mu sync.Mutex
		var ids []string
		must(box.Relay(f.Context(), "", func(_ context.Context, e outbox.Event) error {
			mu.Lock()
			defer mu.Unlock()
			ids = append(ids, e.ID)
			return nil
		}, outbox.Destination{Target: outbox.Stream, Name: "down"}, outbox.Destination{Target: outbox.Stream, Name: "q"}))
		slices.Sort(ids)
		f.equal(ids, []string{"ahead", "keyless", "other"})
		f.equal(must(f.drain(nil))[600:], []string{"behind"})
	})
}

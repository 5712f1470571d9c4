package rules

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
)

// AckLog implements [driver.AckLog] on a store: the entries are one partition, and a group is a
// position in it with a list of what is pending.
type AckLog struct{ Store driver.Streams }

// EntryAt returns the id of the entry at an offset.
func EntryAt(offset int64) driver.EntryID { return driver.EntryID{Major: uint64(offset + 1)} }

// offsetAfter returns the offset of the first entry past an id.
func offsetAfter(id driver.EntryID) int64 { return int64(min(id.Major, math.MaxInt64/2)) }

func withIDs(records []driver.StreamRecord) []driver.StreamRecord {
	for i := range records {
		records[i].Entry = EntryAt(records[i].Offset)
	}
	return records
}

// Range implements [driver.AckLog].
func (l AckLog) Range(ctx context.Context, stream *driver.Stream, after driver.EntryID, limit, bytes int) ([]driver.StreamRecord, error) {
	fetched, err := l.Store.Fetch(ctx, stream, driver.Fetch{From: offsetAfter(after), Max: limit, Bytes: bytes})
	return withIDs(fetched.Records), err
}

func (l AckLog) extent(ctx context.Context, stream *driver.Stream) (driver.Extent, error) {
	extents, err := l.Store.Extents(ctx, stream)
	if err != nil {
		return driver.Extent{}, err
	}
	return extents[0], nil
}

// Span implements [driver.AckLog].
func (l AckLog) Span(ctx context.Context, stream *driver.Stream) (int64, driver.EntryID, error) {
	extent, err := l.extent(ctx, stream)
	return extent.End - extent.First, EntryAt(extent.End - 1), err
}

// Before implements [driver.AckLog].
func (l AckLog) Before(ctx context.Context, stream *driver.Stream, at time.Time) (driver.EntryID, error) {
	offsets, err := l.Store.OffsetsAt(ctx, stream, at)
	if err != nil {
		return driver.EntryID{}, err
	}
	return EntryAt(offsets[0] - 1), nil
}

// TrimEntries implements [driver.AckLog].
func (l AckLog) TrimEntries(ctx context.Context, stream *driver.Stream, through driver.EntryID, keep int64) (total int64, err error) {
	const step = 1000
	extent, err := l.extent(ctx, stream)
	for trimmed := step; err == nil && trimmed == step; total += int64(trimmed) {
		trimmed, err = l.Store.TrimLog(ctx, stream, 0, min(offsetAfter(through), extent.End-keep), step)
	}
	return total, err
}

// change is ChangeGroup for a group that must still exist.
func (l AckLog) change(ctx context.Context, stream *driver.Stream, group *driver.Group, change func(driver.GroupTx, *driver.Place) error) error {
	return l.Store.ChangeGroup(ctx, stream, group.Name, func(tx driver.GroupTx, g *driver.Group) error {
		if !g.Exists() {
			return driver.NoGroup(stream.Name, group.Name)
		}
		return change(tx, &g.Places[0])
	})
}

// Position implements [driver.AckLog].
func (l AckLog) Position(ctx context.Context, stream *driver.Stream, group *driver.Group, after driver.EntryID) error {
	extent, err := l.extent(ctx, stream)
	if err != nil {
		return err
	}
	return l.change(ctx, stream, group, func(tx driver.GroupTx, place *driver.Place) error {
		place.Next = max(offsetAfter(after), extent.First)
		_, err := tx.DropPending(ctx, nil)
		return err
	})
}

// Open implements [driver.AckLog]. The group's definition is all that it takes.
func (AckLog) Open(context.Context, *driver.Stream, *driver.Group) error { return nil }

// Forget implements [driver.AckLog]. All of it goes with the group's definition.
func (AckLog) Forget(context.Context, *driver.Stream, *driver.Group) error { return nil }

// Deliver implements [driver.AckLog].
func (l AckLog) Deliver(ctx context.Context, stream *driver.Stream, group *driver.Group, ask driver.Delivery) (delivered driver.Delivered, err error) {
	err = l.change(ctx, stream, group, func(tx driver.GroupTx, place *driver.Place) error {
		fetched, err := tx.Fetch(ctx, driver.Fetch{From: max(place.Next, offsetAfter(group.Start)), Max: ask.Max, Bytes: ask.Bytes})
		if err != nil {
			return err
		}
		place.Next, delivered = fetched.Next, driver.Delivered{Records: withIDs(fetched.Records), Lost: fetched.Expired}
		return handOut(ctx, tx, delivered.Records, ask.Consumer)
	})
	return delivered, err
}

func handOut(ctx context.Context, tx driver.GroupTx, records []driver.StreamRecord, consumer string) error {
	if len(records) == 0 {
		return nil
	}
	entries := make([]driver.Pending, len(records))
	for i := range records {
		records[i].Deliveries++
		entries[i] = driver.Pending{Entry: records[i].Entry, Consumer: consumer, Deliveries: records[i].Deliveries}
	}
	return tx.PutPending(ctx, entries)
}

// Claim implements [driver.AckLog]. Entries that follow each other are read with one fetch.
func (l AckLog) Claim(ctx context.Context, stream *driver.Stream, group *driver.Group, ask driver.Delivery) (claimed driver.Delivered, err error) {
	err = l.change(ctx, stream, group, func(tx driver.GroupTx, _ *driver.Place) error {
		claimed = driver.Delivered{}
		idle, err := tx.ListPending(ctx, driver.PendingFilter{Idle: ask.Idle, Limit: ask.Max})
		if err != nil {
			return err
		}
		trimmed := []int64{}
		for room := ask.Bytes; len(idle) > 0 && room > 0; {
			run := 1
			for run < len(idle) && idle[run].Entry.Major == idle[0].Entry.Major+uint64(run) {
				run++
			}
			fetched, err := tx.Fetch(ctx, driver.Fetch{From: offsetAfter(idle[0].Entry) - 1, Max: run, Bytes: room})
			if err != nil {
				return err
			}
			gone := int(min(fetched.Expired, int64(run)))
			for _, entry := range idle[:gone] {
				trimmed = append(trimmed, int64(entry.Entry.Major))
			}
			for i, record := range withIDs(fetched.Records)[:min(len(fetched.Records), run-gone)] {
				record.Deliveries = idle[gone+i].Deliveries
				claimed.Records, room = append(claimed.Records, record), room-record.Size()
			}
			idle = idle[run:]
		}
		if claimed.Lost = int64(len(trimmed)); claimed.Lost > 0 {
			if _, err := tx.DropPending(ctx, trimmed); err != nil {
				return err
			}
		}
		return handOut(ctx, tx, claimed.Records, ask.Consumer)
	})
	return claimed, err
}

// Touch implements [driver.AckLog].
func (l AckLog) Touch(ctx context.Context, stream *driver.Stream, group *driver.Group, consumer string, ids []driver.EntryID) (touched int, err error) {
	ids = slices.SortedFunc(slices.Values(ids), driver.EntryID.Compare)
	err = l.change(ctx, stream, group, func(tx driver.GroupTx, _ *driver.Place) error {
		var own []driver.Pending
		for rest := ids; len(rest) > 0; {
			page, err := tx.ListPending(ctx, driver.PendingFilter{After: rest[0].Previous(), Consumer: consumer, Limit: len(rest)})
			if err != nil {
				return err
			} else if len(page) == 0 {
				break
			}
			for _, entry := range page {
				at, found := slices.BinarySearchFunc(rest, entry.Entry, driver.EntryID.Compare)
				if rest = rest[at:]; found {
					own, rest = append(own, entry), rest[1:]
				}
			}
		}
		touched = len(own)
		return tx.PutPending(ctx, own)
	})
	return touched, err
}

// Ack implements [driver.AckLog].
func (l AckLog) Ack(ctx context.Context, stream *driver.Stream, group *driver.Group, ids []driver.EntryID) (acked int, err error) {
	numbers := []int64{}
	for _, id := range ids {
		if id.Minor == 0 {
			numbers = append(numbers, int64(id.Major))
		}
	}
	err = l.change(ctx, stream, group, func(tx driver.GroupTx, _ *driver.Place) (err error) {
		acked, err = tx.DropPending(ctx, numbers)
		return err
	})
	return acked, err
}

// Pending implements [driver.AckLog].
func (l AckLog) Pending(ctx context.Context, stream *driver.Stream, group *driver.Group, filter driver.PendingFilter) (entries []driver.Pending, err error) {
	err = l.change(ctx, stream, group, func(tx driver.GroupTx, _ *driver.Place) (err error) {
		entries, err = tx.ListPending(ctx, filter)
		for i := range entries {
			entries[i].Idle = tx.Now().Sub(entries[i].DeliveredAt)
		}
		return err
	})
	return entries, err
}

// Backlog implements [driver.AckLog].
func (l AckLog) Backlog(ctx context.Context, stream *driver.Stream, group *driver.Group) (backlog driver.Backlog, err error) {
	extent, err := l.extent(ctx, stream)
	if err != nil {
		return backlog, err
	}
	err = l.change(ctx, stream, group, func(tx driver.GroupTx, place *driver.Place) error {
		next := max(place.Next, offsetAfter(group.Start))
		backlog = driver.Backlog{Undelivered: max(extent.End-max(next, extent.First), 0), Acked: EntryAt(next - 1)}
		oldest, err := tx.ListPending(ctx, driver.PendingFilter{After: EntryAt(extent.First - 1), Limit: 1})
		if err != nil {
			return err
		} else if len(oldest) > 0 {
			backlog.Acked = oldest[0].Entry.Previous()
		}
		backlog.Pending, err = tx.CountPending(ctx)
		return err
	})
	return backlog, err
}

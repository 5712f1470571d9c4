package rules

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
)

// AppendTx is a transaction that adds records to streams.
//
// Offsets come from a partition's head, which stays locked until the commit. Records therefore become
// visible in the order of their offsets, with no gaps, and a reader never passes one that commits late.
type AppendTx interface {
	// LockHeads locks the heads in the order given, fills in those whose stream exists, and then
	// reads the clock.
	LockHeads(ctx context.Context, heads []Head) (time.Time, error)
	// InsertRecords stores the records, and the heads that exist.
	InsertRecords(ctx context.Context, heads []Head, records []NewRecord) error
}

// Head is the end of a partition.
type Head struct {
	Stream    int64
	Partition int
	Exists    bool
	Next      int64
	// Bytes counts every record that the partition has ever had.
	Bytes int64
}

// NewRecord is a record that has its place.
type NewRecord struct {
	driver.Append
	// Position is the head's Bytes before the record.
	Position int64
}

type lockedHeads struct {
	all   []Head
	now   time.Time
	added []NewRecord
}

func headOf(a *driver.Append) Head { return Head{Stream: a.Stream.ID, Partition: a.Partition} }

func compareHeads(a, b Head) int {
	return cmp.Or(cmp.Compare(a.Stream, b.Stream), cmp.Compare(a.Partition, b.Partition))
}

func lockHeads(ctx context.Context, tx AppendTx, appends []driver.Append) (locked lockedHeads, err error) {
	for i := range appends {
		locked.all = append(locked.all, headOf(&appends[i]))
	}
	slices.SortFunc(locked.all, compareHeads)
	locked.all = slices.Compact(locked.all)
	locked.now, err = tx.LockHeads(ctx, locked.all)
	return locked, err
}

// of returns the head for a record, or nil if its stream has been deleted.
func (l *lockedHeads) of(a *driver.Append) *Head {
	if at, _ := slices.BinarySearchFunc(l.all, headOf(a), compareHeads); l.all[at].Exists {
		return &l.all[at]
	}
	return nil
}

func (l *lockedHeads) add(a *driver.Append) (offset int64) {
	head := l.of(a)
	record := NewRecord{Append: *a, Position: head.Bytes}
	record.Offset, record.Time = head.Next, l.now
	head.Next, head.Bytes = head.Next+1, head.Bytes+int64(a.Size())
	l.added = append(l.added, record)
	return record.Offset
}

// Appended returns the incarnations of the streams that commits append to, for [driver.StreamChannel].
func Appended(commits []*driver.Commit) (incarnations []string) {
	seen := map[int64]bool{}
	for _, commit := range commits {
		for _, a := range commit.Appends {
			if !seen[a.Stream.ID] {
				seen[a.Stream.ID], incarnations = true, append(incarnations, a.Stream.Incarnation())
			}
		}
	}
	return incarnations
}

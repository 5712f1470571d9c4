package stream

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// Position says which record comes next: [Earliest], [Latest], an RFC 3339 time, an offset of a
// commit-stream in decimal, or an entry id of an ack-stream. One outside what is kept stands for the
// nearer end. The empty position is Earliest.
type Position string

// The ends of a stream.
const (
	Earliest Position = "earliest"
	// Latest is after every record that there is now.
	Latest Position = "latest"
)

// At is the position of the first record that is no older than t.
func At(t time.Time) Position { return Position(t.UTC().Format(time.RFC3339Nano)) }

func (p Position) time() (time.Time, bool) {
	t, err := time.Parse(time.RFC3339, string(p))
	if cmp.Or(p, Earliest) == Earliest || t.Unix() < 0 {
		t = time.Unix(0, 0)
	}
	return t, err == nil || cmp.Or(p, Earliest) == Earliest
}

func (p Position) refuse(third string) error {
	return fault.New(fault.Invalid, "position is %.64q; use earliest, latest, %s, or a time such as 2026-01-31T09:00:00Z", p, third)
}

// offsets returns the position on each partition of a commit-stream.
func (p Position) offsets(ctx context.Context, o open) ([]int64, error) {
	at, isTime := p.time()
	offset, err := strconv.ParseUint(string(p), 10, 63)
	if p == Latest {
		offset = 1<<63 - 1
	} else if !isTime && err != nil {
		return nil, p.refuse("an offset")
	}
	extents, err := o.log.Extents(ctx, o.Stream)
	offsets := make([]int64, len(extents))
	if err == nil && at.Unix() > 0 {
		offsets, err = o.log.OffsetsAt(ctx, o.Stream, at)
	}
	for i := range min(len(extents), len(offsets)) {
		offsets[i] = min(max(offsets[i], int64(offset), extents[i].First), extents[i].End)
	}
	return offsets, err
}

// after returns the id of an ack-stream past which the position is.
func (p Position) after(ctx context.Context, o open) (driver.EntryID, error) {
	at, isTime := p.time()
	id, isID := driver.ParseEntryID(string(p))
	if !isTime && !isID && p != Latest {
		return id, p.refuse("an entry's id")
	}
	_, last, err := o.acks.Span(ctx, o.Stream)
	if id = id.Previous(); isTime && err == nil {
		id, err = o.acks.Before(ctx, o.Stream, at)
	}
	if p == Latest || id.Compare(last) > 0 {
		id = last
	}
	return id, err
}

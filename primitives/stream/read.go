package stream

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/wire"
)

// ReadRequest asks for records without a group.
type ReadRequest struct {
	Stream string        `json:"stream"`
	From   Position      `json:"from,omitempty" doc:"Where to begin, without a cursor: earliest (the default), latest, an RFC 3339 time, an offset or an entry's id."`
	Cursor string        `json:"cursor,omitempty" doc:"From the read before."`
	Max    int           `json:"max,omitempty" doc:"The most records to return; 100 unless given."`
	Wait   wire.Duration `json:"wait,omitempty" doc:"How long to wait for a record if there is none; five minutes at most."`
}

// ReadResult is the answer of [Handle.Read].
type ReadResult struct {
	Records []Record `json:"records" doc:"In order within each partition."`
	Cursor  string   `json:"cursor" doc:"Asks for what follows. It is there at the end too."`
}

// cursor is a reader's place in one incarnation of a stream.
type cursor struct {
	Stream  int64          `json:"s"`
	Offsets []int64        `json:"o,omitempty"`
	After   driver.EntryID `json:"a,omitzero"`
}

func (r ReadRequest) cursor(ctx context.Context, o open) (c cursor, err error) {
	switch c.Stream = o.ID; {
	case r.Cursor != "":
		text, _ := base64.RawURLEncoding.DecodeString(r.Cursor[:min(len(r.Cursor), 64<<10)])
		if json.Unmarshal(text, &c) != nil || c.Stream != o.ID {
			err = fault.New(fault.Invalid, "the cursor is not from this stream: pass the one that its last read returned, or none to start again")
		}
	case o.Acked:
		c.After, err = r.From.after(ctx, o)
	default:
		c.Offsets, err = r.From.offsets(ctx, o)
	}
	return c, err
}

// Read returns records of either model, and changes nothing.
func (h *Handle) Read(ctx context.Context, r ReadRequest) (ReadResult, error) {
	return with(ctx, h, "read", r.Stream, "", h.checkRead(r.Max, r.Wait), func(ctx context.Context, o open) (ReadResult, error) {
		c, err := r.cursor(ctx, o)
		if err != nil {
			return ReadResult{}, err
		}
		var records []driver.StreamRecord
		err = h.await(ctx, o, r.Wait, func() (_ bool, err error) {
			records, err = h.charged(ctx, h.most(r.Max), func() ([]driver.StreamRecord, error) {
				if o.Acked {
					return h.readEntries(ctx, o, &c, h.most(r.Max))
				}
				return h.readPartitions(ctx, o, &c, h.most(r.Max))
			})
			return len(records) > 0, err
		})
		return ReadResult{h.recordsOf(o.Stream, records), base64.RawURLEncoding.EncodeToString(driver.Document{Value: c}.Bytes())}, err
	})
}

// charged runs a read of so many records at its caller's expense.
func (h *Handle) charged(ctx context.Context, records int, read func() ([]driver.StreamRecord, error)) ([]driver.StreamRecord, error) {
	largest := int64(h.limits.PayloadBytes + h.limits.MetadataBytes)
	most := min(int64(records)*largest, int64(h.limits.BatchBytes)+largest)
	return meter.Read(ctx, most, func(r *driver.StreamRecord) int { return r.Size() }, read)
}

func (h *Handle) readEntries(ctx context.Context, o open, c *cursor, most int) ([]driver.StreamRecord, error) {
	records, err := o.acks.Range(ctx, o.Stream, c.After, most, h.limits.BatchBytes)
	if len(records) > 0 {
		c.After = records[len(records)-1].Entry
	}
	return records, err
}

// readPartitions begins at any partition, so that a busy one cannot hide the others.
func (h *Handle) readPartitions(ctx context.Context, o open, c *cursor, most int) (records []driver.StreamRecord, err error) {
	extents, err := o.log.Extents(ctx, o.Stream)
	if err != nil {
		return nil, err
	}
	c.Offsets = append(c.Offsets, make([]int64, max(len(extents)-len(c.Offsets), 0))...)
	room := h.limits.BatchBytes
	for _, partition := range rand.Perm(len(extents)) {
		from := max(c.Offsets[partition], extents[partition].First)
		if from >= extents[partition].End || len(records) == most || room <= 0 {
			continue
		}
		fetched, err := o.log.Fetch(ctx, o.Stream, driver.Fetch{Partition: partition, From: from, Max: most - len(records), Bytes: room})
		if err != nil {
			return nil, err
		}
		for _, record := range fetched.Records {
			records, room = append(records, record), room-record.Size()
		}
		c.Offsets[partition] = fetched.Next
	}
	return records, nil
}

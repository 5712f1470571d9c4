package transfer

import (
	"fmt"

	"github.com/kilnhost/kiln/internal/archive"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/primitives/wire"
)

func (e *exporter) streams() error {
	streams, err := gather(e.rows, `SELECT spec FROM kiln.streams WHERE tenant = $1 ORDER BY name`, []any{e.tenant},
		func(s *driver.Stream) []any { return []any{&driver.Document{Value: s}} })
	if err != nil {
		return err
	}
	for _, s := range streams {
		if f := fault.From(e.stream(&s)); f != nil {
			return fault.Wrap(f.Code, f.Cause, "stream %q: %s", s.Name, f.Message)
		}
	}
	return nil
}

func (e *exporter) stream(s *driver.Stream) error {
	groups, err := gather(e.rows, `SELECT name, state FROM kiln.stream_groups WHERE stream = $1 ORDER BY name`, []any{s.ID},
		func(g *driver.Group) []any { return []any{&g.Name, &driver.Document{Value: g}} })
	if err != nil {
		return err
	}
	heads, err := gather(e.rows, `SELECT first_offset, next_offset FROM kiln.stream_heads WHERE stream = $1 ORDER BY partition`, []any{s.ID},
		func(h *driver.Extent) []any { return []any{&h.First, &h.End} })
	switch {
	case err != nil:
		return err
	case s.Backend == driver.InStore:
		return e.storedStream(s, heads, groups)
	case s.Bound:
		return e.boundStream(s, groups)
	case heads[0].First < heads[0].End:
		return fault.New(fault.Unavailable, "some of its records have yet to reach %s; export again when `kiln stream depth` shows none unsent", s.Backend)
	}
	return e.remoteStream(s, groups)
}

// boundStream is only noted: an archive must not be able to name a topic for its tenant to read.
func (e *exporter) boundStream(s *driver.Stream, groups []driver.Group) error {
	offsets := ""
	for _, g := range groups {
		offsets += fmt.Sprintf(" Group %q", g.Name)
		if !s.Acked {
			offsets += " was at the offsets"
			for _, place := range g.Places {
				offsets += fmt.Sprint(" ", place.Next)
			}
		} else {
			offsets += " must be made again"
		}
		offsets += "."
	}
	return e.out.Note("Stream %q is left out, because it is bound to %q in %s. Bind it again with `kiln stream bind`.%s", s.Name, s.Remote, s.Backend, offsets)
}

func (e *exporter) definition(s *driver.Stream, partitions int) error {
	model := stream.CommitModel
	if s.Acked {
		model = stream.AckModel
	}
	return e.out.Write(&archive.Stream{
		Name: s.Name, ID: s.ID, Model: string(model), Partitions: partitions, MaxAge: wire.Duration(s.MaxAge), MaxBytes: s.MaxBytes, CreatedAt: s.CreatedAt,
	})
}

func (e *exporter) record(s *driver.Stream, r *driver.StreamRecord) error {
	envelope := driver.Decode[driver.Envelope](r.Envelope)
	record := archive.Record{Time: r.Time, EventID: r.EventID, Key: r.Key, Payload: r.Payload, Metadata: envelope.Metadata, Trace: envelope.Trace}
	if r.EventID == "" {
		record.MessageID = s.MessageID(r)
	}
	return e.out.Write(&record)
}

// groupOf leaves out the members, which join again.
func groupOf(g *driver.Group, partitions int) *archive.Group {
	group := &archive.Group{Name: g.Name, Generation: g.Generation, Start: int64(g.Start.Major), Places: make([]archive.Place, partitions)}
	for i, place := range g.Places[:min(len(g.Places), partitions)] {
		group.Places[i] = archive.Place{Next: place.Next, Paused: place.Paused, Lost: place.Lost}
	}
	return group
}

func (e *exporter) storedStream(s *driver.Stream, heads []driver.Extent, groups []driver.Group) error {
	if err := e.definition(s, len(heads)); err != nil {
		return err
	}
	for partition, head := range heads {
		r := driver.StreamRecord{Partition: partition}
		err := inTurn(func() error { return e.out.Write(&archive.Partition{First: head.First}) }, func() error {
			return e.rows(`SELECT at_offset, appended_at, event_id, key, envelope, payload FROM kiln.stream_records WHERE stream = $1 AND partition = $2 ORDER BY at_offset`,
				[]any{s.ID, partition}, []any{&r.Offset, &r.Time, &r.EventID, &r.Key, &r.Envelope, &r.Payload}, func() error {
					if head.First++; r.Offset != head.First-1 {
						return fault.New(fault.Precondition, "partition %d has no record at offset %d", partition, head.First-1)
					}
					if s.Acked {
						r.Entry = rules.EntryAt(r.Offset)
					}
					return e.record(s, &r)
				})
		})
		if err != nil {
			return err
		}
	}
	for _, g := range groups {
		var p archive.Pending
		err := inTurn(func() error { return e.out.Write(groupOf(&g, len(heads))) }, func() error {
			return e.rows(`SELECT number - 1, consumer, deliveries, delivered_at FROM kiln.stream_pending WHERE stream = $1 AND group_name = $2 ORDER BY number`,
				[]any{s.ID, g.Name}, []any{&p.Offset, &p.Consumer, &p.Deliveries, &p.DeliveredAt}, func() error { return e.out.Write(&p) })
		})
		if err != nil {
			return err
		}
	}
	return nil
}

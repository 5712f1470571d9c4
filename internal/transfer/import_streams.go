package transfer

import (
	"cmp"
	"time"

	"github.com/kilnhost/kiln/internal/archive"
	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
	"github.com/kilnhost/kiln/primitives/stream"
)

func (im *importer) streams() error {
	another := tally("streams", im.limits.Stream.Streams)
	return each(im, func(a *archive.Stream) error {
		s := &driver.Stream{
			Tenant: im.tenant.Name, Name: a.Name, ID: a.ID, Acked: a.Model == string(stream.AckModel), Partitions: a.Partitions,
			Backend: driver.InStore, MaxAge: a.MaxAge.Std(), MaxBytes: a.MaxBytes, CreatedAt: a.CreatedAt,
		}
		if err := cmp.Or(another(), name("name", s.Name, stream.MaxNameBytes), within("partitions", s.Partitions, 1, im.limits.Stream.Partitions),
			require(s.Acked && s.Partitions == 1 || a.Model == string(stream.CommitModel), "model is neither commit, nor ack with one partition"),
			within("max_age", s.MaxAge, 0, 101*365*24*time.Hour), within("max_bytes", s.MaxBytes, 0, 1<<63-1),
		); err != nil {
			return err
		}
		var ends []int64
		return inTurn(func() error { return im.define(s) }, func() error {
			return each(im, func(p *archive.Partition) error {
				end, err := im.partition(s, len(ends), p.First)
				ends = append(ends, end)
				return err
			})
		}, func() error {
			return require(len(ends) == s.Partitions, "it has fewer partitions than it says")
		}, func() error { return im.groups(s, ends) })
	})
}

// define keeps the stream's id, and so its records' message ids, unless the store has it already.
func (im *importer) define(s *driver.Stream) error {
	taken := s.ID <= 0
	err := inTurn(im.flush, func() error {
		return im.store().Snapshot(im.ctx, func(rows control.Snapshot) error {
			found, err := gather(rows, `SELECT 1 FROM kiln.stream_heads WHERE stream = $1 LIMIT 1`, []any{s.ID}, only[int])
			taken = taken || len(found) > 0
			return err
		})
	})
	if err != nil {
		return err
	}
	if taken {
		s.ID = driver.NewToken()
	}
	return im.add(`INSERT INTO kiln.streams (tenant, name, stream, spec) VALUES ($1, $2, $3, $4)`, s.Name, s.ID, driver.Document{Value: s}.Bytes())
}

// partition returns its end. Every batch also moves the head, since retention may sweep meanwhile.
func (im *importer) partition(s *driver.Stream, partition int, first int64) (next int64, err error) {
	if err := cmp.Or(within("first", first, 0, maxNumber), require(partition < s.Partitions, "its stream has no more partitions")); err != nil {
		return 0, err
	}
	if err := im.add(`INSERT INTO kiln.stream_heads (tenant, stream, partition, first_offset, next_offset) VALUES ($1, $2, $3, $4, $4)`, s.ID, partition, first); err != nil {
		return 0, err
	}
	var bytes int64
	next, im.closing = first, func() control.Statement {
		return control.Statement{SQL: `UPDATE kiln.stream_heads SET next_offset = $3, bytes = $4 WHERE stream = $1 AND partition = $2`, Args: []any{s.ID, partition, next, bytes}}
	}
	limits := im.limits.Stream
	err = each(im, func(a *archive.Record) error {
		if err := cmp.Or(size("payload", len(a.Payload), limits.PayloadBytes), size("key", len(a.Key), stream.MaxKeyBytes),
			text("event_id", a.EventID, stream.MaxNameBytes), text("message_id", a.MessageID, stream.MaxNameBytes),
			pairs("metadata", a.Metadata, limits.MetadataBytes+kilnsShare), pairs("trace", a.Trace, maxTraceBytes)); err != nil {
			return err
		}
		r := driver.StreamRecord{Partition: partition, Offset: next, EventID: a.EventID, Key: a.Key, Payload: a.Payload, Envelope: driver.Envelope{Metadata: a.Metadata, Trace: a.Trace}.Encode()}
		if s.Acked {
			r.Entry = rules.EntryAt(next)
		}
		if r.EventID == "" && s.MessageID(&r) != a.MessageID { // Inboxes must still know it.
			r.EventID = a.MessageID
		}
		position := bytes
		next, bytes = next+1, bytes+int64(r.Size())
		return im.add(`
			INSERT INTO kiln.stream_records (tenant, stream, partition, at_offset, position, appended_at, event_id, key, envelope, payload)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`, s.ID, partition, r.Offset, position, a.Time, r.EventID, r.Key, r.Envelope, r.Payload)
	})
	head := im.closing()
	if im.closing = nil; err != nil {
		return 0, err
	}
	return next, im.queue(head)
}

func (im *importer) groups(s *driver.Stream, ends []int64) error {
	another := tally("groups", im.limits.Stream.Groups)
	return each(im, func(a *archive.Group) error {
		if err := cmp.Or(another(), name("name", a.Name, stream.MaxNameBytes), require(a.Generation != 0, "generation is 0"),
			within("start", a.Start, 0, maxNumber), require(len(a.Places) == len(ends), "it does not have a place on each partition")); err != nil {
			return err
		}
		g := driver.Group{Generation: a.Generation, Start: driver.EntryID{Major: uint64(a.Start)}}
		for _, p := range a.Places {
			if err := cmp.Or(within("next", p.Next, 0, maxNumber), within("lost", p.Lost, 0, maxNumber), text("paused", p.Paused, maxReasonBytes)); err != nil {
				return err
			}
			g.Places = append(g.Places, driver.Place{Next: p.Next, Paused: p.Paused, Lost: p.Lost})
		}
		if err := im.add(`INSERT INTO kiln.stream_groups (tenant, stream, name, state) VALUES ($1, $2, $3, $4)`, s.ID, a.Name, driver.Document{Value: g}.Bytes()); err != nil {
			return err
		}
		return each(im, func(p *archive.Pending) error {
			if err := cmp.Or(require(s.Acked, "a commit-stream has no pending entries"), within("offset", p.Offset, 0, ends[0]-1),
				text("consumer", p.Consumer, stream.MaxNameBytes), within("deliveries", p.Deliveries, 0, 1<<30)); err != nil {
				return err
			}
			return im.add(`INSERT INTO kiln.stream_pending (tenant, stream, group_name, number, delivered_at, deliveries, consumer) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
				s.ID, a.Name, p.Offset+1, p.DeliveredAt, p.Deliveries, p.Consumer)
		})
	})
}

package transfer

import (
	"time"

	"github.com/kilnhost/kiln/internal/archive"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/kafka"
	"github.com/kilnhost/kiln/internal/redis"
	"github.com/kilnhost/kiln/primitives/fault"
)

// A read of Redis or Kafka takes at most so many records and bytes.
const fetchRecords, fetchBytes = 500, 4 << 20

// remoteStream copies the records, so that the new tenant shares no key or topic with the old one, whose
// deletion would remove it. They are numbered afresh, without gaps, and the groups' places with them.
func (e *exporter) remoteStream(s *driver.Stream, groups []driver.Group) error {
	switch {
	case s.Backend == driver.InRedis && e.Streams.Redis != "":
		client, err := redis.Open(e.Streams.Redis, e.Logger)
		if err != nil {
			return err
		}
		defer client.Close()
		return e.ackLog(client, s, groups)
	case s.Backend == driver.InKafka && len(e.Streams.Kafka.Brokers) > 0:
		client, err := kafka.Open(kafka.Config(e.Streams.Kafka), e.Backend.Limits().Stream.PayloadBytes)
		if err != nil {
			return err
		}
		defer client.Close()
		return e.commitLog(client, s, groups)
	}
	return fault.New(fault.NotConfigured, "it is kept in %s, and this host was started without --%[1]s", s.Backend)
}

func (e *exporter) commitLog(log driver.Log, s *driver.Stream, groups []driver.Group) error {
	extents, err := log.Extents(e.ctx, s)
	if err != nil {
		return err
	}
	if err := inTurn(func() error {
		return e.out.Note("Stream %q is copied from Kafka, and will be kept in the store. There a key may belong to another partition, so let its groups catch up before appending.", s.Name)
	}, func() error { return e.definition(s, len(extents)) }); err != nil {
		return err
	}
	before, after := make([]*archive.Group, len(groups)), make([]*archive.Group, len(groups))
	for i := range groups {
		before[i], after[i] = groupOf(&groups[i], len(extents)), groupOf(&groups[i], len(extents))
	}
	for partition, extent := range extents {
		if err := e.out.Write(&archive.Partition{First: extent.First}); err != nil {
			return err
		}
		for _, g := range after {
			g.Places[partition].Next = min(g.Places[partition].Next, extent.First)
		}
		for from := extent.First; from < extent.End; {
			fetched, err := log.Fetch(e.ctx, s, driver.Fetch{Partition: partition, From: from, Max: fetchRecords, Bytes: fetchBytes})
			if err != nil {
				return err
			} else if fetched.Next <= from {
				return fault.New(fault.Unavailable, "Kafka returns nothing at offset %d of partition %d; export again", from, partition)
			}
			for _, r := range fetched.Records {
				for i, g := range after {
					if r.Offset < before[i].Places[partition].Next {
						g.Places[partition].Next++
					}
				}
				if err := e.record(s, &r); err != nil {
					return err
				}
			}
			from = fetched.Next
		}
	}
	for _, g := range after {
		if err := e.out.Write(g); err != nil {
			return err
		}
	}
	return nil
}

// ackLog holds the pending entries in memory. It asks for the backlog after the length, so an entry that
// is added meanwhile can only make a group start earlier.
func (e *exporter) ackLog(log driver.AckLog, s *driver.Stream, groups []driver.Group) error {
	length, last, err := log.Span(e.ctx, s)
	if err != nil {
		return err
	}
	copies, pending, offsets := make([]*archive.Group, len(groups)), make([][]driver.Pending, len(groups)), map[driver.EntryID]int64{}
	for i := range groups {
		backlog, err := log.Backlog(e.ctx, s, &groups[i])
		for after, more := (driver.EntryID{}), err == nil; more; {
			var page []driver.Pending
			page, err = log.Pending(e.ctx, s, &groups[i], driver.PendingFilter{After: after, Limit: fetchRecords})
			for _, p := range page {
				after, offsets[p.Entry], pending[i] = p.Entry, -1, append(pending[i], p)
			}
			more = len(page) > 0
		}
		if err != nil {
			return err
		}
		copies[i] = groupOf(&groups[i], 1)
		copies[i].Start, copies[i].Places[0].Next = 0, max(length-backlog.Undelivered, 0)
	}
	now := time.Now().UTC()
	err = inTurn(
		func() error {
			return e.out.Note("Stream %q is copied from Redis, and will be kept in the store, where its entries have other ids.", s.Name)
		},
		func() error { return e.definition(s, 1) },
		func() error { return e.out.Write(&archive.Partition{}) },
		func() error {
			return e.eachEntry(log, s, last, length, func(offset int64, r *driver.StreamRecord) error {
				if _, isPending := offsets[r.Entry]; isPending {
					offsets[r.Entry] = offset
				}
				for i := range groups {
					if r.Entry.Compare(groups[i].Start) <= 0 {
						copies[i].Start++
					}
				}
				return e.record(s, r)
			})
		})
	for i := 0; i < len(copies) && err == nil; i++ {
		err = e.out.Write(copies[i])
		for _, p := range pending[i] {
			if offset := offsets[p.Entry]; err == nil && offset >= 0 && offset < copies[i].Places[0].Next {
				err = e.out.Write(&archive.Pending{Offset: offset, Consumer: p.Consumer, Deliveries: p.Deliveries, DeliveredAt: now.Add(-p.Idle)})
			}
		}
	}
	return err
}

// eachEntry visits the entries up to last, and fails unless there are length of them.
func (e *exporter) eachEntry(log driver.AckLog, s *driver.Stream, last driver.EntryID, length int64, visit func(int64, *driver.StreamRecord) error) error {
	for offset, after := int64(0), (driver.EntryID{}); offset < length; {
		records, err := log.Range(e.ctx, s, after, int(min(fetchRecords, length-offset)), fetchBytes)
		if err != nil {
			return err
		} else if len(records) == 0 || records[len(records)-1].Entry.Compare(last) > 0 {
			return fault.New(fault.Unavailable, "entries were trimmed while it was being copied; export again")
		}
		for _, r := range records {
			if err := visit(offset, &r); err != nil {
				return err
			}
			offset, after = offset+1, r.Entry
		}
	}
	return nil
}

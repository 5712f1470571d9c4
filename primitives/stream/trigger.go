package stream

import (
	"context"
	"slices"
	"strings"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
)

// This file has what a host needs to leave [[stream]] triggers asleep until they have work. It is for
// Kiln's own host, and no part of the compatible API.

// Listener hears of changes to all tenants' streams. Its functions must not block.
type Listener struct {
	// Changed is called when a stream has gained records, or one of its groups has changed.
	Changed func(incarnation string)
	// Defined is called when a stream has been made or deleted.
	Defined func(tenant, name string)
	// Resync is called when some of the above may have been missed. They can be missed without it too.
	Resync func()
}

// Listen calls the listener until stop is called. It is for Kiln's own host.
func (s *Service) Listen(listener Listener) (stop func()) {
	stopChanges := s.env.Store.Listen(driver.StreamChannel, listener.Changed, listener.Resync)
	stopDefinitions := s.env.Store.Listen(definedChannel, func(payload string) {
		tenant, name, _ := strings.Cut(payload, " ")
		listener.Defined(tenant, name)
	}, nil)
	return func() {
		stopChanges()
		stopDefinitions()
	}
}

// Progress is what a group has left to do. It is for Kiln's own host.
type Progress struct {
	// Incarnation is what [Listener.Changed] calls the stream.
	Incarnation string
	Model       Model
	// Remote is set if the records are in Redis or Kafka, and Bound if they are somebody else's there.
	Remote, Bound bool
	Inbox         string
	// Partitions has one element for an ack-stream.
	Partitions []PartitionProgress
}

// PartitionProgress is a group's state on one partition. It is for Kiln's own host.
type PartitionProgress struct {
	// Behind is set if there are records that the group has not finished with, and the partition is not paused.
	Behind bool
	Paused string
	// The rest is for a commit-stream. Member is empty if nobody has a lease on the partition.
	Member           string
	Epoch, Next, End int64
}

// Inspect reads a group's progress, and changes nothing. It is for Kiln's own host.
func (h *Handle) Inspect(ctx context.Context, name GroupName) (Progress, error) {
	return with(ctx, h, "inspect", name.Stream, "", name.check(), func(ctx context.Context, o open) (Progress, error) {
		g, now, err := h.readGroup(ctx, o, name.Group)
		if err != nil {
			return Progress{}, err
		}
		progress := Progress{
			Incarnation: o.Incarnation(), Model: modelOf(o.Stream), Remote: o.remote != nil, Bound: o.Bound, Inbox: inboxOf(o, g),
		}
		if o.Acked {
			behind, err := hasEntries(ctx, o, g)
			progress.Partitions = []PartitionProgress{{Behind: behind, Paused: g.Places[0].Paused}}
			return progress, err
		}
		extents, err := o.log.Extents(ctx, o.Stream)
		widen(g, len(extents))
		for partition, extent := range extents {
			place := g.Places[partition]
			p := PartitionProgress{Paused: place.Paused, Epoch: place.Epoch, Next: place.Next, End: extent.End}
			p.Behind = p.Paused == "" && p.Next != p.End
			if g.Members[place.Owner].After(now) {
				p.Member = place.Owner
			}
			progress.Partitions = append(progress.Partitions, p)
		}
		return progress, err
	})
}

// hasEntries reports whether a group of an ack-stream is running, and has entries to read or to acknowledge.
func hasEntries(ctx context.Context, o open, g *driver.Group) (bool, error) {
	if g.Places[0].Paused != "" {
		return false, nil
	}
	if o.remote == nil {
		// This needs no lock on the group, and also finds entries that expired unread, which a read counts as lost.
		_, last, err := o.acks.Span(ctx, o.Stream)
		if err != nil {
			return false, err
		}
		if last.Compare(rules.EntryAt(g.Places[0].Next-1)) > 0 && last.Compare(g.Start) > 0 {
			return true, nil
		}
	}
	backlog, err := o.acks.Backlog(ctx, o.Stream, g)
	return backlog.Undelivered+backlog.Pending > 0, err
}

// Redelivery is the answer of [Handle.Redeliver].
type Redelivery struct {
	Delivery
	// Paused is set if there are no records because the group is paused.
	Paused bool
}

// Redeliver returns the first entries that are pending for a consumer, and restarts their idle time. It
// lets a consumer drop a batch from memory and take it up again. It is for Kiln's own host.
func (h *Handle) Redeliver(ctx context.Context, name GroupName, consumer string, most int) (Redelivery, error) {
	return with(ctx, h, "redeliver", name.Stream, AckModel, name.check(), func(ctx context.Context, o open) (Redelivery, error) {
		paused := true
		// Only a group that is running is read.
		own := func(ctx context.Context, _ *driver.Stream, g *driver.Group, ask driver.Delivery) (driver.Delivered, error) {
			paused = false
			records, err := ownEntries(ctx, o, g, ask)
			return driver.Delivered{Records: records}, err
		}
		delivery, err := h.deliver(ctx, o, name.Group, own, driver.Delivery{Consumer: consumer, Max: most})
		return Redelivery{delivery, paused}, err
	})
}

// ownEntries leaves entries that have been trimmed pending, for a claim to count as lost.
func ownEntries(ctx context.Context, o open, g *driver.Group, ask driver.Delivery) ([]driver.StreamRecord, error) {
	pending, err := o.acks.Pending(ctx, o.Stream, g, driver.PendingFilter{Consumer: ask.Consumer, Limit: ask.Max})
	if err != nil {
		return nil, err
	}
	var records []driver.StreamRecord
	var ids []driver.EntryID
	// A batch that was claimed can have other entries between its own, so it may take several reads.
	for room := ask.Bytes; len(pending) > 0 && room > 0; {
		found, err := o.acks.Range(ctx, o.Stream, pending[0].Entry.Previous(), len(pending), room)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			break
		}
		for _, record := range found {
			at, own := slices.BinarySearchFunc(pending, record.Entry, func(p driver.Pending, id driver.EntryID) int {
				return p.Entry.Compare(id)
			})
			pending = pending[at:]
			if own {
				record.Deliveries = pending[0].Deliveries
				records, ids, pending = append(records, record), append(ids, record.Entry), pending[1:]
				room -= record.Size()
			}
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	touched, err := o.acks.Touch(ctx, o.Stream, g, ask.Consumer, ids)
	if err != nil || touched < len(ids) { // Another consumer has claimed some meanwhile, and will claim the rest.
		return nil, err
	}
	return records, nil
}

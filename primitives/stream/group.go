package stream

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// maxReasonBytes is the length at which the reason for a pause or a dead letter is cut.
const maxReasonBytes = 1024

// placeBytes is about what a group's state takes for each partition.
const placeBytes = 64

// GroupName names a group of a stream.
type GroupName struct {
	Stream string `json:"stream"`
	Group  string `json:"group"`
}

func (n GroupName) check() error { return scope.Name("group", n.Group, MaxNameBytes) }

// inboxOf is the consumer's name under which a group's inbox rows are kept.
func inboxOf(o open, g *driver.Group) string {
	return fmt.Sprintf("%s/%s@%x", o.Name, g.Name, g.Generation)
}

func (h *Handle) readGroup(ctx context.Context, o open, name string) (*driver.Group, time.Time, error) {
	groups, now, err := h.store.ListGroups(ctx, o.Stream, name, 1)
	if err != nil {
		return nil, now, err
	}
	if len(groups) == 0 || groups[0].Name != name {
		return nil, now, driver.NoGroup(o.Name, name)
	}
	return &groups[0], now, nil
}

// changeGroup changes a group that exists. Change may run again.
func (h *Handle) changeGroup(ctx context.Context, o open, name string, change func(*driver.Group, time.Time) error) error {
	return h.store.ChangeGroup(ctx, o.Stream, name, func(tx driver.GroupTx, g *driver.Group) error {
		if !g.Exists() {
			return driver.NoGroup(o.Name, name)
		}
		return change(g, tx.Now())
	})
}

// CreateGroupRequest describes a new group.
type CreateGroupRequest struct {
	GroupName
	Start Position `json:"start,omitempty" doc:"Earliest (the default), latest, an RFC 3339 time, an offset or an entry's id."`
}

// CreateGroupResult is the answer of [Handle.CreateGroup].
type CreateGroupResult struct {
	Created bool `json:"created" doc:"False if the group was there already. It then stays where it is."`
}

// CreateGroup makes a group. Its start is worked out and stored now, for every partition.
func (h *Handle) CreateGroup(ctx context.Context, r CreateGroupRequest) (CreateGroupResult, error) {
	return with(ctx, h, "create_group", r.Stream, "", r.check(), func(ctx context.Context, o open) (result CreateGroupResult, err error) {
		others, _, err := h.store.ListGroups(ctx, o.Stream, "", h.limits.Groups)
		if err != nil {
			return result, err
		}
		if slices.ContainsFunc(others, func(g driver.Group) bool { return g.Name == r.Group }) {
			return result, scope.Admit(ctx, admission.Growth{})
		}
		if len(others) == h.limits.Groups {
			return result, fault.New(fault.Limit, "stream %q has %d groups, which is the limit; delete one first", o.Name, len(others))
		}
		if err := scope.Admit(ctx, admission.Rows(1, len(r.Group)+o.Partitions*placeBytes)); err != nil {
			return result, err
		}
		made, offsets := driver.Group{Name: r.Group, Generation: driver.NewToken()}, []int64{0}
		if !o.Acked {
			offsets, err = r.Start.offsets(ctx, o)
		} else if made.Start, err = r.Start.after(ctx, o); err == nil {
			err = o.acks.Open(ctx, o.Stream, &made)
		}
		if err != nil {
			return result, err
		}
		for _, offset := range offsets {
			made.Places = append(made.Places, driver.Place{Next: offset})
		}
		err = h.store.ChangeGroup(ctx, o.Stream, r.Group, func(_ driver.GroupTx, g *driver.Group) error {
			if result.Created = !g.Exists(); result.Created {
				*g = made
			}
			return nil
		})
		return result, err
	})
}

// DeleteGroup removes a group with its positions and pending entries.
func (h *Handle) DeleteGroup(ctx context.Context, name GroupName) error {
	return act(ctx, h, "delete_group", name.Stream, "", name.check(), func(ctx context.Context, o open) error {
		defer h.service.announce(o.Stream)
		if o.Acked {
			if err := o.acks.Forget(ctx, o.Stream, &driver.Group{Name: name.Group}); err != nil {
				return err
			}
		}
		return h.changeGroup(ctx, o, name.Group, func(g *driver.Group, _ time.Time) error {
			g.Generation = 0
			return nil
		})
	})
}

// places returns the partitions that a request means: one, or all.
func places(g *driver.Group, partition *int) (first, end int, err error) {
	if partition == nil {
		return 0, len(g.Places), nil
	}
	return *partition, *partition + 1, scope.Count("partition", *partition, len(g.Places)-1)
}

// ResetRequest moves a group.
type ResetRequest struct {
	GroupName
	To        Position `json:"to" doc:"Earliest, latest, an RFC 3339 time, an offset or an entry's id. A group of an ack-stream goes no further back than where it began."`
	Partition *int     `json:"partition,omitempty" doc:"All unless given."`
	SkipSeen  bool     `json:"skip_seen,omitempty" doc:"Keep the group's inbox, so that a [[stream]] handler gets only the records that it has not handled."`
}

// Reset moves a group, while it runs or not, and ends its pauses there. What its members had in hand
// can no longer be committed, and what was pending is forgotten.
func (h *Handle) Reset(ctx context.Context, r ResetRequest) error {
	return act(ctx, h, "reset", r.Stream, "", cmp.Or(r.check(), scope.Name("to", string(r.To), 64)), func(ctx context.Context, o open) (err error) {
		defer h.service.announce(o.Stream)
		var offsets []int64
		var after driver.EntryID
		if o.Acked {
			after, err = r.To.after(ctx, o)
		} else {
			offsets, err = r.To.offsets(ctx, o)
		}
		if err != nil {
			return err
		}
		var group driver.Group
		err = h.changeGroup(ctx, o, r.Group, func(g *driver.Group, _ time.Time) error {
			first, end, err := places(g, r.Partition)
			for partition := first; partition < end && err == nil; partition++ {
				place := &g.Places[partition]
				if place.Epoch, place.Paused = driver.NewToken(), ""; partition < len(offsets) {
					place.Next = offsets[partition]
				}
			}
			if !r.SkipSeen {
				g.Generation = driver.NewToken()
			}
			group = *g
			return err
		})
		if err != nil || !o.Acked {
			return err
		}
		// The inbox is new before any entry comes again, or the replay could be taken for a redelivery.
		return o.acks.Position(ctx, o.Stream, &group, slices.MaxFunc([]driver.EntryID{after, group.Start}, driver.EntryID.Compare))
	})
}

// PauseRequest stops or resumes deliveries to a group.
type PauseRequest struct {
	GroupName
	Partition *int   `json:"partition,omitempty" doc:"All unless given."`
	Reason    string `json:"reason,omitempty" doc:"For a pause: what lag shows."`
}

// Pause stops deliveries. Those in hand can still be acknowledged or committed.
func (h *Handle) Pause(ctx context.Context, r PauseRequest) error {
	return h.setPaused(ctx, "pause", r, scope.Printable(cmp.Or(r.Reason, "paused on request"), maxReasonBytes))
}

// Resume undoes [Handle.Pause]. A record that had used up its attempts gets them again.
func (h *Handle) Resume(ctx context.Context, r PauseRequest) error {
	return h.setPaused(ctx, "resume", r, "")
}

func (h *Handle) setPaused(ctx context.Context, operation string, r PauseRequest, reason string) error {
	return act(ctx, h, operation, r.Stream, "", r.check(), func(ctx context.Context, o open) error {
		defer h.service.announce(o.Stream)
		return h.changeGroup(ctx, o, r.Group, func(g *driver.Group, _ time.Time) error {
			first, end, err := places(g, r.Partition)
			for partition := first; partition < end && err == nil; partition++ {
				g.Places[partition].Paused = reason
			}
			return err
		})
	})
}

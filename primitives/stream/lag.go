package stream

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// LagRequest asks how far groups are behind.
type LagRequest struct {
	Stream string `json:"stream"`
	Group  string `json:"group,omitempty" doc:"Every group unless given."`
}

// LagResult is the answer of [Handle.Lag].
type LagResult struct {
	Groups []GroupLag `json:"groups"`
}

// GroupLag is how far one group is behind.
type GroupLag struct {
	Group      string         `json:"group"`
	Lag        int64          `json:"lag" doc:"The records that are not yet acknowledged or committed."`
	Inbox      string         `json:"inbox" doc:"The consumer's name in the inbox. A reset changes it."`
	Partitions []PartitionLag `json:"partitions" doc:"An ack-stream has one."`
}

// PartitionLag is a group's state on one partition.
type PartitionLag struct {
	Partition int    `json:"partition"`
	Lag       int64  `json:"lag"`
	Next      int64  `json:"next" doc:"In a commit-stream: the first offset that is not committed."`
	Pending   int64  `json:"pending,omitempty" doc:"In an ack-stream: the part of the lag that has been delivered."`
	Member    string `json:"member,omitempty" doc:"Who has the partition."`
	Paused    string `json:"paused,omitempty" doc:"Why the partition is paused, if it is."`
	Lost      int64  `json:"lost,omitempty" doc:"Records that were trimmed or expired before the group had finished with them."`
}

// Lag reports on one group or on all, and creates nothing.
func (h *Handle) Lag(ctx context.Context, r LagRequest) (LagResult, error) {
	return with(ctx, h, "lag", r.Stream, "", scope.Text("group", r.Group, MaxNameBytes), func(ctx context.Context, o open) (result LagResult, err error) {
		limit := h.limits.Groups
		if r.Group != "" {
			limit = 1
		}
		groups, now, err := h.store.ListGroups(ctx, o.Stream, r.Group, limit)
		if err == nil && r.Group != "" && (len(groups) == 0 || groups[0].Name != r.Group) {
			err = driver.NoGroup(o.Name, r.Group)
		}
		var extents []driver.Extent
		if err == nil && !o.Acked {
			extents, err = o.log.Extents(ctx, o.Stream)
		}
		result.Groups = make([]GroupLag, len(groups))
		for i := 0; i < len(groups) && err == nil; i++ {
			result.Groups[i], err = lagOf(ctx, o, &groups[i], extents, now)
		}
		return result, err
	})
}

func lagOf(ctx context.Context, o open, g *driver.Group, extents []driver.Extent, now time.Time) (GroupLag, error) {
	lag := GroupLag{Group: g.Name, Inbox: inboxOf(o, g)}
	widen(g, len(extents))
	for partition, place := range g.Places {
		p := PartitionLag{Partition: partition, Paused: place.Paused, Lost: place.Lost}
		if g.Members[place.Owner].After(now) {
			p.Member = place.Owner
		}
		if o.Acked {
			backlog, err := o.acks.Backlog(ctx, o.Stream, g)
			if err != nil {
				return lag, err
			}
			p.Lag, p.Pending = backlog.Undelivered+backlog.Pending, backlog.Pending
		} else if p.Next = place.Next; partition < len(extents) {
			p.Lag = max(extents[partition].End-max(place.Next, extents[partition].First), 0)
		}
		lag.Lag, lag.Partitions = lag.Lag+p.Lag, append(lag.Partitions, p)
	}
	return lag, nil
}

// widen gives a group a place, at the start, on each partition that its topic has gained.
func widen(g *driver.Group, partitions int) {
	g.Places = append(g.Places, make([]driver.Place, max(partitions-len(g.Places), 0))...)
}

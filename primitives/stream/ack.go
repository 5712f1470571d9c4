package stream

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// withGroup is with for an operation on a group of an ack-stream.
func withGroup[T any](ctx context.Context, h *Handle, operation string, name GroupName, refusal error, do func(context.Context, open, *driver.Group) (T, error)) (T, error) {
	return with(ctx, h, operation, name.Stream, AckModel, cmp.Or(name.check(), refusal), func(ctx context.Context, o open) (result T, err error) {
		g, _, err := h.readGroup(ctx, o, name.Group)
		if err != nil {
			return result, err
		}
		return do(ctx, o, g)
	})
}

// ReadGroupRequest asks an ack-stream for entries that a group has never had.
type ReadGroupRequest struct {
	GroupName
	Consumer string        `json:"consumer" doc:"Who the entries are pending for."`
	Max      int           `json:"max,omitempty" doc:"The most entries to return; 100 unless given."`
	Wait     wire.Duration `json:"wait,omitempty" doc:"How long to wait for an entry if there is none; five minutes at most."`
}

// Delivery is entries that are now pending for a consumer.
type Delivery struct {
	Records []Record `json:"records" doc:"In the order of their appends. None while the group is paused."`
	Inbox   string   `json:"inbox" doc:"The consumer's name under which to record them in an inbox."`
	Lost    int64    `json:"lost,omitempty" doc:"How many entries were found to have been trimmed before the group had acknowledged them."`
}

// ReadGroup gives entries to one consumer of a group. They stay pending until they are acknowledged.
func (h *Handle) ReadGroup(ctx context.Context, r ReadGroupRequest) (Delivery, error) {
	refusal := cmp.Or(r.check(), scope.Name("consumer", r.Consumer, MaxNameBytes), h.checkRead(r.Max, r.Wait))
	return with(ctx, h, "read_group", r.Stream, AckModel, refusal, func(ctx context.Context, o open) (delivery Delivery, err error) {
		err = h.await(ctx, o, r.Wait, func() (_ bool, err error) {
			delivery, err = h.deliver(ctx, o, r.Group, o.acks.Deliver, driver.Delivery{Consumer: r.Consumer, Max: r.Max})
			return len(delivery.Records) > 0 || delivery.Lost > 0, err
		})
		return delivery, err
	})
}

// ClaimRequest asks for entries that their consumers have left.
type ClaimRequest struct {
	GroupName
	Consumer string        `json:"consumer" doc:"Who takes them over."`
	MinIdle  wire.Duration `json:"min_idle" doc:"How long since an entry was last delivered or touched."`
	Max      int           `json:"max,omitempty" doc:"The most entries to return; 100 unless given."`
}

// Claim takes over pending entries that have been idle, oldest first.
func (h *Handle) Claim(ctx context.Context, r ClaimRequest) (Delivery, error) {
	refusal := cmp.Or(r.check(), scope.Name("consumer", r.Consumer, MaxNameBytes), h.checkRead(r.Max, 0), scope.Duration("min_idle", r.MinIdle, century))
	return with(ctx, h, "claim", r.Stream, AckModel, refusal, func(ctx context.Context, o open) (Delivery, error) {
		return h.deliver(ctx, o, r.Group, o.acks.Claim, driver.Delivery{Consumer: r.Consumer, Idle: r.MinIdle.Std(), Max: r.Max})
	})
}

type deliverer func(context.Context, *driver.Stream, *driver.Group, driver.Delivery) (driver.Delivered, error)

func (h *Handle) deliver(ctx context.Context, o open, group string, take deliverer, ask driver.Delivery) (Delivery, error) {
	g, _, err := h.readGroup(ctx, o, group)
	if err != nil {
		return Delivery{}, err
	}
	var delivered driver.Delivered
	if ask.Max, ask.Bytes = h.most(ask.Max), h.limits.BatchBytes; g.Places[0].Paused == "" {
		_, err = h.charged(ctx, ask.Max, func() (_ []driver.StreamRecord, err error) {
			delivered, err = take(ctx, o.Stream, g, ask)
			return delivered.Records, err
		})
		if err != nil {
			return Delivery{}, err
		}
	}
	if delivered.Lost > 0 {
		h.warnLost(ctx, o, group, delivered.Lost)
		err = h.changeGroup(ctx, o, group, func(g *driver.Group, _ time.Time) error {
			g.Places[0].Lost += delivered.Lost
			return nil
		})
	}
	if err == nil && len(delivered.Records) > 0 {
		// A reset may have come between the two, and these may be the first of its replay.
		g, _, err = h.readGroup(ctx, o, group)
	}
	if err != nil {
		return Delivery{}, err
	}
	return Delivery{Records: h.recordsOf(o.Stream, delivered.Records), Inbox: inboxOf(o, g), Lost: delivered.Lost}, nil
}

func (h *Handle) warnLost(ctx context.Context, o open, group string, lost int64) {
	h.scope.Logger.WarnContext(ctx, "records were removed before their group had handled them", "tenant", o.Tenant, "stream", o.Name, "group", group, "records", lost)
}

func (h *Handle) parseIDs(texts []string) ([]driver.EntryID, error) {
	if err := scope.Count("the number of ids", len(texts), h.limits.BatchRecords); err != nil {
		return nil, err
	}
	ids := make([]driver.EntryID, len(texts))
	for i, text := range texts {
		var ok bool
		if ids[i], ok = driver.ParseEntryID(text); !ok {
			return nil, fault.New(fault.Invalid, "%.64q is not an entry's id, such as 12-0", text)
		}
	}
	return ids, nil
}

// AckRequest says that entries have been handled.
type AckRequest struct {
	GroupName
	IDs []string `json:"ids"`
}

// Count is how many entries an operation applied to.
type Count struct {
	Entries int64 `json:"entries"`
}

// Ack ends entries' time as pending, whoever has them, and counts those that were. It can be repeated.
func (h *Handle) Ack(ctx context.Context, r AckRequest) (Count, error) {
	ids, refusal := h.parseIDs(r.IDs)
	return withGroup(ctx, h, "ack", r.GroupName, refusal, func(ctx context.Context, o open, g *driver.Group) (Count, error) {
		acked, err := o.acks.Ack(ctx, o.Stream, g, ids)
		return Count{int64(acked)}, err
	})
}

// TouchRequest says that a consumer is still at work on entries.
type TouchRequest struct {
	GroupName
	Consumer string   `json:"consumer"`
	IDs      []string `json:"ids"`
}

// Touch restarts the idle time of those entries that the consumer still has, and counts them.
func (h *Handle) Touch(ctx context.Context, r TouchRequest) (Count, error) {
	ids, refusal := h.parseIDs(r.IDs)
	return withGroup(ctx, h, "touch", r.GroupName, cmp.Or(refusal, scope.Name("consumer", r.Consumer, MaxNameBytes)), func(ctx context.Context, o open, g *driver.Group) (Count, error) {
		touched, err := o.acks.Touch(ctx, o.Stream, g, r.Consumer, ids)
		return Count{int64(touched)}, err
	})
}

// PendingRequest asks for a page of a group's pending entries.
type PendingRequest struct {
	GroupName
	Consumer string `json:"consumer,omitempty" doc:"Anyone's unless given."`
	Limit    int    `json:"limit,omitempty" doc:"The most entries in the page: 100 unless given, 1,000 at most."`
	Cursor   string `json:"cursor,omitempty" doc:"From the page before."`
}

// Pending is an entry that was delivered and is not yet acknowledged.
type Pending struct {
	ID         string        `json:"id"`
	Consumer   string        `json:"consumer"`
	Idle       wire.Duration `json:"idle"`
	Deliveries int           `json:"deliveries"`
}

// PendingResult is a page of pending entries.
type PendingResult struct {
	Entries []Pending `json:"entries"`
	Cursor  string    `json:"cursor,omitempty" doc:"Asks for the next page. Absent at the end."`
}

// Pending lists a group's pending entries in order.
func (h *Handle) Pending(ctx context.Context, r PendingRequest) (PendingResult, error) {
	page, refusal := h.scope.Page(r.Cursor, r.Limit, "pending", r.Stream, r.Group, r.Consumer)
	refusal = cmp.Or(refusal, scope.Text("consumer", r.Consumer, MaxNameBytes))
	return withGroup(ctx, h, "pending", r.GroupName, refusal, func(ctx context.Context, o open, g *driver.Group) (result PendingResult, err error) {
		after, _ := driver.ParseEntryID(page.After)
		entries, err := o.acks.Pending(ctx, o.Stream, g, driver.PendingFilter{After: after, Consumer: r.Consumer, Limit: page.Limit + 1})
		entries, result.Cursor = scope.Cut(page, entries, func(p driver.Pending) string { return p.Entry.String() })
		result.Entries = make([]Pending, len(entries))
		for i, p := range entries {
			result.Entries[i] = Pending{p.Entry.String(), p.Consumer, wire.Duration(p.Idle), p.Deliveries}
		}
		return result, err
	})
}

// TrimRequest removes an ack-stream's oldest entries, in exactly one of three ways.
type TrimRequest struct {
	Stream string   `json:"stream"`
	Acked  bool     `json:"acked,omitempty" doc:"Remove what every group has acknowledged; nothing if there is no group."`
	Keep   int64    `json:"keep,omitempty" doc:"Remove all but the newest so many, handled or not."`
	Before Position `json:"before,omitempty" doc:"Remove all before a position, handled or not."`
}

// Trim removes entries and counts them.
func (h *Handle) Trim(ctx context.Context, r TrimRequest) (Count, error) {
	var refusal error
	if r.Keep < 0 || r.Acked && r.Keep > 0 || (r.Acked || r.Keep > 0) == (r.Before != "") {
		refusal = fault.New(fault.Invalid, "give exactly one of acked, before, and a keep above 0")
	}
	return with(ctx, h, "trim", r.Stream, AckModel, refusal, func(ctx context.Context, o open) (count Count, err error) {
		through := driver.EntryID{Major: math.MaxInt64}
		switch {
		case o.Bound:
			err = fault.New(fault.Denied, "stream %q is bound to one that others use, and is theirs to trim", o.Name)
		case r.Acked:
			through, err = h.ackedByAll(ctx, o)
		case r.Before != "":
			through, err = r.Before.after(ctx, o)
		}
		if err == nil {
			count.Entries, err = o.acks.TrimEntries(ctx, o.Stream, through, r.Keep)
		}
		return count, err
	})
}

func (h *Handle) ackedByAll(ctx context.Context, o open) (through driver.EntryID, err error) {
	groups, _, err := h.store.ListGroups(ctx, o.Stream, "", math.MaxInt32)
	for i := 0; i < len(groups) && err == nil; i++ {
		var backlog driver.Backlog
		if backlog, err = o.acks.Backlog(ctx, o.Stream, &groups[i]); i == 0 || backlog.Acked.Compare(through) < 0 {
			through = backlog.Acked
		}
	}
	return through, err
}

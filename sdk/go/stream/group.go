package stream

import (
	"context"
	"iter"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// Group is a stream's consumer group. An ack-stream's has Read, Claim, Touch, Ack and Pending, and a
// commit-stream's Poll, Commit and Leave.
type Group struct{ Stream, Name string }

// Create makes the group, and returns false if it was there.
func (g Group) Create(ctx context.Context, start Position) (created bool, err error) {
	return guest.Ask(ctx, func() (bool, error) { return raw.StreamsCreateGroup(g.Stream, g.Name, string(start)) })
}

// Lag returns how many records the group has yet to acknowledge or commit.
func (g Group) Lag(ctx context.Context) (int64, error) {
	return guest.Ask(ctx, func() (int64, error) { return raw.StreamsLag(g.Stream, g.Name) })
}

func deliver(ctx context.Context, ask func() (raw.StreamsDelivery, error)) ([]Record, error) {
	delivery, err := guest.Ask(ctx, ask)
	return guest.Records(delivery.Records, delivery.Inbox), err
}

// Read returns entries that the group has never had. They stay pending until they are acknowledged.
func (g Group) Read(ctx context.Context, consumer string, most int, wait time.Duration) ([]Record, error) {
	return deliver(ctx, func() (raw.StreamsDelivery, error) {
		return raw.StreamsReadGroup(g.Stream, g.Name, consumer, guest.Count(most), wait)
	})
}

// Claim takes over pending entries that have been idle.
func (g Group) Claim(ctx context.Context, consumer string, minIdle time.Duration, most int) ([]Record, error) {
	return deliver(ctx, func() (raw.StreamsDelivery, error) {
		return raw.StreamsClaim(g.Stream, g.Name, consumer, minIdle, guest.Count(most))
	})
}

// Touch restarts the idle time of those entries that the consumer still has, and counts them.
func (g Group) Touch(ctx context.Context, consumer string, ids ...string) (int64, error) {
	return guest.Ask(ctx, func() (int64, error) { return raw.StreamsTouch(g.Stream, g.Name, consumer, ids) })
}

// Ack acknowledges entries, and counts those that were pending.
func (g Group) Ack(ctx context.Context, ids ...string) (int64, error) {
	return guest.Ask(ctx, func() (int64, error) { return raw.StreamsAck(g.Stream, g.Name, ids) })
}

// Pending is an entry that was delivered and is not yet acknowledged.
type Pending struct {
	ID, Consumer string
	Idle         time.Duration
	Deliveries   int
}

// Pending yields the group's pending entries in order. An error is the last thing yielded.
func (g Group) Pending(ctx context.Context) iter.Seq2[Pending, error] {
	return guest.Pages(func(cursor string) ([]Pending, string, error) {
		page, err := guest.Ask(ctx, func() (raw.StreamsPendingPage, error) { return raw.StreamsPending(g.Stream, g.Name, cursor, 0) })
		return raw.Map(page.Entries, func(p raw.StreamsPendingEntry) Pending { return Pending{p.ID, p.Consumer, p.Idle, int(p.Deliveries)} }), page.Cursor, err
	})
}

// Poll joins the group for a lease (30 s if 0), and returns the first uncommitted records of the
// member's partitions. What is not committed comes again.
func (g Group) Poll(ctx context.Context, member string, lease time.Duration, most int, wait time.Duration) ([]Record, error) {
	return deliver(ctx, func() (raw.StreamsDelivery, error) {
		return raw.StreamsPoll(g.Stream, g.Name, member, lease, guest.Count(most), wait)
	})
}

// Commit moves the group past records. It is kiln.ErrPrecondition if the member has lost one of their
// partitions.
func (g Group) Commit(ctx context.Context, records ...Record) error {
	return guest.Do(ctx, func() error {
		return raw.StreamsCommit(g.Stream, g.Name, raw.Map(records, func(r Record) string { return r.Receipt }))
	})
}

// Leave gives a member's partitions up at once.
func (g Group) Leave(ctx context.Context, member string) error {
	return guest.Do(ctx, func() error { return raw.StreamsLeave(g.Stream, g.Name, member) })
}

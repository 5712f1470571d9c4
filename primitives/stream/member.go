package stream

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// Member names one of the consumers among which a group of a commit-stream spreads its partitions.
type Member struct {
	GroupName
	Member string `json:"member" doc:"A name that no other live member has."`
}

func (m Member) check() error {
	return cmp.Or(m.GroupName.check(), scope.Name("member", m.Member, MaxNameBytes))
}

// JoinRequest makes a member, or says that it is alive.
type JoinRequest struct {
	Member
	Lease wire.Duration `json:"lease,omitempty" pattern:"[1-9]|^[a-z]" patternDescription:"more than zero, or left out" doc:"How long the member keeps its partitions if it is not heard from; 30s unless given."`
	Busy  []int         `json:"busy,omitempty" doc:"Partitions that it is at work on, and so will not hand over yet."`
}

func (r JoinRequest) check() error {
	return cmp.Or(r.Member.check(), scope.Lifetime("lease", r.Lease, MaxLease), scope.Count("the number of busy partitions", len(r.Busy), 10_000))
}

// Assignment is a partition that a member has.
type Assignment struct {
	Partition int    `json:"partition"`
	Next      int64  `json:"next" doc:"The first offset that is not committed."`
	Epoch     int64  `json:"epoch,string" doc:"Changes when the partition moves or the group is reset."`
	Paused    string `json:"paused,omitempty" doc:"Why the partition is paused, if it is."`
	Surplus   bool   `json:"surplus,omitempty" doc:"Another member is owed it, and gets it once it is no longer busy."`
}

// JoinResult is the answer of [Handle.Join].
type JoinResult struct {
	Assignments []Assignment `json:"assignments"`
	Inbox       string       `json:"inbox" doc:"The consumer's name under which to record the group's records in an inbox."`
}

// Join extends a member's lease and returns its share of the partitions. [Handle.Poll] does that too;
// Join is for the heartbeats of a member that is busy.
func (h *Handle) Join(ctx context.Context, r JoinRequest) (JoinResult, error) {
	return with(ctx, h, "join", r.Stream, CommitModel, r.check(), func(ctx context.Context, o open) (JoinResult, error) { return h.join(ctx, o, r) })
}

func (h *Handle) join(ctx context.Context, o open, r JoinRequest) (result JoinResult, err error) {
	var extents []driver.Extent
	if o.remote != nil {
		// A topic can gain partitions. While Kafka is down the member keeps those that it has.
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		extents, _ = o.log.Extents(ctx, o.Stream)
	}
	moved := false
	err = h.changeGroup(ctx, o, r.Group, func(g *driver.Group, now time.Time) error {
		widen(g, len(extents))
		_, known := g.Members[r.Member.Member]
		before := slices.Clone(g.Places)
		surplus := rules.Join(g, r.Member.Member, cmp.Or(r.Lease.Std(), DefaultLease), r.Busy, now)
		if len(g.Members) > MaxMembers {
			return fault.New(fault.Limit, "group %q has %d live members, which is the limit; use the same member name in every poll", r.Group, MaxMembers)
		}
		moved, result = !known || !slices.Equal(before, g.Places), JoinResult{Assignments: []Assignment{}, Inbox: inboxOf(o, g)}
		for partition, place := range g.Places {
			if place.Owner == r.Member.Member {
				result.Assignments = append(result.Assignments, Assignment{partition, place.Next, place.Epoch, place.Paused, slices.Contains(surplus, partition)})
			}
		}
		return nil
	})
	if moved && err == nil {
		h.service.announce(o.Stream)
	}
	return result, err
}

// Leave gives a member's partitions up at once.
func (h *Handle) Leave(ctx context.Context, m Member) error {
	return act(ctx, h, "leave", m.Stream, CommitModel, m.check(), func(ctx context.Context, o open) error {
		defer h.service.announce(o.Stream)
		return h.changeGroup(ctx, o, m.Group, func(g *driver.Group, _ time.Time) error {
			rules.Leave(g, m.Member)
			return nil
		})
	})
}

// receipt is an advance with its stream's id. It is no secret: the store checks the epoch.
type receipt struct{ Stream, Partition, Epoch, Next int64 }

func (r receipt) String() string {
	raw, _ := binary.Append(nil, binary.BigEndian, r) // Its size is fixed.
	return base64.RawURLEncoding.EncodeToString(raw)
}

// FetchRequest asks for the records of one assignment, from its Next on.
type FetchRequest struct {
	GroupName
	Assignment
	Max int
}

// FetchResult is the answer of [Handle.Fetch].
type FetchResult struct {
	Records []Record
	// Next is where to go on once those are committed.
	Next int64
}

// Fetch is the second half of [Handle.Poll], for a member that works on its partitions side by side.
// It commits offsets that hold no record, counting those that expired as lost.
func (h *Handle) Fetch(ctx context.Context, r FetchRequest) (FetchResult, error) {
	return with(ctx, h, "fetch", r.Stream, CommitModel, cmp.Or(r.check(), h.checkRead(r.Max, 0)), func(ctx context.Context, o open) (FetchResult, error) {
		return h.fetch(ctx, o, r.Group, r.Assignment, h.most(r.Max), h.limits.BatchBytes)
	})
}

func (h *Handle) fetch(ctx context.Context, o open, group string, a Assignment, most, bytes int) (FetchResult, error) {
	var fetched driver.Fetched
	_, err := h.charged(ctx, most, func() (_ []driver.StreamRecord, err error) {
		fetched, err = o.log.Fetch(ctx, o.Stream, driver.Fetch{Partition: a.Partition, From: a.Next, Max: most, Bytes: bytes})
		return fetched.Records, err
	})
	if err != nil {
		return FetchResult{}, err
	}
	result := FetchResult{Records: h.recordsOf(o.Stream, fetched.Records), Next: fetched.Next}
	passed := fetched.Next
	for i := range slices.Backward(result.Records) {
		result.Records[i].Receipt = receipt{Stream: o.ID, Partition: int64(a.Partition), Epoch: a.Epoch, Next: passed}.String()
		passed = result.Records[i].Offset
	}
	if fetched.Expired > 0 {
		h.warnLost(ctx, o, group, fetched.Expired)
	}
	if fetched.Expired > 0 || len(result.Records) == 0 && passed > a.Next {
		err = h.advance(ctx, o, driver.Advance{Stream: o.Stream, Group: group, Partition: a.Partition, Epoch: a.Epoch, Next: passed, Lost: fetched.Expired})
	}
	return result, err
}

func (h *Handle) advance(ctx context.Context, o open, advances ...driver.Advance) error {
	committed, err := h.store.Commit(ctx, &driver.Commit{Tenant: o.Tenant, Advances: advances})
	return cmp.Or(err, committed.Refusal)
}

// PollRequest asks a commit-stream for a member's records.
type PollRequest struct {
	Member
	Lease wire.Duration `json:"lease,omitempty" pattern:"[1-9]|^[a-z]" patternDescription:"more than zero, or left out" doc:"How long the member keeps its partitions if it is not heard from; 30s unless given."`
	Max   int           `json:"max,omitempty" doc:"The most records to return; 100 unless given."`
	Wait  wire.Duration `json:"wait,omitempty" doc:"How long to wait for a record if there is none; five minutes at most."`
}

// PollResult is the answer of [Handle.Poll].
type PollResult struct {
	JoinResult
	Records []Record `json:"records" doc:"In order within each partition."`
}

// Poll joins the group and returns the first uncommitted records of the member's partitions. What is
// not committed comes again at the next poll.
func (h *Handle) Poll(ctx context.Context, r PollRequest) (PollResult, error) {
	join := JoinRequest{Member: r.Member, Lease: r.Lease}
	return with(ctx, h, "poll", r.Stream, CommitModel, cmp.Or(join.check(), h.checkRead(r.Max, r.Wait)), func(ctx context.Context, o open) (result PollResult, err error) {
		result.Records = []Record{}
		err = h.await(ctx, o, r.Wait, func() (_ bool, err error) {
			if result.JoinResult, err = h.join(ctx, o, join); err != nil {
				return false, err
			}
			most, room := h.most(r.Max), h.limits.BatchBytes
			for _, i := range rand.Perm(len(result.Assignments)) {
				if a := result.Assignments[i]; a.Paused == "" && len(result.Records) < most && room > 0 {
					fetched, err := h.fetch(ctx, o, r.Group, a, most-len(result.Records), room)
					if err != nil {
						return false, err
					}
					for _, record := range fetched.Records {
						result.Records, room = append(result.Records, record), room-len(record.Payload)
					}
				}
			}
			return len(result.Records) > 0, nil
		})
		return result, err
	})
}

// CommitRequest says that records have been handled.
type CommitRequest struct {
	GroupName
	Receipts []string `json:"receipts" doc:"Of the last handled record of each partition; more do no harm."`
}

// Commit moves the group past records. If the member has lost one of their partitions it fails with
// fault.Precondition and moves nothing. It never moves a group back, so it can be repeated.
func (h *Handle) Commit(ctx context.Context, r CommitRequest) error {
	refusal := cmp.Or(r.check(), scope.Count("the number of receipts", len(r.Receipts), h.limits.BatchRecords))
	return act(ctx, h, "commit", r.Stream, CommitModel, refusal, func(ctx context.Context, o open) error {
		advances := make([]driver.Advance, len(r.Receipts))
		for i, text := range r.Receipts {
			var got receipt
			raw, _ := base64.RawURLEncoding.DecodeString(text[:min(len(text), 100)])
			if binary.Read(bytes.NewReader(raw), binary.BigEndian, &got) != nil || got.Stream != o.ID {
				return fault.New(fault.Precondition, "this is no receipt of stream %q; pass the one that poll returned with a record", o.Name)
			}
			advances[i] = driver.Advance{Stream: o.Stream, Group: r.Group, Partition: int(got.Partition), Epoch: got.Epoch, Next: got.Next}
		}
		return h.advance(ctx, o, advances...)
	})
}

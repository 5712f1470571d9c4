package conformance

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/primitives/wire"
)

// AckStream runs the suite of package stream for ack-streams.
func AckStream(t *testing.T, store Store) {
	store.run(t, streamCases(stream.AckModel), map[string]func(*trial){
		"an entry is pending until it is acknowledged":     entriesStayPending,
		"each entry goes to one consumer of each group":    entriesGoToOneConsumer,
		"only idle entries are claimed":                    idleEntriesAreClaimed,
		"trimmed pending entries are cleared and counted":  trimmedEntriesAreCounted,
		"trimming by acknowledgement waits for all groups": trimWaitsForAllGroups,
		"a trimmed pending entry holds no other back":      trimmedEntriesHoldNothing,
		"a rewind stops at the group's creation":           rewindsStopAtCreation,
		"a consumer gets its own entries again":            ownEntriesAreRedelivered,
		"a paused group gets no entries":                   pausedGroupsGetNoEntries,
	})
}

func (t *trial) deliver(group stream.GroupName, consumer string, most int) []stream.Record {
	return must(t.on(1).Stream().ReadGroup(t.ctx, stream.ReadGroupRequest{GroupName: group, Consumer: consumer, Max: most})).Records
}

func (t *trial) acknowledge(group stream.GroupName, records ...stream.Record) int64 {
	request := stream.AckRequest{GroupName: group}
	for _, record := range records {
		request.IDs = append(request.IDs, record.ID)
	}
	return must(t.on(0).Stream().Ack(t.ctx, request)).Entries
}

func (t *trial) claim(consumer string, idle wire.Duration) stream.Delivery {
	return must(t.on(0).Stream().Claim(t.ctx, stream.ClaimRequest{GroupName: billing, Consumer: consumer, MinIdle: idle}))
}

func entriesStayPending(t *trial) {
	t.newStream(stream.AckModel, 0)
	t.produce("a", "b", "c", "d")
	got := t.deliver(billing, "one", 3)
	equal(t, "delivered", payloadsOf(got), "a b c")
	equal(t, "acknowledged", t.acknowledge(billing, got[1]), 1)
	equal(t, "acknowledged again", t.acknowledge(billing, got[1]), 0)
	var pending []string
	for request := (stream.PendingRequest{GroupName: billing, Limit: 1}); len(pending) == 0 || request.Cursor != ""; {
		page := must(t.on(0).Stream().Pending(t.ctx, request))
		pending, request.Cursor = append(pending, fmt.Sprint(page.Entries[0].ID, page.Entries[0].Consumer, page.Entries[0].Deliveries)), page.Cursor
	}
	equal(t, "pending", pending, []string{got[0].ID + "one1", got[2].ID + "one1"})
	equal(t, "lag", t.lag().Partitions, []stream.PartitionLag{{Lag: 3, Pending: 2}})
}

func entriesGoToOneConsumer(t *trial) {
	t.newStream(stream.AckModel, 0)
	audit := stream.GroupName{Stream: "s", Group: "audit"}
	must(t.on(0).Stream().CreateGroup(t.ctx, stream.CreateGroupRequest{GroupName: audit}))
	for range 10 {
		t.produce("a", "b", "c", "d")
	}
	var acked atomic.Int64
	equal(t, "consumers with an entry", t.race(racers, func(racer int) bool {
		got := t.deliver(billing, fmt.Sprint(racer), 1)
		acked.Add(t.acknowledge(billing, got...))
		return len(got) == 1
	}), 40)
	equal(t, "different entries", acked.Load(), 40)
	equal(t, "the other group's", len(t.deliver(audit, "one", 100)), 40)
}

func idleEntriesAreClaimed(t *trial) {
	t.newStream(stream.AckModel, 0)
	t.produce("a", "b", "c", "d")
	got := t.deliver(billing, "one", 0)
	t.acknowledge(billing, got[2])
	equal(t, "claimed early", len(t.claim("two", hour).Records), 0)
	t.outlast(moment)
	claimed := t.claim("two", moment).Records
	equal(t, "claimed", payloadsOf(claimed), "a b d")
	equal(t, "deliveries", claimed[2].Deliveries, 2)
	for consumer, want := range map[string]int64{"one": 0, "two": 2} {
		request := stream.TouchRequest{GroupName: billing, Consumer: consumer, IDs: []string{got[3].ID, got[2].ID, got[0].ID}}
		equal(t, "touched by "+consumer, must(t.on(0).Stream().Touch(t.ctx, request)).Entries, want)
	}
	pending := must(t.on(0).Stream().Pending(t.ctx, stream.PendingRequest{GroupName: billing, Consumer: "two"})).Entries
	equal(t, "a touch is no delivery", pending[0].Deliveries, 2)
	equal(t, "an untouched entry is the more idle", pending[1].Idle >= pending[0].Idle, true)
}

func trimmedEntriesAreCounted(t *trial) {
	t.newStream(stream.AckModel, 0)
	t.produce("a", "b", "c", "d")
	t.deliver(billing, "one", 3)
	equal(t, "trimmed", must(t.on(0).Stream().Trim(t.ctx, stream.TrimRequest{Stream: "s", Keep: 2})).Entries, 2)
	claimed := t.claim("two", 0)
	equal(t, "claimed", payloadsOf(claimed.Records), "c")
	equal(t, "lost", claimed.Lost, 2)
	equal(t, "lag", t.lag().Partitions, []stream.PartitionLag{{Lag: 2, Pending: 1, Lost: 2}})
	equal(t, "the rest", payloadsOf(t.deliver(billing, "two", 0)), "d")
}

func trimWaitsForAllGroups(t *trial) {
	t.newStream(stream.AckModel, 0)
	audit := stream.GroupName{Stream: "s", Group: "audit"}
	must(t.on(0).Stream().CreateGroup(t.ctx, stream.CreateGroupRequest{GroupName: audit}))
	t.produce("a", "b", "c", "d")
	trim := func() string {
		must(t.on(0).Stream().Trim(t.ctx, stream.TrimRequest{Stream: "s", Acked: true}))
		return payloadsOf(t.readFrom(""))
	}
	t.acknowledge(billing, t.deliver(billing, "one", 3)...)
	equal(t, "with a group that has read nothing", trim(), "a b c d")
	got := t.deliver(audit, "one", 4)
	t.acknowledge(audit, got[0], got[2], got[3])
	equal(t, "with an entry pending", trim(), "b c d")
	check(t.on(0).Stream().DeleteGroup(t.ctx, audit))
	equal(t, "without that group", trim(), "d")
	t.refused(failure(t.on(0).Stream().Trim(t.ctx, stream.TrimRequest{Stream: "s"})), fault.Invalid, "exactly one")
}

func trimmedEntriesHoldNothing(t *trial) {
	t.newStream(stream.AckModel, 0)
	t.produce("a", "b", "c", "d", "e")
	got := t.deliver(billing, "one", 4)
	t.acknowledge(billing, got[1], got[3])
	trim := func(request stream.TrimRequest) string {
		request.Stream = "s"
		must(t.on(0).Stream().Trim(t.ctx, request))
		return payloadsOf(t.readFrom(""))
	}
	equal(t, "by count", trim(stream.TrimRequest{Keep: 4}), "b c d e")
	equal(t, "with a kept entry pending too", trim(stream.TrimRequest{Acked: true}), "c d e")
	t.acknowledge(billing, got[2])
	equal(t, "with only the trimmed one pending", trim(stream.TrimRequest{Acked: true}), "e")
	equal(t, "lag", t.lag().Partitions, []stream.PartitionLag{{Lag: 2, Pending: 1}})
	equal(t, "lost", t.claim("two", 0).Lost, 1)
}

func rewindsStopAtCreation(t *trial) {
	t.newStream(stream.AckModel, 0)
	late := stream.GroupName{Stream: "s", Group: "late"}
	t.produce("a")
	must(t.on(0).Stream().CreateGroup(t.ctx, stream.CreateGroupRequest{GroupName: late, Start: stream.Latest}))
	places := t.produce("b", "c", "d")
	replay := func(to stream.Position) string {
		check(t.on(0).Stream().Reset(t.ctx, stream.ResetRequest{GroupName: late, To: to}))
		equal(t, "pending", len(must(t.on(0).Stream().Pending(t.ctx, stream.PendingRequest{GroupName: late})).Entries), 0)
		return payloadsOf(t.deliver(late, "one", 0))
	}
	equal(t, "at first", payloadsOf(t.deliver(late, "one", 0)), "b c d")
	equal(t, "from the start", replay(stream.Earliest), "b c d")
	equal(t, "from an entry", replay(stream.Position(places[2].ID)), "d")
	must(t.on(0).Stream().Trim(t.ctx, stream.TrimRequest{Stream: "s", Before: stream.Position(places[1].ID)}))
	equal(t, "from the trim point", replay(stream.Earliest), "c d")
	check(t.on(0).Stream().Reset(t.ctx, stream.ResetRequest{GroupName: billing, To: stream.Position(places[2].ID)}))
	equal(t, "lag after a reset", t.lag().Lag, 1)
}

func pausedGroupsGetNoEntries(t *trial) {
	t.newStream(stream.AckModel, 0)
	t.produce("a")
	check(t.on(0).Stream().Pause(t.ctx, stream.PauseRequest{GroupName: billing, Reason: "why"}))
	equal(t, "while paused", len(t.deliver(billing, "one", 0)), 0)
	equal(t, "reason", t.lag().Partitions[0].Paused, "why")
	check(t.on(0).Stream().Resume(t.ctx, stream.PauseRequest{GroupName: billing}))
	equal(t, "afterwards", payloadsOf(t.deliver(billing, "one", 0)), "a")
}

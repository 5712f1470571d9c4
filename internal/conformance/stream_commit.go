package conformance

import (
	"slices"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/primitives/wire"
)

// CommitStream runs the suite of package stream for commit-streams.
func CommitStream(t *testing.T, store Store) {
	store.run(t, streamCases(stream.CommitModel), map[string]func(*trial){
		"a commit covers all before it":                    commitsCoverAllBefore,
		"partitions are spread over live members":          partitionsAreSpread,
		"a member that lost a partition cannot commit":     lostPartitionsAreFenced,
		"a group at latest misses nothing that came after": latestIsFixedAtCreation,
		"a reset replays, under a new inbox":               resetsReplay,
		"a paused partition holds up no other":             pausedPartitionsStandAlone,
		"records past their retention are counted as lost": expiredRecordsAreCounted,
	})
}

func member(name string) stream.Member { return stream.Member{GroupName: billing, Member: name} }

func (t *trial) poll(name string, lease wire.Duration) stream.PollResult {
	return must(t.on(len(name)).Stream().Poll(t.ctx, stream.PollRequest{Member: member(name), Lease: lease}))
}

func (t *trial) commitRecord(tenant *primitives.Tenant, record stream.Record) error {
	return tenant.Stream().Commit(t.ctx, stream.CommitRequest{GroupName: billing, Receipts: []string{record.Receipt}})
}

func commitsCoverAllBefore(t *trial) {
	t.newStream(stream.CommitModel, 1)
	t.produce("a", "b", "c")
	got := t.poll("m", hour).Records
	equal(t, "uncommitted records come again", payloadsOf(t.poll("m", hour).Records), "a b c")
	check(t.commitRecord(t.on(0), got[1]))
	check(t.commitRecord(t.on(0), got[0]))
	equal(t, "the rest", payloadsOf(t.poll("m", hour).Records), "c")
	equal(t, "lag", t.lag().Partitions, []stream.PartitionLag{{Lag: 1, Next: 2, Member: "m"}})
	must(t.stranger().Stream().Create(t.ctx, stream.CreateRequest{Stream: "s"}))
	t.refused(t.commitRecord(t.stranger(), got[2]), fault.Precondition, "no receipt")
}

func partitionsAreSpread(t *trial) {
	t.newStream(stream.CommitModel, 5)
	shares := func(names ...string) (counts []int) {
		for range 3 {
			counts = nil
			for _, name := range names {
				counts = append(counts, len(t.poll(name, hour).Assignments))
			}
		}
		return counts
	}
	equal(t, "alone", shares("a"), []int{5})
	equal(t, "a newcomer takes nothing by force", len(t.poll("bb", hour).Assignments), 0)
	busy := must(t.on(0).Stream().Join(t.ctx, stream.JoinRequest{Member: member("a"), Lease: hour, Busy: []int{0, 1, 2, 3, 4}})).Assignments
	equal(t, "busy ones are kept", len(busy), 5)
	equal(t, "and two are owed", len(slices.DeleteFunc(busy, func(a stream.Assignment) bool { return !a.Surplus })), 2)
	equal(t, "two members", shares("a", "bb"), []int{3, 2})
	equal(t, "three", shares("a", "bb", "c"), []int{2, 2, 1})
	check(t.on(0).Stream().Leave(t.ctx, member("a")))
	equal(t, "after one leaves", shares("bb", "c"), []int{3, 2})
}

func lostPartitionsAreFenced(t *trial) {
	t.newStream(stream.CommitModel, 1)
	t.produce("a")
	stale := t.poll("old", moment).Records[0]
	t.outlast(moment)
	t.refused(t.commitRecord(t.on(0), stale), fault.Precondition, "no longer has")
	equal(t, "the next member's", payloadsOf(t.poll("next", hour).Records), "a")
	t.refused(t.on(0).Atomic(t.ctx, func(tx *primitives.Tenant) error {
		must(tx.KV().Set(t.ctx, kv.SetRequest{Key: "k"}))
		return t.commitRecord(tx, stale)
	}), fault.Precondition, "no longer has")
	equal(t, "its write", t.get("k").Found, false)
	equal(t, "lag", t.lag().Lag, 1)
}

func latestIsFixedAtCreation(t *trial) {
	t.newStream(stream.CommitModel, 3)
	check(t.on(0).Stream().DeleteGroup(t.ctx, billing))
	t.produce("a", "b")
	create := stream.CreateGroupRequest{GroupName: billing, Start: stream.Latest}
	must(t.on(0).Stream().CreateGroup(t.ctx, create))
	equal(t, "at first", len(t.poll("m", hour).Records), 0)
	check(t.on(0).Stream().Leave(t.ctx, member("m")))
	t.produce("c", "d", "e", "f")
	equal(t, "made again", must(t.on(1).Stream().CreateGroup(t.ctx, create)).Created, false)
	equal(t, "after a restart", slices.Sorted(slices.Values(strings.Fields(payloadsOf(t.poll("m", hour).Records)))), []string{"c", "d", "e", "f"})
}

func resetsReplay(t *trial) {
	t.newStream(stream.CommitModel, 1)
	t.produce("a")
	t.outlast(moment)
	t.produce("b", "c")
	first := t.poll("m", hour)
	reset := func(to stream.Position, skipSeen bool) stream.PollResult {
		check(t.on(0).Stream().Reset(t.ctx, stream.ResetRequest{GroupName: billing, To: to, SkipSeen: skipSeen}))
		return t.poll("m", hour)
	}
	equal(t, "the inbox with skip_seen", reset(stream.Earliest, true).Inbox, first.Inbox)
	t.refused(t.commitRecord(t.on(0), first.Records[2]), fault.Precondition, "reset")
	equal(t, "the inbox is new without it", reset(stream.Earliest, false).Inbox != first.Inbox, true)
	for to, want := range map[stream.Position]string{stream.Latest: "", "2": "c", "99": "", stream.At(first.Records[1].Time): "b c", stream.Earliest: "a b c"} {
		equal(t, "from "+string(to), payloadsOf(reset(to, false).Records), want)
	}
}

func pausedPartitionsStandAlone(t *trial) {
	t.newStream(stream.CommitModel, 2)
	places := t.produce("a", "b", "c", "d", "e", "f")
	request := stream.PauseRequest{GroupName: billing, Partition: &places[0].Partition}
	check(t.on(0).Stream().Pause(t.ctx, request))
	others := slices.DeleteFunc(slices.Clone(places), func(p stream.Place) bool { return p.Partition == places[0].Partition })
	equal(t, "while paused", len(t.poll("m", hour).Records), len(others))
	check(t.on(0).Stream().Resume(t.ctx, request))
	equal(t, "afterwards", len(t.poll("m", hour).Records), 6)
	t.refused(t.on(0).Stream().Pause(t.ctx, stream.PauseRequest{GroupName: billing, Partition: new(2)}), fault.Limit, "partition")
}

// Kafka's brokers apply retention when they choose, so this case keeps its streams in the store.
func expiredRecordsAreCounted(t *trial) {
	t.alone(primitives.Limits{})
	for _, request := range []stream.CreateRequest{{MaxAge: moment}, {MaxBytes: 4}} {
		request.Stream, request.Partitions, request.InStore = "s", 1, true
		t.hosts[1] = t.hosts[0]
		must(t.on(0).Stream().Create(t.ctx, request))
		must(t.on(0).Stream().CreateGroup(t.ctx, stream.CreateGroupRequest{GroupName: billing}))
		t.produce("a", "b", "c", "d")
		want, lost := "c d", 2
		if t.outlast(moment); request.MaxAge > 0 {
			want, lost = "", 4
			equal(t, "before any sweep", len(t.readFrom("")), 0)
		}
		equal(t, "swept", t.sweep()["stream.records"], lost)
		equal(t, "kept", payloadsOf(t.poll("m", hour).Records), want)
		equal(t, "lost", t.lag().Partitions[0].Lost, int64(lost))
		check(t.on(0).Stream().Delete(t.ctx, stream.Name{Stream: "s"}))
		equal(t, "swept after the deletion", t.sweep()["stream.deleted"], 4-lost)
	}
}

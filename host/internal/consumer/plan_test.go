package consumer

import (
	"testing"
	"time"

	"github.com/kilnhost/kiln/primitives/stream"
)

func TestAReaderWorksOnlyWhenItCould(t *testing.T) {
	type partitions = []stream.PartitionProgress
	now := time.Unix(1e9, 0)
	later := now.Add(time.Minute)
	waiting := map[int]postponed{0: {retries: retries{notBefore: later}, inbox: "i", offset: 5}}
	for what, c := range map[string]struct {
		model      stream.Model
		partitions partitions
		inbox      string
		batches    map[int]postponed
		consumers  int
		want       outlook
	}{
		"caught up":             {partitions: partitions{{}, {Paused: "why"}}},
		"paused":                {partitions: partitions{{Paused: "why"}}, want: outlook{paused: true}},
		"nobody's records":      {partitions: partitions{{Behind: true}}, want: outlook{free: true}},
		"its own lease":         {partitions: partitions{{Behind: true, Member: "me"}}, want: outlook{free: true}},
		"another's records":     {partitions: partitions{{Behind: true, Member: "other"}}, want: outlook{taken: true}},
		"a retry that waits":    {partitions: partitions{{Behind: true, Next: 5}}, inbox: "i", batches: waiting, want: outlook{retryAt: later}},
		"a retry since passed":  {partitions: partitions{{Behind: true, Next: 6}}, inbox: "i", batches: waiting, want: outlook{free: true}},
		"a retry since a reset": {partitions: partitions{{Behind: true, Next: 5}}, inbox: "j", batches: waiting, want: outlook{free: true}},
		"the one consumer waits": {
			model: stream.AckModel, partitions: partitions{{Behind: true}}, inbox: "i", batches: waiting, consumers: 1,
			want: outlook{retryAt: later},
		},
		"a second consumer is free": {
			model: stream.AckModel, partitions: partitions{{Behind: true}}, inbox: "i", batches: waiting, consumers: 2,
			want: outlook{free: true, retryAt: later},
		},
	} {
		progress := stream.Progress{Model: c.model, Inbox: c.inbox, Partitions: c.partitions}
		if got := assess(progress, "me", c.batches, c.consumers, now); got != c.want {
			t.Errorf("%s: got %+v, want %+v", what, got, c.want)
		}
	}
}

func TestAMemberJoinsEarlyOnlyIfThatWouldChangeSomething(t *testing.T) {
	has := []stream.Assignment{{Partition: 0, Epoch: 7}}
	own := stream.PartitionProgress{Behind: true, Member: "me", Epoch: 7}
	for what, c := range map[string]struct {
		first, second stream.PartitionProgress
		want          bool
	}{
		"as it was":            {own, stream.PartitionProgress{Behind: true, Member: "other"}, false},
		"nobody's, and empty":  {own, stream.PartitionProgress{}, false},
		"nobody's, and behind": {own, stream.PartitionProgress{Behind: true}, true},
		"reset":                {stream.PartitionProgress{Member: "me", Epoch: 8}, stream.PartitionProgress{}, true},
		"paused":               {stream.PartitionProgress{Member: "me", Epoch: 7, Paused: "why"}, stream.PartitionProgress{}, true},
	} {
		if got := needsJoin(stream.Progress{Partitions: []stream.PartitionProgress{c.first, c.second}}, has); got != c.want {
			t.Errorf("%s: got %t", what, got)
		}
	}
}

func TestPollsAndRetriesASecondDoNotGrowWithTheReaders(t *testing.T) {
	for _, readers := range []int{1, 100, 10_000} {
		perSecond := func(wait time.Duration) float64 { return float64(readers) / wait.Seconds() }
		bound, own := perSecond(remotePollWait(1000, true, readers)), perSecond(remotePollWait(1000, false, readers))
		if retries := perSecond(retryPause(1000, readers)); bound > 20 || own > 4 || retries > 100 {
			t.Errorf("%d readers: %v and %v polls, and %v retries, a second", readers, bound, own, retries)
		}
		if remotePollWait(0, true, readers) != pollInterval || retryPause(1, readers) != minPause {
			t.Errorf("%d readers slow down one that was busy a moment ago", readers)
		}
	}
}

package models

import (
	"errors"
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"pgregory.net/rapid"

	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/stream"
)

const partitions = 3

// commitModel leaves it to the stream which member gets a free partition, and holds it to the rest.
type commitModel struct {
	tenant      func() *primitives.Tenant
	log         [partitions][]string
	partitionOf map[string]int
	groups      map[string]*[partitions]share
	polled      []polled
}

// share is a group's part in a partition. Turn counts its changes of hands and its resets.
type share struct {
	next  int64
	owner string
	turn  int
}

type polled struct {
	stream.Record
	group string
	turn  int
}

func TestCommitStreamsFollowTheirModel(t *testing.T) {
	kafka := func(t *testing.T) stream.Options {
		brokers := kfake.MustCluster(kfake.NumBrokers(1))
		t.Cleanup(brokers.Close)
		return stream.Options{Kafka: stream.KafkaOptions{Brokers: brokers.ListenAddrs()}}
	}
	drive(t, kafka, func(t *rapid.T, tenant func() *primitives.Tenant) rapid.StateMachine {
		makeStream(t, tenant().Stream(), stream.CreateRequest{Partitions: partitions})
		return &commitModel{tenant: tenant, partitionOf: map[string]int{}, groups: map[string]*[partitions]share{groups[0]: {}, groups[1]: {}}}
	})
}

func (m *commitModel) streams() *stream.Handle { return m.tenant().Stream() }

func pickMember(t *rapid.T) stream.Member {
	return stream.Member{GroupName: group(oneOf(t, "group", groups...)), Member: oneOf(t, "member", "a", "b", "c")}
}

func (m *commitModel) Append(t *rapid.T) {
	records := make([]stream.NewRecord, oneOf(t, "count", 1, 2, 5))
	for i := range records {
		records[i] = stream.NewRecord{Key: fmt.Append(nil, rapid.IntRange(0, 9).Draw(t, "key")), Payload: fmt.Append(nil, rapid.Int().Draw(t, "payload"))}
	}
	for i, place := range must(m.streams().Append(t.Context(), stream.AppendRequest{Stream: "s", Records: records})).Places {
		key := string(records[i].Key)
		if _, known := m.partitionOf[key]; !known {
			m.partitionOf[key] = place.Partition
		}
		log := &m.log[m.partitionOf[key]]
		equal(t, "place", place, stream.Place{Partition: m.partitionOf[key], Offset: int64(len(*log))})
		*log = append(*log, string(records[i].Payload))
	}
}

func (m *commitModel) Poll(t *rapid.T) {
	member := pickMember(t)
	result := must(m.streams().Poll(t.Context(), stream.PollRequest{Member: member, Lease: hour, Max: 1000}))
	shares := m.groups[member.Group]
	var has [partitions]bool
	var got, want [partitions][]string
	for _, a := range result.Assignments {
		s := &shares[a.Partition]
		if has[a.Partition] = true; s.owner != "" {
			equal(t, "the owner of a partition", member.Member, s.owner)
		}
		equal(t, "position", a.Next, s.next)
		s.owner, want[a.Partition] = member.Member, append([]string(nil), m.log[a.Partition][s.next:]...)
	}
	for partition := range shares {
		if s := &shares[partition]; s.owner == member.Member && !has[partition] {
			s.owner, s.turn = "", s.turn+1
		}
	}
	for _, record := range result.Records {
		got[record.Partition] = append(got[record.Partition], string(record.Payload))
		m.polled = append(m.polled, polled{record, member.Group, shares[record.Partition].turn})
	}
	equal(t, "polled", got, want)
}

func (m *commitModel) Commit(t *rapid.T) {
	record := oneOf(t, "record", m.polled[max(len(m.polled)-20, 0):]...)
	err := m.streams().Commit(t.Context(), stream.CommitRequest{GroupName: group(record.group), Receipts: []string{record.Receipt}})
	if s := &m.groups[record.group][record.Partition]; s.turn == record.turn {
		equal(t, "refusal", err, nil)
		s.next = max(s.next, record.Offset+1)
	} else if !errors.Is(err, fault.Precondition) {
		t.Fatalf("a commit on a partition that was lost got %v", err)
	}
}

func (m *commitModel) Leave(t *rapid.T) {
	member := pickMember(t)
	must(0, m.streams().Leave(t.Context(), member))
	for partition := range partitions {
		if s := &m.groups[member.Group][partition]; s.owner == member.Member {
			s.owner, s.turn = "", s.turn+1
		}
	}
}

func (m *commitModel) Reset(t *rapid.T) {
	name, to := oneOf(t, "group", groups...), oneOf(t, "to", stream.Earliest, stream.Latest)
	must(0, m.streams().Reset(t.Context(), stream.ResetRequest{GroupName: group(name), To: to}))
	for partition := range partitions {
		s := &m.groups[name][partition]
		if s.next, s.turn = 0, s.turn+1; to == stream.Latest {
			s.next = int64(len(m.log[partition]))
		}
	}
}

func (m *commitModel) Check(t *rapid.T) {
	for _, g := range must(m.streams().Lag(t.Context(), stream.LagRequest{Stream: "s"})).Groups {
		for _, lag := range g.Partitions {
			s := m.groups[g.Group][lag.Partition]
			equal(t, "lag", lag, stream.PartitionLag{Partition: lag.Partition, Next: s.next, Lag: int64(len(m.log[lag.Partition])) - s.next, Member: s.owner})
		}
	}
}

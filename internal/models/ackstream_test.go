package models

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/stream"
)

var groups = []string{"billing", "audit"}

func group(name string) stream.GroupName { return stream.GroupName{Stream: "s", Group: name} }

// makeStream makes the stream "s" with its groups.
func makeStream(t *rapid.T, streams *stream.Handle, request stream.CreateRequest) {
	request.Stream = "s"
	must(streams.Create(t.Context(), request))
	for _, name := range groups {
		must(streams.CreateGroup(t.Context(), stream.CreateGroupRequest{GroupName: group(name)}))
	}
}

// ackModel numbers entries from 0.
type ackModel struct {
	tenant func() *primitives.Tenant
	ids    []string
	// kept is the first entry that is not trimmed.
	kept   int
	groups map[string]*ackGroup
}

type ackGroup struct {
	next    int
	pending map[int]stream.Pending
}

func TestAckStreamsFollowTheirModel(t *testing.T) {
	valkey := func(t *testing.T) stream.Options { return stream.Options{Redis: testenv.Valkey(t).URL()} }
	drive(t, valkey, func(t *rapid.T, tenant func() *primitives.Tenant) rapid.StateMachine {
		makeStream(t, tenant().Stream(), stream.CreateRequest{Model: stream.AckModel})
		m := &ackModel{tenant: tenant, groups: map[string]*ackGroup{}}
		for _, name := range groups {
			m.groups[name] = &ackGroup{pending: map[int]stream.Pending{}}
		}
		return m
	})
}

func (m *ackModel) streams() *stream.Handle { return m.tenant().Stream() }

func (m *ackModel) pick(t *rapid.T) (stream.GroupName, *ackGroup) {
	name := oneOf(t, "group", groups...)
	return group(name), m.groups[name]
}

func (m *ackModel) Append(t *rapid.T) {
	records := make([]stream.NewRecord, oneOf(t, "count", 1, 2, 5))
	for i := range records {
		records[i].Payload = fmt.Append(nil, len(m.ids)+i)
	}
	for _, place := range must(m.streams().Append(t.Context(), stream.AppendRequest{Stream: "s", Records: records})).Places {
		m.ids = append(m.ids, place.ID)
	}
}

// deliver checks that a consumer got some entries, and makes them its own.
func (m *ackModel) deliver(t *rapid.T, g *ackGroup, consumer string, entries []int, delivery stream.Delivery) {
	var got, want []string
	for _, entry := range entries {
		g.pending[entry] = stream.Pending{ID: m.ids[entry], Consumer: consumer, Deliveries: g.pending[entry].Deliveries + 1}
		want = append(want, fmt.Sprint(entry, " delivery ", g.pending[entry].Deliveries))
	}
	for _, record := range delivery.Records {
		got = append(got, fmt.Sprint(string(record.Payload), " delivery ", record.Deliveries))
	}
	equal(t, "delivered", got, want)
}

func (m *ackModel) Read(t *rapid.T) {
	name, g := m.pick(t)
	request := stream.ReadGroupRequest{GroupName: name, Consumer: oneOf(t, "consumer", "a", "b"), Max: oneOf(t, "most", 1, 3)}
	var entries []int
	for g.next = max(g.next, m.kept); g.next < len(m.ids) && len(entries) < request.Max; g.next++ {
		entries = append(entries, g.next)
	}
	m.deliver(t, g, request.Consumer, entries, must(m.streams().ReadGroup(t.Context(), request)))
}

func (m *ackModel) Claim(t *rapid.T) {
	name, g := m.pick(t)
	request := stream.ClaimRequest{GroupName: name, Consumer: oneOf(t, "consumer", "a", "b"), MinIdle: oneOf(t, "idle", 0, hour), Max: 1000}
	var entries []int
	if request.MinIdle == 0 {
		maps.DeleteFunc(g.pending, func(entry int, _ stream.Pending) bool { return entry < m.kept })
		entries = slices.Sorted(maps.Keys(g.pending))
	}
	m.deliver(t, g, request.Consumer, entries, must(m.streams().Claim(t.Context(), request)))
}

func (m *ackModel) Ack(t *rapid.T) {
	name, g := m.pick(t)
	id := oneOf(t, "entry", m.ids[m.kept:min(max(g.next, m.kept)+1, len(m.ids))]...)
	before := len(g.pending)
	delete(g.pending, slices.Index(m.ids, id))
	equal(t, "acknowledged", must(m.streams().Ack(t.Context(), stream.AckRequest{GroupName: name, IDs: []string{id}})).Entries, int64(before-len(g.pending)))
}

func (m *ackModel) Trim(t *rapid.T) {
	request, first := stream.TrimRequest{Stream: "s", Keep: oneOf[int64](t, "keep", 0, 0, 4, 12)}, len(m.ids)
	if first -= int(request.Keep); request.Keep == 0 {
		request.Acked = true
		for _, g := range m.groups {
			kept := slices.DeleteFunc(slices.Collect(maps.Keys(g.pending)), func(entry int) bool { return entry < m.kept })
			first = slices.Min(append(kept, first, g.next))
		}
	}
	trimmed := max(first-m.kept, 0)
	m.kept += trimmed
	equal(t, "trimmed", must(m.streams().Trim(t.Context(), request)).Entries, int64(trimmed))
}

func (m *ackModel) Rewind(t *rapid.T) {
	name, g := m.pick(t)
	id := oneOf(t, "entry", m.ids[m.kept:]...)
	must(0, m.streams().Reset(t.Context(), stream.ResetRequest{GroupName: name, To: stream.Position(id)}))
	g.next = slices.Index(m.ids, id)
	clear(g.pending)
}

// Check leaves out pending entries that were trimmed, which a backend may clear at any time.
func (m *ackModel) Check(t *rapid.T) {
	equal(t, "depth", must(m.streams().Depth(t.Context(), stream.Name{Stream: "s"})).Records, int64(len(m.ids)-m.kept))
	for name, g := range m.groups {
		got, want := map[int]stream.Pending{}, maps.Clone(g.pending)
		for _, p := range must(m.streams().Pending(t.Context(), stream.PendingRequest{GroupName: group(name), Limit: 1000})).Entries {
			p.Idle = 0
			got[slices.Index(m.ids, p.ID)] = p
		}
		for entry := range m.kept {
			delete(got, entry)
			delete(want, entry)
		}
		equal(t, "pending in "+name, got, want)
	}
}

package conformance

import (
	"bytes"
	"fmt"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/stream"
)

func (t *trial) isBehind() bool {
	return must(t.on(1).Stream().Inspect(t.ctx, billing)).Partitions[0].Behind
}

func inspectionsFindWork(t *trial, model stream.Model) {
	t.newStream(model, 1)
	equal(t, "empty", t.isBehind(), false)
	t.produce("a")
	equal(t, "after an append", t.isBehind(), true)
	check(t.on(0).Stream().Pause(t.ctx, stream.PauseRequest{GroupName: billing}))
	equal(t, "paused", t.isBehind(), false)
	check(t.on(0).Stream().Resume(t.ctx, stream.PauseRequest{GroupName: billing}))
	if model == stream.AckModel {
		delivered := t.deliver(billing, "one", 1)
		equal(t, "pending", t.isBehind(), true)
		t.acknowledge(billing, delivered...)
	} else {
		check(t.on(0).Stream().Reset(t.ctx, stream.ResetRequest{GroupName: billing, To: stream.Latest}))
	}
	equal(t, "caught up", t.isBehind(), false)
}

func marksFollowChanges(t *trial, model stream.Model) {
	t.newStream(model, 2)
	must(t.on(0).Stream().CreateGroup(t.ctx, stream.CreateGroupRequest{GroupName: stream.GroupName{Stream: "s", Group: "second"}}))
	info := must(t.on(0).Stream().Create(t.ctx, stream.CreateRequest{Stream: "t", Model: model}))
	next := func(after driver.GroupKey) driver.GroupMark {
		return must(t.hosts[0].Store().GroupMarks(t.ctx, after, 1))[0]
	}
	start := driver.GroupKey{Tenant: t.on(0).Name()}
	first := next(start)
	second := next(first.GroupKey)
	third := next(second.GroupKey)
	equal(t, "pages of one", fmt.Sprint(first.Group, " ", second.Group, " ", third.Stream, "/", third.Group), "billing second t/")

	t.produce("a", "b", "c")
	check(t.on(0).Stream().Pause(t.ctx, stream.PauseRequest{GroupName: billing}))
	changed := next(start)
	equal(t, "the state is the same after a pause", bytes.Equal(first.State, changed.State), false)
	if info.Backend == driver.InStore {
		equal(t, "appended", changed.Appended-first.Appended, 3)
	}
}

func ownEntriesAreRedelivered(t *trial) {
	t.newStream(stream.AckModel, 0)
	t.produce("a", "b", "c", "d", "e")
	first := t.deliver(billing, "one", 2)
	t.deliver(billing, "two", 2)
	t.deliver(billing, "one", 1)
	t.acknowledge(billing, first[0])
	redeliver := func() stream.Redelivery { return must(t.on(0).Stream().Redeliver(t.ctx, billing, "one", 10)) }
	equal(t, "its own", payloadsOf(redeliver().Records), "b e")
	check(t.on(0).Stream().Pause(t.ctx, stream.PauseRequest{GroupName: billing}))
	equal(t, "paused", redeliver().Paused, true)
	check(t.on(0).Stream().Resume(t.ctx, stream.PauseRequest{GroupName: billing}))
	t.claim("two", 0)
	equal(t, "after a claim", payloadsOf(redeliver().Records), "")
}

package conformance

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/primitives/wire"
)

// billing is the group that most cases use.
var billing = stream.GroupName{Stream: "s", Group: "billing"}

// streamCases hold for both models.
func streamCases(model stream.Model) map[string]func(*trial) {
	cases := map[string]func(*trial){}
	for name, test := range map[string]func(*trial, stream.Model){
		"records are any bytes":                        recordsAreAnyBytes,
		"a reader can begin at a time":                 readersBeginAtATime,
		"a waiting reader hears of an append":          waitingReadersHear,
		"racing appends are all read, in key order":    racingAppendsAreAllRead,
		"asking after a misspelt stream makes nothing": misspeltStreamsAreNotFound,
		"a deleted stream's name starts anew":          deletedStreamsStartAnew,
		"tenants share no streams or cursors":          tenantsShareNoStreams,
		"an atomic call's appends follow its commit":   atomicAppendsFollowTheCommit,
		"a dead letter copied twice is one message":    deadLettersAreOneMessage,
		"an inspection tells whether a group has work": inspectionsFindWork,
		"marks are paged, and follow changes":          marksFollowChanges,
		"bad input adds nothing":                       badRecordsAreRefused,
	} {
		cases[name] = func(t *trial) { test(t, model) }
	}
	return cases
}

func (t *trial) newStream(model stream.Model, partitions int) {
	if model == stream.AckModel {
		partitions = 0
	}
	equal(t, "created", must(t.on(0).Stream().Create(t.ctx, stream.CreateRequest{Stream: "s", Model: model, Partitions: partitions})).Created, true)
	must(t.on(1).Stream().CreateGroup(t.ctx, stream.CreateGroupRequest{GroupName: billing}))
}

// produce appends a record for each payload, with the payload's first byte as its key.
func (t *trial) produce(payloads ...string) []stream.Place {
	request := stream.AppendRequest{Stream: "s"}
	for _, payload := range payloads {
		request.Records = append(request.Records, stream.NewRecord{Key: []byte(payload[:1]), Payload: []byte(payload)})
	}
	return must(t.on(0).Stream().Append(t.ctx, request)).Places
}

func payloadsOf(records []stream.Record) string {
	var all []string
	for _, record := range records {
		all = append(all, string(record.Payload))
	}
	return strings.Join(all, " ")
}

func (t *trial) readFrom(from stream.Position) []stream.Record {
	return must(t.on(1).Stream().Read(t.ctx, stream.ReadRequest{Stream: "s", From: from})).Records
}

func (t *trial) lag() stream.GroupLag {
	return must(t.on(1).Stream().Lag(t.ctx, stream.LagRequest{Stream: "s", Group: billing.Group})).Groups[0]
}

func recordsAreAnyBytes(t *trial, model stream.Model) {
	t.newStream(model, 1)
	sent := []stream.NewRecord{
		{Payload: wire.Bytes{}},
		{Key: []byte{0, 255}, Payload: []byte{255, 0, 1}, Metadata: map[string]string{"é": "%_", "empty": ""}, EventID: "e/1"},
		{Payload: bytes.Repeat([]byte{7}, 1<<20), EventID: "e/1"},
	}
	places := must(t.on(0).Stream().Append(t.ctx, stream.AppendRequest{Stream: "s", Records: sent})).Places
	var got []stream.Record
	for request := (stream.ReadRequest{Stream: "s"}); len(got) < len(sent); {
		page := must(t.on(1).Stream().Read(t.ctx, request))
		got, request.Cursor = append(got, page.Records...), page.Cursor
	}
	for i, record := range got {
		equal(t, "record", record.NewRecord, sent[i])
		equal(t, "place", record.Place, places[i])
		equal(t, "an event id is the message id", record.MessageID == "e/1", i > 0)
	}
	equal(t, "depth", must(t.on(1).Stream().Depth(t.ctx, stream.Name{Stream: "s"})).Records, 3)
}

// A consumer that crashes between the copy and its commit copies the record again.
func deadLettersAreOneMessage(t *trial, model stream.Model) {
	t.newStream(model, 1)
	t.produce("a", "b")
	records := t.readFrom(stream.Earliest)
	for _, record := range []stream.Record{records[0], records[0], records[1]} {
		must(0, t.on(0).Stream().DeadLetter(t.ctx, stream.DeadLetterRequest{To: "s", Stream: "s", Group: billing.Group, Inbox: "i", Record: record}))
	}
	records = t.readFrom(stream.Earliest)
	equal(t, "copies", payloadsOf(records), "a b a a b")
	equal(t, "of one record", records[2].MessageID == records[3].MessageID, true)
	equal(t, "of two", records[3].MessageID == records[4].MessageID, false)
}

func readersBeginAtATime(t *trial, model stream.Model) {
	t.newStream(model, 1)
	t.produce("a")
	t.outlast(moment)
	t.produce("b", "c")
	second := t.readFrom(stream.Earliest)[1]
	equal(t, "from its time", payloadsOf(t.readFrom(stream.At(second.Time))), "b c")
	equal(t, "from its place", payloadsOf(t.readFrom(stream.Position(strings.TrimPrefix(second.Label(), "0/")))), "b c")
	equal(t, "from the future", payloadsOf(t.readFrom(stream.At(time.Now().Add(time.Hour)))), "")
	equal(t, "from the end", payloadsOf(t.readFrom(stream.Latest)), "")
}

func waitingReadersHear(t *trial, model stream.Model) {
	t.newStream(model, 3)
	t.produce("old")
	cursor := must(t.on(1).Stream().Read(t.ctx, stream.ReadRequest{Stream: "s", From: stream.Latest})).Cursor
	t.race(2, func(racer int) bool {
		if racer == 0 {
			t.outlast(moment)
			t.produce("new")
		} else {
			equal(t, "heard", payloadsOf(must(t.on(1).Stream().Read(t.ctx, stream.ReadRequest{Stream: "s", Cursor: cursor, Wait: wire.Duration(time.Minute)})).Records), "new")
		}
		return true
	})
}

func racingAppendsAreAllRead(t *trial, model stream.Model) {
	const writers, each = 16, 20
	t.newStream(model, 3)
	t.race(writers+1, func(racer int) bool {
		for n := 0; racer < writers && n < each; n++ {
			must(t.on(racer).Stream().Append(t.ctx, stream.AppendRequest{Stream: "s", Records: []stream.NewRecord{{Key: fmt.Append(nil, racer), Payload: fmt.Append(nil, n)}}}))
		}
		next := map[string]int{}
		for request, total := (stream.ReadRequest{Stream: "s", Wait: wire.Duration(time.Minute)}), 0; racer == writers && total < writers*each; {
			page := must(t.on(0).Stream().Read(t.ctx, request))
			for _, record := range page.Records {
				equal(t, "a key's next record", string(record.Payload), fmt.Sprint(next[string(record.Key)]))
				next[string(record.Key)]++
			}
			request.Cursor, total = page.Cursor, total+len(page.Records)
		}
		return true
	})
}

func misspeltStreamsAreNotFound(t *trial, model stream.Model) {
	t.newStream(model, 1)
	streams := t.on(0).Stream()
	t.refused(failure(streams.Lag(t.ctx, stream.LagRequest{Stream: "S"})), fault.NotFound, `no stream "S"`)
	t.refused(failure(streams.Append(t.ctx, stream.AppendRequest{Stream: "S"})), fault.NotFound, `no stream "S"`)
	t.refused(failure(streams.Lag(t.ctx, stream.LagRequest{Stream: "s", Group: "bill"})), fault.NotFound, `no group "bill"`)
	t.refused(streams.Reset(t.ctx, stream.ResetRequest{GroupName: stream.GroupName{Stream: "s", Group: "bill"}, To: stream.Latest}), fault.NotFound, "no group")
	equal(t, "streams", len(must(streams.List(t.ctx, stream.ListRequest{})).Streams), 1)
	equal(t, "groups", len(must(streams.Lag(t.ctx, stream.LagRequest{Stream: "s"})).Groups), 1)
	equal(t, "made again", must(streams.Create(t.ctx, stream.CreateRequest{Stream: "s"})).Created, false)
	t.refused(failure(streams.Create(t.ctx, stream.CreateRequest{Stream: "s", Model: stream.CommitModel, Partitions: 2})), fault.Precondition, "cannot change")
}

func deletedStreamsStartAnew(t *trial, model stream.Model) {
	t.hosts[1] = t.hosts[0] // The other host hears of a deletion a moment later.
	t.newStream(model, 1)
	t.produce("a")
	first := must(t.on(0).Stream().Read(t.ctx, stream.ReadRequest{Stream: "s"}))
	check(t.on(0).Stream().Delete(t.ctx, stream.Name{Stream: "s"}))
	t.newStream(model, 1)
	t.produce("b")
	t.sweep()
	again := t.readFrom(stream.Earliest)
	equal(t, "records", payloadsOf(again), "b")
	equal(t, "the message id is new", again[0].MessageID != first.Records[0].MessageID, true)
	t.refused(failure(t.on(0).Stream().Read(t.ctx, stream.ReadRequest{Stream: "s", Cursor: first.Cursor})), fault.Invalid, "cursor")
}

func tenantsShareNoStreams(t *trial, model stream.Model) {
	t.newStream(model, 1)
	t.produce("a")
	cursor, other := must(t.on(0).Stream().Read(t.ctx, stream.ReadRequest{Stream: "s"})).Cursor, t.stranger().Stream()
	t.refused(failure(other.Depth(t.ctx, stream.Name{Stream: "s"})), fault.NotFound, "no stream")
	must(other.Create(t.ctx, stream.CreateRequest{Stream: "s", Model: model}))
	equal(t, "its records", len(must(other.Read(t.ctx, stream.ReadRequest{Stream: "s"})).Records), 0)
	t.refused(failure(other.Read(t.ctx, stream.ReadRequest{Stream: "s", Cursor: cursor})), fault.Invalid, "cursor")
	equal(t, "streams", len(must(t.on(0).Stream().List(t.ctx, stream.ListRequest{})).Streams), 1)
}

func atomicAppendsFollowTheCommit(t *trial, model stream.Model) {
	t.newStream(model, 1)
	for _, payload := range []string{"a", "failed", "b"} {
		err := t.on(0).Atomic(t.ctx, func(tx *primitives.Tenant) error {
			must(tx.Stream().Append(t.ctx, stream.AppendRequest{Stream: "s", Records: []stream.NewRecord{{Payload: []byte(payload)}}}))
			if equal(t, "visible before the commit", strings.Contains(payloadsOf(t.readFrom("")), payload), false); payload == "failed" {
				return fault.Invalid
			}
			return nil
		})
		equal(t, "committed", err == nil, payload != "failed")
	}
	for must(t.on(1).Stream().Depth(t.ctx, stream.Name{Stream: "s"})).Unsent > 0 {
		t.outlast(moment)
	}
	equal(t, "records", payloadsOf(t.readFrom("")), "a b")
}

func badRecordsAreRefused(t *trial, model stream.Model) {
	t.newStream(model, 1)
	streams := t.on(0).Stream()
	add := func(records ...stream.NewRecord) error {
		return failure(streams.Append(t.ctx, stream.AppendRequest{Stream: "s", Records: append(records, stream.NewRecord{})}))
	}
	t.refused(add(stream.NewRecord{Payload: make([]byte, 1<<20+1)}), fault.Limit, "payload")
	t.refused(add(stream.NewRecord{Key: make([]byte, 1025)}), fault.Limit, "key")
	t.refused(add(stream.NewRecord{EventID: "\x00"}), fault.Invalid, "event_id")
	t.refused(add(slices.Repeat([]stream.NewRecord{{}}, 1000)...), fault.Limit, "number of records")
	t.refused(failure(streams.Read(t.ctx, stream.ReadRequest{Stream: "s", From: "yesterday"})), fault.Invalid, "position")
	t.refused(failure(streams.Create(t.ctx, stream.CreateRequest{Stream: "x", Partitions: 65})), fault.Limit, "partitions")
	if model == stream.AckModel {
		t.refused(failure(streams.Poll(t.ctx, stream.PollRequest{Member: member("m")})), fault.Precondition, "commit-streams")
	} else {
		t.refused(failure(streams.Ack(t.ctx, stream.AckRequest{GroupName: billing})), fault.Precondition, "ack-streams")
	}
	equal(t, "records", len(t.readFrom("")), 0)
}

package primitives_test

import (
	"encoding/base64"
	"errors"
	"testing"

	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/stream"
)

// Each text is tried as it is, and wrapped as Kiln wraps its own.
func FuzzAForgedCursorPositionOrReceiptIsNeverTheHostsFault(f *testing.F) {
	ctx := f.Context()
	backend, err := primitives.Open(ctx, primitives.Config{Store: "memory:"})
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { _ = backend.Close() })
	streams, jobs := backend.Tenant("a").Stream(), backend.Tenant("a").Queue()
	log, acks := stream.GroupName{Stream: "commit", Group: "g"}, stream.GroupName{Stream: "ack", Group: "g"}
	for _, name := range []stream.GroupName{log, acks} {
		_, errA := streams.Create(ctx, stream.CreateRequest{Stream: name.Stream, Model: stream.Model(name.Stream)})
		_, errB := streams.CreateGroup(ctx, stream.CreateGroupRequest{GroupName: name})
		_, errC := streams.Append(ctx, stream.AppendRequest{Stream: name.Stream, Records: make([]stream.NewRecord, 3)})
		read, errD := streams.Read(ctx, stream.ReadRequest{Stream: name.Stream, Max: 1})
		cursor, errE := base64.RawURLEncoding.DecodeString(read.Cursor)
		if err := errors.Join(errA, errB, errC, errD, errE); err != nil {
			f.Fatal(err)
		}
		f.Add(string(cursor))
	}
	polled, errA := streams.Poll(ctx, stream.PollRequest{Member: stream.Member{GroupName: log, Member: "m"}})
	_, errB := jobs.Enqueue(ctx, queue.EnqueueRequest{Queue: "q"})
	leased, errC := jobs.Dequeue(ctx, queue.DequeueRequest{Queue: "q"})
	if err := errors.Join(errA, errB, errC); err != nil {
		f.Fatal(err)
	}
	for _, text := range []string{polled.Records[0].Receipt, leased.Jobs[0].Receipt, "1-0", "18446744073709551615-18446744073709551615", "-1", "9223372036854775807", "0000-01-01T00:00:00Z", "\x00"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, text := range []string{content, base64.RawURLEncoding.EncodeToString([]byte(content))} {
			check := func(_ any, err error) {
				if err != nil && !errors.Is(err, fault.Invalid) && !errors.Is(err, fault.Precondition) {
					t.Helper()
					t.Errorf("%q: %v", text, err)
				}
			}
			for _, name := range []string{log.Stream, acks.Stream} {
				check(streams.Read(ctx, stream.ReadRequest{Stream: name, Cursor: text}))
				check(streams.Read(ctx, stream.ReadRequest{Stream: name, From: stream.Position(text)}))
			}
			check(streams.Pending(ctx, stream.PendingRequest{GroupName: acks, Cursor: text}))
			check(streams.Ack(ctx, stream.AckRequest{GroupName: acks, IDs: []string{text}}))
			check(nil, streams.Commit(ctx, stream.CommitRequest{GroupName: log, Receipts: []string{text}}))
			check(nil, jobs.Release(ctx, text))
		}
	})
}

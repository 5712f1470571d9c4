package redis_test

import (
	"fmt"
	"testing"

	goredis "github.com/redis/go-redis/v9"

	"github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/stream"
)

// withStream returns a backend whose tenant "t" has the ack-stream "s", a client of its server, and the stream's key.
func withStream(t *testing.T) (*primitives.Backend, *goredis.Client, string) {
	url := testenv.Valkey(t).URL()
	backend := hosttest.Must(primitives.Open(t.Context(), primitives.Config{Store: "memory:", Streams: stream.Options{Redis: url}}))
	t.Cleanup(func() { backend.Close() })
	raw := goredis.NewClient(hosttest.Must(goredis.ParseURL(url)))
	t.Cleanup(func() { raw.Close() })
	created := hosttest.Must(backend.Tenant("t").Stream().Create(t.Context(), stream.CreateRequest{Stream: "s", Model: stream.AckModel}))
	return backend, raw, created.Remote
}

func appendOfSize(t *testing.T, backend *primitives.Backend, count, size int) {
	records := make([]stream.NewRecord, count)
	for i := range records {
		records[i].Payload = make([]byte, size)
	}
	hosttest.Must(backend.Tenant("t").Stream().Append(t.Context(), stream.AppendRequest{Stream: "s", Records: records}))
}

func TestLargeEntriesAfterSmallOnesAreMeasured(t *testing.T) {
	backend, _, _ := withStream(t)
	appendOfSize(t, backend, 1000, 1)
	appendOfSize(t, backend, 20, 100_000)
	if size := hosttest.Must(backend.Services().Stream.RemoteBytes(t.Context(), "t")); size < 2_000_000 || size > 3_000_000 {
		t.Errorf("2 MB were measured as %d bytes", size)
	}
}

func TestAServerThatHidesSizesGetsAnEstimate(t *testing.T) {
	backend, raw, _ := withStream(t)
	appendOfSize(t, backend, 200, 10_000)
	hosttest.Must(raw.Do(t.Context(), "ACL", "SETUSER", "default", "-memory").Result())
	if size := hosttest.Must(backend.Services().Stream.RemoteBytes(t.Context(), "t")); size < 2_000_000 || size > 2_100_000 {
		t.Errorf("2 MB were estimated as %d bytes", size)
	}
}

func TestConsumersWithNothingPendingAreForgotten(t *testing.T) {
	ctx := t.Context()
	backend, raw, key := withStream(t)
	streams, group := backend.Tenant("t").Stream(), stream.GroupName{Stream: "s", Group: "g"}
	hosttest.Must(streams.CreateGroup(ctx, stream.CreateGroupRequest{GroupName: group}))
	appendOfSize(t, backend, stream.MaxMembers+1, 1)
	for i := range stream.MaxMembers + 1 {
		read := hosttest.Must(streams.ReadGroup(ctx, stream.ReadGroupRequest{GroupName: group, Consumer: fmt.Sprint("c", i), Max: 1}))
		if i > 0 {
			hosttest.Must(streams.Ack(ctx, stream.AckRequest{GroupName: group, IDs: []string{read.Records[0].ID}}))
		}
	}
	hosttest.Must(backend.Maintain(ctx))
	if left := hosttest.Must(raw.XInfoGroups(ctx, key).Result())[0]; left.Consumers != 1 || left.Pending != 1 {
		t.Errorf("the group is %+v", left)
	}
}

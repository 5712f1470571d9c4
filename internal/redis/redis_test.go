package redis_test

import (
	"bytes"
	"errors"
	"log/slog"
	"strings"
	"testing"

	goredis "github.com/redis/go-redis/v9"

	"github.com/kilnhost/kiln/internal/conformance"
	"github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/stream"
)

func TestConformance(t *testing.T) {
	conformance.AckStream(t, conformance.Store{NewURL: testenv.Postgres, Shared: true, Streams: stream.Options{Redis: testenv.Valkey(t).URL()}})
}

var group = stream.GroupName{Stream: "s", Group: "g"}

func open(t *testing.T, server *testenv.ValkeyServer, logger *slog.Logger) *stream.Handle {
	backend := hosttest.Must(primitives.Open(t.Context(), primitives.Config{Store: "memory:", Logger: logger, Streams: stream.Options{Redis: server.URL()}}))
	t.Cleanup(func() { backend.Close() })
	return backend.Tenant("t").Stream()
}

func TestAGroupIsMadeAgainAfterRedisRestartsEmpty(t *testing.T) {
	var log bytes.Buffer
	ctx, server := t.Context(), testenv.Valkey(t)
	streams := open(t, server, slog.New(slog.NewTextHandler(&log, nil)))
	add := func(payload string) error {
		_, err := streams.Append(ctx, stream.AppendRequest{Stream: "s", Records: []stream.NewRecord{{Payload: []byte(payload)}}})
		return err
	}
	hosttest.Must(streams.Create(ctx, stream.CreateRequest{Stream: "s", Model: stream.AckModel}))
	hosttest.Must(0, add("before"))
	hosttest.Must(streams.CreateGroup(ctx, stream.CreateGroupRequest{GroupName: group, Start: stream.Latest}))
	server.Stop()
	read := stream.ReadGroupRequest{GroupName: group, Consumer: "c"}
	if _, err := streams.ReadGroup(ctx, read); !errors.Is(err, fault.Unavailable) {
		t.Errorf("in the outage: %v", err)
	}
	server.Start()
	hosttest.Eventually(t, "an append", func() bool { return add("after") == nil })
	got := hosttest.Must(streams.ReadGroup(ctx, read)).Records
	hosttest.Must(streams.ReadGroup(ctx, read))
	if len(got) != 1 || string(got[0].Payload) != "after" || strings.Count(log.String(), "made again") != 1 {
		t.Errorf("got %+v and the log %s", got, &log)
	}
}

func TestLagMakesALostGroupAgain(t *testing.T) {
	var log bytes.Buffer
	ctx, server := t.Context(), testenv.Valkey(t)
	streams, other := open(t, server, slog.New(slog.NewTextHandler(&log, nil))), goredis.NewClient(hosttest.Must(goredis.ParseURL(server.URL())))
	defer other.Close()
	hosttest.Must(streams.Create(ctx, stream.CreateRequest{Stream: "s", Model: stream.AckModel}))
	hosttest.Must(streams.CreateGroup(ctx, stream.CreateGroupRequest{GroupName: group}))
	for entries := range 2 {
		hosttest.Must(other.FlushAll(ctx).Result())
		for range entries {
			hosttest.Must(streams.Append(ctx, stream.AppendRequest{Stream: "s", Records: []stream.NewRecord{{Payload: []byte("a")}}}))
		}
		lag := hosttest.Must(streams.Lag(ctx, stream.LagRequest{Stream: "s"})).Groups[0].Lag
		if lag != int64(entries) || strings.Count(log.String(), "made again") != entries+1 {
			t.Errorf("with %d entries: a lag of %d and the log %s", entries, lag, &log)
		}
	}
}

func TestABoundStreamHasOtherProducersEntries(t *testing.T) {
	ctx, server := t.Context(), testenv.Valkey(t)
	streams, other := open(t, server, nil), goredis.NewClient(hosttest.Must(goredis.ParseURL(server.URL())))
	defer other.Close()
	bind := stream.BindRequest{Stream: "s", Backend: "redis", Remote: "theirs"}
	if _, err := streams.Bind(ctx, bind); !errors.Is(err, fault.NotFound) {
		t.Errorf("before it exists: %v", err)
	}
	for _, fields := range [][]string{{"user", "7"}, {"payload", "p", "raw", "\xff", "kiln-event-id", "e"}, {"payload", "p", "kiln-envelope", "{"}} {
		hosttest.Must(other.XAdd(ctx, &goredis.XAddArgs{Stream: "theirs", Values: fields}).Result())
	}
	hosttest.Must(streams.Bind(ctx, bind))
	got := hosttest.Must(streams.Read(ctx, stream.ReadRequest{Stream: "s"})).Records
	if string(got[0].Payload) != `{"user":"7"}` || got[1].Metadata["raw-bin"] != "/w==" || got[1].MessageID != "e" || got[1].Damage != "" || got[2].Damage == "" {
		t.Errorf("got %+v", got)
	}
	if _, err := streams.Trim(ctx, stream.TrimRequest{Stream: "s", Keep: 1}); !errors.Is(err, fault.Denied) {
		t.Errorf("trimming: %v", err)
	}
	if err := streams.Delete(ctx, stream.Name{Stream: "s"}); err != nil || other.XLen(ctx, "theirs").Val() != 3 {
		t.Errorf("a deletion must leave the entries: %v", err)
	}
}

package kafka_test

import (
	"crypto/rand"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/stream"
)

func TestATopicIsMeasuredWhetherOrNotTheClusterMayBeDescribed(t *testing.T) {
	ctx, brokers := t.Context(), kfake.MustCluster(kfake.NumBrokers(3))
	t.Cleanup(brokers.Close)
	options := stream.Options{Kafka: stream.KafkaOptions{Brokers: brokers.ListenAddrs()}}
	backend := hosttest.Must(primitives.Open(ctx, primitives.Config{Store: "memory:", Streams: options}))
	t.Cleanup(func() { backend.Close() })
	streams := backend.Tenant("t").Stream()
	hosttest.Must(streams.Create(ctx, stream.CreateRequest{Stream: "s"}))
	records := make([]stream.NewRecord, 100)
	for i := range records {
		records[i] = stream.NewRecord{Key: []byte{byte(i)}, Payload: make([]byte, 10_000)}
		hosttest.Must(rand.Read(records[i].Payload))
	}
	hosttest.Must(streams.Append(ctx, stream.AppendRequest{Stream: "s", Records: records}))
	measure := func() int64 { return hosttest.Must(backend.Services().Stream.RemoteBytes(ctx, "t")) }

	exact := measure()
	brokers.ControlKey(kmsg.DescribeLogDirs.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		brokers.KeepControl()
		response := request.ResponseKind().(*kmsg.DescribeLogDirsResponse)
		response.ErrorCode = kerr.ClusterAuthorizationFailed.Code
		return response, nil, true
	})
	estimate := measure()
	if exact == estimate || min(exact, estimate) < 1_000_000 || max(exact, estimate) > 1_100_000 {
		t.Errorf("1 MB was measured as %d bytes, and estimated as %d", exact, estimate)
	}
}

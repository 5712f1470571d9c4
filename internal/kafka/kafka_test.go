package kafka_test

import (
	"crypto/tls"
	"errors"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kilnhost/kiln/internal/conformance"
	"github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/requestid"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/stream"
)

func cluster(t *testing.T, options ...kfake.Opt) stream.KafkaOptions {
	c := kfake.MustCluster(append(options, kfake.NumBrokers(3), kfake.AllowAutoTopicCreation())...)
	t.Cleanup(c.Close)
	return stream.KafkaOptions{Brokers: c.ListenAddrs()}
}

func open(t *testing.T, options stream.KafkaOptions) *stream.Handle {
	backend := hosttest.Must(primitives.Open(t.Context(), primitives.Config{Store: "memory:", Streams: stream.Options{Kafka: options}}))
	t.Cleanup(func() { backend.Close() })
	return backend.Tenant("t").Stream()
}

func TestConformance(t *testing.T) {
	conformance.CommitStream(t, conformance.Store{NewURL: testenv.Postgres, Shared: true, Streams: stream.Options{Kafka: cluster(t)}})
}

func TestKcatReadsOurRecords(t *testing.T) {
	kcat, options := testenv.Need(t, "kcat"), cluster(t)
	streams := open(t, options)
	topic := hosttest.Must(streams.Create(t.Context(), stream.CreateRequest{Stream: "orders/eu", Partitions: 1})).Remote
	hosttest.Must(streams.Append(requestid.With(t.Context(), "r1"), stream.AppendRequest{Stream: "orders/eu", Records: []stream.NewRecord{
		{Key: []byte("k"), Payload: []byte("one"), EventID: "e1", Metadata: map[string]string{"a": "b"}}, {Payload: []byte("two")},
	}}))
	got, err := exec.CommandContext(t.Context(), kcat, "-C", "-q", "-c2", "-b", options.Brokers[0], "-t", topic, "-f", "%o|%k|%h|%s\n").Output()
	if want := "0|k|a=b,kiln-event-id=e1,kiln-request-id=r1|one\n1||kiln-request-id=r1|two\n"; err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	record := hosttest.Must(streams.Read(t.Context(), stream.ReadRequest{Stream: "orders/eu"})).Records[0]
	if len(record.Metadata) != 1 || requestid.From(record.Context(t.Context())) != "r1" {
		t.Errorf("the request's id is not read back as such: %+v", record)
	}
}

func TestABoundTopicHasOtherProducersCommittedRecords(t *testing.T) {
	ctx, options := t.Context(), cluster(t, kfake.SeedTopics(1, "theirs"))
	streams := open(t, options)
	other := hosttest.Must(kgo.NewClient(kgo.SeedBrokers(options.Brokers...), kgo.TransactionalID("x"), kgo.RecordPartitioner(kgo.ManualPartitioner())))
	defer other.Close()
	admin := kadm.NewClient(other)
	produce := func(value string, end kgo.TransactionEndTry) {
		hosttest.Must(0, other.BeginTransaction())
		hosttest.Must(other.ProduceSync(ctx, &kgo.Record{Topic: "theirs", Value: []byte(value), Headers: []kgo.RecordHeader{{Key: "raw", Value: []byte{255}}}}).First())
		hosttest.Must(0, other.EndTransaction(ctx, end))
	}
	if _, err := streams.Bind(ctx, stream.BindRequest{Stream: "s", Backend: "kafka", Remote: "thiers"}); !errors.Is(err, fault.NotFound) || hosttest.Must(admin.ListTopics(ctx)).Has("thiers") {
		t.Errorf("a misspelt topic must be not-found, and must not appear: %v", err)
	}
	hosttest.Must(streams.Bind(ctx, stream.BindRequest{Stream: "s", Backend: "kafka", Remote: "theirs"}))
	member := stream.Member{GroupName: stream.GroupName{Stream: "s", Group: "g"}, Member: "m"}
	hosttest.Must(streams.CreateGroup(ctx, stream.CreateGroupRequest{GroupName: member.GroupName}))

	produce("expired", kgo.TryCommit)
	produce("aborted", kgo.TryAbort)
	produce("kept", kgo.TryCommit)
	var cut kadm.Offsets
	cut.AddOffset("theirs", 0, 2, -1)
	hosttest.Must(admin.DeleteRecords(ctx, cut))
	got := hosttest.Must(streams.Poll(ctx, stream.PollRequest{Member: member})).Records
	if len(got) != 1 || string(got[0].Payload) != "kept" || got[0].Metadata["raw-bin"] != "/w==" {
		t.Fatalf("got %+v", got)
	}
	hosttest.Must(0, streams.Commit(ctx, stream.CommitRequest{GroupName: member.GroupName, Receipts: []string{got[0].Receipt}}))
	if lag := hosttest.Must(streams.Lag(ctx, stream.LagRequest{Stream: "s"})).Groups[0]; lag.Lag != 0 || lag.Partitions[0].Lost != 2 {
		t.Errorf("got %+v", lag)
	}

	hosttest.Must(admin.CreatePartitions(ctx, 2, "theirs"))
	hosttest.Eventually(t, "the new partitions to be assigned", func() bool {
		return len(hosttest.Must(streams.Poll(ctx, stream.PollRequest{Member: member})).Assignments) == 3
	})
}

func TestTLSAndSASL(t *testing.T) {
	web := httptest.NewTLSServer(http.NotFoundHandler()) // For its certificate, which names 127.0.0.1.
	defer web.Close()
	for _, mechanism := range []string{"plain", "scram-sha-256", "scram-sha-512"} {
		options := cluster(t, kfake.TLS(&tls.Config{Certificates: web.TLS.Certificates}), kfake.EnableSASL(), kfake.Superuser(strings.ToUpper(mechanism), "kiln", "secret"))
		options.Mechanism, options.User, options.Password, options.TLS = mechanism, "kiln", "secret", &tls.Config{}
		if _, err := open(t, options).Create(t.Context(), stream.CreateRequest{Stream: "s"}); !errors.Is(err, fault.NotConfigured) {
			t.Errorf("with an untrusted certificate: %v", err)
		}
		options.TLS = &tls.Config{RootCAs: web.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs}
		streams := open(t, options)
		hosttest.Must(streams.Create(t.Context(), stream.CreateRequest{Stream: "s"}))
		hosttest.Must(streams.Append(t.Context(), stream.AppendRequest{Stream: "s", Records: []stream.NewRecord{{}}}))
		if got := hosttest.Must(streams.Read(t.Context(), stream.ReadRequest{Stream: "s"})).Records; len(got) != 1 {
			t.Errorf("%s: got %+v", mechanism, got)
		}
	}
}

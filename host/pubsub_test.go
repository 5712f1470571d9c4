package host_test

import (
	"bufio"
	"io"
	"iter"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/auth"
	"github.com/kilnhost/kiln/primitives/pubsub"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
)

const (
	doesJobs   = "[[job]]\nqueue = \"do\"\n"
	subscribes = "[[subscribe]]\ntopic = \"in\"\n"
)

func listener(t *testing.T) []byte { return Reactor(t, "host/testdata/listener") }

func publish(t *testing.T, tenant *Tenant, topic, payload string) {
	t.Helper()
	if err := tenant.PubSub().Publish(t.Context(), pubsub.PublishRequest{Topic: topic, Payload: []byte(payload)}); err != nil {
		t.Fatal(err)
	}
}

// listenTo subscribes through the API, and returns a function that waits for what is not a resync.
func listenTo(t *testing.T, tenant *Tenant, topic string) func() pubsub.Message {
	next, stop := iter.Pull2(tenant.PubSub().Subscribe(t.Context(), pubsub.SubscribeRequest{Topics: []string{topic}}))
	t.Cleanup(stop)
	if first, err, _ := next(); first.Kind != pubsub.KindResync {
		t.Fatalf("got %+v, %v", first, err)
	}
	return func() pubsub.Message {
		for {
			if message, err, _ := next(); err != nil {
				t.Fatal(err)
			} else if message.Kind != pubsub.KindResync {
				return message
			}
		}
	}
}

func TestAHandlerHearsTheTopicsOfTheVersionThatServes(t *testing.T) {
	tenant := Start(t, host.Config{}).NewTenant(t)
	out := listenTo(t, tenant, "out")
	hears := func(want string) {
		t.Helper()
		if got := out(); string(got.Payload) != want {
			t.Fatalf("got %+v, want %q", got, want)
		}
	}
	tenant.Install("app", listener(t), subscribes)
	for _, payload := range []string{"one", "panic", "\xff"} {
		publish(t, tenant, "in", payload)
	}
	hears("in:one")
	hears("in:\xff")
	tenant.Logged("told to resync")
	tenant.Logged("panic: as asked")

	_ = tenant.PubSub().Invalidate(t.Context(), pubsub.InvalidateRequest{Topic: "in", Tags: []string{"t"}, Keys: []string{"k"}, Revision: "9"})
	if got := out().Invalidation; !reflect.DeepEqual(got, &pubsub.Invalidation{Version: 1, Tags: []string{"t"}, Keys: []string{"k"}, Revision: "9"}) {
		t.Errorf("got %+v", got)
	}

	tenant.Install("app", listener(t), "[[subscribe]]\ntopic = \"also\"\n")
	publish(t, tenant, "in", "unheard")
	publish(t, tenant, "also", "two")
	hears("also:two")
	Must(tenant.Activate(t.Context(), "app", 1))
	publish(t, tenant, "in", "three")
	hears("in:three")

	if _, err := tenant.Deploy(t.Context(), Upload("app", listener(t), "[[subscribe]]\ntopic = \"typo\"\n")); err == nil || !strings.Contains(err.Error(), "kiln.HandleMessage") {
		t.Errorf("got %v", err)
	}
	tenant.Install("plain", command(t), "[[subscribe]]\ntopic = \"shout\"\n")
	publish(t, tenant, "shout", "on stdin")
	tenant.Logged("ON STDIN")
}

func TestAHandlerRunsOnEachHost(t *testing.T) {
	config := host.Config{Backend: primitives.Config{Store: testenv.Postgres(t)}}
	tenant := Start(t, config).NewTenant(t)
	tenant.Install("app", listener(t), subscribes)
	Start(t, config)
	out := listenTo(t, tenant, "out")
	// The second host hears nothing until it listens, so each round has its own payload.
	for heard, round := map[string]int{}, "x"; ; round += "x" {
		publish(t, tenant, "in", round)
		for payload := ""; payload != "in:"+round; {
			payload = string(out().Payload)
			if heard[payload]++; heard[payload] == 2 {
				return
			}
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func TestBrowsersSubscribeWithASignedURL(t *testing.T) {
	h := Start(t, host.Config{Drain: time.Hour})
	tenant := h.NewTenant(t)
	tenant.Install("app", listener(t), doesJobs)
	said := strings.Fields(string(tenant.Run(queue.EnqueueRequest{Queue: "do", Kind: "topics"}).Result))
	if len(said) != 4 || said[0] != "true" || said[2] != "true" {
		t.Fatalf("the guest said %q", said)
	}
	response, err := http.Get(said[1])
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.Header.Get("Content-Type") != "text/event-stream" || response.Header.Get("Access-Control-Allow-Origin") != "*" {
		t.Errorf("got %v", response.Header)
	}
	publish(t, tenant, "other", "unheard")
	publish(t, tenant, "out", "a\n\nevent: forged")
	want := "retry: 1000\n\n" + `event: resync` + "\n" + `data: {"kind":"resync","topic":"out"}` + "\n\n" +
		`event: message` + "\n" + `data: {"kind":"message","topic":"out","payload":"a\n\nevent: forged"}` + "\n\n"
	stream, got := bufio.NewReader(response.Body), ""
	for strings.Count(got, "\n\n") < 3 {
		got = strings.TrimSuffix(got+Must(stream.ReadString('\n')), ": quiet\n\n")
	}
	if got != want {
		t.Errorf("got %q", got)
	}

	// A stream ends with its URL.
	brief := Must(tenant.PubSub().Presign(t.Context(), pubsub.PresignRequest{Topics: []string{"out"}, TTL: wire.Duration(200 * time.Millisecond)})).URL
	Get(t, brief)
	for url, words := range map[string]string{brief: "expired", said[1] + "x": "signature", h.GatewayURL + "/_kiln/events": "signature"} {
		if got := Get(t, url); got.Status != http.StatusForbidden || !strings.Contains(got.Body, words) {
			t.Errorf("got %+v, want %q", got, words)
		}
	}

	// An open stream does not hold up a shutdown.
	h.Stop()
	Must(io.ReadAll(stream))
}

func TestASignedURLEndsWithItsSession(t *testing.T) {
	tenant := Start(t, host.Config{}).NewTenant(t)
	const signer = `export default { fetch: async (request, env) => new Response((await env.pubsub.presign(["out"], { session: await request.text() })).url) }`
	Must(0, deployScript(t, tenant, signer, route))
	secret := Must(tenant.Auth().CreateSession(t.Context(), auth.CreateSessionRequest{Subject: "user"})).Secret
	url := Do(t, http.MethodPost, tenant.URL("app")+"/", secret).Body
	response, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Fatalf("got %s", response.Status)
	}
	Must(tenant.Auth().RevokeSession(t.Context(), secret))
	expect(t, Get(t, url), http.StatusForbidden, "session")
	Must(io.ReadAll(response.Body))
}

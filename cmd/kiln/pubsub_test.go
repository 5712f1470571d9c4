package main

import (
	"bufio"
	"os/exec"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/primitives/pubsub"
)

func TestSubscribePrintsWhatIsPublishedOnceItListens(t *testing.T) {
	h := hosttest.Start(t, host.Config{})
	cmd := exec.CommandContext(t.Context(), hosttest.Binary(t), "pubsub", "subscribe", "prices", "--count", "2")
	var printed strings.Builder
	cmd.Stdout, cmd.Env = &printed, append(hosttest.Environment(), "KILN_URL="+h.AdminURL, "KILN_TOKEN="+hosttest.Token)
	notices := bufio.NewReader(hosttest.Must(cmd.StderrPipe()))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	if notice, _ := notices.ReadString('\n'); !strings.Contains(notice, "Listening to prices") {
		t.Fatalf("got %q", notice)
	}
	topics := h.Tenant("default").PubSub()
	_ = topics.Publish(t.Context(), pubsub.PublishRequest{Topic: "prices", Payload: []byte("4\n2\x1b")})
	_ = topics.Invalidate(t.Context(), pubsub.InvalidateRequest{Topic: "prices", Tags: []string{"a"}})
	want := "prices\t4\\n2\\x1b\nprices\tinvalidation tags=[\"a\"] keys=[] revision=\"\"\n"
	if err := cmd.Wait(); err != nil || printed.String() != want {
		t.Errorf("got %q, %v", printed.String(), err)
	}
}

package telemetry_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/queue"
)

func TestARequestsIDFindsItsLogAndThoseOfWhatItLedTo(t *testing.T) {
	h := Start(t, host.Config{})
	tenant, shop := openShop(t, h)
	service, heard := outside(t)
	for sent, kept := range map[string]bool{"": false, "edge-1:a/b=": true, "two words": false, strings.Repeat("a", 129): false} {
		got := Do(t, http.MethodPost, shop+"/order", service, "X-Request-Id", sent)
		id := got.Header.Get("X-Request-Id")
		if got.Body != id || (id == sent) != kept || !kept && !regexp.MustCompile(`^[0-9a-f]{24}$`).MatchString(id) {
			t.Fatalf("for %q the plugin saw %q, and the client %q", sent, got.Body, id)
		}
		if header := <-heard; header.Get("Traceparent") != "" {
			t.Errorf("with tracing off, the other service got %v", header)
		}
		var lines []string
		Eventually(t, "five entries", func() bool {
			lines = nil
			for _, entry := range Must(tenant.Logs(t.Context(), plugins.LogQuery{Request: id})).Entries {
				lines = append(lines, strings.Fields(entry.Message)[0])
			}
			return len(lines) >= 5
		})
		if slices.Sort(lines); fmt.Sprint(lines) != "[attempt attempt call heard taking]" {
			t.Errorf("request %s has %q", id, lines)
		}
	}
	Do(t, http.MethodPost, shop+"/hook", service, "X-Request-Id", "delivery 7")
	jobs := Must(tenant.Queue().List(t.Context(), queue.ListRequest{Queue: "orders"})).Jobs
	if !slices.ContainsFunc(jobs, func(job queue.Status) bool { return job.Metadata["x-request-id"] == "delivery 7" }) {
		t.Errorf("a webhook's own header is in none of %+v", jobs)
	}
	for _, url := range []string{h.GatewayURL + "/nobody", h.GatewayURL + "/_kiln/blob", shop + "/fail"} {
		if got := Get(t, url); got.Header.Get("X-Request-Id") == "" {
			t.Errorf("the %d of %s has no id", got.Status, url)
		}
	}
}

func TestFollowOnOneHostSeesAllThatOthersLog(t *testing.T) {
	config := host.Config{Backend: primitives.Config{Store: testenv.Postgres(t)}}
	first := Start(t, config)
	tenant, _ := openShop(t, first)
	second, watched := Start(t, config), Start(t, config)
	fail := func(h *Host, id string) {
		Do(t, http.MethodGet, h.As(t, tenant.Name).URL("shop")+"/fail", "", "X-Request-Id", id)
	}

	cmd := exec.CommandContext(t.Context(), Binary(t), "logs", "--follow", "--json", "--request", "wanted", "--level", "error", "--tenant", tenant.Name)
	cmd.Env, cmd.Stderr = append(Environment(), "KILN_URL="+watched.AdminURL, "KILN_TOKEN="+Token), t.Output()
	lines := bufio.NewScanner(Must(cmd.StdoutPipe()))
	Must(0, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	seen := map[string]bool{}
	read := func(count int) {
		for len(seen) < count && lines.Scan() {
			var entry plugins.LogEntry
			if err := json.Unmarshal(lines.Bytes(), &entry); err != nil || seen[entry.Call] || entry.Request != "wanted" {
				t.Fatalf("got %s", lines.Text())
			}
			seen[entry.Call] = true
		}
	}
	fail(first, "wanted")
	read(1)

	// Each read of the log makes its host commit, so the two hosts' commits interleave under the follower.
	writers := testenv.NewGroup(t)
	defer writers.Wait()
	for _, h := range []*Host{first, second, first, second} {
		writers.Go(func() {
			for range 25 {
				fail(h, "wanted")
				fail(h, "other")
				Must(h.Tenant(tenant.Name).Logs(t.Context(), plugins.LogQuery{Limit: 1}))
			}
		})
	}
	if read(101); len(seen) != 101 {
		t.Errorf("the command ended after %d entries", len(seen))
	}
}

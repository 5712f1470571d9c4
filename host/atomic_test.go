package host_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/stream"
)

const atomicWork = "[[job]]\nqueue = \"work\"\natomic = true\nmax_attempts = 1\n"

func effects(t *testing.T) []byte { return Reactor(t, "host/testdata/effects") }

func script(steps string) queue.EnqueueRequest {
	return queue.EnqueueRequest{Queue: "work", Payload: []byte(steps)}
}

func valueOf(t *testing.T, tenant *Tenant, key string) string {
	return string(Must(tenant.KV().Get(t.Context(), key)).Value)
}

func TestThirtyTwoAtomicJobsOnOneKeyAllFinish(t *testing.T) {
	testenv.Stores(t, func(t *testing.T, store string) {
		config := host.Config{Backend: primitives.Config{Store: store}}
		tenant := Start(t, config).NewTenant(t)
		if strings.HasPrefix(store, "postgres") {
			Start(t, config)
		}
		tenant.Install("app", effects(t), atomicWork)
		for _, job := range Must(tenant.Queue().EnqueueMany(t.Context(), slices.Repeat([]queue.EnqueueRequest{script("bump:n")}, 32))).Results {
			if status := tenant.Finished("work", job.ID); status.State != queue.Succeeded || status.Attempts != 1 {
				t.Errorf("got %+v", status)
			}
		}
		if got := valueOf(t, tenant, "n"); got != "32" {
			t.Errorf("the total is %s", got)
		}
	})
}

func TestAnAtomicJobCommitsAllOrNothing(t *testing.T) {
	tenant := Start(t, host.Config{}).NewTenant(t)
	tenant.Install("app", effects(t), atomicWork)
	Must(tenant.Stream().Create(t.Context(), stream.CreateRequest{Stream: "out"}))
	for last, why := range map[string]string{"": "", "fail": "it failed", "flood": "1000 writes", "consume": "cannot be part of an atomic call", "append:nowhere": "no stream"} {
		status := tenant.Run(script("add:n enqueue:next append:out publish:news " + last))
		if (status.State == queue.Succeeded) != (why == "") || !strings.Contains(status.Error, why) {
			t.Errorf("%s: got %+v", last, status)
		}
	}
	jobs, records := Must(tenant.Queue().Stats(t.Context(), "next")).Ready, Must(tenant.Stream().Depth(t.Context(), stream.Name{Stream: "out"})).Records
	if n := valueOf(t, tenant, "n"); n != "1" || jobs != 1 || records != 1 {
		t.Errorf("got %s adds, %d jobs and %d records, want one of each", n, jobs, records)
	}
}

func TestAnAtomicRequestCommitsOnlyBelowStatus400(t *testing.T) {
	tenant := Start(t, host.Config{}).NewTenant(t)
	plugin := tenant.Install("app", effects(t), "[[http]]\npath = \"/\"\natomic = true\n[[http]]\npath = \"/plain\"")
	for _, step := range []struct {
		path, script string
		status       int
		body, total  string
	}{
		{"/", "add:n", 200, "done", "1"},
		{"/", "add:n fail", 409, "it failed", "1"},
		{"/", "add:n flood", 500, "the plugin failed", "1"},
		{"/", "once:a add:n", 200, "done", "2"},
		{"/", "once:a add:n", 200, "done", "2"},
		{"/", "add:n" + strings.Repeat(" ", 8<<20), 413, "8MiB", "2"},
		{"/plain", "add:n once:b", 409, "atomic = true", "3"},
	} {
		got := Do(t, http.MethodPost, plugin+step.path, step.script)
		if total := valueOf(t, tenant, "n"); got.Status != step.status || !strings.Contains(got.Body, step.body) || total != step.total {
			t.Errorf("%.20s: got %+v and the total %s", step.script, got, total)
		}
	}
}

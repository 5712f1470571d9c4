package host_test

import (
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
)

const work = "[[job]]\nqueue = \"work\"\n"

func job(kind, payload string) queue.EnqueueRequest {
	return queue.EnqueueRequest{Queue: "work", Kind: kind, Payload: wire.Bytes(payload)}
}

func on(store string) host.Config { return host.Config{Backend: primitives.Config{Store: store}} }

func expectJob(t *testing.T, got queue.Status, state queue.State, attempts int, text string) {
	t.Helper()
	if got.State != state || got.Attempts != attempts || !strings.Contains(got.Error+string(got.Result), text) {
		t.Errorf("got %s after %d attempts, with %.500q and %.100q; want %s after %d, with %q", got.State, got.Attempts, got.Error, got.Result, state, attempts, text)
	}
}

func awaitHolding(t *testing.T, tenant *Tenant, n string) {
	t.Helper()
	Eventually(t, n+" jobs to start", func() bool { return string(Must(tenant.KV().Get(t.Context(), "holding")).Value) == n })
}

func release(t *testing.T, tenant *Tenant, gate string) {
	Must(tenant.KV().Set(t.Context(), kv.SetRequest{Key: gate}))
}

func TestJobs(t *testing.T) {
	testenv.Stores(t, func(t *testing.T, store string) {
		h := Start(t, on(store))
		install := func(t *testing.T, manifest string) *Tenant {
			tenant := h.NewTenant(t)
			tenant.Install("probe", probe(t), manifest)
			return tenant
		}

		t.Run("each outcome is settled", func(t *testing.T) {
			tenant := install(t, "[limits]\nmemory = \"32MiB\"\n"+work+"max_attempts = 2\nbackoff = { initial = \"1ms\" }")
			expectJob(t, tenant.Run(job("", "\x00\xff")), queue.Succeeded, 1, "\x00\xff")
			expectJob(t, tenant.Run(job("fail", "bad \x00\xff bytes")), queue.Dead, 2, "bad \uFFFD\uFFFD bytes")
			expectJob(t, tenant.Run(job("permanent", "")), queue.Dead, 1, "never")
			expectJob(t, tenant.Run(job("resume", "")), queue.Succeeded, 2, "step 2")
			expectJob(t, tenant.Run(job("snooze", "")), queue.Succeeded, 1, "")
			expectJob(t, tenant.Run(job("huge", "")), queue.Dead, 1, "result")
			expectJob(t, tenant.Run(job("eat", "")), queue.Dead, 2, "out of memory")
			panicked := tenant.Run(job("panic", ""))
			expectJob(t, panicked, queue.Dead, 2, "the secret is out")
			expectJob(t, panicked, queue.Dead, 2, "main.misbehave")
			if logged := Must(tenant.Logs(t.Context(), plugins.LogQuery{Job: panicked.ID, Level: "error"})).Entries; len(logged) != 2 {
				t.Errorf("the log has %+v", logged)
			}
			for range 5 {
				if got := tenant.Run(job("count", "")); string(got.Result) != "1" {
					t.Errorf("the counter reads %s", got.Result)
				}
			}
		})
		t.Run("a job is stopped at its timeout, and its death is announced", func(t *testing.T) {
			tenant := install(t, work+"timeout = \"200ms\"\nmax_attempts = 1\non_dead = \"graves\"")
			expectJob(t, tenant.Run(job("spin", "")), queue.Dead, 1, "past its timeout")
			if graves := Must(tenant.Queue().Stats(t.Context(), "graves")); graves.Ready != 1 {
				t.Errorf("got %+v", graves)
			}
		})
		t.Run("jobs that came before their plugin run", func(t *testing.T) {
			tenant := h.NewTenant(t)
			id := tenant.Enqueue(job("", "early"))
			tenant.Install("probe", probe(t), work)
			expectJob(t, tenant.Finished("work", id), queue.Succeeded, 1, "early")
		})
		t.Run("heartbeats carry a job past its lease, and a deploy lets it finish", func(t *testing.T) {
			tenant := install(t, work+"lease = \"6s\"")
			id := tenant.Enqueue(job("hold", "gate"))
			awaitHolding(t, tenant, "1")
			status := func() queue.Status { return Must(tenant.Queue().Status(t.Context(), "work", id)) }
			first := status().LeaseUntil
			tenant.Install("probe", command(t), work)
			expectJob(t, tenant.Run(job("", "new")), queue.Succeeded, 1, "NEW")
			Eventually(t, "a whole lease to pass", func() bool { return status().LeaseUntil.After(first.Add(6 * time.Second)) })
			release(t, tenant, "gate")
			expectJob(t, tenant.Finished("work", id), queue.Succeeded, 1, "")
		})
		t.Run("cancelling a job stops its call", func(t *testing.T) {
			tenant := install(t, work+"timeout = \"1h\"")
			id := tenant.Enqueue(job("spin", ""))
			tenant.Logged("spinning")
			Must(tenant.Queue().Cancel(t.Context(), "work", id))
			tenant.Logged("the job was cancelled or its lease was lost")
			expectJob(t, tenant.Finished("work", id), queue.Cancelled, 1, "")
		})
		t.Run("concurrency and pause hold jobs back", func(t *testing.T) {
			tenant := install(t, work+"concurrency = 2\n[[job]]\nqueue = \"other\"")
			var ids []string
			for range 5 {
				ids = append(ids, tenant.Enqueue(job("hold", "gate")))
			}
			awaitHolding(t, tenant, "2")
			tenant.Run(queue.EnqueueRequest{Queue: "other"})
			if err := tenant.Queue().Pause(t.Context(), "work"); err != nil {
				t.Fatal(err)
			}
			release(t, tenant, "gate")
			tenant.Finished("work", ids[0])
			tenant.Finished("work", ids[1])
			tenant.Run(queue.EnqueueRequest{Queue: "other"})
			if stats := Must(tenant.Queue().Stats(t.Context(), "work")); stats.Ready != 3 || stats.Succeeded != 2 {
				t.Errorf("got %+v", stats)
			}
			if err := tenant.Queue().Resume(t.Context(), "work"); err != nil {
				t.Fatal(err)
			}
			expectJob(t, tenant.Finished("work", ids[4]), queue.Succeeded, 1, "")
		})
		t.Run("a plain command reads stdin and answers on stdout", func(t *testing.T) {
			tenant := h.NewTenant(t)
			tenant.Install("plain", command(t), "[limits]\nmemory = \"32MiB\"\n"+work+"max_attempts = 1\n[[job]]\nqueue = \"hasty\"\nmax_attempts = 1\ntimeout = \"300ms\"")
			expectJob(t, tenant.Run(job("", "shout")), queue.Succeeded, 1, "SHOUT")
			expectJob(t, tenant.Run(job("", "world")), queue.Succeeded, 1, "KILN_ATTEMPT=1")
			expectJob(t, tenant.Run(job("", "fail")), queue.Dead, 1, "code 7\nstderr: it went wrong")
			expectJob(t, tenant.Run(job("", "eat")), queue.Dead, 1, "out of memory")
			expectJob(t, tenant.Run(job("", "gush")), queue.Dead, 1, "larger than the limit of 1MiB")
			for _, payload := range []string{"spin", "sleep"} {
				expectJob(t, tenant.Run(queue.EnqueueRequest{Queue: "hasty", Payload: wire.Bytes(payload)}), queue.Dead, 1, "past its timeout")
			}
		})
	})
}

func TestOneTenantsLongJobsLeaveRoomForAnother(t *testing.T) {
	h := Start(t, host.Config{Workers: 4})
	hog, other := h.NewTenant(t), h.NewTenant(t)
	hog.Install("probe", probe(t), work+"max_attempts = 1\ntimeout = \"1h\"")
	other.Install("probe", probe(t), work)
	for range 20 {
		hog.Enqueue(job("hold", "gate"))
	}
	awaitHolding(t, hog, "3")
	expectJob(t, other.Run(job("", "me too")), queue.Succeeded, 1, "me too")
	if stats := Must(hog.Queue().Stats(t.Context(), "work")); stats.Leased != 3 {
		t.Errorf("last attempts were claimed with no slot for them: %+v", stats)
	}
	release(t, hog, "gate")
}

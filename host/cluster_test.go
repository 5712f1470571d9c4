//go:build unix

package host_test

import (
	"slices"
	"syscall"
	"testing"
	"time"

	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
)

var gate = kv.SetRequest{Key: "gate"}

func open(t *testing.T, store string) *primitives.Backend {
	backend := Must(primitives.Open(t.Context(), primitives.Config{Store: store}))
	t.Cleanup(func() { backend.Close() })
	return backend
}

func TestEveryHostServesADeploy(t *testing.T) {
	for _, listen := range []string{"", "off"} {
		store := testenv.Postgres(t)
		tenant := Spawn(t, "--store", store, "--store-listen", listen).NewTenant(t)
		elsewhere := Spawn(t, "--store", store, "--store-listen", listen).As(t, tenant.Name).URL("app") + "/count"
		answers := func(status int) {
			t.Helper()
			Eventually(t, "the other host to follow", func() bool { return Get(t, elsewhere).Status == status })
		}
		tenant.Install("app", probe(t), route)
		answers(200)
		tenant.Install("app", command(t), route)
		answers(201)
		if err := tenant.DeletePlugin(t.Context(), "app"); err != nil {
			t.Fatal(err)
		}
		answers(404)
	}
}

func TestTwoHostsDrainAQueueWhileOneIsKilled(t *testing.T) {
	const jobs, lease, backoff = 20_000, 5 * time.Second, time.Second
	ctx, store := t.Context(), testenv.Postgres(t)
	victim, survivor := Spawn(t, "--store", store), Spawn(t, "--store", store)
	tenant := victim.NewTenant(t)
	plugin := tenant.Install("app", probe(t), route+work+"lease = \"5s\"")
	expect(t, Get(t, plugin+"/count"), 200, "1")
	tenant = survivor.As(t, tenant.Name)
	Eventually(t, "both hosts to serve", func() bool { return Get(t, tenant.URL("app")+"/count").Status == 200 })

	queues := open(t, store).Tenant(tenant.Name).Queue()
	if err := queues.Pause(ctx, "work"); err != nil {
		t.Fatal(err)
	}
	for range jobs / 1000 {
		Must(queues.EnqueueMany(ctx, slices.Repeat([]queue.EnqueueRequest{job("nap", "")}, 1000)))
	}
	if err := queues.Resume(ctx, "work"); err != nil {
		t.Fatal(err)
	}
	succeeded := func(n int64) func() bool {
		return func() bool { return Must(queues.Stats(ctx, "work")).Succeeded >= n }
	}
	Eventually(t, "a start", succeeded(jobs/5))
	killed := time.Now()
	if err := victim.Kill(); err != nil {
		t.Fatal(err)
	}
	Eventually(t, "every job", succeeded(jobs))

	var total, again int
	var latest, backlog time.Duration
	for request := (queue.ListRequest{Queue: "work", Limit: 1000}); total == 0 || request.Cursor != ""; {
		page := Must(queues.List(ctx, request))
		for _, status := range page.Jobs {
			if total++; status.State != queue.Succeeded || status.Attempts > 2 {
				t.Fatalf("got %+v", status)
			}
			if status.Attempts == 1 {
				backlog = max(backlog, status.FinishedAt.Sub(killed))
			} else {
				again++
				ran := Must(time.Parse(time.RFC3339Nano, string(Must(queues.Status(ctx, "work", status.ID)).Result)))
				latest = max(latest, ran.Sub(killed))
			}
		}
		request.Cursor = page.Cursor
	}
	t.Logf("%d jobs ran again, the last %s after the kill; all were done after %s", again, latest, time.Since(killed))
	// A retry takes its turn behind the jobs that were visible before it. The slack is for a busy machine.
	const slack = 8 * time.Second
	if total != jobs || again == 0 || latest > max(lease+backoff, backlog)+slack {
		t.Errorf("%d jobs in all; %d ran again, the last %s after the kill", total, again, latest)
	}
}

func TestFrozenHostCannotSettleAJobThatMovedOn(t *testing.T) {
	store := testenv.Postgres(t)
	frozen := Spawn(t, "--store", store)
	tenant := frozen.NewTenant(t)
	tenant.Install("app", probe(t), work+"lease = \"2s\"\ntimeout = \"1h\"\nbackoff = { initial = \"1ms\" }")
	id := tenant.Enqueue(job("sleep", ""))
	tenant.Logged("sleeping")
	if err := frozen.Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	queues := open(t, store).Tenant(tenant.Name).Queue()
	var taken []queue.Job
	Eventually(t, "the lease to run out", func() bool {
		taken = Must(queues.Dequeue(t.Context(), queue.DequeueRequest{Queue: "work", Lease: wire.Duration(time.Hour)})).Jobs
		return len(taken) == 1
	})
	if err := frozen.Signal(syscall.SIGCONT); err != nil {
		t.Fatal(err)
	}
	tenant.Logged("its lease was lost")
	if err := queues.Ack(t.Context(), queue.AckRequest{Receipt: taken[0].Receipt, Result: []byte("ours")}); err != nil {
		t.Fatal(err)
	}
	expectJob(t, tenant.Finished("work", id), queue.Succeeded, 2, "ours")
}

func TestHostRidesOutADatabaseRestart(t *testing.T) {
	server := testenv.NewPostgres(t)
	h := Spawn(t, "--store", server.URL())
	tenant := h.NewTenant(t)
	plugin := tenant.Install("app", probe(t), route+work+"lease = \"2s\"\ntimeout = \"1h\"\nbackoff = { initial = \"1ms\" }")
	id := tenant.Enqueue(job("hold", "gate"))
	awaitHolding(t, tenant, "1")

	server.Stop()
	expect(t, Get(t, plugin+"/count"), 200, "1")
	expect(t, Get(t, plugin+"/visit"), 200, "0 un")
	expect(t, Get(t, plugin+"/log"), 200, "")
	expect(t, Get(t, h.AdminURL+"/readyz"), 503, "store")
	expect(t, Get(t, h.AdminURL+"/healthz"), 200, "ok")
	server.Start()

	Eventually(t, "the store", func() bool {
		_, err := tenant.KV().Set(t.Context(), gate)
		return err == nil && Get(t, h.AdminURL+"/readyz").Status == 200
	})
	if status := tenant.Finished("work", id); status.State != queue.Succeeded {
		t.Errorf("got %+v", status)
	}
	expectJob(t, tenant.Run(job("", "after")), queue.Succeeded, 1, "after")
	tenant.Logged("a line")
}

func TestJobsRunThroughATransactionPooler(t *testing.T) {
	pooler := testenv.PgBouncer(t, testenv.Postgres(t)) + "&default_query_exec_mode=cache_describe"
	tenant := Spawn(t, "--store", pooler).NewTenant(t)
	expect(t, Get(t, tenant.Install("app", probe(t), route+work)+"/log"), 200, "")
	expectJob(t, tenant.Run(job("resume", "")), queue.Succeeded, 2, "step 2")
	tenant.Logged("a line")
}

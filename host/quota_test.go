package host_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/blob"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
	"github.com/kilnhost/kiln/tenants"
)

func post(t *testing.T, plugin, steps string) Response {
	return Do(t, http.MethodPost, plugin+"/", steps)
}

// within is the most that a budget of so much a second can have let through since an instant, on so
// many hosts. Slowness only raises it.
func within(perSecond, hosts int, since time.Time) int {
	return perSecond*(1+hosts) + int(time.Since(since).Seconds()*float64(perSecond))
}

func TestTwoHostsShareOneBudgetOfRequests(t *testing.T) {
	config := host.Config{Backend: primitives.Config{Store: testenv.Postgres(t)}}
	tenant := Start(t, config).NewTenant(t)
	tenant.Configure(func(s *tenants.Settings) { s.Quota.RequestsPerSecond = 10 })
	urls := []string{tenant.Install("app", effects(t), route), Start(t, config).As(t, tenant.Name).URL("app")}
	began, admitted := time.Now(), 0
	for i := 0; admitted < 70; i++ {
		switch got := post(t, urls[i%2], ""); {
		case got.Status == http.StatusOK:
			admitted++
		case got.Status != http.StatusTooManyRequests || got.Header.Get("Retry-After") != "1":
			t.Fatalf("got %+v", got)
		}
		if admitted > within(10, 2, began) {
			t.Fatalf("%d requests were admitted in %s", admitted, time.Since(began))
		}
		time.Sleep(time.Millisecond)
	}
	tenant.Configure(func(s *tenants.Settings) { s.Quota.RequestsPerSecond = 0 })
	for range 100 {
		expect(t, post(t, urls[0], ""), 200, "done")
	}
}

func TestJobsOverARateWaitAndSpendNoAttempt(t *testing.T) {
	config := host.Config{Backend: primitives.Config{Store: testenv.Postgres(t)}}
	h := Start(t, config)
	Start(t, config)
	for name, manifest := range map[string]string{"the queue's": "rate = 10", "the tenant's": ""} {
		tenant := h.NewTenant(t)
		if manifest == "" {
			tenant.Configure(func(s *tenants.Settings) { s.Quota.JobsPerSecond = 10 })
		}
		tenant.Install("app", effects(t), atomicWork+manifest)
		began := time.Now()
		for _, job := range Must(tenant.Queue().EnqueueMany(t.Context(), slices.Repeat([]queue.EnqueueRequest{script("")}, 50))).Results {
			if status := tenant.Finished("work", job.ID); status.State != queue.Succeeded {
				t.Errorf("got %+v", status)
			}
		}
		if within(10, 2, began) < 50 {
			t.Errorf("under %s rate, 50 jobs ran in %s", name, time.Since(began))
		}
	}
}

func TestQuotasOfOneCall(t *testing.T) {
	h := Start(t, host.Config{})
	for _, c := range []struct {
		steps, why string
		limit      func(*tenants.Settings)
	}{
		{"spin:1h", "quota of CPU time of 50ms", func(s *tenants.Settings) { s.Quota.CPUPerCall = wire.Duration(50 * time.Millisecond) }},
		{"wait:never", "timeout of 50ms", func(s *tenants.Settings) { s.Quota.Timeout = wire.Duration(50 * time.Millisecond) }},
		{"add:a add:a add:a", "quota of 2 host functions", func(s *tenants.Settings) { s.Quota.HostCallsPerCall = 2 }},
		{"enqueue:q", "policy does not let this tenant use queue", func(s *tenants.Settings) { s.Policy.Grants = []string{"kv"} }},
		{"hoard", "memory", func(s *tenants.Settings) { s.Quota.MemoryBytes = 32 << 20 }},
	} {
		tenant := h.NewTenant(t)
		tenant.Install("app", effects(t), atomicWork)
		tenant.Configure(c.limit)
		if status := tenant.Run(script(c.steps)); !strings.Contains(status.Error, c.why) {
			t.Errorf("%s: got %+v", c.steps, status)
		}
	}
}

func TestCallsPastTheQuotaAreRefusedAndAFullHostSheds(t *testing.T) {
	h := Start(t, host.Config{MaxRequests: 4})
	for quota, want := range map[int64]int{3: http.StatusTooManyRequests, 0: http.StatusServiceUnavailable} {
		tenant := h.NewTenant(t)
		tenant.Configure(func(s *tenants.Settings) { s.Quota.ConcurrentCalls = quota })
		plugin := tenant.Install("app", effects(t), route)
		calls := testenv.NewGroup(t)
		for range 3 {
			calls.Go(func() { expect(t, post(t, plugin, "add:in wait:gate"), 200, "done") })
		}
		Eventually(t, "three calls", func() bool { return valueOf(t, tenant, "in") == "3" })
		if got := post(t, plugin, ""); got.Status != want || got.Header.Get("Retry-After") == "" {
			t.Errorf("got %+v, want %d", got, want)
		}
		expect(t, post(t, h.NewTenant(t).Install("app", effects(t), route), ""), 200, "done")
		Must(tenant.KV().Set(t.Context(), kv.SetRequest{Key: "gate"}))
		calls.Wait()
	}
}

func TestDataPastTheQuotaIsRefusedUntilThereIsRoom(t *testing.T) {
	testenv.Stores(t, func(t *testing.T, store string) {
		ctx, tenant := t.Context(), Start(t, host.Config{Backend: primitives.Config{Store: store}}).NewTenant(t)
		tenant.Configure(func(s *tenants.Settings) { s.Quota.QueueDepth, s.Quota.StoredBytes = 1, 100_000 })
		value := make([]byte, 60_000)
		id := tenant.Enqueue(queue.EnqueueRequest{Queue: "a"})
		Must(tenant.KV().Set(ctx, kv.SetRequest{Key: "k", Value: value}))
		more := func() (job, object error) {
			_, job = tenant.Queue().Enqueue(ctx, queue.EnqueueRequest{Queue: "b", ID: "b"})
			_, object = tenant.Blob().Put(ctx, blob.PutRequest{WriteRequest: blob.WriteRequest{Key: "b"}, Body: value})
			return job, object
		}
		// Before the first measurement, and after it.
		for measured := false; !measured; {
			measured = len(Must(tenant.Usage(ctx, tenants.UsageQuery{})).Rows) > 0
			if job, object := more(); !errors.Is(job, fault.Throttled) || !errors.Is(object, fault.Limit) {
				t.Fatalf("got %v and %v", job, object)
			}
		}
		Must(tenant.Queue().Cancel(ctx, "a", id))
		Must(tenant.KV().Delete(ctx, "k"))
		var queued, stored bool
		Eventually(t, "room", func() bool {
			job, object := more()
			queued, stored = queued || job == nil, stored || object == nil
			return queued && stored
		})
	})
}

func TestDeploysPastTheQuotaAreRefused(t *testing.T) {
	tenant := Start(t, host.Config{}).NewTenant(t)
	tenant.Configure(func(s *tenants.Settings) {
		s.Quota.Plugins, s.Quota.CompilePerHour, s.Policy.Grants = 1, wire.Duration(time.Hour), []string{"kv"}
	})
	tenant.Install("app", effects(t), "")
	refused := func(name string, wasm []byte, manifest, why string) {
		t.Helper()
		if _, err := tenant.Deploy(t.Context(), Upload(name, wasm, manifest)); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("got %v, want %q", err, why)
		}
	}
	refused("other", effects(t), "", "quota of 1 plugins")
	refused("app", effects(t), "grants = [\"queue\"]", "policy")
	refused("app", effects(t), "[limits]\nmemory = \"600MiB\"", "512MiB at most")
	// An empty module with a custom section that no cache has seen.
	unique := fmt.Appendf(nil, "\x00asm\x01\x00\x00\x00\x00\x15\x14%020d", time.Now().UnixNano())
	tenant.Configure(func(s *tenants.Settings) { s.Quota.CompilePerHour = 1 })
	_, _ = tenant.Deploy(t.Context(), Upload("app", unique, ""))
	refused("app", effects(t), "", "to compile in this hour")
}

func TestLogsPastTheQuotaAreCountedAndDropped(t *testing.T) {
	tenant := Start(t, host.Config{}).NewTenant(t)
	tenant.Configure(func(s *tenants.Settings) { s.Quota.LogBytesPerSecond = 1000 })
	expect(t, post(t, tenant.Install("app", effects(t), route), "chatter"), 200, "done")
	tenant.Logged("were dropped")
	if kept := len(Must(tenant.Logs(t.Context(), plugins.LogQuery{Limit: 1000})).Entries); kept > 50 {
		t.Errorf("%d of 100 entries were kept", kept)
	}
}

func TestUsageIsStoredByPluginAndEndsTheHoursCPU(t *testing.T) {
	for _, store := range []string{testenv.SQLite(t), testenv.Postgres(t)} {
		h := Start(t, host.Config{Backend: primitives.Config{Store: store}})
		tenant, other := h.NewTenant(t), h.NewTenant(t)
		plugin := tenant.Install("app", effects(t), route+atomicWork)
		expect(t, post(t, plugin, "spin:20ms"), 200, "done")
		expect(t, post(t, other.Install("theirs", effects(t), route), ""), 200, "done")
		tenant.Run(script("fail"))
		Must(h.Maintain(t.Context()))
		h.Stop()
		h = Start(t, host.Config{Backend: primitives.Config{Store: store}})
		tenant = h.As(t, tenant.Name)
		var sum tenants.Usage
		for _, row := range Must(tenant.Usage(t.Context(), tenants.UsageQuery{})).Rows {
			sum.Calls, sum.Failures, sum.CPU, sum.EgressBytes = sum.Calls+row.Calls, sum.Failures+row.Failures, sum.CPU+row.CPU, sum.EgressBytes+row.EgressBytes
			sum.StoredBytes = max(sum.StoredBytes, row.StoredBytes)
		}
		if sum.Calls != 2 || sum.Failures != 1 || sum.CPU.Std() < 20*time.Millisecond || sum.EgressBytes != 4 || sum.StoredBytes < int64(len(effects(t))) {
			t.Errorf("got %+v", sum)
		}
		if rows := Must(h.Usage(t.Context(), tenants.UsageQuery{To: time.Now().Add(-2 * time.Hour)})).Rows; len(rows) != 0 {
			t.Errorf("got %+v", rows)
		}
		tenant.Configure(func(s *tenants.Settings) { s.Quota.CPUPerHour = wire.Duration(10 * time.Millisecond) })
		Eventually(t, "the hour's CPU time to run out", func() bool { return post(t, tenant.URL("app"), "spin:1ms").Status == http.StatusTooManyRequests })
	}
}

package host_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/internal/greedy"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives/config"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/sqldb"
	"github.com/kilnhost/kiln/tenants"
)

// smallBudget is quick to fill.
const smallBudget = 512 << 20

func withBudget(bytes int64) host.Config {
	small := host.Config{Drain: time.Millisecond}
	small.Sandbox.MemoryBudget = bytes
	return small
}

// peakMemory is the most that a process has had resident.
func peakMemory(pid int) (bytes int64) {
	_, rest, _ := strings.Cut(string(Must(os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)))), "VmHWM:")
	Must(fmt.Sscan(rest, &bytes))
	return bytes << 10
}

// isShortOfMemory reports whether a host has calls waiting for memory, or has shed any.
func isShortOfMemory(t *testing.T, h *Host) bool {
	metrics := Get(t, h.AdminURL+"/metrics").Body
	return !strings.Contains(metrics, "\nkiln_memory_waiting_calls 0\n") || !strings.Contains(metrics, "\nkiln_memory_shed_calls_total 0\n")
}

func TestNoLoadTakesAHostPastItsMemoryOrShutsOutAQuietTenant(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it reads a process's memory from /proc")
	}
	keyFile := filepath.Join(t.TempDir(), "key")
	Must(0, os.WriteFile(keyFile, []byte(config.NewSecretKey()), 0o600))
	testenv.DurableStores(t, func(t *testing.T, store string) {
		flags := []string{"--store", store, "--secret-key-file", keyFile, "--drain=1ms", "--log-level=warn", fmt.Sprint("--memory-budget=", smallBudget)}
		first := Spawn(t, flags...)
		hog, quiet := first.NewTenant(t), first.NewTenant(t)
		Must(0, greedyOn(t, first.Host, hog).Install(t.Context()))
		if strings.HasPrefix(store, "postgres") {
			Must(0, hog.SQL().Attach(t.Context(), sqldb.AttachRequest{URL: testenv.TenantPostgres(t)}))
		}
		greedyOn(t, first.Host, quiet)
		first.Stop()

		for _, load := range greedy.Loads() {
			if !load.TakesMemory || load.Callers < 16 {
				continue
			}
			t.Run(load.Name, func(t *testing.T) {
				h := Spawn(t, flags...)
				hog, quiet := h.As(t, hog.Name), h.As(t, quiet.Name)
				defer load.Start(t.Context(), greedyOn(t, h.Host, hog), load.Callers)()
				Eventually(t, "the budget to fill", func() bool { return isShortOfMemory(t, h.Host) || peakMemory(h.Pid) > smallBudget })
				for range 10 {
					expect(t, Get(t, quiet.URL("app")+"/hello"), 200, "hello")
					expectJob(t, quiet.Run(job("", "")), queue.Succeeded, 1, "")
					time.Sleep(100 * time.Millisecond)
				}
				peak := peakMemory(h.Pid)
				t.Logf("the peak is %d MiB", peak>>20)
				if peak > smallBudget*5/4 {
					t.Errorf("the host took %d MiB, with a budget of %d", peak>>20, smallBudget>>20)
				}
			})
		}
	})
}

func TestATenantUnderItsShareIsServedWhateverOthersHold(t *testing.T) {
	for _, c := range []struct {
		way            string
		tenants, calls int
	}{{"grow", 2, 6}, {"sleep", 3, 100}} {
		t.Run(c.way, func(t *testing.T) {
			h := Start(t, withBudget(smallBudget))
			quiet := greedyOn(t, h, h.NewTenant(t))
			holding := greedy.Load{Step: func(ctx context.Context, hog greedy.Tenant) error { return hog.Call(ctx, c.way, time.Hour) }}
			for range c.tenants {
				defer holding.Start(t.Context(), greedyOn(t, h, h.NewTenant(t)), c.calls)()
			}
			Eventually(t, "the budget to fill", func() bool { return isShortOfMemory(t, h) })
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second) // The others' calls last for 30.
			defer cancel()
			for range 10 {
				if err := quiet.Call(ctx, "hello", 0); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func TestAsManyGrowingCallsSucceedAsFit(t *testing.T) {
	h := Start(t, withBudget(smallBudget))
	tenant := greedyOn(t, h, h.NewTenant(t))
	var calls sync.WaitGroup
	var succeeded atomic.Int64
	for range 8 {
		calls.Go(func() {
			if err := tenant.Call(t.Context(), "grow", 6*time.Second); err == nil {
				succeeded.Add(1)
			} else if !strings.Contains(err.Error(), "503") || !strings.Contains(err.Error(), "short of memory") {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	if succeeded.Load() < 4 {
		t.Errorf("%d calls succeeded, and 4 fit", succeeded.Load())
	}
}

func TestAJobThatIsShedSpendsNoAttempt(t *testing.T) {
	h := Start(t, withBudget(smallBudget/2))
	tenant := h.NewTenant(t)
	greedyOn(t, h, tenant)
	grower := queue.EnqueueRequest{Queue: "work", Kind: "grow", Payload: []byte("1000"), MaxAttempts: 1}
	for _, enqueued := range Must(tenant.Queue().EnqueueMany(t.Context(), slices.Repeat([]queue.EnqueueRequest{grower}, 5))).Results {
		expectJob(t, tenant.Finished("work", enqueued.ID), queue.Succeeded, 1, "")
	}
	if !isShortOfMemory(t, h) {
		t.Error("no job was shed")
	}
}

func TestABodyOfTooManyValuesIsRefusedBeforeItIsDecoded(t *testing.T) {
	h := Start(t, host.Config{})
	tenant := greedyOn(t, h, h.NewTenant(t))
	for route, body := range map[string]string{"kv/get-many": greedy.ManyKeys(), "queue/enqueue-many": greedy.ManyItems()} {
		if err := tenant.Post(t.Context(), route, body); err == nil || !strings.Contains(err.Error(), "more than 200000 JSON values") {
			t.Errorf("%s: got %v", route, err)
		}
	}
	commas := fmt.Sprintf(`{"key": "k", "value": %q}`, strings.Repeat(`",[`, 250_000))
	if err := tenant.Post(t.Context(), "kv/set", commas); err != nil {
		t.Errorf("the text in a string was counted: %v", err)
	}
}

func TestStalledForgeriesShutOutNoSignedDelivery(t *testing.T) {
	h := Start(t, host.Config{Drain: time.Millisecond})
	owner := h.NewTenant(t)
	tenant := greedyOn(t, h, owner)
	setSecret(t, owner, "HOOK", greedy.WebhookSecret)
	ctx, stop := context.WithCancel(t.Context())
	var forgers sync.WaitGroup
	defer forgers.Wait()
	defer stop()
	for range 3 {
		stalled := make(chan struct{})
		arrived := sync.OnceFunc(func() { close(stalled) })
		forgers.Go(func() {
			defer arrived()
			_ = tenant.Forge(ctx, arrived) // It is cut, or the test ends.
		})
		<-stalled
	}
	for i, size := range []int{100, 1 << 20, 25 << 20} {
		body := strings.Repeat("x", size)
		enqueued(t, Do(t, http.MethodPost, tenant.PluginURL+"/hook", body, signHook("github", greedy.WebhookSecret, fmt.Sprint(i), body, time.Now())...))
	}
}

func TestInitialisationIsBilled(t *testing.T) {
	tenant := Start(t, host.Config{}).NewTenant(t)
	upload := greedy.Upload()
	// The number keeps an earlier run's snapshot from being used.
	upload.Files["index.js"] = fmt.Appendf(upload.Files["index.js"], "for (let i = 0; i < 3e6; i++) globalThis.seed = %d + i;", time.Now().UnixNano())
	Must(tenant.Deploy(t.Context(), upload))
	var billed time.Duration
	for _, row := range Must(tenant.Usage(t.Context(), tenants.UsageQuery{})).Rows {
		billed += row.CPU.Std()
	}
	if billed < 10*time.Millisecond {
		t.Errorf("%s were billed", billed)
	}
}

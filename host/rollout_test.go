package host_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/queue"
)

func TestCanaryRollbackAndPruning(t *testing.T) {
	testenv.Stores(t, func(t *testing.T, store string) {
		ctx, tenant := t.Context(), Start(t, host.Config{KeepVersions: 2, Backend: primitives.Config{Store: store}}).NewTenant(t)
		plugin := tenant.Install("app", probe(t), route)
		if _, err := tenant.Rollback(ctx, "app"); !errors.Is(err, fault.Precondition) {
			t.Errorf("with one version: %v", err)
		}
		// The plain command answers 201, and the probe 200.
		newer := func(least, most int) {
			t.Helper()
			count := 0
			for range 100 {
				count += Get(t, plugin+"/count").Status - 200
			}
			if count < least || count > most {
				t.Errorf("version 2 had %d of 100 calls", count)
			}
		}
		Must(tenant.Upload(ctx, Upload("app", command(t), route)))
		Must(tenant.Canary(ctx, "app", 2, 25))
		newer(3, 55)
		Must(tenant.Rollback(ctx, "app"))
		newer(0, 0)
		Must(tenant.Activate(ctx, "app", 2))
		for range 4 {
			Must(tenant.Upload(ctx, Upload("app", probe(t), route+work)))
		}
		if _, err := tenant.Canary(ctx, "app", 6, 10); err == nil || !strings.Contains(err.Error(), "same [[job]]") {
			t.Errorf("a canary with other queues: %v", err)
		}
		var kept []int
		for _, version := range Must(tenant.Versions(ctx, "app", "")).Versions {
			kept = append(kept, version.Number)
		}
		if !slices.Equal(kept, []int{6, 5, 2, 1}) || Must(tenant.Rollback(ctx, "app")).Number != 1 {
			t.Errorf("kept %v", kept)
		}
		newer(0, 0)
	})
}

func TestNoRequestFailsAndNoJobIsLostDuringSwitches(t *testing.T) {
	ctx, config := t.Context(), host.Config{Backend: primitives.Config{Store: testenv.Postgres(t)}}
	tenant := Start(t, config).NewTenant(t)
	urls := []string{tenant.Install("app", effects(t), route+atomicWork), Start(t, config).As(t, tenant.Name).URL("app")}
	var sent atomic.Int64
	var done atomic.Bool
	load := testenv.NewGroup(t)
	for i := range 4 {
		load.Go(func() {
			for !done.Load() && ctx.Err() == nil {
				expect(t, post(t, urls[i%2], "add:requests"), 200, "done")
				tenant.Enqueue(script("add:jobs"))
				sent.Add(1)
			}
		})
	}
	for number := 2; number < 6; number++ {
		Must(tenant.Upload(ctx, Upload("app", effects(t), fmt.Sprint("limits.memory = \"", 64+number, "MiB\"\n", route, atomicWork))))
		Must(tenant.Canary(ctx, "app", number, 50))
		Must(tenant.Activate(ctx, "app", number))
		Must(tenant.Rollback(ctx, "app"))
	}
	done.Store(true)
	load.Wait()
	var stats queue.Stats
	Eventually(t, "the jobs", func() bool {
		stats = Must(tenant.Queue().Stats(ctx, "work"))
		return stats.Succeeded+stats.Dead == sent.Load()
	})
	if want := fmt.Sprint(sent.Load()); valueOf(t, tenant, "jobs") != want || valueOf(t, tenant, "requests") != want {
		t.Errorf("sent %s, and got %+v", want, stats)
	}
}

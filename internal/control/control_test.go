package control_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func onEveryStore(t *testing.T, test func(*testing.T, *control.Plane, *primitives.Backend)) {
	testenv.Stores(t, func(t *testing.T, url string) {
		backend := must(primitives.Open(t.Context(), primitives.Config{Store: url}))
		defer backend.Close()
		test(t, control.New(backend.Store().(control.Store)), backend)
	})
}

func upload(name, module string) *plugins.Upload {
	source := fmt.Appendf(nil, "name = %q\nmodule = \"m.wasm\"\ngrants = []", name)
	return &plugins.Upload{Manifest: must(plugins.ParseManifest(source)), Source: source, Files: map[string][]byte{"m.wasm": []byte(module)}}
}

func TestTenantsAreCreatedOnceAndListedInPages(t *testing.T) {
	onEveryStore(t, func(t *testing.T, plane *control.Plane, _ *primitives.Backend) {
		ctx, want := t.Context(), []string{"default"}
		for i := range 120 {
			want = append(want, must(plane.CreateTenant(ctx, fmt.Sprintf("t%03d", i))).Name)
		}
		first := must(plane.Tenants(ctx, ""))
		second := must(plane.Tenants(ctx, first.Cursor))
		var got []string
		for _, tenant := range append(first.Tenants, second.Tenants...) {
			got = append(got, tenant.Name)
		}
		if !slices.Equal(got, want) || second.Cursor != "" {
			t.Errorf("got %v", got)
		}
		if _, err := plane.CreateTenant(ctx, "t007"); !errors.Is(err, fault.Precondition) {
			t.Errorf("a taken name: %v", err)
		}
		if _, err := plane.CreateTenant(ctx, "Not_OK"); !errors.Is(err, fault.Invalid) {
			t.Errorf("a bad name: %v", err)
		}
		if err := plane.CheckTenant(ctx, "t"); !errors.Is(err, fault.NotFound) {
			t.Errorf("a prefix of a name: %v", err)
		}
	})
}

func TestRacingUploadsGetDistinctNumbers(t *testing.T) {
	onEveryStore(t, func(t *testing.T, plane *control.Plane, _ *primitives.Backend) {
		uploads := testenv.NewGroup(t)
		numbers := make([]int, 8)
		for i := range numbers {
			uploads.Go(func() { numbers[i] = must(plane.AddVersion(t.Context(), "default", upload("p", "same"))).Number })
		}
		uploads.Wait()
		if slices.Sort(numbers); !slices.Equal(numbers, []int{1, 2, 3, 4, 5, 6, 7, 8}) {
			t.Errorf("got %v", numbers)
		}
		if v := must(plane.Version(t.Context(), "default", "p", 3)); v.Manifest.Grants == nil {
			t.Error("no grants came back as all grants")
		}
	})
}

func TestActivationIsAllOrNothing(t *testing.T) {
	onEveryStore(t, func(t *testing.T, plane *control.Plane, backend *primitives.Backend) {
		ctx := t.Context()
		attempts := func(queue string) int {
			return must(backend.Tenant("default").Queue().Stats(ctx, queue)).Policy.MaxAttempts
		}
		activate := func(plugin string, number int, queues map[string]driver.Policy) error {
			return plane.Activate(ctx, control.Activation{Tenant: "default", Plugin: plugin, Number: number, Queues: queues})
		}
		a := must(plane.AddVersion(ctx, "default", upload("a", "shared")))
		must(plane.AddVersion(ctx, "default", upload("b", "shared")))
		if err := activate("a", 1, map[string]driver.Policy{"q": {MaxAttempts: 3}}); err != nil || attempts("q") != 3 {
			t.Fatalf("%v; %d attempts", err, attempts("q"))
		}
		both := map[string]driver.Policy{"q": {MaxAttempts: 7}, "r": {MaxAttempts: 7}}
		if err := activate("b", 1, both); !errors.Is(err, fault.Precondition) || attempts("q") != 3 || attempts("r") != 20 {
			t.Fatalf("%v; %d and %d attempts", err, attempts("q"), attempts("r"))
		}
		if err := activate("b", 2, nil); !errors.Is(err, fault.NotFound) {
			t.Fatal(err)
		}
		changes := must(plane.Changes(ctx, 0))
		if len(changes) != 1 || changes[0].Version.Plugin != "a" {
			t.Fatalf("got %+v", changes)
		}

		if err := activate("a", 0, nil); err != nil || attempts("q") != 20 {
			t.Fatalf("%v; %d attempts", err, attempts("q"))
		}
		if later := must(plane.Changes(ctx, changes[0].Revision)); len(later) != 1 || later[0].Version != nil {
			t.Errorf("the deletion came as %+v", later)
		}
		if string(must(plane.File(ctx, "default", a.Module()))) != "shared" {
			t.Error("a file that another plugin has is gone")
		}
		if err := errors.Join(activate("b", 1, both), activate("b", 0, nil)); err != nil {
			t.Fatal(err)
		}
		if _, err := plane.File(ctx, "default", a.Module()); !errors.Is(err, fault.NotFound) {
			t.Errorf("a file that no plugin has: %v", err)
		}
		if left := must(plane.Plugins(ctx, "default", "")).Plugins; len(left) != 0 {
			t.Errorf("still listed: %v", left)
		}
		if again := must(plane.AddVersion(ctx, "default", upload("a", "new"))); again.Number != 2 {
			t.Errorf("number %d was used again", again.Number)
		}
	})
}

func TestFollowerOfALogMissesNothing(t *testing.T) {
	onEveryStore(t, func(t *testing.T, plane *control.Plane, _ *primitives.Backend) {
		ctx := t.Context()
		var writers sync.WaitGroup
		defer writers.Wait()
		for w := range 8 {
			writers.Go(func() {
				for i := range 20 {
					entries := []plugins.LogEntry{{Level: "info", Plugin: "p", Message: fmt.Sprint(w, i, "")}, {Level: "debug", Plugin: "p"}, {Level: "error"}}
					if err := plane.AppendLogs(ctx, "default", entries); err != nil {
						t.Error(err)
					}
				}
			})
		}
		seen := map[string]bool{}
		for query := (plugins.LogQuery{After: "0", Plugin: "p", Level: "info", Limit: 7}); len(seen) < 160 && !t.Failed(); {
			page := must(plane.Logs(ctx, "default", query))
			for _, entry := range page.Entries {
				if seen[entry.Message] || entry.Level != "info" {
					t.Errorf("got %+v", entry)
				}
				seen[entry.Message] = true
			}
			if query.After = page.Cursor; page.Cursor == "480" && len(seen) < 160 {
				t.Errorf("the log ended after %d entries", len(seen))
			}
		}
		if other := must(plane.Logs(ctx, "other", plugins.LogQuery{})); len(other.Entries) != 0 {
			t.Errorf("another tenant sees %v", other.Entries)
		}
	})
}

func TestALogIsPagedBackwards(t *testing.T) {
	onEveryStore(t, func(t *testing.T, plane *control.Plane, _ *primitives.Backend) {
		for _, message := range []string{"a", "b", "c", "d", "e"} {
			if err := plane.AppendLogs(t.Context(), "default", []plugins.LogEntry{{Level: "warn", Message: message}, {Level: "info"}}); err != nil {
				t.Fatal(err)
			}
		}
		var got string
		for query := (plugins.LogQuery{Level: "warn", Limit: 2}); got == "" || query.Before != ""; got += " " {
			page := must(plane.Logs(t.Context(), "default", query))
			for _, entry := range page.Entries {
				got += entry.Message
			}
			query.Before = page.Earlier
		}
		if got != "de bc a " {
			t.Errorf("the pages are %q", got)
		}
	})
}

func TestLogsArePrunedBySizeAndAgeForEachTenant(t *testing.T) {
	onEveryStore(t, func(t *testing.T, plane *control.Plane, _ *primitives.Backend) {
		ctx := t.Context()
		entries := make([]plugins.LogEntry, 6000)
		for i := range entries {
			entries[i] = plugins.LogEntry{Level: "info", Message: fmt.Sprintf("%0100d", i)}
		}
		if err := errors.Join(plane.AppendLogs(ctx, "loud", entries), plane.AppendLogs(ctx, "quiet", entries[:3])); err != nil {
			t.Fatal(err)
		}
		read := func(tenant string) []plugins.LogEntry {
			return must(plane.Logs(ctx, tenant, plugins.LogQuery{})).Entries
		}
		pruned := must(plane.PruneLogs(ctx, control.LogRetention{Age: time.Hour, Bytes: 2000}))
		if loud := read("loud"); pruned != 5990 || len(loud) != 10 || loud[9].Message != entries[5999].Message || len(read("quiet")) != 3 {
			t.Errorf("pruned %d, leaving %d and %d", pruned, len(loud), len(read("quiet")))
		}
		if pruned := must(plane.PruneLogs(ctx, control.LogRetention{Bytes: 2000})); pruned != 13 {
			t.Errorf("pruned %d by age", pruned)
		}
	})
}

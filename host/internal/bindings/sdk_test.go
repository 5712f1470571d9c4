package bindings_test

import (
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/host/internal/bindings"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/kv"
)

func setKey(t *testing.T, tenant *primitives.Tenant, key, value string) {
	t.Helper()
	must(tenant.KV().Set(t.Context(), kv.SetRequest{Key: key, Value: []byte(value)}))
}

func TestInitReportsTheHandlers(t *testing.T) {
	if got := string(plugin.Report()); got != `{"http":true,"queues":["sums","work"]}` {
		t.Errorf("got %s", got)
	}
}

func TestGuestSeesWhatTheSDKPromises(t *testing.T) {
	for target, want := range map[string]string{
		"/kv": "ok", "/queue": "ok", "/crowd": "ok",
		"/count": "1", "/at-init": "true", "/metadata": "map[trace:t1]", "/timers": "slept fired", "/collections": "0 true",
	} {
		t.Run(target[1:], func(t *testing.T) {
			for range 2 {
				if got := get(t, plugin, &bindings.Scope{Tenant: newTenant(t)}, target); got != want {
					t.Fatalf("got %s, want %s", got, want)
				}
			}
		})
	}
}

func TestEveryRandomSourceDiffersBetweenCalls(t *testing.T) {
	seen := map[string]bool{}
	for range 20 {
		for _, value := range strings.Fields(get(t, plugin, &bindings.Scope{}, "/random")) {
			seen[value] = true
		}
	}
	if len(seen) != 4*20 {
		t.Errorf("20 calls drew only %d distinct values from 4 sources", len(seen))
	}
}

func TestLogsReachTheScope(t *testing.T) {
	var lines []string
	get(t, plugin, &bindings.Scope{Log: func(level slog.Level, message string, attrs []bindings.Attr) {
		lines = append(lines, fmt.Sprint(level, " ", message, attrs))
	}}, "/log")
	if want := []string{"WARN bad \uFFFD[{a 1} {g.b true} {g.h.c x}]", "INFO plain[]", "DEBUG shown[]"}; !slices.Equal(lines, want) {
		t.Errorf("got %q, want %q", lines, want)
	}
}

func TestCallReachesOnlyWhatItsScopeHolds(t *testing.T) {
	onlyKV := func(primitive string) error {
		return map[string]error{"queue": fault.New(fault.Denied, "no queue")}[primitive]
	}
	want := `<nil>|denied: no queue|precondition: this call is not handling a job`
	if got := get(t, plugin, &bindings.Scope{Tenant: newTenant(t), Permit: onlyKV}, "/grants"); got != want {
		t.Errorf("got %s", got)
	}
	if got := get(t, plugin, &bindings.Scope{}, "/grants"); strings.Count(got, "not-configured") != 2 {
		t.Errorf("with no tenant, got %s", got)
	}
}

func TestReusedInstanceKeepsStateButNotAnOldResponse(t *testing.T) {
	source := sourceOf(pluginWasm)
	source.Reuse = true
	reused := must(engine.Prepare(t.Context(), source))
	defer reused.Close()
	var got []string
	for _, target := range []string{"/count", "/late", "/count", "/late"} {
		got = append(got, get(t, reused, &bindings.Scope{}, target))
	}
	if want := []string{"1", "", "2", "kiln: the response was written to after its handler returned"}; !slices.Equal(got, want) {
		t.Errorf("got %.100q", got)
	}
}

func TestJcoMakesAComponentOfAGoGuest(t *testing.T) {
	jco := root + "/.tools/jco/node_modules/.bin/jco"
	if _, err := os.Stat(jco); err != nil {
		skipOrFailInCI(t, "jco is not installed in .tools/jco")
	}
	wasm := filepath.Join(t.TempDir(), "plugin.wasm")
	if err := os.WriteFile(wasm, pluginWasm, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"embed", "--wit", root + "/wit"}, {"new", "--wasi-reactor"}} {
		if output, err := exec.CommandContext(t.Context(), jco, append(args, wasm, "--output", wasm)...).CombinedOutput(); err != nil {
			t.Fatalf("jco %s: %v\n%s", args[0], err, output)
		}
	}
}

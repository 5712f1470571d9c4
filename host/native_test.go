package host_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/queue"
)

// project is the folder that `kiln new hello` wrote.
type project struct {
	t   *testing.T
	dir string
}

func newProject(t *testing.T, language string) project {
	p := project{t, t.TempDir()}
	p.must(Binary(t), "new", "hello", "--lang", language)
	return project{t, filepath.Join(p.dir, "hello")}
}

func (p project) run(program string, args ...string) (string, error) {
	cmd := exec.CommandContext(p.t.Context(), program, args...)
	cmd.Dir = p.dir
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func (p project) must(program string, args ...string) string {
	p.t.Helper()
	output, err := p.run(program, args...)
	if err != nil || strings.Contains(output, "warning") {
		p.t.Fatalf("%s %q: %v\n%s", program, args, err, output)
	}
	return output
}

// deploysAsItIs takes the variable that names the compiler, and what a user who lacks one must be told.
func (p project) deploysAsItIs(variable, compiler, advice string) {
	t, h := p.t, Start(p.t, host.Config{})
	tenant := h.NewTenant(t)
	t.Setenv("KILN_URL", h.AdminURL)
	t.Setenv("KILN_TOKEN", Token)
	t.Setenv("KILN_TENANT", tenant.Name)

	t.Setenv(variable, filepath.Join(p.dir, "absent"))
	if output, err := p.run(Binary(t), "deploy", "."); err == nil || !strings.Contains(output, advice) {
		t.Errorf("with no compiler, got %v:\n%s", err, output)
	}
	t.Setenv(variable, compiler)
	p.must(Binary(t), "deploy", ".")
	if got := Get(t, tenant.URL("hello")+"/").Body; got != "Hello from hello! This is visit 1.\n" {
		t.Errorf("got %q", got)
	}
	tenant.Run(queue.EnqueueRequest{Queue: "hello", Payload: []byte("world")})
	tenant.Logged("got a job: world")
}

// become replaces the template's source with the scenario's, and builds it.
func (p project) become(source, scenario string) {
	Must(0, os.WriteFile(filepath.Join(p.dir, source), Must(os.ReadFile(filepath.Join("testdata/scenario", scenario))), 0o666))
	p.must("sh", "build.sh")
}

func (p project) passesTheScenario(module, panicked string) {
	t := p.t
	tenant := runScenario(t, Upload("scenario", Must(os.ReadFile(filepath.Join(p.dir, module))), scenarioManifest))
	for target, want := range map[string]string{"/error": "no luck", "/panic": panicked, "/frames": "(?s)stack overflow.*hoard"} {
		got := Must(tenant.Call(t.Context(), "scenario", 1, plugins.TrialRequest{HTTP: &plugins.TrialHTTP{Target: target}})).Error
		if !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s failed with %q, want %s", target, got, want)
		}
	}
	for payload, want := range map[string]string{"job": "noted", "snooze": "the handler snoozed the job for 1m30s"} {
		got := Must(tenant.Call(t.Context(), "scenario", 1, plugins.TrialRequest{Job: &plugins.TrialJob{Queue: "work", Payload: []byte(payload)}}))
		if string(got.Body)+got.Error != want {
			t.Errorf("the job %q ended as %+v", payload, got)
		}
	}
	if got := Get(t, tenant.URL("scenario")+"/cases").Body; got != "2 1 3" {
		t.Errorf("/cases counted %q jobs, dead jobs and trimmed records", got)
	}
	if got := Get(t, tenant.URL("scenario")+"/pieces?a=b?c"); got.Body != "one two" || got.Header.Get("X-Query") != "a=b?c" {
		t.Errorf("/pieces answered %+v", got)
	}
}

// isAComponent has jco check every import and export of a module against the world.
func (p project) isAComponent(module string) {
	root := testenv.Root(p.t)
	jco := testenv.Need(p.t, filepath.Join(root, ".tools/jco/node_modules/.bin/jco"))
	p.must(jco, "embed", module, "--wit", filepath.Join(root, "wit"), "--output", "embedded.wasm")
	p.must(jco, "new", "embedded.wasm", "--wasi-reactor", "--output", "component.wasm")
	const header = "\x00asm\x0d\x00\x01\x00"
	if component := string(Must(os.ReadFile(filepath.Join(p.dir, "component.wasm")))); !strings.HasPrefix(component, header) {
		p.t.Errorf("jco wrote %.8q, which is no component", component)
	}
}

func TestANewRustPluginDeploysPassesTheScenarioAndIsAComponent(t *testing.T) {
	const module, panicked = "target/wasm32-unknown-unknown/release/plugin.wasm", `src/lib\.rs:\d+`
	cargo, p := testenv.Need(t, "wasm-cargo"), newProject(t, "rust")
	p.deploysAsItIs("CARGO", cargo, "rustup target add wasm32-unknown-unknown")
	p.become("src/lib.rs", "rust/lib.rs")
	p.passesTheScenario(module, panicked)

	wasi := "wasm32-wasip1"
	if !strings.Contains(p.must(testenv.Need(t, "wasm-rustc"), "--print", "target-list"), wasi) {
		wasi = "wasm32-wasi" // Its name before Rust 1.78.
	}
	p.must(cargo, "build", "--release", "--target", wasi, "--target-dir", "target")
	p.passesTheScenario("target/"+wasi+"/release/plugin.wasm", panicked)
	p.isAComponent(module)
}

func TestANewCPluginDeploysPassesTheScenarioAndIsAComponent(t *testing.T) {
	clang, p := testenv.Need(t, "wasm-clang"), newProject(t, "c")
	p.deploysAsItIs("CLANG", clang, "apt install clang")
	p.become("main.c", "c/main.c")
	p.passesTheScenario("hello.wasm", "boom")
	p.isAComponent("hello.wasm")
}

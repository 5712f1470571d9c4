package runtime_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/kilnhost/kiln/runtime"
	"github.com/kilnhost/kiln/runtime/internal/guesttest"
)

// What TestMain builds.
var (
	compiler             []string
	goReactor, goCommand []byte
)

// sharedCache keeps the Go guests' compiled code from one run of the tests to the next.
const sharedCache = "../.cache/runtime"

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "kiln-runtime-test-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	build := func(name string, env []string, flags ...string) string {
		out := filepath.Join(dir, name+".exe")
		args := append(append([]string{"build", "-trimpath", "-buildvcs=false", "-o", out}, flags...), "./testdata/"+name)
		cmd := exec.CommandContext(context.Background(), "go", args...)
		cmd.Env = append(append(os.Environ(), "GOFLAGS="), env...)
		if output, err := cmd.CombinedOutput(); err != nil {
			panic(fmt.Sprintf("build %s: %v\n%s", name, err, output))
		}
		return out
	}
	guest := func(name string, flags ...string) []byte {
		wasm, err := os.ReadFile(build(name, []string{"GOOS=wasip1", "GOARCH=wasm"}, flags...))
		if err != nil {
			panic(err)
		}
		return wasm
	}
	compiler = []string{build("compiler", nil)}
	goReactor, goCommand = guest("reactor", "-buildmode=c-shared"), guest("command")
	m.Run()
}

func newEngine(t *testing.T, config runtime.Config) *runtime.Engine {
	t.Helper()
	if config.Compiler == nil {
		config.Compiler = compiler
	}
	e, err := runtime.New(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := e.Close(); err != nil {
			t.Error(err)
		}
		if left := e.Stats(); left != (runtime.Stats{}) {
			t.Errorf("a closed engine still holds %+v", left)
		}
	})
	return e
}

func sourceOf(wasm []byte) runtime.Source {
	return runtime.Source{Digest: runtime.Digest(wasm), Wasm: func(context.Context) ([]byte, error) { return wasm, nil }}
}

func watSource(t *testing.T, text string) runtime.Source {
	t.Helper()
	return sourceOf(guesttest.WAT(t, text))
}

func prepare(t *testing.T, e *runtime.Engine, source runtime.Source) *runtime.Program {
	t.Helper()
	p, err := e.Prepare(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func prepareWAT(t *testing.T, text string, imports ...runtime.Import) *runtime.Program {
	t.Helper()
	return prepare(t, newEngine(t, runtime.Config{Imports: imports}), watSource(t, text))
}

func prepareGo(t *testing.T, wasm []byte) *runtime.Program {
	t.Helper()
	return prepare(t, newEngine(t, runtime.Config{CacheDir: sharedCache}), sourceOf(wasm))
}

// try makes one call of one export, and returns its first result.
func try(ctx context.Context, p *runtime.Program, call *runtime.Call, export string, args ...uint64) (uint64, error) {
	stack := append(args, 0)
	err := p.Call(ctx, call, func(in *runtime.Instance) error { return in.Invoke(export, stack) })
	return stack[0], err
}

func invoke(t *testing.T, p *runtime.Program, export string, args ...uint64) uint64 {
	t.Helper()
	result, err := try(t.Context(), p, nil, export, args...)
	if err != nil {
		t.Fatalf("%s: %v", export, err)
	}
	return result
}

func expect(t *testing.T, p *runtime.Program, want uint64, export string, args ...uint64) {
	t.Helper()
	if got := invoke(t, p, export, args...); got != want {
		t.Fatalf("%s%v = %d, want %d", export, args, got, want)
	}
}

// printed returns what a call writes to stdout.
func printed(t *testing.T, p *runtime.Program, call runtime.Call, export string) string {
	t.Helper()
	var out bytes.Buffer
	call.Stdout = &out
	if _, err := try(t.Context(), p, &call, export); err != nil {
		t.Fatalf("%s: %v", export, err)
	}
	return out.String()
}

// instanceOf returns the instance that the next call gets, to compare with others.
func instanceOf(t *testing.T, p *runtime.Program) (instance *runtime.Instance) {
	t.Helper()
	if err := p.Call(t.Context(), nil, func(in *runtime.Instance) error { instance = in; return nil }); err != nil {
		t.Fatal(err)
	}
	return instance
}

// eventually waits for a state that nothing signals.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never saw %s", what)
		}
	}
}

func eachReset(t *testing.T, test func(*testing.T, runtime.Config)) {
	t.Run("native", func(t *testing.T) { test(t, runtime.Config{}) })
	t.Run("portable", func(t *testing.T) { test(t, runtime.Config{PortableReset: true}) })
}

// pacer counts what a Pacer is told, and fails the test if the runtime breaks its promises.
type pacer struct {
	t               *testing.T
	ticks, blocks   int
	blocked         bool
	onTick, onBlock func() error
}

func (p *pacer) Tick(context.Context) error {
	if p.ticks++; p.blocked {
		p.t.Error("Tick while blocked")
	}
	if p.onTick != nil {
		return p.onTick()
	}
	return nil
}

func (p *pacer) Block() {
	if p.blocks++; p.blocked {
		p.t.Error("Block while blocked")
	}
	if p.blocked = true; p.onBlock != nil {
		_ = p.onBlock()
	}
}

func (p *pacer) Unblock(context.Context) error {
	if !p.blocked {
		p.t.Error("Unblock without Block")
	}
	p.blocked = false
	return nil
}

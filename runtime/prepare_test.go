package runtime_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kilnhost/kiln/runtime"
	"github.com/kilnhost/kiln/runtime/internal/guesttest"
)

func expectRefusal(t *testing.T, e *runtime.Engine, source runtime.Source, want string) {
	t.Helper()
	_, err := e.Prepare(t.Context(), source)
	if _, refused := errors.AsType[*runtime.RefusedError](err); !refused || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want a refusal with %q", err, want)
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	wat := func(fields string) []byte { return guesttest.WAT(t, "(module "+fields+")") }
	e := newEngine(t, runtime.Config{})
	for want, wasm := range map[string][]byte{
		"not a WebAssembly module": []byte("\x7fELF"),
		"wat2wasm":                 []byte("\n(module)"),
		"component":                []byte("\x00asm\x0d\x00\x01\x00"),
		"the limit is 64 MiB":      make([]byte, runtime.MaxModuleBytes+1),
		"ends too early":           goCommand[:len(goCommand)/2],
		`"open" from "env"`:        wat(`(import "env" "open" (func))`),
		"GOOS=wasip1":              wat(`(import "gojs" "debug" (func))`),
		"reserved":                 wat(`(import "kiln:runtime" "tick" (func))`),
		"it has (i32) -> (i32)":    wat(`(import "wasi_snapshot_preview1" "fd_close" (func))`),
		"defines its own memory":   wat(`(import "env" "memory" (memory 1))`),
		"tail calls":               wat(`(func (return_call 0))`),
		"not valid":                wat(`(func (result i32) (i64.const 1))`),
		"raise the memory limit":   wat(`(memory 3000)`),
		"no parameters":            wat(`(func (export "_start") (param i32))`),
		"trapped: unreachable":     wat(`(func unreachable) (start 0)`),
		"exited with code 1\nit printed:\nno config": wat(`
			(import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
			(import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
			(memory 1) (data (i32.const 0) "\08\00\00\00\09\00\00\00no config")
			(func (export "_initialize")
				(drop (call $write (i32.const 2) (i32.const 0) (i32.const 1) (i32.const 32))) (call $exit (i32.const 1)))`),
	} {
		expectRefusal(t, e, sourceOf(wasm), want)
	}
	slow := sourceOf(wat(`(func (export "_initialize") (loop (br 0)))`))
	slow.Limits.InitTimeout = 10 * time.Millisecond
	expectRefusal(t, e, slow, "took more than 10ms")
}

func TestACompileIsBoundedInTimeAndMemory(t *testing.T) {
	expectRefusal(t, newEngine(t, runtime.Config{CompileTimeout: 20 * time.Millisecond}), sourceOf(goReactor), "took more than 20ms")
	expectRefusal(t, newEngine(t, runtime.Config{CompileMemory: 16 << 20}), sourceOf(goReactor), "more than 16 MiB of memory")
}

func TestTheHostsFaultsAreNotRefusals(t *testing.T) {
	source := watSource(t, counterWAT)
	swapped, unreachable := source, source
	swapped.Digest = runtime.Digest(nil)
	unreachable.Wasm = func(context.Context) ([]byte, error) { return nil, errEnough }
	for want, attempt := range map[string]struct {
		source   runtime.Source
		compiler []string
	}{
		"have the digest":    {swapped, nil},
		"enough":             {unreachable, nil},
		"start the compiler": {source, []string{filepath.Join(t.TempDir(), "missing")}},
		"CompilerMain":       {source, []string{"go", "version"}},
	} {
		_, err := newEngine(t, runtime.Config{Compiler: attempt.compiler}).Prepare(t.Context(), attempt.source)
		if _, refused := errors.AsType[*runtime.RefusedError](err); err == nil || refused || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a plain error with %q", err, want)
		}
	}
}

// counted makes a source count how often it is fetched and initialised.
func counted(source runtime.Source) (_ runtime.Source, fetches, inits *atomic.Int32) {
	fetches, inits = new(atomic.Int32), new(atomic.Int32)
	wasm := source.Wasm
	source.Wasm = func(ctx context.Context) ([]byte, error) { fetches.Add(1); return wasm(ctx) }
	source.Init = func(*runtime.Instance) ([]byte, error) { inits.Add(1); return []byte("ready"), nil }
	return source, fetches, inits
}

func TestWorkIsSharedAcrossPreparesInputsAndRestarts(t *testing.T) {
	source, fetches, inits := counted(watSource(t, counterWAT))
	config := runtime.Config{CacheDir: t.TempDir()}
	for range 2 {
		e := newEngine(t, config)
		var wg sync.WaitGroup
		for i := range 12 {
			wg.Go(func() {
				source := source
				source.Input = []byte{byte(i % 3)}
				if p, err := e.Prepare(t.Context(), source); err != nil || string(p.Report()) != "ready" {
					t.Error("no report:", err)
				}
			})
		}
		wg.Wait()
		if s := e.Stats(); fetches.Load() != 1 || inits.Load() != 3 || s.Modules != 1 || s.Snapshots != 3 {
			t.Errorf("%d fetches, %d inits, %+v", fetches.Load(), inits.Load(), s)
		}
	}
}

func TestAnIdleProgramUnloadsAndComesBack(t *testing.T) {
	source, fetches, inits := counted(watSource(t, counterWAT))
	e := newEngine(t, runtime.Config{IdleUnload: 5 * time.Millisecond})
	p := prepare(t, e, source)
	for range 3 {
		expect(t, p, 1, "count")
		eventually(t, "an empty engine", func() bool { return e.Stats() == runtime.Stats{} })
	}
	if fetches.Load() != 1 || inits.Load() != 1 {
		t.Errorf("%d fetches and %d inits", fetches.Load(), inits.Load())
	}
}

func TestADamagedCacheIsRebuiltByTheChild(t *testing.T) {
	for name, damage := range map[string]func(string) error{
		"removed":   os.Remove,
		"truncated": func(path string) error { return os.Truncate(path, 9) },
	} {
		dir := t.TempDir()
		source, fetches, inits := counted(watSource(t, counterWAT))
		p := prepare(t, newEngine(t, runtime.Config{CacheDir: dir}), source)
		var files []string
		err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files = append(files, path)
			}
			return err
		})
		if err != nil || len(files) == 0 {
			t.Fatal(files, err)
		}
		for _, file := range files {
			p.Unload()
			before := fetches.Load() + inits.Load()
			if err := damage(file); err != nil {
				t.Fatal(err)
			}
			expect(t, p, 1, "count")
			if fetches.Load()+inits.Load() != before+1 {
				t.Errorf("with %s %s, its entry was not built again", file, name)
			}
		}
	}
}

func TestCloseWaitsForRunningCalls(t *testing.T) {
	e := newEngine(t, runtime.Config{})
	source := watSource(t, counterWAT)
	p := prepare(t, e, source)
	var closing sync.WaitGroup
	err := p.Call(t.Context(), nil, func(in *runtime.Instance) error {
		closing.Go(func() { _ = e.Close() })
		eventually(t, "a refused call", func() bool {
			_, err := try(t.Context(), p, nil, "count")
			return errors.Is(err, runtime.ErrClosed)
		})
		return in.Invoke("count", []uint64{0})
	})
	closing.Wait()
	if err != nil {
		t.Error(err)
	}
	if _, err := e.Prepare(t.Context(), source); !errors.Is(err, runtime.ErrClosed) {
		t.Errorf("Prepare on a closed engine: %v", err)
	}
}

package runtime_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/runtime"
)

var errEnough = errors.New("enough")

// stopAtFirst ends the call's context at its first tick or wait, and expects that to end the call.
func stopAtFirst(t *testing.T, p *runtime.Program, call runtime.Call, export string, args ...uint64) {
	t.Helper()
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	stop := func() error { cancel(errEnough); return nil }
	pace := &pacer{t: t, onTick: stop, onBlock: stop}
	call.Pacer = pace
	if _, err := try(ctx, p, &call, export, args...); !errors.Is(err, errEnough) {
		t.Errorf("%s: got %v, want the context's cause", export, err)
	}
	if pace.blocked {
		t.Error("the call ended without Unblock")
	}
}

func TestEveryWayToRunLongCanBeStopped(t *testing.T) {
	var fanOut strings.Builder
	for i := range 60 {
		fmt.Fprintf(&fanOut, `(func $f%d (call $f%d) (call $f%[2]d))`, i, i+1)
	}
	p := prepareWAT(t, `(module (memory 1) `+fanOut.String()+`(func $f60) (export "calls" (func $f0))
		(func (export "br") (loop (br 0)))
		(func (export "br_if") (loop (br_if 0 (i32.const 1))))
		(func (export "br_table") (loop (br_table 0 0 (i32.const 1))))
		(func (export "outer") (loop (loop (br 1))))
		(func (export "params") (i32.const 0) (loop (param i32) (br 0)))
		(func (export "backward") (local i32)
			(loop (block (block (br_table 0 1 (local.get 0)))
				(local.set 0 (i32.const 1)) (br 1))
				(local.set 0 (i32.const 0)) (br 0)))
		(func (export "dispatch") (local i32) (loop (block (br_table 1 (local.get 0))))))`)
	for _, export := range []string{"calls", "br", "br_if", "br_table", "outer", "params", "backward", "dispatch"} {
		stopAtFirst(t, p, runtime.Call{}, export)
	}
}

func TestWorkIsChargedByItsSize(t *testing.T) {
	long := strings.Repeat(`(i32.store (i32.const 0) (i32.const 0))`, 10_000)
	p := prepareWAT(t, `(module
		(import "wasi_snapshot_preview1" "random_get" (func $random (param i32 i32) (result i32)))
		(memory 200) (table 500000 funcref)
		(func (export "fill") (memory.fill (i32.const 0) (i32.const 1) (i32.const 13000000)))
		(func (export "copy") (memory.copy (i32.const 0) (i32.const 1) (i32.add (i32.const 13000000) (i32.const 0))))
		(func $table (table.fill 0 (i32.const 0) (ref.null func) (i32.const 500000)))
		(func (export "table") (call $table) (call $table))
		(func (export "random") (drop (call $random (i32.const 0) (i32.const 1000000))))
		(func $leaf `+long+`)
		(func (export "leaf") (local i32)
			(loop (call $leaf) (br_if 0 (i32.lt_u (local.tee 0 (i32.add (local.get 0) (i32.const 1))) (i32.const 1000)))))
		(func (export "body") (local i32)
			(loop `+long+` (br_if 0 (i32.lt_u (local.tee 0 (i32.add (local.get 0) (i32.const 1))) (i32.const 1000))))))`)
	for _, export := range []string{"fill", "copy", "table", "random", "leaf", "body"} {
		p.Unload() // A new instance has a whole quantum.
		pace := &pacer{t: t}
		if _, err := try(t.Context(), p, &runtime.Call{Pacer: pace}, export); err != nil || pace.ticks == 0 {
			t.Errorf("%s: %d ticks, error %v", export, pace.ticks, err)
		}
	}
}

func TestAGoGuestIsStoppedAndItsProgramGoesOn(t *testing.T) {
	p := prepareGo(t, goReactor)
	stopAtFirst(t, p, runtime.Call{}, "spin")
	for export, args := range map[string][]uint64{"spin": nil, "sleep": {uint64(time.Hour)}} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		if _, err := try(ctx, p, nil, export, args...); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s past its deadline: %v", export, err)
		}
		cancel()
	}
	_, err := try(t.Context(), p, &runtime.Call{Pacer: &pacer{t: t, onTick: func() error { return errEnough }}}, "spin")
	if !errors.Is(err, errEnough) {
		t.Errorf("stopped by its pacer: %v", err)
	}
	expect(t, p, 1, "count")
}

func TestACommandIsStoppedInItsStreams(t *testing.T) {
	p := prepareGo(t, goCommand)
	silent, writer := io.Pipe()
	defer writer.Close()
	for _, call := range []runtime.Call{
		{Args: []string{"x", "echo"}, Stdin: silent},
		{Args: []string{"x", "flood"}, Stdout: io.Discard},
	} {
		ctx, cancel := context.WithCancelCause(t.Context())
		call.Pacer = &pacer{t: t, onBlock: func() error { cancel(errEnough); return nil }}
		if _, err := try(ctx, p, &call, "_start"); !errors.Is(err, errEnough) {
			t.Errorf("%v: %v", call.Args, err)
		}
		cancel(nil)
	}
}

func TestAGoGuestOutOfMemorySaysSo(t *testing.T) {
	source := sourceOf(goReactor)
	source.Limits.Memory = 24 << 20
	p := prepare(t, newEngine(t, runtime.Config{CacheDir: sharedCache}), source)
	for export, size := range map[string]uint64{"eat": 100, "gulp": 4<<30 - 1<<20} {
		if _, err := try(t.Context(), p, nil, export, size); !errors.Is(err, runtime.ErrMemoryLimit) || !strings.Contains(err.Error(), "24 MiB") {
			t.Errorf("%s: %v", export, err)
		}
	}
	expect(t, p, 4, "eat", 4)

	var stderr bytes.Buffer
	_, err := try(t.Context(), p, &runtime.Call{Stderr: &stderr}, "crash")
	if err == nil || errors.Is(err, runtime.ErrMemoryLimit) || !strings.Contains(stderr.String(), "the kiln cracked") {
		t.Errorf("a panic gave %v, and printed %q", err, &stderr)
	}
}

func TestRecursionIsBoundedInBytes(t *testing.T) {
	// Each frame of wide keeps 200 values across its call.
	source := watSource(t, `(module (memory 1)
		(func $narrow (export "narrow") (param i32) (if (local.get 0) (then (call $narrow (i32.sub (local.get 0) (i32.const 1))))))
		(func $wide (export "wide") (param i32) (result i64)
			(if (i32.eqz (local.get 0)) (then (return (i64.const 0))))
			`+strings.Repeat(`(i64.load (i32.const 0))`, 200)+`
			(call $wide (i32.sub (local.get 0) (i32.const 1)))`+strings.Repeat(` i64.add`, 200)+`))`)
	source.Limits.Stack = 512 << 10
	p := prepare(t, newEngine(t, runtime.Config{}), source)
	invoke(t, p, "narrow", 2000)
	invoke(t, p, "wide", 100)
	for export, depth := range map[string]uint64{"narrow": 1 << 31, "wide": 2000} {
		_, err := try(t.Context(), p, nil, export, depth)
		if !errors.Is(err, runtime.ErrStackLimit) {
			t.Errorf("%s: %v", export, err)
		}
		if export == "narrow" && !strings.HasSuffix(err.Error(), "at narrow (repeatedly)") {
			t.Errorf("the message does not name the function: %v", err)
		}
	}
}

func TestTablesAndReferencesCannotGrowTheHost(t *testing.T) {
	p := prepareWAT(t, `(module (table 1 funcref) (elem declare func $f) (func $f)
		(func (export "grow") (param i32) (result i32) (table.grow 0 (ref.null func) (local.get 0)))
		(func (export "refs") (param i32) (loop (drop (ref.func $f)) (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1)))))))`)
	expect(t, p, 1, "grow", 1000)
	expect(t, p, 1<<32-1, "grow", 100_000_000)
	if n := testing.AllocsPerRun(1, func() { invoke(t, p, "refs", 50_000) }); n > 1000 {
		t.Errorf("ref.func made %v allocations", n)
	}
}

func TestATrapNamesItsKindAndTheGuestsFunctions(t *testing.T) {
	e := newEngine(t, runtime.Config{})
	p := prepare(t, e, watSource(t, `(module
		(func $divide (param i32) (result i32 i32) (i32.div_u (i32.const 1) (local.get 0)) (i32.const 0))
		(func (export "run") (call $divide (i32.const 0)) drop drop))`))
	_, err := try(t.Context(), p, nil, "run")
	trap, ok := errors.AsType[*runtime.TrapError](err)
	if !ok || trap.Kind != "integer divide by zero" || !slices.Equal(trap.Stack, []string{"divide", "function 1"}) {
		t.Errorf("got %#v", err)
	}
	if e.Stats().Instances != 0 {
		t.Error("the instance that trapped was kept")
	}
}

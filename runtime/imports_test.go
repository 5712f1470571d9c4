package runtime_test

import (
	"errors"
	"testing"

	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/runtime"
)

const askWAT = `(module (import "host" "ask" (func $ask (param i32) (result i32))) (memory 1)
	(func (export "run") (param i32) (result i32) (call $ask (local.get 0)))
	(func (export "twice") (param i32) (result i32) (i32.shl (local.get 0) (i32.const 1)))
	(func (export "busy") (param i32) (loop (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1))))))
	(func (export "trap") unreachable))`

func ask(f func(*runtime.Instance, []uint64) error) runtime.Import {
	one := []api.ValueType{api.ValueTypeI32}
	return runtime.Import{Module: "host", Name: "ask", Params: one, Results: one, Blocks: true, Func: f}
}

func TestAnImportSeesItsCallAndCanCallBack(t *testing.T) {
	pace := &pacer{t: t}
	p := prepareWAT(t, askWAT, ask(func(in *runtime.Instance, stack []uint64) error {
		if in.Host() != "mine" || in.Context() != t.Context() || !pace.blocked {
			t.Errorf("host %v, context %v, blocked %v", in.Host(), in.Context(), pace.blocked)
		}
		if stack[0] < 24 {
			stack[0]++
			return in.Invoke("run", stack)
		}
		return errors.Join(in.Invoke("busy", []uint64{300_000}), in.Invoke("twice", stack))
	}))
	got, err := try(t.Context(), p, &runtime.Call{Host: "mine", Pacer: pace}, "run", 21)
	if got != 48 || err != nil || pace.ticks == 0 || pace.blocked {
		t.Errorf("got %d, %v, with %+v", got, err, pace)
	}
}

func TestAFailingImportFailsOnlyItsCall(t *testing.T) {
	p := prepareWAT(t, askWAT, ask(func(in *runtime.Instance, stack []uint64) error {
		switch stack[0] {
		case 0:
			return errEnough
		case 1:
			_ = in.Invoke("trap", nil)
		case 2:
			return in.Invoke("run", stack)
		case 3:
			panic(errEnough)
		}
		return nil
	}))
	for arg, matches := range []func(error) bool{
		func(err error) bool { return errors.Is(err, errEnough) },
		func(err error) bool { _, ok := errors.AsType[*runtime.TrapError](err); return ok },
		func(err error) bool { return errors.Is(err, runtime.ErrStackLimit) },
		func(err error) bool { return errors.Is(err, errEnough) },
	} {
		pace := &pacer{t: t}
		if _, err := try(t.Context(), p, &runtime.Call{Pacer: pace}, "run", uint64(arg)); !matches(err) || pace.blocked {
			t.Errorf("case %d: %v, blocked %v", arg, err, pace.blocked)
		}
		expect(t, p, 9, "run", 9)
	}
}

func TestInvokeChecksItsExportAndDoesNotAllocate(t *testing.T) {
	p := prepareWAT(t, askWAT, ask(func(*runtime.Instance, []uint64) error { return nil }))
	err := p.Call(t.Context(), nil, func(in *runtime.Instance) error {
		if params, results, ok := in.ExportType("busy"); !ok || len(params) != 1 || len(results) != 0 || in.HasExport("memory") {
			t.Errorf("busy is %v -> %v, %v", params, results, ok)
		}
		if in.Invoke("missing", nil) == nil || in.Invoke("twice", nil) == nil {
			t.Error("a missing export or a short stack was accepted")
		}
		stack := []uint64{1}
		if n := testing.AllocsPerRun(100, func() { _ = in.Invoke("run", stack) }); n != 0 {
			t.Errorf("%v allocations", n)
		}
		return in.Invoke("run", stack)
	})
	if err != nil {
		t.Fatal(err)
	}
}

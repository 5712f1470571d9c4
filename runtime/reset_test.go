package runtime_test

import (
	"errors"
	"testing"

	"github.com/kilnhost/kiln/runtime"
)

const counterWAT = `(module (memory 1) (global $n (mut i32) (i32.const 0))
	(func (export "count") (result i32)
		(global.set $n (i32.add (global.get $n) (i32.const 1)))
		(i32.store (i32.const 8) (i32.add (i32.load (i32.const 8)) (global.get $n)))
		(i32.load (i32.const 8))))`

func TestEveryCallOfAGoGuestStartsClean(t *testing.T) {
	eachReset(t, func(t *testing.T, config runtime.Config) {
		config.CacheDir = sharedCache
		p := prepare(t, newEngine(t, config), sourceOf(goReactor))
		first := instanceOf(t, p)
		for i := range uint64(40) {
			expect(t, p, 1, "count")
			expect(t, p, i%7, "eat", i%7)
		}
		if instanceOf(t, p) != first {
			t.Error("the instance was replaced instead of reset")
		}
	})
}

func TestReuseKeepsState(t *testing.T) {
	source := watSource(t, counterWAT)
	source.Reuse = true
	p := prepare(t, newEngine(t, runtime.Config{}), source)
	expect(t, p, 1, "count")
	expect(t, p, 3, "count")
}

func TestGrownMemoryShrinksBackAndReturnsZeroed(t *testing.T) {
	for _, initial := range []string{"0", "1"} {
		eachReset(t, func(t *testing.T, config runtime.Config) {
			p := prepare(t, newEngine(t, config), watSource(t, `(module (memory `+initial+` 9)
				(func (export "size") (result i32) memory.size)
				(func (export "grow") (param i32) (result i32) (memory.grow (local.get 0)))
				(func (export "peek") (result i32) (i32.load (i32.const 200000)))
				(func (export "swap") (result i32)
					(drop (memory.grow (i32.const 4)))
					(i32.load (i32.const 200000))
					(i32.store (i32.const 200000) (i32.const 7))))`))
			first, size := instanceOf(t, p), uint64(initial[0]-'0')
			for range 3 {
				expect(t, p, 0, "swap")
				expect(t, p, size, "size")
				expect(t, p, size, "grow", 9-size)
				expect(t, p, 1<<32-1, "grow", 10-size)
			}
			if instanceOf(t, p) != first {
				t.Error("growing cost a new instance")
			}
			_, err := try(t.Context(), p, nil, "peek")
			if trap, ok := errors.AsType[*runtime.TrapError](err); !ok || trap.Kind != "out of bounds memory access" {
				t.Errorf("reading where an earlier call had grown: %v", err)
			}
		})
	}
}

func TestWhatAResetCannotRestoreCostsTheInstance(t *testing.T) {
	for name, change := range map[string]string{
		"table.set":  `(table.set $t (i32.const 0) (ref.func $f))`,
		"table.grow": `(drop (table.grow $t (ref.null func) (i32.const 1)))`,
		"table.fill": `(table.fill $t (i32.const 0) (ref.func $f) (i32.const 1))`,
		"table.copy": `(table.copy $t $t (i32.const 0) (i32.const 1) (i32.const 1))`,
		"table.init": `(table.init $t $e (i32.const 0) (i32.const 0) (i32.const 1))`,
		"elem.drop":  `(elem.drop $e)`,
		"data.drop":  `(data.drop $d)`,
		"v128":       `(global.set $v (v128.const i64x2 1 1))`,
		"funcref":    `(global.set $r (ref.func $f))`,
	} {
		t.Run(name, func(t *testing.T) {
			p := prepareWAT(t, `(module (memory 1) (table $t 2 funcref) (elem $e func $f) (data $d "x")
				(global $v (mut v128) (v128.const i64x2 0 0)) (global $r (mut funcref) (ref.null func))
				(func $f) (func (export "change") `+change+`))`)
			first := instanceOf(t, p)
			invoke(t, p, "change")
			if instanceOf(t, p) == first {
				t.Error("the changed instance was used again")
			}
		})
	}
}

func TestAModuleMayFillItsTableWhileInitialising(t *testing.T) {
	p := prepareWAT(t, `(module (table 1 funcref) (elem declare func $next) (global $n (mut i32) (i32.const 0))
		(func $next (result i32) (global.set $n (i32.add (global.get $n) (i32.const 1))) (global.get $n))
		(func (export "_initialize") (table.set 0 (i32.const 0) (ref.func $next)) (global.set $n (i32.const 10)))
		(func (export "run") (result i32) (call_indirect (result i32) (i32.const 0))))`)
	expect(t, p, 11, "run")
	expect(t, p, 11, "run")
}

func TestSnapshotHoldsDataStartInitializeAndInit(t *testing.T) {
	eachReset(t, func(t *testing.T, config runtime.Config) {
		source := watSource(t, `(module (memory 1) (data (i32.const 0) "\01") (global $g (mut f64) (f64.const 0))
			(func $digit (export "digit") (param i32)
				(i32.store (i32.const 0) (i32.add (i32.mul (i32.load (i32.const 0)) (i32.const 10)) (local.get 0))))
			(func $start (call $digit (i32.const 2))) (start $start)
			(func (export "_initialize") (call $digit (i32.const 3)) (global.set $g (f64.const 50000)))
			(func (export "read") (result i32) (i32.add (i32.load (i32.const 0)) (i32.trunc_f64_s (global.get $g)))
				(call $digit (i32.const 9)) (global.set $g (f64.const 0))))`)
		source.Init = func(in *runtime.Instance) ([]byte, error) {
			if in.Host() != nil {
				t.Error("Init has a host")
			}
			return []byte("report"), in.Invoke("digit", []uint64{4})
		}
		p := prepare(t, newEngine(t, config), source)
		expect(t, p, 51234, "read")
		expect(t, p, 51234, "read")
		if string(p.Report()) != "report" || p.IsCommand() {
			t.Errorf("report %q, command %v", p.Report(), p.IsCommand())
		}
	})
}

func TestWhatTheHostWritesIsResetToo(t *testing.T) {
	eachReset(t, func(t *testing.T, config runtime.Config) {
		p := prepare(t, newEngine(t, config), watSource(t, counterWAT))
		if err := p.Call(t.Context(), nil, func(in *runtime.Instance) error { in.Memory()[8] = 40; return nil }); err != nil {
			t.Fatal(err)
		}
		expect(t, p, 1, "count")
	})
}

func TestADiscardedOrAbandonedInstanceIsNotUsedAgain(t *testing.T) {
	e := newEngine(t, runtime.Config{})
	p := prepare(t, e, watSource(t, counterWAT))
	for name, use := range map[string]func(*runtime.Instance) error{
		"Discard": func(in *runtime.Instance) error { in.Discard(); return nil },
		"panic":   func(*runtime.Instance) error { panic("the host's own") },
	} {
		func() {
			defer func() { _ = recover() }()
			_ = p.Call(t.Context(), nil, use)
		}()
		if n := e.Stats().Instances; n != 0 {
			t.Errorf("%d instances after %s", n, name)
		}
	}
}

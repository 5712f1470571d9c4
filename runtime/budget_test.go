package runtime_test

import (
	"context"
	"errors"
	goruntime "runtime"
	"sync"
	"testing"

	"github.com/kilnhost/kiln/runtime"
)

// hungryWAT starts with 1 MiB.
const hungryWAT = `(module (memory 16) (func (export "grow") (param i32) (result i32) (memory.grow (local.get 0))))`

func TestAFullBudgetEvictsIdleInstancesAndThenMakesCallsWait(t *testing.T) {
	e := newEngine(t, runtime.Config{MemoryBudget: 3 << 19})
	a, b := prepare(t, e, watSource(t, hungryWAT)), prepare(t, e, watSource(t, hungryWAT))
	invoke(t, b, "grow", 0)
	var waiter sync.WaitGroup
	err := a.Call(t.Context(), nil, func(*runtime.Instance) error {
		if s := e.Stats(); s.Instances != 1 {
			t.Errorf("the idle instance was not evicted: %+v", s)
		}
		stopAtFirst(t, b, runtime.Call{}, "grow", 0)
		waiter.Go(func() {
			if _, err := try(t.Context(), b, nil, "grow", 0); err != nil {
				t.Error(err)
			}
		})
		eventually(t, "a waiting call", func() bool { return e.Stats().Waiting == 1 })
		return nil
	})
	waiter.Wait()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCallsThatAllGrowFinishWithinTheBudget(t *testing.T) {
	const budget, limit = 5 << 20, 4 << 20
	e := newEngine(t, runtime.Config{MemoryBudget: budget})
	source := watSource(t, hungryWAT)
	source.Limits.Memory = limit
	programs := []*runtime.Program{prepare(t, e, source), prepare(t, e, source)}
	var callers sync.WaitGroup
	for i := range 12 {
		callers.Go(func() {
			for n := range 50 {
				ctx, cancel := context.WithCancel(t.Context())
				if n%5 == 0 {
					callers.Go(cancel)
				}
				err := programs[i%2].Call(ctx, &runtime.Call{Pacer: &pacer{t: t}}, func(in *runtime.Instance) error {
					for range 3 {
						stack := []uint64{16}
						if err := in.Invoke("grow", stack); err != nil {
							return err
						}
						if s := e.Stats(); int32(stack[0]) < 0 || s.Memory > budget+limit {
							t.Errorf("grow returned %d with %+v", int32(stack[0]), s)
						}
						goruntime.Gosched()
					}
					return nil
				})
				cancel()
				if err != nil && !errors.Is(err, context.Canceled) {
					t.Error(err)
				}
			}
		})
	}
	callers.Wait()
	if s := e.Stats(); s.Memory > budget {
		t.Errorf("at rest: %+v", s)
	}
}

func TestMemoryLevelsOffAfterOneLargeCall(t *testing.T) {
	eachReset(t, func(t *testing.T, config runtime.Config) {
		e := newEngine(t, config)
		p := prepare(t, e, watSource(t, hungryWAT))
		invoke(t, p, "grow", 1)
		usual := e.Stats().Memory
		invoke(t, p, "grow", 256)
		if e.Stats().Memory <= usual {
			t.Error("growth was not counted")
		}
		for range 100 {
			expect(t, p, 16, "grow", 1)
		}
		if now := e.Stats().Memory; now != usual {
			t.Errorf("%d bytes held, against %d before", now, usual)
		}
	})
}

package quota

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// Inside the bubble a sleep stands for computing, and the clock is exact.
func compute(ctx context.Context, cpu *CPU, tenant string) time.Duration {
	turn := cpu.Turn(tenant, max(map[string]int{"heavy": 3}[tenant], 1), 0)
	for err := turn.Unblock(ctx); err == nil && ctx.Err() == nil; err = turn.Tick(ctx) {
		time.Sleep(100 * time.Microsecond)
	}
	turn.Block()
	return turn.held
}

func TestTenantsShareCoresByWeightWhateverTheirNumberOfCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cpu := NewCPU(2)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		var mu sync.Mutex
		var calls sync.WaitGroup
		used := map[string]time.Duration{}
		for tenant, n := range map[string]int{"few": 2, "many": 50, "heavy": 5} {
			for range n {
				calls.Go(func() {
					d := compute(ctx, cpu, tenant)
					mu.Lock()
					defer mu.Unlock()
					used[tenant] += d
				})
			}
		}
		calls.Wait()
		for tenant, d := range used {
			if want := time.Duration(map[string]int{"few": 400, "many": 400, "heavy": 1200}[tenant]) * time.Millisecond; (d - want).Abs() > 20*time.Millisecond {
				t.Errorf("%s got %s of two core-seconds", tenant, d)
			}
		}
		if cpu.free != 2 || cpu.waiters.Load() != 0 {
			t.Errorf("%d cores are free and %d calls wait", cpu.free, cpu.waiters.Load())
		}
	})
}

func TestQuietTenantWaitsOneQuantumBehindABusyOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cpu := NewCPU(1)
		ctx, cancel := context.WithCancel(t.Context())
		var calls sync.WaitGroup
		for range 100 {
			calls.Go(func() { compute(ctx, cpu, "busy") })
		}
		time.Sleep(time.Second)
		start, turn := time.Now(), cpu.Turn("quiet", 1, 0)
		if err := turn.Unblock(ctx); err != nil || time.Since(start) > quantum {
			t.Errorf("waited %s: %v", time.Since(start), err)
		}
		turn.Block()
		cancel()
		calls.Wait()
	})
}

func TestCallThatEndsWhileWaitingTakesNoCore(t *testing.T) {
	cpu := NewCPU(1)
	holder, waiter := cpu.Turn("a", 1, 0), cpu.Turn("b", 1, 0)
	if err := holder.Unblock(t.Context()); err != nil {
		t.Fatal(err)
	}
	gone := errors.New("gone")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(gone)
	if err := waiter.Unblock(ctx); !errors.Is(err, gone) {
		t.Fatalf("got %v", err)
	}
	waiter.Block()
	holder.Block()
	if cpu.free != 1 {
		t.Errorf("%d cores are free", cpu.free)
	}
}

func TestAQuietTenantGetsACoreAtTheNextTick(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cpu := NewCPU(2)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		var calls sync.WaitGroup
		for range 100 {
			calls.Go(func() { compute(ctx, cpu, "busy") })
		}
		for range 20 {
			time.Sleep(10030 * time.Microsecond)
			turn, asked := cpu.Turn("quiet", 1, 0), time.Now()
			if err := turn.Unblock(ctx); err != nil || time.Since(asked) > 100*time.Microsecond {
				t.Errorf("it waited %s: %v", time.Since(asked), err)
			}
			turn.Block()
		}
		calls.Wait()
	})
}

func TestATurnIsBilledForWhatItComputesAndNotForHoldingACore(t *testing.T) {
	for _, ticks := range []bool{false, true} {
		turn := NewCPU(1).Turn("a", 1, 0)
		turn.EstimateAtFirst()
		err := turn.Unblock(t.Context())
		if err == nil && ticks {
			err = turn.Tick(t.Context())
		}
		time.Sleep(200 * time.Millisecond) // As when the machine runs something else.
		turn.Block()
		if used := turn.Used(); err != nil || used <= 0 || used > 50*time.Millisecond {
			t.Errorf("billed %s, %v", used, err)
		}
	}
}

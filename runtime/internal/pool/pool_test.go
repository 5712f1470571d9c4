package pool

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

const mebibyte = 1 << 20

type instance struct{}

func (instance) Destroy() {}

// call takes an instance of 2 MiB, grows it a MiB at a time, and sleeps.
func call(ctx context.Context, p *Pool, owner string, weight int, mebibytes int64, sleep time.Duration) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var account Account
	account.Open(p.budget, owner, weight, stop)
	defer account.Close()
	slot, err := p.Take(ctx, &account, 2*mebibyte, nil)
	if err != nil {
		return err
	}
	slot.Instance = instance{}
	for size := int64(3); size <= mebibytes && err == nil; size++ {
		time.Sleep(100 * time.Microsecond)
		err = slot.Grow(ctx, size*mebibyte, nil)
	}
	if err == nil {
		select {
		case <-time.After(sleep):
			slot.Keep(2 * mebibyte)
			return nil
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	slot.Free()
	return err
}

// crowd is calls that began together.
type crowd struct {
	sync.WaitGroup
	succeeded, shed atomic.Int64
}

func startCrowd(t *testing.T, p *Pool, owner string, weight, calls int, mebibytes int64) *crowd {
	c := &crowd{}
	for range calls {
		c.Go(func() {
			switch err := call(t.Context(), p, owner, weight, mebibytes, 15*time.Second); {
			case err == nil:
				c.succeeded.Add(1)
			case errors.Is(err, ErrShed):
				c.shed.Add(1)
			default:
				t.Error(err)
			}
		})
	}
	return c
}

func expectEmpty(t *testing.T, b *Budget) {
	t.Helper()
	if b.held != 0 || b.shedding != 0 || b.weight != 0 || len(b.owners)+len(b.waiting) != 0 || b.slotBytes.Load() != 0 || b.slots != b.idle.Len() {
		t.Errorf("with no work left, the budget has %+v and %d owners", b.Usage(), len(b.owners))
	}
}

func TestAsManyGrowingCallsFinishAsFit(t *testing.T) {
	for _, calls := range []int{16, 256} {
		synctest.Test(t, func(t *testing.T) {
			b := NewBudget(1024*mebibyte, 10_000)
			c := startCrowd(t, b.NewPool(0), "greedy", 1, calls, 110)
			c.Wait()
			if got := c.succeeded.Load(); got != 8 {
				t.Errorf("%d of %d calls succeeded, and 8 fit", got, calls)
			}
			expectEmpty(t, b)
		})
	}
}

func TestAnOwnerUnderItsShareIsServedAtOnceAndShedsNobodyForOneSmallCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := NewBudget(2048*mebibyte, 10_000)
		var crowds []*crowd
		for i, size := range []int64{110, 110, 2, 2, 2, 30, 30, 500} {
			crowds = append(crowds, startCrowd(t, b.NewPool(0), fmt.Sprint("greedy", i), 1, 256, size))
		}
		quiet := b.NewPool(0)
		for range 100 {
			time.Sleep(100 * time.Millisecond)
			began, shedBefore := time.Now(), b.Usage().Shed
			if err := call(t.Context(), quiet, "quiet", 1, 2, 0); err != nil || time.Since(began) > 0 {
				t.Fatalf("the quiet call waited %s: %v", time.Since(began), err)
			}
			if usage := b.Usage(); usage.Bytes > b.total || began.Second() > 7 && usage.Shed != shedBefore {
				t.Fatalf("%+v", usage)
			}
		}
		for _, c := range crowds {
			c.Wait()
		}
		expectEmpty(t, b)
	})
}

func TestALaterOwnerGetsItsShareByWeightFromTheOneThatIsFurthestOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := NewBudget(1024*mebibyte, 10_000)
		modest := startCrowd(t, b.NewPool(0), "modest", 1, 5, 10)
		first := startCrowd(t, b.NewPool(0), "first", 1, 80, 10)
		time.Sleep(time.Second)
		later := startCrowd(t, b.NewPool(0), "later", 3, 50, 10)
		modest.Wait()
		first.Wait()
		later.Wait()
		if modest.shed.Load() != 0 || later.shed.Load() != 0 || first.succeeded.Load() < 30 || first.succeeded.Load() > 40 {
			t.Errorf("shed were %d modest, %d first and %d later calls", modest.shed.Load(), first.shed.Load(), later.shed.Load())
		}
	})
}

func TestWorkThatCannotFitIsRefusedAtOnce(t *testing.T) {
	b := NewBudget(8*mebibyte, 100)
	if err := call(t.Context(), b.NewPool(0), "a", 1, 9, 0); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
	expectEmpty(t, b)
}

func TestADeadlineThatPassesInAWaitForMemoryIsNotTheWorksFault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := NewBudget(100*mebibyte, 100)
		holder := startCrowd(t, b.NewPool(0), "a", 1, 1, 80)
		time.Sleep(time.Second)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := call(ctx, b.NewPool(0), "a", 1, 20, 0); !errors.Is(err, ErrShed) {
			t.Errorf("got %v", err)
		}
		holder.Wait()
	})
}

func TestTheBudgetHoldsUnderAnyLoad(t *testing.T) {
	for seed := range uint64(10) {
		synctest.Test(t, func(t *testing.T) {
			b := NewBudget(256*mebibyte, 100)
			b.AddCode(16 * mebibyte)
			var callers sync.WaitGroup
			for i := range uint64(6) {
				p := b.NewPool(4 * mebibyte)
				for j := range uint64(10) {
					random := rand.New(rand.NewPCG(seed, 10*i+j))
					callers.Go(func() {
						for range 10 {
							ctx, cancel := context.WithTimeout(t.Context(), time.Duration(random.IntN(3000))*time.Millisecond)
							_ = call(ctx, p, fmt.Sprint(i), int(1+i%2), random.Int64N(60), time.Duration(random.IntN(1000))*time.Millisecond)
							cancel()
							if usage := b.Usage(); usage.Bytes > b.total || usage.Slots > 100 {
								t.Errorf("seed %d: %+v", seed, usage)
							}
						}
					})
				}
			}
			callers.Wait()
			expectEmpty(t, b)
		})
	}
}

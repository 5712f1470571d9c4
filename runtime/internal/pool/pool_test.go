package pool

import (
	"context"
	"testing"
	"testing/synctest"
)

type patient struct{}

func (patient) Block()                        {}
func (patient) Unblock(context.Context) error { return nil }

func TestAnOwnerAtItsHalfWaitsAndHoldsUpNobodyElse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(100, 100, func(int) {})
		greedy, quiet := budget.NewPool("greedy"), budget.NewPool("quiet")
		take := func(p *Pool[int], bytes int64) *Slot[int] {
			slot, err := p.Take(t.Context(), bytes, patient{})
			if err != nil {
				t.Error(err)
			}
			return slot
		}
		first, second := take(greedy, 25), take(greedy, 25)
		_ = first.Grow(t.Context(), 35, patient{}) // One may overdraw, or none could finish.
		go func() { take(greedy, 10).Free() }()
		go func() { _ = second.Grow(t.Context(), 35, patient{}) }()
		synctest.Wait()
		take(quiet, 40).Free()
		if got := budget.Usage(); got.Waiting != 2 || got.Bytes != 60 {
			t.Errorf("got %+v", got)
		}
		first.Free()
		synctest.Wait()
		if got := budget.Usage(); got.Waiting != 0 || got.Bytes != 35 {
			t.Errorf("got %+v", got)
		}
	})
}

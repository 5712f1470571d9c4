package rules_test

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
)

func TestNoStretchOfTimeIsOversubscribedAndRetryAfterIsEnough(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		change := driver.BudgetChange{
			Sliding: rapid.Bool().Draw(t, "sliding"), Limit: rapid.Int64Range(1, 200).Draw(t, "limit"),
			Period: time.Duration(rapid.IntRange(1, 100_000).Draw(t, "period")) * time.Millisecond,
		}
		if change.Capacity = change.Limit; !change.Sliding {
			change.Capacity = rapid.Int64Range(1, 200).Draw(t, "burst")
		}
		type grant struct {
			at     time.Time
			amount int64
		}
		var grants []grant
		var state []byte
		now := time.Unix(1_800_000_000, 0)
		for range 200 {
			now = now.Add(time.Duration(rapid.Int64Range(0, change.Period.Microseconds()/8).Draw(t, "pause")) * time.Microsecond)
			change.Op = rapid.SampledFrom([]driver.BudgetOp{driver.ConsumeAll, driver.ConsumeSome}).Draw(t, "op")
			change.Cost = rapid.Int64Range(1, change.Capacity).Draw(t, "cost")
			next, result := rules.ChangeBudget(state, change, now)
			if !result.Allowed {
				if _, later := rules.ChangeBudget(state, change, now.Add(result.RetryAfter)); !later.Allowed {
					t.Fatalf("denied again after %v", result.RetryAfter)
				}
				continue
			}
			state, grants = next, append(grants, grant{now, result.Granted})
			if rest, _ := rules.ChangeBudget(state, driver.BudgetChange{
				Op: driver.PeekBudget, Sliding: change.Sliding, Limit: change.Limit, Capacity: change.Capacity, Period: change.Period,
			}, now.Add(result.Reset)); len(rest) > 0 || len(state) > 65*16 {
				t.Fatalf("a state of %d bytes still has %d after its reset", len(state), len(rest))
			}
		}
		for i, first := range grants {
			var sum int64
			for _, last := range grants[i:] {
				sum += last.amount
				periods := float64(last.at.Sub(first.at)) / float64(change.Period)
				if change.Sliding && periods < 1 && sum > change.Limit || !change.Sliding && float64(sum) > float64(change.Capacity)+periods*float64(change.Limit)+1e-6 {
					t.Fatalf("%d were granted in %.3f periods", sum, periods)
				}
			}
		}
	})
}

func TestAClockThatIsSetBackRefillsNothing(t *testing.T) {
	for _, sliding := range []bool{false, true} {
		change := driver.BudgetChange{Sliding: sliding, Limit: 2, Capacity: 2, Cost: 1, Period: time.Minute}
		now := time.Unix(1_800_000_000, 0)
		state, _ := rules.ChangeBudget(nil, change, now)
		state, second := rules.ChangeBudget(state, change, now.Add(-time.Hour))
		if _, third := rules.ChangeBudget(state, change, now); !second.Allowed || third.Allowed {
			t.Errorf("sliding %v: got %+v, then %+v", sliding, second, third)
		}
	}
}

package auth

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/kilnhost/kiln/internal/cputime"
	"github.com/kilnhost/kiln/internal/meter"

	"github.com/kilnhost/kiln/primitives/fault"
)

func TestATenantThatFloodsTheHasherDelaysOnlyItself(t *testing.T) {
	turns := newTurns(1)
	granted := func(turn *turn) bool {
		select {
		case <-turn.granted:
			return true
		default:
			return false
		}
	}
	var flood []*turn
	for range maxWaiting {
		next, _ := turns.join("flood", 10)
		flood = append(flood, next)
	}
	if _, err := turns.join("flood", 10); !errors.Is(err, fault.Throttled) {
		t.Errorf("got %v", err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := turns.run(ended, "gone", 10, func() { t.Error("a hash ran for nobody") }); err == nil {
		t.Error("a wait outlived its context")
	}
	quiet, _ := turns.join("quiet", 10)
	if !granted(flood[0]) || granted(flood[1]) || granted(quiet) {
		t.Fatal("one slot is not held by one hash")
	}
	if turns.leave("flood", flood[0]); !granted(quiet) || granted(flood[1]) {
		t.Error("the quiet tenant is not next")
	}
}

type cpuMeter struct {
	meter.Meter
	charged time.Duration
}

func (m *cpuMeter) ChargeCPU(used time.Duration) { m.charged += used }

func TestAHashIsMetered(t *testing.T) {
	m := &cpuMeter{}
	compute := func() {
		watch := cputime.Start()
		defer watch.Stop()
		for watch.Elapsed() < time.Millisecond {
			continue
		}
	}
	if err := newTurns(1).run(meter.With(t.Context(), m), "a", 1, compute); err != nil || m.charged < time.Millisecond {
		t.Errorf("charged %v, %v", m.charged, err)
	}
}

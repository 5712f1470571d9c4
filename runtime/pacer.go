package runtime

import (
	"context"

	"github.com/kilnhost/kiln/runtime/internal/instrument"
)

// Pacer is the host's CPU scheduler, as one call sees it. The call is taken to hold its turn when
// [Program.Call] begins. Every Block is followed by one Unblock, they never nest, and no Tick comes
// between them. An error stops the guest.
type Pacer interface {
	// Tick is called as the guest computes, usually more than once a millisecond. Ticks are not a
	// measure of time. It may make the guest wait its turn.
	Tick(ctx context.Context) error
	// Block says that the call is about to wait: to sleep, for a stream, in an import that Blocks,
	// for room in the memory budget, or for its program to load.
	Block()
	// Unblock says that the wait is over. It may make the guest wait its turn.
	Unblock(ctx context.Context) error
}

// turn keeps Pacer's promises when waits nest, as when a blocking import's allocation in the guest
// has to wait for memory.
type turn struct {
	pacer Pacer // may be nil
	waits int
}

func (t *turn) Block() {
	if t.waits++; t.waits == 1 && t.pacer != nil {
		t.pacer.Block()
	}
}

func (t *turn) Unblock(ctx context.Context) error {
	if t.waits--; t.waits == 0 && t.pacer != nil {
		return t.pacer.Unblock(ctx)
	}
	return nil
}

// tick is the guest's regular chance to be stopped or slowed.
func (in *Instance) tick() error {
	if err := in.ended(); err != nil {
		return err
	}
	if err := in.checkStack(); err != nil {
		return err
	}
	in.chargeGrowth()
	t := &in.turn
	switch {
	case t.pacer == nil:
		return nil
	case t.waits == 0:
		return t.pacer.Tick(in.ctx)
	}
	// A blocking import has called back into the guest, which must not compute for free.
	defer t.pacer.Block()
	if err := t.pacer.Unblock(in.ctx); err != nil {
		return err
	}
	return t.pacer.Tick(in.ctx)
}

// Charge pays fuel for work that the host does on so many bytes. An import must return its error.
func (in *Instance) Charge(bytes int) error {
	const quantum = instrument.Quantum * instrument.BytesPerFuel
	if in.charged += min(max(bytes, 0), quantum); in.charged < quantum {
		return nil
	}
	in.charged = 0
	return in.tick()
}

// ended returns why the call's context has ended, if it has.
func (in *Instance) ended() error {
	if in.ctx.Err() != nil {
		return context.Cause(in.ctx)
	}
	return nil
}

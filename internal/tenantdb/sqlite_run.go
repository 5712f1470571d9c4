package tenantdb

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/primitives/fault"
)

const (
	// openingBytes is about the memory of a connection that has just been opened.
	openingBytes = 512 << 10
	// memorySlack covers the rounding of the linear memory to pages, and the index of the log, which is allocated
	// without a hook.
	memorySlack = 128 << 10
)

// run is around every use of the connection. It charges the connection's memory, and runs use on a core.
func (s *sqlite) run(ctx context.Context, use func() error) error {
	// Some errors end the transaction, and what came next would commit on its own.
	if s.closed || (s.inTransaction && s.conn.GetAutocommit()) {
		return rolledBack()
	}
	if ctx.Err() != nil {
		return unreachable(ctx.Err())
	}
	if s.memory == nil {
		s.memory = meter.NewTab(ctx)
	}
	if err := s.memory.Add(ctx, max(s.engine.memoryBytes()+memorySlack-s.memory.Used(), 0)); err != nil {
		return s.classify(err)
	}
	s.forbidden, s.refused = "", nil
	return s.classify(meter.From(ctx).Compute(ctx, func(core meter.Core) error { return s.compute(ctx, core, use) }))
}

// compute runs use under the pacer and the watchdog. A panic leaves SQLite in the middle of something, so it closes
// the connection. For the same reason use must not defer calls to SQLite, which could commit half a statement.
func (s *sqlite) compute(ctx context.Context, core meter.Core, use func() error) (err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	s.pacer.begin(ctx, core)
	s.pacer.watchdog.arm(s.borrower.Probation)
	defer func() {
		cause := recover()
		overran := s.pacer.watchdog.disarm()
		s.pacer.end()
		if cause != nil || overran > 0 || s.pacer.abandoned {
			s.abandon()
			err = s.explainCrash(cause, overran)
		}
		switch {
		case err == nil:
		case s.refused != nil:
			err = s.refused
		case s.pacer.stopped != nil && !s.pacer.committing:
			err = s.pacer.stopped
		}
	}()
	return use()
}

func (s *sqlite) explainCrash(cause any, overran time.Duration) error {
	if overran > 0 {
		return fault.New(fault.Limit, "one function of the statement computed for longer than the limit of %s; "+
			"give functions such as instr, replace, trim and LIKE a shorter text or pattern", overran)
	}
	// The library panics when SQLite runs out of memory.
	return fault.Wrap(fault.Limit, fmt.Errorf("%v", cause),
		"the statement needs more than the limit of %d bytes of memory; sort or group fewer rows, or add an index", s.bounds.MemoryBytes)
}

// beforeAllocation charges what the linear memory would grow to if it had no free block for so many bytes.
func (s *sqlite) beforeAllocation(bytes int64) bool {
	s.pacer.pauseSometimes()
	if !s.pacer.running() || s.pacer.committing {
		return true
	}
	// The allocator rounds a size up by as much as a sixteenth.
	needed := min(s.engine.memoryBytes()+bytes+bytes/16+memorySlack, int64(s.bounds.MemoryBytes))
	if needed <= s.memory.Used() {
		return true
	}
	if s.refused == nil {
		s.refused = s.charge(s.memory, needed-s.memory.Used())
	}
	return s.refused == nil
}

// charge adds to a tab while SQLite runs. The meter may wait for room, so it is asked without a core.
func (s *sqlite) charge(tab *meter.Tab, bytes int64) error {
	if tab.Fits(bytes) {
		return tab.Add(s.pacer.ctx, bytes)
	}
	return s.pacer.ask(func(ctx context.Context) error { return tab.Add(ctx, bytes) })
}

// releaseMemory ends the charge for the connection's memory.
func (s *sqlite) releaseMemory() {
	if s.memory != nil {
		s.memory.Clear()
		s.memory = nil
	}
}

// awaitLock is SQLite's busy handler. A lock is awaited for as long as the statement's context lasts.
func (s *sqlite) awaitLock(_ context.Context, attempts int) (retry bool) {
	if s.impatient {
		return false
	}
	longest := 2 * time.Millisecond
	if attempts > 100 {
		longest = 10 * time.Millisecond
	}
	return s.pacer.sleep(rand.N(longest))
}

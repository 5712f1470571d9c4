package tenantdb

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/meter"
)

const (
	tickEvery = time.Millisecond
	// callbacksPerPause keeps the clock from being read for each comparison of a sort.
	callbacksPerPause = 8
	// ticksToUnwind is how long a stopped statement has to reach SQLite's own check for an interrupt, which keeps
	// the connection. After that the connection is abandoned.
	ticksToUnwind = 10
)

// pacer shares a core while SQLite runs. SQLite calls it at pause points: between opcodes, and before each function,
// comparison, allocation and use of the disk. There it lets other tenants run, and learns that it must stop.
// Whatever computes for long between two pause points is left to the [watchdog].
//
// It belongs to the goroutine that runs SQLite. Between [pacer.end] and [pacer.begin] its pause points do nothing.
type pacer struct {
	watchdog *watchdog

	ctx      context.Context
	core     meter.Core
	lastTick time.Time
	// stopped says why the statement must stop. Once it is set, the core may have been lost, and is not used again.
	stopped           error
	ticksSinceStopped int
	// committing is set once stopping would leave the outcome of a transaction unknown.
	committing bool
	// abandoned is set when a pause point has panicked, which leaves SQLite in the middle of something.
	abandoned bool
	callbacks uint
}

func (p *pacer) begin(ctx context.Context, core meter.Core) {
	*p = pacer{watchdog: p.watchdog, ctx: ctx, core: core, lastTick: time.Now()}
}

func (p *pacer) end() { p.ctx, p.core = nil, nil }

func (p *pacer) running() bool { return p.core != nil }

// mayGoOn is a pause point at which SQLite can be interrupted.
func (p *pacer) mayGoOn() bool {
	p.pause()
	return !p.running() || p.stopped == nil || p.committing
}

// pauseSometimes is a pause point for things that are small and many.
func (p *pacer) pauseSometimes() {
	p.callbacks++
	if p.callbacks%callbacksPerPause == 0 {
		p.pause()
	}
}

// pause is a pause point. It panics if the statement was stopped a while ago, and SQLite has not noticed.
func (p *pacer) pause() {
	if !p.running() || time.Since(p.lastTick) < tickEvery {
		return
	}
	p.watchdog.rest()
	if p.stopped == nil {
		p.stopped = context.Cause(p.ctx)
	}
	if p.stopped == nil {
		p.stopped = p.core.Tick(p.ctx)
	}
	p.watchdog.resume()
	p.lastTick = time.Now()

	if p.stopped == nil || p.committing {
		return
	}
	p.ticksSinceStopped++
	if p.ticksSinceStopped > ticksToUnwind {
		p.abandoned = true
		panic(p.stopped)
	}
}

// offCore gives the core up while wait runs.
func (p *pacer) offCore(wait func()) {
	if !p.running() {
		wait()
		return
	}
	p.watchdog.rest()
	defer p.watchdog.resume()
	if p.stopped != nil {
		wait()
		return
	}
	p.core.Block()
	wait()
	p.stopped = p.core.Unblock(p.ctx)
	if p.stopped == nil {
		p.stopped = context.Cause(p.ctx)
	}
	p.lastTick = time.Now()
}

// ask puts a question that may wait, without a core. A statement that has been stopped asks nothing more.
func (p *pacer) ask(question func(context.Context) error) (err error) {
	if p.stopped != nil {
		return p.stopped
	}
	p.offCore(func() { err = question(p.ctx) })
	return err
}

// sleep waits without a core, and reports whether the statement may go on.
func (p *pacer) sleep(d time.Duration) bool {
	p.offCore(func() { time.Sleep(d) })
	return p.running() && p.stopped == nil
}

// beginCommit lets the rest of the statement run to its end, whatever happens.
func (p *pacer) beginCommit() {
	if p.running() && !p.committing {
		p.committing = true
		p.watchdog.rest()
	}
}

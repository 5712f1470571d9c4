package quota

import (
	"container/list"
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/kilnhost/kiln/internal/cputime"
)

// ErrCPU stops a call that has computed for as long as it may.
var ErrCPU = errors.New("the call has used its quota of CPU time")

// Turn is one call's claim on a core, and its runtime.Pacer. One goroutine uses it.
//
// Cores are shared out by how long they are held. What is billed is how long the call really computed.
type Turn struct {
	cpu    *CPU
	tenant string
	weight int
	most   time.Duration
	share  *share

	// since is when the call got the core, and zero while it has none. The stopwatch runs while it has one,
	// unless the turn is estimating.
	since     time.Time
	stopwatch cputime.Stopwatch
	// estimating is set from [Turn.EstimateAtFirst] until the stopwatch is first needed.
	estimating bool
	// used and held leave out the present hold.
	used, held time.Duration

	inLine  *list.Element
	granted chan struct{}
}

// Turn returns a claim that holds no core yet, and may compute for most in all, or without end if that is 0.
func (c *CPU) Turn(tenant string, weight int, most time.Duration) Turn {
	return Turn{cpu: c, tenant: tenant, weight: weight, most: most}
}

// EstimateAtFirst spares a short call the stopwatch's system calls, which cost a tenth as much as the call. Until the
// first tick, each hold is billed as the time that passes, and as a quantum at most.
func (t *Turn) EstimateAtFirst() { t.estimating = true }

// measure ends the estimating.
func (t *Turn) measure() {
	if t.estimating && t.hasCore() {
		t.used += min(time.Since(t.since), quantum)
		t.stopwatch = cputime.Start()
	}
	t.estimating = false
}

// Unbound lets the call compute without end.
func (t *Turn) Unbound() { t.most = 0 }

// Charge adds time that the host has computed for the call, off its cores.
func (t *Turn) Charge(d time.Duration) { t.used += d }

// Used is how long the call has computed.
func (t *Turn) Used() time.Duration { return t.used }

func (t *Turn) hasCore() bool { return !t.since.IsZero() }

// Unblock waits for a core.
func (t *Turn) Unblock(ctx context.Context) error {
	if t.hasCore() {
		return nil
	}
	if t.most > 0 && t.used > t.most {
		return ErrCPU
	}
	c := t.cpu
	c.mu.Lock()
	if t.share == nil {
		t.share = c.shareOf(t.tenant)
	}
	s := t.share
	if s.used < c.floor-quantum {
		c.setUsed(s, c.floor-quantum)
	}
	if c.free > 0 {
		c.free--
		s.running++
		c.floor = s.used
		c.mu.Unlock()
		t.beginHold()
		return nil
	}
	if s.running == 0 && s.line.Len() == 0 && s.used <= c.floor {
		c.urgent.Store(true)
	}
	c.joinLine(t)
	c.mu.Unlock()
	return t.await(ctx)
}

// Block gives up the core, if the call has one.
func (t *Turn) Block() {
	if !t.hasCore() {
		return
	}
	held := t.endHold()
	t.cpu.mu.Lock()
	t.pay(held)
	t.cpu.handOver()
	t.cpu.mu.Unlock()
}

// End is Block for a call whose guest has finished. If another call gets the core, that one runs first, here,
// while the processor's caches still hold the guests' code.
func (t *Turn) End() {
	handed := t.hasCore() && t.cpu.waiters.Load() > 0
	t.Block()
	if handed {
		runtime.Gosched()
	}
}

// Tick offers the core to the others once the call has had it for a quantum.
func (t *Turn) Tick(ctx context.Context) error {
	if !t.hasCore() {
		return nil
	}
	t.measure()
	held := time.Since(t.since)
	// The stopwatch costs a system call, and never shows more than the time that has passed.
	if t.most > 0 && t.used+held > t.most && t.used+t.stopwatch.Elapsed() > t.most {
		return ErrCPU
	}
	if t.cpu.waiters.Load() == 0 || held < quantum && !t.cpu.urgent.Load() {
		return nil
	}
	held = t.endHold()
	// The call joins the line before the core is handed over, so it keeps it if it is still owed time.
	t.cpu.mu.Lock()
	t.pay(held)
	t.cpu.joinLine(t)
	t.cpu.handOver()
	t.cpu.mu.Unlock()
	return t.await(ctx)
}

func (t *Turn) beginHold() {
	t.since = time.Now()
	if !t.estimating {
		t.stopwatch = cputime.Start()
	}
}

// endHold returns how long the core was held.
func (t *Turn) endHold() time.Duration {
	held := time.Since(t.since)
	t.since = time.Time{}
	t.held += held
	if t.estimating {
		t.used += min(held, quantum)
	} else {
		t.used += t.stopwatch.Stop()
	}
	// The next hold is measured if this one was long.
	t.estimating = t.estimating && held < quantum
	return held
}

// pay counts a hold against the tenant's share. A call that ran long while nobody waited owes the
// others no more than a few quanta for it.
func (t *Turn) pay(held time.Duration) {
	t.cpu.setUsed(t.share, t.share.used+min(held, 10*quantum)/time.Duration(t.weight))
	t.share.running--
}

func (t *Turn) await(ctx context.Context) error {
	select {
	case <-t.granted:
		t.beginHold()
		return nil
	case <-ctx.Done():
	}
	t.cpu.mu.Lock()
	defer t.cpu.mu.Unlock()
	if t.inLine != nil {
		t.cpu.leaveLine(t)
	} else {
		<-t.granted
		t.share.running--
		t.cpu.handOver()
	}
	return context.Cause(ctx)
}

// Package quota divides a host's resources among its tenants.
package quota

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// quantum is how long a guest computes before it lets a waiting one have the core.
const quantum = time.Millisecond

// ErrCPU stops a call that has computed for as long as it may.
var ErrCPU = errors.New("the call has used its quota of CPU time")

// CPU bounds how many guests compute at once. A free core goes to the waiting tenant that has used
// the least time for its weight, so a tenant gains nothing by having more calls.
type CPU struct {
	// Tick reads these without the lock. Urgent says that a tenant with no other call on a core or in
	// line is owed one, and should not wait for the end of a quantum.
	waiters atomic.Int32
	urgent  atomic.Bool

	mu      sync.Mutex
	free    int
	shares  map[string]*share
	waiting []*share // the shares whose line is not empty
	// floor is the usage of the share that was last given a core. A tenant that returns from a rest
	// starts a quantum below it, so its first calls go first, but it cannot save up time and then shut the others out.
	floor time.Duration
}

type share struct {
	// used is divided by the weight.
	used    time.Duration
	line    []*Turn
	running int
}

// NewCPU returns a scheduler that lets cores guests compute at once.
func NewCPU(cores int) *CPU {
	return &CPU{free: cores, shares: map[string]*share{}}
}

// Turn is one call's claim on a core, and its runtime.Pacer. One goroutine uses it.
type Turn struct {
	cpu     *CPU
	tenant  string
	weight  int
	most    time.Duration
	share   *share
	since   time.Time // when it got the core; zero while it has none
	used    time.Duration
	granted chan struct{}
}

// Turn returns a claim that holds no core yet, and may hold one for most in all, or without end if that is 0.
func (c *CPU) Turn(tenant string, weight int, most time.Duration) Turn {
	return Turn{cpu: c, tenant: tenant, weight: weight, most: most}
}

// Charge adds time that the host has computed for the call, off its cores.
func (t *Turn) Charge(d time.Duration) { t.used += d }

func (t *Turn) spent(held time.Duration) error {
	if t.most > 0 && t.used+held > t.most {
		return ErrCPU
	}
	return nil
}

// Used is how long the call has held a core.
func (t *Turn) Used() time.Duration { return t.used }

// Unblock waits for a core.
func (t *Turn) Unblock(ctx context.Context) error {
	if !t.since.IsZero() {
		return nil
	}
	if err := t.spent(0); err != nil {
		return err
	}
	c := t.cpu
	c.mu.Lock()
	t.join()
	if c.free > 0 {
		c.free--
		t.share.running++
		c.floor = t.share.used
		c.mu.Unlock()
		t.since = time.Now()
		return nil
	}
	if s := t.share; s.running == 0 && len(s.line) == 0 && s.used <= c.floor {
		c.urgent.Store(true)
	}
	t.queue()
	c.mu.Unlock()
	return t.await(ctx)
}

// Block gives up the core, if the call has one.
func (t *Turn) Block() {
	if t.since.IsZero() {
		return
	}
	t.cpu.mu.Lock()
	t.pay()
	t.cpu.handOver()
	t.cpu.mu.Unlock()
}

// End is Block for a call whose guest has finished. If another call gets the core, that one runs first, here,
// while the processor's caches still hold the guests' code.
func (t *Turn) End() {
	handed := !t.since.IsZero() && t.cpu.waiters.Load() > 0
	if t.Block(); handed {
		runtime.Gosched()
	}
}

// Tick offers the core to the others once the call has had it for a quantum.
func (t *Turn) Tick(ctx context.Context) error {
	if t.since.IsZero() {
		return nil
	}
	held := time.Since(t.since)
	if err := t.spent(held); err != nil || t.cpu.waiters.Load() == 0 || held < quantum && !t.cpu.urgent.Load() {
		return err
	}
	// The call joins the line before the core is handed over, so it keeps it if it is still owed time.
	t.cpu.mu.Lock()
	t.pay()
	t.queue()
	t.cpu.handOver()
	t.cpu.mu.Unlock()
	return t.await(ctx)
}

func (t *Turn) join() {
	if t.share == nil {
		if t.share = t.cpu.shares[t.tenant]; t.share == nil {
			t.share = &share{}
			t.cpu.shares[t.tenant] = t.share
		}
	}
	t.share.used = max(t.share.used, t.cpu.floor-quantum)
}

// pay charges the time since the core was granted. A call that ran long while nobody waited owes the
// others no more than a few quanta for it.
func (t *Turn) pay() {
	held := time.Since(t.since)
	t.since = time.Time{}
	t.used += held
	t.share.used += min(held, 10*quantum) / time.Duration(t.weight)
	t.share.running--
}

func (t *Turn) queue() {
	if t.granted == nil {
		t.granted = make(chan struct{}, 1)
	}
	if len(t.share.line) == 0 {
		t.cpu.waiting = append(t.cpu.waiting, t.share)
	}
	t.share.line = append(t.share.line, t)
	t.cpu.waiters.Add(1)
}

func (t *Turn) await(ctx context.Context) error {
	select {
	case <-t.granted:
		t.since = time.Now()
		return nil
	case <-ctx.Done():
	}
	t.cpu.mu.Lock()
	defer t.cpu.mu.Unlock()
	if i := slices.Index(t.share.line, t); i >= 0 {
		t.cpu.leave(t.share, i)
	} else {
		<-t.granted
		t.share.running--
		t.cpu.handOver()
	}
	return context.Cause(ctx)
}

// handOver gives a core that has just been freed to whoever is owed it.
func (c *CPU) handOver() {
	if c.urgent.Store(false); len(c.waiting) == 0 {
		c.free++
		return
	}
	owed := c.waiting[0]
	for _, s := range c.waiting[1:] {
		if s.used < owed.used {
			owed = s
		}
	}
	c.floor = max(c.floor, owed.used)
	owed.running++
	next := owed.line[0]
	c.leave(owed, 0)
	next.granted <- struct{}{}
}

func (c *CPU) leave(s *share, i int) {
	s.line = slices.Delete(s.line, i, i+1)
	c.waiters.Add(-1)
	if len(s.line) == 0 {
		c.waiting = slices.DeleteFunc(c.waiting, func(other *share) bool { return other == s })
	}
}

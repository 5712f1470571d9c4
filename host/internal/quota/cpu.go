// Package quota divides a host's resources among its tenants.
package quota

import (
	"container/list"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kilnhost/kiln/host/internal/minheap"
)

// quantum is how long a guest computes before it lets a waiting one have the core.
const quantum = time.Millisecond

// CPU bounds how many guests compute at once. A free core goes to the waiting tenant that has held
// one for the least time for its weight, so a tenant gains nothing by having more calls.
type CPU struct {
	// Tick reads these without the lock. Urgent says that a tenant with no other call on a core or in
	// line is owed one, and should not wait for the end of a quantum.
	waiters atomic.Int32
	urgent  atomic.Bool

	// mu guards the fields below, and the shares.
	mu     sync.Mutex
	free   int
	shares map[string]*share
	// waiting has the shares whose line is not empty.
	waiting *minheap.Heap[*share]
	// floor is the usage of the share that was last given a core. A tenant that returns from a rest
	// starts a quantum below it, so its first calls go first, but it cannot save up time and then shut the others out.
	floor time.Duration
}

// share is one tenant's standing with the scheduler.
type share struct {
	// used is divided by the weight.
	used    time.Duration
	line    list.List // of *Turn
	running int
	place   minheap.Place
}

// NewCPU returns a scheduler that lets cores guests compute at once.
func NewCPU(cores int) *CPU {
	return &CPU{
		free:    cores,
		shares:  map[string]*share{},
		waiting: minheap.New(func(a, b *share) bool { return a.used < b.used }, func(s *share) *minheap.Place { return &s.place }),
	}
}

// Forget drops what the scheduler knows of a tenant that has gone.
func (c *CPU) Forget(tenant string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.shares, tenant)
}

func (c *CPU) shareOf(tenant string) *share {
	s := c.shares[tenant]
	if s == nil {
		s = &share{}
		c.shares[tenant] = s
	}
	return s
}

// setUsed changes a share's usage, and its place among those that wait.
func (c *CPU) setUsed(s *share, used time.Duration) {
	s.used = used
	if s.place.InHeap() {
		c.waiting.Put(s)
	}
}

// handOver gives a core that has just been freed to whoever is owed it.
func (c *CPU) handOver() {
	c.urgent.Store(false)
	if c.waiting.Len() == 0 {
		c.free++
		return
	}
	owed := c.waiting.First()
	c.floor = max(c.floor, owed.used)
	owed.running++
	next := owed.line.Front().Value.(*Turn)
	c.leaveLine(next)
	next.granted <- struct{}{}
}

func (c *CPU) joinLine(t *Turn) {
	if t.granted == nil {
		t.granted = make(chan struct{}, 1)
	}
	t.inLine = t.share.line.PushBack(t)
	if !t.share.place.InHeap() {
		c.waiting.Put(t.share)
	}
	c.waiters.Add(1)
}

func (c *CPU) leaveLine(t *Turn) {
	t.share.line.Remove(t.inLine)
	t.inLine = nil
	c.waiters.Add(-1)
	if t.share.line.Len() == 0 {
		c.waiting.Remove(t.share)
	}
}

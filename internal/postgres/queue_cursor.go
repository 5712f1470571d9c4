package postgres

import (
	"sync"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
)

const (
	// rescanEvery is how long a job can lie unseen behind a cursor when no wake names it.
	rescanEvery = time.Second
	// minPassed is how many jobs this host takes from a queue before a cursor pays. Until then every
	// claim starts from the front, and nothing can lag.
	minPassed = 256
	// maxCursors bounds how many queues have one.
	maxCursors = 10_000
)

// position is a visible_at for each priority. The zero position is the front of the queue.
type position [driver.Priorities]time.Time

// cursors lets claims start past the index entries of jobs that are leased or gone. While another
// client holds an old snapshot, vacuum cannot remove those, and a claim from the front would wade
// through more of them each time.
//
// A cursor is only a hint. A job can turn up behind it: an enqueue commits late, a job is released,
// a lease expires. Wakes and polls rewind it, and it starts from the front once a second anyway.
type cursors struct {
	mu      sync.Mutex
	byQueue map[driver.QueueName]*cursor
}

type cursor struct {
	next position
	// woken is the earliest wake since a claim last started, or zero.
	woken time.Time
	// rewinds tells a claim that ends whether another has since started from further back.
	rewinds   int
	passed    int
	scannedAt time.Time
}

// start returns where a claim begins, and a function with which it reports how many jobs it took and
// where the first that it left are.
func (cs *cursors) start(queue driver.QueueName) (position, func(taken int, next position)) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c := cs.byQueue[queue]
	if c == nil {
		if cs.byQueue == nil || len(cs.byQueue) >= maxCursors {
			cs.byQueue = map[driver.QueueName]*cursor{}
		}
		c = &cursor{}
		cs.byQueue[queue] = c
	}
	switch {
	case c.passed < minPassed || time.Since(c.scannedAt) >= rescanEvery:
		c.next, c.scannedAt = position{}, time.Now()
		c.rewinds++
	case !c.woken.IsZero():
		for priority, next := range c.next {
			if c.woken.Before(next) {
				c.next[priority] = c.woken
			}
		}
		c.rewinds++
	}
	c.woken = time.Time{}
	rewinds := c.rewinds
	return c.next, func(taken int, next position) {
		cs.mu.Lock()
		defer cs.mu.Unlock()
		if c.passed += taken; c.rewinds == rewinds {
			c.next = next
		}
	}
}

func (cs *cursors) rewind(wake driver.Wake) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if c := cs.byQueue[wake.QueueName]; c != nil && (c.woken.IsZero() || wake.From.Before(c.woken)) {
		c.woken = wake.From
	}
}

func (cs *cursors) hear(payload string) {
	if wake, ok := driver.DecodeWake(payload); ok {
		cs.rewind(wake)
	}
}

func (cs *cursors) forget() {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.byQueue = nil
}

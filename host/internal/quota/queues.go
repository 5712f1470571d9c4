package quota

import (
	"context"
	"hash/maphash"
	"slices"
	"sync"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/control"
)

// idleQueuesFactor bounds all of a tenant's queues, idle ones included, as a multiple of its quota. The store keeps
// an idle queue for as long as it keeps the status of its last job.
const idleQueuesFactor = 10

// queueKey stands for a queue's name, and takes less memory.
type queueKey uint64

// queueCounter is [gauge] for a tenant's queues. It knows them by name, so that a write to a queue that is in use
// always fits, and costs no measurement.
type queueCounter struct {
	refresher refresher
	seed      maphash.Seed

	// mu guards the fields below.
	mu     sync.Mutex
	queues map[queueKey]queueState
	// counted is how many of queues count.
	counted int64
	// round rises when a measurement begins. It starts at 1.
	round uint32
}

type queueState struct {
	// exists and inUse are as last measured.
	exists, inUse bool
	// pending counts the writes to the queue that are under way.
	pending int32
	// writtenIn is the round of the last write that no measurement has seen, or 0.
	writtenIn uint32
}

func (q queueState) counts() bool { return q.inUse || q.pending > 0 || q.writtenIn > 0 }

func (c *queueCounter) init(book *Book, list func(context.Context) ([]control.QueueUse, error)) {
	c.seed, c.queues, c.round = maphash.MakeSeed(), map[queueKey]queueState{}, 1
	c.refresher.book = book
	c.refresher.measure = func(ctx context.Context) error {
		c.mu.Lock()
		c.round++
		c.mu.Unlock()
		listed, err := list(ctx)
		if err == nil {
			c.replace(listed)
		}
		return err
	}
}

// replace applies a measurement, and keeps what that cannot have seen.
func (c *queueCounter) replace(listed []control.QueueUse) {
	queues := make(map[queueKey]queueState, len(listed))
	for _, queue := range listed {
		key := c.keyOf(queue.Name)
		queues[key] = queueState{exists: true, inUse: queue.InUse || queues[key].inUse}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	for key, old := range c.queues {
		state := queues[key]
		state.pending = old.pending
		if old.writtenIn == c.round {
			state.writtenIn = c.round
		}
		if state.counts() {
			queues[key] = state
		}
	}
	c.queues, c.counted = queues, 0
	for _, state := range queues {
		if state.counts() {
			c.counted++
		}
	}
}

func (c *queueCounter) keyOf(name string) queueKey { return queueKey(maphash.String(c.seed, name)) }

// keysOf returns the key of each name once.
func (c *queueCounter) keysOf(names []string) []queueKey {
	keys := make([]queueKey, len(names))
	for i, name := range names {
		keys[i] = c.keyOf(name)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// queueRoom is the answer to a claim of queues.
type queueRoom int

const (
	queuesFit queueRoom = iota
	tooManyInUse
	tooManyIdle
)

// roomFor says whether queues fit under a limit, and how many of them do not count yet. The caller holds mu.
func (c *queueCounter) roomFor(keys []queueKey, limit int64) (room queueRoom, uncounted int64) {
	var unknown int64
	for _, key := range keys {
		state, known := c.queues[key]
		if !state.counts() {
			uncounted++
		}
		if !known {
			unknown++
		}
	}
	switch {
	case uncounted > 0 && c.counted+uncounted > limit:
		return tooManyInUse, uncounted
	case unknown > 0 && (int64(len(c.queues))+unknown-1)/idleQueuesFactor >= limit:
		return tooManyIdle, uncounted
	}
	return queuesFit, uncounted
}

// reserve counts queues for a write that is under way, if they fit under a limit that is not 0.
func (c *queueCounter) reserve(ctx context.Context, keys []queueKey, limit int64, growth *admission.Growth) (queueRoom, error) {
	c.mu.Lock()
	room, uncounted := c.roomFor(keys, limit)
	maxAge := measureLater
	if room != queuesFit || (uncounted > 0 && c.counted+uncounted > limit/2) {
		maxAge = measureSoon
	}
	c.mu.Unlock()
	if err := c.refresher.refresh(ctx, maxAge, urgencyOf(growth, room != queuesFit)); err != nil {
		return room, err
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	room, uncounted = c.roomFor(keys, limit)
	if room != queuesFit {
		return room, nil
	}
	c.counted += uncounted
	for _, key := range keys {
		state := c.queues[key]
		state.pending++
		c.queues[key] = state
	}
	return queuesFit, nil
}

// release ends a write to queues that were reserved.
func (c *queueCounter) release(keys []queueKey, stored bool) {
	if len(keys) == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, key := range keys {
		state := c.queues[key]
		state.pending--
		if stored {
			state.writtenIn = c.round
		}
		c.queues[key] = state
		if !state.counts() {
			c.counted--
		}
		if !state.counts() && !state.exists {
			delete(c.queues, key)
		}
	}
}

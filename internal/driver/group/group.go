// Package group lets concurrent writes share a commit.
//
// No write waits for a timer: one that finds the committer idle commits at once, and those that arrive
// meanwhile go together in the next batch. Batches take from each tenant in turn, and light writes go between
// heavy ones. So however many tenants have a backlog, another's small write waits for a batch or so.
package group

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
)

const (
	// batchWeight is the weight at which a batch takes no more writes.
	batchWeight = 1000
	// lightWeight is the most that a write can weigh and go ahead of other tenants' heavier ones.
	lightWeight = 64
	// maxWaiting is how many writes of one tenant may wait for a batch.
	maxWaiting = 10_000
	// patience is how long a batch in flight can keep a smaller one from starting beside it.
	patience = 100 * time.Millisecond
)

// Weight is the share of a batch taken by a write of so many rows and bytes.
func Weight(rows, bytes int) int { return rows + bytes/4096 }

// Config describes a [Committer].
type Config[T any] struct {
	// Commit stores a batch, all or nothing, and leaves each write's result in it. If it fails with
	// anything but an outage it is called again for each write alone, so that a bad one fails alone.
	Commit func(ctx context.Context, batch []T) error
	// Flights is how many batches may be committing at once. Each costs the store as much as dozens of writes, so
	// one starts beside others only if it is about twice as large as they are, or they are slow.
	Flights int
	// Timeout bounds one commit. With a timeout, a caller whose context ends during the commit
	// leaves with fault.Uncertain. With none, it stays for the answer.
	Timeout time.Duration
}

// Committer gathers writes into batches.
type Committer[T any] struct {
	config  Config[T]
	flights sync.WaitGroup

	mu      sync.Mutex
	arrived *sync.Cond
	waiting map[string][]*write[T]
	turns   []string // the keys of waiting, next first
	// queued is the weight of waiting, and flying that of the batches in flight that are not slow yet.
	queued, flying int
	// lightWentFirst says that the last batch passed heavy writes, which the next must not.
	lightWentFirst bool
	closed         bool
}

type write[T any] struct {
	value  T
	weight int
	done   chan error
}

// New starts a committer, which runs until [Committer.Close].
func New[T any](config Config[T]) *Committer[T] {
	c := &Committer[T]{config: config, waiting: map[string][]*write[T]{}}
	c.arrived = sync.NewCond(&c.mu)
	for range config.Flights {
		c.flights.Go(func() {
			for batch := c.take(); batch != nil; batch = c.take() {
				c.fly(batch)
			}
		})
	}
	return c
}

// Do commits value with whatever else is waiting. The context never cancels a shared commit. After
// an error the commit may still be using value, so the caller must leave it alone.
func (c *Committer[T]) Do(ctx context.Context, tenant string, weight int, value T) error {
	if err := ctx.Err(); err != nil {
		return fault.From(err)
	}
	w := &write[T]{value: value, weight: max(weight, 1), done: make(chan error, 1)}
	if err := c.add(tenant, w); err != nil {
		return err
	}
	select {
	case err := <-w.done:
		return err
	case <-ctx.Done():
	}
	switch {
	case c.withdraw(tenant, w):
		return fault.From(ctx.Err())
	case c.config.Timeout == 0 || len(w.done) > 0:
		return <-w.done
	}
	return fault.Wrap(fault.Uncertain, ctx.Err(), "the request ended while its commit was in flight; repeat it only if it is idempotent")
}

// Close refuses the writes that wait and all later ones, and waits for the commits in flight.
func (c *Committer[T]) Close() {
	c.mu.Lock()
	c.closed = true
	for _, writes := range c.waiting {
		for _, w := range writes {
			w.done <- closed()
		}
	}
	c.waiting, c.turns, c.queued = nil, nil, 0
	c.mu.Unlock()
	c.arrived.Broadcast()
	c.flights.Wait()
}

func closed() error { return fault.New(fault.Unavailable, "the store is closed") }

func (c *Committer[T]) add(tenant string, w *write[T]) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	writes, hasTurn := c.waiting[tenant]
	switch {
	case c.closed:
		return closed()
	case len(writes) >= maxWaiting:
		err := fault.New(fault.Throttled, "%d writes of this tenant are already waiting for the store; send fewer at once", maxWaiting)
		err.RetryAfter = 100 * time.Millisecond
		return err
	case !hasTurn:
		c.turns = append(c.turns, tenant)
	}
	c.waiting[tenant] = append(writes, w)
	if c.queued += w.weight; c.ready() {
		c.arrived.Signal()
	}
	return nil
}

// withdraw removes w unless a batch has taken it.
func (c *Committer[T]) withdraw(tenant string, w *write[T]) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	at := slices.Index(c.waiting[tenant], w)
	if at < 0 {
		return false
	}
	c.queued -= w.weight
	c.waiting[tenant] = slices.Delete(c.waiting[tenant], at, at+1)
	if len(c.waiting[tenant]) == 0 {
		delete(c.waiting, tenant)
		c.turns = slices.DeleteFunc(c.turns, func(t string) bool { return t == tenant })
	}
	return true
}

func (c *Committer[T]) ready() bool { return c.queued >= min(max(2*c.flying-1, 1), batchWeight) }

// take waits for the next batch. It returns nil once the committer is closed.
func (c *Committer[T]) take() (batch []*write[T]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for !c.ready() && !c.closed {
		c.arrived.Wait()
	}
	if c.lightWentFirst = !c.lightWentFirst && c.lightWaitsBehindHeavy(); c.lightWentFirst {
		return c.takeLight()
	}
	for weight := 0; len(c.turns) > 0 && weight < batchWeight; {
		tenant := c.turns[0]
		c.turns = c.turns[1:]
		w, more := c.takeFrom(tenant)
		batch = append(batch, w)
		weight += w.weight
		if more {
			c.turns = append(c.turns, tenant)
		}
	}
	return batch
}

// takeFrom moves a tenant's next write into flight, and reports whether it has more.
func (c *Committer[T]) takeFrom(tenant string) (w *write[T], more bool) {
	writes := c.waiting[tenant]
	w, writes[0] = writes[0], nil
	c.queued, c.flying = c.queued-w.weight, c.flying+w.weight
	if more = len(writes) > 1; more {
		c.waiting[tenant] = writes[1:]
	} else {
		delete(c.waiting, tenant)
	}
	return w, more
}

func (c *Committer[T]) isLight(tenant string) bool { return c.waiting[tenant][0].weight <= lightWeight }

func (c *Committer[T]) lightWaitsBehindHeavy() bool {
	isHeavy := func(tenant string) bool { return !c.isLight(tenant) }
	return slices.ContainsFunc(c.turns, isHeavy) && slices.ContainsFunc(c.turns, c.isLight)
}

// takeLight takes the next write of each tenant for which that is light. Nobody's turn changes.
func (c *Committer[T]) takeLight() (batch []*write[T]) {
	weight := 0
	c.turns = slices.DeleteFunc(c.turns, func(tenant string) bool {
		if weight >= batchWeight || !c.isLight(tenant) {
			return false
		}
		w, more := c.takeFrom(tenant)
		batch = append(batch, w)
		weight += w.weight
		return !more
	})
	return batch
}

func (c *Committer[T]) fly(batch []*write[T]) {
	makeWay := func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, w := range batch {
			c.flying -= w.weight
		}
		if c.ready() {
			c.arrived.Signal()
		}
	}
	slow := time.AfterFunc(patience, makeWay)
	if c.commit(batch); slow.Stop() {
		makeWay()
	}
}

func (c *Committer[T]) commit(batch []*write[T]) {
	ctx := context.Background()
	if c.config.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.config.Timeout)
		defer cancel()
	}
	values := make([]T, len(batch))
	for i, w := range batch {
		values[i] = w.value
	}
	err := c.config.Commit(ctx, values)
	oneMayBeBad := err != nil && len(batch) > 1 && !errors.Is(err, fault.Unavailable) && !errors.Is(err, fault.Uncertain)
	for i, w := range batch {
		if oneMayBeBad {
			c.commit(batch[i : i+1])
		} else {
			w.done <- err
		}
	}
}

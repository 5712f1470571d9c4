// Package group lets concurrent writes share a commit.
//
// There is no timer: a write that finds the committer idle commits at once, and those that arrive
// meanwhile go together in the next batch. Batches take from each tenant in turn, so one tenant's
// backlog delays another's write by a batch or so, however long it is.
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
	// maxWaiting is how many writes of one tenant may wait for a batch.
	maxWaiting = 10_000
)

// Weight is the share of a batch taken by a write of so many rows and bytes.
func Weight(rows, bytes int) int { return rows + bytes/4096 }

// Config describes a [Committer].
type Config[T any] struct {
	// Commit stores a batch, all or nothing, and leaves each write's result in it. If it fails with
	// anything but an outage it is called again for each write alone, so that a bad one fails alone.
	Commit func(ctx context.Context, batch []T) error
	// Flights is how many batches may be committing at once.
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
	closed  bool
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
				c.commit(batch)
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
	c.waiting, c.turns = nil, nil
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
	c.arrived.Signal()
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
	c.waiting[tenant] = slices.Delete(c.waiting[tenant], at, at+1)
	if len(c.waiting[tenant]) == 0 {
		delete(c.waiting, tenant)
		c.turns = slices.DeleteFunc(c.turns, func(t string) bool { return t == tenant })
	}
	return true
}

// take waits for the next batch. It returns nil once the committer is closed.
func (c *Committer[T]) take() (batch []*write[T]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.turns) == 0 && !c.closed {
		c.arrived.Wait()
	}
	for weight := 0; len(c.turns) > 0 && weight < batchWeight; {
		tenant := c.turns[0]
		c.turns = c.turns[1:]
		writes := c.waiting[tenant]
		batch = append(batch, writes[0])
		weight += writes[0].weight
		writes[0] = nil
		if len(writes) == 1 {
			delete(c.waiting, tenant)
			continue
		}
		c.waiting[tenant] = writes[1:]
		c.turns = append(c.turns, tenant)
	}
	return batch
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

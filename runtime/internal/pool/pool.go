// Package pool keeps idle instances, and holds all instances, idle or not, to one memory budget.
package pool

import (
	"container/list"
	"context"
	"slices"
	"sync"
	"time"
)

// Budget is the memory and the number of instances that all its pools share.
//
// A new instance waits, in order of arrival, until evicting idle ones can make room for it. A
// running one that needs to grow goes ahead of those. If all the running ones waited for each other
// none would finish, so one at a time may overdraw: the budget can be exceeded by that one's growth.
//
// In the same way the running instances of one owner may hold half the budget. Those that wait for
// their owner's half hold up nobody else.
type Budget[T any] struct {
	maxBytes int64
	maxSlots int
	destroy  func(T)

	mu         sync.Mutex
	bytes      int64
	slots      int
	idleBytes  int64
	idle       list.List // of *Slot[T], longest idle first
	arriving   list.List // of *request[T]
	growing    list.List // of *request[T]
	overdrawer *Slot[T]
	owners     map[string]*owner[T]
}

// owner counts the slots that are not idle.
type owner[T any] struct {
	bytes      int64
	overdrawer *Slot[T]
}

// NewBudget returns a Budget that calls destroy, with no lock held, on each value it evicts.
func NewBudget[T any](bytes int64, slots int, destroy func(T)) *Budget[T] {
	return &Budget[T]{maxBytes: bytes, maxSlots: slots, destroy: destroy, owners: map[string]*owner[T]{}}
}

// Pool is a set of interchangeable instances.
type Pool[T any] struct {
	budget *Budget[T]
	owner  *owner[T]
	// bounded is false for the empty owner, which may have all of the budget.
	bounded bool
	idle    []*Slot[T] // longest idle first
}

// NewPool returns an empty pool.
func (b *Budget[T]) NewPool(ownedBy string) *Pool[T] {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.owners[ownedBy] == nil {
		b.owners[ownedBy] = &owner[T]{}
	}
	return &Pool[T]{budget: b, owner: b.owners[ownedBy], bounded: ownedBy != ""}
}

// full reports whether so many more bytes would put the pool's owner past its half.
func (p *Pool[T]) full(bytes int64) bool {
	return p.bounded && p.owner.bytes > 0 && p.owner.bytes+bytes > p.budget.maxBytes/2
}

// resume gives an idle slot to a taker.
func (p *Pool[T]) resume() *Slot[T] {
	s := p.idle[len(p.idle)-1]
	p.budget.wake(s)
	p.owner.bytes += s.bytes
	return s
}

// rest takes a slot off its owner's count.
func (s *Slot[T]) rest() {
	o := s.pool.owner
	if o.bytes -= s.bytes; o.overdrawer == s {
		o.overdrawer = nil
	}
}

// Slot is one instance's share of the budget. Its taker must call Keep or Free.
type Slot[T any] struct {
	// Value is zero in a new slot, for the taker to fill.
	Value T

	pool  *Pool[T]
	bytes int64
	since time.Time
	place *list.Element
}

// Waiter is told when a request has to wait, and when it goes on.
type Waiter interface {
	Block()
	Unblock(context.Context) error
}

type request[T any] struct {
	pool    *Pool[T]
	bytes   int64
	slot    *Slot[T] // the one that grows, or the one granted
	evicted []T      // for the requester to destroy
	granted chan struct{}
}

// Take returns the pool's most recently used idle slot, or else a new one of the given size, which
// must not exceed the budget.
func (p *Pool[T]) Take(ctx context.Context, bytes int64, w Waiter) (*Slot[T], error) {
	b := p.budget
	b.mu.Lock()
	if len(p.idle) > 0 && b.arriving.Len()+b.growing.Len() == 0 && !p.full(bytes) {
		s := p.resume()
		b.mu.Unlock()
		return s, nil
	}
	r := &request[T]{pool: p, bytes: bytes}
	if err := b.await(ctx, &b.arriving, r, w); err != nil {
		if r.slot != nil {
			r.slot.Free()
		}
		return nil, err
	}
	return r.slot, nil
}

// Grow raises the slot's size to at least the given one.
func (s *Slot[T]) Grow(ctx context.Context, bytes int64, w Waiter) error {
	if bytes <= s.bytes {
		return nil
	}
	b := s.pool.budget
	b.mu.Lock()
	return b.await(ctx, &b.growing, &request[T]{slot: s, bytes: bytes - s.bytes}, w)
}

// await queues r and waits for its grant. It is entered with the lock held, and releases it.
func (b *Budget[T]) await(ctx context.Context, queue *list.List, r *request[T], w Waiter) (err error) {
	r.granted = make(chan struct{})
	place := queue.PushBack(r)
	b.grant()
	b.mu.Unlock()
	select {
	case <-r.granted:
		b.destroyAll(r.evicted)
		return nil
	default:
	}
	w.Block()
	select {
	case <-r.granted:
	case <-ctx.Done():
		err = context.Cause(ctx)
		b.mu.Lock()
		queue.Remove(place)
		b.grant()
		b.mu.Unlock()
	}
	b.destroyAll(r.evicted)
	if unblocked := w.Unblock(ctx); err == nil {
		err = unblocked
	}
	return err
}

// grant serves the waiting requests for as long as the first can be served.
func (b *Budget[T]) grant() {
	crowded := false
	for place := b.growing.Front(); place != nil; {
		r, next := place.Value.(*request[T]), place.Next()
		fits, o := b.fits(r.bytes, 0), r.slot.pool.owner
		if full := r.slot.pool.full(r.bytes); full && o.overdrawer != nil && o.overdrawer != r.slot && b.overdrawer != r.slot {
			place = next
			continue
		} else if full && o.overdrawer == nil {
			o.overdrawer = r.slot
		}
		if !fits && b.overdrawer == nil {
			b.overdrawer = r.slot
		}
		if fits || b.overdrawer == r.slot {
			b.allot(r, 0)
			b.growing.Remove(place)
			close(r.granted)
		} else {
			crowded = true
		}
		place = next
	}
	var next *list.Element
	for place := b.arriving.Front(); place != nil && !crowded; place = next {
		r := place.Value.(*request[T])
		switch next = place.Next(); {
		case r.pool.full(r.bytes):
			continue
		case len(r.pool.idle) > 0:
			r.slot = r.pool.resume()
		case b.fits(r.bytes, 1):
			r.slot = &Slot[T]{pool: r.pool}
			b.allot(r, 1)
		default:
			return
		}
		b.arriving.Remove(place)
		close(r.granted)
	}
}

// fits reports whether there would be room with every idle slot evicted.
func (b *Budget[T]) fits(bytes int64, slots int) bool {
	return b.bytes-b.idleBytes+bytes <= b.maxBytes && b.slots-b.idle.Len()+slots <= b.maxSlots
}

func (b *Budget[T]) allot(r *request[T], slots int) {
	r.slot.bytes += r.bytes
	r.slot.pool.owner.bytes += r.bytes
	b.bytes += r.bytes
	b.slots += slots
	for (b.bytes > b.maxBytes || b.slots > b.maxSlots) && b.idle.Len() > 0 {
		r.evicted = append(r.evicted, b.evict(b.idle.Front().Value.(*Slot[T])))
	}
}

// wake takes a slot off the idle lists.
func (b *Budget[T]) wake(s *Slot[T]) {
	b.idle.Remove(s.place)
	b.idleBytes -= s.bytes
	i := len(s.pool.idle) - 1
	if s.pool.idle[i] != s {
		i = slices.Index(s.pool.idle, s)
	}
	s.pool.idle = slices.Delete(s.pool.idle, i, i+1)
}

func (b *Budget[T]) evict(s *Slot[T]) T {
	b.wake(s)
	b.bytes -= s.bytes
	b.slots--
	return s.Value
}

func (b *Budget[T]) destroyAll(values []T) {
	for _, v := range values {
		b.destroy(v)
	}
}

// Keep makes the slot idle, at a size no larger than it had. While the budget is overdrawn it
// frees the slot instead.
func (s *Slot[T]) Keep(bytes int64) {
	b := s.pool.budget
	b.mu.Lock()
	b.bytes += bytes - s.bytes
	s.pool.owner.bytes += bytes - s.bytes
	s.bytes = bytes
	if b.bytes > b.maxBytes {
		b.mu.Unlock()
		s.Free()
		return
	}
	s.rest()
	b.overdrawer = nil
	s.since, s.place = time.Now(), b.idle.PushBack(s)
	s.pool.idle = append(s.pool.idle, s)
	b.idleBytes += s.bytes
	b.grant()
	b.mu.Unlock()
}

// Free destroys the slot's value and returns its share.
func (s *Slot[T]) Free() {
	b := s.pool.budget
	b.destroy(s.Value)
	b.mu.Lock()
	defer b.mu.Unlock()
	s.rest()
	b.bytes -= s.bytes
	b.slots--
	if b.overdrawer == s || b.bytes <= b.maxBytes {
		b.overdrawer = nil
	}
	b.grant()
}

// Evict destroys the pool's slots that have been idle for at least the given time.
func (p *Pool[T]) Evict(idleFor time.Duration) {
	b := p.budget
	var evicted []T
	b.mu.Lock()
	for len(p.idle) > 0 && time.Since(p.idle[0].since) >= idleFor {
		evicted = append(evicted, b.evict(p.idle[0]))
	}
	b.mu.Unlock()
	b.destroyAll(evicted)
}

// Usage is the state of a budget at one moment.
type Usage struct {
	Bytes                int64
	Slots, Idle, Waiting int
}

// Usage returns what is taken now.
func (b *Budget[T]) Usage() Usage {
	b.mu.Lock()
	defer b.mu.Unlock()
	return Usage{Bytes: b.bytes, Slots: b.slots, Idle: b.idle.Len(), Waiting: b.arriving.Len() + b.growing.Len()}
}

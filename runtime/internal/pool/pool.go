// Package pool holds all the memory that work makes a host hold to one budget, divides it fairly among owners,
// and keeps idle instances in what is left.
//
// Each piece of work has an [Account]. An owner may have any memory that others do not want, short of a reserve.
// One that is under its fair share is served from that reserve at once, and the reserve is refilled by shedding the
// youngest work of whoever is furthest over.
package pool

import (
	"container/list"
	"context"
	"slices"
	"time"
)

// callBytes is what a running call takes beside its instance: a goroutine's stack, a connection's buffers, its
// log, and the small values that cross to the host.
const callBytes = 128 << 10

// Instance is what a pool keeps.
type Instance interface {
	// Destroy frees the instance. It is called with no lock held.
	Destroy()
}

// Pool is a set of interchangeable instances. The budget's lock guards it.
type Pool struct {
	budget *Budget
	idle   []*Slot // longest idle first

	// codeBytes count towards the share of payer for as long as any slot is busy.
	codeBytes int64
	payer     *owner
	busy      int
}

// NewPool returns an empty pool for instances whose compiled code takes so many bytes.
func (b *Budget) NewPool(codeBytes int64) *Pool { return &Pool{budget: b, codeBytes: codeBytes} }

// Slot is one instance's part of the budget. Its taker must call Keep or Free.
type Slot struct {
	// Instance is nil in a new slot, for the taker to fill.
	Instance Instance

	pool  *Pool
	bytes int64
	// account pays for the slot while it is busy.
	account *Account

	idleSince time.Time
	idlePlace *list.Element
}

// Take returns the pool's most recently used idle slot, or else a new one of the given size.
func (p *Pool) Take(ctx context.Context, account *Account, bytes int64, waiter Waiter) (*Slot, error) {
	r := request{account: account, pool: p, bytes: p.budget.slotSize(bytes) + callBytes}
	err := p.budget.acquire(ctx, &r, waiter)
	if err != nil && r.slot != nil {
		r.slot.Free()
		return nil, err
	}
	return r.slot, err
}

// fill gives a granted request its slot, and returns how many bytes its account must pay.
func (p *Pool) fill(r *request) int64 {
	b, o := p.budget, r.account.owner
	// An idle instance may have grown larger than its owner has room for now.
	if n := len(p.idle); n > 0 && b.allows(o, p.idle[n-1].bytes+callBytes, newCall) {
		r.slot = p.idle[n-1]
		b.takeOffIdle(r.slot)
	} else {
		r.slot = &Slot{pool: p, bytes: r.bytes - callBytes}
		b.slots++
	}
	r.slot.account = r.account
	if p.busy == 0 {
		p.payer = o
		o.held += p.codeBytes
	}
	p.busy++
	b.slotBytes.Add(r.slot.bytes)
	return r.slot.bytes + callBytes
}

// Grow raises the slot's size to at least the given one, before the memory is used.
func (s *Slot) Grow(ctx context.Context, bytes int64, waiter Waiter) error {
	if bytes <= s.bytes {
		return nil
	}
	r := request{account: s.account, bytes: bytes - s.bytes}
	err := s.pool.budget.acquire(ctx, &r, waiter)
	if r.granted {
		s.resize(bytes)
	}
	return err
}

// HasGrown is Grow for memory that is in use already. It never waits.
func (s *Slot) HasGrown(bytes int64) {
	if bytes > s.bytes {
		s.account.Charge(bytes - s.bytes)
		s.resize(bytes)
	}
}

func (s *Slot) resize(bytes int64) {
	s.pool.budget.slotBytes.Add(bytes - s.bytes)
	s.bytes = bytes
}

// Keep makes the slot idle, at a size no larger than it had.
func (s *Slot) Keep(bytes int64) {
	b := s.pool.budget
	b.mu.Lock()
	defer b.unlock()
	s.leaveAccount()
	s.bytes = min(b.slotSize(bytes), s.bytes)
	s.idleSince, s.idlePlace = time.Now(), b.idle.PushBack(s)
	s.pool.idle = append(s.pool.idle, s)
	b.idleBytes += s.bytes
	b.settle()
}

// Free destroys the slot's instance, and returns its memory.
func (s *Slot) Free() {
	if s.Instance != nil {
		s.Instance.Destroy()
	}
	b := s.pool.budget
	b.mu.Lock()
	defer b.unlock()
	s.leaveAccount()
	b.slots--
	b.settle()
}

func (s *Slot) leaveAccount() {
	p := s.pool
	p.busy--
	if p.busy == 0 {
		p.payer.held -= p.codeBytes
		p.payer = nil
	}
	p.budget.slotBytes.Add(-s.bytes)
	s.account.credit(s.bytes + callBytes)
	s.account = nil
}

// Evict destroys the pool's slots that have been idle for at least the given time.
func (p *Pool) Evict(idleFor time.Duration) {
	b := p.budget
	b.mu.Lock()
	defer b.unlock()
	for len(p.idle) > 0 && time.Since(p.idle[0].idleSince) >= idleFor {
		b.evict(p.idle[0])
	}
}

func (b *Budget) takeOffIdle(s *Slot) {
	b.idle.Remove(s.idlePlace)
	b.idleBytes -= s.bytes
	i := len(s.pool.idle) - 1
	if s.pool.idle[i] != s {
		i = slices.Index(s.pool.idle, s)
	}
	s.pool.idle = slices.Delete(s.pool.idle, i, i+1)
}

// evict takes an idle slot out of the budget. [Budget.unlock] destroys it.
func (b *Budget) evict(s *Slot) {
	b.takeOffIdle(s)
	b.slots--
	b.evicted = append(b.evicted, s.Instance)
}

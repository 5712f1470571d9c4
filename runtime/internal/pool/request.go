package pool

import (
	"context"
	"errors"
	"slices"
	"time"
)

const (
	// stallPatience is how long an owner's requests wait with no release before its youngest work is shed.
	stallPatience = 250 * time.Millisecond
	// maxWait is how long work that can be shed waits for memory before it is.
	maxWait = 5 * time.Second
)

// Waiter is told when a request has to wait, and when it goes on. It may be nil.
type Waiter interface {
	Block()
	Unblock(context.Context) error
}

// request asks for memory. With a pool, it asks for a slot.
type request struct {
	account *Account
	pool    *Pool
	bytes   int64

	granted bool
	slot    *Slot
	refusal error
	// answered is closed when a request that has waited is granted or refused.
	answered chan struct{}
}

func (r *request) purpose() purpose {
	if r.pool != nil {
		return newCall
	}
	return runningCall
}

// acquire returns once a request is granted or refused. A request can be granted and still fail, if the waiter does.
func (b *Budget) acquire(ctx context.Context, r *request, waiter Waiter) error {
	queued, err := b.grantOrQueue(r)
	if queued == nil {
		return err
	}
	if waiter != nil {
		waiter.Block()
	}
	b.await(ctx, queued)
	*r = *queued
	if waiter != nil {
		err = waiter.Unblock(ctx)
	}
	if r.refusal != nil {
		return r.refusal
	}
	return err
}

// grantOrQueue returns the copy of a request that waits, if it has to. The original stays on its caller's stack.
func (b *Budget) grantOrQueue(r *request) (*request, error) {
	b.mu.Lock()
	defer b.unlock()
	a := r.account
	switch {
	case a.isClosed:
		return nil, errClosed
	case a.isShed:
		return nil, ErrShed
	case a.shed != nil && a.held+r.bytes > b.total-b.reserve():
		return nil, ErrTooLarge
	}
	a.join()
	o := a.owner
	if len(o.waiting) == 0 && b.mayGrant(r) {
		b.grant(r)
		a.leaveIfEmpty()
		b.settle()
		return nil, nil
	}
	queued := *r
	queued.answered = make(chan struct{})
	at := len(o.waiting)
	for at > 0 && o.waiting[at-1].account.age > a.age {
		at--
	}
	o.waiting = slices.Insert(o.waiting, at, &queued)
	a.requests++
	b.waiting[o] = struct{}{}
	b.settle()
	return &queued, nil
}

func (b *Budget) grant(r *request) {
	bytes := r.bytes
	if r.pool != nil {
		bytes = r.pool.fill(r)
	}
	r.account.debit(bytes)
	r.granted = true
}

// answer takes a request that has been granted or refused out of the line.
func (b *Budget) answer(r *request) {
	a, o := r.account, r.account.owner
	at := slices.Index(o.waiting, r)
	o.waiting = slices.Delete(o.waiting, at, at+1)
	if len(o.waiting) == 0 {
		o.stalled = false
		delete(b.waiting, o)
	}
	a.requests--
	a.leaveIfEmpty()
	close(r.answered)
}

func (b *Budget) refuseRequestsOf(a *Account, refusal error) {
	for a.requests > 0 {
		at := slices.IndexFunc(a.owner.waiting, func(r *request) bool { return r.account == a })
		r := a.owner.waiting[at]
		r.refusal = refusal
		b.answer(r)
	}
}

// await returns once a request that waits has been answered.
func (b *Budget) await(ctx context.Context, r *request) {
	ticker := time.NewTicker(stallPatience)
	defer ticker.Stop()
	began := time.Now()
	var releases uint64
	// whileWaiting makes a change, unless the request has been answered meanwhile.
	whileWaiting := func(change func(*owner)) {
		b.mu.Lock()
		defer b.unlock()
		if !r.granted && r.refusal == nil {
			change(r.account.owner)
			b.settle()
		}
	}
	whileWaiting(func(o *owner) { releases = o.releases })
	for {
		select {
		case <-r.answered:
			return
		case <-ctx.Done():
			whileWaiting(func(*owner) {
				r.refusal = context.Cause(ctx)
				if r.account.shed != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
					// The work did not run out of time by its own doing.
					b.shed(r.account)
				} else {
					b.answer(r)
				}
			})
		case <-ticker.C:
			whileWaiting(func(o *owner) {
				o.stalled = o.stalled || o.releases == releases
				releases = o.releases
				if r.account.shed != nil && time.Since(began) >= maxWait {
					b.shed(r.account)
				}
			})
		}
	}
}

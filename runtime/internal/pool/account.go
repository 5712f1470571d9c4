package pool

import (
	"container/list"
	"context"
	"errors"
)

var (
	// ErrShed is why work is stopped, or refused, to make room for other work.
	ErrShed = errors.New("the host is short of memory")
	// ErrTooLarge refuses work that would not fit in the budget even alone.
	ErrTooLarge = errors.New("the work needs more memory than the host's budget has for it")

	errClosed = errors.New("the work has ended")
)

// owner is a tenant that holds memory or waits for it.
type owner struct {
	name   string
	weight int
	// held counts its accounts and the code that they run. Shedding is the part that is about to be freed.
	held, shedding int64
	accounts       list.List  // of *Account, oldest first
	waiting        []*request // those of the oldest accounts first

	// releases counts the times that its work has returned memory unasked.
	releases uint64
	// stalled says that it has had requests waiting for a while, and no release.
	stalled bool
}

// Account is the memory of one call, request or other piece of work. It is safe for concurrent use.
type Account struct {
	budget    *Budget
	ownerName string
	weight    int
	shed      func(error)

	// owner is set while the account holds memory or waits for it.
	owner    *owner
	place    *list.Element
	age      uint64
	held     int64
	requests int

	isShed, isClosed bool
}

// Open readies an account. Shed must stop the work, without waiting and without using the account. With a nil
// shed the work is never stopped, and waits for as long as it takes.
func (a *Account) Open(budget *Budget, owner string, weight int, shed func(error)) {
	*a = Account{budget: budget, ownerName: owner, weight: max(weight, 1), shed: shed}
}

// Reserve charges memory that is about to be allocated, and waits if its owner has no room.
func (a *Account) Reserve(ctx context.Context, bytes int64, waiter Waiter) error {
	r := request{account: a, bytes: bytes}
	err := a.budget.acquire(ctx, &r, waiter)
	if err != nil && r.granted {
		a.Release(bytes)
	}
	return err
}

// TryReserve is Reserve for new work that cannot wait. If it fails for an owner that is under its share, it has
// begun to make room.
func (a *Account) TryReserve(bytes int64) bool {
	b := a.budget
	b.mu.Lock()
	defer b.unlock()
	a.join()
	allowed := len(a.owner.waiting) == 0 && b.allows(a.owner, bytes, newCall)
	if allowed {
		a.debit(bytes)
		b.settle()
	} else if b.withinShare(a.owner, bytes, newCall) {
		b.shedDownTo(b.ceiling(runningCall) - bytes)
	}
	a.leaveIfEmpty()
	return allowed
}

// Charge counts memory that is allocated already. It never waits, and work is shed if that is too much.
func (a *Account) Charge(bytes int64) {
	b := a.budget
	b.mu.Lock()
	defer b.unlock()
	if !a.isClosed && bytes > 0 {
		a.join()
		a.debit(bytes)
		b.settle()
	}
}

// Release returns memory that was reserved or charged.
func (a *Account) Release(bytes int64) {
	b := a.budget
	b.mu.Lock()
	defer b.unlock()
	a.credit(min(bytes, a.held))
	b.settle()
}

// Close returns all that the account still holds. Its slots must have been kept or freed.
func (a *Account) Close() {
	b := a.budget
	b.mu.Lock()
	defer b.unlock()
	a.isClosed = true
	if a.owner != nil {
		b.refuseRequestsOf(a, errClosed)
		a.credit(a.held)
		b.settle()
	}
}

// OwnerWaits reports whether any work of the account's owner is waiting for memory.
func (a *Account) OwnerWaits() bool {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.waiting) == 0 {
		return false
	}
	_, waits := b.waiting[b.owners[a.ownerName]]
	return waits
}

func (a *Account) join() {
	if a.owner != nil {
		return
	}
	b := a.budget
	o := b.owners[a.ownerName]
	if o == nil {
		o = &owner{name: a.ownerName}
		b.owners[o.name] = o
	}
	b.weight += a.weight - o.weight
	o.weight = a.weight
	b.accountsSeen++
	a.owner, a.place, a.age = o, o.accounts.PushBack(a), b.accountsSeen
}

func (a *Account) leaveIfEmpty() {
	o := a.owner
	if o == nil || a.held > 0 || a.requests > 0 {
		return
	}
	o.accounts.Remove(a.place)
	a.owner, a.place = nil, nil
	if o.accounts.Len() == 0 {
		a.budget.weight -= o.weight
		delete(a.budget.owners, o.name)
	}
}

// debit changes what the account holds, and the sums that it is part of.
func (a *Account) debit(bytes int64) {
	a.held += bytes
	a.owner.held += bytes
	a.budget.held += bytes
	if a.isShed {
		a.owner.shedding += bytes
		a.budget.shedding += bytes
	}
}

func (a *Account) credit(bytes int64) {
	if bytes > 0 {
		a.debit(-bytes)
		if !a.isShed {
			a.owner.releases++
			a.owner.stalled = false
		}
	}
	a.leaveIfEmpty()
}

package pool

// This file is the policy: who gets memory, and whose work is shed. All of it runs under the budget's lock.

// purpose is what memory is wanted for.
type purpose int

const (
	newCall purpose = iota
	runningCall
)

// reserve is kept for owners that are under their share.
func (b *Budget) reserve() int64 { return b.total / 8 }

// ceiling is how much accounts may hold without using the reserve. New calls stop sooner, so that those under way
// have room to go on.
func (b *Budget) ceiling(p purpose) int64 {
	if p == newCall {
		return b.total - b.code - 2*b.reserve()
	}
	return b.total - b.code - b.reserve()
}

// share is an owner's part of the ceiling, by weight among those who want memory now.
func (b *Budget) share(o *owner, p purpose) int64 {
	return int64(float64(b.ceiling(p)) * float64(o.weight) / float64(b.weight))
}

func (b *Budget) withinShare(o *owner, bytes int64, p purpose) bool {
	if o.held == 0 {
		p = runningCall // The owner has no call under way to leave room for.
	}
	return o.held+bytes <= b.share(o, p)
}

// allows reports whether an owner may have more memory now. Idle instances do not count: they are evicted.
func (b *Budget) allows(o *owner, bytes int64, p purpose) bool {
	return b.held+bytes <= b.ceiling(p) || b.withinShare(o, bytes, p) && b.held+bytes <= b.total-b.code
}

func (b *Budget) mayGrant(r *request) bool {
	a := r.account
	if b.allows(a.owner, r.bytes, r.purpose()) {
		return true
	}
	// Work that cannot be shed could all wait for each other, so an owner's oldest may overdraw.
	return a.shed == nil && a.owner.accounts.Front() == a.place
}

// load is what an owner will hold once its shed work has ended, for its weight.
func (o *owner) load() int64 { return (o.held - o.shedding) / int64(o.weight) }

// serveWaiting grants what it can, to the owners with the least load first.
func (b *Budget) serveWaiting() {
	for {
		var next *owner
		for o := range b.waiting {
			if (next == nil || o.load() < next.load()) && b.mayGrant(o.waiting[0]) {
				next = o
			}
		}
		if next == nil {
			return
		}
		r := next.waiting[0]
		b.grant(r)
		b.answer(r)
	}
}

// refillReserve sheds work when half of the reserve is gone, or is owed to an owner that is under its share. Until
// then it sheds nothing, so that a quiet owner's short calls cost the others none of theirs.
func (b *Budget) refillReserve() {
	var owed int64
	for o := range b.waiting {
		if r := o.waiting[0]; b.withinShare(o, r.bytes, r.purpose()) {
			owed = max(owed, r.bytes)
		}
	}
	ceiling := b.ceiling(runningCall)
	if b.held-b.shedding+owed > ceiling+b.reserve()/2 {
		b.shedDownTo(ceiling - owed)
	}
}

// shedDownTo sheds the youngest work of whoever is furthest over its share, until accounts will hold no more than
// the target or nobody is over.
func (b *Budget) shedDownTo(target int64) {
	for b.held-b.shedding > target {
		var victim *Account
		for _, o := range b.owners {
			if b.isOverShare(o) && (victim == nil || o.load() > victim.owner.load()) {
				if youngest := o.youngestThat(func(*Account) bool { return true }); youngest != nil {
					victim = youngest
				}
			}
		}
		if victim == nil {
			return
		}
		b.shed(victim)
	}
}

func (b *Budget) isOverShare(o *owner) bool { return o.held-o.shedding > b.share(o, runningCall) }

// youngestThat returns the youngest account that meets a condition and whose shedding would free memory, or nil.
func (o *owner) youngestThat(meets func(*Account) bool) *Account {
	for place := o.accounts.Back(); place != nil; place = place.Prev() {
		if a := place.Value.(*Account); a.shed != nil && !a.isShed && a.held > 0 && meets(a) {
			return a
		}
	}
	return nil
}

// breakStalls lets the oldest work of each stalled owner go on. When calls have each got part of what they need and
// all wait for more, none would ever finish, so the youngest of them make way.
func (b *Budget) breakStalls() {
	for o := range b.waiting {
		for o.stalled {
			first := o.waiting[0]
			if b.held-b.shedding+first.bytes <= b.ceiling(runningCall) {
				break
			}
			victim := b.stallVictim(first.account)
			if victim == nil {
				break
			}
			b.shed(victim)
		}
	}
}

// stallVictim returns younger work that also waits: the same owner's, or else that of another which is over its share.
func (b *Budget) stallVictim(oldest *Account) *Account {
	waitsBehind := func(a *Account) bool { return a.requests > 0 && a.age > oldest.age }
	if own := oldest.owner.youngestThat(waitsBehind); own != nil {
		return own
	}
	for o := range b.waiting {
		if o.stalled && b.isOverShare(o) {
			if other := o.youngestThat(waitsBehind); other != nil {
				return other
			}
		}
	}
	return nil
}

// shed tells an account's work to stop. Its memory comes back when it has.
func (b *Budget) shed(a *Account) {
	a.isShed = true
	a.owner.shedding += a.held
	b.shedding += a.held
	b.shedCount++
	a.shed(ErrShed)
	b.refuseRequestsOf(a, ErrShed)
}

package quota

import (
	"context"
	"sync"
	"time"

	"github.com/kilnhost/kiln/primitives/ratelimit"
	"github.com/kilnhost/kiln/primitives/wire"
)

const (
	// A debt is paid after paySoon if it is a tenth of a second's budget, and otherwise after payLater.
	paySoon, payLater = 50 * time.Millisecond, time.Second
	payTimeout        = 2 * time.Second
)

// rate is this host's use of a budget per second that all hosts share, which holds one second's worth.
//
// The host spends on credit, as far as it last knew the store's bucket to reach, and pays afterwards.
// What the bucket cannot cover stays owed, and holds this host back. So however the load is split, the
// hosts together exceed the rate by no more than what they owe.
type rate struct {
	account *Account
	name    string

	mu   sync.Mutex
	owed int64
	// known is what the store's bucket held at knownAt.
	known   int64
	knownAt time.Time
	paying  bool
	// perSecond is the latest limit.
	perSecond int64
}

// take spends and returns as much of count as there is credit for.
func (r *rate) take(perSecond int64, count int) int {
	if perSecond == 0 {
		return count
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	credit := min(float64(r.known)+time.Since(r.knownAt).Seconds()*float64(perSecond), float64(perSecond))
	taken := min(max(int64(credit)-r.owed, 0), int64(count))
	if r.owed, r.perSecond = r.owed+taken, perSecond; r.owed > 0 && !r.paying {
		r.paying = true
		r.account.book.errand(r.keepPaying)
	}
	return int(taken)
}

func (r *rate) giveBack(count int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.owed = max(r.owed-int64(count), -r.perSecond/10)
}

func (r *rate) keepPaying() {
	for waited := paySoon; r.account.book.pause(paySoon); waited += paySoon {
		r.mu.Lock()
		owed, perSecond := r.owed, r.perSecond
		r.paying = owed > 0
		r.mu.Unlock()
		if owed <= 0 {
			return
		}
		if owed >= perSecond/10 || waited >= payLater {
			r.pay(min(owed, perSecond), perSecond)
			waited = 0
		}
	}
}

func (r *rate) pay(cost, perSecond int64) {
	book := r.account.book
	ctx, cancel := context.WithTimeout(book.ctx, payTimeout)
	defer cancel()
	decision, err := book.backend.Tenant(r.account.name).RateLimit().OfHost().Take(ctx, ratelimit.Request{
		Policy: ratelimit.Policy{Name: "quota." + r.name, Limit: perSecond, Period: wire.Duration(time.Second)}, Cost: cost,
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil {
		// Without the store, each host keeps to the rate by itself.
		held := min(r.known+int64(min(time.Since(r.knownAt).Seconds(), 1)*float64(perSecond)), perSecond)
		if held == 0 {
			return
		}
		decision = ratelimit.Decision{Granted: min(cost, held), Remaining: held - min(cost, held)}
	}
	// A denial says only that there is less than one, and the credit for that part goes on growing.
	if decision.Granted > 0 {
		r.owed, r.known, r.knownAt = r.owed-decision.Granted, decision.Remaining, time.Now()
	}
}

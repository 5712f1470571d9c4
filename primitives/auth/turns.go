package auth

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/kilnhost/kiln/internal/cputime"
	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/primitives/fault"
)

// maxWaiting is how many hashes of one tenant may wait or run.
const maxWaiting = 256

// turns bounds the hashes that run at once, and charges each to its tenant: a hash waits behind the work
// that its own tenant has asked for, so a tenant that floods the host delays itself.
type turns struct {
	mu       sync.Mutex
	free     int
	waiting  []*turn // by start
	accounts map[string]*account
	// clock is the start of the turn that was last granted. Starts are measured in work.
	clock uint64
}

// account lasts while its tenant has turns.
type account struct {
	turns int
	owed  uint64
}

type turn struct {
	start   uint64
	granted chan struct{}
}

func newTurns(slots int) *turns { return &turns{free: slots, accounts: map[string]*account{}} }

func (t *turns) run(ctx context.Context, tenant string, work uint64, compute func()) error {
	mine, err := t.join(tenant, work)
	if err != nil {
		return err
	}
	defer t.leave(tenant, mine)
	select {
	case <-mine.granted:
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	watch := cputime.Start()
	compute()
	meter.From(ctx).ChargeCPU(watch.Stop())
	return nil
}

func (t *turns) join(tenant string, work uint64) (*turn, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	a := cmp.Or(t.accounts[tenant], &account{})
	if a.turns >= maxWaiting {
		err := fault.New(fault.Throttled, "%d passwords of this tenant are already waiting to be hashed; send fewer at once", maxWaiting)
		err.RetryAfter = time.Second
		return nil, err
	}
	mine := &turn{start: max(a.owed, t.clock), granted: make(chan struct{})}
	t.accounts[tenant], a.turns, a.owed = a, a.turns+1, mine.start+work
	at, _ := slices.BinarySearchFunc(t.waiting, mine.start+1, func(w *turn, start uint64) int { return cmp.Compare(w.start, start) })
	t.waiting = slices.Insert(t.waiting, at, mine)
	t.grant()
	return mine, nil
}

func (t *turns) leave(tenant string, mine *turn) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if at := slices.Index(t.waiting, mine); at >= 0 {
		t.waiting = slices.Delete(t.waiting, at, at+1)
	} else {
		t.free++
	}
	if t.accounts[tenant].turns--; t.accounts[tenant].turns == 0 {
		delete(t.accounts, tenant)
	}
	t.grant()
}

func (t *turns) grant() {
	for ; t.free > 0 && len(t.waiting) > 0; t.free-- {
		t.clock = t.waiting[0].start
		close(t.waiting[0].granted)
		t.waiting = t.waiting[1:]
	}
}

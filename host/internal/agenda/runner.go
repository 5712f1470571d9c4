package agenda

import (
	"context"
	"sync"
	"time"

	"github.com/kilnhost/kiln/tenants"
)

// Runner drives an [Agenda] by the real clock. It is safe for concurrent use, and none of its methods
// but Run waits, so signal handlers may call them.
type Runner[K comparable] struct {
	// changed has a token when Run should look at the agenda again.
	changed chan struct{}

	// mu guards agenda.
	mu     sync.Mutex
	agenda *Agenda[K]
}

// NewRunner returns a runner with the limits and the test for held tenants that [New] describes.
func NewRunner[K comparable](limits Limits, held func(tenant string) bool) *Runner[K] {
	return &Runner[K]{changed: make(chan struct{}, 1), agenda: New[K](limits, held)}
}

// Roster tells of tenants' states. A *control.Roster is one.
type Roster interface {
	Get(tenant string) *tenants.Tenant
	OnChange(func(tenant string))
}

// NewTenantRunner returns a runner whose tasks wait while their tenant is suspended, being imported or
// being deleted. Once it is deleted they run, so that they can find that they have nothing left to do.
func NewTenantRunner[K comparable](limits Limits, roster Roster) *Runner[K] {
	r := NewRunner[K](limits, func(tenant string) bool {
		state := roster.Get(tenant).State
		return state != tenants.Active && state != tenants.Deleted
	})
	roster.OnChange(func(tenant string) { r.change(func() { r.agenda.Resume(tenant) }) })
	return r
}

// Run calls turn, in a goroutine of its own, for each task that the agenda starts. A turn that wants
// another calls [Runner.Add]. Run returns once ctx has ended and every turn has.
func (r *Runner[K]) Run(ctx context.Context, turn func(K)) {
	var turns sync.WaitGroup
	defer turns.Wait()
	for ctx.Err() == nil {
		r.mu.Lock()
		key, started := r.agenda.Start(time.Now())
		next, timed := r.agenda.Next()
		r.mu.Unlock()
		if started {
			turns.Go(func() {
				turn(key)
				r.change(func() { r.agenda.Finish(key) })
			})
			continue
		}
		var due <-chan time.Time
		if timed {
			due = time.After(time.Until(next))
		}
		select {
		case <-due:
		case <-r.changed:
		case <-ctx.Done():
		}
	}
}

func (r *Runner[K]) change(do func()) {
	r.mu.Lock()
	do()
	r.mu.Unlock()
	select {
	case r.changed <- struct{}{}:
	default:
	}
}

// Add is [Agenda.Add] for a task that is due after a wait, or at once if that is zero.
func (r *Runner[K]) Add(tenant string, key K, wait time.Duration) {
	r.change(func() { r.agenda.Add(tenant, key, time.Now().Add(wait)) })
}

// Remove is [Agenda.Remove].
func (r *Runner[K]) Remove(key K) {
	r.change(func() { r.agenda.Remove(key) })
}

// Defer is [Agenda.Defer] for a time from now.
func (r *Runner[K]) Defer(tenant string, wait time.Duration) {
	r.change(func() { r.agenda.Defer(tenant, time.Now().Add(wait)) })
}

// Crowded is [Agenda.Crowded].
func (r *Runner[K]) Crowded(tenant string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.agenda.Crowded(tenant)
}

// Roomy is [Agenda.Roomy].
func (r *Runner[K]) Roomy(tenant string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.agenda.Roomy(tenant)
}

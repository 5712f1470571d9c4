// Package share loads a value once for everyone who wants it, and frees it when the last is done.
package share

import (
	"context"
	"sync"
	"time"
)

// Group holds values by key.
type Group[T any] struct {
	lifetime context.Context
	grace    time.Duration
	free     func(T)
	loads    sync.WaitGroup

	mu      sync.Mutex
	entries map[string]*entry[T]
}

type entry[T any] struct {
	key     string
	holders int
	loading bool
	abandon *time.Timer // runs while it is loading with no holder
	cancel  context.CancelCauseFunc

	loaded chan struct{}
	value  T
	err    error
}

// NewGroup returns a Group. A load is cancelled when lifetime ends, or when nobody has waited for
// it for the grace period: callers whose deadlines are shorter than the load still get it in the end.
func NewGroup[T any](lifetime context.Context, grace time.Duration, free func(T)) *Group[T] {
	return &Group[T]{lifetime: lifetime, grace: grace, free: free, entries: map[string]*entry[T]{}}
}

// Hold returns the value for key, and a function to call once when done with it. The load's
// context has the values of its first caller's. A failure is not remembered.
func (g *Group[T]) Hold(ctx context.Context, key string, load func(context.Context) (T, error)) (value T, release func(), err error) {
	g.mu.Lock()
	if g.lifetime.Err() != nil {
		g.mu.Unlock()
		return value, nil, context.Cause(g.lifetime)
	}
	e := g.entries[key]
	if e == nil {
		detached, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
		e = &entry[T]{key: key, loading: true, cancel: cancel, loaded: make(chan struct{})}
		g.entries[key] = e
		g.loads.Go(func() { g.load(detached, e, load) })
	}
	e.holders++
	e.spare()
	g.mu.Unlock()

	select {
	case <-e.loaded:
		err = e.err
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		g.release(e)
		return value, nil, err
	}
	return e.value, func() { g.release(e) }, nil
}

func (g *Group[T]) load(ctx context.Context, e *entry[T], load func(context.Context) (T, error)) {
	defer e.cancel(nil)
	defer context.AfterFunc(g.lifetime, func() { e.cancel(context.Cause(g.lifetime)) })()
	e.value, e.err = load(ctx)

	g.mu.Lock()
	e.loading = false
	e.spare()
	unwanted := e.holders == 0
	if unwanted || e.err != nil {
		g.forget(e)
	}
	g.mu.Unlock()
	close(e.loaded)
	if unwanted && e.err == nil {
		g.free(e.value)
	}
}

func (g *Group[T]) release(e *entry[T]) {
	g.mu.Lock()
	e.holders--
	unwanted := e.holders == 0 && !e.loading
	if unwanted {
		g.forget(e)
	} else if e.holders == 0 {
		e.abandon = time.AfterFunc(g.grace, func() { g.abandon(e) })
	}
	g.mu.Unlock()
	if unwanted && e.err == nil {
		g.free(e.value)
	}
}

func (g *Group[T]) abandon(e *entry[T]) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if e.holders == 0 {
		g.forget(e)
		e.cancel(nil)
	}
}

func (e *entry[T]) spare() {
	if e.abandon != nil {
		e.abandon.Stop()
	}
}

// forget makes the next Hold of e's key start a new load.
func (g *Group[T]) forget(e *entry[T]) {
	if g.entries[e.key] == e {
		delete(g.entries, e.key)
	}
}

// Len counts the values that are held or loading.
func (g *Group[T]) Len() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.entries)
}

// Wait returns when no load is running. Call it after the lifetime has ended.
func (g *Group[T]) Wait() {
	// A Hold that saw the lifetime running has started its load by the time it unlocks.
	g.Len()
	g.loads.Wait()
}

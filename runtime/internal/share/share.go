// Package share loads a value once for everyone who wants it, and frees it when the last is done.
package share

import (
	"context"
	"sync"
)

// Group holds values by key.
type Group[T any] struct {
	lifetime context.Context
	free     func(T)
	loads    sync.WaitGroup

	mu      sync.Mutex
	entries map[string]*entry[T]
}

type entry[T any] struct {
	holders int // the load counts as one until it ends
	loaded  chan struct{}
	value   T
	err     error
}

// NewGroup returns a Group whose loads are cancelled when lifetime ends.
func NewGroup[T any](lifetime context.Context, free func(T)) *Group[T] {
	return &Group[T]{lifetime: lifetime, free: free, entries: map[string]*entry[T]{}}
}

// Hold returns the value for key, and a function to call once when done with it. A load goes on
// when its callers give up, so that what it caches is there for their next try. Its context has
// the values of the first caller's. A failure is not remembered.
func (g *Group[T]) Hold(ctx context.Context, key string, load func(context.Context) (T, error)) (value T, release func(), err error) {
	g.mu.Lock()
	if g.lifetime.Err() != nil {
		g.mu.Unlock()
		return value, nil, context.Cause(g.lifetime)
	}
	e := g.entries[key]
	if e == nil {
		e = &entry[T]{holders: 1, loaded: make(chan struct{})}
		g.entries[key] = e
		g.loads.Go(func() { g.load(ctx, key, e, load) })
	}
	e.holders++
	g.mu.Unlock()

	select {
	case <-e.loaded:
		err = e.err
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		g.release(key, e)
		return value, nil, err
	}
	return e.value, func() { g.release(key, e) }, nil
}

func (g *Group[T]) load(ctx context.Context, key string, e *entry[T], load func(context.Context) (T, error)) {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	defer context.AfterFunc(g.lifetime, func() { cancel(context.Cause(g.lifetime)) })()
	if e.value, e.err = load(ctx); e.err != nil {
		g.mu.Lock()
		delete(g.entries, key)
		g.mu.Unlock()
	}
	g.release(key, e)
	close(e.loaded)
}

func (g *Group[T]) release(key string, e *entry[T]) {
	g.mu.Lock()
	e.holders--
	last := e.holders == 0 && g.entries[key] == e
	if last {
		delete(g.entries, key)
	}
	g.mu.Unlock()
	if last {
		g.free(e.value)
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

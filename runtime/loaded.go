package runtime

import (
	"context"
	"maps"
	"slices"
	"time"
)

// codeFraction is the part of the memory budget, as a divisor, past which programs are unloaded before their time.
const codeFraction = 4

// countCode notes compiled code that has been loaded, or with a negative size freed.
func (e *Engine) countCode(bytes int64) {
	e.budget.AddCode(bytes)
	if bytes > 0 && e.hasTooMuchCode() {
		select {
		case e.sweepNow <- struct{}{}:
		default:
		}
	}
}

func (e *Engine) hasTooMuchCode() bool {
	return e.budget.Usage().Code > e.config.MemoryBudget/codeFraction
}

// sweep frees what has been idle for too long, and code that takes too much room, until ctx ends.
func (e *Engine) sweep(ctx context.Context) {
	for {
		pause := max(e.config.IdleUnload/4, time.Millisecond)
		if e.hasTooMuchCode() { // Running calls hold it, and may end at any time.
			pause = min(pause, time.Second)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		case <-e.sweepNow:
		}
		e.mu.Lock()
		programs := slices.Collect(maps.Keys(e.programs))
		e.mu.Unlock()
		for _, p := range programs {
			p.unload(e.config.IdleUnload)
		}
		if e.hasTooMuchCode() {
			e.unloadLeastRecentlyUsed(programs)
		}
	}
}

func (e *Engine) unloadLeastRecentlyUsed(programs []*Program) {
	lastUsed := make(map[*Program]time.Time, len(programs))
	for _, p := range programs {
		p.mu.Lock()
		lastUsed[p] = p.lastUsed
		p.mu.Unlock()
	}
	slices.SortFunc(programs, func(a, b *Program) int { return lastUsed[a].Compare(lastUsed[b]) })
	for _, p := range programs {
		if !e.hasTooMuchCode() {
			return
		}
		p.Unload()
	}
}

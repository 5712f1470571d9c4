package host

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/kilnhost/kiln/runtime"
)

// heapInterval is how often Go's memory limit follows the guests' memory.
const heapInterval = 200 * time.Millisecond

// heapLimit returns Go's memory limit. Guests' memory and code lie outside the heap, so the heap has what they leave
// of the budget, and a little more for the host's own needs. It always has some room for garbage: at a limit near
// what is live, the collector would never rest.
func heapLimit(budget, liveHeap int64, stats runtime.Stats) int64 {
	const leastGarbage = 64 << 20
	left := budget + budget/8 - stats.InstanceMemory - stats.CodeMemory
	return max(left, liveHeap+max(liveHeap/8, leastGarbage))
}

// keepLimitingHeap keeps garbage from taking the process past its memory budget, until ctx ends.
func (h *Host) keepLimitingHeap(ctx context.Context) {
	engine := h.meters.Engine
	current := debug.SetMemoryLimit(-1)
	defer debug.SetMemoryLimit(current)
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	ticker := time.NewTicker(heapInterval)
	defer ticker.Stop()
	for {
		metrics.Read(samples)
		live := int64(samples[0].Value.Uint64() + samples[1].Value.Uint64())
		// Setting the limit stops the world, so small changes are passed over.
		wanted := heapLimit(engine.MemoryBudget(), live, engine.Stats())
		if max(wanted-current, current-wanted) > wanted/32 {
			debug.SetMemoryLimit(wanted)
			current = wanted
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

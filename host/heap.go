package host

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// The heap is looked at every calmInterval, and every tightInterval once it and the guests take half of the budget.
	calmInterval, tightInterval = 200 * time.Millisecond, 20 * time.Millisecond
	// leastGarbage is the room that garbage always has. At a limit near what is live, the collector would never rest.
	leastGarbage = 64 << 20
	// collectionRest is how many times as long as a forced collection took must pass before the next.
	collectionRest = 2
	// excessStep is how much further past its room the heap must go before a collection is forced again.
	excessStep = 16 << 20
)

// heap is Go's memory, in bytes.
type heap struct {
	// live is as of the last collection. Held takes in garbage, and free pages that have not been returned.
	live, held int64
}

func readHeap() heap {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"},
		{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	value := func(i int) int64 { return int64(samples[i].Value.Uint64()) }
	return heap{live: value(0) + value(1), held: value(2) - value(3)}
}

// keepLimitingHeap keeps garbage from taking the process past its memory budget, until ctx ends. Guests' memory and
// code lie outside the heap, so the heap has what they leave.
func (h *Host) keepLimitingHeap(ctx context.Context) {
	engine := h.meters.Engine
	limit := debug.SetMemoryLimit(-1)
	defer debug.SetMemoryLimit(limit)
	var restUntil time.Time
	// settled is how far past its room the heap stayed after the last forced collection.
	var settled int64
	for {
		now, stats := readHeap(), engine.Stats()
		left := engine.MemoryBudget() - stats.InstanceMemory - stats.CodeMemory
		wanted := max(left, now.live+max(now.live/8, leastGarbage))
		// Setting the limit stops the world, so small changes are passed over.
		if max(wanted-limit, limit-wanted) > wanted/32 {
			limit = wanted
			debug.SetMemoryLimit(limit)
		}
		// Go collects only when it allocates. Results that have moved into guests would stay in the heap as well.
		excess := max(now.held-left, 0)
		settled = min(settled, excess)
		if began := time.Now(); excess > settled+excessStep && began.After(restUntil) {
			debug.FreeOSMemory()
			settled = min(max(readHeap().held-left, 0), leastGarbage)
			restUntil = time.Now().Add(collectionRest * time.Since(began))
		}
		interval := calmInterval
		if left-now.held < engine.MemoryBudget()/2 {
			interval = tightInterval
		}
		select {
		case <-time.After(interval):
		case <-ctx.Done():
			return
		}
	}
}

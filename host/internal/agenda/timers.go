package agenda

import (
	"container/heap"
	"time"
)

// timer is something to do at an instant.
type timer struct {
	at time.Time
	do func()
	// index is the timer's position in the heap.
	index int
}

// timers is a [heap.Interface] with the earliest first.
type timers []*timer

func (h *timers) add(at time.Time, do func()) *timer {
	added := &timer{at: at, do: do}
	heap.Push(h, added)
	return added
}

// fire removes and runs the timers whose instants have come.
func (h *timers) fire(now time.Time) {
	for len(*h) > 0 && !(*h)[0].at.After(now) {
		heap.Pop(h).(*timer).do()
	}
}

func (h *timers) Len() int           { return len(*h) }
func (h *timers) Less(i, j int) bool { return (*h)[i].at.Before((*h)[j].at) }

func (h *timers) Swap(i, j int) {
	all := *h
	all[i], all[j] = all[j], all[i]
	all[i].index, all[j].index = i, j
}

func (h *timers) Push(value any) {
	added := value.(*timer)
	added.index = len(*h)
	*h = append(*h, added)
}

func (h *timers) Pop() any {
	all := *h
	last := all[len(all)-1]
	all[len(all)-1] = nil
	*h = all[:len(all)-1]
	return last
}

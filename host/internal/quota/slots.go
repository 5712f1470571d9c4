package quota

import (
	"sync"

	"github.com/kilnhost/kiln/primitives/fault"
)

// Slots bounds how many calls are under way. No tenant can take them all: see [Fits].
type Slots struct {
	mu     sync.Mutex
	free   int
	byName map[string]int
}

// NewSlots returns that many slots. For zero it returns nil, which bounds nothing.
func NewSlots(n int) *Slots {
	if n == 0 {
		return nil
	}
	return &Slots{free: n, byName: map[string]int{}}
}

// Fits returns how many of the free slots a tenant that holds some may take. It may hold up to three
// times what it leaves free, so one tenant gets three quarters of a host, and a newcomer finds room.
func Fits(held, free int) int { return min(max((3*free-held+3)/4, 0), free) }

// Take takes a slot, or refuses at once.
func (s *Slots) Take(tenant string) error {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if Fits(s.byName[tenant], s.free) == 0 {
		return fault.New(fault.Unavailable, "the host has too many requests under way for this tenant; try again shortly")
	}
	s.free--
	s.byName[tenant]++
	return nil
}

// Give returns a slot.
func (s *Slots) Give(tenant string) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.free++
	s.byName[tenant]--
	if s.byName[tenant] == 0 {
		delete(s.byName, tenant)
	}
}

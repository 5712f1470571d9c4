package database

import (
	"maps"
	"sync"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
)

// probationTime is how long a database stays on probation after the last function that had to be stopped.
const probationTime = time.Minute

// probations knows the databases that are on [driver.Probation]. The zero value has none.
type probations struct {
	// mu guards until.
	mu    sync.Mutex
	until map[driver.Location]time.Time
}

// expire forgets the probations that are over.
func (p *probations) expire() {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.until, func(_ driver.Location, until time.Time) bool { return time.Now().After(until) })
}

// probation implements [driver.Probation] for one database.
type probation struct {
	all *probations
	at  driver.Location
}

func (p probation) Begin() {
	p.all.mu.Lock()
	defer p.all.mu.Unlock()
	if p.all.until == nil {
		p.all.until = map[driver.Location]time.Time{}
	}
	p.all.until[p.at] = time.Now().Add(probationTime)
}

func (p probation) Active() bool {
	p.all.mu.Lock()
	defer p.all.mu.Unlock()
	return time.Now().Before(p.all.until[p.at])
}

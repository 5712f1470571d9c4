package dispatch

import (
	"time"

	"github.com/kilnhost/kiln/host/internal/minheap"
)

// timer is something that the dispatcher does at an instant.
type timer struct {
	at    time.Time
	fire  func()
	place minheap.Place
}

func (t *timer) isSet() bool                { return t.place.InHeap() }
func (t *timer) isBefore(other *timer) bool { return t.at.Before(other.at) }

func (d *Dispatcher) setTimer(t *timer, at time.Time) {
	t.at = at
	d.timers.Put(t)
}

// NextTick returns when [Dispatcher.Tick] next has something to do, or the zero time. Any event can change it.
func (d *Dispatcher) NextTick() time.Time {
	if d.timers.Len() == 0 {
		return time.Time{}
	}
	return d.timers.First().at
}

// Tick does what has come due.
func (d *Dispatcher) Tick(now time.Time) {
	d.now = now
	for d.timers.Len() > 0 && !d.timers.First().at.After(now) {
		due := d.timers.First()
		d.timers.Remove(due)
		due.fire()
	}
}

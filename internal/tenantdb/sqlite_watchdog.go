package tenantdb

import (
	"sync"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
)

const (
	watchEvery = 10 * time.Millisecond
	// stretchPerMiB is the CPU time that SQLite may use between two pause points, for each MiB that a value may
	// have. It is about twice what REGEXP needs, the slowest of the functions that are linear in their arguments.
	stretchPerMiB   = 100 * time.Millisecond
	shortestStretch = 4 * stretchPerMiB
	// probationDivisor shortens the stretch on a database that is on probation.
	probationDivisor = 10
)

// watchdog stops SQLite when it computes for long without reaching a pause point, as ltrim, instr, LIKE and
// json_patch can: their time is the product of their arguments' sizes. Nothing can make such a function share its core.
//
// The watchdog revokes access to the connection's linear memory. Every loop in SQLite uses that memory, so the
// goroutine faults at once, and [sqlite.compute] recovers. To the database it is as if a process had crashed.
type watchdog struct {
	memory []byte
	// longestStretch is the CPU time that is allowed between pause points.
	longestStretch time.Duration

	// mu guards the rest. The memory is revoked under it, and so never after disarm has returned.
	mu    sync.Mutex
	timer *time.Timer
	armed bool
	clock threadClock
	// probation may be nil.
	probation driver.Probation
	// resting counts the reasons not to revoke: waits, and a commit.
	resting int
	// paused is set if there has been a pause point since the last check.
	paused bool
	// stretchBegan is the clock's reading at the first check after the last pause point.
	stretchBegan time.Duration
	// overran is the limit that a stretch passed, and is 0 until the memory is revoked.
	overran time.Duration
}

func newWatchdog(memory []byte, rowBytes int) *watchdog {
	stretch := max(time.Duration(rowBytes>>20)*stretchPerMiB, shortestStretch)
	return &watchdog{memory: memory, longestStretch: stretch * stretchAllowance}
}

// arm watches the calling goroutine, which must be locked to its thread and have asked to panic on faults.
func (w *watchdog) arm(probation driver.Probation) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.armed, w.paused, w.resting = true, true, 0
	w.clock, w.probation = currentThreadClock(), probation
	if w.timer == nil {
		w.timer = time.AfterFunc(watchEvery, w.check)
	} else {
		w.timer.Reset(watchEvery)
	}
}

// disarm returns the limit that was passed if the memory has been revoked, and otherwise 0.
func (w *watchdog) disarm() (overran time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.armed = false
	w.timer.Stop()
	return w.overran
}

// rest keeps the memory from being revoked until resume.
func (w *watchdog) rest() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.resting++
}

// resume begins a new stretch.
func (w *watchdog) resume() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.resting--
	w.paused = true
}

func (w *watchdog) check() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.armed {
		return
	}
	now, limit := w.clock.read(), w.longestStretch
	if w.probation != nil && w.probation.Active() {
		limit /= probationDivisor
	}
	switch {
	case w.paused || w.resting > 0:
		w.paused, w.stretchBegan = false, now
	case now-w.stretchBegan > limit && w.memory != nil:
		// Even a failure may have revoked a part. It is tried again at the next check.
		_ = revoke(w.memory)
		w.overran = limit
		if w.probation != nil {
			w.probation.Begin()
		}
	}
	w.timer.Reset(watchEvery)
}

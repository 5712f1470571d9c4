// Package cputime measures how long a goroutine computes, which on a busy machine is much less than the time that
// passes. The host bills tenants by it.
package cputime

import (
	"runtime"
	"time"
)

// Stopwatch keeps its goroutine on one thread from [Start] to [Stopwatch.Stop], and reads that thread's CPU clock.
// Only that goroutine may use it.
type Stopwatch struct{ began time.Duration }

// Start returns a stopwatch that runs.
func Start() Stopwatch {
	runtime.LockOSThread()
	return Stopwatch{threadClock()}
}

// Elapsed returns how long the goroutine has computed since the start.
func (s Stopwatch) Elapsed() time.Duration { return threadClock() - s.began }

// Stop is Elapsed, and lets the goroutine move again. Call it once.
func (s Stopwatch) Stop() time.Duration {
	elapsed := s.Elapsed()
	runtime.UnlockOSThread()
	return elapsed
}

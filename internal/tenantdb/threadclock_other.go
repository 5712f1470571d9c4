//go:build !linux

package tenantdb

import "time"

// stretchAllowance makes up for the time in which a thread on a busy machine waits for a core.
const stretchAllowance = 5

// threadClock stands in for the CPU time of a thread with the wall clock.
type threadClock struct{ began time.Time }

func currentThreadClock() threadClock { return threadClock{began: time.Now()} }

func (c threadClock) read() time.Duration { return time.Since(c.began) }

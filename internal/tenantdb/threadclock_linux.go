// Invariant: a clock is read only while the goroutine that made it is still locked to its thread.

package tenantdb

import (
	"time"

	"golang.org/x/sys/unix"
)

// stretchAllowance is 1, since the clock does not run while the thread waits for a core.
const stretchAllowance = 1

// threadClock is the CPU time of one thread. Any thread of the process can read it.
type threadClock struct{ id int32 }

// currentThreadClock makes the clock's id as pthread_getcpuclockid does.
func currentThreadClock() threadClock {
	const perThread, scheduledTime = 4, 2
	return threadClock{id: ^int32(unix.Gettid())<<3 | perThread | scheduledTime}
}

// read falls back on the wall clock where a sandbox refuses the thread's.
func (c threadClock) read() time.Duration {
	var now unix.Timespec
	if unix.ClockGettime(c.id, &now) != nil {
		return time.Duration(time.Now().UnixNano())
	}
	return time.Duration(now.Nano())
}

//go:build unix

package cputime

import (
	"time"

	"golang.org/x/sys/unix"
)

func threadClock() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now) // It fails only for a clock that does not exist.
	return time.Duration(now.Nano())
}

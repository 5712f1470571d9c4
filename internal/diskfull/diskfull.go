// Package diskfull tells the operator of writes that fail for lack of space. Their callers only get
// fault.Unavailable, which looks like any other outage.
package diskfull

import (
	"cmp"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// Interval is the least time between two lines about one disk.
const Interval = time.Minute

// Log reports on one disk. It is safe for concurrent use.
type Log struct {
	logger    *slog.Logger
	sometimes rate.Sometimes
	// failures counts those since the last line.
	failures atomic.Int64
}

// NewLog returns the log of the disk that holds something, such as "the SQLite store". A nil logger is the default one.
func NewLog(logger *slog.Logger, holds string) *Log {
	logger = cmp.Or(logger, slog.Default()).With("holds", holds)
	return &Log{logger: logger, sometimes: rate.Sometimes{Interval: Interval}}
}

// Failed notes a write that the disk had no room for. It logs the first at once. A nil log, such as that of a store
// which the doctor has opened to read, notes nothing.
func (l *Log) Failed(cause error) {
	if l == nil {
		return
	}
	l.failures.Add(1)
	l.sometimes.Do(func() {
		l.logger.Error("writes fail because a disk is full; free some space on it, or enlarge it",
			"failures", l.failures.Swap(0), "cause", cause)
	})
}

package host

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// maxAdvance bounds how far a test's clock may be ahead in all.
const maxAdvance = 50 * 365 * 24 * time.Hour

// testClock runs as the real one does, some way ahead of it.
type testClock struct{ ahead atomic.Int64 }

func (c *testClock) now() time.Time { return time.Now().Add(time.Duration(c.ahead.Load())) }

// advanceClock returns once the schedules that have come due have made their jobs.
func (h *Host) advanceClock(ctx context.Context, by time.Duration) (time.Time, error) {
	switch {
	case !h.config.TestClock:
		return time.Time{}, fault.New(fault.NotConfigured, "the clock moves only on a host that was started with --test-clock")
	case by < 0 || by > maxAdvance-time.Duration(h.clock.ahead.Load()):
		return time.Time{}, fault.New(fault.Invalid, "the clock moves only forward, and by 50 years at most")
	}
	h.clock.ahead.Add(int64(by))
	defer h.backend.Store().Notify(driver.ScheduleChannel, "")
	_, err := h.backend.Services().Schedule.Tick(ctx)
	return h.clock.now(), err
}

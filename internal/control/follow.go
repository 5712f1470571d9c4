package control

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
)

// Follow calls sync at each signal on a channel and at each interval, until ctx ends. Warn hears of the
// first of a run of failures.
func Follow(ctx context.Context, signals driver.Signals, channel string, interval time.Duration, sync func(context.Context) error, warn func(error)) {
	hints := make(chan struct{}, 1)
	hint := func() {
		select {
		case hints <- struct{}{}:
		default:
		}
	}
	defer signals.Listen(channel, func(string) { hint() }, hint)()
	poll := time.NewTicker(interval)
	defer poll.Stop()
	for failing := false; ; {
		select {
		case <-hints:
		case <-poll.C:
		case <-ctx.Done():
			return
		}
		err := sync(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			warn(err)
		}
		failing = err != nil
	}
}

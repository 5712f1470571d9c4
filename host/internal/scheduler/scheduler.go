// Package scheduler turns due occurrences into jobs.
package scheduler

import (
	"context"
	"log/slog"
	"time"

	"github.com/kilnhost/kiln/primitives"
)

const (
	// tickTimeout frees a tick that waits on a store that has gone silent.
	tickTimeout = 30 * time.Second
	// rest is the least time between ticks, so that a flood of hints costs few queries.
	rest = 10 * time.Millisecond
)

// Config is what a scheduler needs.
type Config struct {
	Backend *primitives.Backend
	Logger  *slog.Logger
}

// Run works until ctx ends. It logs once when ticks begin to fail, and once when they work again.
func Run(ctx context.Context, config Config) {
	schedules := config.Backend.Services().Schedule
	hints := make(chan struct{}, 1)
	defer schedules.OnChange(func() {
		select {
		case hints <- struct{}{}:
		default:
		}
	})()
	for failing := false; ; {
		tick, cancel := context.WithTimeout(ctx, tickTimeout)
		wait, err := schedules.Tick(tick)
		cancel()
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && !failing:
			config.Logger.Warn("cannot fire schedules; their occurrences stay due", "error", err)
		case err == nil && failing:
			config.Logger.Info("firing schedules again")
		}
		failing = err != nil
		time.Sleep(rest)
		select {
		case <-time.After(wait - rest):
		case <-hints:
		case <-ctx.Done():
		}
	}
}

// Package scheduler turns due occurrences into jobs.
package scheduler

import (
	"context"
	"log/slog"

	"github.com/kilnhost/kiln/primitives"
)

// Config is what a scheduler needs.
type Config struct {
	Backend *primitives.Backend
	Logger  *slog.Logger
}

// Run works until ctx ends.
func Run(ctx context.Context, config Config) {}

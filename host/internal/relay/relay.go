// Package relay turns outbox rows into jobs and stream records.
package relay

import (
	"context"
	"log/slog"

	"github.com/kilnhost/kiln/primitives"
)

// Config is what a relay needs.
type Config struct {
	Backend *primitives.Backend
	Logger  *slog.Logger
}

// Run works until ctx ends.
func Run(ctx context.Context, config Config) {}

// Package subscriber hands published messages to the plugins that subscribe to them.
package subscriber

import (
	"context"
	"log/slog"

	"github.com/kilnhost/kiln/host/internal/call"
	"github.com/kilnhost/kiln/host/internal/catalog"
	"github.com/kilnhost/kiln/primitives"
)

// Config is what a subscriber needs.
type Config struct {
	Backend *primitives.Backend
	Catalog *catalog.Catalog
	Calls   *call.Path
	Logger  *slog.Logger
}

// Run works until ctx ends.
func Run(ctx context.Context, config Config) {}

package bindings

import (
	"context"
	"log/slog"
)

// Attr is one attribute of a guest's log line.
type Attr struct{ Key, Value string }

type logHost struct{ *Scope }

func (logHost) policy() policy { return policy{} }

var logLevels = [...]slog.Level{
	logLevelDebug: slog.LevelDebug,
	logLevelInfo:  slog.LevelInfo,
	logLevelWarn:  slog.LevelWarn,
	logLevelError: slog.LevelError,
}

func (h logHost) Write(_ context.Context, level logLevel, message string, attrs []typesPair) error {
	if h.Log != nil {
		h.Log(logLevels[level], message, each(attrs, func(p typesPair) Attr { return Attr(p) }))
	}
	return nil
}

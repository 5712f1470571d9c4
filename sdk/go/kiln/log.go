package kiln

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

func init() {
	if raw.InGuest {
		slog.SetDefault(slog.New(LogHandler(slog.LevelInfo)))
	}
}

// LogHandler returns a handler that sends records of at least the given level to the call's log. The
// default logger has one at [slog.LevelInfo]. Outside a call, records go to standard error.
//
// Values are sent as text, and groups become key prefixes: "request.id".
func LogHandler(level slog.Leveler) slog.Handler { return &logHandler{level: level} }

type logHandler struct {
	level  slog.Leveler
	prefix string
	attrs  []raw.TypesPair
}

func (h *logHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= h.level.Level()
}

func (h *logHandler) WithGroup(name string) slog.Handler {
	if name == "" {
		return h
	}
	return &logHandler{level: h.level, prefix: h.prefix + name + ".", attrs: h.attrs}
}

func (h *logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	pairs := slices.Clip(h.attrs)
	for _, attr := range attrs {
		pairs = appendAttr(pairs, h.prefix, attr)
	}
	return &logHandler{level: h.level, prefix: h.prefix, attrs: pairs}
}

func (h *logHandler) Handle(_ context.Context, record slog.Record) error {
	pairs := slices.Clip(h.attrs)
	for attr := range record.Attrs {
		pairs = appendAttr(pairs, h.prefix, attr)
	}
	if raw.LogWrite(logLevel(record.Level), guest.Text(record.Message), pairs) == nil {
		return nil
	}
	line := record.Level.String() + " " + record.Message
	for _, pair := range pairs {
		line += fmt.Sprintf(" %s=%q", pair.Key, pair.Value)
	}
	_, err := fmt.Fprintln(os.Stderr, line)
	return err
}

func appendAttr(pairs []raw.TypesPair, prefix string, attr slog.Attr) []raw.TypesPair {
	var text string
	switch value := attr.Value.Resolve(); {
	case value.Kind() == slog.KindGroup:
		if attr.Key != "" {
			prefix += attr.Key + "."
		}
		for _, member := range value.Group() {
			pairs = appendAttr(pairs, prefix, member)
		}
		return pairs
	case attr.Key == "" && value.Any() == nil:
		return pairs
	case value.Kind() == slog.KindTime:
		text = value.Time().Format(time.RFC3339Nano)
	default:
		text = value.String()
	}
	return append(pairs, raw.TypesPair{Key: guest.Text(prefix + attr.Key), Value: guest.Text(text)})
}

func logLevel(level slog.Level) raw.LogLevel {
	switch {
	case level < slog.LevelInfo:
		return raw.LogLevelDebug
	case level < slog.LevelWarn:
		return raw.LogLevelInfo
	case level < slog.LevelError:
		return raw.LogLevelWarn
	default:
		return raw.LogLevelError
	}
}

package telemetry

import (
	"context"
	"log/slog"

	"go.opentelemetry.io/contrib/bridges/otelslog"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/log"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"

	"github.com/kilnhost/kiln/plugins"
)

// Logger returns a logger that also exports what it logs, if logs are exported.
func (t *Telemetry) Logger(logger *slog.Logger) *slog.Logger {
	if t.logs == nil {
		return logger
	}
	exported := otelslog.NewHandler(hostScope, otelslog.WithLoggerProvider(t.logs), otelslog.WithVersion(t.config.Version))
	return slog.New(slog.NewMultiHandler(logger.Handler(), leveled{exported, logger.Handler()}))
}

// leveled gives a handler the level of another.
type leveled struct {
	slog.Handler
	like slog.Handler
}

func (h leveled) Enabled(ctx context.Context, level slog.Level) bool {
	return h.like.Enabled(ctx, level)
}
func (h leveled) WithAttrs(attrs []slog.Attr) slog.Handler {
	return leveled{h.Handler.WithAttrs(attrs), h.like}
}
func (h leveled) WithGroup(name string) slog.Handler {
	return leveled{h.Handler.WithGroup(name), h.like}
}

var severities = map[string]log.Severity{"debug": log.SeverityDebug, "info": log.SeverityInfo, "warn": log.SeverityWarn, "error": log.SeverityError}

// Logged exports an entry of a tenant's log, in the trace of ctx. It does not wait.
func (t *Telemetry) Logged(ctx context.Context, tenant string, entry plugins.LogEntry) {
	if t.logs == nil {
		return
	}
	var record log.Record
	record.SetTimestamp(entry.Time)
	record.SetSeverity(severities[entry.Level])
	record.SetSeverityText(entry.Level)
	record.SetBody(attribute.StringValue(entry.Message))
	record.AddAttributes(new(attrsUsed).take(entry.Attrs)...)
	record.AddAttributes(tenantKey.String(tenant), pluginKey.String(entry.Plugin), versionKey.Int(entry.Version), callIDKey.String(entry.Call))
	if entry.Request != "" {
		record.AddAttributes(requestKey.String(entry.Request))
	}
	if entry.Job != "" {
		record.AddAttributes(semconv.MessagingDestinationName(clip(entry.Queue, maxValueBytes)), semconv.MessagingMessageID(entry.Job))
	}
	t.guestLogger.Emit(context.WithoutCancel(ctx), record)
}

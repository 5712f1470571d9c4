package journal

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/kilnhost/kiln/internal/requestid"
	"github.com/kilnhost/kiln/plugins"
)

// The bounds of one call's log.
const (
	maxCallBytes = 256 << 10
	maxTextBytes = 16 << 10
	maxAttrs     = 64
)

// CallLog is the log of one call. One goroutine uses it.
type CallLog struct {
	journal *Journal
	// ctx has the call's trace.
	ctx     context.Context
	tenant  string
	origin  plugins.LogEntry
	bytes   int
	dropped int

	began time.Time

	Stdout, Stderr Lines
	// Trigger, Subject and Status say what the call was, as in GET, /orders and 200. A job's are in its origin.
	Trigger, Subject string
	Status           int
}

// Open starts the log of a call. Origin has the fields that all its entries share.
func (l *CallLog) Open(ctx context.Context, journal *Journal, tenant string, origin plugins.LogEntry) {
	origin.Request = requestid.From(ctx)
	if span := trace.SpanContextFromContext(ctx); span.IsSampled() {
		origin.Trace = span.TraceID().String()
	}
	*l = CallLog{ctx: ctx, journal: journal, tenant: tenant, origin: origin, began: time.Now()}
	l.Stdout = Lines{log: l, level: slog.LevelInfo}
	l.Stderr = Lines{log: l, level: slog.LevelWarn}
}

func (l *CallLog) full() bool { return l.bytes >= maxCallBytes }

// Log records an entry of the guest's, unless the call has used up its share.
func (l *CallLog) Log(level slog.Level, message string, attrs []plugins.LogAttr) {
	if l.full() {
		l.dropped++
		return
	}
	l.record(level, message, attrs)
}

// Close records unfinished lines, what was dropped, and the failure if there is one. These come
// through however much the guest has logged.
func (l *CallLog) Close(failure error) {
	l.Stdout.endLine()
	l.Stderr.endLine()
	if l.dropped > 0 {
		l.journal.Dropped(l.tenant, l.dropped)
		l.record(slog.LevelWarn, fmt.Sprintf("%d more log entries were dropped: a call may log %s",
			l.dropped, plugins.Size(maxCallBytes)), nil)
	}
	if failure != nil {
		l.record(slog.LevelError, "call failed: "+failure.Error(), nil)
	}
	if l.journal.Observe != nil {
		l.announce(failure)
	}
}

// CallLevel is the level of the entry in which an observer hears of a call.
const CallLevel = "call"

func (l *CallLog) announce(failure error) {
	entry, outcome := l.origin, "ok"
	if entry.Job != "" {
		l.Trigger, l.Subject = "job", entry.Queue+"/"+entry.Job
	}
	if failure != nil {
		outcome = "failed"
	} else if l.Status != 0 {
		outcome = fmt.Sprint(l.Status)
	}
	entry.Time, entry.Level = time.Now(), CallLevel
	entry.Message = fmt.Sprint(l.Trigger, " ", storable(l.Subject), " ", outcome, " in ", time.Since(l.began).Round(10*time.Microsecond))
	if l.Trigger != "" {
		l.journal.Observe(l.tenant, entry)
	}
}

func (l *CallLog) record(level slog.Level, message string, attrs []plugins.LogAttr) {
	entry := l.origin
	entry.Time, entry.Level, entry.Message = time.Now(), levelName(level), storable(message)
	for _, attr := range attrs[:min(len(attrs), maxAttrs)] {
		if l.bytes+size(&entry) >= maxCallBytes {
			break
		}
		entry.Attrs = append(entry.Attrs, plugins.LogAttr{Key: storable(attr.Key), Value: storable(attr.Value)})
	}
	l.bytes += size(&entry)
	l.journal.add(l.ctx, l.tenant, entry)
}

func levelName(level slog.Level) string {
	switch {
	case level >= slog.LevelError:
		return "error"
	case level >= slog.LevelWarn:
		return "warn"
	case level >= slog.LevelInfo:
		return "info"
	default:
		return "debug"
	}
}

// storable cuts text to its bound and replaces the bytes that a database's text type refuses.
func storable(text string) string {
	if len(text) > maxTextBytes {
		text = text[:maxTextBytes] + "…"
	}
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// Lines turns what a guest prints into an entry a line.
type Lines struct {
	log   *CallLog
	level slog.Level
	line  []byte
	head  []byte
}

// headBytes is how much of the start of a stream Head keeps.
const headBytes = 2 << 10

// Head returns the start of what was printed, where a dying program says why.
func (w *Lines) Head() string { return strings.TrimSpace(storable(string(w.head))) }

func (w *Lines) Write(p []byte) (int, error) {
	w.head = append(w.head, p[:min(len(p), headBytes-len(w.head))]...)
	for rest := p; len(rest) > 0; {
		if w.log.full() {
			w.log.dropped += bytes.Count(rest, []byte{'\n'})
			break
		}
		line, after, ended := bytes.Cut(rest, []byte{'\n'})
		w.line = append(w.line, line[:min(len(line), maxTextBytes+1-len(w.line))]...)
		if ended {
			w.log.Log(w.level, string(bytes.TrimSuffix(w.line, []byte{'\r'})), nil)
			w.line = w.line[:0]
		}
		rest = after
	}
	return len(p), nil
}

func (w *Lines) endLine() {
	if len(w.line) > 0 {
		w.log.Log(w.level, string(w.line), nil)
	}
}

package telemetry

import (
	"context"
	"slices"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
)

// The bounds of what a guest puts in a span, or in an exported log entry.
const maxNameBytes, maxValueBytes, maxAttrs, maxAttrsBytes = 128, 1024, 32, 4 << 10

// Attr is a named value of a guest's.
type Attr = plugins.LogAttr

// clip returns a bounded copy. One string that is not UTF-8 would make a collector refuse its whole batch.
func clip(text string, most int) string {
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), most)], ""))
}

// attrsUsed is what a guest has put in one span or entry.
type attrsUsed struct{ count, bytes int }

// take returns those of attrs that fit, and renames the keys that would pass for Kiln's own.
func (u *attrsUsed) take(attrs []Attr) (taken []attribute.KeyValue) {
	for _, attr := range attrs[:min(len(attrs), maxAttrs-u.count)] {
		key, value := clip(attr.Key, maxNameBytes), clip(attr.Value, maxValueBytes)
		if strings.HasPrefix(key, "kiln.") {
			key = "guest." + key
		}
		if size := len(key) + len(value); u.bytes+size <= maxAttrsBytes {
			taken, u.count, u.bytes = append(taken, attribute.String(key, value)), u.count+1, u.bytes+size
		}
	}
	return taken
}

// guestSpans has the spans that a guest has started. A span's handle is its index and 1.
type guestSpans struct {
	all []guestSpan
	// open has the handles of those that have not ended, oldest first.
	open []uint32
}

type guestSpan struct {
	trace.Span
	attrs attrsUsed
}

// Within returns the context of a host function, which belongs to the guest's newest open span.
func (c *Call) Within(ctx context.Context) context.Context {
	if c == nil || len(c.guests.open) == 0 {
		return ctx
	}
	return trace.ContextWithSpan(ctx, c.guests.all[c.guests.open[len(c.guests.open)-1]-1].Span)
}

func (c *Call) checkSpan(handle uint32) error {
	if handle != 0 && (c == nil || uint64(handle) > uint64(len(c.guests.all))) {
		return fault.New(fault.Invalid, "this call has started no span %d", handle)
	}
	return nil
}

// StartSpan starts a guest's span under another, or under the call if parent is 0. It returns 0 for a span
// that is not recorded. Like the other methods for guests, it may be called on nil.
func (c *Call) StartSpan(ctx context.Context, name string, parent uint32, attrs []Attr) (uint32, error) {
	if err := c.checkSpan(parent); err != nil || c == nil || c.span == nil || c.spansLeft.Add(-1) < 0 {
		return 0, err
	}
	above := c.span
	if parent != 0 {
		above = c.guests.all[parent-1].Span
	}
	var used attrsUsed
	given := used.take(attrs)
	_, span := c.t.guestTracer.Start(trace.ContextWithSpan(ctx, above), clip(name, maxNameBytes),
		trace.WithAttributes(tenantKey.String(c.origin.Tenant), pluginKey.String(c.origin.Plugin)), trace.WithAttributes(given...))
	c.guests.all = append(c.guests.all, guestSpan{span, used})
	handle := uint32(len(c.guests.all))
	c.guests.open = append(c.guests.open, handle)
	return handle, nil
}

// EndSpan ends a guest's span, if it is open.
func (c *Call) EndSpan(handle uint32, attrs []Attr, failure string) error {
	if err := c.checkSpan(handle); err != nil || handle == 0 {
		return err
	}
	place, open := slices.BinarySearch(c.guests.open, handle)
	if !open {
		return nil
	}
	c.guests.open = slices.Delete(c.guests.open, place, place+1)
	span := c.guests.all[handle-1]
	if span.SetAttributes(span.attrs.take(attrs)...); failure != "" {
		span.SetStatus(codes.Error, clip(failure, maxValueBytes))
	}
	span.End()
	return nil
}

// EndSpans ends the spans that a guest has left open.
func (c *Call) EndSpans() {
	if c == nil {
		return
	}
	for _, handle := range slices.Backward(c.guests.open) {
		span := c.guests.all[handle-1]
		span.SetAttributes(attribute.Bool("kiln.left_open", true))
		span.End()
	}
	c.guests = guestSpans{}
}

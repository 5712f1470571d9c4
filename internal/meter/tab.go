package meter

import "context"

// A tab reserves between these many bytes at a time, unless it needs more.
const smallestStep, largestStep = 16 << 10, 1 << 20

// Tab charges memory that grows by many small amounts. It reserves a little ahead, so that most additions
// need not ask the meter. It is not safe for concurrent use.
type Tab struct {
	meter          Meter
	used, reserved int64
}

// NewTab returns an empty tab on the context's meter.
func NewTab(ctx context.Context) *Tab { return &Tab{meter: From(ctx)} }

// Used returns the bytes that have been added and not removed.
func (t *Tab) Used() int64 { return t.used }

// Fits reports whether [Tab.Add] would take the bytes without asking the meter, and so without waiting.
func (t *Tab) Fits(bytes int64) bool { return t.used+bytes <= t.reserved }

// Add charges memory that is about to be allocated. It waits and fails as [Meter.Reserve] does.
func (t *Tab) Add(ctx context.Context, bytes int64) error {
	if !t.Fits(bytes) {
		step := min(max(t.reserved/4, smallestStep), largestStep)
		more := max(t.used+bytes-t.reserved, step)
		if err := t.meter.Reserve(ctx, more); err != nil {
			return err
		}
		t.reserved += more
	}
	t.used += bytes
	return nil
}

// Remove returns bytes to the meter, together with what was reserved ahead.
func (t *Tab) Remove(bytes int64) {
	t.used -= min(bytes, t.used)
	if t.reserved > t.used {
		t.meter.Release(t.reserved - t.used)
		t.reserved = t.used
	}
}

// Clear returns everything to the meter.
func (t *Tab) Clear() { t.Remove(t.used) }

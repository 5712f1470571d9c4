package driver

import (
	"context"
	"time"
)

// StreamScans look at many streams, of all tenants, in one query, so that idle ones cost no query each.
type StreamScans interface {
	// GroupMarks returns the first groups past a key, in the order of their keys. A stream that has no
	// group is listed as one with an empty name.
	GroupMarks(ctx context.Context, after GroupKey, limit int) ([]GroupMark, error)
	// StreamTails is ListStreams with what retention needs to know of each stream.
	StreamTails(ctx context.Context, from Key, limit int) ([]StreamTail, error)
}

// GroupKey names a group of a tenant's stream.
type GroupKey struct{ Tenant, Stream, Group string }

// GroupMark changes whenever a group may have gained work in the store.
type GroupMark struct {
	GroupKey
	StreamID int64
	// Appended is the sum of the ends of the stream's stored partitions.
	Appended int64
	// State is the [Group] as it is stored.
	State []byte
}

// StreamTail describes the oldest records that the store has of a stream.
type StreamTail struct {
	Stream Stream
	// Oldest is when the first of them was appended, and zero if there is none. Now is the store's clock.
	Oldest, Now time.Time
	// Bytes is the size of the largest partition.
	Bytes int64
}

// PastRetention reports whether TrimLog would find records that are too old or too many.
func (t *StreamTail) PastRetention() bool {
	age, bytes := t.Stream.Retention()
	return !t.Oldest.IsZero() && (t.Now.Sub(t.Oldest) > age || t.Bytes > bytes)
}

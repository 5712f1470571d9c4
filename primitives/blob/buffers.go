package blob

import (
	"context"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/chunks"
	"github.com/kilnhost/kiln/internal/meter"
)

const (
	// transferBytes is what any transfer takes: a connection's buffers, and its caller's.
	transferBytes = 128 << 10
	// bucketPartBytes is the buffer in which a part for S3 is gathered, with the one that it has outgrown.
	bucketPartBytes = 7 << 20
)

// buffers is the memory that a reader or a writer has been charged for.
type buffers struct{ reserved int64 }

func (b *buffers) growTo(ctx context.Context, bytes int64) error {
	if bytes <= b.reserved {
		return nil
	}
	if err := meter.From(ctx).Reserve(ctx, bytes-b.reserved); err != nil {
		return err
	}
	b.reserved = bytes
	return nil
}

func (b *buffers) free(ctx context.Context) {
	meter.From(ctx).Release(b.reserved)
	b.reserved = 0
}

// readerBytes is the most that a reader of an object holds.
func readerBytes(place string, size int64) int64 {
	if place == driver.PlaceStore {
		return min(size, transferBytes) + min(size, chunks.Size)
	}
	return transferBytes
}

// writerBytes is the most that a writer holds once it has been given so many bytes. It rises in a few steps.
func writerBytes(place string, size int64) int64 {
	switch {
	case size <= transferBytes/2:
		return transferBytes
	case size > chunks.Size && place == driver.PlaceBucket:
		return transferBytes + bucketPartBytes
	}
	// A chunk is held as it is gathered, and again as it is sent.
	return transferBytes + 2*chunks.Size
}

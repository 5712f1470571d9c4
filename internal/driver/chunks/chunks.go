// Package chunks keeps the bytes of blobs in the store itself.
package chunks

import (
	"context"
	"io"

	"github.com/kilnhost/kiln/internal/driver"
)

const (
	// Size is the length of every chunk but a content's last.
	Size = 512 << 10
	// deleteBatch bounds the chunks that one transaction deletes.
	deleteBatch = 64
)

// Bytes implements [driver.Bytes].
type Bytes struct{ Store driver.Blob }

// Create implements [driver.Bytes].
func (b Bytes) Create(ctx context.Context, content driver.Content) (driver.ContentWriter, error) {
	var offset int64
	return &writer{driver.Parts{Size: Size, Send: func(chunk []byte) error {
		err := b.Store.WriteChunk(ctx, content, offset, chunk)
		offset += int64(len(chunk))
		return driver.Definite(err)
	}}}, nil
}

type writer struct{ driver.Parts }

func (w *writer) Finish() error {
	if len(w.Rest) == 0 {
		return nil
	}
	return w.Send(w.Rest)
}

func (w *writer) Release() { w.Rest = nil }

// Open implements [driver.Bytes]. No connection is held between reads.
func (b Bytes) Open(ctx context.Context, content driver.Content, offset, length int64) (io.ReadCloser, error) {
	r := &reader{next: func() ([]byte, error) {
		chunk, err := b.Store.ReadChunk(ctx, content, offset)
		if offset += int64(len(chunk)); err == nil && len(chunk) == 0 {
			return nil, driver.ErrContentGone
		}
		return chunk, err
	}}
	return io.NopCloser(io.LimitReader(r, length)), nil
}

type reader struct {
	next  func() ([]byte, error)
	chunk []byte
}

func (r *reader) Read(p []byte) (n int, err error) {
	if len(r.chunk) == 0 {
		if r.chunk, err = r.next(); err != nil {
			return 0, err
		}
	}
	n = copy(p, r.chunk)
	r.chunk = r.chunk[n:]
	return n, nil
}

// Delete implements [driver.Bytes].
func (b Bytes) Delete(ctx context.Context, content driver.Content) error {
	for {
		if deleted, err := b.Store.DeleteChunks(ctx, content, deleteBatch); err != nil || deleted < deleteBatch {
			return driver.Definite(err)
		}
	}
}

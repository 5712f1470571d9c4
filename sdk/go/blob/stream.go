package blob

import (
	"context"
	"io"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// pieceSize is how much crosses to or from the host at once.
const pieceSize = 64 << 10

// Reader reads the object that was there when it was opened. It suits [net/http.ServeContent].
type Reader struct {
	Info Info

	ctx    context.Context
	handle uint32
	at     int64
	// ahead has been fetched, and starts at at.
	ahead []byte
}

// Open opens an object. An absent one is kiln.ErrNotFound. The end of the call closes the reader too.
func Open(ctx context.Context, key string) (*Reader, error) {
	opened, err := guest.Ask(ctx, func() (raw.BlobReader, error) { return raw.BlobOpen(key) })
	if err != nil {
		return nil, err
	}
	return &Reader{Info: infoOf(opened.Info), ctx: ctx, handle: opened.Handle}, nil
}

// Read implements [io.Reader]. It returns [io.EOF] only after the object's last byte.
func (r *Reader) Read(p []byte) (n int, err error) {
	if r.at >= r.Info.Size {
		return 0, io.EOF
	}
	if len(r.ahead) == 0 {
		if r.ahead, err = guest.Ask(r.ctx, func() ([]byte, error) { return raw.BlobRead(r.handle, r.at, pieceSize) }); err != nil {
			return 0, err
		}
	}
	n = copy(p, r.ahead)
	r.ahead, r.at = r.ahead[n:], r.at+int64(n)
	return n, nil
}

// Seek implements [io.Seeker].
func (r *Reader) Seek(offset int64, whence int) (int64, error) {
	switch whence {
	case io.SeekCurrent:
		offset += r.at
	case io.SeekEnd:
		offset += r.Info.Size
	}
	if offset < 0 {
		return r.at, &raw.Error{Code: "invalid", Message: "cannot seek to before the start"}
	}
	if offset != r.at {
		r.ahead, r.at = nil, offset
	}
	return r.at, nil
}

// Close frees the reader.
func (r *Reader) Close() error { return release(&r.handle) }

// release frees a handle once.
func release(handle *uint32) error {
	if *handle == 0 {
		return nil
	}
	defer func() { *handle = 0 }()
	return raw.BlobClose(*handle)
}

// Writer writes an object, which nobody sees until [Writer.Commit]. Closing it, or the end of the call,
// abandons what has not been committed.
type Writer struct {
	ctx    context.Context
	handle uint32
	piece  []byte
	err    error
}

// Create begins to write an object.
func Create(ctx context.Context, key string, options ...Option) (*Writer, error) {
	handle, err := guest.Ask(ctx, func() (uint32, error) { return raw.BlobCreate(apply(key, options).BlobTarget) })
	if err != nil {
		return nil, err
	}
	return &Writer{ctx: ctx, handle: handle}, nil
}

// Write implements [io.Writer]. Small writes are gathered. After a failure the writer only repeats it.
func (w *Writer) Write(p []byte) (n int, err error) {
	for n < len(p) && w.err == nil {
		more := min(len(p)-n, pieceSize-len(w.piece))
		w.piece = append(w.piece, p[n:n+more]...)
		if n += more; len(w.piece) == pieceSize {
			w.flush()
		}
	}
	return n, w.err
}

func (w *Writer) flush() {
	if w.err == nil && len(w.piece) > 0 {
		w.err = guest.Do(w.ctx, func() error { return raw.BlobWrite(w.handle, w.piece) })
		w.piece = w.piece[:0]
	}
}

// Commit makes the object visible, and closes the writer.
func (w *Writer) Commit() (Info, error) {
	defer w.Close()
	if w.flush(); w.err != nil {
		return Info{}, w.err
	}
	return written(w.ctx, func() (raw.BlobInfo, error) {
		defer func() { w.handle = 0 }()
		return raw.BlobCommit(w.handle)
	})
}

// Close abandons the object, unless it has been committed.
func (w *Writer) Close() error {
	w.err = &raw.Error{Code: "precondition", Message: "the upload has been committed or closed"}
	return release(&w.handle)
}

// Upload stores all that body has. If the body fails, nothing changes, and the error is the body's.
func Upload(ctx context.Context, key string, body io.Reader, options ...Option) (Info, error) {
	w, err := Create(ctx, key, options...)
	if err != nil {
		return Info{}, err
	}
	defer w.Close()
	if _, err := io.Copy(w, body); err != nil {
		return Info{}, err
	}
	return w.Commit()
}

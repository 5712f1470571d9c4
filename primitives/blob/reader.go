package blob

import (
	"context"
	"errors"
	"io"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// Reader reads the object that was there when it was opened. It is not safe for concurrent use.
type Reader struct {
	Info Info

	ctx     context.Context
	service *Service
	content driver.Content
	// start and size are the range that was opened, and at is the position in it.
	start, size, at int64
	// body is opened by the first read after a seek.
	body    io.ReadCloser
	buffers buffers
}

// Size returns the length of the range that was opened.
func (r *Reader) Size() int64 { return r.size }

// Read implements [io.Reader]. It returns [io.EOF] only after the last byte of the range.
func (r *Reader) Read(p []byte) (int, error) {
	if r.at >= r.size {
		return 0, io.EOF
	}
	if err := r.ctx.Err(); err != nil {
		return 0, fault.From(err)
	}
	if r.body == nil {
		bytes, err := r.service.bytesOf(r.content)
		if err != nil {
			return 0, err
		}
		if r.body, err = bytes.Open(r.ctx, r.content, r.start+r.at, r.size-r.at); err != nil {
			return 0, notAnEnd(err)
		}
	}
	n, err := r.body.Read(p[:min(int64(len(p)), r.size-r.at)])
	if r.at += int64(n); err == nil || r.at == r.size {
		return n, nil
	}
	r.disconnect()
	if err == io.EOF {
		return n, driver.ErrContentGone
	}
	return n, notAnEnd(err)
}

// notAnEnd keeps the EOF of a cut connection out of a failure's chain, where errors.Is would take it for
// the end of the object.
func notAnEnd(err error) error {
	if failure := fault.From(err); errors.Is(err, io.EOF) {
		return fault.Wrap(failure.Code, errors.New(failure.Cause.Error()), "%s", failure.Message)
	}
	return err
}

// Seek implements [io.Seeker], within the range that was opened.
func (r *Reader) Seek(offset int64, whence int) (int64, error) {
	switch whence {
	case io.SeekCurrent:
		offset += r.at
	case io.SeekEnd:
		offset += r.size
	}
	if offset < 0 {
		return r.at, fault.New(fault.Invalid, "cannot seek to %d, before the start", offset)
	}
	if offset != r.at {
		r.disconnect()
		r.at = offset
	}
	return r.at, nil
}

// Close frees the reader.
func (r *Reader) Close() error {
	r.buffers.free(r.ctx)
	r.disconnect()
	return nil
}

func (r *Reader) disconnect() {
	if r.body != nil {
		_ = r.body.Close() // Nothing was written.
		r.body = nil
	}
}

package blob

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/chunks"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// Writer writes an object, which nobody sees until [Writer.Commit]. It must be committed or closed, and
// is not safe for concurrent use.
type Writer struct {
	ctx    context.Context
	scope  scope.Scope
	draft  *draft
	most   int64
	digest hash.Hash
	// Storage is not touched before there is more than the first chunk, which draft.Body holds.
	content driver.ContentWriter
	// buffered says that the caller holds the body already, and counted that the writer is among its
	// tenant's uploads.
	buffered, counted bool
	buffers           buffers
	err               error
}

func (h *Handle) newWriter(ctx context.Context, request WriteRequest, most int64) (*Writer, error) {
	d, err := h.newDraft(ctx, request)
	if err != nil {
		return nil, err
	}
	return &Writer{ctx: ctx, scope: h.scope, draft: d, most: most, digest: sha256.New()}, nil
}

// Write implements [io.Writer]. After a failure the writer only repeats it.
func (w *Writer) Write(p []byte) (int, error) {
	if w.err == nil {
		w.err = w.write(p)
	}
	if w.err != nil {
		return 0, w.err
	}
	return len(p), nil
}

func (w *Writer) write(p []byte) error {
	d := w.draft
	if d.Size += int64(len(p)); d.Size > w.most {
		return fault.New(fault.Limit, "the body is over the limit of %d bytes", w.most)
	}
	if err := w.ctx.Err(); err != nil {
		return fault.From(err)
	}
	if err := d.reserve(w.ctx, int64(len(p))); err != nil {
		return err
	}
	if err := w.buffers.growTo(w.ctx, writerBytes(d.Place, d.Size)); err != nil {
		return err
	}
	w.digest.Write(p)
	if d.Size <= chunks.Size {
		d.Body = append(d.Body, p...)
		return nil
	}
	if !w.buffered && !w.counted {
		if err := d.service.countUpload(d.Tenant, 1); err != nil {
			return err
		}
		w.counted = true
	}
	if err := w.ready(); err != nil {
		return err
	}
	_, err := w.content.Write(p)
	return err
}

// ready makes sure that there is a content to write to, and that its lease holds.
func (w *Writer) ready() (err error) {
	d := w.draft
	if w.content != nil {
		return d.renew(w.ctx)
	}
	if err := d.lease(w.ctx); err != nil {
		return err
	}
	if w.content, err = d.service.places[d.Place].Create(w.ctx, d.Content); err != nil {
		return err
	}
	_, err = w.content.Write(d.Body)
	d.Body = nil
	return err
}

// Commit makes the object visible, and closes the writer.
func (w *Writer) Commit() (Info, error) {
	return scope.Call(w.ctx, w.scope, "blob.commit", func(context.Context) (Info, error) { return w.commit() })
}

func (w *Writer) commit() (Info, error) {
	defer w.Close()
	if w.err != nil {
		return Info{}, w.err
	}
	d, digest := w.draft, hex.EncodeToString(w.digest.Sum(nil))
	if d.SHA256 != "" && d.SHA256 != digest {
		return Info{}, fault.New(fault.Invalid, "the body's SHA-256 is %s, and not the sha256 that was given; nothing was stored", digest)
	}
	d.SHA256 = digest
	if d.Inline = w.content == nil && d.Place == driver.PlaceStore; !d.Inline {
		if err := w.ready(); err != nil {
			return Info{}, err
		}
		if err := w.content.Finish(); err != nil {
			return Info{}, err
		}
	}
	return d.commit(w.ctx)
}

var errWriterClosed = fault.New(fault.Precondition, "the upload has been committed or closed")

// Close abandons the object, unless it has been committed.
func (w *Writer) Close() error {
	if w.content != nil {
		w.content.Release()
	}
	if w.counted {
		_ = w.draft.service.countUpload(w.draft.Tenant, -1) // Only a rise is refused.
	}
	w.buffers.free(w.ctx)
	w.draft.abandon(w.ctx)
	w.content, w.counted, w.draft.Body, w.err = nil, false, nil, errWriterClosed
	return nil
}

// countUpload bounds the buffers that one tenant's streams hold.
func (s *Service) countUpload(tenant string, change int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.uploads[tenant]+change > s.limits.Uploads {
		err := fault.New(fault.Throttled, "%d large uploads of this tenant are under way on this host, which is the limit; send fewer at once", s.limits.Uploads)
		err.RetryAfter = time.Second
		return err
	}
	if s.uploads[tenant] += change; s.uploads[tenant] == 0 {
		delete(s.uploads, tenant)
	}
	return nil
}

package blob

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// Conditions are decided when a write commits. One that does not hold is fault.Precondition.
type Conditions struct {
	IfAbsent bool   `json:"if_absent,omitempty" doc:"Write only if the object does not exist."`
	IfMatch  string `json:"if_match,omitempty" doc:"Write only if the object exists and has this ETag."`
}

// WriteRequest describes an object that is about to be written.
type WriteRequest struct {
	Key string `json:"key"`
	Attributes
	Conditions
	SHA256 string `json:"sha256,omitempty" doc:"In hex. A body with another digest is refused."`
}

func (h *Handle) checkWrite(r WriteRequest) error {
	if digest, err := hex.DecodeString(r.SHA256); r.SHA256 != "" && (err != nil || len(digest) != 32) {
		return fault.New(fault.Invalid, "sha256 must be 64 hex digits")
	}
	if r.IfAbsent && r.IfMatch != "" {
		return fault.New(fault.Invalid, "if_absent and if_match can never both hold; give one at most")
	}
	return cmp.Or(h.checkKey("key", r.Key), scope.Text("if_match", r.IfMatch, 128), r.check())
}

// commitOf describes the commit of a content whose size and digest are yet to be filled in.
func (h *Handle) commitOf(r WriteRequest) driver.ObjectCommit {
	attributes, _ := json.Marshal(r.Attributes) // Strings always encode.
	return driver.ObjectCommit{
		Object:   driver.Object{Key: r.Key, Content: h.newContent(), SHA256: strings.ToLower(r.SHA256), Attributes: attributes},
		IfAbsent: r.IfAbsent, IfMatch: r.IfMatch, Grace: h.service.limits.Grace,
	}
}

// PutRequest stores a body that is in memory.
type PutRequest struct {
	WriteRequest
	Body wire.Bytes `json:"body"`
}

// Put stores an object of up to [Limits.BufferBytes].
func (h *Handle) Put(ctx context.Context, request PutRequest) (Info, error) {
	return scope.Call(ctx, h.scope, "blob.put", func(ctx context.Context) (Info, error) {
		if err := cmp.Or(h.checkWrite(request.WriteRequest), scope.Size("body", len(request.Body), h.service.limits.BufferBytes)); err != nil {
			return Info{}, err
		}
		w, err := h.newWriter(ctx, request.WriteRequest, h.service.limits.ObjectBytes)
		if err != nil {
			return Info{}, err
		}
		w.buffered = true
		_, _ = w.Write(request.Body) // Commit reports it.
		return w.commit()
	})
}

// Create begins to write an object as a stream. The context bounds all of the writing.
func (h *Handle) Create(ctx context.Context, request WriteRequest) (*Writer, error) {
	return scope.Call(ctx, h.scope, "blob.create", func(ctx context.Context) (*Writer, error) {
		if err := h.checkWrite(request); err != nil {
			return nil, err
		}
		return h.newWriter(ctx, request, h.service.limits.ObjectBytes)
	})
}

// Upload stores all that body has. Size is its length, or -1 if that is not known. If the body fails, or
// has another length, nothing changes.
func (h *Handle) Upload(ctx context.Context, request WriteRequest, body io.Reader, size int64) (Info, error) {
	return scope.Call(ctx, h.scope, "blob.upload", func(ctx context.Context) (Info, error) {
		return h.upload(ctx, request, body, size, h.service.limits.ObjectBytes)
	})
}

func (h *Handle) upload(ctx context.Context, request WriteRequest, body io.Reader, size, most int64) (Info, error) {
	if err := cmp.Or(h.checkWrite(request), checkBytes("the body", max(size, 0), most)); err != nil {
		return Info{}, err
	}
	if err := h.checkRoom(ctx, size); err != nil {
		return Info{}, err
	}
	w, err := h.newWriter(ctx, request, most)
	if err != nil {
		return Info{}, err
	}
	defer w.Close()
	copied, err := io.Copy(w, body)
	if _, known := errors.AsType[*fault.Error](err); known {
		return Info{}, err
	}
	switch {
	case err != nil:
		return Info{}, fault.Wrap(fault.Invalid, err, "the body broke off after %d bytes; nothing was stored", copied)
	case size >= 0 && copied != size:
		return Info{}, fault.New(fault.Invalid, "the body has %d bytes, and not the %d that were declared; nothing was stored", copied, size)
	}
	return w.commit()
}

// checkRoom refuses a body of a declared size before it is sent, if the tenant has no room for it now. It holds
// none of that room, or an uploader could take all of it without sending a byte.
func (h *Handle) checkRoom(ctx context.Context, size int64) error {
	if size <= 0 {
		return nil
	}
	probe := h.scope.Reserve()
	defer probe.End(false)
	return probe.Add(ctx, admission.Growth{Bytes: size, Uploaded: h.completing})
}

// Delete removes an object. It does not say whether there was one.
func (h *Handle) Delete(ctx context.Context, key string) error {
	return scope.Do(ctx, h.scope, "blob.delete", func(ctx context.Context) error {
		if err := h.checkKey("key", key); err != nil {
			return err
		}
		return h.service.store.DeleteObject(ctx, driver.Key{Tenant: h.scope.Tenant, Name: key}, h.service.limits.Grace)
	})
}

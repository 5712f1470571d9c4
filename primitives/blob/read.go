package blob

import (
	"cmp"
	"context"
	"io"
	"math"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// HeadResult is the answer of [Handle.Head].
type HeadResult struct {
	Found bool `json:"found" doc:"Whether the object exists."`
	Info  Info `json:"info,omitzero"`
}

// Head describes an object without reading its bytes.
func (h *Handle) Head(ctx context.Context, key string) (HeadResult, error) {
	return scope.Call(ctx, h.scope, "blob.head", func(ctx context.Context) (HeadResult, error) {
		object, err := h.find(ctx, "key", key)
		if object == nil {
			return HeadResult{}, err
		}
		info, err := infoOf(*object)
		return HeadResult{true, info}, err
	})
}

// find returns nil for a miss.
func (h *Handle) find(ctx context.Context, field, key string) (*driver.Object, error) {
	if err := h.checkKey(field, key); err != nil {
		return nil, err
	}
	return h.service.store.ReadObject(ctx, driver.Key{Tenant: h.scope.Tenant, Name: key})
}

func notFound(key string) error { return fault.New(fault.NotFound, "there is no object %.200q", key) }

// ReadRequest names an object, or a range of it.
type ReadRequest struct {
	Key    string `json:"key"`
	Offset int64  `json:"offset,omitempty" doc:"The first byte to read. It may not be past the object's size."`
	Length int64  `json:"length,omitempty" doc:"The most bytes to read. The default is all the rest."`
}

// GetResult is the answer of [Handle.Get].
type GetResult struct {
	HeadResult
	Body wire.Bytes `json:"body,omitzero"`
}

// Get reads an object, or a range of it, into memory. More than [Limits.BufferBytes] is fault.Limit.
func (h *Handle) Get(ctx context.Context, request ReadRequest) (GetResult, error) {
	return scope.Call(ctx, h.scope, "blob.get", func(ctx context.Context) (GetResult, error) {
		r, err := h.open(ctx, request)
		if r == nil {
			return GetResult{}, err
		}
		defer r.Close()
		if most := int64(h.service.limits.BufferBytes); r.size > most {
			return GetResult{}, fault.New(fault.Limit, "the body is %d bytes; the limit for one get is %d, so read a range or a stream", r.size, most)
		}
		if err := meter.From(ctx).ReserveResult(ctx, r.size); err != nil {
			return GetResult{}, err
		}
		body := make([]byte, r.size)
		_, err = io.ReadFull(r, body)
		return GetResult{HeadResult{true, r.Info}, body}, err
	})
}

// Open reads an object, or a range of it, as a stream. The context bounds all of the reading. An absent
// object is fault.NotFound.
func (h *Handle) Open(ctx context.Context, request ReadRequest) (*Reader, error) {
	return scope.Call(ctx, h.scope, "blob.open", func(ctx context.Context) (*Reader, error) {
		r, err := h.open(ctx, request)
		if r == nil && err == nil {
			return nil, notFound(request.Key)
		}
		return r, err
	})
}

// open returns nil for a miss.
func (h *Handle) open(ctx context.Context, request ReadRequest) (*Reader, error) {
	if err := cmp.Or(checkBytes("offset", request.Offset, math.MaxInt64), checkBytes("length", request.Length, math.MaxInt64)); err != nil {
		return nil, err
	}
	object, err := h.find(ctx, "key", request.Key)
	if object == nil {
		return nil, err
	}
	if request.Offset > object.Size {
		return nil, fault.New(fault.Invalid, "offset is %d; the object has %d bytes", request.Offset, object.Size)
	}
	r := &Reader{ctx: ctx, service: h.service, content: object.Content, start: request.Offset}
	r.size = min(cmp.Or(request.Length, math.MaxInt64), object.Size-request.Offset)
	if r.Info, err = infoOf(*object); err != nil {
		return nil, err
	}
	if err := r.buffers.growTo(ctx, readerBytes(r.content.Place, object.Size)); err != nil {
		return nil, err
	}
	return r, nil
}

// ListRequest asks for a page of objects.
type ListRequest struct {
	Prefix string `json:"prefix,omitempty" doc:"Only keys that begin with this. No character is special."`
	Limit  int    `json:"limit,omitempty" doc:"The most objects in the page: 100 unless given, 1,000 at most."`
	Cursor string `json:"cursor,omitempty" doc:"From the page before."`
}

// ListResult is a page of objects.
type ListResult struct {
	Objects []Summary `json:"objects"`
	Cursor  string    `json:"cursor,omitempty" doc:"Asks for the next page. Absent at the end."`
}

// List returns objects in the order of their keys' bytes. The pages are not one snapshot.
func (h *Handle) List(ctx context.Context, request ListRequest) (ListResult, error) {
	return scope.Call(ctx, h.scope, "blob.list", func(ctx context.Context) (result ListResult, err error) {
		page, err := h.scope.Page(request.Cursor, request.Limit, "blob", request.Prefix)
		if err = cmp.Or(scope.Text("prefix", request.Prefix, h.service.limits.KeyBytes), err); err != nil {
			return result, err
		}
		found, err := h.service.store.ListObjects(ctx, h.scope.Tenant, page.Under(request.Prefix, maxKeyBytes))
		found, result.Cursor = scope.Cut(page, found, func(o driver.Object) string { return o.Key })
		result.Objects = make([]Summary, len(found))
		for i, object := range found {
			result.Objects[i] = summaryOf(object)
		}
		return result, err
	})
}

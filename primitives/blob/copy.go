package blob

import (
	"cmp"
	"context"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// CopyRequest copies an object. Its conditions are those of the copy's key.
type CopyRequest struct {
	From       string      `json:"from"`
	To         string      `json:"to"`
	Attributes *Attributes `json:"attributes,omitempty" doc:"Replaces all of the source's attributes."`
	Conditions
}

// Copy writes a new object with the bytes of another, which may have the same key. An absent source is
// fault.NotFound.
func (h *Handle) Copy(ctx context.Context, request CopyRequest) (Info, error) {
	return scope.Call(ctx, h.scope, "blob.copy", func(ctx context.Context) (Info, error) {
		write := WriteRequest{Key: request.To, Conditions: request.Conditions, Attributes: *cmp.Or(request.Attributes, &Attributes{})}
		if err := cmp.Or(h.checkKey("from", request.From), h.checkKey("to", request.To), h.checkWrite(write)); err != nil {
			return Info{}, err
		}
		source, err := h.open(ctx, ReadRequest{Key: request.From})
		if source == nil {
			return Info{}, cmp.Or(err, notFound(request.From))
		}
		defer source.Close()
		if write.SHA256 = source.Info.SHA256; request.Attributes == nil {
			write.Attributes = source.Info.Attributes
		}
		most := h.service.limits.ObjectBytes
		if provider, ok := h.service.places[source.content.Place].(driver.Provider); ok && source.size <= min(most, driver.MaxProviderCopy) {
			return h.copyWithin(ctx, provider, source.content, source.size, write, most)
		}
		return h.upload(ctx, write, source, source.size, most)
	})
}

// copyWithin has the provider copy a content, and trusts the request's digest. The copy may have another
// size than the one given, since the source of a native upload can change at any time.
func (h *Handle) copyWithin(ctx context.Context, provider driver.Provider, from driver.Content, size int64,
	request WriteRequest, most int64,
) (Info, error) {
	d, err := h.newDraft(ctx, request)
	if err != nil {
		return Info{}, err
	}
	defer d.abandon(ctx)
	if err := d.reserve(ctx, size); err != nil {
		return Info{}, err
	}
	if err := d.lease(ctx); err != nil {
		return Info{}, err
	}
	if err := provider.Copy(ctx, from, d.Content); err != nil {
		return Info{}, err
	}
	d.Size, err = provider.Size(ctx, d.Content)
	if err := cmp.Or(err, checkBytes("the body", d.Size, most)); err != nil {
		return Info{}, err
	}
	if d.Size > size {
		if err := d.reserve(ctx, d.Size-size); err != nil {
			return Info{}, err
		}
	}
	return d.commit(ctx)
}

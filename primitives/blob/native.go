package blob

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

const nativePurpose = "blob native upload"

func (h *Handle) provider() (driver.Provider, error) {
	if provider, ok := h.service.places[h.service.place].(driver.Provider); ok {
		return provider, nil
	}
	return nil, fault.New(fault.NotConfigured, "native URLs need --blobs s3://BUCKET; without native, Kiln serves its own")
}

func (h *Handle) nativeDownload(ctx context.Context, key string, ttl time.Duration) (Presigned, error) {
	provider, err := h.provider()
	if err != nil {
		return Presigned{}, err
	}
	r, err := h.open(ctx, ReadRequest{Key: key})
	if r == nil {
		return Presigned{}, cmp.Or(err, notFound(key))
	}
	if r.content.Place != h.service.place {
		return Presigned{}, fault.New(fault.Precondition, "the object is not in S3; copy it onto itself to move it there")
	}
	expires := time.Now().Add(ttl).Truncate(time.Second).UTC()
	url, err := provider.PresignGet(ctx, r.content, ttl, r.Info.ContentType, r.Info.CacheControl, r.Info.ContentDisposition)
	return Presigned{URL: url, Method: http.MethodGet, ExpiresAt: expires}, err
}

// nativeUpload signs a content that is never committed itself, because its URL goes on working after the
// completion and would let the bearer change an object's bytes. It is swept once nobody can write to it.
func (h *Handle) nativeUpload(ctx context.Context, grant Grant, ttl time.Duration) (Presigned, error) {
	provider, err := h.provider()
	if err != nil {
		return Presigned{}, err
	}
	if err := scope.Admit(ctx, admission.Rows(1, 0)); err != nil {
		return Presigned{}, err
	}
	s, staged := h.service, h.newContent()
	staged.ID = driver.NativePrefix + staged.ID
	if err := s.store.LeaseContent(ctx, staged, ttl+2*s.limits.Lease); err != nil {
		return Presigned{}, driver.Definite(err)
	}
	grant.Staged = staged.ID
	presigned := Presigned{Method: http.MethodPut, ExpiresAt: time.Now().Add(ttl).Truncate(time.Second).UTC()}
	if presigned.URL, err = provider.PresignPut(ctx, staged, ttl); err != nil {
		return Presigned{}, err
	}
	presigned.Upload, err = s.env.Signer.Sign(nativePurpose, h.scope.Tenant, s.env.Clock().Add(ttl+s.limits.Lease), grant)
	return presigned, err
}

// CompleteRequest names a native upload.
type CompleteRequest struct {
	Upload string `json:"upload" doc:"From the answer that had the URL."`
}

// CompleteUpload makes visible what was sent to a native URL, and is where its size, digest and conditions
// are checked. It works until one [Limits.Lease] after the URL has expired.
func (h *Handle) CompleteUpload(ctx context.Context, request CompleteRequest) (Info, error) {
	return scope.Call(ctx, h.scope, "blob.complete_upload", func(ctx context.Context) (Info, error) {
		provider, err := h.provider()
		if err != nil {
			return Info{}, err
		}
		var grant Grant
		if tenant, _, err := h.service.env.Signer.Verify(nativePurpose, request.Upload, &grant); err != nil || tenant != h.scope.Tenant {
			return Info{}, fault.New(fault.Denied, "upload is not from a native URL of this tenant, or has expired; ask for a new URL")
		}
		staged := driver.Content{Tenant: h.scope.Tenant, Place: h.service.place, ID: grant.Staged}
		size, err := provider.Size(ctx, staged)
		if errors.Is(err, driver.ErrContentGone) {
			return Info{}, fault.New(fault.Precondition, "nothing has been sent to the upload's URL, or it has been completed already, "+
				"or it was deleted because the tenant's quota of stored bytes had no room for it")
		}
		if err := cmp.Or(err, checkBytes("the body", size, h.most(grant))); err != nil {
			return Info{}, err
		}
		var info Info
		completing := &Handle{service: h.service, scope: h.scope, completing: true}
		if grant.SHA256 == "" && size <= driver.MaxProviderCopy {
			info, err = completing.copyWithin(ctx, provider, staged, size, grant.WriteRequest, h.most(grant))
		} else {
			body := &Reader{ctx: ctx, service: h.service, content: staged, size: size}
			defer body.Close()
			info, err = completing.upload(ctx, grant.WriteRequest, body, size, h.most(grant))
		}
		if err == nil {
			_ = provider.Delete(ctx, staged) // If this fails, a sweep does it.
		}
		return info, err
	})
}

package blob

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"time"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// MaxPresign is the longest that a presigned URL lasts.
const MaxPresign = 7 * 24 * time.Hour

const (
	defaultPresign = wire.Duration(15 * time.Minute)
	// gatewayPath is followed by a token.
	gatewayPath = "/_kiln/blob/"
	urlPurpose  = "blob url"
	// maxTokenBytes leaves room for other headers within what the gateway reads of a request's head.
	maxTokenBytes = 32 << 10
)

// PresignDownloadRequest asks for a URL from which an object can be read.
type PresignDownloadRequest struct {
	Key    string        `json:"key"`
	TTL    wire.Duration `json:"ttl,omitempty" pattern:"[1-9]|^[a-z]" patternDescription:"more than zero, or left out" doc:"How long the URL works: 15 minutes unless given, 7 days at most."`
	Native bool          `json:"native,omitempty" doc:"Have S3 serve it. The URL is then for the object as it is now."`
}

// PresignUploadRequest asks for a URL to which an object can be written.
type PresignUploadRequest struct {
	WriteRequest
	TTL      wire.Duration `json:"ttl,omitempty" pattern:"[1-9]|^[a-z]" patternDescription:"more than zero, or left out" doc:"How long the URL works: 15 minutes unless given, 7 days at most."`
	MaxBytes int64         `json:"max_bytes,omitempty" doc:"The largest body to accept. The default is the operator's limit."`
	Native   bool          `json:"native,omitempty" doc:"Have S3 take it. The upload must then be completed."`
}

// Presigned is a bearer credential for one key and method.
type Presigned struct {
	URL       string    `json:"url"`
	Method    string    `json:"method" enum:"GET,PUT"`
	ExpiresAt time.Time `json:"expires_at"`
	Upload    string    `json:"upload,omitempty" doc:"Completes a native upload."`
}

// Grant is what a signed token allows. It is for Kiln's own gateway, and no part of the compatible API.
type Grant struct {
	Tenant string `json:"-"`
	Method string `json:"method"`
	WriteRequest
	MaxBytes int64 `json:"max,omitempty"`
	// Staged is the content to which a native upload goes.
	Staged string `json:"staged,omitempty"`
}

// Verify reads the token at the end of one of Kiln's own URLs, without touching the store.
func (s *Service) Verify(token string) (grant Grant, err error) {
	tenant, _, err := s.env.Signer.Verify(urlPurpose, token, &grant)
	grant.Tenant = tenant
	return grant, err
}

// PresignDownload returns a URL for GET and HEAD. Kiln's own serves whatever the key has at that time. A
// native one needs the object to exist, and to be in S3.
func (h *Handle) PresignDownload(ctx context.Context, request PresignDownloadRequest) (Presigned, error) {
	return scope.Call(ctx, h.scope, "blob.presign_download", func(ctx context.Context) (Presigned, error) {
		ttl, err := checkTTL(request.TTL, request.Native)
		if err = cmp.Or(h.checkKey("key", request.Key), err); err != nil {
			return Presigned{}, err
		}
		if request.Native {
			return h.nativeDownload(ctx, request.Key, ttl)
		}
		return h.presign(Grant{Method: http.MethodGet, WriteRequest: WriteRequest{Key: request.Key}}, ttl)
	})
}

// PresignUpload returns a URL for PUT. It can be used again until it expires, unless the request has a
// condition. Without a content type, Kiln's own URL stores the uploader's.
func (h *Handle) PresignUpload(ctx context.Context, request PresignUploadRequest) (Presigned, error) {
	return scope.Call(ctx, h.scope, "blob.presign_upload", func(ctx context.Context) (Presigned, error) {
		ttl, err := checkTTL(request.TTL, request.Native)
		if err = cmp.Or(h.checkWrite(request.WriteRequest), checkBytes("max_bytes", request.MaxBytes, h.service.limits.ObjectBytes), err); err != nil {
			return Presigned{}, err
		}
		grant := Grant{Method: http.MethodPut, WriteRequest: request.WriteRequest, MaxBytes: request.MaxBytes}
		if request.Native {
			return h.nativeUpload(ctx, grant, ttl)
		}
		// Kiln's own URL stores nothing until it is used.
		if err := scope.Admit(ctx, admission.Growth{}); err != nil {
			return Presigned{}, err
		}
		return h.presign(grant, ttl)
	})
}

func checkTTL(ttl wire.Duration, native bool) (time.Duration, error) {
	ttl = cmp.Or(ttl, defaultPresign)
	err := scope.Lifetime("ttl", ttl, MaxPresign)
	if err != nil || !native {
		return ttl.Std(), err
	}
	if ttl.Std() < time.Second {
		return 0, fault.New(fault.Invalid, "ttl is %s; a native URL lasts at least 1s", ttl)
	}
	return ttl.Std().Truncate(time.Second), nil
}

func (h *Handle) presign(grant Grant, ttl time.Duration) (Presigned, error) {
	env := h.service.env
	if env.PublicURL == "" {
		return Presigned{}, fault.New(fault.NotConfigured, "a presigned URL needs the gateway's address; set PublicURL in the backend's config")
	}
	expires := env.Clock().Add(ttl).Truncate(time.Millisecond).UTC()
	token, err := env.Signer.Sign(urlPurpose, h.scope.Tenant, expires, grant)
	return Presigned{URL: env.PublicURL + gatewayPath + token, Method: grant.Method, ExpiresAt: expires},
		cmp.Or(err, scope.Size("the URL, which holds the key and the attributes,", len(token), maxTokenBytes))
}

// Redeem is [Handle.Upload] under a grant. It is for Kiln's own gateway, and no part of the compatible API.
func (h *Handle) Redeem(ctx context.Context, grant Grant, body io.Reader, size int64) (Info, error) {
	return scope.Call(ctx, h.scope, "blob.upload", func(ctx context.Context) (Info, error) {
		return h.upload(ctx, grant.WriteRequest, body, size, h.most(grant))
	})
}

// most is the largest body that a grant allows.
func (h *Handle) most(grant Grant) int64 {
	return min(cmp.Or(grant.MaxBytes, maxObjectBytes), h.service.limits.ObjectBytes)
}

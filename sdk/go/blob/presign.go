package blob

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// Presigned is a bearer credential for one key and method.
type Presigned struct {
	URL       string
	ExpiresAt time.Time
	// Upload is for [CompleteUpload], after a [Native] upload.
	Upload string
}

// PresignDownload returns a URL for GET and HEAD, which works for up to 7 days. A ttl of 0 is 15 minutes.
// The only option that applies is [Native].
func PresignDownload(ctx context.Context, key string, ttl time.Duration, options ...Option) (Presigned, error) {
	p, err := guest.Ask(ctx, func() (raw.BlobPresigned, error) {
		return raw.BlobPresignDownload(key, ttl, apply(key, options).native)
	})
	return Presigned(p), err
}

// PresignUpload returns a URL for PUT. The options apply to what is sent to it.
func PresignUpload(ctx context.Context, key string, ttl time.Duration, options ...Option) (Presigned, error) {
	o := apply(key, options)
	p, err := guest.Ask(ctx, func() (raw.BlobPresigned, error) {
		return raw.BlobPresignUpload(o.BlobTarget, ttl, o.maxBytes, o.native)
	})
	return Presigned(p), err
}

// CompleteUpload checks what was sent to a [Native] URL, and makes it visible.
func CompleteUpload(ctx context.Context, upload string) (Info, error) {
	return written(ctx, func() (raw.BlobInfo, error) { return raw.BlobCompleteUpload(upload) })
}

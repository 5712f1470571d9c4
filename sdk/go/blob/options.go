package blob

import "github.com/kilnhost/kiln/sdk/go/internal/raw"

// Option adjusts a write or a presigned URL.
type Option func(*options)

type options struct {
	raw.BlobTarget
	hasAttributes, native bool
	maxBytes              int64
}

func apply(key string, all []Option) (o options) {
	o.Key = key
	for _, option := range all {
		option(&o)
	}
	return o
}

// ContentType sets an object's media type.
func ContentType(value string) Option {
	return func(o *options) { o.Attributes.ContentType, o.hasAttributes = value, true }
}

// CacheControl sets the Cache-Control header of an object's downloads.
func CacheControl(value string) Option {
	return func(o *options) { o.Attributes.CacheControl, o.hasAttributes = value, true }
}

// ContentDisposition sets the Content-Disposition header of an object's downloads.
func ContentDisposition(value string) Option {
	return func(o *options) { o.Attributes.ContentDisposition, o.hasAttributes = value, true }
}

// Metadata stores text beside an object, up to 4 KiB in all.
func Metadata(metadata map[string]string) Option {
	return func(o *options) { o.Attributes.Metadata, o.hasAttributes = raw.Pairs(metadata), true }
}

// SHA256 refuses a body that has another digest, given in hex.
func SHA256(digest string) Option { return func(o *options) { o.SHA256 = digest } }

// IfAbsent makes a write fail with kiln.ErrPrecondition if the object exists.
func IfAbsent() Option { return func(o *options) { o.Conditions.IfAbsent = true } }

// IfMatch makes a write fail with kiln.ErrPrecondition unless the object has the ETag. The empty ETag,
// which [Head] gives for a miss, is [IfAbsent].
func IfMatch(etag string) Option {
	if etag == "" {
		return IfAbsent()
	}
	return func(o *options) { o.Conditions.IfMatch = etag }
}

// MaxBytes bounds the body that a URL from [PresignUpload] takes.
func MaxBytes(size int64) Option { return func(o *options) { o.maxBytes = size } }

// Native makes a presigned URL S3's own. Without S3 it is kiln.ErrNotConfigured.
func Native() Option { return func(o *options) { o.native = true } }

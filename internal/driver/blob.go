package driver

import (
	"context"
	"io"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
)

// Blob stores what is known of objects, and the bytes of those that are kept in the store.
//
// An object points at a content: bytes under a name that is used once. A content at which no object
// points is loose. It is an upload under a lease, or has been replaced and is in its grace period.
type Blob interface {
	// ReadObject returns nil if there is no such object.
	ReadObject(ctx context.Context, key Key) (*Object, error)
	// ListObjects returns the first objects of a range, in order, without their attributes.
	ListObjects(ctx context.Context, tenant string, scan KeyRange) ([]Object, error)
	// CommitObject points a key at a content, if rules.CheckObject allows, and makes the one that it
	// replaces loose. It fails with [ErrLeaseLost] if the content is not leased. It returns the time.
	CommitObject(ctx context.Context, commit ObjectCommit) (time.Time, error)
	// DeleteObject removes an object, if there is one, and makes its content loose.
	DeleteObject(ctx context.Context, key Key, grace time.Duration) error

	// LeaseContent registers an upload before any of its bytes are written.
	LeaseContent(ctx context.Context, content Content, lease time.Duration) error
	// RenewContent extends a lease, or fails with [ErrLeaseLost] if the content is condemned or gone.
	RenewContent(ctx context.Context, content Content, lease time.Duration) error
	// AbandonContent condemns a content that was never committed, and makes it due at once.
	AbandonContent(ctx context.Context, content Content) error
	// CondemnContents returns at most limit loose contents in the places that are due. They can no longer
	// be renewed or committed, and are due again after retry unless they have been forgotten.
	CondemnContents(ctx context.Context, places []string, limit int, retry time.Duration) ([]Content, error)
	// ForgetContents drops condemned contents, whose bytes have been deleted.
	ForgetContents(ctx context.Context, contents []Content) error
	// CutGrace ends the grace period of a tenant's replaced and deleted contents, all but the newest that fit in keep bytes.
	CutGrace(ctx context.Context, tenant string, keep int64) error
	// NativeUploads returns the IDs of a tenant's loose contents that begin with [NativePrefix], in order.
	NativeUploads(ctx context.Context, tenant string) ([]string, error)
	// TenantsWithNativeUploads returns the tenants that have such contents.
	TenantsWithNativeUploads(ctx context.Context) ([]string, error)

	// WriteChunk stores the bytes of a content that start at an offset.
	WriteChunk(ctx context.Context, content Content, offset int64, data []byte) error
	// ReadChunk returns the bytes from an offset to the end of its chunk, or none if they are gone.
	ReadChunk(ctx context.Context, content Content, offset int64) ([]byte, error)
	// DeleteChunks removes at most limit chunks of a content, and returns how many.
	DeleteChunks(ctx context.Context, content Content, limit int) (int, error)
}

// PlaceStore is the place of contents that are chunks in the store.
const PlaceStore = "store"

// NativePrefix begins the ID of a content that a client sends straight to a [Provider]. No object points at one.
const NativePrefix = "native-"

// Content names bytes that never change.
type Content struct {
	Tenant string
	// Place is the kind of [Bytes] that has them.
	Place string
	// ID is random lowercase hex, and is also the object's ETag.
	ID string
}

// Object is a key that exists.
type Object struct {
	Key string
	Content
	Size   int64
	SHA256 string
	// Attributes are the handle's to encode.
	Attributes []byte
	ModifiedAt time.Time
}

// ObjectCommit makes an object visible.
type ObjectCommit struct {
	Object
	IfAbsent bool
	IfMatch  string
	// Inline says that the content has no lease, and that Body is its only chunk, to be stored now.
	Inline bool
	Body   []byte
	// Grace is how long the replaced content stays readable.
	Grace time.Duration
}

// Bytes keeps contents: in the store, a folder or a bucket. It is safe for concurrent use. Nothing that
// it does is visible before a commit, so none of its errors is fault.Uncertain.
type Bytes interface {
	// Create begins a content. The context bounds all of the writing.
	Create(ctx context.Context, content Content) (ContentWriter, error)
	// Open reads a range that lies within a content and is not empty. The context bounds all of the
	// reading. If the content is gone, Open or a read fails with [ErrContentGone].
	Open(ctx context.Context, content Content, offset, length int64) (io.ReadCloser, error)
	// Delete removes whatever there is of a content, finished or not.
	Delete(ctx context.Context, content Content) error
}

// ContentWriter takes a content's bytes in order, and holds a bounded part of them.
type ContentWriter interface {
	io.Writer
	// Finish returns once all the bytes are durable.
	Finish() error
	// Release frees the writer, finished or not. What it has written is left for [Bytes.Delete].
	Release()
}

// Provider is a [Bytes] that clients can reach for themselves.
type Provider interface {
	Bytes
	// PresignGet returns a URL whose response has the given Content-Type, Cache-Control and
	// Content-Disposition, where they are not empty.
	PresignGet(ctx context.Context, content Content, ttl time.Duration, contentType, cacheControl, disposition string) (string, error)
	PresignPut(ctx context.Context, content Content, ttl time.Duration) (string, error)
	// Size fails with [ErrContentGone] if there is no such content.
	Size(ctx context.Context, content Content) (int64, error)
	// Copy copies a content of at most [MaxProviderCopy] bytes, without moving it through the host.
	Copy(ctx context.Context, from, to Content) error
	// List returns those of a tenant's finished contents whose IDs begin with a prefix.
	List(ctx context.Context, tenant, prefix string) ([]ListedContent, error)
}

// ListedContent is a content that a [Provider] has.
type ListedContent struct {
	Content
	Size       int64
	ModifiedAt time.Time
}

// MaxProviderCopy is the most that S3 takes in one PUT or copy.
const MaxProviderCopy = 5 << 30

// The failures that every store and every [Bytes] report alike.
var (
	ErrLeaseLost   = fault.New(fault.Precondition, "the upload was idle for longer than its lease and has been discarded; send it again")
	ErrContentGone = fault.New(fault.Precondition, "the object's bytes are gone: it was replaced or deleted during the read, or this host does not share the others' blob storage; read it again")
)

// The places besides [PlaceStore]. Rows in the store have these names.
const PlaceFolder, PlaceBucket = "file", "s3"

// Package blob reads and writes the tenant's objects. It needs the grant "blob".
//
// A write replaces an object whole or not at all. A key is UTF-8 without NUL, of up to 1,024 bytes. [Put]
// and [Get] stop at 16 MiB; [Upload], [Create] and [Open] stream any size.
package blob

import (
	"context"
	"iter"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// Attributes are stored with an object. A download has the first three as headers.
type Attributes struct {
	ContentType        string
	CacheControl       string
	ContentDisposition string
	Metadata           map[string]string
}

// Summary is what a list says of an object.
type Summary struct {
	Key  string
	Size int64
	// ETag is opaque, and changes with every write.
	ETag       string
	ModifiedAt time.Time
}

// Info is all that is known of an object.
type Info struct {
	Summary
	// SHA256 is in hex. It is empty only after a native upload that named none.
	SHA256 string
	Attributes
}

func summaryOf(s raw.BlobSummary) Summary {
	return Summary{Key: s.Key, Size: s.Size, ETag: s.Etag, ModifiedAt: s.ModifiedAt}
}

func infoOf(i raw.BlobInfo) Info {
	a := i.Attributes
	return Info{summaryOf(i.Summary), i.SHA256, Attributes{a.ContentType, a.CacheControl, a.ContentDisposition, raw.Metadata(a.Metadata)}}
}

func written(ctx context.Context, write func() (raw.BlobInfo, error)) (Info, error) {
	info, err := guest.Ask(ctx, write)
	return infoOf(info), err
}

// Put stores an object of up to 16 MiB.
func Put(ctx context.Context, key string, body []byte, options ...Option) (Info, error) {
	return written(ctx, func() (raw.BlobInfo, error) { return raw.BlobPut(apply(key, options).BlobTarget, body) })
}

// Object is a body, or a range of one, with what is known of its object.
type Object struct {
	Info
	Body []byte
}

// Get reads an object of up to 16 MiB.
func Get(ctx context.Context, key string) (object Object, found bool, err error) {
	return GetRange(ctx, key, 0, 0)
}

// GetRange reads at most length bytes from an offset. A length of 0 is all the rest.
func GetRange(ctx context.Context, key string, offset, length int64) (object Object, found bool, err error) {
	got, err := guest.Ask(ctx, func() (raw.Option[raw.BlobObject], error) { return raw.BlobGet(key, offset, length) })
	return Object{infoOf(got.Value.Info), got.Value.Body}, got.Some, err
}

// Head describes an object without reading it.
func Head(ctx context.Context, key string) (info Info, found bool, err error) {
	got, err := guest.Ask(ctx, func() (raw.Option[raw.BlobInfo], error) { return raw.BlobHead(key) })
	return infoOf(got.Value), got.Some, err
}

// ListPage returns up to limit objects whose keys start with prefix, in the order of the keys' bytes,
// and the cursor that continues them. A limit of 0 is 100.
func ListPage(ctx context.Context, prefix, cursor string, limit int) (objects []Summary, next string, err error) {
	page, err := guest.Ask(ctx, func() (raw.BlobPage, error) { return raw.BlobListObjects(prefix, cursor, guest.Count(limit)) })
	return raw.Map(page.Objects, summaryOf), page.Cursor, err
}

// List yields every object whose key starts with prefix. It is not a snapshot. An error is the last thing
// yielded.
func List(ctx context.Context, prefix string) iter.Seq2[Summary, error] {
	return guest.Pages(func(cursor string) ([]Summary, string, error) { return ListPage(ctx, prefix, cursor, 0) })
}

// Delete removes an object, and does not say whether there was one.
func Delete(ctx context.Context, key string) error {
	return guest.Do(ctx, func() error { return raw.BlobDelete(key) })
}

// Copy copies an object. The copy has the source's attributes, unless the options give any: then it has
// only those. An absent source is kiln.ErrNotFound.
func Copy(ctx context.Context, from, to string, options ...Option) (Info, error) {
	o := apply(to, options)
	return written(ctx, func() (raw.BlobInfo, error) {
		return raw.BlobCopy(from, to, raw.Option[raw.BlobAttributes]{Value: o.Attributes, Some: o.hasAttributes}, o.Conditions)
	})
}

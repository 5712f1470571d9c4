package bindings

import (
	"context"
	"io"
	"time"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/primitives/blob"
	"github.com/kilnhost/kiln/primitives/wire"
)

// maxBlobRead is the most that one read of an object returns.
const maxBlobRead = 64 << 10

type blobHost struct{ *Scope }

func (blobHost) policy() policy { return policy{grant: "blob", blocks: true} }

func blobSummaryOf(s blob.Summary) blobSummary {
	return blobSummary{Key: s.Key, Size: s.Size, Etag: s.ETag, ModifiedAt: s.ModifiedAt}
}

func blobInfoOf(i blob.Info) blobInfo {
	return blobInfo{Summary: blobSummaryOf(i.Summary), SHA256: i.SHA256, Attributes: blobAttributes{
		ContentType: i.ContentType, CacheControl: i.CacheControl, ContentDisposition: i.ContentDisposition, Metadata: pairsOf(i.Metadata),
	}}
}

func blobWritten(info blob.Info, err error) (blobInfo, error) { return blobInfoOf(info), err }

func blobSigned(p blob.Presigned, err error) (blobPresigned, error) {
	return blobPresigned{URL: p.URL, ExpiresAt: p.ExpiresAt, Upload: p.Upload}, err
}

func (a blobAttributes) request() blob.Attributes {
	return blob.Attributes{ContentType: a.ContentType, CacheControl: a.CacheControl, ContentDisposition: a.ContentDisposition, Metadata: metadataOf(a.Metadata)}
}

func (t blobTarget) request() blob.WriteRequest {
	return blob.WriteRequest{Key: t.Key, Attributes: t.Attributes.request(), Conditions: blob.Conditions(t.Conditions), SHA256: t.SHA256}
}

func (h blobHost) Put(ctx context.Context, target blobTarget, body []byte) (blobInfo, error) {
	if err := h.unstaged("blob put"); err != nil {
		return blobInfo{}, err
	}
	return blobWritten(h.Tenant.Blob().Put(ctx, blob.PutRequest{WriteRequest: target.request(), Body: body}))
}

func (h blobHost) Get(ctx context.Context, key string, offset, length int64) (abi.Option[blobObject], error) {
	got, err := h.Tenant.Blob().Get(ctx, blob.ReadRequest{Key: key, Offset: offset, Length: length})
	return abi.Option[blobObject]{Value: blobObject{Info: blobInfoOf(got.Info), Body: got.Body}, Some: got.Found}, err
}

func (h blobHost) Head(ctx context.Context, key string) (abi.Option[blobInfo], error) {
	got, err := h.Tenant.Blob().Head(ctx, key)
	return abi.Option[blobInfo]{Value: blobInfoOf(got.Info), Some: got.Found}, err
}

func (h blobHost) ListObjects(ctx context.Context, prefix, cursor string, limit int32) (blobPage, error) {
	page, err := h.Tenant.Blob().List(ctx, blob.ListRequest{Prefix: prefix, Cursor: cursor, Limit: int(limit)})
	return blobPage{Objects: each(page.Objects, blobSummaryOf), Cursor: page.Cursor}, err
}

func (h blobHost) Delete(ctx context.Context, key string) error {
	if err := h.unstaged("blob delete"); err != nil {
		return err
	}
	return h.Tenant.Blob().Delete(ctx, key)
}

func (h blobHost) Copy(ctx context.Context, source, key string, attributes abi.Option[blobAttributes], conditions blobConditions) (blobInfo, error) {
	if err := h.unstaged("blob copy"); err != nil {
		return blobInfo{}, err
	}
	request := blob.CopyRequest{From: source, To: key, Conditions: blob.Conditions(conditions)}
	if attributes.Some {
		request.Attributes = new(attributes.Value.request())
	}
	return blobWritten(h.Tenant.Blob().Copy(ctx, request))
}

// openBlob is a reader with a buffer that every read reuses: its content is copied to the guest before the next.
type openBlob struct {
	*blob.Reader
	buffer []byte
}

func (h blobHost) Open(ctx context.Context, key string) (blobReader, error) {
	r, err := h.Tenant.Blob().Open(ctx, blob.ReadRequest{Key: key})
	if err != nil {
		return blobReader{}, err
	}
	handle, err := h.handles.add(&openBlob{Reader: r})
	return blobReader{Handle: handle, Info: blobInfoOf(r.Info)}, err
}

func (h blobHost) Read(_ context.Context, handle uint32, offset int64, most uint32) ([]byte, error) {
	r, err := lookUp[*openBlob](&h.handles, handle)
	if err != nil {
		return nil, err
	}
	if _, err := r.Seek(offset, io.SeekStart); err != nil {
		return nil, err
	}
	size := int(max(min(int64(most), maxBlobRead, r.Size()-offset), 0))
	if len(r.buffer) < size {
		r.buffer = make([]byte, size)
	}
	_, err = io.ReadFull(r, r.buffer[:size])
	return r.buffer[:size], err
}

func (h blobHost) Create(ctx context.Context, target blobTarget) (uint32, error) {
	if err := h.unstaged("blob create"); err != nil {
		return 0, err
	}
	w, err := h.Tenant.Blob().Create(ctx, target.request())
	if err != nil {
		return 0, err
	}
	return h.handles.add(w)
}

func (h blobHost) Write(_ context.Context, handle uint32, data []byte) error {
	w, err := lookUp[*blob.Writer](&h.handles, handle)
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

func (h blobHost) Commit(_ context.Context, handle uint32) (blobInfo, error) {
	w, err := take[*blob.Writer](&h.handles, handle)
	if err != nil {
		return blobInfo{}, err
	}
	return blobWritten(w.Commit())
}

func (h blobHost) Close(_ context.Context, handle uint32) error {
	if r, err := take[*openBlob](&h.handles, handle); err == nil {
		return r.Close()
	}
	w, err := take[*blob.Writer](&h.handles, handle)
	if err != nil {
		return err
	}
	return w.Close()
}

func (h blobHost) PresignDownload(ctx context.Context, key string, ttl time.Duration, native bool) (blobPresigned, error) {
	return blobSigned(h.Tenant.Blob().PresignDownload(ctx, blob.PresignDownloadRequest{Key: key, TTL: wire.Duration(ttl), Native: native}))
}

// PresignUpload is allowed in an atomic call: a URL that a rerun drops changes no object.
func (h blobHost) PresignUpload(ctx context.Context, target blobTarget, ttl time.Duration, maxBytes int64, native bool) (blobPresigned, error) {
	return blobSigned(h.Tenant.Blob().PresignUpload(ctx, blob.PresignUploadRequest{
		WriteRequest: target.request(), TTL: wire.Duration(ttl), MaxBytes: maxBytes, Native: native,
	}))
}

func (h blobHost) CompleteUpload(ctx context.Context, upload string) (blobInfo, error) {
	if err := h.unstaged("blob complete-upload"); err != nil {
		return blobInfo{}, err
	}
	return blobWritten(h.Tenant.Blob().CompleteUpload(ctx, blob.CompleteRequest{Upload: upload}))
}

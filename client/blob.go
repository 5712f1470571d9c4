package client

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/kilnhost/kiln/internal/bodies"
	"github.com/kilnhost/kiln/primitives/blob"
	"github.com/kilnhost/kiln/primitives/fault"
)

// Blob has the methods of [blob.Handle], with the same promises.
type Blob struct{ tenant *Tenant }

// Blob returns the tenant's objects.
func (t *Tenant) Blob() Blob { return Blob{t} }

// Head describes an object.
func (c Blob) Head(ctx context.Context, key string) (blob.HeadResult, error) {
	return post[blob.HeadResult](ctx, c.tenant, "blob/head", bodies.Key{Key: key})
}

// Get reads an object, or a range of it, into memory.
func (c Blob) Get(ctx context.Context, request blob.ReadRequest) (blob.GetResult, error) {
	return post[blob.GetResult](ctx, c.tenant, "blob/get", request)
}

// List returns objects in the order of their keys' bytes.
func (c Blob) List(ctx context.Context, request blob.ListRequest) (blob.ListResult, error) {
	return post[blob.ListResult](ctx, c.tenant, "blob/list", request)
}

// Put stores a body that is in memory. It travels as a stream, since JSON can make it six times as long.
func (c Blob) Put(ctx context.Context, request blob.PutRequest) (blob.Info, error) {
	return c.Upload(ctx, request.WriteRequest, bytes.NewReader(request.Body), int64(len(request.Body)))
}

// Copy writes a new object with the bytes of another.
func (c Blob) Copy(ctx context.Context, request blob.CopyRequest) (blob.Info, error) {
	return post[blob.Info](ctx, c.tenant, "blob/copy", request)
}

// Delete removes an object.
func (c Blob) Delete(ctx context.Context, key string) error {
	return act(ctx, c.tenant, "blob/delete", bodies.Key{Key: key})
}

// PresignDownload returns a URL for GET and HEAD.
func (c Blob) PresignDownload(ctx context.Context, request blob.PresignDownloadRequest) (blob.Presigned, error) {
	return post[blob.Presigned](ctx, c.tenant, "blob/presign-download", request)
}

// PresignUpload returns a URL for PUT.
func (c Blob) PresignUpload(ctx context.Context, request blob.PresignUploadRequest) (blob.Presigned, error) {
	return post[blob.Presigned](ctx, c.tenant, "blob/presign-upload", request)
}

// CompleteUpload makes visible what was sent to a native URL.
func (c Blob) CompleteUpload(ctx context.Context, request blob.CompleteRequest) (blob.Info, error) {
	return post[blob.Info](ctx, c.tenant, "blob/complete-upload", request)
}

// Upload stores all that body has. Size is its length, or -1 if that is not known. If the body fails, or
// has another length, nothing changes.
func (c Blob) Upload(ctx context.Context, request blob.WriteRequest, body io.Reader, size int64) (info blob.Info, err error) {
	query := url.Values{
		"key": {request.Key}, "content_type": {request.ContentType}, "cache_control": {request.CacheControl},
		"content_disposition": {request.ContentDisposition}, "sha256": {request.SHA256},
		"if_absent": {strconv.FormatBool(request.IfAbsent)}, "if_match": {request.IfMatch},
	}
	if size >= 0 {
		query.Set("size", strconv.FormatInt(size, 10))
	}
	for name, value := range request.Metadata {
		if strings.Contains(name, "=") {
			return info, fault.New(fault.Invalid, "the metadata key %.80q has an equals sign, which a key may not", name)
		}
		query.Add("metadata", name+"="+value)
	}
	source := &uploadBody{body: body, failure: make(chan error, 1)}
	err = c.tenant.client.call(ctx, http.MethodPut, c.tenant.path+"/blob/upload?"+query.Encode(), "application/octet-stream", source, &info)
	select {
	case failure := <-source.failure:
		return info, fault.Wrap(fault.Invalid, failure, "the body could not be read, so nothing was stored: %v", failure)
	default:
		return info, err
	}
}

// uploadBody tells a body that failed from a host that did. It also hides Close, which is the caller's.
type uploadBody struct {
	body    io.Reader
	failure chan error
}

func (b *uploadBody) Read(p []byte) (int, error) {
	n, err := b.body.Read(p)
	if err != nil && err != io.EOF && len(b.failure) == 0 {
		b.failure <- err
	}
	return n, err
}

// BlobReader is a download, which must be closed.
type BlobReader struct {
	Info blob.Info
	body io.ReadCloser
}

// Open reads an object, or a range of it, as a stream. An absent object is fault.NotFound.
func (c Blob) Open(ctx context.Context, request blob.ReadRequest) (*BlobReader, error) {
	query := url.Values{"key": {request.Key}, "offset": {strconv.FormatInt(request.Offset, 10)}, "length": {strconv.FormatInt(request.Length, 10)}}
	response, err := c.tenant.client.send(ctx, http.MethodGet, c.tenant.path+"/blob/download?"+query.Encode(), http.Header{}, nil) //nolint:bodyclose // The reader has it.
	if err != nil {
		return nil, err
	}
	r := &BlobReader{body: response.Body}
	info := base64.NewDecoder(base64.StdEncoding, strings.NewReader(response.Header.Get(bodies.BlobInfoHeader)))
	if err := json.NewDecoder(info).Decode(&r.Info); err != nil {
		return nil, fault.Wrap(fault.Invalid, errors.Join(err, r.Close()), "the answer from %s is not Kiln's; use the host's admin address", c.tenant.client.url)
	}
	return r, nil
}

// Read implements [io.Reader]. It returns [io.EOF] only after the last byte.
func (r *BlobReader) Read(p []byte) (int, error) {
	n, err := r.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fault.Wrap(fault.Unavailable, err, "the download broke off, because the object was replaced or the host failed; read it again")
	}
	return n, err
}

// Close ends the download.
func (r *BlobReader) Close() error { return r.body.Close() }

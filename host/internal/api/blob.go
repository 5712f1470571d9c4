package api

import (
	"bufio"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"

	"github.com/kilnhost/kiln/host/internal/stall"
	"github.com/kilnhost/kiln/internal/bodies"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/blob"
	"github.com/kilnhost/kiln/primitives/fault"
)

// blobPatience is how long the client of a transfer may be silent. It may be one end of a slow pipe.
const blobPatience = 10 * time.Minute

func (a *api) blobRoutes() {
	type handle = *blob.Handle
	of := (*primitives.Tenant).Blob
	data(a, of, "blob/head", roleRead, "Describe an object", byKey(handle.Head))
	data(a, of, "blob/get", roleRead, "Read a small object, or a range of one, as JSON", handle.Get)
	data(a, of, "blob/list", roleRead, "List objects with a prefix", handle.List)
	data(a, of, "blob/presign-download", roleData, "Sign a URL from which an object can be read", handle.PresignDownload)
	data(a, of, "blob/put", roleData, "Store a small object from JSON", handle.Put)
	data(a, of, "blob/copy", roleData, "Copy an object", handle.Copy)
	data(a, of, "blob/delete", roleData, "Remove an object",
		action(func(h handle, ctx context.Context, body bodies.Key) error { return h.Delete(ctx, body.Key) }))
	data(a, of, "blob/presign-upload", roleData, "Sign a URL to which an object can be written", handle.PresignUpload)
	data(a, of, "blob/complete-upload", roleData, "Make a native upload visible", handle.CompleteUpload)

	octets := map[string]*huma.MediaType{"application/octet-stream": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}}
	register(a, route{id: "blob-upload", method: http.MethodPut, path: tenantPath + "/blob/upload", role: roleData,
		summary: "Store the request's body as an object", body: &huma.RequestBody{Content: octets}}, a.uploadBlob)

	download := a.operation(route{id: "blob-download", method: http.MethodGet, path: tenantPath + "/blob/download", role: roleRead,
		summary: "Read an object, or a range of one, as a stream"})
	download.Responses["200"] = &huma.Response{Description: "The bytes. A read that fails later cuts the connection.", Content: octets,
		Headers: map[string]*huma.Param{bodies.BlobInfoHeader: {Description: "What head returns as info, as JSON in base64.", Schema: &huma.Schema{Type: huma.TypeString}}}}
	huma.Register(a.huma, download, a.downloadBlob)
}

type blobUploadInput struct {
	OfTenant
	Key                string   `query:"key" required:"true"`
	ContentType        string   `query:"content_type"`
	CacheControl       string   `query:"cache_control"`
	ContentDisposition string   `query:"content_disposition"`
	Metadata           []string `query:"metadata,explode" doc:"NAME=VALUE, once for each."`
	SHA256             string   `query:"sha256"`
	IfAbsent           bool     `query:"if_absent"`
	IfMatch            string   `query:"if_match"`
	Size               int64    `query:"size" default:"-1" doc:"The body's length, if the request has no Content-Length and it is known."`

	request *http.Request
	body    io.Reader
}

// Resolve leaves the body to be streamed.
func (in *blobUploadInput) Resolve(ctx huma.Context) []error {
	c := humaecho.UnwrapV4(ctx)
	in.request, in.body = c.Request(), stall.Reader(c.Response(), c.Request().Body, blobPatience)
	return nil
}

func (a *api) uploadBlob(ctx context.Context, in *blobUploadInput) (blob.Info, error) {
	if err := checkBlobQuery(in.request.URL.RawQuery); err != nil {
		return blob.Info{}, err
	}
	request := blob.WriteRequest{
		Key: in.Key, SHA256: in.SHA256, Conditions: blob.Conditions{IfAbsent: in.IfAbsent, IfMatch: in.IfMatch},
		Attributes: blob.Attributes{ContentType: in.ContentType, CacheControl: in.CacheControl, ContentDisposition: in.ContentDisposition},
	}
	for _, pair := range in.Metadata {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return blob.Info{}, fault.New(fault.Invalid, "metadata %.80q is not NAME=VALUE", pair)
		}
		if request.Metadata == nil {
			request.Metadata = map[string]string{}
		}
		request.Metadata[name] = value
	}
	return a.Backend.Tenant(in.Tenant).Blob().Upload(ctx, request, in.body, max(in.Size, in.request.ContentLength))
}

// checkBlobQuery refuses what Huma would pass over, because a condition that is misspelt must not be dropped.
func checkBlobQuery(query string) error {
	values, err := url.ParseQuery(query)
	if err != nil {
		return fault.New(fault.Invalid, "the query is malformed: %.200v", err)
	}
	for field := range reflect.TypeFor[blobUploadInput]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("query"), ",")
		if name == "if_absent" && values.Has(name) && values.Get(name) == "" {
			return fault.New(fault.Invalid, "if_absent has no value; write if_absent=true")
		}
		delete(values, name)
	}
	for name := range values {
		return fault.New(fault.Invalid, "an upload has no parameter %.80q", name)
	}
	return nil
}

type blobDownloadInput struct {
	OfTenant
	Key    string `query:"key" required:"true"`
	Offset int64  `query:"offset"`
	Length int64  `query:"length" doc:"The most bytes to read. The default is all the rest."`
}

func (a *api) downloadBlob(ctx context.Context, in *blobDownloadInput) (*huma.StreamResponse, error) {
	object, err := a.Backend.Tenant(in.Tenant).Blob().Open(ctx, blob.ReadRequest{Key: in.Key, Offset: in.Offset, Length: in.Length})
	if err != nil {
		return nil, a.failure("blob-download", err)
	}
	body := bufio.NewReader(object)
	if _, err := body.Peek(1); err != nil && !errors.Is(err, io.EOF) {
		return nil, a.failure("blob-download", errors.Join(err, object.Close()))
	}
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		defer object.Close()
		info, _ := json.Marshal(object.Info) // It has only strings, numbers and a time from the store.
		ctx.SetHeader(bodies.BlobInfoHeader, base64.StdEncoding.EncodeToString(info))
		ctx.SetHeader("Content-Type", "application/octet-stream")
		ctx.SetHeader("Content-Disposition", "attachment")
		ctx.SetHeader("Content-Length", strconv.FormatInt(object.Size(), 10))
		if _, err := io.Copy(stall.Writer(humaecho.UnwrapV4(ctx).Response(), blobPatience), body); err != nil {
			panic(http.ErrAbortHandler)
		}
	}}, nil
}

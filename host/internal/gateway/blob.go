package gateway

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/kilnhost/kiln/host/internal/stall"
	"github.com/kilnhost/kiln/primitives/blob"
	"github.com/kilnhost/kiln/primitives/fault"
)

// blobPatience is how long the client of a presigned URL may be silent.
const blobPatience = time.Minute

// blobHeaders are on every answer. A page among a tenant's objects gets an origin of its own and no
// scripts. Any site may use a URL, since the URL is the whole credential and no cookie counts.
var blobHeaders = map[string]string{
	"Content-Security-Policy":       "sandbox",
	"X-Content-Type-Options":        "nosniff",
	"Referrer-Policy":               "no-referrer",
	"Access-Control-Allow-Origin":   "*",
	"Access-Control-Allow-Methods":  "GET, HEAD, PUT",
	"Access-Control-Allow-Headers":  "*",
	"Access-Control-Expose-Headers": "*",
}

// scriptTypes matches the media types that a browser would load as a script or a service worker.
var scriptTypes = regexp.MustCompile(`(?i)^[^;]*(java|ecma|j|live)script`)

// blobHandler answers /_kiln/blob and all below it: Kiln's own presigned URLs.
func (g *gateway) blobHandler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range blobHeaders {
			w.Header().Set(name, value)
		}
		if r.Method == http.MethodOptions {
			w.WriteHeader(http.StatusNoContent)
			return
		}
		grant, err := g.Backend.Services().Blob.Verify(strings.TrimPrefix(r.URL.Path, "/_kiln/blob/"))
		if err == nil {
			err = g.checkActive(grant.Tenant)
		}
		switch {
		case err != nil:
		case grant.Method == http.MethodGet && (r.Method == http.MethodGet || r.Method == http.MethodHead):
			err = g.download(w, r, grant)
		case grant.Method == http.MethodPut && r.Method == http.MethodPut:
			err = g.upload(w, r, grant)
		default:
			err = fault.New(fault.Denied, "the URL is signed for %s", grant.Method)
		}
		if err != nil {
			refuseBlob(w, r, fault.From(err))
		}
	})
}

func refuseBlob(w http.ResponseWriter, r *http.Request, failure *fault.Error) {
	for _, name := range []string{"Content-Length", "Content-Range", "Content-Disposition", "Etag", "Last-Modified"} {
		w.Header().Del(name)
	}
	w.Header().Set("Cache-Control", "no-store")
	setRetryAfter(w.Header(), failure)
	if r.ContentLength != 0 { // The server would otherwise wait for some of the body before it answered.
		w.Header().Set("Connection", "close")
	}
	status := failure.Code.HTTPStatus()
	if failure.Code == fault.Precondition && r.Method == http.MethodPut {
		status = http.StatusPreconditionFailed
	}
	_ = answerBlob(w, status, failure)
}

func answerBlob(w http.ResponseWriter, status int, body any) error {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	return json.NewEncoder(w).Encode(body)
}

func (g *gateway) upload(w http.ResponseWriter, r *http.Request, grant blob.Grant) error {
	grant.ContentType = cmp.Or(grant.ContentType, r.Header.Get("Content-Type"))
	info, err := g.Backend.Tenant(grant.Tenant).Blob().Redeem(r.Context(), grant, stall.Reader(w, r.Body, blobPatience), r.ContentLength)
	if err != nil {
		return err
	}
	w.Header().Set("ETag", `"`+info.ETag+`"`)
	_ = answerBlob(w, http.StatusOK, info.Summary) // The object is stored, whether or not the client hears.
	return nil
}

func (g *gateway) download(w http.ResponseWriter, r *http.Request, grant blob.Grant) error {
	object, err := g.Backend.Tenant(grant.Tenant).Blob().Open(r.Context(), blob.ReadRequest{Key: grant.Key})
	if err != nil {
		return err
	}
	defer object.Close()
	header, info := w.Header(), object.Info
	header.Set("ETag", `"`+info.ETag+`"`)
	header.Set("Cache-Control", cmp.Or(info.CacheControl, "private, no-cache"))
	header.Set("Content-Type", cmp.Or(info.ContentType, "application/octet-stream"))
	if scriptTypes.MatchString(info.ContentType) {
		header.Set("Content-Type", "text/plain; charset=utf-8")
	}
	if info.ContentDisposition != "" {
		header.Set("Content-Disposition", info.ContentDisposition)
	}
	if strings.Contains(r.Header.Get("Range"), ",") { // Each range would cost a request to the byte store.
		r.Header.Del("Range")
	}
	d := &download{ResponseWriter: w, Reader: object, body: stall.Writer(w, blobPatience)}
	http.ServeContent(d, r, "", info.ModifiedAt, d)
	switch {
	case d.failure == nil:
		d.begin()
	case d.status == 0:
		panic(http.ErrAbortHandler) // Only a cut connection can tell the client that the body is not whole.
	}
	return d.failure
}

// download stands on both sides of [http.ServeContent], which ignores a read that fails. It holds the
// status back until there are bytes, so that a failure before them is still an answer.
type download struct {
	http.ResponseWriter
	*blob.Reader
	body    io.Writer
	status  int // zero once it has been sent
	failure error
}

func (d *download) WriteHeader(status int) { d.status = status }

func (d *download) begin() {
	if d.status != 0 {
		d.ResponseWriter.WriteHeader(d.status)
		d.status = 0
	}
}

func (d *download) Write(p []byte) (int, error) {
	d.begin()
	return d.body.Write(p)
}

func (d *download) Read(p []byte) (int, error) {
	n, err := d.Reader.Read(p)
	if _, failed := errors.AsType[*fault.Error](err); failed {
		d.failure = err
	}
	return n, err
}

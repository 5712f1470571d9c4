package host_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/blob"
	"github.com/kilnhost/kiln/primitives/fault"
)

func keeper(t *testing.T) []byte { return Reactor(t, "host/testdata/keeper") }

func putBlob(t *testing.T, tenant *Tenant, key, contentType, body string) blob.Info {
	request := blob.WriteRequest{Key: key, Attributes: blob.Attributes{ContentType: contentType}}
	return Must(tenant.Blob().Put(t.Context(), blob.PutRequest{WriteRequest: request, Body: []byte(body)}))
}

func downloadURL(t *testing.T, tenant *Tenant, key string) string {
	return Must(tenant.Blob().PresignDownload(t.Context(), blob.PresignDownloadRequest{Key: key})).URL
}

func expectHeader(t *testing.T, got Response, name, value string) {
	t.Helper()
	if got.Header.Get(name) != value {
		t.Errorf("%s is %q, want %q", name, got.Header.Get(name), value)
	}
}

func blobsIn(folder string) host.Config {
	return host.Config{MaxBody: 64 << 20, Backend: primitives.Config{Blobs: blob.Options{URL: "file:" + folder}}}
}

func TestGuestsUseBlobs(t *testing.T) {
	folder := t.TempDir()
	h := Start(t, blobsIn(folder))
	tenant := h.NewTenant(t)
	plugin := tenant.Install("keeper", keeper(t), route)

	got := Get(t, plugin+"/blob")
	expect(t, got, 200, `head {text/plain no-store inline map[k:v]} 5 true true <nil>
range ell true <nil>
refused precondition invalid limit not-found not-configured
copies text/plain {a/b   map[]}
deleted false <nil>
committed 8 <nil> precondition
tail ed
listed a/1 <nil>
listed a/3 <nil>
http`)
	words := strings.Fields(got.Body)
	expect(t, Do(t, "PUT", words[len(words)-2], "four"), 413, "the limit is 3")
	expect(t, Do(t, "PUT", words[len(words)-2], "two"), 200, `"size":3`)
	expect(t, Get(t, words[len(words)-1]), 200, "two")

	files := filepath.Join(folder, "*", "*", "*")
	before := len(Must(filepath.Glob(files)))
	expect(t, Do(t, "POST", plugin+"/forget/a%2F1", ""), 200, "")
	expect(t, Get(t, plugin+"/objects/a%2F1"), 200, "hello")
	Eventually(t, "the forgotten upload to be swept", func() bool {
		Must(h.Maintain(t.Context()))
		return len(Must(filepath.Glob(files))) == before
	})
	expect(t, Do(t, "PUT", tenant.Install("ungranted", keeper(t), "grants = []\n"+route)+"/objects/k", ""), 200, "denied")
}

func TestAGuestStreamsMoreThanItsMemory(t *testing.T) {
	tenant := Start(t, blobsIn(t.TempDir())).NewTenant(t)
	url := tenant.Install("keeper", keeper(t), "[limits]\nmemory = \"32MiB\"\ntimeout = \"5m\"\n"+route) + "/objects/big"
	body := make([]byte, 40<<20)
	Must(rand.NewChaCha8([32]byte{}).Read(body))
	expect(t, Do(t, "PUT", url, string(body)), 200, fmt.Sprintf("%x<nil>", sha256.Sum256(body)))
	if got := Get(t, url); got.Body != string(body) {
		t.Errorf("got %d with %d bytes", got.Status, len(got.Body))
	}
	if got := Do(t, "GET", url, "", "Range", "bytes=1000000-1000009"); got.Body != string(body[1000000:1000010]) {
		t.Errorf("got %d with %d bytes", got.Status, len(got.Body))
	}
}

func TestPresignedURLs(t *testing.T) {
	folder := t.TempDir()
	h := Start(t, blobsIn(folder))
	tenant := h.NewTenant(t)

	t.Run("honour ranges, validators and HEAD", func(t *testing.T) {
		etag, url := `"`+putBlob(t, tenant, "../k?", "text/csv", "0123456789").ETag+`"`, downloadURL(t, tenant, "../k?")
		got := Get(t, url)
		expect(t, got, 200, "0123456789")
		expectHeader(t, got, "ETag", etag)
		expectHeader(t, got, "Content-Type", "text/csv")
		got = Do(t, "GET", url, "", "Range", "bytes=-3")
		expect(t, got, 206, "789")
		expectHeader(t, got, "Content-Range", "bytes 7-9/10")
		expect(t, Do(t, "GET", url, "", "Range", "bytes=10-"), 416, "")
		expect(t, Do(t, "GET", url, "", "Range", "bytes=0-0,2-2"), 200, "0123456789")
		expect(t, Do(t, "GET", url, "", "Range", "bytes=0-0", "If-Range", `"old"`), 200, "0123456789")
		expect(t, Do(t, "GET", url, "", "If-None-Match", etag), 304, "")
		expectHeader(t, Do(t, "HEAD", url, ""), "Content-Length", "10")
		putBlob(t, tenant, "../k?", "", "new")
		expect(t, Do(t, "GET", url, "", "If-None-Match", etag), 200, "new")
	})

	t.Run("are for one tenant and method", func(t *testing.T) {
		putBlob(t, tenant, "k", "", "mine")
		url := downloadURL(t, tenant, "k")
		expect(t, Get(t, downloadURL(t, h.NewTenant(t), "k")), 404, "no object")
		expect(t, Do(t, "PUT", url, "theirs"), 403, "signed for GET")
		expect(t, Do(t, "DELETE", url, ""), 403, "signed for GET")
		expect(t, Get(t, url[:len(url)-1]), 403, "signature")
		expect(t, Get(t, h.GatewayURL+"/_kiln/blob"), 403, "signature")
		expectHeader(t, Do(t, "OPTIONS", url, ""), "Access-Control-Allow-Origin", "*")
	})

	t.Run("serve nothing that runs as script", func(t *testing.T) {
		for stored, served := range map[string]string{
			"": "application/octet-stream", "text/html": "text/html", "image/svg+xml": "image/svg+xml",
			"text/javascript": "text/plain; charset=utf-8", "Application/X-ECMAScript; charset=utf-8": "text/plain; charset=utf-8",
		} {
			putBlob(t, tenant, "page", stored, "<script>alert(1)</script>")
			got := Get(t, downloadURL(t, tenant, "page"))
			expectHeader(t, got, "Content-Type", served)
			expectHeader(t, got, "Content-Security-Policy", "sandbox")
			expectHeader(t, got, "X-Content-Type-Options", "nosniff")
		}
	})

	t.Run("enforce an upload's size and conditions", func(t *testing.T) {
		url := Must(tenant.Blob().PresignUpload(t.Context(), blob.PresignUploadRequest{
			WriteRequest: blob.WriteRequest{Key: "up", Conditions: blob.Conditions{IfAbsent: true}}, MaxBytes: 5,
		})).URL
		target := url[strings.Index(url, "/_kiln"):]
		raw := func(rest string) Response {
			conn := Must(net.Dial("tcp", strings.TrimPrefix(h.GatewayURL, "http://")))
			defer conn.Close()
			Must(fmt.Fprintf(conn, "PUT %s HTTP/1.1\r\nHost: h\r\n%s", target, rest))
			Must(0, conn.(*net.TCPConn).CloseWrite())
			return answer(t, conn)
		}
		expect(t, Get(t, url), 403, "signed for PUT")
		expect(t, raw("Content-Length: 999999999\r\n\r\n"), 413, "the limit is 5")
		expect(t, raw("Transfer-Encoding: chunked\r\n\r\n6\r\n123456\r\n0\r\n\r\n"), 413, "limit of 5")
		expect(t, raw("Content-Length: 5\r\n\r\n12"), 400, "broke off")
		expect(t, Do(t, "PUT", url, "12345", "Content-Type", "image/png"), 200, `"size":5`)
		expect(t, Do(t, "PUT", url, "again"), 412, "exists")
		got := Get(t, downloadURL(t, tenant, "up"))
		expect(t, got, 200, "12345")
		expectHeader(t, got, "Content-Type", "image/png")
	})

	t.Run("and the API never give a short body", func(t *testing.T) {
		etag := putBlob(t, tenant, "damaged", "", strings.Repeat("x", 1<<20)).ETag
		file, request := filepath.Join(folder, tenant.Name, etag[:2], etag), blob.ReadRequest{Key: "damaged"}
		Must(0, os.Truncate(file, 1<<19))
		expectBroken(t, downloadURL(t, tenant, "damaged"))
		r := Must(tenant.Blob().Open(t.Context(), request))
		defer r.Close()
		if _, err := io.ReadAll(r); !errors.Is(err, fault.Unavailable) {
			t.Errorf("got %v", err)
		}
		Must(0, os.Remove(file))
		expect(t, Get(t, downloadURL(t, tenant, "damaged")), 409, "bytes are gone")
		if _, err := tenant.Blob().Open(t.Context(), request); !errors.Is(err, fault.Precondition) {
			t.Errorf("got %v", err)
		}
	})
}

func TestABadUploadToTheAPILeavesTheOldObject(t *testing.T) {
	h := Start(t, host.Config{})
	tenant, request := h.NewTenant(t), blob.WriteRequest{Key: "k"}
	api := func(method, path, body string) Response {
		return Do(t, method, h.AdminURL+"/v1/tenants/"+tenant.Name+"/blob/"+path, body, "Authorization", "Bearer "+Token, "Content-Type", "application/json")
	}
	expect(t, api("POST", "put", `{"key": "k", "body": "old", "content_type": "text/plain", "if_absent": true}`), 200, `"size":3`)
	broken := io.MultiReader(bytes.NewReader(make([]byte, 2<<20)), iotest.ErrReader(io.ErrUnexpectedEOF))
	for body, size := range map[io.Reader]int64{broken: -1, strings.NewReader("short"): 9} {
		if _, err := tenant.Blob().Upload(t.Context(), request, body, size); !errors.Is(err, fault.Invalid) {
			t.Errorf("got %v", err)
		}
	}
	expect(t, api("PUT", "upload?key=k&if-absent=true", "new"), http.StatusBadRequest, "no parameter")
	expect(t, api("PUT", "upload?key=k&if_absent", "new"), http.StatusBadRequest, "if_absent=true")
	expect(t, api("PUT", "upload?key=k&if_match=%zz", "new"), http.StatusBadRequest, "malformed")
	expect(t, api("PUT", "upload?key=%ff", "new"), http.StatusBadRequest, "UTF-8")
	expect(t, api("GET", "download?key=k", ""), 200, "old")
}

func TestAnUploadThatIsRefusedHalfwaySaysWhy(t *testing.T) {
	tenant := Start(t, host.Config{Backend: primitives.Config{Limits: primitives.Limits{Blob: blob.Limits{ObjectBytes: 1 << 20}}}}).NewTenant(t)
	for range 10 {
		_, err := tenant.Blob().Upload(t.Context(), blob.WriteRequest{Key: "k"}, rand.NewChaCha8([32]byte{}), -1)
		if !errors.Is(err, fault.Limit) {
			t.Fatalf("got %v", err)
		}
	}
}

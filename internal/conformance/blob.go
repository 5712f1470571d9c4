package conformance

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/blob"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/wire"
)

// Blob runs the suite of package blob, with its bytes at a URL for [blob.Options].
func Blob(t *testing.T, store Store, bytesURL string) {
	open := func(t *testing.T, limits blob.Limits) [2]*primitives.Backend {
		return store.open(t, primitives.Config{Blobs: blob.Options{URL: bytesURL}, Limits: primitives.Limits{Blob: limits}, PublicURL: "http://gateway.test"})
	}
	shared, cases := open(t, blob.Limits{}), map[string]func(*trial){}
	for name, test := range map[string]func(*trial){
		"bodies are any bytes, with attributes":    bodiesAreAnyBytes,
		"ranges and seeks cross chunks and parts":  rangesCrossChunksAndParts,
		"conditions are decided at the commit":     conditionsAreDecidedAtCommit,
		"a wrong digest is refused":                aWrongDigestIsRefused,
		"a race to write has one winner":           objectRacesHaveOneWinner,
		"list pages in byte order":                 listPagesInByteOrder,
		"a copy is an object of its own":           aCopyIsItsOwn,
		"tenants share no objects":                 tenantsShareNoObjects,
		"a reader keeps the object that it opened": aReaderKeepsItsObject,
		"a URL is for one key, method and time":    aURLIsForOneKey,
	} {
		cases[name] = func(t *trial) {
			t.hosts = shared
			test(t)
		}
	}
	for name, alone := range map[string]struct {
		limits blob.Limits
		test   func(*trial)
	}{
		"a broken upload leaves the old object":  {blob.Limits{}, aBrokenUploadChangesNothing},
		"an overtaken reader gets no short body": {blob.Limits{Grace: moment.Std()}, anOvertakenReaderFails},
		"a silent upload loses its lease":        {blob.Limits{Lease: moment.Std()}, aSilentUploadIsSwept},
		"sizes and uploads are bounded":          {blob.Limits{ObjectBytes: 2 * large, BufferBytes: 10, Uploads: 1}, uploadsAreBounded},
		"bad input never reaches the store":      {blob.Limits{}, badObjectsAreRefused},
	} {
		cases[name] = func(t *trial) {
			t.hosts = open(t.T, alone.limits)
			alone.test(t)
		}
	}
	Store{NewURL: func(testing.TB) string { return "memory:" }}.run(t, cases) // Each case brings its own hosts.
}

// large is more than one chunk, so that an upload has a lease on every byte store.
const large = 600_000

func noise(size int) []byte {
	data := make([]byte, size)
	must(rand.NewChaCha8([32]byte{byte(size)}).Read(data))
	return data
}

func digestOf(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func (t *trial) putObject(key string, body []byte) blob.Info {
	return must(t.on(0).Blob().Put(t.ctx, blob.PutRequest{WriteRequest: blob.WriteRequest{Key: key}, Body: body}))
}

// holds checks an object's body, which is nil for an absent one.
func (t *trial) holds(key string, body []byte) {
	t.Helper()
	got := must(t.on(1).Blob().Get(t.ctx, blob.ReadRequest{Key: key}))
	if got.Found != (body != nil) || !bytes.Equal(got.Body, body) {
		t.Errorf("%q: found %v with %d bytes %.20q, want %d bytes %.20q", key, got.Found, len(got.Body), got.Body, len(body), body)
	}
}

func (t *trial) startUpload(request blob.WriteRequest, body []byte) *blob.Writer {
	w := must(t.on(0).Blob().Create(t.ctx, request))
	must(w.Write(body))
	return w
}

func bodiesAreAnyBytes(t *trial) {
	attributes := blob.Attributes{
		ContentType: "text/plain; charset=utf-8", CacheControl: "max-age=60", ContentDisposition: `attachment; filename="é.txt"`,
		Metadata: map[string]string{"Owner": "two\nlines", "owner": ""},
	}
	key, etags := strings.Repeat("k", 1024), map[string]bool{}
	for _, body := range [][]byte{{}, []byte("\x00\xff"), []byte("\x00\xff"), noise(512 << 10), noise(512<<10 + 1), noise(1 << 20)} {
		info := must(t.on(0).Blob().Put(t.ctx, blob.PutRequest{
			WriteRequest: blob.WriteRequest{Key: key, Attributes: attributes, SHA256: strings.ToUpper(digestOf(body))}, Body: body,
		}))
		equal(t, "info", info, blob.Info{
			Summary: blob.Summary{Key: key, Size: int64(len(body)), ETag: info.ETag, ModifiedAt: info.ModifiedAt}, SHA256: digestOf(body), Attributes: attributes,
		})
		equal(t, "head", must(t.on(1).Blob().Head(t.ctx, key)), blob.HeadResult{Found: true, Info: info})
		equal(t, "the ETag is new and the time is set", etags[info.ETag] || info.ModifiedAt.IsZero(), false)
		etags[info.ETag] = true
		t.holds(key, body)
	}
	for range 2 {
		check(t.on(0).Blob().Delete(t.ctx, key))
	}
	t.holds(key, nil)
	equal(t, "head", must(t.on(1).Blob().Head(t.ctx, key)), blob.HeadResult{})
	t.refused(failure(t.on(1).Blob().Open(t.ctx, blob.ReadRequest{Key: key})), fault.NotFound, "no object")
}

func rangesCrossChunksAndParts(t *trial) {
	const size = 5<<20 + 1000
	body, objects := noise(size), t.on(1).Blob()
	must(t.on(0).Blob().Upload(t.ctx, blob.WriteRequest{Key: "k"}, iotest.HalfReader(bytes.NewReader(body)), -1))
	t.holds("k", body)
	for _, r := range [][3]int64{{0, 1, 1}, {512<<10 - 1, 2, 2}, {1 << 20, 1 << 20, 1 << 20}, {5<<20 - 5, 0, 1005}, {size - 1, 1 << 62, 1}, {size, 5, 0}} {
		got := must(objects.Get(t.ctx, blob.ReadRequest{Key: "k", Offset: r[0], Length: r[1]}))
		equal(t, fmt.Sprint("range ", r), digestOf(got.Body), digestOf(body[r[0]:r[0]+r[2]]))
	}
	t.refused(failure(objects.Get(t.ctx, blob.ReadRequest{Key: "k", Offset: size + 1})), fault.Invalid, "the object has 5243880 bytes")
	r := must(objects.Open(t.ctx, blob.ReadRequest{Key: "k", Offset: 1<<20 - 20, Length: 40}))
	defer r.Close()
	check(iotest.TestReader(r, body[1<<20-20:][:40]))
}

func conditionsAreDecidedAtCommit(t *trial) {
	for _, body := range [][]byte{[]byte("small"), noise(large)} {
		key := fmt.Sprint(len(body))
		put := func(conditions blob.Conditions) (blob.Info, error) {
			return t.on(1).Blob().Put(t.ctx, blob.PutRequest{WriteRequest: blob.WriteRequest{Key: key, Conditions: conditions}, Body: body})
		}
		t.refused(failure(put(blob.Conditions{IfMatch: "abc"})), fault.Precondition, "does not exist")
		t.holds(key, nil)
		first := must(put(blob.Conditions{IfAbsent: true}))
		t.refused(failure(put(blob.Conditions{IfAbsent: true})), fault.Precondition, "exists")
		slow := t.startUpload(blob.WriteRequest{Key: key, Conditions: blob.Conditions{IfMatch: first.ETag}}, noise(len(body)+1))
		second := must(put(blob.Conditions{IfMatch: first.ETag}))
		t.refused(failure(slow.Commit()), fault.Precondition, second.ETag)
		t.holds(key, body)
	}
}

func aWrongDigestIsRefused(t *trial) {
	for _, body := range [][]byte{{}, noise(large)} {
		request := blob.PutRequest{WriteRequest: blob.WriteRequest{Key: "k", SHA256: digestOf([]byte("other"))}, Body: body}
		t.refused(failure(t.on(0).Blob().Put(t.ctx, request)), fault.Invalid, digestOf(body))
		t.holds("k", nil)
	}
}

func objectRacesHaveOneWinner(t *trial) {
	conditions := blob.Conditions{IfAbsent: true}
	for range 2 {
		var won []byte
		request := blob.WriteRequest{Key: "k", Conditions: conditions}
		equal(t, "winners", t.race(racers, func(racer int) bool {
			body := fmt.Append(nil, racer)
			info, err := t.on(racer).Blob().Put(t.ctx, blob.PutRequest{WriteRequest: request, Body: body})
			if errors.Is(err, fault.Precondition) {
				return false
			}
			check(err)
			won, conditions = body, blob.Conditions{IfMatch: info.ETag}
			return true
		}), 1)
		t.holds("k", won)
	}
}

func listPagesInByteOrder(t *trial) {
	var want []blob.Summary
	for _, name := range awkwardNames() {
		want = append(want, t.putObject(name, []byte(name)).Summary)
	}
	list := func(prefix string) (all []blob.Summary) {
		for request := (blob.ListRequest{Prefix: prefix, Limit: 4}); ; {
			page := must(t.on(1).Blob().List(t.ctx, request))
			if all, request.Cursor = append(all, page.Objects...), page.Cursor; page.Cursor == "" {
				return all
			}
		}
	}
	equal(t, "all", list(""), want)
	equal(t, "under a", list("a"), want[10:16])
	equal(t, "under %", list("%"), want[2:3])
	t.holds("..", []byte(".."))
}

func aCopyIsItsOwn(t *trial) {
	objects, attributes := t.on(0).Blob(), blob.Attributes{ContentType: "image/png", Metadata: map[string]string{"a": "b"}}
	t.refused(failure(objects.Copy(t.ctx, blob.CopyRequest{From: "from", To: "to"})), fault.NotFound, "from")
	for _, body := range [][]byte{{}, noise(large)} {
		source := must(objects.Put(t.ctx, blob.PutRequest{WriteRequest: blob.WriteRequest{Key: "from", Attributes: attributes}, Body: body}))
		copied := must(objects.Copy(t.ctx, blob.CopyRequest{From: "from", To: "to"}))
		equal(t, "the copy", []any{copied.Size, copied.SHA256, copied.Attributes}, []any{source.Size, source.SHA256, attributes})
		t.refused(failure(objects.Copy(t.ctx, blob.CopyRequest{From: "from", To: "to", Conditions: blob.Conditions{IfAbsent: true}})), fault.Precondition, "exists")
		check(objects.Delete(t.ctx, "from"))
		relabelled := blob.Attributes{CacheControl: "no-store"}
		equal(t, "new attributes", must(objects.Copy(t.ctx, blob.CopyRequest{From: "to", To: "to", Attributes: &relabelled})).Attributes, relabelled)
		t.holds("to", body)
	}
}

func tenantsShareNoObjects(t *trial) {
	t.putObject("a", []byte("mine"))
	t.putObject("b", nil)
	other := t.stranger().Blob()
	equal(t, "found", must(other.Head(t.ctx, "a")).Found, false)
	equal(t, "listed", len(must(other.List(t.ctx, blob.ListRequest{})).Objects), 0)
	cursor := must(t.on(0).Blob().List(t.ctx, blob.ListRequest{Limit: 1})).Cursor
	t.refused(failure(other.List(t.ctx, blob.ListRequest{Cursor: cursor})), fault.Invalid, "cursor")
	check(other.Delete(t.ctx, "a"))
	t.holds("a", []byte("mine"))
}

func aReaderKeepsItsObject(t *trial) {
	t.putObject("k", noise(large))
	r := must(t.on(1).Blob().Open(t.ctx, blob.ReadRequest{Key: "k"}))
	defer r.Close()
	t.putObject("k", []byte("new"))
	t.sweep()
	equal(t, "the old body", digestOf(must(io.ReadAll(r))), digestOf(noise(large)))
}

func aURLIsForOneKey(t *trial) {
	objects, service := t.on(0).Blob(), t.hosts[1].Services().Blob
	token := func(p blob.Presigned, err error) string {
		return strings.TrimPrefix(must(p, err).URL, "http://gateway.test/_kiln/blob/")
	}
	download := token(objects.PresignDownload(t.ctx, blob.PresignDownloadRequest{Key: "a/../b?c", TTL: hour}))
	equal(t, "grant", must(service.Verify(download)), blob.Grant{Tenant: t.tenant, Method: "GET", WriteRequest: blob.WriteRequest{Key: "a/../b?c"}})
	t.refused(failure(service.Verify("x"+download)), fault.Denied, "signature")
	brief := token(objects.PresignUpload(t.ctx, blob.PresignUploadRequest{WriteRequest: blob.WriteRequest{Key: "k"}, TTL: moment}))
	t.outlast(moment)
	t.refused(failure(service.Verify(brief)), fault.Denied, "expired")
}

func aBrokenUploadChangesNothing(t *trial) {
	t.putObject("k", []byte("old"))
	objects, request := t.on(0).Blob(), blob.WriteRequest{Key: "k"}
	live := t.startUpload(blob.WriteRequest{Key: "live"}, noise(large))
	broken := io.MultiReader(bytes.NewReader(noise(6<<20)), iotest.ErrReader(io.ErrUnexpectedEOF))
	t.refused(failure(objects.Upload(t.ctx, request, broken, -1)), fault.Invalid, "broke off")
	t.refused(failure(objects.Upload(t.ctx, request, strings.NewReader("short"), 9)), fault.Invalid, "not the 9")
	w := t.startUpload(request, noise(large))
	t.holds("k", []byte("old"))
	check(w.Close())
	t.refused(failure(w.Commit()), fault.Precondition, "closed")
	equal(t, "swept", t.sweep(), map[string]int{"blob.contents": 2})
	t.holds("k", []byte("old"))

	must(live.Commit())
	check(live.Close())
	equal(t, "swept", t.sweep(), map[string]int{})
	t.holds("live", noise(large))
}

func anOvertakenReaderFails(t *trial) {
	body := noise(2 * large)
	t.putObject("k", body)
	t.putObject("deleted", []byte("x"))
	begun, waiting := must(t.on(1).Blob().Open(t.ctx, blob.ReadRequest{Key: "k"})), must(t.on(1).Blob().Open(t.ctx, blob.ReadRequest{Key: "k"}))
	defer begun.Close()
	defer waiting.Close()
	must(io.ReadFull(begun, make([]byte, 10)))
	t.putObject("k", []byte("new"))
	check(t.on(0).Blob().Delete(t.ctx, "deleted"))
	t.outlast(moment)
	equal(t, "swept", t.sweep(), map[string]int{"blob.contents": 2})
	t.refused(failure(io.ReadAll(waiting)), fault.Precondition, "replaced or deleted")
	if rest, err := io.ReadAll(begun); err == nil && !bytes.Equal(rest, body[10:]) { // An open file outlives its name.
		t.Errorf("the reader ended after %d bytes with no error", len(rest))
	}
	t.holds("k", []byte("new"))
}

func aSilentUploadIsSwept(t *trial) {
	writing, committing := t.startUpload(blob.WriteRequest{Key: "k"}, noise(large)), t.startUpload(blob.WriteRequest{Key: "k"}, noise(large))
	defer writing.Close()
	t.outlast(moment)
	equal(t, "swept", t.sweep(), map[string]int{"blob.contents": 2})
	t.refused(failure(writing.Write([]byte("more"))), fault.Precondition, "lease")
	t.refused(failure(committing.Commit()), fault.Precondition, "lease")
	t.holds("k", nil)
}

func uploadsAreBounded(t *trial) {
	objects, request := t.on(0).Blob(), blob.WriteRequest{Key: "k"}
	t.refused(failure(objects.Upload(t.ctx, request, iotest.ErrReader(io.ErrNoProgress), 2*large+1)), fault.Limit, "the limit is 1200000")
	t.refused(failure(objects.Upload(t.ctx, request, bytes.NewReader(noise(2*large+1)), -1)), fault.Limit, "1200000")
	first := t.startUpload(request, noise(large))
	t.refused(failure(objects.Upload(t.ctx, request, bytes.NewReader(noise(large)), -1)), fault.Throttled, "fewer at once")
	must(t.stranger().Blob().Upload(t.ctx, request, bytes.NewReader(noise(large)), -1))
	must(first.Commit())
	must(objects.Upload(t.ctx, request, bytes.NewReader(noise(2*large)), 2*large))
	t.refused(failure(objects.Get(t.ctx, blob.ReadRequest{Key: "k"})), fault.Limit, "a range or a stream")
	equal(t, "a range", len(must(objects.Get(t.ctx, blob.ReadRequest{Key: "k", Length: 10})).Body), 10)
}

func badObjectsAreRefused(t *trial) {
	objects := t.on(0).Blob()
	check(t.hosts[0].Close())
	type request = blob.PutRequest
	for _, bad := range []struct {
		spoil func(*request)
		code  fault.Code
		words string
	}{
		{func(r *request) { r.Key = "" }, fault.Invalid, "key is empty"},
		{func(r *request) { r.Key = "\xff" }, fault.Invalid, "UTF-8"},
		{func(r *request) { r.Key = strings.Repeat("k", 1025) }, fault.Limit, "key is 1025 bytes; the limit is 1024"},
		{func(r *request) { r.Body = make([]byte, 16<<20+1) }, fault.Limit, "body is 16777217 bytes"},
		{func(r *request) { r.ContentType = "png" }, fault.Invalid, "content_type"},
		{func(r *request) { r.ContentType = "text/plain, text/html" }, fault.Invalid, "content_type"},
		{func(r *request) { r.CacheControl = "a\r\nSet-Cookie: b" }, fault.Invalid, "cache_control"},
		{func(r *request) { r.ContentDisposition = strings.Repeat("d", 1025) }, fault.Limit, "content_disposition"},
		{func(r *request) { r.Metadata = map[string]string{"k": strings.Repeat("v", 4096)} }, fault.Limit, "metadata is 4097 bytes"},
		{func(r *request) { r.Metadata = map[string]string{"a=b": ""} }, fault.Invalid, "equals sign"},
		{func(r *request) { r.SHA256 = "abc" }, fault.Invalid, "64 hex digits"},
		{func(r *request) { r.IfAbsent, r.IfMatch = true, "a" }, fault.Invalid, "never both"},
	} {
		r := request{WriteRequest: blob.WriteRequest{Key: "k"}}
		bad.spoil(&r)
		t.refused(failure(objects.Put(t.ctx, r)), bad.code, bad.words)
	}
	t.refused(failure(objects.Get(t.ctx, blob.ReadRequest{Key: "k", Offset: -1})), fault.Invalid, "offset")
	t.refused(failure(objects.Copy(t.ctx, blob.CopyRequest{From: "k"})), fault.Invalid, "to is empty")
	t.refused(failure(objects.PresignDownload(t.ctx, blob.PresignDownloadRequest{Key: "k", TTL: wire.Duration(blob.MaxPresign + time.Second)})), fault.Limit, "ttl")
	t.refused(failure(objects.PresignUpload(t.ctx, blob.PresignUploadRequest{WriteRequest: blob.WriteRequest{Key: "k"}, MaxBytes: 6 << 30})), fault.Limit, "max_bytes")
}

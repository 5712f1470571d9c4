package s3_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/blob"
	"github.com/kilnhost/kiln/primitives/fault"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func refused[T any](_ T, err error) func(*testing.T, fault.Code, string) {
	return func(t *testing.T, code fault.Code, words string) {
		t.Helper()
		if !errors.Is(err, code) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %s with %q", err, code, words)
		}
	}
}

func open(t *testing.T, config primitives.Config) *primitives.Backend {
	if config.Store == "" {
		config.Store = "memory:"
	}
	config.Logger = slog.New(slog.DiscardHandler)
	backend := must(primitives.Open(t.Context(), config))
	t.Cleanup(func() { _ = backend.Close() })
	return backend
}

func at(url string) primitives.Config { return primitives.Config{Blobs: blob.Options{URL: url}} }

func put(t *testing.T, objects *blob.Handle, size int) (blob.Info, error) {
	return objects.Put(t.Context(), blob.PutRequest{WriteRequest: blob.WriteRequest{Key: "k"}, Body: make([]byte, size)})
}

func body(t *testing.T, objects *blob.Handle) string {
	return string(must(objects.Get(t.Context(), blob.ReadRequest{Key: "k"})).Body)
}

func send(t *testing.T, to blob.Presigned, body string) (http.Header, string) {
	t.Helper()
	response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(t.Context(), to.Method, to.URL, strings.NewReader(body))))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	answer := string(must(io.ReadAll(response.Body)))
	if response.StatusCode != http.StatusOK {
		t.Fatalf("got %s: %s", response.Status, answer)
	}
	return response.Header, answer
}

// hangUp makes a proxy close the connection without an answer.
const hangUp = -1

// guarded returns the URL of a bucket behind a proxy, which answers for itself if guard gives a status.
func guarded(t *testing.T, guard func(*http.Request) int) string {
	minio := testenv.S3(t)
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(minio.Endpoint)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if status := guard(r); status == hangUp {
			panic(http.ErrAbortHandler)
		} else if status != 0 {
			w.WriteHeader(status)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return "s3://" + must(minio.NewBucket()) + "/some/pre fix?endpoint=" + server.URL
}

func TestAServerThatRejectsChecksumsAndConditionsWorks(t *testing.T) {
	objects := open(t, at(guarded(t, func(r *http.Request) int {
		head := strings.ToLower(fmt.Sprint(r.Header, r.Trailer, r.URL))
		if strings.Contains(head, "checksum") || strings.Contains(head, "trailer") || strings.Contains(head, "aws-chunked") || strings.Contains(head, "-match") {
			return http.StatusBadRequest
		}
		return 0
	}))).Tenant("a").Blob()
	for _, size := range []int{0, 10, 6 << 20} {
		must(put(t, objects, size))
		must(objects.Copy(t.Context(), blob.CopyRequest{From: "k", To: "k"}))
		if got := len(body(t, objects)); got != size {
			t.Errorf("got %d bytes of %d", got, size)
		}
	}
	send(t, must(objects.PresignUpload(t.Context(), blob.PresignUploadRequest{WriteRequest: blob.WriteRequest{Key: "k"}, Native: true})), "x")
}

func TestAnOutageIsUnavailableAfterBoundedRetries(t *testing.T) {
	var away atomic.Bool
	var requests atomic.Int32
	away.Store(true)
	objects := open(t, at(guarded(t, func(*http.Request) int {
		if requests.Add(1); away.Load() {
			return http.StatusServiceUnavailable
		}
		return 0
	}))).Tenant("a").Blob()
	requests.Store(0)
	refused(put(t, objects, 1))(t, fault.Unavailable, "S3")
	if n := requests.Load(); n != 3 {
		t.Errorf("the put made %d requests", n)
	}
	away.Store(false)
	must(put(t, objects, 1))
}

func TestACutConnectionIsNotTheEndOfAnObject(t *testing.T) {
	objects := open(t, at(guarded(t, func(r *http.Request) int {
		if r.Header.Get("Range") != "" {
			return hangUp
		}
		return 0
	}))).Tenant("a").Blob()
	must(put(t, objects, 1))
	if _, err := objects.Get(t.Context(), blob.ReadRequest{Key: "k"}); !errors.Is(err, fault.Unavailable) || errors.Is(err, io.EOF) {
		t.Errorf("got %v, from %v", err, errors.Unwrap(err))
	}
}

func TestAWrongBucketIsAConfigurationError(t *testing.T) {
	minio := testenv.S3(t)
	name := must(minio.NewBucket())
	objects := open(t, at(minio.URL(name))).Tenant("a").Blob()
	must(minio.Client.DeleteBucket(t.Context(), &s3.DeleteBucketInput{Bucket: &name}))
	refused(put(t, objects, 1))(t, fault.NotConfigured, "bucket for blobs does not exist")

	reopen := func(url string) (*primitives.Backend, error) {
		return primitives.Open(t.Context(), primitives.Config{Store: "memory:", Blobs: blob.Options{URL: url}})
	}
	refused(reopen(minio.URL(name)))(t, fault.NotConfigured, "does not exist")
	refused(reopen(minio.URL(name)+"&pathstyle=true"))(t, fault.Invalid, `no setting "pathstyle"`)
	refused(reopen(minio.URL("key:secret@"+name)))(t, fault.Invalid, "credentials go in")
	refused(reopen("/var/blobs"))(t, fault.Invalid, "file:PATH or s3://BUCKET")
	bucket := testenv.Bucket(t)
	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
	refused(reopen(bucket))(t, fault.NotConfigured, "credentials")
}

func TestANativeUploadIsCheckedAndVisibleOnCompletion(t *testing.T) {
	backend := open(t, at(testenv.Bucket(t)))
	ctx, objects := t.Context(), backend.Tenant("a").Blob()
	for _, digest := range []string{"", fmt.Sprintf("%x", sha256.Sum256([]byte("hello")))} {
		upload := must(objects.PresignUpload(ctx, blob.PresignUploadRequest{
			WriteRequest: blob.WriteRequest{Key: "k", SHA256: digest, Attributes: blob.Attributes{ContentType: "text/csv"}}, MaxBytes: 5, Native: true,
		}))
		request := blob.CompleteRequest{Upload: upload.Upload}
		refused(objects.CompleteUpload(ctx, request))(t, fault.Precondition, "nothing has been sent")
		send(t, upload, "too long")
		refused(objects.CompleteUpload(ctx, request))(t, fault.Limit, "the limit is 5")
		if send(t, upload, "other"); digest != "" {
			refused(objects.CompleteUpload(ctx, request))(t, fault.Invalid, "SHA-256")
		}
		send(t, upload, "hello")
		refused(backend.Tenant("b").Blob().CompleteUpload(ctx, request))(t, fault.Denied, "this tenant")
		if must(objects.Head(ctx, "k")).Found {
			t.Error("the object is visible before its completion")
		}
		if info := must(objects.CompleteUpload(ctx, request)); info.Size != 5 || info.SHA256 != digest {
			t.Errorf("got %+v", info)
		}
		refused(objects.CompleteUpload(ctx, request))(t, fault.Precondition, "completed already")
		send(t, upload, "later") // The URL still works, and no longer reaches the object.
		header, got := send(t, must(objects.PresignDownload(ctx, blob.PresignDownloadRequest{Key: "k", Native: true})), "")
		if got != "hello" || body(t, objects) != "hello" || header.Get("Content-Type") != "text/csv" {
			t.Errorf("got %q with %v", got, header)
		}
		must(0, objects.Delete(ctx, "k"))
	}
}

func TestMaintainRemovesOnlyOrphans(t *testing.T) {
	minio := testenv.S3(t)
	ctx, bucket := t.Context(), must(minio.NewBucket())
	var ahead atomic.Int64
	config := at(minio.URL(bucket))
	config.Clock = func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	backend := open(t, config)
	objects := backend.Tenant("a").Blob()
	must(minio.Client.PutObject(ctx, &s3.PutObjectInput{Bucket: &bucket, Key: new("z-foreign"), Body: bytes.NewReader(nil)}))
	must(put(t, objects, 1))
	kept := must(put(t, objects, 2))
	send(t, must(objects.PresignUpload(ctx, blob.PresignUploadRequest{WriteRequest: blob.WriteRequest{Key: "k"}, Native: true})), "never completed")
	silent := must(objects.Create(ctx, blob.WriteRequest{Key: "k"}))
	defer silent.Close()
	must(silent.Write(make([]byte, 6<<20)))

	left := func() (keys []string) {
		must(backend.Maintain(ctx))
		for _, object := range must(minio.Client.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: &bucket})).Contents {
			keys = append(keys, *object.Key)
		}
		for _, upload := range must(minio.Client.ListMultipartUploads(ctx, &s3.ListMultipartUploadsInput{Bucket: &bucket})).Uploads {
			keys = append(keys, *upload.Key)
		}
		return keys
	}
	if keys := left(); len(keys) != 5 {
		t.Errorf("within leases and grace the bucket has %q", keys)
	}
	ahead.Store(int64(3 * time.Hour))
	if keys := strings.Join(left(), " "); keys != "a/"+kept.ETag+" z-foreign" {
		t.Errorf("the bucket has %s", keys)
	}
}

func TestObjectsInTheStoreOutliveAMoveToS3(t *testing.T) {
	store, ctx := testenv.Postgres(t), t.Context()
	before := open(t, primitives.Config{Store: store}).Tenant("a").Blob()
	after := open(t, primitives.Config{Store: store, Blobs: blob.Options{URL: testenv.Bucket(t)}}).Tenant("a").Blob()
	native := blob.PresignDownloadRequest{Key: "k", Native: true}
	must(put(t, before, 3))
	refused(before.PresignDownload(ctx, native))(t, fault.NotConfigured, "--blobs s3")
	refused(after.PresignDownload(ctx, native))(t, fault.Precondition, "copy it onto itself")
	must(after.Copy(ctx, blob.CopyRequest{From: "k", To: "k"}))
	if _, got := send(t, must(after.PresignDownload(ctx, native)), ""); len(got) != 3 {
		t.Errorf("got %q", got)
	}
	refused(before.Get(ctx, blob.ReadRequest{Key: "k"}))(t, fault.NotConfigured, "--blobs s3")
}

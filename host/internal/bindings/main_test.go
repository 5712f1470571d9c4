package bindings_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/host/internal/bindings"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/runtime"
)

const root = "../../.."

// What TestMain builds.
var (
	engine *runtime.Engine
	// pluginWasm is testdata/plugin, and plugin its program.
	pluginWasm []byte
	plugin     *runtime.Program
)

func TestMain(m *testing.M) {
	dir := must(os.MkdirTemp("", "kiln-bindings-test-"))
	defer os.RemoveAll(dir)
	build := func(pkg string, env []string, flags ...string) string {
		out := filepath.Join(dir, filepath.Base(pkg)+".exe")
		cmd := exec.Command("go", append(append([]string{"build", "-trimpath", "-buildvcs=false", "-o", out}, flags...), pkg)...)
		cmd.Env = append(append(os.Environ(), "GOFLAGS="), env...)
		if output, err := cmd.CombinedOutput(); err != nil {
			panic(fmt.Sprintf("build %s: %v\n%s", pkg, err, output))
		}
		return out
	}
	// The compiler child is built without the race detector, and its output is kept between runs.
	engine = must(runtime.New(context.Background(), runtime.Config{
		Imports:   bindings.Imports(),
		Compiler:  []string{build(root+"/runtime/testdata/compiler", nil)},
		CacheDir:  root + "/.cache/bindings",
		CacheSize: 512 << 20,
	}))
	defer engine.Close()
	pluginWasm = must(os.ReadFile(build("./testdata/plugin", []string{"GOOS=wasip1", "GOARCH=wasm"}, "-buildmode=c-shared")))
	plugin = must(engine.Prepare(context.Background(), sourceOf(pluginWasm)))
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sourceOf(wasm []byte) runtime.Source {
	return runtime.Source{
		Digest: runtime.Digest(wasm),
		Wasm:   func(context.Context) ([]byte, error) { return wasm, nil },
		Init:   bindings.Init,
		// A snapshot from an earlier run would skip Init, which is under test.
		Input:  []byte(time.Now().String()),
		Limits: runtime.Limits{InitTimeout: time.Minute},
	}
}

func skipOrFailInCI(t *testing.T, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

func newTenant(t *testing.T) *primitives.Tenant {
	t.Helper()
	backend := must(primitives.Open(t.Context(), primitives.Config{Store: "memory:"}))
	t.Cleanup(func() { backend.Close() })
	return backend.Tenant("acme")
}

// call runs use in a scope, and adds to its error what the guest printed.
func call(ctx context.Context, p *runtime.Program, scope *bindings.Scope, use func(*runtime.Instance) error) error {
	defer scope.Close()
	var stderr strings.Builder
	err := p.Call(ctx, &runtime.Call{Host: scope, Stderr: &stderr}, use)
	if err != nil && stderr.Len() > 0 {
		return fmt.Errorf("%w\n%s", err, stderr.String())
	}
	return err
}

// exchange is a gateway's Exchange in small.
type exchange struct {
	io.Reader
	http.ResponseWriter
	responded, finished bool
}

func (e *exchange) Respond(status int, header http.Header) error {
	e.responded = true
	// The guest does its own sniffing.
	e.Header()["Content-Type"] = nil
	for name, values := range header {
		e.Header()[name] = values
	}
	e.WriteHeader(status)
	return nil
}

func (e *exchange) Flush() error { return http.NewResponseController(e.ResponseWriter).Flush() }

func (e *exchange) Finish() error {
	e.finished = true
	return nil
}

func serve(p *runtime.Program, scope *bindings.Scope, w http.ResponseWriter, r *http.Request) (*exchange, error) {
	e := &exchange{Reader: r.Body, ResponseWriter: w}
	scope.HTTP = e
	return e, call(r.Context(), p, scope, func(in *runtime.Instance) error {
		return bindings.HandleHTTP(in, bindings.Request{
			Method: r.Method, Target: r.RequestURI, Host: r.Host, Scheme: "http", RemoteAddr: r.RemoteAddr, Proto: r.Proto,
			Header: r.Header, ContentLength: r.ContentLength, Metadata: map[string]string{"trace": "t1"},
		})
	})
}

// get returns the body of a response that must succeed.
func get(t *testing.T, p *runtime.Program, scope *bindings.Scope, target string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	w := httptest.NewRecorder()
	if _, err := serve(p, scope, w, httptest.NewRequestWithContext(ctx, http.MethodGet, target, nil)); err != nil || w.Code != http.StatusOK {
		t.Fatalf("GET %s: status %d, error %v\n%s", target, w.Code, err, w.Body)
	}
	return w.Body.String()
}

func pluginServer(t *testing.T) *httptest.Server {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := http.NewResponseController(w).EnableFullDuplex()
		if _, served := serve(plugin, &bindings.Scope{}, w, r); errors.Join(err, served) != nil {
			t.Errorf("%s %s: %v", r.Method, r.RequestURI, errors.Join(err, served))
		}
	}))
	t.Cleanup(server.Close)
	return server
}

// End does nothing, since no client waits for the response.
func (*exchange) End() error { return nil }

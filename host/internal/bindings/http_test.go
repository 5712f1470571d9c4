package bindings_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/kilnhost/kiln/host/internal/bindings"
	"github.com/kilnhost/kiln/host/internal/bindings/testdata/web"
	"github.com/kilnhost/kiln/primitives/fault"
)

func TestClientCannotTellAGuestFromNetHTTP(t *testing.T) {
	native, guest := httptest.NewServer(web.Routes()), pluginServer(t)
	defer native.Close()
	binary := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(binary)

	for _, c := range []struct {
		method, target string
		header         http.Header
		body           []byte
		chunked        bool
	}{
		{method: "GET", target: "/request/a%2Fb/%41?x=1&x=%zz&y=\xff", header: http.Header{"X-Many": {"1", "", "caf\xe9"}}},
		{method: "PURGE", target: "/request/?"},
		{method: "PUT", target: "/request/", body: []byte("\x00\xff")},
		{method: "POST", target: "/request/", body: []byte("of no stated length"), chunked: true},
		{method: "POST", target: "/echo", body: binary},
		{method: "GET", target: "/request/../html"},
		{method: "GET", target: "/missing"},
		{method: "GET", target: "/empty"},
		{method: "HEAD", target: "/empty"},
		{method: "GET", target: "/html"},
		{method: "HEAD", target: "/html"},
		{method: "GET", target: "/headers"},
		{method: "GET", target: "/no-content"},
		{method: "GET", target: "/too-long"},
		{method: "GET", target: "/large"},
		{method: "HEAD", target: "/file"},
		{method: "GET", target: "/file", header: http.Header{"Range": {"bytes=2-4"}}},
		{method: "GET", target: "/file", header: http.Header{"If-Modified-Since": {"Sat, 01 Jan 2022 00:00:00 GMT"}}},
	} {
		fetch := func(server *httptest.Server) (head string, body []byte) {
			r := must(http.NewRequestWithContext(t.Context(), c.method, server.URL+c.target, bytes.NewReader(c.body)))
			if r.Host, r.Header = "example.test", c.header; c.header == nil {
				r.Header = http.Header{}
			}
			if c.chunked {
				r.ContentLength = -1
			}
			response, err := server.Client().Transport.RoundTrip(r)
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			response.Header.Del("Date")
			return fmt.Sprintf("%d %q", response.StatusCode, response.Header), must(io.ReadAll(response.Body))
		}
		wantHead, wantBody := fetch(native)
		if head, body := fetch(guest); head != wantHead || !bytes.Equal(body, wantBody) {
			t.Errorf("%s %s\n got %s %.300s\nwant %s %.300s", c.method, c.target, head, body, wantHead, wantBody)
		}
	}
}

func TestBodiesStreamBothWaysAtOnce(t *testing.T) {
	server := pluginServer(t)
	body, send := io.Pipe()
	defer send.Close()
	response, err := server.Client().Post(server.URL+"/lines", "text/plain", body)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	answers := bufio.NewReader(response.Body)
	for _, line := range []string{"one\n", "two\n"} {
		must(io.WriteString(send, line))
		if got := must(answers.ReadString('\n')); got != strings.ToUpper(line) {
			t.Errorf("sent %q, got %q", line, got)
		}
	}
	send.Close()
	if rest := must(io.ReadAll(answers)); len(rest) > 0 {
		t.Errorf("then got %q", rest)
	}
}

func TestBrokenResponseIsNeverFinished(t *testing.T) {
	for _, c := range []struct {
		target, message, stack string
		begun                  bool
	}{
		{target: "/panic", message: "panic: bad \uFFFD byte", stack: "main.explode"},
		{target: "/panic?flush=1", message: "panic: bad", stack: "main.explode", begun: true},
		{target: "/abort", message: "http.ErrAbortHandler", begun: true},
		{target: "/short", message: "set Content-Length to 10 and wrote 2 bytes"},
	} {
		e, err := serve(plugin, &bindings.Scope{}, httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, c.target, nil))
		failure, ok := errors.AsType[*bindings.Failure](err)
		if !ok || !strings.Contains(failure.Message, c.message) || !strings.Contains(failure.Stack, c.stack) || (failure.Stack == "") != (c.stack == "") {
			t.Errorf("%s: got %v", c.target, err)
		}
		if e.finished || e.responded != c.begun {
			t.Errorf("%s: responded %t, finished %t", c.target, e.responded, e.finished)
		}
	}
}

func TestHugeResponseHeadIsRefused(t *testing.T) {
	e, err := serve(plugin, &bindings.Scope{}, httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/huge-header", nil))
	if !errors.Is(err, fault.Limit) || e.responded {
		t.Errorf("got %v, responded %t", err, e.responded)
	}
}

func TestBrokenRequestBodyIsAnErrorThatNamesNoAddress(t *testing.T) {
	body := io.MultiReader(strings.NewReader("half"), iotest.ErrReader(errors.New("read tcp 192.0.2.1: reset")))
	w := httptest.NewRecorder()
	must(serve(plugin, &bindings.Scope{}, w, httptest.NewRequest(http.MethodPost, "/request/", body)))
	if got := w.Body.String(); !strings.Contains(got, `body broke off" "half"`) || strings.Contains(got, "192.0.2.1") {
		t.Errorf("the guest saw %s", got)
	}
}

func BenchmarkSmallResponse(b *testing.B) {
	r := httptest.NewRequest(http.MethodGet, "/html", nil)
	for b.Loop() {
		must(serve(plugin, &bindings.Scope{}, httptest.NewRecorder(), r))
	}
}

package host_test

import (
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
)

// fetcher fetches the URL in a request's body.
const fetcher = `
export default {
  async fetch(request) {
    const { pathname } = new URL(request.url);
    if (pathname === "/form") return new Response((await request.formData()).get("f").name);
    const url = await request.text();
    if (pathname === "/lent") return fetch(url, new Request("http://other/", { method: "POST", body: "kept" }));
    return fetch(url, { headers: { "accept-encoding": "gzip, deflate, br, zstd" } });
  },
};`

func installFetcher(t *testing.T) string {
	tenant := Start(t, host.Config{}).NewTenant(t)
	tenant.Change(`{"policy": {"allow_private": ["127.0.0.1/32"]}}`)
	Must(0, deployScript(t, tenant, fetcher, "allow_hosts = [\"127.0.0.1\"]\n"+route))
	return tenant.URL("app")
}

func TestAScriptGetsBodiesDecoded(t *testing.T) {
	plugin, text := installFetcher(t), strings.Repeat("plain text ", 50_000)
	for name, compress := range map[string]func(io.Writer) io.WriteCloser{
		"gzip":    func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
		"deflate": func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) },
		"Deflate": func(w io.Writer) io.WriteCloser { return Must(flate.NewWriter(w, 1)) },
		"br":      func(w io.Writer) io.WriteCloser { return brotli.NewWriter(w) },
		"zstd":    func(w io.Writer) io.WriteCloser { return Must(zstd.NewWriter(w)) },
	} {
		world := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", name)
			compressed := compress(w)
			Must(io.WriteString(compressed, text))
			Must(0, compressed.Close())
		}))
		if got := Do(t, http.MethodPost, plugin+"/", world.URL); got.Body != text || got.Header.Get("Content-Encoding") != "" {
			t.Errorf("%s: got %d %v %.40q", name, got.Status, got.Header, got.Body)
		}
		world.Close()
	}
}

// requestLineOf returns the URL of a server that answers with the request's line. That of net/http would refuse "/50%".
func requestLineOf(t *testing.T) string {
	listener := httptest.NewUnstartedServer(nil).Listener
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			head := make([]byte, 4096)
			n, _ := conn.Read(head)
			line, _, _ := strings.Cut(string(head[:n]), "\r\n")
			fmt.Fprintf(conn, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s", len(line), line)
			conn.Close()
		}
	}()
	return "http://" + listener.Addr().String()
}

func TestAPathIsSentAsNodeSendsIt(t *testing.T) {
	plugin, world := installFetcher(t), requestLineOf(t)
	for target, want := range map[string]string{
		"/a|b%2Fc": "/a|b%2Fc", "/50%": "/50%", "/a%2fb?c=%zz|d": "/a%2fb?c=%zz|d", "/é b?ü#x": "/%C3%A9%20b?%C3%BC", "//a": "//a", "": "/",
	} {
		if got := Do(t, http.MethodPost, plugin+"/", world+target); got.Body != "GET "+want+" HTTP/1.1" {
			t.Errorf("%s: got %q", target, got.Body)
		}
	}
}

func TestARequestGivenAsOptionsFollowsA307(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/moved", http.RedirectHandler("/there", http.StatusTemporaryRedirect))
	mux.HandleFunc("/there", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%s %d %s", r.Method, r.ContentLength, Must(io.ReadAll(r.Body)))
	})
	world := httptest.NewServer(mux)
	defer world.Close()
	expect(t, Do(t, http.MethodPost, installFetcher(t)+"/lent", world.URL+"/moved"), 200, "POST 4 kept")
}

func TestAnUploadKeepsItsFileName(t *testing.T) {
	plugin := installFetcher(t)
	for parameters, want := range map[string]string{
		`name="f"; filename="a\"b.txt"`: `a"b.txt`, `name="f"; filename="12\""`: `12"`, `name="f"; filename="a%22b"`: `a"b`,
		`name="f"; filename="C:\dir\"`: `C:\dir\`, `filename="a; name=b"; name=f`: `a; name=b`,
		`name="f"; filename="e"; filename*=UTF-8''%C3%A9+1`: "é+1",
	} {
		body := "--b\r\nContent-Disposition: form-data; " + parameters + "\r\n\r\nhi\r\n--b--\r\n"
		if got := Do(t, http.MethodPost, plugin+"/form", body, "Content-Type", "multipart/form-data; boundary=b"); got.Body != want {
			t.Errorf("%s: got %q", parameters, got.Body)
		}
	}
}

package host_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/plugins"
)

const route = "[[http]]\npath = \"/\"\n"

func probe(t *testing.T) []byte   { return Reactor(t, "host/testdata/probe") }
func command(t *testing.T) []byte { return Command(t, "host/testdata/command") }

// dial sends bytes that no HTTP client would tidy up. PREFIX in them stands for the plugin's path.
func dial(t *testing.T, plugin, request string) net.Conn {
	t.Helper()
	address := Must(url.Parse(plugin))
	conn := Must(net.Dial("tcp", address.Host))
	t.Cleanup(func() { conn.Close() })
	Must(io.WriteString(conn, strings.Replace(request, "PREFIX", address.Path, 1)))
	return conn
}

func answer(t *testing.T, conn io.Reader) Response {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return Response{Status: response.StatusCode, Header: response.Header, Body: string(Must(io.ReadAll(response.Body)))}
}

func expect(t *testing.T, got Response, status int, text string) {
	t.Helper()
	if got.Status != status || !strings.Contains(got.Body, text) {
		t.Errorf("got %d %.300q, want %d with %q", got.Status, got.Body, status, text)
	}
}

// expectBroken checks that a response starts well and cannot be read to its end.
func expectBroken(t *testing.T, url string) {
	t.Helper()
	response, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, err := io.ReadAll(response.Body); !errors.Is(err, io.ErrUnexpectedEOF) || len(body) == 0 {
		t.Errorf("%s gave %q and %v", url, body, err)
	}
}

func TestHTTPIsFaithful(t *testing.T) {
	h := Start(t, host.Config{MaxBody: 8 << 20})
	tenant := h.NewTenant(t)
	plugin := tenant.Install("probe", probe(t), route)

	t.Run("method, target, headers and body arrive as sent", func(t *testing.T) {
		for sent, want := range map[string]string{
			"PREFIX": "/", "PREFIX?x=1": "/?x=1", "PREFIX/x?": "/x?", "http://example.testPREFIX/x": "/x",
			"PREFIX/x/a%2Fb//../%2e%7E;c?q=%zz&q=+2": "/x/a%2Fb//../%2e%7E;c?q=%zz&q=+2",
		} {
			got := answer(t, dial(t, plugin, "PURGE "+sent+" HTTP/1.1\r\nHost: example.test\r\nX-A: 2\r\nX-B:\r\nX-A: 1, 3\r\nContent-Length: 3\r\n\r\n\x00\xff\n"))
			var saw struct {
				Method, Target, Host string
				Header               http.Header
				Body                 []byte
			}
			if err := json.Unmarshal([]byte(got.Body), &saw); err != nil {
				t.Fatalf("%s: %+v", sent, got)
			}
			if saw.Method != "PURGE" || saw.Target != want || saw.Host != "example.test" || string(saw.Body) != "\x00\xff\n" ||
				!slices.Equal(saw.Header["X-A"], []string{"2", "1, 3"}) || !slices.Equal(saw.Header["X-B"], []string{""}) {
				t.Errorf("%s: the guest saw %+v", sent, saw)
			}
		}
	})
	t.Run("status and headers come back as set", func(t *testing.T) {
		got := Do(t, http.MethodGet, h.GatewayURL+"/cookies", "", "Host", tenant.HostName("probe"))
		if got.Status != http.StatusTeapot || len(got.Header["Set-Cookie"]) != 2 || got.Header.Get("X-Bytes") != "caf\xe9" || got.Header["Content-Type"] != nil {
			t.Errorf("got %+v", got)
		}
		if got := Do(t, http.MethodHead, plugin+"/count", ""); got.Status != http.StatusOK || got.Body != "" {
			t.Errorf("HEAD gave %+v", got)
		}
	})
	t.Run("bodies stream in both directions at once", func(t *testing.T) {
		source, sink := io.Pipe()
		go fmt.Fprint(sink, "ping 0")
		response, err := http.Post(plugin+"/copy", "", source)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		for i := range 3 {
			echo := make([]byte, 6)
			if Must(io.ReadFull(response.Body, echo)); string(echo) != fmt.Sprint("ping ", i) {
				t.Fatalf("got %q", echo)
			}
			Must(fmt.Fprint(sink, "ping ", i+1))
		}
		sink.Close()
		if rest := Must(io.ReadAll(response.Body)); string(rest) != "ping 3" {
			t.Errorf("got %q", rest)
		}
	})
	t.Run("a large binary body comes back whole", func(t *testing.T) {
		body := make([]byte, 8<<20)
		Must(rand.NewChaCha8([32]byte{}).Read(body))
		if got := Do(t, http.MethodPut, plugin+"/copy", string(body)); !bytes.Equal([]byte(got.Body), body) {
			t.Errorf("got %d and %d other bytes", got.Status, len(got.Body))
		}
	})
	t.Run("a body past the limit or cut short never looks whole", func(t *testing.T) {
		expect(t, answer(t, dial(t, plugin, "PUT PREFIX/swallow HTTP/1.1\r\nHost: x\r\nContent-Length: 9000000\r\n\r\n")), 413, "8MiB")
		conn := dial(t, plugin, "PUT PREFIX/swallow HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n900000\r\n")
		go fmt.Fprint(conn, strings.Repeat("x", 8<<20+1))
		expect(t, answer(t, conn), 413, "8MiB")
		expect(t, answer(t, dial(t, plugin, "PUT PREFIX/swallow HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\nnonsense\r\n")), 400, "broke off")
		if Must(tenant.KV().Exists(t.Context(), "swallowed")).Exists {
			t.Error("the handler went on with part of a body")
		}
	})
	t.Run("a broken response cannot pass for a whole one", func(t *testing.T) {
		for _, path := range []string{"/half?then=panic", "/half?then=exit", "/short"} {
			expectBroken(t, plugin+path)
		}
	})
	t.Run("a client that leaves stops its call", func(t *testing.T) {
		for _, request := range []string{
			"GET PREFIX/spin HTTP/1.1\r\nHost: x\r\n\r\n",
			"PUT PREFIX/spin HTTP/1.1\r\nHost: x\r\nContent-Length: 2\r\n\r\nab",
			"PUT PREFIX/spin HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n",
		} {
			tenant := h.NewTenant(t)
			conn := dial(t, tenant.Install("probe", probe(t), "[limits]\ntimeout = \"1h\"\n"+route), request)
			tenant.Logged("spinning")
			conn.Close()
			tenant.Logged("the client left")
		}
	})
	t.Run("only deployed plugins and their routes answer", func(t *testing.T) {
		narrow := tenant.Install("narrow", probe(t), "[[http]]\npath = \"/count\"")
		expect(t, Get(t, narrow+"/count/x"), 200, "1")
		expect(t, Get(t, narrow+"/count/../visit"), 404, "no [[http]] route")
		for _, path := range []string{"/", "/" + tenant.Name, "/nobody/probe/", "/" + tenant.Name + "/probes/", "//"} {
			expect(t, Get(t, h.GatewayURL+path), 404, "no plugin")
		}
	})
	t.Run("every call starts clean", func(t *testing.T) {
		seen := map[string]bool{}
		for range 50 {
			if got := Get(t, plugin+"/count").Body; got != "1" {
				t.Fatalf("the counter reads %s", got)
			}
			seen[Get(t, plugin+"/random").Body] = true
		}
		if len(seen) != 50 {
			t.Errorf("50 calls drew %d different numbers", len(seen))
		}
		warm := tenant.Install("warm", probe(t), "reuse = true\n"+route)
		Eventually(t, "a reused instance", func() bool { return Get(t, warm+"/count").Body != "1" })
	})
	t.Run("data belongs to the tenant, within the grants", func(t *testing.T) {
		expect(t, Get(t, plugin+"/visit"), 200, "1 <nil>")
		expect(t, Get(t, tenant.Install("second", probe(t), route)+"/visit"), 200, "2 <nil>")
		expect(t, Get(t, h.NewTenant(t).Install("probe", probe(t), route)+"/visit"), 200, "1 <nil>")
		expect(t, Get(t, tenant.Install("bare", probe(t), "grants = []\n"+route)+"/visit"), 200, "denied")
	})
	t.Run("logs are stored by call", func(t *testing.T) {
		Get(t, plugin+"/log")
		line := tenant.Logged("a line")
		entries := Must(tenant.Logs(t.Context(), plugins.LogQuery{Call: line.Call})).Entries
		if len(entries) != 2 || line.Level != "warn" || line.Plugin != "probe" || line.Version != 1 ||
			!slices.Equal(line.Attrs, []plugins.LogAttr{{Key: "n", Value: "1"}}) || entries[1].Message != "printed" {
			t.Errorf("got %+v", entries)
		}
	})
}

func TestMisbehavingGuestFailsAloneAndFreesItsSlot(t *testing.T) {
	tenant := Start(t, host.Config{MaxRequests: 1, Cores: 1}).NewTenant(t)
	hasty := tenant.Install("hasty", probe(t), "[limits]\ntimeout = \"500ms\"\n"+route)
	// This one has time to fill its log on a busy machine too.
	noisy := tenant.Install("noisy", probe(t), "[limits]\ntimeout = \"4s\"\n"+route)
	plugin := tenant.Install("probe", probe(t), "[limits]\nmemory = \"32MiB\"\n"+route)
	for _, c := range []struct {
		url    string
		status int
		logged string
	}{
		{hasty + "/spin", 504, "past its timeout of 500ms"},
		{hasty + "/sleep", 504, "past its timeout of 500ms"},
		{noisy + "/flood", 504, "log entries were dropped"},
		{plugin + "/recurse", 500, "runtime.morestack"},
		{plugin + "/eat", 500, "raise limits.memory"},
		{plugin + "/panic", 500, "main.misbehave"},
		{plugin + "/exit", 500, "exited with code 3"},
	} {
		got := Get(t, c.url)
		expect(t, got, c.status, "(call "+got.Header.Get("Kiln-Call")+")")
		if strings.Contains(got.Body, "kiln ") {
			t.Errorf("a stranger is told to run a command: %s", got.Body)
		}
		var log strings.Builder
		for _, entry := range Must(tenant.Logs(t.Context(), plugins.LogQuery{Call: got.Header.Get("Kiln-Call"), Limit: 1000})).Entries {
			log.WriteString(entry.Message)
		}
		if !strings.Contains(log.String(), c.logged) || log.Len() > 300<<10 || strings.Contains(got.Body, "secret") {
			t.Errorf("%s answered %q and logged %d bytes: %.1000s", c.url, got.Body, log.Len(), log.String())
		}
		expect(t, Get(t, plugin+"/count"), 200, "1")
	}

	t.Run("a client that does not read holds the slot only until the deadline", func(t *testing.T) {
		conn := dial(t, hasty, "GET PREFIX/gush HTTP/1.1\r\nHost: x\r\n\r\n")
		Must(conn.Read(make([]byte, 1)))
		Eventually(t, "the slot", func() bool { return Get(t, plugin+"/count").Status == 200 })
	})
	t.Run("a full host sheds", func(t *testing.T) {
		response, err := http.Get(plugin + "/half?then=sleep")
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if got := Get(t, plugin+"/count"); got.Status != 503 || got.Header.Get("Retry-After") == "" {
			t.Errorf("got %+v", got)
		}
	})
}

func TestPlainCommandSpeaksCGI(t *testing.T) {
	tenant := Start(t, host.Config{}).NewTenant(t)
	plugin := tenant.Install("cgi", command(t), route)

	got := answer(t, dial(t, plugin, "POST PREFIX/a%20b?q=%20 HTTP/1.1\r\nHost: example.test:81\r\nContent-Type: text/x\r\n"+
		"X-A: 1\r\nX-A: 2\r\nX_A: forged\r\nProxy: evil\r\nCookie: a=1\r\nCookie: b=2\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n"))
	for _, line := range []string{
		"REQUEST_METHOD=POST", "PATH_INFO=/a b", "QUERY_STRING=q=%20", "SCRIPT_NAME=/" + tenant.Name + "/cgi", "SERVER_NAME=example.test", "SERVER_PORT=81",
		"CONTENT_TYPE=text/x", "CONTENT_LENGTH=2", "HTTP_X_A=1, 2", "REMOTE_ADDR=127.0.0.1", "body=hi",
	} {
		expect(t, got, 201, line+"\n")
	}
	if strings.Contains(got.Body, "COOKIE") || strings.Contains(got.Body, "forged") || strings.Contains(got.Body, "evil") || got.Header["Status"] != nil {
		t.Errorf("got %+v", got)
	}

	named := answer(t, dial(t, plugin, "GET /a HTTP/1.1\r\nHost: "+tenant.HostName("cgi")+"\r\nCookie: a=1\r\nCookie: b=2\r\n\r\n"))
	for _, line := range []string{"HTTP_COOKIE=a=1; b=2", "SCRIPT_NAME=", "PATH_INFO=/a"} {
		expect(t, named, 201, line+"\n")
	}

	for output, status := range map[string]int{
		"Content-Type: text/plain\n\nok":         200,
		"Location: /elsewhere\n\n":               302,
		"Status: 404\r\n\r\n":                    404,
		"":                                       500,
		"hello\n":                                500,
		"hello\n\nworld":                         500,
		"Status: fine\n\n":                       500,
		"Status: 101\n\n":                        500,
		"Content-Length: many\n\n":               500,
		strings.Repeat("X: y\n", 20_000) + "\n.": 500,
	} {
		if got := Do(t, http.MethodPost, plugin+"/raw", output); got.Status != status {
			t.Errorf("%.40q gave %+v", output, got)
		}
	}
	tenant.Logged("the output is not CGI")
	expectBroken(t, plugin+"/half")
}

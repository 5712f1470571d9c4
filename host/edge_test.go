package host_test

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/pubsub"
)

func edgeGuest(t *testing.T) []byte { return Reactor(t, "host/testdata/edge") }

// behindProxy trusts the tests' own address, so that they can speak for any client.
var behindProxy = host.Edge{TrustedProxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}}

func TestRouteLimitIsOneBudgetAcrossHosts(t *testing.T) {
	server := testenv.NewPostgres(t)
	config := on(server.URL())
	config.Edge = behindProxy
	first, second := Start(t, config), Start(t, config)
	tenant := first.NewTenant(t)
	const manifest = route + `
[[http]]
path = "/login"
rate_limit = { limit = 2, period = "1h" }
[[http]]
path = "/api"
rate_limit = { limit = 1, period = "1h", header = "X-Api-Key" }
fail_open = true
`
	plugin := tenant.Install("edge", edgeGuest(t), manifest)
	other := second.As(t, tenant.Name).URL("edge")
	Eventually(t, "the second host", func() bool { return Get(t, other).Status == 200 })
	from := func(url, address string, headers ...string) Response {
		return Do(t, "GET", url, "", append(headers, "X-Forwarded-For", address)...)
	}

	expect(t, from(plugin+"/login", "2001:db8::1"), 200, "")
	expect(t, from(other+"/login/x", "2001:db8::2"), 200, "")
	tenant.Install("edge", edgeGuest(t), manifest)
	refused := from(plugin+"//login", "2001:db8::3")
	if wait, _ := strconv.Atoi(refused.Header.Get("Retry-After")); refused.Status != 429 || wait < 1500 || wait > 1800 {
		t.Errorf("after a deploy, the third request of one network got %+v", refused)
	}
	expect(t, from(plugin+"/login/../x", "2001:db8::3"), 400, "dot segments")
	expect(t, from(plugin+"/login", "2001:db8:0:1::1"), 200, "")
	expect(t, from(plugin+"/", "2001:db8::1"), 200, "")

	long := strings.Repeat("\xff", 5000)
	expect(t, from(plugin+"/api", "192.0.2.1", "X-Api-Key", long), 200, "")
	expect(t, from(other+"/api", "192.0.2.2", "X-Api-Key", long), 429, "too many")
	expect(t, from(plugin+"/api", "192.0.2.1", "X-Api-Key", "192.0.2.1"), 200, "")
	expect(t, from(plugin+"/api", "192.0.2.1"), 200, "")
	expect(t, from(plugin+"/api", "192.0.2.1"), 429, "")

	for i := range 10 {
		expect(t, from(plugin+"/api", "192.0.2.3", "X-Api-Key", "made up "+strconv.Itoa(i)), 200, "")
	}
	for range 2 {
		expect(t, from(other+"/api", "192.0.2.3", "X-Api-Key", "one more"), 429, "too many")
	}
	expect(t, from(plugin+"/api", "192.0.2.4", "X-Api-Key", "one more"), 200, "")

	server.Stop()
	expect(t, from(plugin+"/login", "192.0.2.9"), 503, "could not be checked")
	expect(t, from(plugin+"/api", "192.0.2.1"), 200, "")
	server.Start()
}

func TestPluginsHaveOriginsOfTheirOwn(t *testing.T) {
	h := Start(t, host.Config{Edge: host.Edge{Domain: "Apps.Example"}})
	tenant := h.NewTenant(t)
	plugin := tenant.Install("edge", edgeGuest(t), route)
	tenant.Change(`{"domains": {"shop.example": "edge"}}`)
	claims := []string{"Cookie", "b=2", "X-Forwarded-Prefix", "/forged", "X-Forwarded-For", "192.0.2.1", "X-Forwarded-Proto", "https"}

	t.Run("by host name a plugin has every path, and its cookies", func(t *testing.T) {
		for _, name := range []string{tenant.HostName("edge"), "EDGE." + tenant.Name + ".apps.example.:443", "shop.example"} {
			got := Do(t, "GET", h.GatewayURL+"/_kiln/blob/a%2Fb?c", "", append(claims, "Host", name)...)
			for _, text := range []string{`"target":"/_kiln/blob/a%2Fb?c"`, `"Cookie":["b=2"]`, `"client":"127.0.0.1:`, `"tls":false`} {
				expect(t, got, 200, text)
			}
			if strings.Contains(got.Body, "Forwarded") || got.Header.Get("Set-Cookie") != "a=1" || len(got.Header["Content-Security-Policy"]) != 1 {
				t.Errorf("%s: got %+v", name, got)
			}
		}
		expect(t, Do(t, "GET", plugin, "", "Host", tenant.HostName("absent")), 404, "no plugin")
	})
	t.Run("by path it is sandboxed, without cookies, and told so once", func(t *testing.T) {
		for range 3 {
			got := Do(t, "GET", plugin+"/x", "", claims...)
			expect(t, got, 200, `"X-Forwarded-Prefix":["/`+tenant.Name+`/edge"]`)
			policies := got.Header["Content-Security-Policy"]
			if strings.Contains(got.Body, "Cookie") || got.Header["Set-Cookie"] != nil || got.Header["Clear-Site-Data"] != nil ||
				len(policies) != 2 || !strings.HasPrefix(policies[1], "sandbox ") || strings.Contains(policies[1], "same-origin") {
				t.Errorf("got %+v", got)
			}
		}
		tenant.Logged("such as edge." + tenant.Name + ".apps.example")
		if entries := Must(tenant.Logs(t.Context(), plugins.LogQuery{})).Entries; len(entries) != 1 || !strings.HasPrefix(entries[0].Message, "cookies are dropped") {
			t.Errorf("got %+v", entries)
		}
	})
	t.Run("huge headers reach no guest", func(t *testing.T) {
		expect(t, Do(t, "GET", plugin, "", "X-Big", strings.Repeat("x", 80<<10)), 431, "")
	})
}

func TestSlowClientsLeaveRoomForOthers(t *testing.T) {
	tenant := Start(t, host.Config{MaxRequests: 8}).NewTenant(t)
	plugin := tenant.Install("edge", edgeGuest(t), "[limits]\ntimeout = \"1h\"\n"+route)

	var senders []*bufio.ReadWriter
	for i := range 24 {
		framing := []string{"Transfer-Encoding: chunked", "Content-Length: 200000"}[i%2]
		conn := dial(t, plugin, "PUT PREFIX/ HTTP/1.1\r\nHost: x\r\nExpect: 100-continue\r\n"+framing+"\r\n\r\n")
		sender := bufio.NewReadWriter(bufio.NewReader(conn), bufio.NewWriter(conn))
		// The gateway has begun to read.
		if line := Must(sender.ReadString('\n')) + Must(sender.ReadString('\n')); !strings.Contains(line, "100 Continue") {
			t.Fatalf("sender %d got %q", i, line)
		}
		senders = append(senders, sender)
	}
	expect(t, Do(t, "PUT", plugin, strings.Repeat("x", 1<<20)), 200, `"size":1048576`)

	// Slow senders have the tenant's places, so a client that does not read is cut long before its stall ends.
	dial(t, plugin, "GET PREFIX/gush HTTP/1.1\r\nHost: x\r\n\r\n")
	tenant.Logged("the client left")

	for i, sender := range senders {
		body := strings.Repeat("x", 200_000)
		if i%2 == 0 {
			body = fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", len(body), body)
		}
		Must(sender.WriteString(body))
		Must(0, sender.Flush())
		expect(t, answer(t, sender), 200, `"size":200000`)
	}
}

// selfSigned writes a key pair for one name into a folder, and adds it to roots.
func selfSigned(folder, name string, roots *x509.CertPool) (host.KeyPair, *x509.Certificate) {
	key := Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{DNSNames: []string{name}, NotAfter: time.Now().Add(time.Hour)}
	der := Must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	pair := host.KeyPair{CertFile: filepath.Join(folder, name+".crt"), KeyFile: filepath.Join(folder, name+".key")}
	Must(0, os.WriteFile(pair.CertFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600))
	Must(0, os.WriteFile(pair.KeyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: Must(x509.MarshalPKCS8PrivateKey(key))}), 0o600))
	certificate := Must(x509.ParseCertificate(der))
	roots.AddCert(certificate)
	return pair, certificate
}

func TestCertificatesAreChosenByNameAndFollowTheirFiles(t *testing.T) {
	folder, roots := t.TempDir(), x509.NewCertPool()
	a, _ := selfSigned(folder, "a.example", roots)
	b, _ := selfSigned(folder, "b.example", roots)
	get := func(url, name string) (Response, *x509.Certificate) {
		transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: name}, ForceAttemptHTTP2: true}
		defer transport.CloseIdleConnections()
		response, err := transport.RoundTrip(Must(http.NewRequest(http.MethodGet, url, strings.NewReader(strings.Repeat("x", 1<<20)))))
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		return Response{Status: response.StatusCode, Body: response.Proto + string(Must(io.ReadAll(response.Body)))}, response.TLS.PeerCertificates[0]
	}
	plugin := Start(t, host.Config{Edge: host.Edge{TLS: []host.KeyPair{a, b}}}).NewTenant(t).Install("edge", edgeGuest(t), route)
	for _, name := range []string{"a.example", "b.example"} {
		got, _ := get(plugin, name)
		for _, text := range []string{"HTTP/2.0", `"tls":true`, `"size":1048576`} {
			expect(t, got, 200, text)
		}
	}

	Must(0, os.WriteFile(a.KeyFile, []byte("half written"), 0o600))
	_, renewed := selfSigned(folder, "b.example", roots)
	Eventually(t, "the new certificate", func() bool {
		_, served := get(plugin, "b.example")
		return served.Equal(renewed)
	})
	got, _ := get(plugin, "a.example")
	expect(t, got, 200, "")

	got, _ = get(Start(t, host.Config{Edge: host.Edge{AdminTLS: []host.KeyPair{b}}}).AdminURL+"/healthz", "b.example")
	expect(t, got, 200, "HTTP/2.0")

	broken := host.Config{Token: Token, Listen: "127.0.0.1:0", Admin: "127.0.0.1:0", Backend: on("memory:").Backend, Edge: host.Edge{TLS: []host.KeyPair{a}}}
	if _, err := host.New(t.Context(), broken); err == nil || !strings.Contains(err.Error(), a.KeyFile) {
		t.Errorf("a host with a broken key: got %v", err)
	}
}

func TestGuestsCallExtensions(t *testing.T) {
	t.Setenv("KILN_ADMIN_TOKEN", "hunter2")
	tool := Extension(t, "tool", "host/testdata/extension", "GIVEN=yes")
	program := Must(os.ReadFile(tool.Path))
	tool.Path = filepath.Join(t.TempDir(), "tool.exe")
	Must(0, os.WriteFile(tool.Path, program, 0o700))
	hasty := tool
	hasty.Name, hasty.Timeout = "hasty", 200*time.Millisecond
	h := Start(t, host.Config{Edge: host.Edge{Extensions: []host.Extension{tool, hasty}}})
	tenant := h.NewTenant(t)
	plugin := tenant.Install("edge", edgeGuest(t), route)
	ask := func(plugin, name, operation, payload string) Response {
		got := Do(t, "POST", plugin+"/extension?name="+name+"&operation="+operation, payload)
		if strings.Contains(got.Body, "hunter2") {
			t.Errorf("%s gave away %q", operation, got.Body)
		}
		return got
	}

	expect(t, ask(plugin, "tool", "who", ""), 502, "denied: the operator has not granted")
	tenant.Change(`{"policy": {"extensions": ["tool", "hasty", "absent"]}}`)
	expect(t, ask(plugin, "tool", "who", ""), 200, "{"+tenant.Name+" edge} true [GIVEN=yes ")
	expect(t, ask(h.NewTenant(t).Install("edge", edgeGuest(t), route), "tool", "who", ""), 502, "denied")
	expect(t, ask(tenant.Install("bare", edgeGuest(t), "grants = []\n"+route), "tool", "who", ""), 502, "denied")
	expect(t, ask(tenant.Install("atomic", edgeGuest(t), route+"atomic = true"), "tool", "who", ""), 502, "cannot be part of an atomic")
	expect(t, ask(plugin, "absent", "who", ""), 502, "not-configured")
	// On a busy machine the time may be up before the extension has had the request, which is another error.
	for name, operation := range map[string]string{"hasty": "hang", "tool": "hang&timeout=200ms"} {
		Eventually(t, name+" to run out of time", func() bool {
			return strings.Contains(ask(plugin, name, operation, "").Body, "uncertain: the operation did not finish in time")
		})
	}
	for operation, want := range map[string]string{
		"refuse": "precondition: not today", "fail": "internal", "panic": "internal", "sing": "it has die, echo",
		url.QueryEscape("a\r\nb"): "invalid",
	} {
		expect(t, ask(plugin, "tool", operation, ""), 502, want)
	}
	largest := string(slices.Repeat([]byte{0, 0xff}, 2<<20))
	if got := ask(plugin, "tool", "echo", largest); got.Body != largest {
		t.Errorf("the largest payload came back as %.100q", got.Body)
	}
	expect(t, ask(plugin, "tool", "echo", largest+"x"), 502, "limit")

	expect(t, ask(plugin, "tool", "die", ""), 502, "uncertain: the extension stopped")
	Eventually(t, "a restart", func() bool { return ask(plugin, "tool", "echo", "back").Body == "back" })

	// A program that has changed is not run: neither at a restart, nor at a start.
	Must(0, os.Remove(tool.Path))
	Must(0, os.WriteFile(tool.Path, append(program, 0), 0o700))
	ask(plugin, "tool", "die", "")
	Eventually(t, "the extension to stay down", func() bool { return strings.Contains(ask(plugin, "tool", "echo&timeout=1s", "").Body, "is down") })
	changed := host.Config{Token: Token, Listen: "127.0.0.1:0", Admin: "127.0.0.1:0", Backend: on("memory:").Backend, Edge: host.Edge{Extensions: []host.Extension{tool}}}
	if _, err := host.New(t.Context(), changed); err == nil || !strings.Contains(err.Error(), "does not have the sha256") {
		t.Errorf("got %v", err)
	}
}

func TestNothingOfASuspendedTenantAnswers(t *testing.T) {
	h := Start(t, host.Config{})
	tenant := h.NewTenant(t)
	plugin := tenant.Install("edge", edgeGuest(t), route+"[[http]]\npath = \"/hook\"\nenqueue = \"hooks\"")
	putBlob(t, tenant, "page", "text/plain", "hello")
	download := downloadURL(t, tenant, "page")
	events := Must(tenant.PubSub().Presign(t.Context(), pubsub.PresignRequest{Topics: []string{"news"}})).URL
	listening, err := http.Get(events)
	if err != nil {
		t.Fatal(err)
	}
	defer listening.Body.Close()

	Must(h.SuspendTenant(t.Context(), tenant.Name))
	for _, got := range []Response{Get(t, plugin), Do(t, "POST", plugin+"/hook", "{}"), Get(t, download), Get(t, events)} {
		expect(t, got, 403, "suspended")
	}
	Must(io.ReadAll(listening.Body))

	Must(h.ResumeTenant(t.Context(), tenant.Name))
	expect(t, Get(t, download), 200, "hello")
	tenant.Change(`{"quota": {"requests_per_second": 1}}`)
	Eventually(t, "webhooks to count against the quota", func() bool {
		got := Do(t, "POST", plugin+"/hook", "{}")
		return got.Status == 429 && got.Header.Get("Retry-After") != ""
	})
}

func TestAnUnreadBodyDoesNotBreakTheNextRequest(t *testing.T) {
	plugin := Start(t, host.Config{}).NewTenant(t).Install("app", probe(t), route)
	for range 10 {
		expect(t, Do(t, http.MethodPost, plugin+"/count", strings.Repeat("x", 200<<10)), 200, "1")
	}
}

package host_test

import (
	"bytes"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

func outsideWorld(abandoned chan<- struct{}) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		w.Header()["X-B"] = r.Header["X-A"]
		w.WriteHeader(http.StatusTeapot)
		fmt.Fprintf(w, "%s %s %s %d %s", r.Proto, r.Method, r.RequestURI, r.ContentLength, Must(io.ReadAll(r.Body)))
	})
	mux.HandleFunc("/swallow", func(_ http.ResponseWriter, r *http.Request) { Must(io.Copy(io.Discard, r.Body)) })
	mux.HandleFunc("/peer", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.RemoteAddr) })
	mux.HandleFunc("/redirect", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.FormValue("to"), http.StatusFound) })
	mux.HandleFunc("/copy", func(w http.ResponseWriter, r *http.Request) {
		controller := http.NewResponseController(w)
		_ = controller.EnableFullDuplex() // HTTP/2 always is.
		for piece, err := make([]byte, 32<<10), error(nil); err == nil; controller.Flush() {
			var n int
			n, err = r.Body.Read(piece)
			fmt.Fprintf(w, "%s", piece[:n])
		}
	})
	mux.HandleFunc("/half", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "half")
		http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	})
	mux.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) {
		<-r.Context().Done()
		abandoned <- struct{}{}
	})
	var three sync.WaitGroup
	three.Add(3)
	mux.HandleFunc("/meet", func(w http.ResponseWriter, r *http.Request) {
		three.Done()
		three.Wait()
		Must(io.Copy(w, r.Body))
	})
	return mux
}

func TestOutboundHTTP(t *testing.T) {
	abandoned := make(chan struct{}, 100)
	world, secure := httptest.NewServer(outsideWorld(abandoned)), httptest.NewUnstartedServer(outsideWorld(nil))
	secure.EnableHTTP2 = true
	secure.StartTLS()
	t.Cleanup(world.Close)
	t.Cleanup(secure.Close)
	roots := x509.NewCertPool()
	roots.AddCert(secure.Certificate())
	h := Start(t, host.Config{Edge: host.Edge{OutboundRoots: roots}})

	const allowed, exempt = "allow_hosts = [\"127.0.0.1\"]\n", `{"policy": {"allow_private": ["127.0.0.1/32"]}}`
	tenant := h.NewTenant(t)
	plugin := tenant.Install("edge", edgeGuest(t), allowed+route)
	via := func(plugin, target string) string { return plugin + "/fetch?url=" + url.QueryEscape(target) }
	byName := strings.Replace(world.URL, "127.0.0.1", "localhost", 1)

	t.Run("loopback is refused however it is spelt, until the operator allows it", func(t *testing.T) {
		anywhere := tenant.Install("anywhere", edgeGuest(t), "allow_hosts = [\"*\"]\n"+route)
		for _, target := range []string{world.URL, byName, strings.Replace(world.URL, "127.0.0.1", "[::ffff:127.0.0.1]", 1)} {
			expect(t, Get(t, via(anywhere, target)), 502, "allow_private")
		}
	})
	tenant.Change(exempt)

	t.Run("an ordinary client works", func(t *testing.T) {
		got := Do(t, "PUT", via(plugin, world.URL+"/a%2Fb?c=d"), "\x00\xff")
		if expect(t, got, 418, "HTTP/1.1 PUT /a%2Fb?c=d 2 \x00\xff"); strings.Join(got.Header["X-B"], " ") != "1 2" {
			t.Errorf("got %+v", got)
		}
		expect(t, Get(t, via(plugin, secure.URL+"/redirect?to=/there")), 418, "HTTP/2.0 GET /there 0")
		expect(t, Get(t, via(tenant.Install("atomic", edgeGuest(t), allowed+route+"atomic = true"), world.URL)), 418, "GET")
		expect(t, Get(t, plugin+"/together?url="+world.URL+"/meet"), 200, "0 1 2")
	})
	t.Run("so does a clone of the default transport", func(t *testing.T) {
		expect(t, Do(t, "PUT", via(plugin, secure.URL+"/a%2Fb?c=d")+"&clone", "hi"), 418, "HTTP/2.0 PUT /a%2Fb?c=d 2 hi")
		body := strings.Repeat("x", 1<<20)
		if got := Do(t, "POST", via(plugin, world.URL+"/copy")+"&clone", body); got.Body != body {
			t.Errorf("got %d and %d other bytes", got.Status, len(got.Body))
		}
		expect(t, Get(t, via(plugin, world.URL+"/half")+"&clone"), 200, "broke off")
		expect(t, Get(t, via(plugin, byName)+"&clone"), 502, "add it to allow_hosts")
	})
	t.Run("bodies stream both ways", func(t *testing.T) {
		body := strings.Repeat("\x00\xff34567", 2<<20)
		for _, server := range []string{world.URL, secure.URL} {
			if got := Do(t, "POST", via(plugin, server+"/copy"), body); got.Body != body {
				t.Errorf("got %d and %d other bytes: %.200q", got.Status, len(got.Body), got.Body)
			}
		}
		expect(t, Get(t, via(plugin, world.URL+"/half")), 200, "halfprecondition: the response's body broke off")
	})
	t.Run("a request ends with its client's timeout, or with its call", func(t *testing.T) {
		// On a busy machine the time may be up before the request has left, so it is sent until one arrives.
		isAbandoned := func(send func()) {
			Eventually(t, "a request to arrive and be abandoned", func() bool {
				send()
				select {
				case <-abandoned:
					return true
				case <-time.After(2 * time.Second):
					return false
				}
			})
		}
		isAbandoned(func() { expect(t, Get(t, via(plugin, world.URL+"/hang")+"&timeout=500ms"), 502, "deadline exceeded") })
		hasty := tenant.Install("hasty", edgeGuest(t), allowed+"[limits]\ntimeout = \"500ms\"\n"+route)
		isAbandoned(func() { Get(t, via(hasty, world.URL+"/hang")) })
	})
	t.Run("only allowed hosts are reached, at each hop", func(t *testing.T) {
		expect(t, Get(t, via(plugin, byName)), 502, "add it to allow_hosts")
		expect(t, Get(t, via(plugin, world.URL+"/redirect?to="+byName)), 502, "add it to allow_hosts")
		expect(t, Get(t, via(plugin, world.URL)+"&host=localhost"), 502, "add it to allow_hosts")
		expect(t, Get(t, via(tenant.Install("closed", edgeGuest(t), route), world.URL)), 502, "add it to allow_hosts")
	})
	t.Run("a redirect cannot lead to a private address", func(t *testing.T) {
		listener, err := net.Listen("tcp", "127.0.0.2:0")
		if err != nil {
			t.Skip("this system has only one loopback address")
		}
		var reached atomic.Bool
		inner := &http.Server{Handler: world.Config.Handler, ConnState: func(net.Conn, http.ConnState) { reached.Store(true) }}
		go func() { _ = inner.Serve(listener) }()
		defer inner.Close()
		if expect(t, Get(t, via(tenant.URL("anywhere"), world.URL+"/redirect?to=http://"+listener.Addr().String())), 502, "allow_private"); reached.Load() {
			t.Error("the private server got a connection")
		}
	})
	t.Run("a guest signs a webhook that another accepts", func(t *testing.T) {
		setSecret(t, tenant, "HOOK", hookSecret)
		receiver := tenant.Install("receiver", edgeGuest(t), hookRoute("standard", "received"))
		enqueued(t, Get(t, plugin+"/sign?"+url.Values{"url": {receiver + "/standard"}, "secret": {hookSecret}}.Encode()))
	})
	t.Run("connections are kept, but not across tenants or policies", func(t *testing.T) {
		other := h.NewTenant(t)
		other.Change(exempt)
		theirs := via(other.Install("edge", edgeGuest(t), allowed+route), world.URL+"/peer")
		if first := Get(t, theirs).Body; first != Get(t, theirs).Body || first == Get(t, via(plugin, world.URL+"/peer")).Body {
			t.Error("a tenant's connection was not kept, or was shared")
		}
		other.Change(`{"policy": {"allow_private": []}}`)
		expect(t, Get(t, theirs), 502, "allow_private")
	})
	t.Run("what is sent counts as egress", func(t *testing.T) {
		sender := h.NewTenant(t)
		sender.Change(exempt)
		Do(t, "PUT", via(sender.Install("edge", edgeGuest(t), allowed+route), world.URL+"/swallow"), strings.Repeat("x", 1_000_000))
		var sent int64
		Must(h.Maintain(t.Context()))
		for _, row := range Must(sender.Usage(t.Context(), tenants.UsageQuery{})).Rows {
			sent += row.EgressBytes
		}
		if sent <= 1_000_000 || sent > 1_001_000 {
			t.Errorf("a body of a million bytes counted as %d", sent)
		}
	})
	t.Run("the operator's policy caps a deploy, and what is deployed", func(t *testing.T) {
		tenant.Change(`{"policy": {"allow_hosts": ["localhost"]}}`)
		expect(t, Get(t, via(plugin, world.URL)), 502, "the operator's policy")
		if _, err := tenant.Deploy(t.Context(), Upload("greedy", edgeGuest(t), "allow_hosts = [\"*\"]")); !errors.Is(err, fault.Denied) {
			t.Errorf("got %v", err)
		}
	})
}

func TestOnlyAGuestWithAClientPaysForOne(t *testing.T) {
	if handshake := []byte("clientHandshake"); bytes.Contains(probe(t), handshake) || !bytes.Contains(edgeGuest(t), handshake) {
		t.Error("the SDK links TLS into a guest that has no http.Client, or this test looks for the wrong name")
	}
}

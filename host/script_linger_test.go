package host_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/kv"
)

// lingerer answers, and stores "done" under its query once the key "go" + query exists.
const lingerer = `
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export default {
  async fetch(request, env, context) {
    const { pathname, search } = new URL(request.url);
    const work = async () => {
      while (!await env.kv.exists("go" + search)) await sleep(5);
      await env.kv.set(search, "done");
    };
    switch (pathname) {
      case "/whole": context.waitUntil(work()); break;
      case "/streamed": context.waitUntil(work()); return new Response(new Blob(["answer"]).stream());
      case "/failing": context.waitUntil(Promise.reject(new Error("one failed"))); context.waitUntil(work()); await sleep(1); break;
      case "/forgotten": setTimeout(() => env.kv.set("late", "yes"), 5000); break;
      case "/bounded": AbortSignal.timeout(5000); console.log("bounded"); break;
    }
    return new Response("answer");
  },
};`

func deployScript(t *testing.T, tenant *Tenant, code, manifest string) error {
	source := "name = \"app\"\nmodule = \"main.js\"\n" + manifest
	_, err := tenant.Deploy(t.Context(), &plugins.Upload{Source: []byte(source), Files: map[string][]byte{"main.js": []byte(code)}})
	return err
}

// askOnOneConnection sends requests one after another, and closes the connection once it has all their answers.
func askOnOneConnection(t *testing.T, h *Host, tenant *Tenant, targets ...string) {
	conn := Must(net.Dial("tcp", strings.TrimPrefix(h.GatewayURL, "http://")))
	defer conn.Close()
	Must(0, conn.SetDeadline(time.Now().Add(25*time.Second))) // A call lasts for 30.
	answers := bufio.NewReader(conn)
	for _, target := range targets {
		Must(fmt.Fprintf(conn, "GET /%s/app%s HTTP/1.1\r\nHost: kiln\r\n\r\n", tenant.Name, target))
		response, err := http.ReadResponse(answers, nil)
		if err != nil {
			t.Fatal(err)
		}
		if body := Must(io.ReadAll(response.Body)); string(body) != "answer" {
			t.Fatalf("%s: got %s %q", target, response.Status, body)
		}
		Must(0, response.Body.Close())
	}
}

func TestWaitUntilNeitherHoldsNorNeedsTheConnection(t *testing.T) {
	h := Start(t, host.Config{})
	tenant := h.NewTenant(t)
	Must(0, deployScript(t, tenant, lingerer, route))
	askOnOneConnection(t, h, tenant, "/whole?a", "/streamed?b", "/failing?c")
	time.Sleep(100 * time.Millisecond) // The host sees the connection close.
	for _, key := range []string{"?a", "?b", "?c"} {
		Must(tenant.KV().Set(t.Context(), kv.SetRequest{Key: "go" + key}))
		Eventually(t, "the work of "+key, func() bool { return valueOf(t, tenant, key) == "done" })
	}
	tenant.Logged("one failed")
}

func TestAShutdownWaitsForWaitUntilAndThenStopsIt(t *testing.T) {
	config := on("sqlite:" + t.TempDir() + "/kiln.db")
	config.Drain = 200 * time.Millisecond
	h := Start(t, config)
	tenant := h.NewTenant(t)
	Must(0, deployScript(t, tenant, lingerer, route+"[limits]\ntimeout = \"1h\""))
	askOnOneConnection(t, h, tenant, "/whole?never")
	h.Stop()
	Start(t, config).As(t, tenant.Name).Logged("the host shut down")
}

func TestTheLogNamesWorkThatACallDrops(t *testing.T) {
	tenant := Start(t, host.Config{}).NewTenant(t)
	Must(0, deployScript(t, tenant, lingerer, route))
	Get(t, tenant.URL("app")+"/bounded")
	quiet := tenant.Logged("bounded")
	Get(t, tenant.URL("app")+"/forgotten")
	warning := tenant.Logged("dropped a timer of 5000 ms")
	if !strings.Contains(warning.Message, "waitUntil") || warning.Call == quiet.Call {
		t.Errorf("got %+v", warning)
	}
}

func TestTheTopLevelGetsNoSecureRandomValues(t *testing.T) {
	tenant := Start(t, host.Config{}).NewTenant(t)
	const handler = "\nexport default { fetch: () => new Response(drawn) }"
	for _, draw := range []string{
		"crypto.randomUUID()", "crypto.getRandomValues(new Uint8Array(1))",
		`await crypto.subtle.generateKey({ name: "HMAC", hash: "SHA-256" }, false, ["sign"])`,
	} {
		if err := deployScript(t, tenant, "const drawn = "+draw+handler, route); err == nil || !strings.Contains(err.Error(), "every call would get the same") {
			t.Errorf("%s: got %v", draw, err)
		}
	}
}

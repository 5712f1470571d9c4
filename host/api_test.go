package host_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/client"
	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/queue"
)

func TestEveryDocumentedRouteNeedsTheToken(t *testing.T) {
	h := Start(t, host.Config{})
	var document struct {
		Paths map[string]map[string]struct {
			Summary string
			Role    string `json:"x-role"`
		}
	}
	if err := json.Unmarshal([]byte(Get(t, h.AdminURL+"/openapi.json").Body), &document); err != nil || len(document.Paths) < 30 {
		t.Fatalf("%d paths: %v", len(document.Paths), err)
	}
	fill := strings.NewReplacer("{tenant}", "default", "{plugin}", "p", "{number}", "1")
	for path, methods := range document.Paths {
		for method, operation := range methods {
			if operation.Summary == "" || operation.Role == "" {
				t.Errorf("%s %s is described as %+v", method, path, operation)
			}
			for _, authorization := range []string{"", "Bearer ", "Bearer " + Token + "x", "Basic " + Token} {
				expect(t, Do(t, strings.ToUpper(method), h.AdminURL+fill.Replace(path), "{}", "Authorization", authorization), 401, `"code":"denied"`)
			}
		}
	}
}

func TestAPIAnswersInOneForm(t *testing.T) {
	h := Start(t, host.Config{})
	for _, c := range []struct {
		path, body string
		status     int
		want       string
	}{
		{"default/kv/set", `{"key":"a/../b","value":{"base64":"AP8="},"ttl":"1h"}`, 200, `"stored":true`},
		{"default/kv/get", `{"key":"a/../b"}`, 200, `"value":{"base64":"AP8="}`},
		{"default/kv/get", `{"key":"b"}`, 200, `"found":false`},
		{"default/kv/increment", `{"key":"n","by":9007199254740993}`, 200, `9007199254740993`},
		{"default/kv/get", `{"kye":"b"}`, 400, `body.kye`},
		{"default/kv/get", `{"key":`, 400, `"code":"invalid"`},
		{"default/kv/get", strings.Repeat("[", 100_000), 400, `"code":"invalid"`},
		{"default/kv/get", ``, 400, `"code":"invalid"`},
		{"default/kv/get", `{"key":"\u0000"}`, 400, `NUL`},
		{"default/kv/set", `{"key":"a","value":"","ttl":"soon"}`, 400, `not a duration`},
		{"default/kv/set", `{"key":"a","value":{"a":1}}`, 400, `body.value`},
		{"default/kv/set", `{"key":"a","value":"` + strings.Repeat("x", 1<<20+1) + `"}`, 413, `"code":"limit"`},
		{"default/kv/set", strings.Repeat(" ", 33<<20), 413, `32MiB`},
		{"default/queue/ack", `{"receipt":"forged"}`, 409, `"code":"precondition"`},
		{"default/queue/status", `{"queue":"q","id":"none"}`, 404, `"code":"not-found"`},
		{"default/plugins", `{}`, 400, `multipart`},
		{"default/kv/fetch", `{}`, 404, `/openapi.json`},
		{"nobody/kv/get", `{"key":"a"}`, 404, `kiln tenant create nobody`},
	} {
		got := Do(t, http.MethodPost, h.AdminURL+"/v1/tenants/"+c.path, c.body, "Authorization", "Bearer "+Token, "Content-Type", "application/json")
		expect(t, got, c.status, c.want)
	}
}

func TestClientReportsWhatIsKnownOfAFailure(t *testing.T) {
	ctx, h := t.Context(), Start(t, host.Config{})
	tenant := h.Tenant("default")
	if _, err := tenant.KV().Set(ctx, kv.SetRequest{Key: "caf\xe9"}); !errors.Is(err, fault.Invalid) {
		t.Errorf("a key that is not UTF-8: %v", err)
	}
	results := Must(tenant.Queue().EnqueueMany(ctx, []queue.EnqueueRequest{{Queue: "q"}, {}})).Results
	if results[0].ID == "" || !errors.Is(results[1].Error, fault.Invalid) {
		t.Errorf("a batch with one bad job: %+v", results)
	}
	if _, err := client.New(client.Config{URL: h.GatewayURL}).Host(ctx); !strings.Contains(err.Error(), "admin address") {
		t.Errorf("the gateway's address: %v", err)
	}
	_, err := client.New(client.Config{URL: strings.Replace(h.AdminURL, "http:", "https:", 1)}).Host(ctx)
	if !errors.Is(err, fault.Invalid) || !strings.Contains(err.Error(), "does not speak TLS") {
		t.Errorf("https to a plain host: %v", err)
	}
	h.Stop()
	http.DefaultClient.CloseIdleConnections()
	if _, err := tenant.KV().Get(ctx, "a"); !errors.Is(err, fault.Unavailable) {
		t.Errorf("a host that has gone: %v", err)
	}
}

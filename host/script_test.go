package host_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/queue"
)

func TestScripts(t *testing.T) {
	h := Start(t, host.Config{})
	tenant := h.NewTenant(t)
	tenant.Change(`{"policy": {"allow_private": ["127.0.0.1/32"]}}`)
	url := tenant.InstallScript("host/testdata/script")
	expect := func(t *testing.T, got Response, want string) {
		t.Helper()
		if got.Body != want {
			t.Errorf("got %d %.500s\nwant %s", got.Status, got.Body, want)
		}
	}

	t.Run("the web's APIs behave as Node's do", func(t *testing.T) {
		node := exec.CommandContext(t.Context(), testenv.Need(t, "node"), "--input-type=module", "--eval",
			`import { observe } from "./testdata/script/platform.mjs"; console.log(JSON.stringify(await observe()))`)
		var got, want map[string]any
		Must(0, json.Unmarshal(Must(node.Output()), &want))
		if response := Get(t, url+"/platform"); json.Unmarshal([]byte(response.Body), &got) != nil {
			expect(t, response, "JSON")
			return
		}
		for name := range want {
			if !reflect.DeepEqual(got[name], want[name]) {
				t.Errorf("%s:\n got %q\nwant %q", name, got[name], want[name])
			}
		}
	})

	t.Run("every call starts clean, with new random values", func(t *testing.T) {
		seen := map[string]bool{}
		for range 5 {
			fields := strings.Fields(strings.Trim(Get(t, url+"/random").Body, `"`))
			if len(fields) != 5 || fields[4] != "1" {
				t.Fatalf("got %q", fields)
			}
			for _, value := range fields[:4] {
				seen[value] = true
			}
		}
		if want := 5*3 + 1; len(seen) != want {
			t.Errorf("%d distinct values, want %d: %v", len(seen), want, seen)
		}
	})

	t.Run("a fault fails its call and says why", func(t *testing.T) {
		for kind, wants := range map[string][]string{
			"throw":     {"RangeError: boom", "at explode (faults.ts:10:", "at work (index.ts:"},
			"reject":    {"RangeError: boom", "faults.ts:10:"},
			"unhandled": {"nobody waits", "faults.ts:19:"},
			"timer":     {"RangeError: boom"},
			"never":     {"a promise that never settles"},
			"overflow":  {"stack overflow", "at descend (faults.ts:13:"},
			"nested":    {"stack overflow"},
			"text":      {"only text"},
			"cause":     {"outer; caused by Error: inner"},
			"memory":    {"limits.memory"},
			"crumbs":    {"limits.memory"},
			"argument":  {"ttl must be a number of milliseconds", "faults.ts:28:"},
			"option":    {"priority must be one of: normal high low"},
			"undefined": {"a value of type undefined cannot be stored"},
			"misspelt":  {`unknown field "expirationTtl"; the fields there are ttl, condition`, "faults.ts:33:"},
			"bare":      {"expected an object with any of these fields: ttl, condition"},
			"unwrapped": {`unknown field "id"; the fields there are payload, key`},
			"late":      {`unknown field "dealy"`},
			"huge":      {"delta must be an integer that fits in 64 bits"},
			"primitive": {"KilnError", "512", "faults.ts:31:"},
		} {
			status := tenant.Run(queue.EnqueueRequest{Queue: "work", Kind: kind})
			if status.State != queue.Dead || slices.ContainsFunc(wants, func(want string) bool { return !strings.Contains(status.Error, want) }) {
				t.Errorf("%s: %s with %q, want %q", kind, status.State, status.Error, wants)
			}
		}
		if got := Get(t, url+"/nothing"); got.Status != http.StatusInternalServerError {
			t.Errorf("with no Response: %+v", got)
		}
		tenant.Logged("must return a Response")
	})

	t.Run("a job chooses its outcome", func(t *testing.T) {
		status := tenant.Run(queue.EnqueueRequest{Queue: "work", Kind: "retry", MaxAttempts: 2})
		if string(status.Result) != `{"attempt":2,"checkpoint":"half"}` {
			t.Errorf("%+v", status)
		}
	})

	large := strings.Repeat("0123456789é", 200_000)
	t.Run("bodies stream", func(t *testing.T) {
		echo := Do(t, http.MethodPost, h.GatewayURL+"/echo/a%2Fb?c=d", large, "Host", tenant.HostName("script"))
		if echo.Status != http.StatusCreated || echo.Body != large || len(echo.Header["Set-Cookie"]) != 2 || !strings.HasSuffix(echo.Header.Get("X-Url"), "/echo/a%2Fb?c=d") {
			t.Errorf("the echo is %d %v, of %d bytes", echo.Status, echo.Header, len(echo.Body))
		}
		if blob := Do(t, http.MethodPost, url+"/blob", large); blob.Body != large || blob.Header.Get("X-Part") != "69999" {
			t.Errorf("the blob is %d %v, of %d bytes", blob.Status, blob.Header, len(blob.Body))
		}
	})

	t.Run("a large webhook's job has its whole body", func(t *testing.T) {
		var accepted struct{ ID string }
		Must(0, json.Unmarshal([]byte(Do(t, http.MethodPost, url+"/hook", large).Body), &accepted))
		if status := tenant.Finished("work", accepted.ID); string(status.Result) != fmt.Sprint(len(large)) {
			t.Errorf("%+v", status)
		}
	})

	t.Run("values cross unchanged", func(t *testing.T) {
		expect(t, Get(t, url+"/values"), `[0,"bigint","4611686018427387905",{"a":["é","\ud800"]},null,1,"not-found",5000,{"a":-1.5,"b":null,"c":"x"}]`)
	})

	t.Run("the SDK reaches every primitive", func(t *testing.T) {
		if got := Must(tenant.Call(t.Context(), "script", 1, plugins.TrialRequest{HTTP: &plugins.TrialHTTP{Target: "/tour"}})); string(got.Body) != `"done"` {
			t.Error(got.Error)
		}
	})

	t.Run("console writes to the log", func(t *testing.T) {
		Get(t, url+"/log")
		tenant.Logged(`it is { deep: [1n, Map [["k", null]]] }`)
	})

	t.Run("the client does not wait for waitUntil", func(t *testing.T) {
		expect(t, Get(t, url+"/linger"), `"done"`)
		Must(tenant.KV().Set(t.Context(), kv.SetRequest{Key: "go"}))
		tenant.Logged("lingered")
	})

	t.Run("fetch", func(t *testing.T) {
		world := httptest.NewServer(outsideWorld(make(chan struct{}, 2)))
		defer world.Close()
		expect(t, Do(t, http.MethodPost, url+"/outbound", world.URL),
			`[["a","b","c"],"AbortError","HTTP/1.1 GET /there 0 ",302,"HTTP/1.1 PUT / -1 in pieces",true,"precondition","TimeoutError"]`)
	})
}

func TestTheHostBundlesAnUploadOfSources(t *testing.T) {
	tenant := Start(t, host.Config{}).NewTenant(t)
	deploy := func(main string, others ...string) error {
		upload := &plugins.Upload{Source: []byte("name = \"edited\"\nmodule = \"src/main.ts\"\n" + route), Files: map[string][]byte{"src/main.ts": []byte(main)}}
		for pair := range slices.Chunk(others, 2) {
			upload.Files[pair[0]] = []byte(pair[1])
		}
		_, err := tenant.Deploy(t.Context(), upload)
		return err
	}
	err := deploy("\ufeffimport { greet } from './lib';\r\n\r\nimport data from '../data.json';\r\nexport default { fetch: () => new Response(greet(data.name)) }",
		"src/lib/index.ts", "export { greet } from './greet.js'",
		"src/lib/greet.ts", "export const greet = (name: string) => `Grüße, ${name} //# sourceMappingURL=x`",
		"data.json", "\ufeff{\"name\": \"you\"}\r\n")
	if err != nil {
		t.Fatal(err)
	}

	// These files are on the host's disk, and no upload may reach them.
	outside := filepath.ToSlash(t.TempDir())
	Must(0, os.WriteFile(outside+"/private.js", []byte("export default 1"), 0o600))
	Must(0, os.WriteFile(outside+"/private.map", []byte(`{"version": 3, "sources": ["private"], "mappings": "AAAA"}`), 0o600))
	for _, bad := range []struct{ main, want string }{
		{"\r\nconst é = = 1", `src/main.ts:2:11: Unexpected "="`},
		{"\nimport './absent'", `src/main.ts:2:8: "./absent" is not in the upload`},
		{"import 'zod'", `src/main.ts:1:8: "zod" is not a relative path`},
		{"import '" + outside + "/private.js'", "is not a relative path"},
		{"import '../../../../../../../.." + outside + "/private.js'", "is not in the upload"},
		{"throw new Error('early')\n//# sourceMappingURL=file://" + outside + "/private.map", "src/main.ts:1:"},
		{"console.log('so far'); await new Promise(() => {})", "never settles"},
		{"import { env } from 'kiln'\nawait env.kv.get('k')", "src/main.ts:2:"},
		{"import { absent } from 'kiln'; absent()", "absent"},
		{"export const other = 1", "it has no handler"},
		{"export default { job() {} }", "add a function named fetch"},
		{"\xff\xfee\x00", "is not UTF-8"},
		{strings.Repeat("[", 1<<20), "nested too deeply"},
	} {
		if f := fault.From(deploy(bad.main)); f == nil || f.Code != fault.Invalid || !strings.Contains(f.Message, bad.want) {
			t.Errorf("%.80q: got %v, want %s", bad.main, f, bad.want)
		}
	}
	if got := Get(t, tenant.URL("edited")+"/"); got.Body != "Grüße, you //# sourceMappingURL=x" {
		t.Errorf("the first version answers %+v", got)
	}
}

package host_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/internal/greedy"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/primitives/config"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/queue"
)

// These tests are of requests that would do something other than what was meant.

func TestALifetimeOfZeroIsRefused(t *testing.T) {
	h := Start(t, host.Config{})
	for path, body := range map[string]string{
		"kv/set":          `{"key": "k", "value": "v", "ttl": "0s"}`,
		"kv/increment":    `{"key": "k", "by": 1, "ttl": "0"}`,
		"auth/create-key": `{"subject": "s", "ttl": "0h0m"}`,
		"queue/dequeue":   `{"queue": "q", "lease": "0s"}`,
	} {
		got := Do(t, http.MethodPost, h.AdminURL+"/v1/tenants/default/"+path, body, "Authorization", "Bearer "+Token, "Content-Type", "application/json")
		expect(t, got, http.StatusBadRequest, "more than zero")
	}
	tenant := h.NewTenant(t)
	wantCode(t, "3600 nanoseconds", errorOf(tenant.KV().Set(t.Context(), kv.SetRequest{Key: "k", TTL: 3600})), fault.Invalid)

	Must(0, deployScript(t, tenant, `export default { job: (job, env) => env.kv.set("k", "v", { ttl: 0 }) }`, work))
	expectJob(t, tenant.Run(queue.EnqueueRequest{Queue: "work", MaxAttempts: 1}), queue.Dead, 1, "ttl must be more than zero")
}

func TestAScriptIsToldOfTwoColumnsWithOneName(t *testing.T) {
	tenant := Start(t, host.Config{}).NewTenant(t)
	Must(0, deployScript(t, tenant, `export default { job: (job, env) => env.sql.first("SELECT 1 AS title, 2 AS title") }`, work))
	expectJob(t, tenant.Run(queue.EnqueueRequest{Queue: "work", MaxAttempts: 1}), queue.Dead, 1, `two columns named "title"`)
}

func TestAPluginsQueueIsConfiguredOnlyByItsManifest(t *testing.T) {
	tenant := Start(t, host.Config{}).NewTenant(t)
	tenant.Install("app", greedy.EmptyCommand(), work)
	err := tenant.Queue().Configure(t.Context(), queue.ConfigureRequest{Queue: "work", Policy: queue.Policy{MaxAttempts: 1}})
	wantCode(t, "a plugin's queue", err, fault.Precondition)
}

func TestAHostWithNoKeyForItsSecretsRefusesToStart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "kiln.db")
	h := Start(t, on("sqlite:"+path))
	Must(0, h.Tenant("default").Config().SetSecret(t.Context(), config.SetSecretRequest{Name: "S", Value: []byte("v")}))
	h.Stop()
	Must(0, os.Remove(path+".key"))

	keyless := on("sqlite:" + path)
	keyless.Token, keyless.Listen, keyless.Admin = Token, "127.0.0.1:0", "127.0.0.1:0"
	if _, err := host.New(t.Context(), keyless); err == nil || !strings.Contains(err.Error(), "kiln secret keygen") {
		t.Fatalf("got %v", err)
	}
	if _, err := os.Stat(path + ".key"); err == nil {
		t.Error("a new key was made")
	}
	Must(0, os.WriteFile(path+".key", []byte(config.NewSecretKey()), 0o600))
	Start(t, on("sqlite:"+path))
}

func TestAnOutboxRowWaitsForRoom(t *testing.T) {
	tenant := Start(t, host.Config{}).NewTenant(t)
	Must(0, deployScript(t, tenant, `export default {
		fetch: async (request, env) => new Response(await env.sql.transaction((tx) => tx.enqueue("second"))),
	}`, route))
	tenant.Change(`{"quota": {"queues": 1}}`)
	tenant.Enqueue(queue.EnqueueRequest{Queue: "first"})
	expect(t, Get(t, tenant.URL("app")+"/"), http.StatusOK, "")
	time.Sleep(time.Second) // The relay meets the quota.
	tenant.Change(`{"quota": {"queues": 2}}`)
	awaitStats(t, tenant, "second", "the row's job", func(s queue.Stats) bool { return s.Ready == 1 })
}

package hosttest

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kilnhost/kiln/client"
	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
	"github.com/kilnhost/kiln/tenants"
)

// Token is the operator's token of every test host.
const Token = "a-token-for-tests"

// patience is how long a test waits for something that should happen. It is no measure of speed.
const patience = 2 * time.Minute

// Host is a running host. It stops when its test ends.
type Host struct {
	*client.Client
	GatewayURL, AdminURL string
	// Stop drains the host and waits for it.
	Stop func()
}

// Start runs a host in this process. The store is memory unless config names one.
func Start(t testing.TB, config host.Config) *Host {
	t.Helper()
	config.Backend.Store = cmp.Or(config.Backend.Store, "memory:")
	config.Token, config.Listen, config.Admin = Token, cmp.Or(config.Listen, "127.0.0.1:0"), "127.0.0.1:0"
	config.Sandbox.CacheDir, config.Sandbox.Compiler = CacheDir(t), []string{Binary(t), "__compile"}
	config.Cores = cmp.Or(config.Cores, 2)
	config.Logger = cmp.Or(config.Logger, slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})))
	h, err := host.New(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- h.Run(ctx) }()
	stop := sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Errorf("the host ended with: %v", err)
		}
	})
	t.Cleanup(stop)
	return &Host{Client: client.New(client.Config{URL: h.AdminURL(), Token: Token}), GatewayURL: h.GatewayURL(), AdminURL: h.AdminURL(), Stop: stop}
}

// Tenant is a tenant on one host.
type Tenant struct {
	*client.Tenant
	Name string
	host *Host
	t    testing.TB
}

var tenantsMade atomic.Int64

// NewTenant creates a tenant, so that tests can share a host.
func (h *Host) NewTenant(t testing.TB) *Tenant {
	return h.As(t, Must(h.CreateTenant(t.Context(), fmt.Sprint("t", tenantsMade.Add(1)))).Name)
}

// As returns a tenant that exists.
func (h *Host) As(t testing.TB, name string) *Tenant {
	return &Tenant{Tenant: h.Tenant(name), Name: name, host: h, t: t}
}

// NewToken makes a token for the tenant.
func (tenant *Tenant) NewToken(role tenants.Role) tenants.NewToken {
	return Must(tenant.Tokens().Create(tenant.t.Context(), tenants.TokenRequest{Name: string(role), Role: role}))
}

// With returns a client of the host that sends another token.
func (h *Host) With(secret string) *client.Client {
	return client.New(client.Config{URL: h.AdminURL, Token: secret})
}

// Configure changes the tenant's settings, and returns once its host follows them.
func (tenant *Tenant) Configure(change func(*tenants.Settings)) {
	tenant.t.Helper()
	settings := Must(tenant.host.ShowTenant(tenant.t.Context(), tenant.Name)).Settings
	domains := map[string]string{}
	for domain := range settings.Domains {
		domains[domain] = ""
	}
	change(&settings)
	maps.Copy(domains, settings.Domains)
	policy := map[string]any{}
	for field, list := range reflect.ValueOf(settings.Policy).Fields() {
		policy[field.Tag.Get("json")] = append([]string{}, list.Interface().([]string)...)
	}
	patch := tenants.Patch{"weight": settings.Weight, "quota": settings.Quota, "policy": policy, "domains": domains}
	if _, err := tenant.host.UpdateTenant(tenant.t.Context(), tenant.Name, patch); err != nil {
		tenant.t.Fatal(err)
	}
}

// Upload pairs a module with a manifest, to which it adds the name and the module.
func Upload(name string, wasm []byte, manifest string) *plugins.Upload {
	source := fmt.Sprintf("name = %q\nmodule = \"m.wasm\"\n%s", name, manifest)
	return &plugins.Upload{Source: []byte(source), Files: map[string][]byte{"m.wasm": wasm}}
}

// Install deploys a module, and returns the URL at which it answers, without the last slash.
func (tenant *Tenant) Install(name string, wasm []byte, manifest string) string {
	tenant.t.Helper()
	return tenant.install(Upload(name, wasm, manifest))
}

// InstallExample is Install for a folder of examples/, with its own manifest.
func (tenant *Tenant) InstallExample(name string) string {
	tenant.t.Helper()
	source := Must(os.ReadFile(filepath.Join(testenv.Root(tenant.t), "examples", name, plugins.ManifestName)))
	module := Must(plugins.ParseManifest(source)).Module
	return tenant.install(&plugins.Upload{Source: source, Files: map[string][]byte{module: Reactor(tenant.t, "examples/"+name)}})
}

func (tenant *Tenant) install(upload *plugins.Upload) string {
	tenant.t.Helper()
	version, err := tenant.Deploy(tenant.t.Context(), upload)
	if err != nil {
		tenant.t.Fatal(err)
	}
	return tenant.URL(version.Plugin)
}

// URL is where a plugin answers on this host, without the last slash.
func (tenant *Tenant) URL(plugin string) string {
	return tenant.host.GatewayURL + "/" + tenant.Name + "/" + plugin
}

// Enqueue adds a job and returns its id.
func (tenant *Tenant) Enqueue(request queue.EnqueueRequest) string {
	return Must(tenant.Queue().Enqueue(tenant.t.Context(), request)).ID
}

// Finished waits for a job to finish.
func (tenant *Tenant) Finished(name, id string) queue.Status {
	tenant.t.Helper()
	status := Must(tenant.Queue().Wait(tenant.t.Context(), queue.WaitRequest{Queue: name, ID: id, Timeout: wire.Duration(patience)}))
	if !status.State.Finished() {
		tenant.t.Fatalf("the job has not finished: %+v", status)
	}
	return status
}

// Run enqueues a job and waits for it to finish.
func (tenant *Tenant) Run(request queue.EnqueueRequest) queue.Status {
	tenant.t.Helper()
	return tenant.Finished(request.Queue, tenant.Enqueue(request))
}

// Logged waits for a log entry that contains text.
func (tenant *Tenant) Logged(text string) (found plugins.LogEntry) {
	tenant.t.Helper()
	query := plugins.LogQuery{After: "0", Limit: 1000}
	Eventually(tenant.t, "a log entry with "+text, func() bool {
		page := Must(tenant.Logs(tenant.t.Context(), query))
		query.After = page.Cursor
		for _, found = range page.Entries {
			if strings.Contains(found.Message, text) {
				return true
			}
		}
		return false
	})
	return found
}

// Eventually waits for a condition that nothing signals.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Response is a response that has been read whole.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// Do sends a request, with headers as name and value in turn.
func Do(t testing.TB, method, url, body string, headers ...string) Response {
	t.Helper()
	request := Must(http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body)))
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Add(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	whole, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return Response{response.StatusCode, response.Header, string(whole)}
}

// Get is Do for a plain GET.
func Get(t testing.TB, url string) Response {
	t.Helper()
	return Do(t, http.MethodGet, url, "")
}

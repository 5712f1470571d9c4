package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/kilnhost/kiln/client"
	"github.com/kilnhost/kiln/plugins"
)

const manifest = `name = "app"
module = "app.wasm"
[[http]]
path = "/"
[[job]]
queue = "spin"
[[job]]
queue = "clock"
[[job]]
queue = "noop"
[[job]]
queue = "sleep"
[[job]]
queue = "count"
atomic = true
[[stream]]
name = "events"
`

var web = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}

// startCluster starts hosts on one PostgreSQL.
func startCluster(f *fixture, count int) (hosts []*host, err error) {
	db, err := newDatabase(f, "")
	for err == nil && len(hosts) < count {
		var h *host
		h, err = hostOn(f, db.url)
		hosts = append(hosts, h)
	}
	return hosts, err
}

// hostOn starts a host that shares its compiled code with the run's others.
func hostOn(f *fixture, store string, flags ...string) (*host, error) {
	return startHost(f, append(flags, "--store", store, "--cache", filepath.Join(f.dir, "host-cache"))...)
}

// aboveTheLoad are quotas that are all checked, and that no row reaches.
var aboveTheLoad = []string{"quota.requests_per_second=1000000", "quota.jobs_per_second=1000000", "quota.queue_depth=100000000", "quota.stored_bytes=1000GiB", "quota.concurrent_calls=1000"}

type tenant struct {
	*client.Tenant
	name string
}

// announcement is how a host tells the CLI where its API is.
type announcement struct{ URL, Token string }

func (h *host) announcement() (announced announcement, err error) {
	text, err := os.ReadFile(filepath.Join(h.folder, ".kiln", "host.json"))
	if err == nil {
		err = json.Unmarshal(text, &announced)
	}
	return announced, err
}

func (h *host) client() (*client.Client, error) {
	announced, err := h.announcement()
	return client.New(client.Config{URL: announced.URL, Token: announced.Token, HTTPClient: web}), err
}

// emptyTenant takes settings as `kiln tenant set` does.
func (h *host) emptyTenant(name string, settings ...string) (tenant, error) {
	c, err := h.client()
	if err == nil {
		_, err = c.CreateTenant(h.fixture.ctx, name)
	}
	if err == nil && len(settings) > 0 {
		err = h.run(io.Discard, append([]string{"tenant", "set", name}, settings...)...)
	}
	return tenant{c.Tenant(name), name}, err
}

// newTenant is emptyTenant with the guest in ./plugin deployed.
func (h *host) newTenant(name string, settings ...string) (tenant, error) {
	t, err := h.emptyTenant(name, settings...)
	if err != nil {
		return t, err
	}
	return t, h.deployGuest(t)
}

func (h *host) deployGuest(t tenant) (err error) {
	module := filepath.Join(h.fixture.dir, "app.wasm")
	build := exec.CommandContext(h.fixture.ctx, "go", "build", "-trimpath", "-buildvcs=false", "-buildmode=c-shared", "-o", module, "./plugin")
	build.Env, build.Stderr = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm"), os.Stderr
	if _, err = os.Stat(module); err != nil {
		err = build.Run()
	}
	wasm, readErr := os.ReadFile(module)
	if err = errors.Join(err, readErr); err == nil {
		_, err = t.Deploy(h.fixture.ctx, &plugins.Upload{Source: []byte(manifest), Files: map[string][]byte{"app.wasm": wasm}})
	}
	return err
}

// url is where a tenant's plugin answers on the host.
func (h *host) url(t tenant) (string, error) {
	c, err := h.client()
	if err != nil {
		return "", err
	}
	described, err := c.Host(h.fixture.ctx)
	return described.GatewayURL + "/" + t.name + "/app/", err
}

// errRefused is a request that was over its tenant's quota.
var errRefused = errors.New("the request was refused with 429")

func hello(ctx context.Context, url string) error { return expectText(ctx, url, "hello") }

func expectText(ctx context.Context, url, start string) error {
	text, err := getText(ctx, url)
	if err == nil && !strings.HasPrefix(text, start) {
		err = fmt.Errorf("%s answered: %s", url, text)
	}
	return err
}

func getText(ctx context.Context, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	response, err := web.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusTooManyRequests {
		return "", errRefused
	}
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

// keepCalling has so many requests under way until stop is called.
func keepCalling(ctx context.Context, url string, calls int) (stop func() error) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	failures := make([]error, calls)
	for i := range calls {
		running.Go(func() {
			for failures[i] == nil {
				if err := hello(ctx, url); ctx.Err() != nil {
					return
				} else if err != nil {
					failures[i] = err
				}
			}
		})
	}
	return func() error {
		cancel()
		running.Wait()
		return errors.Join(failures...)
	}
}

//go:build unix

package host_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/queue"
)

// Handwritten modules.
const (
	header        = "\x00asm\x01\x00\x00\x00"
	component     = "\x00asm\x0d\x00\x01\x00"
	unknownImport = header + "\x01\x04\x01\x60\x00\x00" + "\x02\x0c\x01\x03env\x04nope\x00\x00"
	// sdkCommand exports what a plugin does that was linked as a command: _start, beside the SDK's functions.
	sdkCommand = header + "\x01\x04\x01\x60\x00\x00" + "\x03\x02\x01\x00" + "\x05\x03\x01\x00\x01" +
		"\x07\x34\x03" + "\x06memory\x02\x00" + "\x06_start\x00\x00" + "\x1ekiln:host/lifecycle@1.0.0#init\x00\x00" +
		"\x0a\x04\x01\x02\x00\x0b"
)

func TestBadUploadIsRefusedAndTheVersionBeforeServes(t *testing.T) {
	tenant := Start(t, host.Config{}).NewTenant(t)
	plugin := tenant.Install("app", probe(t), route+work)
	tenant.Install("rival", probe(t), "[[job]]\nqueue = \"other\"")
	for _, c := range []struct {
		wasm     []byte
		manifest string
		code     fault.Code
		want     string
	}{
		{[]byte("#!/bin/sh"), route, fault.Invalid, "not a WebAssembly module"},
		{nil, route, fault.Invalid, "not a WebAssembly module"},
		{[]byte(component), route, fault.Invalid, "component"},
		{[]byte(unknownImport), route, fault.Invalid, "nope"},
		{[]byte(sdkCommand), work, fault.Invalid, "-buildmode=c-shared"},
		{probe(t)[:100_000], route, fault.Invalid, "m.wasm"},
		{make([]byte, 64<<20+1), route, fault.Limit, "64MiB"},
		{probe(t), "[[htpp]]", fault.Invalid, `unknown key "htpp"`},
		{probe(t), "[[job]]\nqueue = \"wonk\"", fault.Invalid, `queue "wonk" has no handler: m.wasm handles [`},
		{probe(t), work + "on_dead = \"work\"", fault.Invalid, "on_dead"},
		{probe(t), work + "timeout = \"2h\"", fault.Limit, "allow 1h"},
		{probe(t), "[limits]\nmemory = \"2GiB\"", fault.Limit, "allow 512MiB"},
		{probe(t), "[limits]\nmemory = \"1MiB\"", fault.Invalid, "memory"},
		{probe(t), "[[job]]\nqueue = \"other\"", fault.Precondition, `consumed by plugin "rival"`},
	} {
		if _, err := tenant.Deploy(t.Context(), Upload("app", c.wasm, c.manifest)); !errors.Is(err, c.code) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s with %q", err, c.code, c.want)
		}
		expect(t, Get(t, plugin+"/count"), 200, "1")
	}
	if _, err := tenant.Deploy(t.Context(), &plugins.Upload{Source: Upload("app", nil, "").Source}); !strings.Contains(err.Error(), "not in the upload") {
		t.Errorf("got %v", err)
	}
	expectJob(t, tenant.Run(job("", "still")), queue.Succeeded, 1, "still")
}

func TestVersionsCanBeTriedSwitchedAndDeleted(t *testing.T) {
	ctx, tenant := t.Context(), Start(t, host.Config{}).NewTenant(t)
	plugin := tenant.Install("app", probe(t), route)
	if version := Must(tenant.Upload(ctx, Upload("app", command(t), route+work))); version.Number != 2 || version.Active {
		t.Fatalf("got %+v", version)
	}
	expect(t, Get(t, plugin+"/count"), 200, "1")

	trial := Must(tenant.Call(ctx, "app", 2, plugins.TrialRequest{HTTP: &plugins.TrialHTTP{Target: "/x?y", Header: http.Header{"x-a": {"1"}}}}))
	expect(t, Response{Status: trial.Status, Body: string(trial.Body)}, 201, "HTTP_X_A=1")
	if trial := Must(tenant.Call(ctx, "app", 2, plugins.TrialRequest{Job: &plugins.TrialJob{Queue: "work", Payload: []byte("hi")}})); string(trial.Body) != "HI" {
		t.Errorf("got %+v", trial)
	}
	if trial := Must(tenant.Call(ctx, "app", 1, plugins.TrialRequest{HTTP: &plugins.TrialHTTP{Target: "/panic"}})); !strings.Contains(trial.Error, "the secret is out") {
		t.Errorf("got %+v", trial)
	}
	if trial := Must(tenant.Call(ctx, "app", 1, plugins.TrialRequest{HTTP: &plugins.TrialHTTP{Target: "/gush"}})); !strings.Contains(trial.Error, "larger than") {
		t.Errorf("got %.200s", trial.Error)
	}

	// No request fails while the versions switch.
	clients := testenv.NewGroup(t)
	switched := make(chan struct{})
	for range 4 {
		clients.Go(func() {
			for t.Context().Err() == nil {
				select {
				case <-switched:
					return
				default:
				}
				if got := Get(t, plugin+"/count"); got.Status != 200 && got.Status != 201 {
					t.Errorf("got %+v", got)
				}
			}
		})
	}
	for i := range 6 {
		Must(tenant.Activate(ctx, "app", 2-i%2))
		expect(t, Get(t, plugin+"/count"), 201-i%2, "")
	}
	close(switched)
	clients.Wait()

	if versions := Must(tenant.Versions(ctx, "app", "")).Versions; len(versions) != 2 || versions[0].Active || !versions[1].Active {
		t.Errorf("got %+v", versions)
	}
	if _, err := tenant.Activate(ctx, "app", 3); !errors.Is(err, fault.NotFound) {
		t.Errorf("got %v", err)
	}
	if err := tenant.DeletePlugin(ctx, "app"); err != nil {
		t.Fatal(err)
	}
	expect(t, Get(t, plugin+"/count"), 404, "no plugin")
}

func TestRestartLosesNothing(t *testing.T) {
	for name, open := range map[string]func(testing.TB) string{"sqlite": testenv.SQLite, "postgres": testenv.Postgres} {
		t.Run(name, func(t *testing.T) {
			store := open(t)
			first := Spawn(t, "--store", store, "--drain=100ms")
			tenant := first.NewTenant(t)
			expect(t, Get(t, tenant.Install("app", probe(t), route+work+"max_attempts = 1")+"/visit"), 200, "1 <nil>")
			id := tenant.Enqueue(job("hold", "gate"))
			awaitHolding(t, tenant, "1")
			if first.Stop(); !first.Wait().Success() {
				t.Errorf("SIGTERM ended the host with %v", first.Wait())
			}

			tenant = Spawn(t, "--store", store).As(t, tenant.Name)
			expect(t, Get(t, tenant.URL("app")+"/visit"), 200, "2 <nil>")
			release(t, tenant, "gate")
			expectJob(t, tenant.Finished("work", id), queue.Succeeded, 1, "")
			tenant.Logged("the host shut down")
		})
	}
}

func TestDrainLetsRunningCallsFinishAndStartsNoMore(t *testing.T) {
	store := testenv.Postgres(t)
	h := Spawn(t, "--store", store, "--drain=1h", "--workers=1")
	tenant := h.NewTenant(t)
	tenant.Install("app", probe(t), work+"timeout = \"1h\"")
	running, waiting := tenant.Enqueue(job("hold", "gate")), tenant.Enqueue(job("", ""))
	awaitHolding(t, tenant, "1")
	go h.Stop()
	Eventually(t, "the drain", func() bool { return Get(t, h.AdminURL+"/readyz").Status == 503 })
	backend := open(t, store).Tenant(tenant.Name)
	Must(backend.KV().Set(t.Context(), gate))
	h.Wait()
	expectJob(t, Must(backend.Queue().Status(t.Context(), "work", running)), queue.Succeeded, 1, "")
	expectJob(t, Must(backend.Queue().Status(t.Context(), "work", waiting)), queue.Ready, 0, "")
}

package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kilnhost/kiln/internal/greedy"
	"github.com/kilnhost/kiln/primitives/config"
	"github.com/kilnhost/kiln/tenants"
)

func greedyRows() []row {
	const work = "a quiet tenant beside eight that each take all they can, in every way at once"
	return slices.Concat(
		rowsOnBothStores("greedy", work, 0, func(f *fixture, newStore func(*fixture) (store, error)) ([]amount, error) {
			return besideGreedyTenants(f, newStore)
		}),
		rowsOnBothStores("greedy-2gib", work, 0, func(f *fixture, newStore func(*fixture) (store, error)) ([]amount, error) {
			return besideGreedyTenants(f, newStore, "--memory-budget=2GiB")
		}))
}

// newGreedyTenant makes a tenant with the default quotas, whose loads use a token of its own.
func newGreedyTenant(f *fixture, h *host, name string) (greedy.Tenant, error) {
	t, errA := h.emptyTenant(name)
	url, errB := h.url(t)
	announced, errC := h.announcement()
	if err := errors.Join(errA, errB, errC); err != nil {
		return greedy.Tenant{}, err
	}
	token, err := t.Tokens().Create(f.ctx, tenants.TokenRequest{Name: "loads", Role: tenants.RoleData})
	hog := greedy.Tenant{
		Tenant: t.Tenant, PluginURL: strings.TrimSuffix(url, "/"), APIURL: announced.URL + "/v1/tenants/" + name,
		Token: token.Secret, HTTP: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}},
	}
	if err == nil && f.postgres != nil {
		err = attachDatabase(f, t)
	}
	return hog, errors.Join(err, hog.Install(f.ctx))
}

// metric reads a total from a host's metrics.
func (h *host) metric(name string) (value float64, err error) {
	announced, err := h.announcement()
	if err != nil {
		return 0, err
	}
	text, err := getText(h.fixture.ctx, announced.URL+"/metrics")
	if err != nil {
		return 0, err
	}
	_, line, _ := strings.Cut(text, "\n"+name+" ")
	_, err = fmt.Sscan(line, &value)
	return value, err
}

func besideGreedyTenants(f *fixture, newStore func(*fixture) (store, error), flags ...string) ([]amount, error) {
	// A quarter of each load's callers make 260 calls at once, which is about a tenant's quota.
	hogs, part, length := 8, 4, time.Minute
	if f.quick {
		hogs, part, length = 1, 256, 0
	}
	db, errA := newStore(f)
	keyFile := filepath.Join(f.dir, "secret-key")
	if err := errors.Join(errA, os.WriteFile(keyFile, []byte(config.NewSecretKey()), 0o600)); err != nil {
		return nil, err
	}
	h, err := hostOn(f, db.url, append(flags, "--secret-key-file", keyFile, "--drain=1ms")...)
	if err != nil {
		return nil, err
	}
	quiet, errA := h.newTenant("quiet")
	quietURL, errB := h.url(quiet)
	budget, errC := h.metric("kiln_memory_budget_bytes")
	err = errors.Join(errA, errB, errC)
	all := make([]greedy.Tenant, hogs)
	for i := 0; i < hogs && err == nil; i++ {
		all[i], err = newGreedyTenant(f, h, fmt.Sprint("greedy", i))
	}
	if err != nil {
		return nil, err
	}

	var busy latencies
	for _, load := range greedy.Loads() {
		for _, hog := range all {
			defer load.Start(f.ctx, hog, max(load.Callers/part, 1))()
		}
	}
	for began := time.Now(); err == nil && (len(busy.http) == 0 || time.Since(began) < length); {
		err = busy.sample(f, quiet, quietURL, 10)
	}
	if err != nil {
		return nil, err
	}
	peak, errA := h.memory("VmHWM")
	shed, errB := h.metric("kiln_memory_shed_calls_total")
	amounts := []amount{
		{Of: fmt.Sprintf("peak resident memory: %d MiB, with a budget of %.0f", peak/mebibyte, budget/mebibyte), Value: float64(peak) / budget, Unit: "times", Below: 1.25},
		{Of: "the greedy tenants' calls that were shed", Value: shed, Unit: "calls"},
	}
	for _, kind := range []struct {
		name    string
		samples []float64
	}{{"requests", busy.http}, {"jobs, from enqueue to start", busy.start}} {
		of := fmt.Sprintf("p99 of the quiet tenant's %d %s; p50 %.0f ms", len(kind.samples), kind.name, 1000*percentile(kind.samples, 50))
		amounts = append(amounts, amount{Of: of, Value: 1000 * percentile(kind.samples, 99), Unit: "ms", Below: 250})
	}
	return amounts, errors.Join(errA, errB)
}

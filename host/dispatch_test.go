package host_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/internal/greedy"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
	"github.com/kilnhost/kiln/tenants"
)

// greedyOn returns a tenant that has the greedy plugin, without the data that some of its loads read.
func greedyOn(t *testing.T, h *Host, tenant *Tenant) greedy.Tenant {
	Must(tenant.Deploy(t.Context(), greedy.Upload()))
	web := &http.Client{Transport: &http.Transport{}}
	t.Cleanup(web.CloseIdleConnections)
	return greedy.Tenant{Tenant: tenant.Tenant, PluginURL: tenant.URL("app"), APIURL: h.AdminURL + "/v1/tenants/" + tenant.Name, Token: Token, HTTP: web}
}

func awaitStats(t *testing.T, tenant *Tenant, name, what string, holds func(queue.Stats) bool) {
	t.Helper()
	Eventually(t, what, func() bool { return holds(Must(tenant.Queue().Stats(t.Context(), name))) })
}

func TestEveryJobOfHundredsOfQueuesRunsOnceAndSoDoesANeighbours(t *testing.T) {
	testenv.Stores(t, func(t *testing.T, store string) {
		h := Start(t, on(store))
		tenant, neighbour := h.NewTenant(t), h.NewTenant(t)
		neighbour.Install("app", greedy.EmptyCommand(), work)
		Must(0, greedy.EnqueueOnEveryQueue(t.Context(), greedyOn(t, h, tenant)))
		expectJob(t, neighbour.Run(job("", "")), queue.Succeeded, 1, "")
		for i := range greedy.Queues {
			awaitStats(t, tenant, greedy.Queue(i), "a queue's three jobs", func(s queue.Stats) bool { return s.Succeeded == 3 })
		}
	})
}

func TestTheJobsOfManyTenantsThatComeDueAtOnceAllRun(t *testing.T) {
	const count = 500
	testenv.Stores(t, func(t *testing.T, store string) {
		h := Start(t, on(store))
		all := make([]*Tenant, count)
		for i := range all {
			all[i] = h.NewTenant(t)
			all[i].Install("app", greedy.EmptyCommand(), work)
		}
		due := time.Now().Add(5 * time.Second)
		for _, tenant := range all {
			delayed := queue.EnqueueRequest{Queue: "work", Delay: wire.Duration(max(time.Until(due), 0))}
			Must(tenant.Queue().EnqueueMany(t.Context(), slices.Repeat([]queue.EnqueueRequest{delayed}, 3)))
		}
		for _, tenant := range all {
			awaitStats(t, tenant, "work", "a tenant's three jobs", func(s queue.Stats) bool { return s.Succeeded == 3 })
		}
	})
}

func TestHundredsOfSleepingJobsRunAtOnceAndLeaveRoomForAnotherTenant(t *testing.T) {
	testenv.Stores(t, func(t *testing.T, store string) {
		config := on(store)
		config.Drain = time.Millisecond
		h := Start(t, config)
		for range 4 {
			tenant := h.NewTenant(t)
			tenant.Install("probe", probe(t), work+`timeout = "1h"`)
			Must(tenant.Queue().EnqueueMany(t.Context(), slices.Repeat([]queue.EnqueueRequest{job("sleep", "")}, 50)))
			awaitStats(t, tenant, "work", "all of a tenant's jobs to start", func(s queue.Stats) bool { return s.Leased == 50 })
		}
		fifth := h.NewTenant(t)
		fifth.Install("probe", probe(t), work)
		expectJob(t, fifth.Run(job("", "me too")), queue.Succeeded, 1, "me too")
	})
}

func TestABacklogOfJobsTurnsAwayNoneOfItsTenantsRequests(t *testing.T) {
	h := Start(t, host.Config{Drain: time.Millisecond})
	tenant := h.NewTenant(t)
	tenant.Configure(func(s *tenants.Settings) { s.Quota.ConcurrentCalls = 8 })
	hog := greedyOn(t, h, tenant)
	sleeper := queue.EnqueueRequest{Queue: "work", Kind: "sleep", Payload: []byte("25000")}
	Must(tenant.Queue().EnqueueMany(t.Context(), slices.Repeat([]queue.EnqueueRequest{sleeper}, 50)))
	awaitStats(t, tenant, "work", "jobs to start", func(s queue.Stats) bool { return s.Leased >= 6 })
	for range 20 {
		if err := hog.Call(t.Context(), "hello", 0); err != nil {
			t.Fatal(err)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func TestAnAtomicJobThatPlainWritesKeepOvertakingSpendsItsAttempts(t *testing.T) {
	testenv.Stores(t, func(t *testing.T, store string) {
		h := Start(t, on(store))
		tenant := h.NewTenant(t)
		greedyOn(t, h, tenant)
		ctx, stop := context.WithCancel(t.Context())
		var writer sync.WaitGroup
		defer writer.Wait()
		defer stop()
		writer.Go(func() {
			for ctx.Err() == nil {
				_, _ = tenant.KV().Set(ctx, kv.SetRequest{Key: "hot"}) // It fails once the test is over.
				time.Sleep(10 * time.Millisecond)
			}
		})
		expectJob(t, tenant.Run(queue.EnqueueRequest{Queue: "contended", Kind: "contend"}), queue.Dead, 2, `key "hot" changed during each of`)
	})
}

func TestASuspendedTenantsJobsWaitAndRunWhenItResumes(t *testing.T) {
	h := Start(t, host.Config{})
	tenant := h.NewTenant(t)
	tenant.Install("app", greedy.EmptyCommand(), work)
	Must(h.SuspendTenant(t.Context(), tenant.Name))
	id := tenant.Enqueue(job("", ""))
	other := h.NewTenant(t)
	other.Install("app", greedy.EmptyCommand(), work)
	other.Run(job("", ""))
	if status := Must(tenant.Queue().Status(t.Context(), "work", id)); status.State != queue.Ready {
		t.Errorf("got %+v", status)
	}
	Must(h.ResumeTenant(t.Context(), tenant.Name))
	expectJob(t, tenant.Finished("work", id), queue.Succeeded, 1, "")
}

func TestAHostThatFinishesNoneOfItsJobsSaysSo(t *testing.T) {
	h := Start(t, host.Config{Drain: time.Millisecond})
	tenant := h.NewTenant(t)
	tenant.Configure(func(s *tenants.Settings) { s.Quota.ConcurrentCalls = 1 })
	tenant.Install("probe", probe(t), work+`timeout = "1h"`)
	tenant.Enqueue(job("hold", "gate"))
	tenant.Enqueue(job("", ""))
	finding := func() string {
		diagnosis := Must(h.Doctor(t.Context(), tenants.DoctorRequest{Patience: wire.Duration(time.Second)}))
		for _, found := range diagnosis.Findings {
			if found.Check == "jobs" {
				return found.Message
			}
		}
		return ""
	}
	stalled := func() bool {
		return !strings.Contains(Get(t, h.AdminURL+"/metrics").Body, "\nkiln_jobs_stalled_seconds 0\n")
	}
	Eventually(t, "the doctor's finding", func() bool { return strings.Contains(finding(), "quota of 1 calls") })
	if !stalled() {
		t.Error("the metric shows no stall")
	}
	release(t, tenant, "gate")
	Eventually(t, "the stall to end", func() bool { return finding() == "" && !stalled() })
}

func TestADelayedJobIsFoundBehindThousandsOfQueuesWithNoHandler(t *testing.T) {
	testenv.Stores(t, func(t *testing.T, store string) {
		config := on(store)
		// A poll that had to reach the queue by its scan would take 150 polls, which is past the test's patience.
		config.Backend.PollInterval = time.Second
		h := Start(t, config)
		hoarder, neighbour := h.As(t, tenants.Default), h.NewTenant(t)
		neighbour.Install("app", greedy.EmptyCommand(), work)
		for batch := range 10 {
			jobs := make([]queue.EnqueueRequest, 1000)
			for i := range jobs {
				jobs[i].Queue = fmt.Sprint("unhandled", batch, "-", i)
			}
			Must(hoarder.Queue().EnqueueMany(t.Context(), jobs))
		}
		expectJob(t, neighbour.Run(queue.EnqueueRequest{Queue: "work", Delay: wire.Duration(time.Second)}), queue.Succeeded, 1, "")
	})
}

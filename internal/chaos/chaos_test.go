//go:build linux

package chaos

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
)

var (
	firstSeed = flag.Uint64("seed", 1, "picks the faults and the load")
	seeds     = flag.Uint64("seeds", 1, "how many seeds to run, from -seed on")
	faults    = flag.Int("faults", 9, "how many faults strike PostgreSQL's hosts in a run; SQLite's gets a third as many")
	batch     = flag.Int("batch", 20, "how many plain jobs each tenant enqueues, four times a second")
)

// stallLimit is how long a backlog may stay as it is, after the last fault, before what is left counts as lost.
const stallLimit = 2 * time.Minute

// run loads a cluster while something is done to it, lets it finish its work, and returns the history.
func run(c *cluster, seed uint64, names []string, meanwhile func(*history)) *history {
	h, ctx := &history{}, c.t.Context()
	var tenants []*tenant
	for _, name := range names {
		tenants = append(tenants, c.newTenant(name, h, 0))
	}
	running, stop := context.WithCancel(ctx)
	var loads sync.WaitGroup
	for i, t := range tenants {
		loads.Go(func() { t.load(running, seed<<8+uint64(i)) })
	}
	meanwhile(h)
	stop()
	loads.Wait()
	time.Sleep(2 * lease) // Requests that were held up arrive.
	for _, t := range tenants {
		t.endTicks(ctx)
	}
	for _, t := range tenants {
		t.finish(ctx)
		t.recordOutcomes(ctx)
	}
	for _, s := range c.seats {
		host := s.host.Load()
		if host.Stop(); !host.Wait().Success() {
			c.t.Errorf("a host ended with: %v", host.Wait())
		}
	}
	return h
}

// finish waits for as long as the backlog changes.
func (t *tenant) finish(ctx context.Context) {
	var before map[string]int64
	for changed := time.Now(); ; {
		t.ackOutside(t.takeOutside(lease))
		left, err := t.backlog(ctx)
		if err == nil && len(left) == 0 {
			break
		} else if err == nil && !maps.Equal(left, before) {
			before, changed = left, time.Now()
		} else if time.Since(changed) > stallLimit {
			t.t.Errorf("tenant %s is stuck with %v (%v)", t.name, left, err)
			break
		}
	}
	for _, key := range []string{"0", "1", "2"} {
		Eventually(t.t, "a blob to be read", func() bool { return t.readBlob(key) == nil })
	}
}

// tally counts a history's faults by kind, and its jobs, effects and answers.
func tally(counts map[string]int, h *history) {
	for _, e := range h.events {
		switch {
		case e.What == struck:
			counts["faults"]++
			counts["fault: "+e.Note]++
		case e.What == stored && e.Lane != "deploy":
			if counts["jobs"]++; e.N > 1 {
				counts["jobs with several attempts"]++
			}
		case e.What == marked:
			counts["effects"]++
			counts["effects: "+e.Lane]++
		case e.What == accepted && (e.Lane == "blob" || e.Lane == "deploy"):
			counts[e.Lane+"s"]++
		case e.What == refused, e.What == uncertain:
			counts["tries "+string(e.What)]++
		}
	}
}

func TestNothingIsLostOrRepeatedUnderFaults(t *testing.T) {
	totals := map[string]map[string]int{"postgres": {}, "sqlite": {}}
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		for _, store := range []string{"postgres", "sqlite"} {
			t.Run(fmt.Sprint(store, "/", seed), func(t *testing.T) {
				c, names, count := (*cluster)(nil), []string{"red", "green", "blue"}, *faults
				if store == "sqlite" {
					c, names, count = onSQLite(t, Binary(t)), names[:2], count/3
				} else {
					c = onPostgres(t)
				}
				h := run(c, seed, names, func(h *history) { c.inflict(rand.New(rand.NewPCG(seed, 0)), count, h) })
				judge(t, h)
				counts := map[string]int{}
				tally(counts, h)
				tally(totals[store], h)
				fmt.Printf("%s, seed %d: %d faults, %d jobs, %d effects, passed: %t\n", store, seed, counts["faults"], counts["jobs"], counts["effects"], !t.Failed())
			})
		}
	}
	for store, counts := range totals {
		for _, what := range slices.Sorted(maps.Keys(counts)) {
			fmt.Printf("%s\t%9d %s\n", store, counts[what], what)
		}
	}
}

// judge fails the test for each promise that is broken, and then saves the history.
func judge(t *testing.T, h *history) {
	for promise, cases := range check(h.events) {
		t.Errorf("%s, %d times:\n%s", promise, len(cases), strings.Join(cases[:min(len(cases), 5)], "\n"))
	}
	if t.Failed() {
		path := filepath.Join(testenv.Root(t), ".cache", "chaos", strings.ReplaceAll(t.Name(), "/", "-")+".jsonl")
		Must(0, os.MkdirAll(filepath.Dir(path), 0o777))
		Must(0, h.save(path))
		t.Log("the history is in", path)
	}
}

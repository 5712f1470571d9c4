package agenda

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

var epoch = time.Unix(1e9, 0)

type key struct {
	tenant string
	number int
}

func never(string) bool { return false }

func addMany(a *Agenda[key], tenant string, count int) {
	for i := range count {
		a.Add(tenant, key{tenant, i}, epoch)
	}
}

func startAll(a *Agenda[key], now time.Time) (started []key) {
	for k, ok := a.Start(now); ok; k, ok = a.Start(now) {
		started = append(started, k)
	}
	return started
}

func TestTenantsWithSlowTurnsLeaveRoomForAnother(t *testing.T) {
	a := New[key](Limits{Total: 64, PerTenant: 16}, never)
	for i := range 20 {
		addMany(a, fmt.Sprint("slow", i), 250)
		startAll(a, epoch)
	}
	if !a.Crowded("slow0") || a.Roomy("slow0") {
		t.Error("a tenant with tasks waiting is not asked to end its turns")
	}
	addMany(a, "quiet", 1)
	if got := startAll(a, epoch); !slices.Equal(got, []key{{"quiet", 0}}) {
		t.Errorf("started %v", got)
	}
	if a.Crowded("quiet") {
		t.Error("a tenant's only turn is asked to end, though nobody could use its room")
	}
}

func TestATenantWithManyTasksGetsNoMoreTurnsThanOneWithOne(t *testing.T) {
	a := New[key](Limits{Total: 1, PerTenant: 1}, never)
	addMany(a, "many", 5000)
	addMany(a, "one", 1)
	turns := map[string]int{}
	for range 1000 {
		k, _ := a.Start(epoch)
		turns[k.tenant]++
		a.Add(k.tenant, k, epoch)
		a.Finish(k)
	}
	if turns["one"] < 499 {
		t.Errorf("got %v", turns)
	}
}

func TestAHeldTenantIsAskedAboutOnceAndResumesAtOnce(t *testing.T) {
	held, asked := true, 0
	a := New[key](Limits{Total: 8, PerTenant: 2}, func(string) bool {
		asked++
		return held
	})
	for range 10 {
		addMany(a, "a", 10_000)
		if started := startAll(a, epoch); len(started) > 0 {
			t.Fatalf("started %v", started)
		}
	}
	if _, timed := a.Next(); timed || asked != 1 {
		t.Errorf("asked %d times; has a timer: %t", asked, timed)
	}
	held = false
	a.Resume("a")
	if started := startAll(a, epoch); len(started) != 2 {
		t.Errorf("started %v", started)
	}
}

func TestADeferralOutweighsATaskThatIsDue(t *testing.T) {
	a, later := New[key](Limits{Total: 8, PerTenant: 2}, never), epoch.Add(time.Second)
	addMany(a, "a", 1)
	a.Defer("a", later)
	addMany(a, "a", 1)
	early := startAll(a, epoch)
	next, _ := a.Next()
	if len(early) != 0 || !next.Equal(later) || len(startAll(a, later)) != 1 {
		t.Errorf("started %v early, and would wake at %v", early, next)
	}
}

// The model knows only when each task is due. Whatever happens, the limits hold, nothing starts early,
// twice at once or for a held tenant, nothing that could start is left waiting, and nothing is left behind.
func TestRandomHistoriesAgreeWithAModel(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		limits := Limits{Total: 1 + random.IntN(8), PerTenant: 1 + random.IntN(4)}
		held, due, now := map[string]bool{}, map[key]time.Time{}, epoch
		var running []key
		a := New[key](limits, func(tenant string) bool { return held[tenant] })
		start := func() {
			for _, k := range startAll(a, now) {
				at, wanted := due[k]
				if !wanted || at.After(now) || held[k.tenant] || slices.Contains(running, k) {
					t.Fatalf("seed %d: %v should not have started", seed, k)
				}
				delete(due, k)
				running = append(running, k)
			}
			counts := map[string]int{}
			for _, k := range running {
				counts[k.tenant]++
				if counts[k.tenant] > limits.PerTenant || len(running) > limits.Total {
					t.Fatalf("seed %d: %v is past %+v", seed, running, limits)
				}
			}
			extra := len(running) - len(counts)
			for k, at := range due {
				own := counts[k.tenant]
				room := len(running) < limits.Total && (own == 0 || own < limits.PerTenant && extra < limits.Total/2)
				if room && !at.After(now) && !held[k.tenant] && !slices.Contains(running, k) {
					t.Fatalf("seed %d: %v was left waiting", seed, k)
				}
			}
		}
		finish := func() {
			at := random.IntN(len(running))
			a.Finish(running[at])
			running = slices.Delete(running, at, at+1)
		}
		for range 500 {
			k := key{fmt.Sprint(random.IntN(5)), random.IntN(6)}
			switch choice := random.IntN(10); {
			case choice < 4:
				at := now.Add(time.Duration(random.IntN(3)) * time.Second)
				a.Add(k.tenant, k, at)
				if before, known := due[k]; !known || at.Before(before) {
					due[k] = at
				}
			case choice == 4:
				a.Remove(k)
				delete(due, k)
			case choice == 5:
				held[k.tenant] = !held[k.tenant]
				a.Resume(k.tenant)
			case choice == 6:
				now = now.Add(time.Second)
			case len(running) > 0:
				finish()
			}
			start()
		}
		for tenant := range held {
			held[tenant] = false
			a.Resume(tenant)
		}
		now = now.Add(time.Hour)
		for start(); len(running) > 0; start() {
			finish()
		}
		if left := len(due) + len(a.tasks) + len(a.tenants) + len(a.timers) + a.idle.Len() + a.busy.Len(); left > 0 {
			t.Fatalf("seed %d: %d things are left", seed, left)
		}
	}
}

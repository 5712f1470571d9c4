package host_test

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/outbox"
	"github.com/kilnhost/kiln/primitives/pubsub"
	"github.com/kilnhost/kiln/primitives/schedule"
	"github.com/kilnhost/kiln/primitives/sqldb"
	"github.com/kilnhost/kiln/primitives/stream"
)

// These tests hold the consumer, the subscriber, the scheduler, the relay and the purge to large numbers of
// triggers and tenants.

var bothModels = []string{`model = "ack"`, `model = "commit"`}

// crowdSize is more triggers than one tenant may have at work on a host.
const crowdSize = 100

// newCrowd returns a tenant with many groups on one stream.
func newCrowd(t *testing.T, h *Host, settings string) feed {
	var manifest strings.Builder
	for i := range crowdSize {
		fmt.Fprintf(&manifest, "[[stream]]\nname = \"events\"\ngroup = \"g%d\"\n%s\n", i, settings)
	}
	f := feed{h.NewTenant(t), t, stream.GroupName{Stream: "events", Group: "g0"}}
	f.Install("app", effects(t), manifest.String())
	return f
}

// everyGroup waits until each group of the stream meets a condition.
func (f feed) everyGroup(what string, holds func(stream.GroupLag) bool) {
	f.t.Helper()
	Eventually(f.t, "every group to be "+what, func() bool {
		for _, group := range Must(f.Stream().Lag(f.t.Context(), stream.LagRequest{Stream: f.group.Stream})).Groups {
			if !holds(group) {
				return false
			}
		}
		return true
	})
}

func caughtUp(group stream.GroupLag) bool { return group.Lag == 0 }

// awaitSleep waits until no goroutine of this process is working for a trigger, a schedule or an outbox.
func awaitSleep(t *testing.T) {
	t.Helper()
	stacks := make([]byte, 16<<20)
	Eventually(t, "the background tasks to sleep", func() bool {
		all := string(stacks[:runtime.Stack(stacks, true)])
		const runner = "agenda.(*Runner[...]).Run"
		// A runner's own goroutine is always there. Those of its turns run a closure of it.
		return strings.Contains(all, runner+"(") && !strings.Contains(all, runner+".func")
	})
}

// awaitQuietStore waits for two seconds in which PostgreSQL has few transactions. Polling each trigger would take hundreds.
func awaitQuietStore(t *testing.T, store string) {
	t.Helper()
	if strings.HasPrefix(store, "sqlite:") {
		return
	}
	inspector := testenv.Inspect(t, store)
	commits := func() int {
		return Must(strconv.Atoi(inspector.Query(`SELECT xact_commit FROM pg_stat_database WHERE datname = current_database()`)[0]))
	}
	Eventually(t, "the store to be left alone", func() bool {
		before := commits()
		time.Sleep(2 * time.Second)
		return commits()-before < 50
	})
}

func inParallel(t *testing.T, count int, do func(i int) error) {
	t.Helper()
	var group errgroup.Group
	group.SetLimit(8)
	for i := range count {
		group.Go(func() error { return do(i) })
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
}

func TestIdlePausedAndSuspendedStreamTriggersSleep(t *testing.T) {
	testenv.DurableStores(t, func(t *testing.T, store string) {
		ctx, h := t.Context(), Start(t, on(store))
		idle, paused, suspended := newCrowd(t, h, ""), newCrowd(t, h, `model = "ack"`), newCrowd(t, h, "")
		Must(h.SuspendTenant(ctx, suspended.Name))
		idle.add("add:n")
		paused.add("reject")
		suspended.add("add:n")
		idle.everyGroup("caught up", caughtUp)
		paused.everyGroup("paused", func(group stream.GroupLag) bool { return group.Partitions[0].Paused != "" })
		awaitSleep(t)
		awaitQuietStore(t, store)
		idle.everyGroup("without members", func(group stream.GroupLag) bool { return group.Partitions[0].Member == "" })
		suspended.everyGroup("untouched", func(group stream.GroupLag) bool { return group.Lag == 1 })

		Must(h.ResumeTenant(ctx, suspended.Name))
		suspended.everyGroup("caught up", caughtUp)
		for _, f := range []feed{idle, suspended} {
			f.settlesAt("n", strconv.Itoa(crowdSize))
		}
	})
}

func TestTriggersThatWaitToRetryMakeRoomAndKeepTheirAttempts(t *testing.T) {
	testenv.DurableStores(t, func(t *testing.T, store string) {
		h := Start(t, on(store))
		for _, model := range bothModels {
			// Every group gets its first attempt only if those that wait an hour for their second make room.
			f := newCrowd(t, h, model+"\nlease = \"1h\"\nbackoff = { initial = \"1h\" }")
			f.add("add:tries fail")
			Eventually(t, "every group's first attempt", func() bool { return valueOf(t, f.Tenant, "tries") == strconv.Itoa(crowdSize) })
			quiet := newFeed(t, h, "events", model)
			quiet.add("note:log=a")
			quiet.settlesAt("log", "a")
			if got := valueOf(t, f.Tenant, "tries"); got != strconv.Itoa(crowdSize) {
				t.Errorf("%s: %s attempts were made, though none was due", model, got)
			}
		}
	})
}

func TestATenantWhoseStreamHandlersHangLeavesRoomForAnother(t *testing.T) {
	testenv.DurableStores(t, func(t *testing.T, store string) {
		h := Start(t, on(store))
		crowd, quiet := newCrowd(t, h, `timeout = "5m"`), newFeed(t, h, "events", "")
		crowd.add("add:started wait:go")
		Eventually(t, "a handler to hang", func() bool { return valueOf(t, crowd.Tenant, "started") != "" })
		quiet.add("note:log=a")
		quiet.settlesAt("log", "a")
		Must(crowd.KV().Set(t.Context(), kv.SetRequest{Key: "go"}))
		crowd.everyGroup("caught up", caughtUp)
	})
}

func TestRecordsAreFoundThoughNoSignalTellsOfThem(t *testing.T) {
	config := primitives.Config{Store: testenv.Postgres(t), ListenURL: "off"}
	h := Start(t, host.Config{Backend: config})
	other := Must(primitives.Open(t.Context(), config))
	defer other.Close()
	for _, model := range bothModels {
		f := newFeed(t, h, "events", model)
		streams := other.Tenant(f.Name).Stream()
		add := func(script string) {
			Must(streams.Append(t.Context(), stream.AppendRequest{Stream: "events", Records: []stream.NewRecord{{Payload: []byte(script)}}}))
		}
		awaitSleep(t)
		add("note:log=a")
		f.settlesAt("log", "a")

		Must(0, streams.Pause(t.Context(), stream.PauseRequest{GroupName: f.group}))
		awaitSleep(t)
		add("note:log=b")
		Must(0, streams.Resume(t.Context(), stream.PauseRequest{GroupName: f.group}))
		f.settlesAt("log", "ab")
	}
}

func TestATriggerFollowsItsStreamAndGroupWhenTheyAreMadeAgain(t *testing.T) {
	ctx, f := t.Context(), newFeed(t, Start(t, host.Config{}), "events", "")
	hasGroup := func() bool { return len(Must(f.Stream().Lag(ctx, stream.LagRequest{Stream: "events"})).Groups) == 1 }
	awaitSleep(t)
	Must(0, f.Stream().DeleteGroup(ctx, f.group))
	Eventually(t, "the group", hasGroup)
	Must(0, f.Stream().Delete(ctx, stream.Name{Stream: "events"}))
	Must(f.Stream().Create(ctx, stream.CreateRequest{Stream: "events", Model: stream.AckModel}))
	Eventually(t, "the new stream's group", hasGroup)
	f.add("note:log=a")
	f.settlesAt("log", "a")
}

func TestATriggerFindsWhatOthersAppendToRedis(t *testing.T) {
	valkey := testenv.Valkey(t)
	config := primitives.Config{Streams: stream.Options{Redis: valkey.URL()}}
	f := newFeed(t, Start(t, host.Config{Backend: config}), "events", `model = "ack"`)
	key := Must(f.Stream().Depth(t.Context(), stream.Name{Stream: "events"})).Remote
	config.Store = "memory:" // It shares only Redis with the host.
	other := Must(primitives.Open(t.Context(), config))
	defer other.Close()
	streams := other.Tenant("outside").Stream()
	Must(streams.Bind(t.Context(), stream.BindRequest{Stream: "s", Backend: "redis", Remote: key}))
	awaitSleep(t)
	Must(streams.Append(t.Context(), stream.AppendRequest{Stream: "s", Records: []stream.NewRecord{{Payload: []byte("note:log=a")}}}))
	f.settlesAt("log", "a")
}

func TestMessagesWaitForASuspendedTenantWithoutAGoroutine(t *testing.T) {
	testenv.DurableStores(t, func(t *testing.T, store string) {
		ctx, h := t.Context(), Start(t, on(store))
		tenant := h.NewTenant(t)
		const plugins = 10
		for i := range plugins {
			tenant.Install(fmt.Sprint("p", i), listener(t), subscribes)
		}
		awaitSleep(t)
		out := listenTo(t, tenant, "out")
		Must(h.SuspendTenant(ctx, tenant.Name))
		Must(0, tenant.PubSub().Publish(ctx, pubsub.PublishRequest{Topic: "in", Payload: []byte("held")}))
		awaitSleep(t)
		Must(h.ResumeTenant(ctx, tenant.Name))
		for range plugins {
			if got := out(); string(got.Payload) != "in:held" {
				t.Fatalf("got %+v", got)
			}
		}
	})
}

func TestOverdueSchedulesOfASuspendedTenantHoldUpNobody(t *testing.T) {
	testenv.DurableStores(t, func(t *testing.T, store string) {
		ctx, h := t.Context(), Start(t, on(store))
		crowd, quiet := h.NewTenant(t), h.NewTenant(t)
		fired := func(tenant *Tenant) int64 { return Must(tenant.Queue().Stats(ctx, "q")).Ready }
		setOverdue := func(tenant *Tenant, name string) error {
			_, err := tenant.Schedule().Set(ctx, schedule.Definition{Name: name, At: time.Now().Add(-time.Hour), Queue: "q"})
			return err
		}
		const overdue = 500
		Must(h.SuspendTenant(ctx, crowd.Name))
		inParallel(t, overdue, func(i int) error { return setOverdue(crowd, strconv.Itoa(i)) })
		Must(0, setOverdue(quiet, "once"))
		Eventually(t, "the quiet tenant's job", func() bool { return fired(quiet) == 1 })
		awaitQuietStore(t, store)
		if n := fired(crowd); n != 0 {
			t.Errorf("%d occurrences fired", n)
		}
		Must(h.ResumeTenant(ctx, crowd.Name))
		Eventually(t, "every overdue schedule", func() bool { return fired(crowd) == overdue })
	})
}

func TestRowsForABackendThatIsDownHoldUpNoOthers(t *testing.T) {
	testenv.DurableStores(t, func(t *testing.T, store string) {
		ctx, valkey := t.Context(), testenv.Valkey(t)
		h := Start(t, host.Config{Backend: primitives.Config{Store: store, Streams: stream.Options{Redis: valkey.URL()}}})
		tenant, dialect := h.NewTenant(t), "sqlite"
		if !strings.HasPrefix(store, "sqlite:") {
			dialect = "postgres"
			operate(t, h, tenant.Name, `sql/attach {"url":"`+testenv.TenantPostgres(t)+`"}`)
		}
		Must(tenant.Stream().Create(ctx, stream.CreateRequest{Stream: "remote", Model: stream.AckModel}))
		valkey.Stop()
		Must(0, tenant.SQL().ExecuteScript(ctx, sqldb.Script{SQL: Must(outbox.Schema(dialect)) + `
			WITH RECURSIVE series (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM series WHERE i < 600)
			INSERT INTO kiln_outbox (target, destination) SELECT 'stream', 'remote' FROM series;
			INSERT INTO kiln_outbox (destination) VALUES ('mail');`}))
		Eventually(t, "the last row's job", func() bool { return Must(tenant.Queue().Stats(ctx, "mail")).Ready == 1 })
		valkey.Start()
		Eventually(t, "the outbox to empty", func() bool { return Must(tenant.Outbox().Status(ctx, outbox.StatusRequest{})).Pending == 0 })
	})
}

func TestManyTenantsAreDeletedAtOnceAndThenCostNothing(t *testing.T) {
	testenv.DurableStores(t, func(t *testing.T, store string) {
		ctx, h := t.Context(), Start(t, on(store))
		names := make([]string, 100)
		for i := range names {
			names[i] = h.NewTenant(t).Name
			operate(t, h, names[i], `queue/enqueue {"queue":"q"}`, `schedule/set {"name":"s","cron":"* * * * * *","queue":"q"}`)
		}
		inParallel(t, len(names), func(i int) error {
			_, err := h.DeleteTenant(ctx, names[i])
			return err
		})
		for _, name := range names {
			awaitDeletion(t, h, name)
		}
		awaitSleep(t)
		awaitQuietStore(t, store)
	})
}

package host_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/stream"
)

// feed is a tenant whose plugin consumes one stream, as the group "app".
type feed struct {
	*Tenant
	t     *testing.T
	group stream.GroupName
}

func newFeed(t *testing.T, h *Host, name, settings string) feed {
	f := feed{h.NewTenant(t), t, stream.GroupName{Stream: name, Group: "app"}}
	// A lease that a busy machine lets lapse would have records handled twice.
	f.Install("app", effects(t), fmt.Sprintf("[[stream]]\nname = %q\nlease = \"6s\"\nmax_attempts = 3\nbackoff = { initial = \"1ms\" }\n%s", name, settings))
	return f
}

// add appends scripts under one key. One that begins with an id and "|" has that event id.
func (f feed) add(scripts ...string) {
	request := stream.AppendRequest{Stream: f.group.Stream}
	for _, script := range scripts {
		id, _, _ := strings.Cut(script, "|")
		request.Records = append(request.Records, stream.NewRecord{Key: []byte("k"), Payload: []byte(script), EventID: strings.TrimSuffix(id, script)})
	}
	Must(f.Stream().Append(f.t.Context(), request))
}

func (f feed) lag() stream.GroupLag {
	return Must(f.Stream().Lag(f.t.Context(), stream.LagRequest{Stream: f.group.Stream})).Groups[0]
}

func (f feed) settlesAt(key, want string) {
	f.t.Helper()
	Eventually(f.t, "the group to catch up", func() bool { return f.lag().Lag == 0 })
	if got := valueOf(f.t, f.Tenant, key); got != want {
		f.t.Errorf("%s is %q, want %q", key, got, want)
	}
}

// eachTrigger runs test for both models, atomic and not.
func eachTrigger(t *testing.T, test func(t *testing.T, h *Host, settings string, atomic bool)) {
	h := Start(t, host.Config{})
	for _, model := range []string{"ack", "commit"} {
		for _, atomic := range []bool{false, true} {
			t.Run(fmt.Sprint(model, " atomic=", atomic), func(t *testing.T) {
				t.Parallel()
				test(t, h, fmt.Sprintf("model = %q\natomic = %t\n", model, atomic), atomic)
			})
		}
	}
}

func TestRecordsAreHandledInOrderOnceAndAgainAfterAReset(t *testing.T) {
	eachTrigger(t, func(t *testing.T, h *Host, settings string, _ bool) {
		f := newFeed(t, h, "events", settings+"batch = 3")
		f.add("1| note:log=a", "1| note:log=x", "note:log=b", "note:log=b", "1| note:log=y", "2| note:log=c")
		f.settlesAt("log", "abbc")
		Must(0, f.Stream().Reset(t.Context(), stream.ResetRequest{GroupName: f.group, To: stream.Earliest, SkipSeen: true}))
		f.settlesAt("log", "abbc")
		Must(0, f.Stream().Reset(t.Context(), stream.ResetRequest{GroupName: f.group, To: stream.Earliest}))
		f.settlesAt("log", "abbcabbc")
	})
}

func TestABadRecordGoesToTheDeadLetterStreamAlone(t *testing.T) {
	eachTrigger(t, func(t *testing.T, h *Host, settings string, atomic bool) {
		f := newFeed(t, h, "events", settings+"dead_letter = \"dead\"")
		f.add("note:log=a", "note:log=! fail", "note:log=b", "note:log=? reject", "note:log=c")
		f.settlesAt("log", map[bool]string{true: "abc", false: "a!!!b?c"}[atomic])
		var reasons []string
		for _, record := range Must(f.Stream().Read(t.Context(), stream.ReadRequest{Stream: "dead"})).Records {
			reasons = append(reasons, record.Metadata["kiln-origin-stream"]+" "+record.Metadata["kiln-error"])
		}
		if got := strings.Join(reasons, "; "); got != "events attempt 3 failed: it failed; events attempt 1 failed: it is no good" {
			t.Errorf("got %q", got)
		}
	})
}

// A crash between the copy and the acknowledgement leaves the record to come again, as the reset here does.
func TestADeadLetterTakesEffectOnceThoughItsRecordComesAgain(t *testing.T) {
	eachTrigger(t, func(t *testing.T, h *Host, settings string, _ bool) {
		ctx, f := t.Context(), newFeed(t, h, "events", settings+"dead_letter = \"dead\"")
		f.add("reject", "note:log=a")
		f.settlesAt("log", "a")
		Must(0, f.Stream().Reset(ctx, stream.ResetRequest{GroupName: f.group, To: stream.Earliest, SkipSeen: true}))
		f.settlesAt("log", "a")
		if got := Must(f.Stream().Depth(ctx, stream.Name{Stream: "dead"})).Records; got != 1 {
			t.Errorf("got %d dead letters, want 1", got)
		}
	})
}

func TestTheRecordThatFailsABatchOrItsCommitIsFound(t *testing.T) {
	f := newFeed(t, Start(t, host.Config{}), "batches", "atomic = true\ndead_letter = \"dead\"")
	f.add("note:log=a", "fail", "note:log=b", "flood", "add:log", "note:log=c")
	f.settlesAt("log", "abc")
	if got := Must(f.Stream().Depth(t.Context(), stream.Name{Stream: "dead"})).Records; got != 3 {
		t.Errorf("got %d dead letters, want 3", got)
	}
}

func TestWithoutADeadLetterStreamThePartitionPauses(t *testing.T) {
	eachTrigger(t, func(t *testing.T, h *Host, settings string, _ bool) {
		f := newFeed(t, h, "events", settings+"partitions = 1")
		f.add("note:log=a", "need:fix note:log=b", "note:log=c")
		f.Logged("is paused")
		if lag := f.lag(); lag.Lag != 2 || !strings.Contains(lag.Partitions[0].Paused, "there is no fix") {
			t.Errorf("got %+v", lag)
		}
		Must(f.KV().Set(t.Context(), kv.SetRequest{Key: "fix"}))
		f.add("note:log=d")
		Must(0, f.Stream().Resume(t.Context(), stream.PauseRequest{GroupName: f.group}))
		f.settlesAt("log", "abcd")
	})
}

func TestAnOutageIsNotTakenForPoison(t *testing.T) {
	valkey := testenv.Valkey(t)
	f := newFeed(t, Start(t, host.Config{Backend: primitives.Config{Streams: stream.Options{Redis: valkey.URL()}}}), "events", "dead_letter = \"dead\"")
	Must(f.Stream().Create(t.Context(), stream.CreateRequest{Stream: "remote", Model: stream.AckModel}))
	valkey.Stop()
	f.add("append:remote note:log=a")
	Eventually(t, "more failures than attempts", func() bool { return len(Must(f.Logs(t.Context(), plugins.LogQuery{Level: "error"})).Entries) > 3 })
	valkey.Start()
	f.settlesAt("log", "a")
}

func TestPartitionsMoveBetweenHosts(t *testing.T) {
	config := host.Config{Backend: primitives.Config{Store: testenv.Postgres(t)}}
	f := newFeed(t, Start(t, config), "events", "atomic = true")
	members := func(want int) {
		t.Helper()
		Eventually(t, fmt.Sprint("an even spread over ", want), func() bool {
			f.add("") // A host is a member only while the group has records.
			shares, partitions := map[string]int{}, f.lag().Partitions
			for _, partition := range partitions {
				shares[partition.Member]++
			}
			return len(shares) == want && shares[partitions[0].Member] == 4/want && shares[""] == 0
		})
	}
	members(1)
	other := Start(t, config)
	members(2)
	f.add("note:log=a")
	other.Stop()
	members(1)
	f.add("note:log=b")
	f.settlesAt("log", "ab")
}

func TestADeployRefusesAStreamTriggerThatCouldNotWork(t *testing.T) {
	f := newFeed(t, Start(t, host.Config{}), "events", "")
	for manifest, why := range map[string]string{
		"name = \"other\"":                     "kiln.HandleStream",
		"name = \"events\"\nmodel = \"ack\"":   "cannot change",
		"name = \"events\"\ngroup = \"app\"":   `consumed by plugin "app"`,
		"name = \"events\"\nstart = \"today\"": "position",
	} {
		if _, err := f.Deploy(t.Context(), Upload("second", effects(t), "[[stream]]\n"+manifest)); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("%s: got %v", manifest, err)
		}
	}
}

func TestAGuestCanBeAnOutsideConsumer(t *testing.T) {
	tenant := Start(t, host.Config{}).NewTenant(t)
	tenant.Install("app", effects(t), work)
	status := tenant.Run(script("consume"))
	if got, want := valueOf(t, tenant, "seen"), "true true 2 1 1 1 2 1 1 1 1 true true 2 1 1 2"; got != want {
		t.Errorf("got %q, want %q: %+v", got, want, status)
	}
}

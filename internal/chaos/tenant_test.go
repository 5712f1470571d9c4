//go:build linux

package chaos

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/kilnhost/kiln/client"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/outbox"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/schedule"
	"github.com/kilnhost/kiln/primitives/sqldb"
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/primitives/wire"
)

// A lane is one way for messages to arrive, and has the name of its queue or stream.
var (
	queues  = []string{"plain", "atomic", "child", "tick", "outside"}
	streams = []stream.CreateRequest{
		{Stream: "commit", InStore: true}, {Stream: "ack", Model: stream.AckModel, InStore: true}, {Stream: "outbox", InStore: true},
		{Stream: "kafka"}, {Stream: "valkey", Model: stream.AckModel}, {Stream: "echo"},
	}
)

// tenant is one tenant of a cluster, with the guest deployed.
type tenant struct {
	*cluster
	name    string
	history *history
	// keep is how long marks and records last, or 0 for as long as the defaults have it.
	keep      time.Duration
	firstTick time.Time
}

func (c *cluster) newTenant(name string, h *history, keep time.Duration) *tenant {
	ctx, t := c.t.Context(), &tenant{cluster: c, name: name, history: h, keep: keep}
	Must(c.any().CreateTenant(ctx, name))
	for _, s := range c.seats {
		Eventually(c.t, "each host to know the tenant", func() bool {
			_, err := s.host.Load().Tenant(name).KV().Exists(ctx, "k")
			return err == nil
		})
	}
	api := t.api()
	if c.postgres != nil {
		Must(0, api.SQL().Attach(ctx, sqldb.AttachRequest{URL: c.databaseFor(name)}))
	}
	for _, request := range streams {
		request.MaxAge = wire.Duration(keep)
		Must(api.Stream().Create(ctx, request))
	}
	Must(0, api.Queue().Configure(ctx, queue.ConfigureRequest{Queue: "outside", Policy: queue.Policy{
		MaxAttempts: 1000, Backoff: queue.Backoff{Initial: wire.Duration(time.Millisecond), Max: wire.Duration(time.Millisecond)},
	}}))
	Must(api.Deploy(ctx, c.guest()))
	t.firstTick = Must(api.Schedule().Set(ctx, schedule.Definition{
		Name: "tick", Queue: "tick", Cron: "* * * * * *", OnOutage: "catch_up", Payload: message{Keep: keep}.bytes(),
	})).NextAt
	return t
}

// api returns the tenant on some host.
func (t *tenant) api() *client.Tenant { return t.any().Tenant(t.name) }

func (t *tenant) record(e event) {
	e.Tenant = t.name
	t.history.add(e)
}

// guest returns the plugin, which has a trigger for each lane but the outside consumer's.
func (c *cluster) guest() *plugins.Upload {
	manifest := "[[http]]\npath = \"/http\"\natomic = true\n[[http]]\npath = \"/outbox\"\n"
	patient := fmt.Sprintf("max_attempts = 1000\nlease = %q\nbackoff = { initial = \"10ms\", max = \"200ms\" }\n", lease)
	for _, name := range queues[:len(queues)-1] {
		manifest += fmt.Sprintf("[[job]]\nqueue = %q\natomic = %t\n%s", name, name != "plain", patient)
	}
	for _, s := range streams {
		manifest += fmt.Sprintf("[[stream]]\nname = %q\natomic = true\nbatch = 20\n%s", s.Stream, patient)
	}
	return Upload("guest", Reactor(c.t, "internal/chaos/testdata/guest"), manifest)
}

// backlog returns how much each lane has yet to handle. It looks at a lane before those that it feeds.
func (t *tenant) backlog(ctx context.Context) (left map[string]int64, err error) {
	api, left := t.api(), map[string]int64{}
	note := func(lane string, count int64, failure error) {
		if failure != nil {
			err = failure
		} else if count > 0 {
			left[lane] += count
		}
	}
	status, failure := api.Outbox().Status(ctx, outbox.StatusRequest{})
	note("outbox", status.Pending, failure)
	for _, name := range queues {
		stats, failure := api.Queue().Stats(ctx, name)
		note(name, stats.Ready+stats.Delayed+stats.Leased, failure)
	}
	for _, s := range streams {
		depth, failure := api.Stream().Depth(ctx, stream.Name{Stream: s.Stream})
		note(s.Stream, depth.Unsent, failure)
		lag, failure := api.Stream().Lag(ctx, stream.LagRequest{Stream: s.Stream})
		note(s.Stream, 0, failure)
		for _, group := range lag.Groups {
			note(s.Stream, group.Lag, nil)
		}
	}
	return left, err
}

// endTicks stops the schedule once it has caught up, and records each second until then as accepted.
func (t *tenant) endTicks(ctx context.Context) {
	now := time.Now()
	Eventually(t.t, "the schedule to catch up", func() bool {
		status, err := t.api().Schedule().Status(ctx, "tick")
		return err == nil && status.LastAt.After(now)
	})
	last := Must(t.api().Schedule().Pause(ctx, "tick")).LastAt
	for at := t.firstTick; !at.After(last); at = at.Add(time.Second) {
		t.record(event{What: accepted, Lane: "tick", ID: strconv.FormatInt(at.Unix(), 10)})
	}
}

// recordOutcomes adds to the history what the store holds.
func (t *tenant) recordOutcomes(ctx context.Context) {
	api := t.api()
	for _, name := range []string{"plain", "atomic", "outside"} {
		for request, more := (queue.ListRequest{Queue: name, Limit: 1000}), true; more; more = request.Cursor != "" {
			page := Must(api.Queue().List(ctx, request))
			for i, job := range page.Jobs {
				t.record(event{What: stored, Lane: name, ID: job.ID, N: job.Attempts, Note: string(job.State)})
				// A list has no results. A job with one attempt has had no rival.
				if name == "plain" && job.State == queue.Succeeded && (job.Attempts > 1 || i%100 == 0) {
					e := event{What: answered, Lane: name, ID: job.ID}
					Must(fmt.Sscan(string(Must(api.Queue().Status(ctx, name, job.ID)).Result), &e.N, &e.Note))
					t.record(e)
				}
			}
			request.Cursor = page.Cursor
		}
	}
	for request, more := (kv.ScanRequest{Prefix: "marks/", Values: true, Limit: 1000}), true; more; more = request.Cursor != "" {
		page := Must(api.KV().Scan(ctx, request))
		for _, entry := range page.Entries {
			lane, id, _ := strings.Cut(strings.TrimPrefix(entry.Key, request.Prefix), "/")
			for place := range strings.FieldsSeq(string(entry.Value)) {
				t.record(event{What: marked, Lane: lane, ID: id, N: Must(strconv.Atoi(place))})
			}
		}
		request.Cursor = page.Cursor
	}
	for _, version := range Must(api.Versions(ctx, "guest", "")).Versions {
		if version.Number > 1 {
			t.record(event{What: stored, Lane: "deploy", ID: deployID(version), Note: "succeeded"})
		}
	}
}

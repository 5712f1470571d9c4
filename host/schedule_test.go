package host_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/schedule"
)

func declares(name, cron string) string {
	return fmt.Sprintf("[[schedule]]\nname = %q\ncron = %q\nqueue = \"ticks\"\n", name, cron)
}

func TestTwoHostsMakeExactlyOneJobForEachSecond(t *testing.T) {
	config := host.Config{Backend: primitives.Config{Store: testenv.Postgres(t)}}
	first, second := Start(t, config), Start(t, config)
	tenant := second.As(t, first.NewTenant(t).Name)
	start := Must(tenant.Schedule().Set(t.Context(), schedule.Definition{Name: "s", Cron: "* * * * * *", Queue: "ticks"})).NextAt
	reaches := func(span time.Duration) {
		Eventually(t, "the schedule to fire", func() bool {
			return Must(tenant.Schedule().Status(t.Context(), "s")).LastAt.Sub(start) >= span
		})
	}
	reaches(4 * time.Second)
	first.Stop()
	reaches(6 * time.Second)
	last := Must(tenant.Schedule().Pause(t.Context(), "s")).LastAt

	var got, want []string
	for at := start; !at.After(last); at = at.Add(time.Second) {
		want = append(want, schedule.JobID("s", at))
	}
	for _, job := range Must(tenant.Queue().Dequeue(t.Context(), queue.DequeueRequest{Queue: "ticks", Max: 1000})).Jobs {
		got = append(got, job.ID)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAManifestsSchedulesFollowTheVersionThatServes(t *testing.T) {
	for name, store := range map[string]func(testing.TB) string{"sqlite": testenv.SQLite, "postgres": testenv.Postgres} {
		t.Run(name, func(t *testing.T) {
			ctx, tenant := t.Context(), Start(t, host.Config{Backend: primitives.Config{Store: store(t)}}).NewTenant(t)
			schedules := tenant.Schedule()
			has := func(want string) {
				t.Helper()
				var got []string
				for _, s := range Must(schedules.List(ctx, schedule.ListRequest{})).Schedules {
					got = append(got, fmt.Sprint(s.Plugin, "/", s.Name, " ", s.Cron, " ", s.Paused))
				}
				if strings.Join(got, ", ") != want {
					t.Errorf("got %q, want %q", got, want)
				}
			}
			refused := func(_ any, err error) {
				t.Helper()
				if !errors.Is(err, fault.Precondition) {
					t.Errorf("got %v", err)
				}
			}
			Must(schedules.Set(ctx, schedule.Definition{Name: "own", Cron: "@yearly", Queue: "ticks"}))
			tenant.Install("app", command(t), declares("a", "@every 24h")+declares("b", "@daily"))
			next := Must(schedules.Pause(ctx, "a")).NextAt
			tenant.Install("app", command(t), declares("a", "@every 24h")+declares("c", "@every 1s"))
			const second = "app/a @every 24h true, app/c @every 1s false, /own @yearly false"
			has(second)
			if got := Must(schedules.Status(ctx, "a")).NextAt; !got.Equal(next) {
				t.Errorf("a deploy moved the next occurrence from %v to %v", next, got)
			}
			Eventually(t, "the new schedule to fire", func() bool { return Must(tenant.Queue().Stats(ctx, "ticks")).Ready > 0 })

			Must(tenant.Upload(ctx, Upload("app", command(t), declares("inactive", "@daily"))))
			refused(tenant.Deploy(ctx, Upload("app", command(t), declares("own", "@daily"))))
			refused(tenant.Deploy(ctx, Upload("rival", command(t), declares("d", "@daily")+declares("a", "@daily"))))
			refused(schedules.Set(ctx, schedule.Definition{Name: "a", Cron: "@daily", Queue: "q"}))
			refused(schedules.Delete(ctx, "a"))
			has(second)

			Must(tenant.Activate(ctx, "app", 1))
			has("app/a @every 24h true, app/b @daily false, /own @yearly false")
			if err := tenant.DeletePlugin(ctx, "app"); err != nil {
				t.Fatal(err)
			}
			has("/own @yearly false")
		})
	}
}

func TestGuestsSetSchedules(t *testing.T) {
	tenant := Start(t, host.Config{}).NewTenant(t)
	tenant.Install("app", listener(t), doesJobs)
	want := "12-31 15:00 true -1 map[a:b] <nil>\ntrue <nil>\nfalse <nil>\ntrue <nil>\nlater <nil>\ntrue <nil>\ntrue\n<nil>\n"
	if got := tenant.Run(queue.EnqueueRequest{Queue: "do", Kind: "schedules"}); string(got.Result) != want {
		t.Fatalf("got %q, %s", got.Result, got.Error)
	}
	var id string
	Eventually(t, "the one-off to fire", func() bool {
		id = Must(tenant.Schedule().Status(t.Context(), "once")).LastJob
		return id != ""
	})
	if got := tenant.Finished("do", id).Result; string(got) != "once 2020 true hi\n" {
		t.Errorf("got %q", got)
	}
}

package control_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/schedule"
	"github.com/kilnhost/kiln/primitives/stream"
)

func TestScheduleLagIsTheLongestWaitOfAScheduleThatIsNotPaused(t *testing.T) {
	onEveryStore(t, func(t *testing.T, _ *control.Plane, backend *primitives.Backend) {
		ctx, store, schedules := t.Context(), backend.Store().(control.SurveyStore), backend.Tenant("t").Schedule()
		set := func(name string, ago time.Duration) {
			must(schedules.Set(ctx, schedule.Definition{Name: name, At: time.Now().Add(-ago), Queue: "q"}))
		}
		set("coming", -time.Hour)
		if lag := must(store.ScheduleLag(ctx)); lag != 0 {
			t.Errorf("with nothing due, the lag is %s", lag)
		}
		set("late", time.Hour)
		set("later", 5*time.Hour)
		set("paused", 9*time.Hour)
		must(schedules.Pause(ctx, "paused"))
		if lag := must(store.ScheduleLag(ctx)); lag.Round(time.Hour) != 5*time.Hour {
			t.Errorf("the lag is %s", lag)
		}
	})
}

func TestStreamsWithGroupsAreListedInPages(t *testing.T) {
	onEveryStore(t, func(t *testing.T, _ *control.Plane, backend *primitives.Backend) {
		ctx, store := t.Context(), backend.Store().(control.SurveyStore)
		for _, tenant := range []string{"b", "a"} {
			streams := backend.Tenant(tenant).Stream()
			for _, name := range []string{"y", "x", "unread"} {
				must(streams.Create(ctx, stream.CreateRequest{Stream: name}))
				if name != "unread" {
					must(streams.CreateGroup(ctx, stream.CreateGroupRequest{GroupName: stream.GroupName{Stream: name, Group: "g"}}))
				}
			}
		}
		first := must(store.GroupedStreams(ctx, control.StreamName{}, 3))
		if got := fmt.Sprint(first, must(store.GroupedStreams(ctx, first[2], 3))); got != "[{a x} {a y} {b x}] [{b y}]" {
			t.Errorf("got %s", got)
		}
	})
}

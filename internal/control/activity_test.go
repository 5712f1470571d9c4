package control_test

import (
	"errors"
	"testing"
	"time"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/wire"
	"github.com/kilnhost/kiln/tenants"
)

func near(got, want time.Duration) bool { return (got - want).Abs() <= want/8+time.Microsecond }

func TestAPercentileIsWithinAnEighth(t *testing.T) {
	for took := time.Duration(1); took < 12*time.Hour; took += took/7 + 1 {
		var seen, merged control.Latency
		seen.Observe(took)
		if merged.Merge(seen.Encode()); !near(merged.Percentile(50), took) {
			t.Fatalf("%s became %s", took, merged.Percentile(50))
		}
	}
}

func TestActivityAddsUpAcrossHosts(t *testing.T) {
	testenv.Stores(t, func(t *testing.T, url string) {
		ctx, now := t.Context(), time.Now().UTC().Truncate(time.Minute).Add(30*time.Second)
		backend := hosttest.Must(primitives.Open(ctx, primitives.Config{Store: url}))
		defer backend.Close()
		plane := control.New(backend.Store().(control.Store))
		report := func(host int64, tenant string, ago time.Duration, calls int64, took time.Duration, backlog *int64) {
			var latency control.Latency
			for range calls {
				latency.Observe(took)
			}
			bucket := control.Bucket{Tenant: tenant, At: now.Add(-ago), Calls: calls, Failures: calls / 10, Backlog: backlog, Latency: latency.Encode()}
			hosttest.Must(plane.ReportUsage(ctx, control.UsageReport{Reporter: host, Serial: 1, Activity: []control.Bucket{bucket}}, now))
		}
		for _, soFar := range []int64{40, 90, 90, 40} {
			report(1, "a", 0, soFar, time.Millisecond, new(int64(7)))
		}
		report(2, "a", 10*time.Second, 10, time.Second, new(int64(9)))
		report(2, "a", time.Minute, 1, time.Second, nil)
		report(2, "a", 61*time.Minute, 1000, time.Second, nil)
		report(2, "b", 0, 1000, time.Second, nil)

		query := tenants.ActivityQuery{Window: wire.Duration(time.Hour), Step: wire.Duration(time.Minute)}
		got := hosttest.Must(plane.Activity(ctx, "a", query, now))
		if len(got.Intervals) != 60 || got.Total.Calls != 101 || got.Intervals[58].Calls != 1 || got.Intervals[58].Backlog != nil {
			t.Fatalf("got %+v", got)
		}
		if last := got.Intervals[59]; last.Calls != 100 || last.Failures != 10 || *last.Backlog != 9 ||
			!near(last.P50.Std(), time.Millisecond) || !near(last.P95.Std(), time.Second) || !last.Start.Equal(now.Truncate(time.Minute)) {
			t.Errorf("the last minute is %+v", last)
		}
		if pruned := hosttest.Must(plane.PruneActivity(ctx, now)); pruned != 1 {
			t.Errorf("%d buckets were pruned", pruned)
		}
		for query, code := range map[tenants.ActivityQuery]fault.Code{
			{Window: wire.Duration(2 * time.Hour)}: fault.Limit, {Window: -1}: fault.Invalid,
			{Step: wire.Duration(15 * time.Second)}: fault.Invalid, {Step: wire.Duration(-time.Minute)}: fault.Invalid,
		} {
			if _, err := plane.Activity(ctx, "a", query, now); !errors.Is(err, code) {
				t.Errorf("%+v: %v", query, err)
			}
		}
	})
}

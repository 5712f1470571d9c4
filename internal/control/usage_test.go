package control_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/tenants"
)

func TestARepeatedReportCountsOnceAndUsageIsPaged(t *testing.T) {
	testenv.Stores(t, func(t *testing.T, url string) {
		ctx, hour := t.Context(), time.Now().UTC().Truncate(time.Hour)
		backend := hosttest.Must(primitives.Open(ctx, primitives.Config{Store: url}))
		defer backend.Close()
		plane := control.New(backend.Store().(control.Store))
		rows := []tenants.Usage{{Tenant: "b", Hour: hour, Calls: 1}}
		for i := range 1200 {
			rows = append(rows, tenants.Usage{Tenant: "a", Hour: hour.Add(-time.Duration(i%2) * time.Hour), Plugin: fmt.Sprint("p", i), Calls: 1, CPU: 1})
		}
		var totals []tenants.Usage
		for _, serial := range []int64{1, 1, 2, 1} {
			totals = hosttest.Must(plane.ReportUsage(ctx, control.UsageReport{Reporter: 7, Serial: serial, Rows: rows}, hour))
		}
		if len(totals) != 2 || totals[0].CPU+totals[1].CPU != 1200 {
			t.Errorf("the hour's totals are %+v", totals)
		}
		for tenant, want := range map[string]int64{"a": 2400, "": 2402} {
			var calls int64
			for query := (tenants.UsageQuery{}); calls == 0 || query.Cursor != ""; {
				page := hosttest.Must(plane.Usage(ctx, tenant, query))
				for _, row := range page.Rows {
					calls += row.Calls
				}
				if query.Cursor = page.Cursor; page.Cursor != "" {
					if _, err := plane.Usage(ctx, "b", query); err == nil {
						t.Error("another tenant could use the cursor")
					}
				}
			}
			if calls != want {
				t.Errorf("tenant %q has %d calls, want %d", tenant, calls, want)
			}
		}
	})
}

package worker

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/host/internal/worker/dispatch"
)

func TestOnlyWorkThatWaitsWhileNothingFinishesIsAStall(t *testing.T) {
	for name, c := range map[string]struct {
		backlog  dispatch.Backlog
		finishes bool
		want     time.Duration
	}{
		"idle":                     {},
		"long jobs":                {backlog: dispatch.Backlog{Running: 5}},
		"busy":                     {backlog: dispatch.Backlog{Queues: 5, Running: 5}, finishes: true},
		"claims that fail":         {backlog: dispatch.Backlog{Queues: 1}, want: time.Minute},
		"outcomes that are unsent": {backlog: dispatch.Backlog{Unsettled: 1}, want: time.Minute},
	} {
		p := progress{obstacle: errors.New("the store is away"), obstructed: "acme"}
		for second := range 61 {
			if c.finishes {
				p.finished++
			}
			p.check(time.Unix(int64(second+1), 0), func() dispatch.Backlog { return c.backlog })
		}
		if p.stall.Length != c.want || c.want > 0 && !strings.Contains(p.stall.Detail, `"acme": the store is away`) {
			t.Errorf("%s: got %+v", name, p.stall)
		}
	}
}

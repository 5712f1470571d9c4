package relay

import (
	"testing"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/outbox"
)

func TestAnIdleOutboxIsSeldomPolled(t *testing.T) {
	for what, c := range map[string]struct {
		source      string
		round       outbox.Round
		err         error
		least, most int
	}{
		"a file":             {round: outbox.Round{HasTable: true}, least: 1, most: 1},
		"a tenant's own":     {round: outbox.Round{HasTable: true, Shared: true}, least: 120, most: 130},
		"an application":     {source: "shop", round: outbox.Round{HasTable: true, Shared: true}, least: 1800, most: 1810},
		"one that is down":   {source: "shop", err: fault.New(fault.Unavailable, "down"), least: 120, most: 130},
		"one since detached": {source: "shop", err: fault.New(fault.NotFound, "gone"), least: 1, most: 1},
	} {
		name, table, start, polls, logged := driver.DatabaseName{Tenant: "a", Source: c.source}, timetable{}, time.Now(), 0, 0
		table.hint(name, true, start)
		for now := start; now.Sub(start) < time.Hour; {
			due, wait := table.start(now, 1)
			if len(due) == 0 {
				now = now.Add(wait)
			} else if polls++; table.finish(name, c.round, c.err, now) {
				logged++
			}
		}
		if polls < c.least || polls > c.most || logged > 1 {
			t.Errorf("%s: %d polls and %d log lines in an hour", what, polls, logged)
		}
	}
}

func TestAWriteDuringARoundIsNotMissed(t *testing.T) {
	name, table, now := driver.DatabaseName{Tenant: "a"}, timetable{}, time.Now()
	table.hint(name, true, now)
	table.start(now, 1)
	table.hint(name, true, now)
	if due, _ := table.start(now, 2); len(due) != 0 {
		t.Error("two rounds at once")
	}
	table.finish(name, outbox.Round{HasTable: true}, nil, now)
	if due, _ := table.start(now, 1); len(due) != 1 {
		t.Error("no second round")
	}
}

package relay

import (
	"testing"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/outbox"
)

var (
	start   = time.Unix(1e9, 0)
	errDown = fault.New(fault.Unavailable, "down")
)

func TestAnIdleOutboxIsSeldomPolled(t *testing.T) {
	shared := result{Round: outbox.Round{HasTable: true, Shared: true}}
	for what, c := range map[string]struct {
		isSource    bool
		polled      census
		result      result
		least, most int
	}{
		"a file":                     {result: result{Round: outbox.Round{HasTable: true}}, least: 1, most: 1},
		"a tenant's own":             {result: shared, least: 120, most: 130},
		"one of 10,000 tenants' own": {result: shared, polled: census{own: 10_000}, least: 15, most: 17},
		"an application":             {isSource: true, result: shared, least: 1800, most: 1810},
		"one of 10,000 applications": {isSource: true, result: shared, polled: census{sources: 10_000}, least: 17, most: 21},
		"one that is down":           {isSource: true, result: result{err: errDown}, least: 120, most: 130},
		"one since detached":         {isSource: true, result: result{err: fault.New(fault.NotFound, "gone")}, least: 1, most: 1},
	} {
		p, polls := pace{isSource: c.isSource}, 0
		for now, again := start, true; again && now.Sub(start) < time.Hour; polls++ {
			var wait time.Duration
			wait, again = p.finished(c.result, c.polled, now)
			now = now.Add(wait)
		}
		if polls < c.least || polls > c.most {
			t.Errorf("%s: %d polls in an hour", what, polls)
		}
	}
}

func TestADestinationThatIsDownIsPassedOverAndTriedAgain(t *testing.T) {
	var p pace
	redis := []outbox.Destination{{Target: outbox.Stream, Name: "in-redis"}}
	now, tries := start, 0
	for now.Sub(start) < time.Hour {
		r := result{Round: outbox.Round{HasTable: true}, skipped: p.skip(now)}
		if len(r.skipped) == 0 {
			r.down, r.err = redis, errDown
			tries++
		}
		wait, again := p.finished(r, census{}, now)
		if !again || !p.failing() || len(r.down) > 0 && (wait != 0 || len(p.skip(now)) != 1) {
			t.Fatalf("after %+v the next round is in %s, and the pace is %+v", r, wait, p)
		}
		now = now.Add(wait)
	}
	if tries < 120 || tries > 130 {
		t.Errorf("%d tries in an hour", tries)
	}
	if wait := p.hinted(true); wait != 0 {
		t.Errorf("a row for another destination would wait %s", wait)
	}
	if _, again := p.finished(result{Round: outbox.Round{HasTable: true}}, census{}, p.retryAt); again || p.failing() {
		t.Errorf("once the destination is back, the pace is %+v", p)
	}
}

package relay

import (
	"errors"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/outbox"
)

// An idle outbox is polled less and less often, from shortestWait up to a longest wait.
const (
	shortestWait = 100 * time.Millisecond
	// sourceWait is for an outside application, whose writes only polling can find.
	sourceWait = 2 * time.Second
	// ownWait is for a tenant's own database, whose writes come with a hint unless their host dies.
	ownWait = 30 * time.Second
	// unlikelyWait follows a write that did not name the outbox.
	unlikelyWait = time.Second
	never        = time.Hour
)

// timetable says when to look at each outbox. One that only this process can write to leaves it when idle.
type timetable map[driver.DatabaseName]*entry

type entry struct {
	// due is zero while a round runs, until a hint comes.
	due              time.Time
	wait             time.Duration
	running, failing bool
}

func (e *entry) by(at time.Time) {
	if e.due.IsZero() || at.Before(e.due) {
		e.due = at
	}
}

func (t timetable) hint(name driver.DatabaseName, likely bool, now time.Time) {
	e := t[name]
	if e == nil {
		e = &entry{}
		t[name] = e
	}
	if likely && !e.failing {
		e.wait = 0
		e.by(now)
	} else {
		e.by(now.Add(unlikelyWait))
	}
}

// start returns the outboxes to relay now, the longest due first, and how long until the next is due.
func (t timetable) start(now time.Time, room int) (due []driver.DatabaseName, wait time.Duration) {
	wait = never
	for name, e := range t {
		switch {
		case e.running:
			room--
		case e.due.After(now):
			wait = min(wait, e.due.Sub(now))
		default:
			due = append(due, name)
		}
	}
	slices.SortFunc(due, func(a, b driver.DatabaseName) int { return t[a].due.Compare(t[b].due) })
	due = due[:min(len(due), room)]
	for _, name := range due {
		t[name].running, t[name].due = true, time.Time{}
	}
	return due, wait
}

// postpone ends a round that did not look.
func (t timetable) postpone(name driver.DatabaseName, now time.Time) {
	t[name].running = false
	t[name].by(now.Add(unlikelyWait))
}

// finish sets the next look, and reports whether the outbox has just begun or ceased to fail.
func (t timetable) finish(name driver.DatabaseName, round outbox.Round, err error, now time.Time) (turned bool) {
	e, longest := t[name], ownWait
	if name.Source != "" && err == nil {
		longest = sourceWait
	}
	gone := errors.Is(err, fault.NotFound) || errors.Is(err, fault.NotConfigured)
	turned = !gone && e.failing != (err != nil)
	e.running, e.failing = false, !gone && err != nil
	switch {
	case round.Relayed+round.Failed > 0:
		e.wait = 0
	case gone || (err == nil && !round.Shared):
		if e.due.IsZero() {
			delete(t, name)
		}
		return turned
	case err == nil && !round.HasTable:
		e.wait = longest
	default:
		e.wait = min(max(2*e.wait, shortestWait), longest)
	}
	e.by(now.Add(e.wait))
	return turned
}

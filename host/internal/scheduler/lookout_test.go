package scheduler

import (
	"testing"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
)

func TestSchedulesThatStayOverdueAreReadAtABoundedRate(t *testing.T) {
	for _, overdue := range []int{0, 10_000, 1_000_000} {
		var l lookout
		start, read, fullLooks := time.Unix(1e9, 0), 0, 0
		for now := start; now.Sub(start) < 2*time.Hour; {
			since, agenda := l.since(), driver.ScheduleAgenda{Now: now}
			if since.IsZero() {
				agenda.Schedules = overdue
				fullLooks++
			} else if since.After(l.lookedAt) {
				t.Fatal("a look left a gap after the one before")
			}
			read += agenda.Schedules
			_, wait := l.looked(since, agenda)
			now = now.Add(wait)
		}
		if perSecond := read / 7200; perSecond > 600 || fullLooks < 3 {
			t.Errorf("with %d overdue: %d read a second, in %d full looks", overdue, perSecond, fullLooks)
		}
	}
}

func TestALookIsFullAfterAHintForAnyoneOrAClockThatWentBack(t *testing.T) {
	now := time.Unix(1e9, 0)
	for what, happen := range map[string]func(*lookout){
		"a hint":    (*lookout).lookInFull,
		"the clock": func(l *lookout) { l.looked(l.since(), driver.ScheduleAgenda{Now: now.Add(-time.Hour)}) },
	} {
		var l lookout
		l.looked(l.since(), driver.ScheduleAgenda{Now: now, Schedules: 10_000})
		before := l.since()
		happen(&l)
		if before.IsZero() || !l.since().IsZero() {
			t.Errorf("%s: since was %v, and is %v", what, before, l.since())
		}
	}
}

package scheduler

import (
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/schedule"
)

const (
	// overlap is how far a look reaches back before the last one, for commits that were then under way.
	overlap = time.Second
	// A full look reads every overdue schedule, and those of suspended tenants stay overdue. The next comes
	// after fullSpacing for each that it read, which bounds the share of the store's time that they take.
	fullSpacing = 2 * time.Millisecond
	// rest is the least time between looks, so that a flood of hints costs few queries, and restSpacing is
	// added for each schedule that a look read.
	rest, restSpacing = 10 * time.Millisecond, 5 * time.Microsecond
)

// lookout plans the looks for due schedules. Most read only what has come due since the last. A full one
// finds the rest: a schedule that was stored already overdue and whose hint was lost, or one that another
// host left. It has no clock of its own, and goes by the store's.
type lookout struct {
	lookedAt, fullAt time.Time
}

// since returns the instant after which the next look reads schedules, or zero for a full look.
func (l *lookout) since() time.Time {
	if !l.lookedAt.Before(l.fullAt) {
		return time.Time{}
	}
	return l.lookedAt.Add(-overlap)
}

// lookInFull makes the next look a full one.
func (l *lookout) lookInFull() { l.fullAt = time.Time{} }

// looked notes a look. The next should come after wait, and not before least even if there is a hint.
func (l *lookout) looked(since time.Time, agenda driver.ScheduleAgenda) (least, wait time.Duration) {
	switch {
	case agenda.Now.Before(l.lookedAt): // The store's clock was set back.
		l.lookInFull()
	case since.IsZero():
		l.fullAt = agenda.Now.Add(max(schedule.PollInterval, time.Duration(agenda.Schedules)*fullSpacing))
	}
	l.lookedAt = agenda.Now
	least = min(rest+time.Duration(agenda.Schedules)*restSpacing, schedule.PollInterval)
	if agenda.Next.IsZero() {
		return least, schedule.PollInterval
	}
	return least, min(agenda.Next.Sub(agenda.Now), schedule.PollInterval)
}

package cron

import (
	"slices"
	"sort"
	"time"
)

// horizon is how many years are searched. Februaries with five Fridays can be 40 years apart.
const horizon = 41

// lastYear is the last that RFC 3339 can write.
const lastYear = 9999

// Next returns the first occurrence after an instant, in UTC, or the zero time if there is none.
// "@every" counts its intervals from anchor, which nothing else looks at.
func (e *Expression) Next(anchor, after time.Time) time.Time {
	from := time.Unix(after.Unix()+1, 0).UTC()
	var next time.Time
	if every := int64(e.every / time.Second); every > 0 {
		intervals := (max(from.Unix()-anchor.Unix(), 0) + every - 1) / every
		next = time.Unix(anchor.Unix()+intervals*every, 0).UTC()
	} else {
		next = e.nextInZone(from)
	}
	if next.Year() > lastYear {
		return time.Time{}
	}
	return next
}

// Newest returns the newest occurrences from first, which is one, up to and including until: at most
// count of them, oldest first. Its cost does not grow with the number that it passes over.
func (e *Expression) Newest(first, until time.Time, count int) []time.Time {
	// since returns one more than count if there are that many.
	since := func(second int) (found []time.Time) {
		at := time.Unix(first.Unix()+int64(second)-1, 0)
		for len(found) <= count {
			if at = e.Next(first, at); at.IsZero() || at.After(until) {
				break
			}
			found = append(found, at)
		}
		return found
	}
	if all := since(0); len(all) <= count {
		return all
	}
	return since(sort.Search(int(until.Unix()-first.Unix())+1, func(second int) bool { return len(since(second)) <= count }))
}

// nextInZone walks the periods in which the zone's offset is constant.
func (e *Expression) nextInZone(from time.Time) time.Time {
	for giveUp := from.AddDate(horizon, 0, 0); from.Before(giveUp); {
		start, end := from.In(e.zone).ZoneBounds()
		offset := e.offset(from)
		clock := from.Add(offset)
		if e.fixed && !start.IsZero() {
			// Carry on from what the clocks showed as they changed. That takes in the times that they
			// skipped, and passes over those that they repeat.
			if left := start.UTC().Add(e.offset(start.Add(-time.Second))); from.Equal(start) || left.After(clock) {
				clock = left
			}
		}
		next := e.nextOnClock(clock).Add(-offset)
		if next.Before(from) {
			next = from
		}
		if end.IsZero() || next.Before(end) {
			return next
		}
		// Where a rule has taken over from the zone's table, Go ends a leap year's last period a day early.
		if !end.After(from) {
			if end = from.Add(time.Hour); next.Before(end) {
				return next
			}
		}
		from = end.UTC()
	}
	return time.Time{}
}

func (e *Expression) offset(at time.Time) time.Duration {
	_, seconds := at.In(e.zone).Zone()
	return time.Duration(seconds) * time.Second
}

// nextOnClock returns the first match at or after a reading of the clock, or the zero time. Readings
// are written as times in UTC.
func (e *Expression) nextOnClock(t time.Time) time.Time {
	for giveUp := t.Year() + horizon; t.Year() <= giveUp; {
		switch year, month, day := t.Date(); {
		case !e.month.has(int(month)):
			t = time.Date(year, month+1, 1, 0, 0, 0, 0, time.UTC)
		case !e.onDay(t):
			t = time.Date(year, month, day+1, 0, 0, 0, 0, time.UTC)
		case !e.hour.has(t.Hour()):
			t = t.Truncate(time.Hour).Add(time.Hour)
		case !e.minute.has(t.Minute()):
			t = t.Truncate(time.Minute).Add(time.Minute)
		case !e.second.has(t.Second()):
			t = t.Add(time.Second)
		default:
			return t
		}
	}
	return time.Time{}
}

func (e *Expression) onDay(date time.Time) bool {
	matches := func(rule dayRule) bool { return rule(date) }
	day := e.day.has(date.Day()) || slices.ContainsFunc(e.dayRules, matches)
	weekday := e.weekday.has(int(date.Weekday())) || slices.ContainsFunc(e.weekdayRules, matches)
	if e.eitherDay {
		return day || weekday
	}
	return day && weekday
}

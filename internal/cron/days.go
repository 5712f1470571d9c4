package cron

import (
	"strconv"
	"strings"
	"time"
)

// dayRule matches a day whose number depends on its month, such as the last Friday.
type dayRule func(date time.Time) bool

func daysInMonth(date time.Time) int {
	return time.Date(date.Year(), date.Month()+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// nearestWorkday returns the day from Monday to Friday that is nearest to a day of a date's month, and in that month.
func nearestWorkday(date time.Time, day int) int {
	switch date.AddDate(0, 0, day-date.Day()).Weekday() {
	case time.Saturday:
		if day == 1 {
			return 3
		}
		return day - 1
	case time.Sunday:
		if day == daysInMonth(date) {
			return day - 2
		}
		return day + 1
	default:
		return day
	}
}

// monthDayRule reads L, L-3, 15W or LW. It returns nil for any other item.
func (f field) monthDayRule(item string) (dayRule, error) {
	base, nearest := strings.CutSuffix(item, "w")
	var dayIn func(date time.Time) int
	switch {
	case base == "l":
		dayIn = daysInMonth
	case strings.HasPrefix(base, "l-"):
		back, err := strconv.Atoi(base[len("l-"):])
		if err != nil || back < 1 || back > 30 {
			return nil, invalid("the %s is %.20q; use L-1 to L-30", f.name, item)
		}
		dayIn = func(date time.Time) int { return daysInMonth(date) - back }
	case nearest:
		day, err := f.value(base)
		if err != nil {
			return nil, err
		}
		dayIn = func(time.Time) int { return day }
	default:
		return nil, nil
	}
	return func(date time.Time) bool {
		day := dayIn(date)
		if day < 1 || day > daysInMonth(date) {
			return false
		}
		if nearest {
			day = nearestWorkday(date, day)
		}
		return date.Day() == day
	}, nil
}

// weekdayRule reads 5L or 5#3. It returns nil for any other item.
func (f field) weekdayRule(item string) (dayRule, error) {
	base, last := strings.CutSuffix(item, "l")
	base, weekText, counted := strings.Cut(base, "#")
	if !last && !counted {
		return nil, nil
	}
	week, err := strconv.Atoi(weekText)
	if base == "" || counted && (last || err != nil || week < 1 || week > 5) {
		return nil, invalid("the %s is %.20q; write friL for the last Friday, or fri#1 to fri#5", f.name, item)
	}
	value, err := f.value(base)
	if err != nil {
		return nil, err
	}
	weekday := time.Weekday((value - f.low) % 7)
	return func(date time.Time) bool {
		if date.Weekday() != weekday {
			return false
		}
		if last {
			return date.Day()+7 > daysInMonth(date)
		}
		return (date.Day()+6)/7 == week
	}, nil
}

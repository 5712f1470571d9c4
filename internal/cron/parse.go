// Package cron reads cron expressions and finds their occurrences in a time zone.
package cron

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for machines without a zone database

	"github.com/kilnhost/kiln/primitives/fault"
)

const (
	// maxBytes bounds an expression.
	maxBytes = 1024
	maxEvery = 366 * 24 * time.Hour
)

// Expression is a parsed expression in its zone.
type Expression struct {
	// every is set for "@every", and the rest otherwise.
	every time.Duration

	second, minute, hour, day, month, weekday set
	// dayRules and weekdayRules match days beside those in day and weekday.
	dayRules, weekdayRules []dayRule
	// eitherDay says that both day fields are restricted, so that one of them is enough.
	eitherDay bool
	// fixed says that neither the minute nor the hour starts with a star. Such a time of day comes
	// once, whatever the clocks do.
	fixed bool
	zone  *time.Location
}

// set has a bit for each value of a field.
type set uint64

func (s set) has(value int) bool { return s&(1<<value) != 0 }

type field struct {
	name      string
	low, high int
	// names stand for the values from low up.
	names []string
}

var fields = [...]field{
	{"second", 0, 59, nil},
	{"minute", 0, 59, nil},
	{"hour", 0, 23, nil},
	{"day of the month", 1, 31, nil},
	{"month", 1, 12, strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")},
	{"day of the week", 0, 7, strings.Fields("sun mon tue wed thu fri sat")},
}

// Places in fields.
const dayField, weekdayField = 3, 5

// eventBridgeWeekday counts Sunday as 1.
var eventBridgeWeekday = field{"day of the week", 1, 7, fields[weekdayField].names}

var shorthands = map[string]string{
	"@yearly": "0 0 1 1 *", "@annually": "0 0 1 1 *", "@monthly": "0 0 1 * *", "@weekly": "0 0 * * 0",
	"@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@hourly": "0 * * * *",
}

// Parse reads an expression of five fields, or six with seconds first, or EventBridge's six, or a shorthand. The empty
// zone is UTC. It refuses an expression that matches no date.
func Parse(text, zone string) (*Expression, error) {
	if len(text) > maxBytes {
		return nil, fault.New(fault.Limit, "cron is %d bytes; the limit is %d", len(text), maxBytes)
	}
	location, err := loadZone(zone)
	if err != nil {
		return nil, err
	}
	e := &Expression{zone: location}
	if err := e.parse(strings.Fields(strings.ToLower(text))); err != nil {
		return nil, fault.New(fault.Invalid, "cron %.80q: %s", text, fault.From(err).Message)
	}
	return e, nil
}

func invalid(format string, args ...any) error { return fault.New(fault.Invalid, format, args...) }

func (e *Expression) parse(words []string) (err error) {
	switch text := strings.Join(words, " "); {
	case strings.HasPrefix(text, "@every"):
		e.every, err = time.ParseDuration(strings.TrimPrefix(text, "@every "))
		if err != nil || e.every < time.Second || e.every > maxEvery || e.every%time.Second != 0 {
			return invalid("@every takes whole seconds from 1s to %.0fh, as in \"@every 1h30m\"", maxEvery.Hours())
		}
		return nil
	case shorthands[text] != "":
		words = strings.Fields(shorthands[text])
	case strings.HasPrefix(text, "cron(") && strings.HasSuffix(text, ")"):
		words = strings.Fields(text[len("cron(") : len(text)-1])
	case strings.HasPrefix(text, "rate("):
		return invalid("write a rate as in \"@every 5m\"")
	case strings.HasPrefix(text, "@"):
		return invalid("the shorthands are @yearly, @monthly, @weekly, @daily, @hourly and @every")
	case strings.Contains(text, "tz="):
		return invalid("give the time zone as zone, apart from the expression")
	}
	weekday := fields[weekdayField]
	switch {
	case isEventBridge(words):
		if year := words[5]; year != "*" {
			return invalid("it has EventBridge's form, with the year %.20q; use * there, and at for a one-off", year)
		}
		words, weekday = slices.Insert(words[:5], 0, "0"), eventBridgeWeekday
	case len(words) == len(fields)-1:
		words = slices.Insert(words, 0, "0")
	case len(words) != len(fields):
		return invalid("it has %d fields; write minute, hour, day of the month, month and day of the week, with seconds before them if you need those", len(words))
	}
	for i, values := range []*set{0: &e.second, 1: &e.minute, 2: &e.hour, 4: &e.month} {
		if values == nil {
			continue
		}
		if *values, _, err = fields[i].parseList(words[i], nil); err != nil {
			return err
		}
	}
	if e.day, e.dayRules, err = fields[dayField].parseList(words[dayField], fields[dayField].monthDayRule); err != nil {
		return err
	}
	if e.weekday, e.weekdayRules, err = weekday.parseList(words[weekdayField], weekday.weekdayRule); err != nil {
		return err
	}
	e.weekday >>= weekday.low
	e.weekday |= e.weekday >> 7 // 7 is Sunday too.
	e.eitherDay = !isAny(words[dayField]) && !isAny(words[weekdayField])
	e.fixed = !isAny(words[1][:1]) && !isAny(words[2][:1])
	if e.nextOnClock(time.Unix(0, 0).UTC()).IsZero() {
		return invalid("it never matches, because none of its months has such a day")
	}
	return nil
}

func isAny(text string) bool { return text == "*" || text == "?" }

// isEventBridge recognises minute, hour, day of the month, month, day of the week and year. One of its days is always "?",
// which in the form with seconds would be the hour or the month.
func isEventBridge(words []string) bool {
	return len(words) == 6 && (words[2] == "?" || words[4] == "?")
}

// parseList reads a field. Rule, which may be nil, reads the items that are no plain values.
func (f field) parseList(text string, rule func(item string) (dayRule, error)) (values set, rules []dayRule, err error) {
	for item := range strings.SplitSeq(text, ",") {
		if rule != nil {
			found, err := rule(item)
			if err != nil {
				return 0, nil, err
			}
			if found != nil {
				rules = append(rules, found)
				continue
			}
		}
		more, err := f.parse(item)
		if err != nil {
			return 0, nil, err
		}
		values |= more
	}
	return values, rules, nil
}

// parse reads one item of a list: a star, a value or a range, with an optional step.
func (f field) parse(item string) (values set, err error) {
	span, stepText, stepped := strings.Cut(item, "/")
	step := 1
	if stepped {
		if step, err = strconv.Atoi(stepText); err != nil || step < 1 || step > f.high+1 {
			return 0, invalid("the %s has the step %.20q; use 1 to %d, or @every for a longer interval", f.name, stepText, f.high+1)
		}
	}
	first, last := f.low, f.high
	if !isAny(span) {
		from, to, ranged := strings.Cut(span, "-")
		if first, err = f.value(from); err != nil {
			return 0, err
		}
		switch {
		case ranged && to == "sun" && f.low == 0 && first > 0 && slices.Contains(f.names, to):
			// Sunday ends "fri-sun" as 7.
		case ranged:
			if last, err = f.value(to); err != nil {
				return 0, err
			}
		case !stepped:
			last = first
		}
	}
	if first > last {
		return 0, invalid("the %s has the range %.20q, which runs backwards; write two ranges", f.name, span)
	}
	for value := first; value <= last; value += step {
		values |= 1 << value
	}
	return values, nil
}

func (f field) value(text string) (int, error) {
	if at := slices.Index(f.names, text); at >= 0 {
		return f.low + at, nil
	}
	value, err := strconv.Atoi(text)
	if err == nil && value >= f.low && value <= f.high {
		return value, nil
	}
	names := ""
	if f.names != nil {
		names = ", or " + f.names[0] + " to " + f.names[len(f.names)-1]
	}
	return 0, invalid("the %s is %.20q; use %d to %d%s", f.name, text, f.low, f.high, names)
}

// zoneName keeps out what would load on one machine and not on the next, such as "localtime".
var zoneName = regexp.MustCompile(`^[A-Z][\w+-]{0,30}(/[A-Z][\w+-]{0,30}){0,2}$`)

// zones has those that have loaded, so the zone database bounds it.
var zones sync.Map

func loadZone(name string) (*time.Location, error) {
	if name == "" {
		return time.UTC, nil
	}
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	if name != "Local" && zoneName.MatchString(name) {
		if zone, err := time.LoadLocation(name); err == nil {
			zones.Store(name, zone)
			return zone, nil
		}
	}
	return nil, invalid("zone %.80q is unknown; use a name from the IANA database, such as Europe/Berlin or UTC", name)
}

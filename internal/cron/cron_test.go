package cron

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func instant(text string) time.Time {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		panic(err)
	}
	return t
}

func TestOccurrences(t *testing.T) {
	const la = "America/Los_Angeles"
	for _, c := range []struct{ name, cron, zone, from, want string }{
		{"a skipped time runs right after the jump", "0 2 * * *", la, "2025-03-08T12:00:00Z", "2025-03-09T10:00:00Z 2025-03-10T09:00:00Z"},
		{"several skipped times run once", "0,30 2,3 * * *", la, "2025-03-09T09:59:59Z", "2025-03-09T10:00:00Z 2025-03-09T10:30:00Z 2025-03-10T09:00:00Z"},
		{"a repeated time runs the first time", "30 1 * * *", la, "2025-11-01T12:00:00Z", "2025-11-02T08:30:00Z 2025-11-03T09:30:00Z"},
		{"even when asked during the repeat", "30 1 * * *", la, "2025-11-02T09:10:00Z", "2025-11-03T09:30:00Z"},
		{"hourly goes on through a repeat", "@hourly", la, "2025-11-02T07:30:00Z", "2025-11-02T08:00:00Z 2025-11-02T09:00:00Z 2025-11-02T10:00:00Z"},
		{"and through a jump", "30 * * * *", la, "2025-03-09T09:00:00Z", "2025-03-09T09:30:00Z 2025-03-09T10:30:00Z"},
		{"a skipped midnight", "@daily", "America/Santiago", "2025-09-06T12:00:00Z", "2025-09-07T04:00:00Z 2025-09-08T03:00:00Z"},
		{"a jump of half an hour", "15 2 * * *", "Australia/Lord_Howe", "2025-10-04T00:00:00Z", "2025-10-04T15:30:00Z 2025-10-05T15:15:00Z"},
		{"a skipped day", "0 12 * * *", "Pacific/Apia", "2011-12-29T23:00:00Z", "2011-12-30T10:00:00Z 2011-12-30T22:00:00Z"},
		{"the end of a distant leap year", "0 12 * * *", "Europe/Berlin", "2040-12-30T12:00:00Z", "2040-12-31T11:00:00Z 2041-01-01T11:00:00Z"},
		{"leap days", "0 0 29 feb *", "Europe/Berlin", "2096-03-01T00:00:00Z", "2104-02-28T23:00:00Z"},
		{"7 is Sunday", "0 0 * * 6-7", "", "2025-01-01T00:00:00Z", "2025-01-04T00:00:00Z 2025-01-05T00:00:00Z 2025-01-11T00:00:00Z"},
		{"Sunday ends a range", "0 0 * * SAT-Sun", "", "2025-01-01T00:00:00Z", "2025-01-04T00:00:00Z 2025-01-05T00:00:00Z 2025-01-11T00:00:00Z"},
		{"either day", "0 0 13 * fri", "", "2025-01-09T00:00:00Z", "2025-01-10T00:00:00Z 2025-01-13T00:00:00Z"},
		{"seconds and steps", " 10/25\t1-5/4 * * * ?\r\n", "", "2025-01-01T00:01:10.5Z", "2025-01-01T00:01:35Z 2025-01-01T00:05:10Z"},
		{"the last day", "0 0 L * *", "", "2024-01-31T12:00:00Z", "2024-02-29T00:00:00Z 2024-03-31T00:00:00Z 2024-04-30T00:00:00Z"},
		{"days before the last, in a list", "0 0 1,L-2 * *", "", "2025-02-02T00:00:00Z", "2025-02-26T00:00:00Z 2025-03-01T00:00:00Z"},
		{"the nearest workday", "0 0 15W * *", "", "2025-03-01T00:00:00Z", "2025-03-14T00:00:00Z 2025-04-15T00:00:00Z 2025-05-15T00:00:00Z 2025-06-16T00:00:00Z"},
		{"which stays in its month", "0 0 1W,LW * *", "", "2025-02-27T00:00:00Z", "2025-02-28T00:00:00Z 2025-03-03T00:00:00Z"},
		{"also at its end", "0 0 31W * *", "", "2025-08-01T00:00:00Z", "2025-08-29T00:00:00Z 2025-10-31T00:00:00Z"},
		{"the third Friday", "0 0 * * 5#3", "", "2025-01-01T00:00:00Z", "2025-01-17T00:00:00Z 2025-02-21T00:00:00Z"},
		{"the last Friday", "0 0 * * 5L", "", "2025-01-01T00:00:00Z", "2025-01-31T00:00:00Z 2025-02-28T00:00:00Z 2025-03-28T00:00:00Z"},
		{"a rare day", "0 0 * feb fri#5", la, "2009-01-01T00:00:00Z", "2036-02-29T08:00:00Z"},
		{"EventBridge's form", "0 9 * * ? *", "", "2025-01-01T00:00:00Z", "2025-01-01T09:00:00Z 2025-01-02T09:00:00Z"},
		{"whose Monday is 2", "cron(0 9 ? * 2-3 *)", "", "2025-01-01T00:00:00Z", "2025-01-06T09:00:00Z 2025-01-07T09:00:00Z 2025-01-13T09:00:00Z"},
		{"and whose Friday is 6", "0 9 ? * 6L,SUN#1 *", "", "2025-01-01T00:00:00Z", "2025-01-05T09:00:00Z 2025-01-31T09:00:00Z"},
		{"an interval", "@every 1h30m", la, "2025-03-09T09:17:00Z", "2025-03-09T10:47:00Z 2025-03-09T12:17:00Z"},
		{"the end of time", "@yearly", "", "9998-06-01T00:00:00Z", "9999-01-01T00:00:00Z 0001-01-01T00:00:00Z"},
	} {
		e, err := Parse(c.cron, c.zone)
		if err != nil {
			t.Fatal(err)
		}
		at := instant(c.from)
		for want := range strings.FieldsSeq(c.want) {
			if at = e.Next(instant(c.from), at); at.Format(time.RFC3339) != want {
				t.Errorf("%s: got %v, want %s", c.name, at, want)
			}
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"": "0 fields", "* * * *": "4 fields", "0 0 30 2 *": "never matches", "0 0 31 4,6 *": "never matches",
		"60 * * * *": `minute is "60"; use 0 to 59`, "* * * * 8": "sun to sat", "* * 0 * *": "1 to 31", "1,,2 * * * *": `minute is ""`,
		"*/0 * * * *": "step", "*/90 * * * *": "@every", "* 22-2 * * *": "backwards", "* * W * *": "day of the month", "* 1-sun * * *": "hour",
		"@reboot": "shorthands", "@every": "whole seconds", "@every 1500ms": "whole seconds", "@every -1h": "whole seconds",
		"* * * * L": "friL", "* * * * 5#6": "fri#5", "* * L-31 * *": "L-30", "0 9 * * ? 2030": "EventBridge", "rate(5 minutes)": "@every",
		"TZ=UTC": "zone", strings.Repeat("1,", 600): "limit is 1024",
	} {
		if _, err := Parse(text, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", text, err, want)
		}
	}
	for _, zone := range []string{"Mars/Olympus", "Local", "localtime", "Europe//Berlin", "../UTC", "+02:00", "Europe"} {
		if _, err := Parse("@daily", zone); err == nil || !strings.Contains(err.Error(), "IANA") {
			t.Errorf("%q: got %v", zone, err)
		}
	}
}

// The model watches the clock, as a cron daemon does. Every time and offset here is a multiple of its tick.
func TestNextAgreesWithWatchingTheClock(t *testing.T) {
	const tick = 5 * time.Minute
	rapid.Check(t, func(t *rapid.T) {
		pick := func(label string, from ...string) string { return rapid.SampledFrom(from).Draw(t, label) }
		text := fmt.Sprint(pick("minute", "0", "30", "15,45", "*/20"), " ", pick("hour", "0", "1", "2", "1-3", "23", "*", "*/2"), " * * *")
		e, err := Parse(text, pick("zone", "America/New_York", "Europe/Dublin", "Australia/Lord_Howe", "America/Santiago", "America/Havana"))
		if err != nil {
			t.Fatal(err)
		}
		_, change := time.Date(rapid.IntRange(2020, 2060).Draw(t, "year"), time.Month(rapid.IntRange(1, 9).Draw(t, "month")), 1, 0, 0, 0, 0, e.zone).ZoneBounds()
		// Some zone files have an entry that changes nothing at the last second of 32-bit time.
		start := change.UTC().Truncate(tick).Add(-30 * time.Hour)
		last, shown := start, start.Add(e.offset(start))
		for now := start.Add(tick); now.Sub(start) < 60*time.Hour; now = now.Add(tick) {
			clock := now.Add(e.offset(now))
			matches := func(at time.Time) bool { return e.minute.has(at.Minute()) && e.hour.has(at.Hour()) }
			runs := !e.fixed && matches(clock)
			for e.fixed && shown.Before(clock) {
				shown = shown.Add(tick)
				runs = runs || matches(shown)
			}
			if next := e.Next(start, now.Add(-time.Minute)); runs != next.Equal(now) || !next.Equal(e.Next(start, last)) {
				t.Fatalf("at %v runs is %v, but the next is %v", now, runs, next)
			}
			if runs {
				last = now
			}
		}
	})
}

func TestNewestPassesOverAnyBacklog(t *testing.T) {
	first, until := instant("2001-01-01T00:00:00Z"), instant("2025-12-01T00:00:00.5Z")
	for text, want := range map[string][]time.Time{
		"* * * * 1 *":  {instant("2025-01-31T23:59:58Z"), instant("2025-01-31T23:59:59Z")},
		"@every 1s":    {instant("2025-11-30T23:59:59Z"), instant("2025-12-01T00:00:00Z")},
		"0 0 1 1,12 *": {instant("2025-01-01T00:00:00Z"), instant("2025-12-01T00:00:00Z")},
	} {
		e, _ := Parse(text, "")
		if got := e.Newest(first, until, 2); !slices.Equal(got, want) {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

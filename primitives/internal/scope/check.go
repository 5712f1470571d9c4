package scope

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/wire"
)

// Each check names the field as JSON spells it. Use cmp.Or to keep the first refusal of several.

// Name checks a name or key that must be given.
func Name(field, name string, most int) error {
	if name == "" {
		return fault.New(fault.Invalid, "%s is empty", field)
	}
	return Text(field, name, most)
}

// Text checks a string that may be empty.
func Text(field, text string, most int) error {
	if err := Size(field, len(text), most); err != nil {
		return err
	}
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return fault.New(fault.Invalid, "%s must be UTF-8 without NUL; encode other bytes, as hex for example", field)
	}
	return nil
}

// Size checks a length in bytes.
func Size(field string, size, most int) error {
	if size > most {
		return fault.New(fault.Limit, "%s is %d bytes; the limit is %d", field, size, most)
	}
	return nil
}

// Count checks a number that cannot be negative.
func Count(field string, count, most int) error {
	switch {
	case count < 0:
		return fault.New(fault.Invalid, "%s is %d; it cannot be negative", field, count)
	case count > most:
		return fault.New(fault.Limit, "%s is %d; the limit is %d", field, count, most)
	}
	return nil
}

// Lifetime is [Duration] for how long something lasts, where zero stands for a default. A few nanoseconds are most
// likely a number of seconds that Go took as it was.
func Lifetime(field string, d wire.Duration, most time.Duration) error {
	if d > 0 && d.Std() < time.Millisecond {
		return fault.New(fault.Invalid, "%s is under a millisecond, which is too short to be meant; in Go, write seconds as 3600*time.Second", field)
	}
	return Duration(field, d, most)
}

// Duration checks a length of time that cannot be negative.
func Duration(field string, d wire.Duration, most time.Duration) error {
	switch {
	case d < 0:
		return fault.New(fault.Invalid, "%s is %s; it cannot be negative", field, d)
	case d.Std() > most:
		return fault.New(fault.Limit, "%s is %s; the limit is %s", field, d, most)
	}
	return nil
}

package transfer

import (
	"cmp"
	"strings"

	"github.com/kilnhost/kiln/primitives/fault"
)

// The bounds that the API sets, where no package names them.
const (
	maxCount = 1_000_000
	// maxNumber bounds a version or an offset, so that no archive can use up the numbers that come after.
	maxNumber = 1 << 52
	// maxTraceBytes bounds a W3C trace context, and maxReasonBytes a job's error or the reason for a pause.
	maxTraceBytes, maxReasonBytes = 8 << 10, 8 << 10
)

// Each check names the field as the archive spells it. A string from JSON is always UTF-8.

func text(field, value string, most int) error {
	if strings.Contains(value, "\x00") {
		return fault.New(fault.Invalid, "%s has a NUL", field)
	}
	return size(field, len(value), most)
}

func name(field, value string, most int) error {
	return cmp.Or(require(value != "", field+" is empty"), text(field, value, most))
}

func size(field string, size, most int) error {
	if size > most {
		return fault.New(fault.Limit, "%s is %d bytes; this host's limit is %d", field, size, most)
	}
	return nil
}

func within[N ~int | ~int64](field string, number, least, most N) error {
	if number < least || number > most {
		return fault.New(fault.Invalid, "%s is %d; it must be from %d to %d", field, number, least, most)
	}
	return nil
}

func require(holds bool, otherwise string) error {
	if !holds {
		return fault.New(fault.Invalid, "%s", otherwise)
	}
	return nil
}

func pairs(field string, values map[string]string, most int) (err error) {
	total := 0
	for key, value := range values {
		total += len(key) + len(value)
		err = cmp.Or(err, name(field, key, most), text(field, value, most))
	}
	return cmp.Or(size(field, total, most), err)
}

// tally returns a check that fails once it has been made more than most times.
func tally(what string, most int) func() error {
	count := 0
	return func() error {
		if count++; count > most {
			return fault.New(fault.Limit, "there are more than %d %s, which is this host's limit", most, what)
		}
		return nil
	}
}

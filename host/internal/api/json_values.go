package api

import (
	"io"

	"github.com/kilnhost/kiln/primitives/fault"
)

// maxValues bounds the values in a JSON body. Each costs hundreds of bytes and some microseconds to check, however
// short its text. The largest batch has a tenth as many.
const maxValues = 200_000

var errTooManyValues = fault.New(fault.Limit, "the request body has more than %d JSON values; send fewer items at once", maxValues)

// valueCounter counts about how many values a JSON text has as it is read, and fails once they are too many. The text
// need not be valid.
type valueCounter struct {
	source            io.Reader
	values            int
	inString, escaped bool
}

func (v *valueCounter) Read(p []byte) (int, error) {
	n, err := v.source.Read(p)
	for _, c := range p[:n] {
		switch {
		case v.escaped:
			v.escaped = false
		case c == '"':
			v.inString = !v.inString
		case v.inString:
			v.escaped = c == '\\'
		case c == ',' || c == '[' || c == '{':
			v.values++
		}
	}
	if v.values > maxValues {
		return 0, errTooManyValues
	}
	return n, err
}

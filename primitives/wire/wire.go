// Package wire holds the value types whose JSON form Kiln fixes. The primitives' request and result
// structs use them, because those structs are also the bodies of the HTTP API.
package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"
)

// Bytes is a value or payload. In JSON it is a string when it is valid UTF-8, and otherwise
// {"base64": "…"}. Both forms are accepted for any content.
type Bytes []byte

type encodedBytes struct {
	Base64 []byte `json:"base64"`
}

// MarshalJSON implements [json.Marshaler].
func (b Bytes) MarshalJSON() ([]byte, error) {
	if utf8.Valid(b) {
		return json.Marshal(string(b))
	}
	return json.Marshal(encodedBytes{b})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (b *Bytes) UnmarshalJSON(data []byte) error {
	if len(data) > 0 && data[0] == '{' {
		var encoded encodedBytes
		if err := json.Unmarshal(data, &encoded); err != nil {
			return err
		}
		if encoded.Base64 == nil {
			return errors.New(`bytes are a string or {"base64": "…"}; to store JSON, send it as a string`)
		}
		*b = encoded.Base64
		return nil
	}
	var text string
	if err := json.Unmarshal(data, &text); err != nil {
		return err
	}
	*b = Bytes(text)
	return nil
}

// Duration is a length of time, written in JSON and TOML as Go writes it: "250ms", "30s", "1h30m".
type Duration time.Duration

// Std returns d as a [time.Duration].
func (d Duration) Std() time.Duration { return time.Duration(d) }

func (d Duration) String() string { return d.Std().String() }

// MarshalText implements [encoding.TextMarshaler].
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil {
		return fmt.Errorf("%q is not a duration: write a number and a unit, such as \"500ms\", \"30s\" or, for a week, \"168h\"", text)
	}
	*d = Duration(parsed)
	return nil
}

package sqldb

import (
	"bytes"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Values is a row, or a statement's arguments. A value that is read is nil, bool, int64, float64, string,
// []byte or time.Time. An argument may be anything that database/sql takes.
//
// In JSON a number is an integer unless it has a fraction or an exponent. Bytes are {"base64": "…"}, a
// time is {"time": "2026-01-02T03:04:05Z"}, and a float that is not finite is {"float": "NaN"}.
type Values []any

type tagged struct {
	Base64 *[]byte    `json:"base64,omitempty"`
	Time   *time.Time `json:"time,omitempty"`
	Float  string     `json:"float,omitempty"`
}

// MarshalJSON implements [json.Marshaler].
func (v Values) MarshalJSON() ([]byte, error) {
	plain := make([]any, len(v))
	for i := range v {
		value, err := driver.DefaultParameterConverter.ConvertValue(v[i])
		if err != nil {
			return nil, err
		}
		switch plain[i] = value; value := value.(type) {
		case string:
			if !utf8.ValidString(value) {
				return nil, fmt.Errorf("value %d is a string that is not UTF-8; pass it as bytes", i+1)
			}
		case []byte:
			plain[i] = tagged{Base64: new(append([]byte{}, value...))}
		case time.Time:
			plain[i] = tagged{Time: &value}
		case float64:
			if text := strconv.FormatFloat(value, 'g', -1, 64); math.IsNaN(value) || math.IsInf(value, 0) {
				plain[i] = tagged{Float: text}
			} else if !strings.ContainsAny(text, ".e") {
				plain[i] = json.Number(text + ".0")
			} else {
				plain[i] = json.Number(text)
			}
		}
	}
	return json.Marshal(plain)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (v *Values) UnmarshalJSON(data []byte) (err error) {
	var items []json.RawMessage
	if err := json.Unmarshal(data, &items); err != nil {
		return err
	}
	*v = make(Values, len(items))
	for i, item := range items {
		if (*v)[i], err = parseValue(item); err != nil {
			return fmt.Errorf("value %d: %w", i+1, err)
		}
	}
	return nil
}

func parseValue(data []byte) (value any, err error) {
	switch first := data[0]; {
	case first == '{' || first == '[':
		var t tagged
		if err := json.Unmarshal(data, &t); err == nil && t.Base64 != nil {
			return *t.Base64, nil
		} else if err == nil && t.Time != nil {
			return t.Time.UTC(), nil
		} else if err == nil && t.Float != "" {
			return strconv.ParseFloat(t.Float, 64)
		}
		return nil, errors.New(`it must be null, a boolean, a number, a string, {"base64": "…"} or {"time": "…"}; send JSON as a string`)
	case (first == '-' || ('0' <= first && first <= '9')) && !bytes.ContainsAny(data, ".eE"):
		return strconv.ParseInt(string(data), 10, 64)
	}
	err = json.Unmarshal(data, &value)
	return value, err
}

package tenants

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"strings"

	"github.com/kilnhost/kiln/primitives/fault"
)

// Patch is a part of the JSON of [Settings], such as {"quota": {"plugins": 5}}. What it leaves out
// stays as it is. A list is replaced whole, and a null removes a domain.
type Patch map[string]any

// Apply returns s with the patch merged over it.
func (p Patch) Apply(s Settings) (merged Settings, err error) {
	if err := refuseNulls("", p); err != nil {
		return s, err
	}
	for _, layer := range []any{s, p} {
		text, err := json.Marshal(layer)
		if err == nil {
			decoder := json.NewDecoder(bytes.NewReader(text))
			decoder.DisallowUnknownFields()
			err = decoder.Decode(&merged)
		}
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return s, fault.New(fault.Invalid, "%.80s cannot be the %.40s that was given; /openapi.json has its type", wrong.Field, wrong.Value)
		} else if err != nil {
			return s, fault.New(fault.Invalid, "the settings cannot be read: %.200s", strings.TrimPrefix(err.Error(), "json: "))
		}
	}
	maps.DeleteFunc(merged.Domains, func(_, plugin string) bool { return plugin == "" })
	return merged, nil
}

// refuseNulls keeps a null, which decoding would pass over, from being taken for a change.
func refuseNulls(prefix string, object map[string]any) error {
	for key, value := range object {
		if prefix+key == "domains" {
			continue
		}
		if value == nil {
			return fault.New(fault.Invalid, "%.80s is null; 0 is no limit, and [] an empty list", prefix+key)
		}
		if inner, ok := value.(map[string]any); ok && prefix == "" {
			if err := refuseNulls(key+".", inner); err != nil {
				return err
			}
		}
	}
	return nil
}

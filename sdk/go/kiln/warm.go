package kiln

import (
	"bytes"
	"encoding/json"
	"reflect"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
)

// WarmJSON prepares encoding/json for the types of the given values before the snapshot is taken.
// encoding/json studies each type the first time that it meets it, and since every call starts from the
// snapshot, it would otherwise do so on every call. Call it in func init with the types that HTTP
// handlers encode and decode; those of [HandleJSON] are covered already.
func WarmJSON(values ...any) {
	for _, value := range values {
		if t := reflect.TypeOf(value); t != nil {
			guest.Warm(func() { warmType(t) })
		}
	}
}

// warmType encodes a nil pointer to t, and an empty list of t. That builds the encoders and field tables
// of everything that t contains, which decoding shares, and calls no method of any of it.
func warmType(t reflect.Type) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	// A type that JSON cannot hold is reported when a handler uses it.
	_, _ = json.Marshal(reflect.Zero(reflect.PointerTo(t)).Interface())
	_, _ = json.Marshal(reflect.Zero(reflect.SliceOf(t)).Interface())
}

func warmJSON() {
	var buffer bytes.Buffer
	var decoded any
	_ = json.NewEncoder(&buffer).Encode(map[string]any{
		"list": []any{1, int64(1), 1.5, true, "", nil}, "text": map[string]string{"": ""}, "names": []string{""},
	})
	_ = json.Unmarshal(buffer.Bytes(), &decoded)
	_ = json.NewDecoder(&buffer).Decode(&decoded)
}

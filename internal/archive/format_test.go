package archive

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// fields lists the JSON of a type, a line for each value.
func fields(path string, t reflect.Type) (lines []string) {
	switch {
	case t.Implements(reflect.TypeFor[json.Marshaler]()) || t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
	case t.Kind() == reflect.Slice:
		return fields(path+"[]", t.Elem())
	case t.Kind() == reflect.Struct:
		for field := range t.Fields() {
			name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			if options == "string" {
				name += "(quoted)"
			}
			lines = append(lines, fields(strings.TrimSuffix(path+"."+name, "."), field.Type)...)
		}
		return lines
	}
	return []string{path + " " + t.String() + "\n"}
}

func TestTheFormatChangesOnlyWithItsVersion(t *testing.T) {
	var lines []string
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		lines = append(lines, fields(kind, reflect.TypeOf(kinds[kind]))...)
	}
	want, err := os.ReadFile(fmt.Sprintf("testdata/format-%d.txt", Version))
	if got := strings.Join(lines, ""); err != nil || got != string(want) {
		t.Errorf("raise Version, go on reading the old one, and record the new (%v):\n%s", err, got)
	}
}

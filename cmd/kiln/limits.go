package main

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/wire"
)

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// setLimits applies settings such as kv.value-bytes=4MiB. The names follow from the fields of
// [primitives.Limits], so a new limit is a setting at once.
func setLimits(limits *primitives.Limits, settings []string) error {
	fields := map[string]reflect.Value{}
	for primitive, group := range reflect.ValueOf(limits).Elem().Fields() {
		for limit, value := range group.Fields() {
			fields[strings.ToLower(primitive.Name+"."+wordStart.ReplaceAllString(limit.Name, "$1-$2"))] = value
		}
	}
	for _, setting := range settings {
		name, text, _ := strings.Cut(setting, "=")
		field, ok := fields[name]
		if !ok {
			return fmt.Errorf("--limit %q is not NAME=VALUE with one of these names:\n  %s", setting, strings.Join(slices.Sorted(maps.Keys(fields)), "\n  "))
		}
		value, err := parseLimit(name, field.Type(), text)
		if err != nil {
			return fmt.Errorf("--limit %s: %w", name, err)
		}
		field.SetInt(value)
	}
	return nil
}

func parseLimit(name string, kind reflect.Type, text string) (int64, error) {
	switch {
	case kind == reflect.TypeFor[time.Duration]():
		var d wire.Duration
		err := d.UnmarshalText([]byte(text))
		return int64(d), err
	case strings.HasSuffix(name, "bytes"):
		var size plugins.Size
		err := size.UnmarshalText([]byte(text))
		return int64(size), err
	default:
		return strconv.ParseInt(text, 10, 32)
	}
}

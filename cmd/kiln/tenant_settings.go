package main

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/wire"
	"github.com/kilnhost/kiln/tenants"
)

// tenantSetting is a value with the key under which `kiln tenant show` prints it and `set` takes it.
type tenantSetting struct {
	key   string
	value any
}

// tenantSettings follows the fields of [tenants.Settings], so a new quota is a key at once.
func tenantSettings(s tenants.Settings) []tenantSetting {
	all := []tenantSetting{{"weight", int64(s.Weight)}}
	for _, group := range []tenantSetting{{"quota.", s.Quota}, {"policy.", s.Policy}} {
		for field, value := range reflect.ValueOf(group.value).Fields() {
			setting := tenantSetting{group.key + field.Tag.Get("json"), value.Interface()}
			if strings.Contains(setting.key, "bytes") {
				setting.value = plugins.Size(value.Int())
			}
			all = append(all, setting)
		}
	}
	for _, domain := range slices.Sorted(maps.Keys(s.Domains)) {
		all = append(all, tenantSetting{"domains." + domain, s.Domains[domain]})
	}
	return all
}

func (s tenantSetting) String() string {
	if list, ok := s.value.([]string); ok {
		return either(len(list) == 0, "none", strings.Join(list, ","))
	}
	if strings.HasPrefix(s.key, "quota.") && reflect.ValueOf(s.value).IsZero() {
		return "unlimited"
	}
	return fmt.Sprint(s.value)
}

// parse reads what String writes.
func (s tenantSetting) parse(text string) (any, error) {
	if text == "unlimited" && strings.HasPrefix(s.key, "quota.") {
		text = "0"
	}
	switch value := s.value.(type) {
	case []string:
		return append([]string{}, strings.FieldsFunc(either(text == "none", "", text), func(r rune) bool { return r == ',' || r == ' ' })...), nil
	case wire.Duration:
		err := value.UnmarshalText([]byte(text))
		return value, err
	case plugins.Size:
		err := value.UnmarshalText([]byte(text))
		return int64(value), err
	}
	n, err := strconv.ParseInt(text, 10, 54) // JSON holds no more exactly.
	if err != nil {
		return nil, fmt.Errorf("%q is not a whole number that fits", text)
	}
	return n, nil
}

// parsePatch reads arguments such as quota.stored_bytes=10GiB.
func parsePatch(args []string) (tenants.Patch, error) {
	known, patch := tenantSettings(tenants.Settings{}), tenants.Patch{}
	for _, arg := range args {
		key, text, assigns := strings.Cut(arg, "=")
		group, name, nested := strings.Cut(key, ".")
		var value any
		var err error
		switch i := slices.IndexFunc(known, func(s tenantSetting) bool { return s.key == key }); {
		case assigns && group == "domains" && nested:
			name, value = strings.ToLower(name), text
		case assigns && i >= 0:
			if value, err = known[i].parse(text); err != nil {
				return nil, fmt.Errorf("%s: %w", key, err)
			}
		default:
			var keys strings.Builder
			for _, setting := range known {
				keys.WriteString("\n  " + setting.key)
			}
			return nil, fmt.Errorf("%q is not KEY=VALUE with one of these keys:%s\n  domains.HOST", arg, &keys)
		}
		if !nested {
			patch[key] = value
		} else if inner, ok := patch[group].(map[string]any); ok {
			inner[name] = value
		} else {
			patch[group] = map[string]any{name: value}
		}
	}
	return patch, nil
}

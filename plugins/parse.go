package plugins

import (
	"bytes"
	"cmp"
	"errors"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kilnhost/kiln/internal/tomltext"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/wire"
)

// MaxManifestBytes bounds a kiln.toml.
const MaxManifestBytes = 64 << 10

// ParseManifest reads a kiln.toml, fills in its defaults and checks it. Unknown keys are refused.
func ParseManifest(data []byte) (*Manifest, error) {
	if len(data) > MaxManifestBytes {
		return nil, fault.New(fault.Limit, "%s is larger than %s", ManifestName, Size(MaxManifestBytes))
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return nil, fault.New(fault.Invalid, "%s is not UTF-8 text; save it as UTF-8", ManifestName)
	}
	var m Manifest
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&m); err != nil {
		return nil, describeDecodeError(err, text)
	}
	m.Limits.Memory = cmp.Or(m.Limits.Memory, DefaultMemory)
	m.Limits.Timeout = cmp.Or(m.Limits.Timeout, wire.Duration(DefaultTimeout))
	for i := range m.Jobs {
		job := &m.Jobs[i]
		job.Lease = cmp.Or(job.Lease, wire.Duration(DefaultLease))
		job.Timeout = cmp.Or(job.Timeout, m.Limits.Timeout)
	}
	for _, route := range m.HTTP {
		route.Verify.setDefaults()
	}
	for i := range m.Streams {
		m.Streams[i].setDefaults(&m)
	}
	m.buildIndexes()
	if err := m.check(); err != nil {
		return nil, err
	}
	return &m, nil
}

func describeDecodeError(err error, text []byte) error {
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := strict.Errors[0]
		line, _ := first.Position()
		return fault.New(fault.Invalid, "%s line %d: unknown key %q; the keys there are %s",
			ManifestName, line, strings.Join(first.Key(), "."), strings.Join(keysBeside(first.Key()), ", "))
	}
	if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decode.Position()
		if _, field := lookUp(decode.Key()); field != nil && strings.Contains(decode.Error(), "cannot") {
			return fault.New(fault.Invalid, "%s line %d: %s must be %s",
				ManifestName, line, strings.Join(decode.Key(), "."), shapeOf(field, decode.Key()))
		}
		return fault.New(fault.Invalid, "%s line %d: %s", ManifestName, line, tomltext.Explain(decode, text))
	}
	return fault.New(fault.Invalid, "%s: %s", ManifestName, strings.TrimPrefix(err.Error(), "toml: "))
}

// lookUp follows a key through the manifest's structs. It returns the last table that it reached,
// and the type of the key's value, which is nil when the key is unknown.
func lookUp(key toml.Key) (table, value reflect.Type) {
	table = reflect.TypeFor[Manifest]()
	for _, part := range key {
		value = nil
		for field := range table.Fields() {
			if field.IsExported() && field.Tag.Get("toml") == part {
				value = field.Type
			}
		}
		if value == nil {
			return table, nil
		}
		inner := value
		if inner.Kind() == reflect.Slice || inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		if inner.Kind() == reflect.Struct {
			table = inner
		}
	}
	return table, value
}

func keysBeside(key toml.Key) []string {
	table, _ := lookUp(key)
	var keys []string
	for field := range table.Fields() {
		if field.IsExported() {
			keys = append(keys, field.Tag.Get("toml"))
		}
	}
	return keys
}

// shapeOf says, in a manifest author's words, how a value of type t is written.
func shapeOf(t reflect.Type, key toml.Key) string {
	switch {
	case t == reflect.TypeFor[Size]():
		return `a size in quotes, such as "64MiB"`
	case t == reflect.TypeFor[wire.Duration]():
		return `a duration in quotes, such as "30s"`
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Struct:
		return "written with double brackets: [[" + strings.Join(key, ".") + "]]"
	case t.Kind() == reflect.Slice:
		return `a list, such as ["a", "b"]`
	case t.Kind() == reflect.String:
		return "text in quotes"
	case t.Kind() == reflect.Bool:
		return "true or false, without quotes"
	case t.Kind() == reflect.Float64:
		return "a number, without quotes"
	case t.Kind() == reflect.Int:
		return "a whole number, without quotes"
	default:
		return "a table"
	}
}

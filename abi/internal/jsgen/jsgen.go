// Package jsgen is the generator's JavaScript back end. It writes the tables from which the engine's C
// code converts values, and the SDK's raw layer, which gives the same functions their TypeScript types.
package jsgen

import (
	"fmt"
	"strings"

	"github.com/kilnhost/kiln/abi/internal/wit"
)

const header = "// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.\n"

// code is source text in the making.
type code struct{ strings.Builder }

func (c *code) line(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

func pascal(name string) string {
	var joined strings.Builder
	for word := range strings.SplitSeq(name, "-") {
		joined.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return joined.String()
}

func camel(name string) string { return name[:1] + pascal(name)[1:] }

// form is how a type looks in JavaScript: its Kind in engine.h, and its TypeScript type unless that is
// made from its parts.
type form struct{ kind, script string }

var forms = map[wit.Kind]form{
	wit.Bool: {"BOOLEAN", "boolean"}, wit.String: {"STRING", "string"}, wit.F32: {"FLOAT", "number"}, wit.F64: {"FLOAT", "number"},
	wit.U8: {"UNSIGNED", "number"}, wit.U16: {"UNSIGNED", "number"}, wit.U32: {"UNSIGNED", "number"}, wit.U64: {"UNSIGNED", "number"},
	wit.S8: {"SIGNED", "number"}, wit.S16: {"SIGNED", "number"}, wit.S32: {"SIGNED", "number"}, wit.S64: {"SIGNED", "number"},
	wit.List: {kind: "LIST"}, wit.Record: {kind: "RECORD"}, wit.Enum: {kind: "ENUM"}, wit.Option: {kind: "OPTION"},
	wit.Variant: {kind: "VARIANT"}, wit.Result: {kind: "VARIANT"},
}

// nativeForms are for the aliases that JavaScript has a better type for.
var nativeForms = map[string]form{
	"duration": {"DURATION", "number"}, "instant": {"INSTANT", "Date"}, "metadata": {"METADATA", "Record<string, string>"},
}

func formOf(t *wit.Type) form {
	if t.Kind == wit.Alias {
		if native, ok := nativeForms[t.Name]; ok {
			return native
		}
		return formOf(t.Elem)
	}
	if t.Kind == wit.List && t.Elem.Underlying().Kind == wit.U8 {
		return form{"BYTES", "Uint8Array<ArrayBuffer>"}
	}
	return forms[t.Kind]
}

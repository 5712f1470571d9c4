package jsgen

import (
	"fmt"
	"strings"

	"github.com/kilnhost/kiln/abi/internal/canon"
	"github.com/kilnhost/kiln/abi/internal/wit"
)

// Engine returns the engine's view of a world: its core imports and exports, and a table of their types.
// It has no doc comments, so that rewording one needs no new engine.
func Engine(_ *wit.Package, world *wit.World) (map[string][]byte, error) {
	e := &engine{names: map[string]string{}}
	e.line(header + "\n#include \"engine.h\"\n")
	var table code
	for _, i := range world.Imports {
		for _, f := range i.Funcs {
			table.line("\t{%s, call%s},", e.describe(f, canon.Import(f)), symbol(f))
			e.imported(f)
		}
	}
	for _, i := range world.Exports {
		for _, f := range i.Funcs {
			e.exported(f)
		}
	}
	e.line("Function imports[] = {\n%s\t{0},\n};", table.String())
	return map[string][]byte{"world_gen.c": []byte(e.String())}, nil
}

type engine struct {
	code
	// names has the variable for each type that has been written, by its definition.
	names map[string]string
}

func symbol(f *wit.Func) string { return pascal(f.Owner.Name) + pascal(f.Name) }

func (e *engine) describe(f *wit.Func, s canon.Signature) string {
	return fmt.Sprintf("%q, %q, %s, %s, %t, %t",
		camel(f.Owner.Name), camel(f.Name), e.typeOf(canon.ParamRecord(f)), e.typeOf(f.Result), s.ParamsInMemory, s.ResultInMemory)
}

// typeOf writes t's entry if it is new, and returns its address.
func (e *engine) typeOf(t *wit.Type) string {
	if t == nil {
		return "0"
	}
	kind, layout := formOf(t).kind, canon.LayoutOf(t)
	t = t.Underlying()
	var members strings.Builder
	for i, m := range t.Members {
		name, offset := m.Name, layout.Payload
		if t.Kind == wit.Record {
			name, offset = camel(name), layout.Offsets[i]
		}
		fmt.Fprintf(&members, "{%q, %s, %d}, ", name, e.typeOf(m.Type), offset)
	}
	definition := fmt.Sprintf("{%s, %d, %d, %d, %s, %d, (Member[]){%s{0}}}",
		kind, layout.Size, layout.Tag, len(canon.Flatten(t)), e.typeOf(t.Elem), len(t.Members), members.String())
	if e.names[definition] == "" {
		e.names[definition] = fmt.Sprint("t", len(e.names))
		e.line("static Type %s = %s;", e.names[definition], definition)
	}
	return "&" + e.names[definition]
}

func resultOf(s canon.Signature) canon.Core {
	if len(s.Results) == 0 {
		return "void"
	}
	return s.Results[0]
}

// joined formats each core value with its index.
func joined(format string, cores []canon.Core) string {
	parts := make([]string, len(cores))
	for i, core := range cores {
		parts[i] = fmt.Sprintf(format, core, i)
	}
	return strings.Join(parts, ", ")
}

func (e *engine) imported(f *wit.Func) {
	s := canon.Import(f)
	e.line("IMPORT(%q, %q) %s host%s(%s);", f.Owner.ID(), f.Name, resultOf(s), symbol(f), joined("%s p%d", s.Params))
	call := fmt.Sprintf("host%s(%s)", symbol(f), joined("flat[%[2]d].%[1]s", s.Params))
	if len(s.Results) > 0 {
		call = fmt.Sprintf("flat[0].%s = %s", resultOf(s), call)
	}
	e.line("static void call%s(Core *flat) { %s; }\n", symbol(f), call)
}

func (e *engine) exported(f *wit.Func) {
	s := canon.Export(f)
	description := e.describe(f, s)
	e.line("EXPORT(%q) %s serve%s(%s) {", canon.ExportName(f), resultOf(s), symbol(f), joined("%s p%d", s.Params))
	e.line("\tstatic Function f = {%s};", description)
	e.line("\tCore flat[MAX_FLAT] = {%s};", joined("{.%s = p%d}", s.Params))
	e.line("\tserve(&f, flat);")
	if len(s.Results) > 0 {
		e.line("\treturn flat[0].%s;", resultOf(s))
	}
	e.line("}\n")
}

// Package cgen writes the C SDK: the bindings, joined with the handwritten layer into one header and one
// source file. On wasm32 a C struct has the canonical ABI's layout, so values in memory need no conversion.
package cgen

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/kilnhost/kiln/abi/internal/canon"
	"github.com/kilnhost/kiln/abi/internal/source"
	"github.com/kilnhost/kiln/abi/internal/wit"
)

// The handwritten parts. Each has a line that the bindings replace.
var (
	//go:embed layer/kiln.h
	layerHeader string
	//go:embed layer/kiln.c
	layerSource string
)

const placeholder = "// BINDINGS\n"

// cores gives the C type of each core type.
var cores = map[canon.Core]string{canon.I32: "uint32_t", canon.I64: "uint64_t", canon.F32: "float", canon.F64: "double"}

type generator struct {
	header, code source.File
	declared     map[string]bool
}

// Guest returns the generated files by name.
func Guest(_ *wit.Package, world *wit.World) (map[string][]byte, error) {
	g := generator{declared: map[string]bool{}}
	write := func(interfaces []*wit.Interface, function func(*wit.Func)) {
		for _, i := range interfaces {
			g.header.Line("// ---- %s ----\n", i.ID())
			for _, f := range i.Funcs {
				function(f)
			}
		}
	}
	write(world.Imports, g.imported)
	write(world.Exports, g.exported)
	join := func(layer string, bindings *source.File) []byte {
		return []byte(source.Notice + "\n\n" + strings.Replace(layer, placeholder, bindings.String(), 1))
	}
	return map[string][]byte{"kiln.h": join(layerHeader, &g.header), "kiln.c": join(layerSource, &g.code)}, nil
}

func coreParameters(signature canon.Signature) string {
	var declared []string
	for n, core := range signature.Params {
		declared = append(declared, fmt.Sprintf("%s p%d", cores[core], n))
	}
	return strings.Join(declared, ", ")
}

// paramStruct returns a struct type with f's parameters as its fields.
func (g *generator) paramStruct(f *wit.Func) string {
	fields := ""
	for _, p := range f.Params {
		fields += fmt.Sprintf("%s %s; ", g.typeOf(p.Type), ident(p.Name))
	}
	return "struct { " + fields + "}"
}

func (g *generator) imported(f *wit.Func) {
	name, signature := source.Snake(f.Owner.Name, f.Name), canon.Import(f)
	var params, values, arguments []string
	for _, p := range f.Params {
		if p.Type.Underlying().Kind == wit.Record {
			params, values = append(params, fmt.Sprintf("const %s *%s", g.typeOf(p.Type), ident(p.Name))), append(values, "*"+ident(p.Name))
		} else {
			params, values = append(params, g.typeOf(p.Type)+" "+ident(p.Name)), append(values, ident(p.Name))
		}
	}
	ok, failure := f.Result.Members[0].Type, g.typeOf(f.Result.Members[1].Type)
	payload := ""
	if ok != nil {
		params, payload = append(params, g.typeOf(ok)+" *out"), g.typeOf(ok)+" ok; "
	}
	prototype := fmt.Sprintf("const %s *kiln_%s(%s)", failure, name, strings.Join(params, ", "))
	g.header.Doc(f.Doc)
	g.header.Line("%s;\n", prototype)

	c := &g.code
	c.Line("IMPORT(%q, %q) void kiln_import_%s(%s);\n", f.Owner.ID(), f.Name, name, coreParameters(signature))
	c.Line("%s {\nslot_t flat[%d] = {0};", prototype, len(signature.Params))
	if len(f.Params) > 0 {
		c.Line("%s params = {%s};", g.paramStruct(f), strings.Join(values, ", "))
	}
	if signature.ParamsInMemory {
		c.Line("flat[0].i32 = (uintptr_t)&params;")
	} else {
		g.move(canon.ParamRecord(f), "params", 0, lower)
	}
	c.Line("struct { bool failed; union { %s%s err; }; } returned;", payload, failure)
	for n, core := range signature.Params[:len(signature.Params)-1] {
		arguments = append(arguments, fmt.Sprintf("flat[%d].%s", n, core))
	}
	if len(arguments) == 0 {
		c.Line("(void)flat;")
	}
	c.Line("kiln_import_%s(%s);", name, strings.Join(append(arguments, "(uintptr_t)&returned"), ", "))
	c.Line("if (returned.failed) return keep(&returned.err, sizeof returned.err);")
	if ok != nil {
		c.Line("if (out) *out = returned.ok;")
	}
	c.Line("return NULL;\n}\n")
}

// exported writes an export that calls the layer's function that is named after it.
func (g *generator) exported(f *wit.Func) {
	name, signature, result := source.Snake(f.Owner.Name, f.Name), canon.Export(f), g.typeOf(f.Result)
	var slots, arguments []string
	for n, core := range signature.Params {
		slots = append(slots, fmt.Sprintf("{.%s = p%d}", core, n))
	}
	for _, p := range f.Params {
		arguments = append(arguments, "&params."+ident(p.Name))
	}
	c := &g.code
	c.Line("EXPORT(%q) void *kiln_export_%s(%s) {\n%s params;", canon.ExportName(f), name, coreParameters(signature), g.paramStruct(f))
	if signature.ParamsInMemory {
		c.Line("memcpy(&params, (void *)(uintptr_t)p0, sizeof params);")
	} else {
		c.Line("slot_t flat[] = {%s};", strings.Join(slots, ", "))
		g.move(canon.ParamRecord(f), "params", 0, lift)
	}
	c.Line("enter();\n%s result = %s(%s);\nreturn leave(&result, sizeof result);\n}\n", result, name, strings.Join(arguments, ", "))
	c.Line("EXPORT(%q) void kiln_after_%s(void *result) {\n(void)result;\nkiln_release(NULL);\n}\n", "cabi_post_"+canon.ExportName(f), name)
}

type direction bool

const (
	lower direction = true
	lift  direction = false
)

// move writes the statements that copy a value to or from the core values that start at slot.
func (g *generator) move(t *wit.Type, value string, slot int, way direction) {
	scalar := func(value string, slot int, core canon.Core, toCore, fromCore string) {
		if way == lower {
			g.code.Line("flat[%d].%s = %s%s;", slot, core, toCore, value)
		} else {
			g.code.Line("%s = %sflat[%d].%s;", value, fromCore, slot, core)
		}
	}
	switch t = t.Underlying(); {
	case t.Kind == wit.String, t.Kind == wit.List:
		scalar(value+".ptr", slot, canon.I32, "(uintptr_t)", "(void *)(uintptr_t)")
		scalar(value+".len", slot+1, canon.I32, "", "")
	case t.Kind == wit.Record:
		for _, field := range t.Members {
			g.move(field.Type, value+"."+ident(field.Name), slot, way)
			slot += len(canon.Flatten(field.Type))
		}
	case t.HasCases() && t.Kind != wit.Enum:
		scalar(value+"."+tagName(t), slot, canon.I32, "", "")
		for n, c := range t.Members {
			if c.Type != nil {
				g.code.Line("if (flat[%d].i32 == %d) {", slot, n)
				g.move(c.Type, value+"."+caseName(t, c), slot+1, way)
				g.code.Line("}")
			}
		}
	default:
		scalar(value, slot, canon.Flatten(t)[0], "", "")
	}
}

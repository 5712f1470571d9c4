package gogen

import (
	"fmt"
	"strings"

	"github.com/kilnhost/kiln/abi/internal/canon"
	"github.com/kilnhost/kiln/abi/internal/wit"
)

// coreTypes gives, for each core type, its Go type and its conversions from and to a uint64.
var coreTypes = map[canon.Core]struct{ name, fromBits, toBits string }{
	canon.I32: {"uint32", "uint32(%s)", "uint64(%s)"},
	canon.I64: {"uint64", "%s", "%s"},
	canon.F32: {"float32", "math.Float32frombits(uint32(%s))", "uint64(math.Float32bits(%s))"},
	canon.F64: {"float64", "math.Float64frombits(%s)", "math.Float64bits(%s)"},
}

func coreParameters(cores []canon.Core) string {
	var declared []string
	for n, core := range cores {
		declared = append(declared, fmt.Sprintf("p%d %s", n, coreTypes[core].name))
	}
	return strings.Join(declared, ", ")
}

// guestImports writes a Go function that calls each of an interface's functions in the host.
func (s *side) guestImports(c *code, i *wit.Interface) {
	for _, f := range i.Funcs {
		name, signature := s.name(i, f.Name), canon.Import(f)
		c.line("//go:wasmimport %s %s\nfunc import%s(%s)\n", i.ID(), f.Name, name, coreParameters(signature.Params))

		results, value := "error", ""
		if ok := f.Result.Members[0].Type; ok != nil {
			results, value = "("+s.goType(ok)+", error)", "result.Value, "
		}
		c.doc(fmt.Sprintf("%s calls %s.%s.\n\n%s", name, i.Name, f.Name, f.Doc))
		c.line("func %s(%s) %s {", name, strings.Join(s.parameters(f), ", "), results)
		c.line("var result %s", s.goType(f.Result))
		c.line("if !InGuest {\nreturn %serrNotInGuest\n}\ng := begin()", value)
		s.lowerParams(c, f, signature)
		c.allocate(f.Result)
		c.line("flat[%d] = uint64(at)", len(signature.Params)-1)
		var arguments []string
		for n, core := range signature.Params {
			arguments = append(arguments, fmt.Sprintf(coreTypes[core].fromBits, fmt.Sprintf("flat[%d]", n)))
		}
		c.line("import%s(%s)", name, strings.Join(arguments, ", "))
		mover{side: s, code: c}.value(f.Result, "result", place{})
		c.line("g.end()\nreturn %sErrorOf(result)\n}\n", value)
	}
}

// guestExports writes each export of an interface, and the variable that holds its implementation.
func (s *side) guestExports(c *code, i *wit.Interface) {
	for _, f := range i.Funcs {
		name, signature := s.name(i, f.Name), canon.Export(f)
		var result, coreResult, assign string
		if f.Result != nil {
			result, coreResult, assign = s.goType(f.Result), coreTypes[signature.Results[0]].name, "result := "
		}
		c.doc(fmt.Sprintf("%s implements %s.%s.\n\n%s", name, i.Name, f.Name, f.Doc))
		c.line("var %s func(%s) %s\n", name, strings.Join(s.parameters(f), ", "), result)

		c.line("//go:wasmexport %s\nfunc export%s(%s) %s {", canon.ExportName(f), name, coreParameters(signature.Params), coreResult)
		c.line("g := enter()\nif %s == nil {\npanic(NoHandler)\n}", name)
		var bits []string
		for n, core := range signature.Params {
			bits = append(bits, fmt.Sprintf(coreTypes[core].toBits, fmt.Sprint("p", n)))
		}
		if size := max(len(signature.Params), len(signature.Results)); size > 0 {
			c.line("flat := [%d]uint64{%s}", size, strings.Join(bits, ", "))
		}
		arguments := s.liftParams(c, f, signature)
		c.line("g.end()\n%s%s(%s)\ng = begin()", assign, name, strings.Join(arguments, ", "))
		if f.Result == nil {
			c.line("g.end()\n}\n")
			continue
		}
		if signature.ResultInMemory {
			c.allocate(f.Result)
			c.line("flat[0] = uint64(at)")
		}
		mover{side: s, code: c, write: true}.value(f.Result, "result", place{flat: !signature.ResultInMemory})
		c.line("g.end()\nreturn "+coreTypes[signature.Results[0]].fromBits+"\n}\n", "flat[0]")
	}
}

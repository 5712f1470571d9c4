package gogen

import (
	"strings"

	"github.com/kilnhost/kiln/abi/internal/canon"
	"github.com/kilnhost/kiln/abi/internal/wit"
)

func valueTypes(cores []canon.Core) string {
	if len(cores) == 0 {
		return "nil"
	}
	var names []string
	for _, core := range cores {
		names = append(names, "api.ValueType"+strings.ToUpper(string(core)))
	}
	return "[]api.ValueType{" + strings.Join(names, ", ") + "}"
}

// hostImports writes the host functions of an interface. Each calls a method of the interface's
// adapter, which is written by hand: for `kv`, the type kvHost.
func (s *side) hostImports(c *code, i *wit.Interface) {
	adapter := s.name(i, "host")
	c.line("func %s() []runtime.Import {", s.name(i, "imports"))
	c.line("blocks := %s{}.policy().blocks\nreturn []runtime.Import{", adapter)
	for _, f := range i.Funcs {
		signature := canon.Import(f)
		c.line("{\nModule: %q, Name: %q, Blocks: blocks, Func: serve%s,", i.ID(), f.Name, pascal(i.Name+"-"+f.Name))
		c.line("Params: %s,\n},", valueTypes(signature.Params))
	}
	c.line("}\n}\n")

	for _, f := range i.Funcs {
		signature := canon.Import(f)
		c.line("func serve%s(in *runtime.Instance, flat []uint64) error {", pascal(i.Name+"-"+f.Name))
		c.line("scope, g := enter(in)")
		arguments := append([]string{"ctx"}, s.liftParams(c, f, signature)...)
		c.address(f.Result, len(signature.Params)-1)
		c.line("var result %s", s.goType(f.Result))
		c.line("ctx, err := scope.admit(in, %s{}.policy())\nif err == nil {", adapter)
		if f.Result.Members[0].Type != nil {
			c.WriteString("result.Value, ")
		}
		c.line("err = %s{scope}.%s(%s)\n}", adapter, pascal(f.Name), strings.Join(arguments, ", "))
		c.line("if err != nil {\nresult.Err, result.Failed = scope.report(err), true\n}")
		mover{side: s, code: c, write: true}.value(f.Result, "result", place{})
		c.line("return g.End()\n}\n")
	}
}

// hostExports writes a Go function that calls each of an interface's functions in the guest.
func (s *side) hostExports(c *code, i *wit.Interface) {
	for _, f := range i.Funcs {
		c.line("const %s = %q\n", s.name(i, f.Name+"-export"), canon.ExportName(f))
	}
	c.line("func %s() []abi.Export {\nreturn []abi.Export{", s.name(i, "exports"))
	for _, f := range i.Funcs {
		name, signature := s.name(i, f.Name+"-export"), canon.Export(f)
		c.line("{\nName: %s,\nParams: %s,\nResults: %s,\n},", name, valueTypes(signature.Params), valueTypes(signature.Results))
		c.line("{Name: abi.PostReturnPrefix + %s, Params: %s},", name, valueTypes(signature.Results))
	}
	c.line("}\n}\n")

	for _, f := range i.Funcs {
		name, signature := s.name(i, f.Name+"-export"), canon.Export(f)
		parameters := append([]string{"in *runtime.Instance"}, s.parameters(f)...)
		c.line("func call%s(%s) (result %s, err error) {", pascal(i.Name+"-"+f.Name), strings.Join(parameters, ", "), s.goType(f.Result))
		c.line("_, g := enter(in)")
		s.lowerParams(c, f, signature)
		c.line("if err := g.Call(%s, flat[:]); err != nil {\nreturn result, err\n}", name)
		if signature.ResultInMemory {
			c.address(f.Result, 0)
		}
		if f.Result != nil {
			mover{side: s, code: c}.value(f.Result, "result", place{flat: !signature.ResultInMemory})
		}
		c.line("return result, cmp.Or(g.Return(abi.PostReturnPrefix+%s, flat[:%d]), g.Refusal())\n}\n", name, len(signature.Results))
	}
}

func (s *side) hostWorld(world *wit.World) *code {
	c := &code{}
	concat := func(interfaces []*wit.Interface, table string) {
		for _, i := range interfaces {
			if len(i.Funcs) > 0 {
				c.line("%s(),", s.name(i, table))
			}
		}
		c.line(")\n}\n")
	}
	c.line("// Imports returns every host function that a guest may import.")
	c.line("func Imports() []runtime.Import {\nreturn slices.Concat(")
	concat(world.Imports, "imports")
	c.line("// exports returns every export that the host may call.")
	c.line("func exports() []abi.Export {\nreturn slices.Concat(\nabi.Allocators(),")
	concat(world.Exports, "exports")
	return c
}

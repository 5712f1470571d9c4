package jsgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kilnhost/kiln/abi/internal/wit"
)

// Raw returns the SDK's raw layer. Each interface is a namespace of types. An imported one is also an
// object with its functions, and an exported one a member of Exports.
func Raw(pkg *wit.Package, world *wit.World) (map[string][]byte, error) {
	var c, exports code
	c.line(header + "\nimport { native, type Input } from \"./native\";\n")
	for _, i := range pkg.Interfaces {
		if len(i.Types) > 0 {
			c.line("export declare namespace %s {", camel(i.Name))
			for _, t := range i.Types {
				c.declare(t)
			}
			c.line("}\n")
		}
		if slices.Contains(world.Imports, i) {
			c.doc("", i.Doc)
			c.line("export const %s = /* @__PURE__ */ native.imported(%[1]q) as {", camel(i.Name))
			for _, f := range i.Funcs {
				c.doc("  ", f.Doc)
				c.line("  %s(%s): %s;", camel(f.Name), params(f, "Input<%s>"), typeName(success(f.Result)))
			}
			c.line("};\n")
		} else if slices.Contains(world.Exports, i) {
			exports.line("  %s: {", camel(i.Name))
			for _, f := range i.Funcs {
				exports.line("    %s(%s): Input<%s>;", camel(f.Name), params(f, "%s"), typeName(f.Result))
			}
			exports.line("  };")
		}
	}
	c.line("/** What the host calls. */\nexport interface Exports {\n%s}", exports.String())
	return map[string][]byte{"raw_gen.ts": []byte(c.String())}, nil
}

// success is what an import returns. Its error is thrown.
func success(result *wit.Type) *wit.Type { return result.Underlying().Members[0].Type }

func (c *code) doc(indent, text string) {
	if text = strings.TrimSpace(text); text != "" {
		c.line("%s/** %s */", indent, strings.NewReplacer("*/", `*\/`, "\n\n", "\n"+indent+" *\n"+indent+" * ", "\n", "\n"+indent+" * ").Replace(text))
	}
}

func (c *code) declare(t *wit.Type) {
	if _, native := nativeForms[t.Name]; native && t.Kind == wit.Alias {
		return
	}
	c.doc("  ", t.Doc)
	if t.Kind != wit.Record {
		c.line("  type %s = %s;", pascal(t.Name), structure(t))
		return
	}
	c.line("  interface %s {", pascal(t.Name))
	for _, field := range t.Members {
		c.doc("    ", field.Doc)
		c.line("    %s: %s;", camel(field.Name), typeName(field.Type))
	}
	c.line("  }")
}

func params(f *wit.Func, wrap string) string {
	var list []string
	for _, p := range f.Params {
		list = append(list, camel(p.Name)+": "+fmt.Sprintf(wrap, typeName(p.Type)))
	}
	return strings.Join(list, ", ")
}

func typeName(t *wit.Type) string {
	switch {
	case t == nil:
		return "void"
	case formOf(t).script != "":
		return formOf(t).script
	case t.Name != "":
		return camel(t.Owner.Name) + "." + pascal(t.Name)
	}
	return structure(t)
}

// structure spells a type out, unless it is a record.
func structure(t *wit.Type) string {
	switch t.Kind {
	case wit.Alias:
		return typeName(t.Elem)
	case wit.List:
		return "Array<" + typeName(t.Elem) + ">"
	case wit.Option:
		return typeName(t.Members[1].Type) + " | null"
	}
	var cases []string
	for _, m := range t.Members {
		switch {
		case t.Kind == wit.Enum:
			cases = append(cases, fmt.Sprintf("%q", m.Name))
		case m.Type == nil:
			cases = append(cases, fmt.Sprintf("{ tag: %q }", m.Name))
		default:
			cases = append(cases, fmt.Sprintf("{ tag: %q; value: %s }", m.Name, typeName(m.Type)))
		}
	}
	return strings.Join(cases, " | ")
}

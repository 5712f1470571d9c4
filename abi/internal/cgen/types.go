package cgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kilnhost/kiln/abi/internal/canon"
	"github.com/kilnhost/kiln/abi/internal/source"
	"github.com/kilnhost/kiln/abi/internal/wit"
)

var numbers = map[wit.Kind]string{
	wit.Bool: "bool", wit.U8: "uint8_t", wit.U16: "uint16_t", wit.U32: "uint32_t", wit.U64: "uint64_t", wit.S8: "int8_t",
	wit.S16: "int16_t", wit.S32: "int32_t", wit.S64: "int64_t", wit.F32: "float", wit.F64: "double",
}

// keywords has those of C++ too, so that it can include the header.
var keywords = strings.Fields(`auto bool break case catch char class const continue default delete do double else enum explicit
	extern false float for friend goto if inline int long namespace new operator private protected public register restrict
	return short signed sizeof static struct switch template this throw true try typedef union unsigned using virtual void
	volatile while`)

func ident(name string) string {
	if slices.Contains(keywords, name) {
		return name + "_"
	}
	return source.Snake(name)
}

// stem is the name of a type without "kiln_" and "_t".
func stem(t *wit.Type) string {
	switch {
	case t == nil:
		return "void"
	case t.Owner != nil && t.Owner.Name == "types":
		return source.Snake(t.Name)
	case t.Owner != nil:
		return source.Snake(t.Owner.Name, t.Name)
	case t.Kind == wit.String:
		return "string"
	case t.Kind == wit.List && t.Elem.Kind == wit.U8:
		return "bytes"
	case t.Kind == wit.List:
		return "list_" + stem(t.Elem)
	case t.Kind == wit.Option:
		return "option_" + stem(t.Members[1].Type)
	case t.Kind == wit.Result:
		return "result_" + stem(t.Members[0].Type) + "_" + stem(t.Members[1].Type)
	}
	return strings.TrimSuffix(numbers[t.Kind], "_t")
}

func tagName(t *wit.Type) string {
	return map[wit.Kind]string{wit.Option: "present", wit.Result: "failed", wit.Variant: "tag"}[t.Kind]
}

func caseName(t *wit.Type, c wit.Member) string {
	if t.Kind == wit.Option {
		return "value"
	}
	return ident(c.Name)
}

// typeOf returns the C name of t, and declares it first if the header does not have it yet.
func (g *generator) typeOf(t *wit.Type) string {
	if number, ok := numbers[t.Kind]; ok {
		return number
	}
	name := "kiln_" + stem(t) + "_t"
	if g.declared[name] || stem(t) == "string" || stem(t) == "bytes" { // The layer has those two.
		return name
	}
	g.declared[name] = true
	for _, part := range t.Parts() {
		g.typeOf(part)
	}
	h, layout := &g.header, canon.LayoutOf(t)
	if t.Kind == wit.Enum || t.Kind == wit.Variant {
		h.Line("enum {")
		for _, c := range t.Members {
			h.Doc(c.Doc)
			h.Line("%s,", strings.ToUpper(source.Snake("kiln", stem(t), c.Name)))
		}
		h.Line("};")
	}
	h.Doc(t.Doc)
	switch t.Kind {
	case wit.Alias:
		h.Line("typedef %s %s;\n", g.typeOf(t.Elem), name)
	case wit.Enum:
		h.Line("typedef uint%d_t %s;\n", 8*layout.Tag, name)
	case wit.List:
		h.Line("typedef struct {\nconst %s *ptr;\nsize_t len;\n} %s;\n", g.typeOf(t.Elem), name)
	default:
		h.Line("typedef struct {")
		g.members(t, layout)
		h.Line("} %s;\n", name)
		g.code.Line("_Static_assert(sizeof(%s) == %d, \"the layout is not the ABI's\");\n", name, layout.Size)
	}
	return name
}

func (g *generator) members(t *wit.Type, layout canon.Layout) {
	h := &g.header
	if t.HasCases() {
		tag := "bool"
		if t.Kind == wit.Variant {
			tag = fmt.Sprintf("uint%d_t", 8*layout.Tag)
		}
		h.Line("%s %s;", tag, tagName(t))
	}
	union := t.HasCases() && len(t.Parts()) > 1
	if union {
		h.Line("union {")
	}
	for _, m := range t.Members {
		if m.Type == nil {
			continue
		}
		if t.Kind == wit.Record {
			h.Doc(m.Doc)
		}
		h.Line("%s %s;", g.typeOf(m.Type), caseName(t, m))
	}
	if union {
		h.Line("};")
	}
}
